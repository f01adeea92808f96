//! The depths that a directional light's maps hold.
//!
//! Most often that is all of the scene. Where it would round a depth by more than a texel's width, a map holds only the
//! depths around the camera. Nearer casters are flattened onto its near plane (pancaking); farther ones are clipped.

use glam::{Affine3, Vec3, Vec3Swizzles};

use super::shadow::ParallelMaps;
use super::{Draw, DrawFilter, Frame};
use crate::model::Bounds;

/// From a map's depth 0 to 1, in widths of its texel. As in `shaders/shadow.hlsl`.
const DEEPEST_TEXELS: f32 = (1 << 21) as f32;

/// Depths in the light's space, around a middle that all of its maps share.
#[derive(Clone, Copy)]
pub(super) struct DepthRange {
    pub middle: f32,
    pub least_span: f32,
    /// Holds everything.
    pub most_span: f32,
}

impl DepthRange {
    /// `all` has the scene's depths, and `texel` is the finest map's. `seen` says how far from the camera that map has
    /// work to do.
    pub fn fit(frame: &Frame, maps: &ParallelMaps, all: Bounds, texel: f32, seen: impl FnOnce() -> f32) -> Self {
        let span = all.max.z - all.min.z;
        let whole = Self { middle: all.centre().z, least_span: span, most_span: span };
        if span <= texel * DEEPEST_TEXELS {
            return whole;
        }
        let middle = maps.light_from_world.transform_point3(maps.eye).z;
        let reach = (texel * DEEPEST_TEXELS / 2.0).max(4.0 * seen());
        let least_span = 2.0 * reach.max(long_casters_reach(frame, maps, reach) * 1.01);
        let most_span = 2.0 * (all.max.z - middle).max(middle - all.min.z);
        if least_span < span { Self { middle, least_span, most_span } } else { whole }
    }

    /// Those of a map with this texel.
    pub fn of_map(self, texel: f32) -> Bounds {
        let half = (texel * DEEPEST_TEXELS).max(self.least_span).min(self.most_span) / 2.0;
        Bounds { min: Vec3::Z * (self.middle - half), max: Vec3::Z * (self.middle + half) }
    }

    pub fn holds_all(self, texel: f32) -> bool {
        (texel * DEEPEST_TEXELS).max(self.least_span) >= self.most_span
    }
}

/// How far the camera is from the far end of the nearest caster. A floor's is far, so it hardly ever counts.
pub(super) fn nearest_caster(frame: &Frame, maps: &ParallelMaps) -> f32 {
    let from_eye = Affine3::from_translation(-maps.eye);
    let boxes = frame.extents.objects(frame, &from_eye, |draw| draw.cast_shadows);
    boxes.map(|(_, own)| own.min.abs().max(own.max.abs()).length()).fold(f32::INFINITY, f32::min)
}

/// How far toward the light the casters go that pass near the camera. Flattening some of a triangle's corners pushes
/// the rest of it back, so that its shadow may be lost. That does no harm to the ground.
fn long_casters_reach(frame: &Frame, maps: &ParallelMaps, reach: f32) -> f32 {
    let from_eye = Affine3::from_translation(-maps.eye);
    let in_light = maps.light_from_world * from_eye;
    let to_light = maps.light_from_world.matrix3.row(2);
    let casts = |draw: &Draw| draw.cast_shadows;
    let boxes = frame.extents.objects(frame, &in_light, casts).zip(frame.extents.objects(frame, &from_eye, casts));
    let long = boxes.filter(|&((draw, own), (_, around))| {
        let is_near = own.min.z < reach / 2.0 && own.min.xy().max(-own.max.xy()).max_element() < reach;
        is_near && (DrawFilter::BlendedCasters.takes(draw) || !is_ground(around, to_light, reach))
    });
    long.map(|((_, own), _)| own.max.z).fold(0.0, f32::max)
}

/// Whether a box, as seen from the camera, is vast in two directions and is no roof between the camera and the light.
fn is_ground(around: Bounds, to_light: Vec3, reach: f32) -> bool {
    let sides = around.max - around.min;
    let middle_side = sides.min(sides.yzx()).max_element();
    let [one, other] = [around.min, around.max].map(|corner| corner / to_light);
    let entry = one.min(other).max_element();
    middle_side > reach && !(entry > 0.0 && entry <= one.max(other).min_element())
}
