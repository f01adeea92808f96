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

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::Arc;

use glam::{Affine3, DVec3};
use rayon::prelude::*;

use super::geometry::origin_of;
use super::lookup::Lookup;
use super::progress::Progress;
use super::{Images, Model, cache, choose, strokes};
use crate::model::{Alpha, Bounds, Material, Mesh};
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

/// With more corners than this in all copies, the model's box is made from its meshes' boxes.
const MOST_CORNERS_MEASURED: usize = 1 << 26;

/// A variant that the file lacks is passed over.
pub(super) fn load(
    path: &Path,
    variant: Option<&str>,
    lookup: &Lookup<'_>,
    images: &Images,
    progress: &Progress,
) -> Result<Model, Error> {
    let bytes = files::read(path).map_err(files::unreadable(path))?;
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
    let read_mesh = |(&index, mesh): (&usize, &&gltf::json::Mesh)| {
        let primitives = meshes::read(document, mesh, &pending, encoding);
        Ok((index, primitives.map_err(|cause| format!("in mesh {index}, {cause}"))?))
    };
    let (meshes, textures): (Vec<Checked<_>>, _) = rayon::join(
        || used.par_iter().map(read_mesh).collect(),
        || textures::decode(document, images, pending.values().flat_map(PendingMaterial::images)),
    );
    images.check()?;
    let meshes: HashMap<usize, Vec<Primitive>> = meshes.into_iter().collect::<Checked<_>>()?;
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
        });
        parts.extend(primitives.iter().map(|primitive| {
            let material = materials[&primitive.material].clone();
            (Arc::clone(&primitive.mesh), if primitive.is_unlit { strokes::unlit(material) } else { material })
        }));
        rig.deformers.extend(primitives.iter().map(|primitive| Arc::clone(&primitive.deformer)));
    }
    let parents_first = 0..tree.nodes.len();
    rig.nodes = NodeTree::new(tree.nodes, parents_first);
    let (origin, bounds) = centre(&mut rig, &parts)?;
    rig.centre = bounds.centre();

    let ignored = extensions::lacking(&document.root.extensions_used);
    let ignored = Vec::from_iter(ignored.map(|name| format!("it uses {name}, which twinlight lacks")));
    super::warn_left_out(document.path, textures.warnings.iter().chain(&ignored));
    let solid = parts.iter().filter(|(mesh, material)| {
        mesh.triangle_count() > 0 && material.alpha != Alpha::Blend && !material.pbr.is_glass()
    });
    cache::add_meshlets(&Vec::from_iter(solid.map(|(mesh, _)| mesh)), progress);
    let image_count = textures.image_count();
    Ok(Model {
        parts: parts.into(),
        rig: Some(Arc::new(rig)),
        origin,
        bounds,
        image_count,
        ..Model::from_parts(Vec::new())
    })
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

/// Sets the rig's origin, and returns it with the model's box around it.
fn centre(rig: &mut Rig, parts: &Parts) -> Checked<(DVec3, Bounds)> {
    let mut bounds = measure(&rig.placed(parts));
    if bounds.is_empty() {
        return Err(super::NO_FACES.into());
    }
    let origin = origin_of([bounds.min.as_dvec3(), bounds.max.as_dvec3()].into_iter());
    if origin != DVec3::ZERO {
        rig.nodes.set_origin(origin);
        bounds = measure(&rig.placed(parts));
    }
    let is_finite = bounds.min.is_finite() && bounds.max.is_finite();
    is_finite.then_some((origin, bounds)).ok_or_else(|| "its nodes put the model beyond the range of numbers".into())
}

fn measure(placed: &[(usize, Arc<Mesh>, Affine3)]) -> Bounds {
    let is_exact = placed.iter().map(|(_, mesh, _)| mesh.primitive_count() * 3).sum::<usize>() <= MOST_CORNERS_MEASURED;
    let boxes = placed.iter().map(|(_, mesh, transform)| {
        if !is_exact || transform.matrix3 == glam::Mat3::from_diagonal(transform.matrix3.diagonal()) {
            return mesh.bounds().transformed(transform);
        }
        mesh.bounds_of(|index| transform.transform_point3(mesh.vertices()[index].position))
    });
    boxes.fold(Bounds::EMPTY, Bounds::union)
}
