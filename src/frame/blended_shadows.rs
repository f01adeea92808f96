//! Translucent shadow maps: blended casters take light away in proportion to their alpha.
//!
//! Each layer of the shadow map array gets a second one, further down the array. It has the depth of the nearest
//! blended caster, and the transmittance of all those that lie before the solid ones.

use glam::{Affine3, Vec3Swizzles, Vec4};

use super::{Dimension, Draw, DrawFilter, Frame, ImageId, Output, Pass};
use crate::model::{Bounds, LightKind};

/// Past this many texels, of which a GPU needs three for each solid one, blended casters stay in the solid layers.
const MOST_TEXELS_WITH_BLENDED_LAYERS: u64 = 1 << 29;
const EVERYWHERE: Vec4 = Vec4::new(-1e30, -1e30, 1e30, 1e30);

/// The frame has a pass for each solid layer, and no other.
pub(super) fn add_layers(frame: &mut Frame, maps: ImageId) {
    let casts = |draw: &Draw| DrawFilter::BlendedCasters.takes(draw);
    let count = frame.passes.len() as u32;
    let texel_count = u64::from(frame.images[maps].size[0]).pow(2) * u64::from(3 * count);
    if texel_count > MOST_TEXELS_WITH_BLENDED_LAYERS || !frame.draws.iter().any(casts) {
        return;
    }
    for index in 0..count as usize {
        let solid = &mut frame.passes[index];
        solid.filter = DrawFilter::SolidCasters;
        let layer = solid.layer + count;
        let blended = Pass { layer, filter: DrawFilter::BlendedCasters, output: Output::Opacity, ..solid.clone() };
        frame.passes.push(blended);
    }
    frame.images[maps].dimension = Dimension::Array { layer_count: 2 * count };

    let is_exact = frame.draws.iter().filter(|draw| casts(draw)).all(|draw| frame.extents.is_exact(draw));
    for slot in 0..frame.lighting.shadow_count() {
        let is_parallel = frame.lighting.shadowed().nth(slot).is_some_and(|light| light.kind == LightKind::Directional);
        let mut blended_box = EVERYWHERE;
        if is_exact && is_parallel {
            let map = Affine3::from_mat4(frame.engine_uniforms.shadow_maps[slot].texel_from_world.transpose());
            let all = frame.extents.objects(frame, &map, casts).map(|(_, own)| own).fold(Bounds::EMPTY, Bounds::union);
            blended_box = (all.min.xy(), all.max.xy()).into();
        }
        let detail = &mut frame.engine_uniforms.shadow_details[slot];
        detail.blended_box = blended_box;
        detail.blended_offset = count as f32;
    }
}
