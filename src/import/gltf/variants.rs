//! `KHR_materials_variants`.

use gltf::json::{Index, Root};
use serde_json::Value;

const NAME: &str = "KHR_materials_variants";

pub(super) fn names(root: &Root) -> Vec<String> {
    let all = root.extensions.as_ref().and_then(|all| all.others.get(NAME)?["variants"].as_array());
    all.into_iter().flatten().map(|variant| variant["name"].as_str().unwrap_or_default().to_owned()).collect()
}

/// Gives each primitive the material that it has in a variant, if it has one there.
pub(super) fn apply(root: &mut Root, variant: usize) {
    let is_its = |mapping: &&Value| mapping["variants"].as_array().is_some_and(|all| all.contains(&variant.into()));
    for primitive in root.meshes.iter_mut().flat_map(|mesh| &mut mesh.primitives) {
        let mappings = primitive.extensions.as_ref().and_then(|all| all.others.get(NAME)?["mappings"].as_array());
        let material = mappings.and_then(|all| all.iter().find(is_its)?["material"].as_u64());
        primitive.material = material.map(|index| Index::new(index as u32)).or(primitive.material);
    }
}
