//! Morph targets and linear blend skinning. `shaders/skin.wgsl` does the same on a GPU.

use bytemuck::{Pod, Zeroable};
use glam::{Affine3, Mat3, Vec3};
use rayon::prelude::*;

use super::normals::add_flat_normals;
use super::{Bounds, Detail, Mesh, Vertex};

/// Fewer vertices than this are moved sooner than another thread wakes.
const VERTICES_PER_TASK: usize = 1 << 13;
/// More than rounding moves a skinned vertex, as a share of its coordinates.
const ROUNDING: f32 = 1e-5;

/// How one mesh can move.
pub(crate) struct Deformer {
    #[cfg(feature = "gpu")]
    pub id: super::Id,
    pub morphs: Vec<Morph>,
    /// Each set has an influence for every vertex. They number the mesh's own `joints`.
    pub influences: Vec<Vec<Influence>>,
    /// Whether each triangle has vertices of its own, with the triangle's normal.
    pub is_flat: bool,
    /// The skin's first joint, and then those that move some vertex, in order.
    pub joints: Vec<u16>,
    /// For each of those, the box around its vertices in the bind pose.
    joint_bounds: Vec<Bounds>,
    /// For each morph, the most that it moves a vertex along each axis.
    morph_reach: Vec<Vec3>,
}

/// What is added to each vertex at a weight of 1. Any of the three may be empty.
#[derive(Default)]
pub(crate) struct Morph {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub tangents: Vec<Vec3>,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct Influence {
    pub joints: [u16; 4],
    pub weights: [f32; 4],
}

/// One pose of a mesh.
#[derive(Default)]
pub(crate) struct Controls {
    /// The matrix palette of the deformer's own joints. With none, the mesh is only morphed.
    pub joints: Vec<Affine3>,
    /// Of the morphs.
    pub weights: Vec<f32>,
}

/// A posed mesh's own arrays.
#[derive(Default)]
pub(super) struct Deformed {
    pub vertices: Vec<Vertex>,
    pub details: Vec<Detail>,
}

impl Influence {
    fn pairs(&self) -> impl Iterator<Item = (u16, f32)> {
        self.joints.into_iter().zip(self.weights).filter(|(_, weight)| *weight > 0.0)
    }
}

impl Deformer {
    /// The influences number the joints of a skin.
    pub fn new(mesh: &Mesh, morphs: Vec<Morph>, mut influences: Vec<Vec<Influence>>, is_flat: bool) -> Self {
        let joints = renumber_joints(&mut influences);
        let joint_bounds = joint_bounds(mesh, &influences, joints.len());
        let reach = |morph: &Morph| morph.positions.iter().fold(Vec3::ZERO, |most, step| most.max(step.abs()));
        Self {
            #[cfg(feature = "gpu")]
            id: super::Id::next(),
            morph_reach: morphs.iter().map(reach).collect(),
            morphs,
            influences,
            is_flat,
            joints,
            joint_bounds,
        }
    }

    /// A box that holds a pose, from the joints alone: each skinned vertex is a mean of points in its joints' boxes.
    pub(super) fn loose_bounds(&self, rest: &Mesh, Controls { joints, weights }: &Controls) -> Bounds {
        let reach: Vec3 = self.morph_reach.iter().zip(weights).map(|(reach, weight)| *reach * weight.abs()).sum();
        let morphed = |bounds: Bounds| Bounds { min: bounds.min - reach, max: bounds.max + reach };
        let boxes = self.joint_bounds.iter().zip(joints).map(|(bounds, joint)| morphed(*bounds).transformed(joint));
        let bounds = if joints.is_empty() { morphed(rest.bounds()) } else { boxes.fold(Bounds::EMPTY, Bounds::union) };
        bounds.grown(bounds.min.abs().max(bounds.max.abs()).max_element() * ROUNDING)
    }

