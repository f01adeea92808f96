//! Whether a mesh can lie behind itself.

use glam::Vec3;

use super::{Bounds, Mesh, Vertex};

/// A vertex this near a plane lies on it, as a share of the mesh's size.
const TOLERANCE: f32 = 1e-5;
/// Vertices are tested in runs of so many, and most runs by their box alone.
const RUN: usize = 16;
/// Each run is tested against each triangle, so a larger mesh is not tried.
const MOST_TESTS: usize = 1 << 22;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Convexity {
    /// All of it lies in one plane.
    Flat,
    /// A ray meets at most one front and one back. It may be open, or inside out.
    Convex,
    Unknown,
    /// Lines and points, which need no sorting among themselves.
    Strokes,
}

impl Convexity {
    pub fn of(mesh: &Mesh) -> Self {
        let half_size = mesh.bounds().half_size();
        let tolerance = half_size.max_element() * TOLERANCE;
        if half_size.min_element() <= tolerance {
            return Self::Flat;
        }
        let planes = mesh.triangles().iter().filter_map(|triangle| {
            let [a, b, c] = triangle.map(|corner| mesh.vertices()[corner as usize].position);
            let normal = (b - a).cross(c - a);
            // A sliver covers nothing, and its normal is noise.
            let is_sliver = normal.length() <= tolerance * (b - a).length().max((c - a).length());
            (!is_sliver).then(|| (a, normal.normalize_or_zero()))
        });
        let box_of = |run: &[Vertex]| Bounds::around(run.iter().map(|vertex| vertex.position));
        let boxes = Vec::from_iter(mesh.vertices().chunks(RUN).map(box_of));
        let is_all_behind = |origin: Vec3, normal: Vec3| {
            let is_behind = |point: Vec3| (point - origin).dot(normal) <= tolerance;
            mesh.vertices().chunks(RUN).zip(&boxes).all(|(run, bounds)| {
                is_behind(Vec3::select(normal.cmpgt(Vec3::ZERO), bounds.max, bounds.min))
                    || run.iter().all(|vertex| is_behind(vertex.position))
            })
        };
        let is_convex = |side: f32| planes.clone().all(|(origin, normal)| is_all_behind(origin, normal * side));
        match planes.clone().next() {
            Some((origin, normal)) if is_all_behind(origin, normal) && is_all_behind(origin, -normal) => Self::Flat,
            _ if mesh.triangle_count().saturating_mul(boxes.len()) > MOST_TESTS => Self::Unknown,
            _ if is_convex(1.0) || is_convex(-1.0) => Self::Convex,
            _ => Self::Unknown,
        }
    }
}
