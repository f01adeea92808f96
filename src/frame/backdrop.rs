//! The pass that draws the scene without its glass, for that to refract and blur.

use core::ops::Range;

use glam::{Vec2, Vec3, Vec4Swizzles};

use super::plan::{SMOOTH, drawing, last_reader};
use super::{Draw, DrawFilter, Format, Frame, Image, ImageId, Input, Load, Output, Pass, Reads};
use crate::model::ToneMap;

/// As in `shaders/glass.hlsl`.
const BLUR_WIDTH: f32 = 0.4;
/// How far from its centre a blurred lookup reads, for each pixel of blur: its taps, and the texels of their mip levels.
const BLUR_REACH: f32 = 2.0;

/// How far past its box glass with a thickness may look, as a share of the picture's height. A pane is often one flat face.
const REFRACTION_MARGIN: f32 = 0.03;

/// The light that a tone map shows as the background. It is kept, since it takes a while to find.
#[derive(Default)]
pub(super) struct BackgroundLight(Option<((ToneMap, Vec3), Vec3)>);

impl BackgroundLight {
    fn of(&mut self, tone_map: ToneMap, color: Vec3) -> Vec3 {
        self.0.take_if(|(known, _)| *known != (tone_map, color));
        self.0.get_or_insert_with(|| ((tone_map, color), crate::shader::light_shown_as(tone_map, color))).1
    }
}

/// `None` if there is no glass.
pub(super) fn plan(frame: &mut Frame, scene: Range<usize>, reads: Reads) -> Option<ImageId> {
    let reader = frame.settings.is_desktop().then(|| last_reader(frame, scene.clone(), Input::Backdrop))??;
    let (format, load, output) = if frame.settings.linear {
        // The background itself is neither exposed nor tone-mapped, but what is seen through glass will be.
        let background = frame.settings.background_color();
        let tone_map = frame.draws[frame.phases[reader].draws.start].surface.shader.tone_map().unwrap_or_default();
        let light = frame.background_light.of(tone_map, background.truncate()) / frame.settings.exposure.max(1e-6);
        (Format::Half, Load::Clear(light.extend(background.w)), Output::Light)
    } else {
        (Format::Bytes, Load::Background, Output::Color)
    };
    let backdrop = frame.images.add(Image { sampler: Some(SMOOTH), ..Image::new(frame.settings.size, format) });
    let size = Vec2::from(frame.settings.size.map(|side| side as f32));
    let [least, most] = seen_part(frame, size).unwrap_or([Vec2::ZERO, size]);
    frame.engine_uniforms.backdrop_box = (least / size, most / size).into();
    let reach = glass(frame).map(blur_reach).fold(0.0, f32::max) * size.y + 2.0;
    let [least, most] = [(least - reach).max(Vec2::ZERO), (most + reach + 1.0).min(size)];
    let pass = Pass {
        scissor: Some([least.x, least.y, most.x, most.y].map(|side| side as u16)),
        filter: DrawFilter::AllButGlass,
        reads,
        ..Pass::new(backdrop, load, frame.camera, output)
    };
    frame.engine_uniforms.backdrop_clear = pass.clear_color(frame).unwrap_or_default();
    frame.passes.push(drawing(frame, scene.start..reader + 1, pass));
    frame.engine_uniforms.has_backdrop = 1.0;
    Some(backdrop)
}

/// The least and the most place that glass looks up, in pixels, unless that may be anywhere.
fn seen_part(frame: &Frame, size: Vec2) -> Option<[Vec2; 2]> {
    let [mut least, mut most] = [size, Vec2::ZERO];
    for draw in glass(frame) {
        let margin = if draw.surface.material.pbr.thickness > 0.0 { REFRACTION_MARGIN * size.y } else { 0.0 };
        for corner in draw.bounds?.corners() {
            let clip = frame.camera.clip_from_world * frame.copies_of(draw)[0].transform_point3(corner).extend(1.0);
            let place = Some((clip.xy() / clip.w * Vec2::new(0.5, -0.5) + 0.5) * size)
                .filter(|it| clip.w > 0.0 && it.is_finite())?;
            [least, most] = [least.min(place - margin), most.max(place + margin)];
        }
    }
    Some([least, most.max(least)].map(|place| place.clamp(Vec2::ZERO, size)))
}

fn glass(frame: &Frame) -> impl Iterator<Item = &Draw> {
    frame.draws.iter().filter(|draw| draw.surface.material.pbr.is_glass())
}

/// As a share of the picture's height.
fn blur_reach(draw: &Draw) -> f32 {
    let pbr = &draw.surface.material.pbr;
    let roughness = if pbr.maps.glossiness.is_some() { 1.0 } else { pbr.roughness.clamp(0.06, 1.0) };
    roughness * roughness * BLUR_WIDTH * BLUR_REACH
}
