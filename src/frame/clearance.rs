//! The empty space around the eye, which says how near a fitted near plane must be.

use glam::{Affine3, Vec3};

use super::{Frame, Role};

/// No vertex is placed more finely than this share of its object's size.
const FINEST_DETAIL: f32 = 4.0 * f32::EPSILON;

/// The radius, up to `most`, of a ball around the eye that holds nothing to be seen. `within` takes the place of the
/// least radius for an object that may reach the eye.
#[inline(never)]
pub(super) fn clearance(frame: &Frame, eye: Vec3, most: f32, within: Option<f32>) -> f32 {
    let mut clearance = most;
    for draw in frame.draws.iter().filter(|draw| draw.role == Role::Object) {
        let local = draw.bounds.unwrap_or(draw.mesh.bounds());
        let may_go_anywhere = draw.bounds.is_none() && within.is_none();
        let radius_squared = local.min.abs().max(local.max.abs()).length_squared();
        // Bounding spheres spare most copies the work on their boxes.
        let may_be_near = |copy: &&Affine3| {
            let axes = copy.matrix3;
            let stretch = axes.x_axis.length_squared() + axes.y_axis.length_squared() + axes.z_axis.length_squared();
            may_go_anywhere || copy.translation.distance_squared(eye) <= 2.0 * (most * most + radius_squared * stretch)
        };
        let copies = frame.copies_of(draw);
        for bounds in copies.iter().filter(may_be_near).map(|copy| local.transformed(copy)) {
            let distance = if may_go_anywhere { 0.0 } else { bounds.distance(eye) };
            let finest = bounds.half_size().max_element() * FINEST_DETAIL;
            let own = if distance > finest { distance } else { within.unwrap_or(finest) };
            clearance = if own > 0.0 { clearance.min(own) } else { clearance };
        }
    }
    clearance
}
