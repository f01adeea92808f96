//! Rays, and where they meet boxes and triangles.

use glam::{Affine3, Vec2, Vec3};

use super::Bounds;

/// A half line in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray {
    /// Where it starts.
    pub origin: Vec3,
    /// Which way it runs. Distances are counted in lengths of this.
    pub direction: Vec3,
}

impl Ray {
    /// Distances along it stay as they are.
    pub(crate) fn moved(&self, transform: &Affine3) -> Self {
        Self { origin: transform.transform_point3(self.origin), direction: transform.transform_vector3(self.direction) }
    }

    /// Whether it is inside the box at some distance up to `farthest`.
    pub(crate) fn enters(&self, bounds: Bounds, farthest: f32) -> bool {
        let bounds = bounds.grown(bounds.half_size().max_element() * 1e-4);
        let [low, high] = [bounds.min, bounds.max].map(|corner| (corner - self.origin) / self.direction);
        // A small box that is far away needs more room for rounding than its own size gives.
        low.min(high).max_element().max(0.0) <= low.max(high).min_element().min(farthest) * (1.0 + 1e-5)
    }

    /// The distance to a triangle. Neighbours work out their shared edge's test from the same numbers, so no ray slips
    /// between them.
    pub(crate) fn meets(&self, corners: [Vec3; 3], is_double_sided: bool) -> Option<f32> {
        let normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]);
        let facing = normal.dot(self.direction);
        if facing >= 0.0 && !is_double_sided {
            return None;
        }
        let (across, up) = self.direction.normalize().any_orthonormal_pair();
        let [a, b, c] = corners.map(|corner| corner - self.origin);
        let [p, q, r] = [a, b, c].map(|corner| Vec2::new(corner.dot(across), corner.dot(up)));
        let sides = Vec3::new(p.perp_dot(q), q.perp_dot(r), r.perp_dot(p));
        let is_inside = sides.cmple(Vec3::ZERO).all() || sides.cmpge(Vec3::ZERO).all();
        (is_inside && sides != Vec3::ZERO).then(|| normal.dot(a) / facing)
    }
}
