//! A model from its parts and its nodes.

use std::sync::Arc;

use glam::{Affine3, DVec3};

use super::Model;
use super::geometry::origin_of;
use crate::model::{Bounds, Material, Mesh};
use crate::world::rig::Rig;

/// With more corners than this in all copies, the model's box is made from its meshes' boxes.
const MOST_CORNERS_MEASURED: usize = 1 << 26;

impl Model {
    pub(crate) fn from_rig(parts: Vec<(Arc<Mesh>, Material)>, mut rig: Rig) -> Result<Self, String> {
        let (origin, bounds) = centre(&mut rig, &parts)?;
        rig.centre = bounds.centre();
        Ok(Self { rig: Some(Arc::new(rig)), origin, bounds, ..Self::from_parts(parts) })
    }
}

/// Sets the rig's origin, and returns it with the model's box around it.
fn centre(rig: &mut Rig, parts: &[(Arc<Mesh>, Material)]) -> Result<(DVec3, Bounds), String> {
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
