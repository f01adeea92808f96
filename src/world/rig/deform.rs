//! Morph targets and skinning.

use alloc::sync::Arc;
use alloc::vec::Vec;

use glam::{Affine3, Mat3, Vec3};
#[cfg(feature = "std")]
use rayon::prelude::*;

use super::MIRROR;
use crate::model::normals::add_flat_normals;
use crate::model::{Detail, Mesh, Vertex};

/// Fewer vertices than this are moved sooner than another thread wakes.
const VERTICES_PER_TASK: usize = 1 << 13;

/// How one mesh can move.
#[derive(Default)]
pub(crate) struct Deformer {
    pub morphs: Vec<Morph>,
    /// Each set has an influence for every vertex.
    pub influences: Vec<Vec<Influence>>,
    /// Whether each triangle has vertices of its own, with the triangle's normal.
    pub is_flat: bool,
}

/// What is added to each vertex at a weight of 1. Any of the three may be empty.
pub(crate) struct Morph {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub tangents: Vec<Vec3>,
}

pub(crate) struct Influence {
    pub joints: [u16; 4],
    pub weights: [f32; 4],
}

impl Deformer {
    /// With no joints, the mesh is only morphed.
    pub(super) fn apply(&self, rest: &Arc<Mesh>, weights: &[f32], joints: &[Affine3], is_mirrored: bool) -> Mesh {
        let mirrored = Vec::from_iter(joints.iter().filter(|_| is_mirrored).map(|&joint| MIRROR * joint));
        let joints = if is_mirrored { &mirrored } else { joints };
        rest.posed(|vertices, details| {
            for (morph, &weight) in self.morphs.iter().zip(weights).filter(|(_, weight)| **weight != 0.0) {
                morph.add(weight, vertices, details);
            }
            #[cfg(feature = "std")]
            let each = vertices.par_iter_mut().enumerate().with_min_len(VERTICES_PER_TASK);
            #[cfg(not(feature = "std"))]
            let each = vertices.iter_mut().enumerate();
            each.for_each(|(index, vertex)| {
                let mut normal = vertex.normal;
                if !joints.is_empty() {
                    let transform = self.blend(index, joints);
                    vertex.position = transform.transform_point3(vertex.position);
                    normal = cofactors(transform.matrix3) * normal;
                }
                vertex.normal = if self.is_flat { Vec3::ZERO } else { normal.normalize_or(Vec3::Y) };
            });
            for (index, Detail { tangent, .. }) in details.iter_mut().enumerate().filter(|_| !joints.is_empty()) {
                *tangent = (self.blend(index, joints).matrix3 * tangent.truncate()).extend(tangent.w);
            }
            if self.is_flat {
                add_flat_normals(vertices, rest.triangles());
            }
        })
    }

    /// Of a few vertices from all over the mesh, how many more the joints keep right-handed than they mirror.
    pub(super) fn handedness(&self, joints: &[Affine3]) -> i32 {
        let count = self.influences.first().map_or(0, Vec::len);
        let vertices = (0..count).step_by(count / 8 + 1);
        let volumes = vertices.map(|vertex| self.blend(vertex, joints).matrix3.as_dmat3().determinant());
        volumes.map(|volume| i32::from(volume > 0.0) - i32::from(volume < 0.0)).sum()
    }

    /// Linear blend skinning. Weights need not add up to 1. A vertex that has none follows the first joint.
    #[inline(always)]
    fn blend(&self, vertex: usize, joints: &[Affine3]) -> Affine3 {
        let mut sum = Affine3::ZERO;
        let mut total = 0.0;
        for Influence { joints: indices, weights } in self.influences.iter().map(|set| &set[vertex]) {
            for (&index, &weight) in indices.iter().zip(weights).filter(|(_, weight)| **weight > 0.0) {
                let joint = &joints[usize::from(index)];
                sum.matrix3 += joint.matrix3 * weight;
                sum.translation += joint.translation * weight;
                total += weight;
            }
        }
        let scale = 1.0 / total;
        if total > 0.0 {
            Affine3 { matrix3: sum.matrix3 * scale, translation: sum.translation * scale }
        } else {
            joints[0]
        }
    }
}

impl Morph {
    fn add(&self, weight: f32, vertices: &mut [Vertex], details: &mut [Detail]) {
        vertices.iter_mut().zip(&self.positions).for_each(|(vertex, step)| vertex.position += *step * weight);
        vertices.iter_mut().zip(&self.normals).for_each(|(vertex, step)| vertex.normal += *step * weight);
        details.iter_mut().zip(&self.tangents).for_each(|(detail, step)| detail.tangent += step.extend(0.0) * weight);
    }
}

/// The inverse transpose, times the determinant.
fn cofactors(Mat3 { x_axis, y_axis, z_axis }: Mat3) -> Mat3 {
    Mat3::from_cols(y_axis.cross(z_axis), z_axis.cross(x_axis), x_axis.cross(y_axis))
}
