//! User clip planes. `Finished` in `shaders/surface.hlsl` discards what they cut away.

use glam::{Affine3, Mat4, Vec3, Vec4};

use super::{Draw, Frame};

/// More than rounding moves a pixel's position by, as a share of its coordinates. A face that lies in a plane is kept.
#[cfg(feature = "std")]
const SLACK: f32 = 1e-5;

/// A plane that cuts away all that lies on the side that its normal points to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ClipPlane {
    /// Any point of it, in the world.
    pub point: Vec3,
    /// Of any length but zero.
    pub normal: Vec3,
}

impl ClipPlane {
    /// The most that a view may have, which is enough for a box.
    pub const MAX_COUNT: usize = 6;
}

impl Frame {
    /// For surfaces whose style is clipped. The frame has its origin already.
    #[cfg(feature = "std")]
    pub(crate) fn set_clip_planes(&mut self, planes: &[ClipPlane]) {
        let origin = self.origin();
        for (equation, plane) in self.engine_uniforms.clip_planes.iter_mut().zip(planes) {
            let normal = plane.normal.normalize_or_zero();
            let point = plane.point - origin;
            *equation = normal.extend(-normal.dot(point) - SLACK * point.length());
        }
    }

    /// The planes that cut one copy of a draw, in its own space, and how many there are.
    #[inline]
    pub(crate) fn clip_planes_for(&self, draw: &Draw, transform: &Affine3) -> ([Vec4; ClipPlane::MAX_COUNT], usize) {
        #[cfg(feature = "std")]
        let all = self.engine_uniforms.clip_planes;
        #[cfg(not(feature = "std"))]
        let all = [Vec4::ZERO; ClipPlane::MAX_COUNT];
        if !draw.surface.shader.is_only_clipped() {
            return (all, 0);
        }
        let to_local = Mat4::from(*transform).transpose();
        (all.map(|plane| to_local * plane), all.iter().take_while(|plane| **plane != Vec4::ZERO).count())
    }
}
