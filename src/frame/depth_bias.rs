//! The polygon offset that settles ties between layers.

use super::{Draw, Frame, PhaseKind, SHADOW_SLOPE_BIAS};
use crate::model::{Camera, EyeSpace};

/// Rounding a triangle's corners to the grid changes its depth by less than a quarter of this many pixels' slope.
const SLOPE_STEP: f32 = 1.0 / 64.0;
/// And rounding their depths changes it by less than this share, which is all there is if it faces the camera.
const SHARE_STEP: f32 = 4.0 * f32::EPSILON;
const MOST_STEPS: u32 = 64;
const MOST_STEPS_PER_LAYER: u32 = 16;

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
    let scene = frame.phases.partition_point(|phase| frame.draws[phase.draws.start].role.is_in_scene());
    let Some(first) = frame.phases[..scene].iter().position(|phase| phase.kind == PhaseKind::Solid) else {
        return false;
    };
    let lowest = frame.draws[frame.phases[first].draws.start].layer;
    let mut later = frame.phases[first..scene].iter().filter(|phase| !phase.kind.is_flat());
    if later.all(|phase| frame.draws[phase.draws.start].layer == lowest) {
        return false;
    }
    let stride = steps_per_layer(frame, camera);
    let mut layer = lowest;
    let mut steps = 0;
    for phase in frame.phases[first..scene].iter().filter(|phase| !phase.kind.is_flat()) {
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
        let outside = Some(bounds.distance(camera.position)).filter(|&distance| distance > 0.0);
        let distance = outside.unwrap_or_else(|| camera.position.distance(camera.target));
        bounds.half_size().max_element() * f32::EPSILON / if is_perspective { distance } else { 1.0 }
    };
    let worst = frame.draws.iter().filter(|draw| draw.kind == PhaseKind::Solid).map(rounding).fold(0.0, f32::max);
    // Few values mean few pipelines on a GPU.
    ((0.5 + 2.0 * worst * pixels_per_unit / SLOPE_STEP) as u32).min(MOST_STEPS_PER_LAYER).next_power_of_two()
}
