//! Chooses the formats that a pass blends in, and the textures that it needs besides its render target.

use wgpu::{Features, TextureFormat, TextureFormatFeatureFlags as Flags};

use super::Error;
use super::device::Device;
use super::pipelines::Mode;
use super::render_targets::texture_format;
use super::shadow_maps::TRANSMITTANCE_FORMAT;
use crate::frame::{Accumulation, Draw, Frame, Output, Pass, Step, StepKind};

/// Each blend into half floats may be a sixteenth of a level off. More draws than this get whole floats.
const MOST_DRAWS_IN_HALVES: usize = 64;

/// What a pass's fragments land in.
#[derive(Clone, Copy)]
pub(super) struct Canvas {
    pub format: TextureFormat,
    /// Whether that is a texture of its own, with premultiplied alpha, from which the render target is filled last.
    /// Bytes are too coarse for faint layers, and for colour that is multiplied by a small alpha and divided again.
    pub is_apart: bool,
    /// Of the accumulation buffer of light.
    pub light_format: TextureFormat,
    /// Whether the device's own depth is too coarse for the view.
    writes_depth: bool,
}

impl Canvas {
    pub fn of(device: &Device, frame: &Frame, pass: &Pass) -> Result<Self, Error> {
        let own = texture_format(frame, frame.images[pass.render_target].format);
        let steps = &frame.steps[pass.steps.clone()];
        let accumulates = |wanted| steps.iter().any(|step| pass.accumulation_of(step) == wanted);
        let has_alpha = pass.has_depth_buffer && !matches!(pass.output, Output::Distance | Output::Normal);
        let is_see_through = has_alpha && !pass.is_opaque(frame);
        let needs_floats = pass.output.is_light() || accumulates(Accumulation::Color);
        let blended = steps.iter().filter(|step| step.kind.is_blended()).map(|step| step.draws.len());
        let wide = match blended.sum::<usize>() > MOST_DRAWS_IN_HALVES && blends_whole_floats(device, pass.samples) {
            true => TextureFormat::Rgba32Float,
            false => TextureFormat::Rgba16Float,
        };
        let format = match needs_floats {
            true => wide,
            false if is_see_through => TextureFormat::Rgba16Float,
            false => own,
        };
        if !pass.is_depth_only() {
            device.check_drawable(format, pass.samples)?;
        }
        if accumulates(Accumulation::Light) {
            device.check_drawable(wide, pass.samples)?;
        }
        let is_apart = format != own || is_see_through || pass.output.is_light() && pass.samples > 1;
        let writes_depth = device.is_gl && pass.view.has_float_depth;
        Ok(Self { format, is_apart: is_apart && !steps.is_empty(), light_format: wide, writes_depth })
    }

    /// How a draw of a step is drawn, or with `None` one of a depth-only pass.
    pub fn mode(self, pass: &Pass, step: Option<&Step>, draw: &Draw) -> Mode {
        let is_light = step.is_some_and(|step| pass.accumulation_of(step) == Accumulation::Light);
        Mode {
            output: if is_light { Output::Light } else { pass.output },
            kind: step.map_or(StepKind::Solid, |step| pass.output.kind_of(step.kind)),
            format: match pass.output {
                Output::Opacity => Some(TRANSMITTANCE_FORMAT),
                _ => step.map(|_| if is_light { self.light_format } else { self.format }),
            },
            samples: pass.samples,
            has_depth_buffer: pass.has_depth_buffer,
            is_peeled: step.is_some_and(|step| pass.sorts_pixels(step)),
            writes_depth: self.writes_depth && !draw.kind.is_flat(),
            depth_bias: pass.depth_bias(draw),
        }
    }
}

fn blends_whole_floats(device: &Device, samples: u32) -> bool {
    let format = TextureFormat::Rgba32Float;
    let needed = if samples > 1 { Flags::BLENDABLE | Flags::MULTISAMPLE_RESOLVE } else { Flags::BLENDABLE };
    device.raw.features().contains(Features::FLOAT32_BLENDABLE)
        && device.format_features(format).flags.contains(needed)
        && device.check_drawable(format, samples).is_ok()
}
