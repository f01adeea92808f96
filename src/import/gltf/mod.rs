//! glTF 2.0 and GLB. The gltf crate parses the JSON; every index and range is checked here.

mod accessors;
mod clips;
mod document;
mod draco;
mod extensions;
mod json;
mod lights_and_cameras;
mod materials;
mod meshes;
mod meshopt;
mod nodes;
mod sizes;
mod textures;
mod variants;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use super::file::ModelFile;
use super::lookup::Lookup;
use super::progress::Progress;
use super::{Images, Model, cache, choose, strokes};
use crate::model::{Alpha, Material, Mesh};
use crate::world::NodeTree;
use crate::world::rig::{Group, Rig};
use crate::{Error, files};
use document::Document;
use materials::PendingMaterial;
use meshes::Primitive;
use nodes::{Holder, Tree};

/// The cause of a fault in the file.
type Checked<T> = Result<T, String>;
type Parts = Vec<(Arc<Mesh>, Material)>;

/// A variant that the file lacks is passed over.
pub(super) fn load(
    file: ModelFile<'_>,
    variant: Option<&str>,
    lookup: &Lookup<'_>,
    images: &Images,
    progress: &Progress,
) -> Result<Model, Error> {
    let path = file.path;
    let bytes = file.read().map_err(files::unreadable(path))?;
    progress.advance(bytes.len());
    let mut document = Document::open(path, &bytes, lookup, progress)?;
    let names = variants::names(&document.root);
    if let Some(Ok(index)) = variant.map(|wanted| choose("variant", &names, wanted)) {
        variants::apply(&mut document.root, index);
    }
    let model = build(&document, images, progress).map_err(|cause| Error::unusable(path, cause))?;
    Ok(Model { variant_names: names.into(), ..model })
}

fn build(document: &Document<'_>, images: &Images, progress: &Progress) -> Checked<Model> {
    let tree = Tree::new(document)?;
    sizes::check(document, &tree.holders)?;
    let encoding = images.encoding();
    let mut pending = BTreeMap::new();
    let used = BTreeMap::from_iter(tree.holders.iter().map(|holder| (holder.mesh_index, holder.mesh)));
    for index in used.values().flat_map(|mesh| &mesh.primitives).map(|primitive| primitive.material) {
        if let std::collections::btree_map::Entry::Vacant(slot) = pending.entry(index) {
            slot.insert(PendingMaterial::new(document, index, encoding)?);
        }
    }
    let (meshes, textures) = rayon::join(
        || meshes::read(document, &used, &pending, encoding),
        || textures::decode(document, images, pending.values().flat_map(PendingMaterial::images)),
    );
    images.check()?;
    let meshes = meshes?;
    let materials = BTreeMap::from_iter(pending.iter().map(|(&index, pending)| (index, pending.material(&textures))));

    let mut rig = Rig {
        skins: tree.skins(document)?,
        clips: clips::read(document, &tree)?,
        lights: lights_and_cameras::lights(document, &tree)?,
        cameras: lights_and_cameras::cameras(document, &tree),
        ..Rig::default()
    };
    let mut parts = Parts::new();
    let mut rigid_groups = HashMap::new();
    for holder in &tree.holders {
        let primitives = &meshes[&holder.mesh_index];
        let skin = checked_skin(&rig, holder, primitives)?;
        let instances = holder.instances(document)?;
        if skin.is_none()
            && instances.is_none()
            && primitives.iter().all(|primitive| primitive.deformer.morphs.is_empty())
        {
            let group = *rigid_groups.entry(holder.mesh_index).or_insert(rig.groups.len());
            if let Some(group) = rig.groups.get_mut(group) {
                group.nodes.push(holder.node);
                continue;
            }
        }
        rig.groups.push(Group {
            parts: parts.len()..parts.len() + primitives.len(),
            nodes: vec![holder.node],
            instances,
            skin,
            morph_names: document.morph_names.get(holder.mesh_index).cloned().unwrap_or_default(),
        });
        parts.extend(primitives.iter().map(|primitive| {
            let material = materials[&primitive.material].clone();
            (Arc::clone(&primitive.mesh), if primitive.is_unlit { strokes::unlit(material) } else { material })
        }));
        rig.deformers.extend(primitives.iter().map(|primitive| Arc::clone(&primitive.deformer)));
    }
    let parents_first = 0..tree.nodes.len();
    rig.nodes = NodeTree::new(tree.nodes, parents_first);
    let model = Model::from_rig(parts, rig)?;

    let ignored = extensions::lacking(&document.root.extensions_used);
    let ignored = Vec::from_iter(ignored.map(|name| format!("it uses {name}, which twinlight lacks")));
    super::warn_left_out(document.path, textures.warnings.iter().chain(&ignored));
    let solid = model.parts.iter().filter(|(mesh, material)| {
        mesh.triangle_count() > 0 && material.alpha != Alpha::Blend && !material.pbr.is_glass()
    });
    let mut seen = HashSet::new();
    let distinct = solid.map(|(mesh, _)| mesh).filter(|mesh| seen.insert(mesh.id()));
    cache::add_meshlets(&Vec::from_iter(distinct), progress);
    Ok(Model { image_count: textures.image_count(), ..model })
}

/// A skin on a mesh that has no weights is ignored.
fn checked_skin(rig: &Rig, holder: &Holder<'_>, primitives: &[Primitive]) -> Checked<Option<usize>> {
    let highest = primitives.iter().filter_map(|primitive| primitive.highest_joint).max();
    let Some((skin, highest)) = holder.skin.zip(highest) else { return Ok(None) };
    match rig.skins[skin].len() {
        count if usize::from(highest) < count => Ok(Some(skin)),
        count => Err(format!("mesh {} uses joint {highest}, but skin {skin} has {count}", holder.mesh_index)),
    }
}
