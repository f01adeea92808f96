//! Camera-relative rendering, with a floating origin.
//!
//! Floats are coarse far from zero, so a frame's transforms, lights and views count from a point near the camera. All
//! that the back ends call the world is that space. Only hooks, hits and boxes have the origin added again.

use glam::Vec3;

use super::{Frame, Role, Settings};
use crate::model::{Camera, EyeSpace, Projection};

/// The origin lies on a grid, so that it seldom moves, and not at all for a camera near the world's own. Its cells are
/// this wide, or less for a close view.
const WIDEST_CELL: f32 = 2048.0;
/// Their width for each unit of the view's height at its target.
const CELL_PER_HEIGHT: f32 = 256.0;
/// A view of fewer degrees magnifies what is far from the camera, so its target counts instead.
const NARROW_FOV: f32 = 2.0;

/// Where a frame that is seen with this camera counts from. Boards do without.
pub(crate) fn origin_for(camera: &Camera, settings: &Settings) -> Vec3 {
    if !settings.is_desktop() {
        return Vec3::ZERO;
    }
    let height = 2.0 * EyeSpace::new(camera, settings.size).half_size.y;
    let (anchor, height) = match camera.projection {
        Projection::Perspective { fov } => {
            let anchor = if fov < NARROW_FOV { camera.target } else { camera.position };
            (anchor, height * camera.position.distance(camera.target))
        }
        Projection::Orthographic { .. } => (camera.target, height),
    };
    let cell = libm::exp2f(libm::ceilf(libm::log2f(height * CELL_PER_HEIGHT))).min(WIDEST_CELL);
    Some((anchor / cell).round() * cell).filter(|origin| origin.is_finite()).unwrap_or(Vec3::ZERO)
}

impl Frame {
    /// The point in the world that it counts from.
    #[inline]
    pub(crate) fn origin(&self) -> Vec3 {
        if cfg!(feature = "std") { self.engine_uniforms.origin } else { Vec3::ZERO }
    }

    /// Only the first origin but zero is taken, and the draws must still be in the order of adding.
    pub(crate) fn set_origin(&mut self, origin: Vec3) {
        if !cfg!(feature = "std") || origin == Vec3::ZERO || self.origin() != Vec3::ZERO {
            return;
        }
        self.engine_uniforms.origin = origin;
        self.shift_lights();
        // An object's parts share its transforms.
        for parts in self.draws.chunk_by(|a, b| a.instances == b.instances).filter(|run| run[0].role == Role::Object) {
            let copies = &mut self.transforms[parts[0].instances.start as usize..parts[0].instances.end as usize];
            copies.iter_mut().for_each(|copy| copy.translation -= origin);
        }
    }

    /// Takes the lights from the world to the frame's origin, but for those that hooks see.
    pub(super) fn shift_lights(&mut self) {
        self.lighting.shift(self.origin());
        self.engine_uniforms.set_lights(&self.lighting);
    }
}
