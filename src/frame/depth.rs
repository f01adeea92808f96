//! Depth precision: how near the near plane must be, and the polygon offset that settles ties between layers.

use glam::{Affine3, Vec3};

use super::{Draw, Frame, PhaseKind, Role, SHADOW_SLOPE_BIAS};
use crate::model::{Bounds, Camera, EyeSpace};

/// Rounding a triangle's corners to the grid changes its depth by less than a quarter of this many pixels' slope.
const SLOPE_STEP: f32 = 1.0 / 64.0;
/// And rounding their depths changes it by less than this share, which is all there is if it faces the camera.
const SHARE_STEP: f32 = 4.0 * f32::EPSILON;
const MOST_STEPS: u32 = 64;
const MOST_STEPS_PER_LAYER: u32 = 16;
/// No vertex is placed more finely than this share of its object's size.
const FINEST_DETAIL: f32 = 4.0 * f32::EPSILON;

/// How far a layer's depths are pushed back, so that it loses to the layers below wherever they lie in one plane.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct DepthBias(u8);

impl DepthBias {
    /// In a shadow map, by its slope alone.
    pub const CASTER: Self = Self(u8::MAX);

    /// In pixels' worth of a triangle's own slope.
    #[inline]
    pub fn slope(self) -> f32 {
        if self == Self::CASTER { SHADOW_SLOPE_BIAS } else { f32::from(self.0) * SLOPE_STEP }
    }

    /// Multiplies depth.
    #[inline]
    pub fn scale(self) -> f32 {
        if self == Self::CASTER { 1.0 } else { 1.0 - f32::from(self.0) * SHARE_STEP }
    }
}

/// Gives the sorted draws their biases, and says whether there are any.
#[inline(never)]
pub(super) fn separate_layers(frame: &mut Frame, camera: &Camera) -> bool {
    let Some(first) = frame.phases.iter().position(|phase| phase.kind == PhaseKind::Solid) else { return false };
    let lowest = frame.draws[frame.phases[first].draws.start].layer;
    let mut later = frame.phases[first..].iter().filter(|phase| !phase.kind.is_flat());
    if later.all(|phase| frame.draws[phase.draws.start].layer == lowest) {
        return false;
    }
    let stride = steps_per_layer(frame, camera);
    let mut layer = lowest;
    let mut steps = 0;
    for phase in frame.phases[first..].iter().filter(|phase| !phase.kind.is_flat()) {
        let draws = frame.draws.slice_mut(phase.draws.clone());
        if core::mem::replace(&mut layer, draws[0].layer) != layer {
            steps = (steps + stride).min(MOST_STEPS);
        }
        draws.iter_mut().for_each(|draw| draw.depth_bias = DepthBias(steps as u8));
    }
    true
}

/// Rounding moves the corners of a vast floor by more than the grid does.
fn steps_per_layer(frame: &Frame, camera: &Camera) -> u32 {
    let EyeSpace { is_perspective, half_size, .. } = EyeSpace::new(camera, frame.settings.size);
    let pixels_per_unit = frame.settings.size[1] as f32 / (2.0 * half_size.y);
    let rounding = |draw: &Draw| {
        let bounds = draw.mesh.bounds().transformed(&frame.transforms[draw.instances.start as usize]);
        let outside = Some(distance(camera.position, bounds)).filter(|&distance| distance > 0.0);
        let distance = outside.unwrap_or_else(|| camera.position.distance(camera.target));
        bounds.half_size().max_element() * f32::EPSILON / if is_perspective { distance } else { 1.0 }
    };
    let worst = frame.draws.iter().filter(|draw| draw.kind == PhaseKind::Solid).map(rounding).fold(0.0, f32::max);
    // Few values mean few pipelines on a GPU.
    ((0.5 + 2.0 * worst * pixels_per_unit / SLOPE_STEP) as u32).min(MOST_STEPS_PER_LAYER).next_power_of_two()
}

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
        let copies = &frame.transforms[draw.instances.start as usize..draw.instances.end as usize];
        for bounds in copies.iter().filter(may_be_near).map(|copy| local.transformed(copy)) {
            let distance = if may_go_anywhere { 0.0 } else { distance(eye, bounds) };
            let finest = bounds.half_size().max_element() * FINEST_DETAIL;
            let own = if distance > finest { distance } else { within.unwrap_or(finest) };
            clearance = if own > 0.0 { clearance.min(own) } else { clearance };
        }
    }
    clearance
}

fn distance(point: Vec3, bounds: Bounds) -> f32 {
    point.distance(point.max(bounds.min).min(bounds.max))
}