    /// A vertex that is moved to no finite place stays.
    pub(super) fn apply(&self, rest: &Mesh, controls: &Controls, deformed: &mut Deformed, is_parallel: bool) {
        let Controls { joints, weights } = controls;
        let Deformed { vertices, details } = deformed;
        rest.vertices().clone_into(vertices);
        rest.details().clone_into(details);
        for (morph, &weight) in self.morphs.iter().zip(weights).filter(|(_, weight)| **weight != 0.0) {
            morph.add(weight, vertices, details);
        }
        let skin = |(index, vertex): (usize, &mut Vertex)| {
            let mut normal = vertex.normal;
            if !joints.is_empty() {
                let transform = self.blend(index, |joint| &joints[joint]);
                vertex.position = transform.transform_point3(vertex.position);
                normal = cofactors(transform.matrix3) * normal;
            }
            vertex.normal = if self.is_flat { Vec3::ZERO } else { normal.normalize_or(Vec3::Y) };
        };
        if is_parallel {
            vertices.par_iter_mut().enumerate().with_min_len(VERTICES_PER_TASK).for_each(skin);
        } else {
            vertices.iter_mut().enumerate().for_each(skin);
        }
        for (index, Detail { tangent, .. }) in details.iter_mut().enumerate().filter(|_| !joints.is_empty()) {
            *tangent = (self.blend(index, |joint| &joints[joint]).matrix3 * tangent.truncate()).extend(tangent.w);
        }
        if self.is_flat {
            add_flat_normals(vertices, rest.triangles());
        }
        rest.restore_lost(vertices);
    }

    /// Of a few vertices from all over the mesh, how many more a skin's palette keeps right-handed than it mirrors.
    pub fn handedness(&self, palette: &[Affine3]) -> i32 {
        let count = self.influences.first().map_or(0, Vec::len);
        let joint = |own: usize| &palette[usize::from(self.joints[own])];
        let vertices = (0..count).step_by(count / 8 + 1);
        let volumes = vertices.map(|vertex| self.blend(vertex, joint).matrix3.as_dmat3().determinant());
        volumes.map(|volume| i32::from(volume > 0.0) - i32::from(volume < 0.0)).sum()
    }

    /// Weights need not add up to 1. A vertex that has none follows the first joint.
    #[inline(always)]
    fn blend<'a>(&self, vertex: usize, joint: impl Fn(usize) -> &'a Affine3) -> Affine3 {
        let mut sum = Affine3::ZERO;
        let mut total = 0.0;
        for set in &self.influences {
            for (index, weight) in set[vertex].pairs() {
                let joint = joint(index.into());
                sum.matrix3 += joint.matrix3 * weight;
                sum.translation += joint.translation * weight;
                total += weight;
            }
        }
        let scale = 1.0 / total;
        if total > 0.0 {
            Affine3 { matrix3: sum.matrix3 * scale, translation: sum.translation * scale }
        } else {
            *joint(0)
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

/// Gives the joints that are used, and makes each index its place among those. A pose then carries no others.
fn renumber_joints(influences: &mut [Vec<Influence>]) -> Vec<u16> {
    let mut used = vec![0];
    for (joint, _) in influences.iter().flatten().flat_map(Influence::pairs) {
        if let Err(place) = used.binary_search(&joint) {
            used.insert(place, joint);
        }
    }
    for joint in influences.iter_mut().flatten().flat_map(|influence| &mut influence.joints) {
        *joint = used.binary_search(joint).unwrap_or(0) as u16;
    }
    used
}

fn joint_bounds(mesh: &Mesh, influences: &[Vec<Influence>], joint_count: usize) -> Vec<Bounds> {
    if influences.is_empty() {
        return vec![mesh.bounds()];
    }
    let mut boxes = vec![Bounds::EMPTY; joint_count];
    for (index, vertex) in mesh.vertices().iter().enumerate() {
        let mut moving = influences.iter().flat_map(|set| set[index].pairs()).map(|(joint, _)| usize::from(joint));
        for joint in [moving.next().unwrap_or(0)].into_iter().chain(moving) {
            boxes[joint] = boxes[joint].union(Bounds::around([vertex.position]));
        }
    }
    boxes
}

/// The inverse transpose, times the determinant.
fn cofactors(Mat3 { x_axis, y_axis, z_axis }: Mat3) -> Mat3 {
    Mat3::from_cols(y_axis.cross(z_axis), z_axis.cross(x_axis), x_axis.cross(y_axis))
}
