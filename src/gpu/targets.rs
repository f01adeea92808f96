//! The textures that a frame is drawn into.

use std::sync::Arc;

use wgpu::{TextureFormat, TextureUsages, TextureView};

use super::Error;
use super::device::{Device, Image};
use super::pipelines::{DEPTH_FORMAT, Pass};
use super::screen::{Screen, Source};
use super::textures::byte_format;
use crate::frame::{Frame, Settings, StepKind};
use crate::model::{Id, srgb};

/// Bytes are too coarse for colour that is multiplied by a small alpha, and later divided by it.
const WIDE_FORMAT: TextureFormat = TextureFormat::Rgba16Float;
/// A driver that shares the main memory would take all of it before it said no.
const MOST_SHADOW_MEBIBYTES: u64 = 2048;
const SAMPLED_TARGET: TextureUsages = TextureUsages::RENDER_ATTACHMENT.union(TextureUsages::TEXTURE_BINDING);

/// What the targets depend on.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Shape {
    size: [u32; 2],
    is_linear: bool,
    samples: u32,
    is_see_through: bool,
    has_post: bool,
}

impl Shape {
    fn of(frame: &Frame) -> Self {
        let Settings { size, linear, multisample, background, .. } = frame.settings;
        let (samples, has_post) = (if multisample { 4 } else { 1 }, !frame.post.is_empty());
        Self { size, is_linear: linear, samples, is_see_through: background[3] < u8::MAX, has_post }
    }

    fn canvas_format(self) -> TextureFormat {
        if self.is_see_through { WIDE_FORMAT } else { byte_format(self.is_linear) }
    }
}

/// A copy of the picture so far, for a post hook to read.
pub(super) struct Backdrop {
    pub id: Id,
    pub view: TextureView,
}

pub(super) struct Targets {
    /// The finished bytes, with straight alpha.
    pub picture: Source,
    /// Takes the picture's place while things are blended over a background that is not opaque.
    pub premultiplied: Option<Source>,
    pub samples: Option<TextureView>,
    pub depth: TextureView,
    pub backdrop: Option<Arc<Backdrop>>,
    shape: Shape,
}

impl Targets {
    pub fn new(device: &Device, screen: &Screen, frame: &Frame) -> Result<Self, Error> {
        let shape = Shape::of(frame);
        let features = device.adapter.get_texture_format_features(shape.canvas_format());
        if !features.allowed_usages.contains(SAMPLED_TARGET) || !features.flags.sample_count_supported(shape.samples) {
            let (format, samples) = (shape.canvas_format(), shape.samples);
            return Err(Error::PastLimit(format!("the GPU cannot draw into {format:?} with {samples} samples")));
        }
        let bytes = |label, usage| device.texture(label, Image::new(shape.size, byte_format(shape.is_linear), usage));
        let wide = || device.texture("premultiplied picture", Image::new(shape.size, WIDE_FORMAT, SAMPLED_TARGET));
        let per_sample = |label, format| {
            let image = Image::new(shape.size, format, TextureUsages::RENDER_ATTACHMENT);
            device.texture(label, Image { samples: shape.samples, ..image })
        };
        let backdrop = || bytes("backdrop of the post hooks", SAMPLED_TARGET);
        Ok(Self {
            picture: screen.source(device, bytes("picture", SAMPLED_TARGET | TextureUsages::COPY_SRC)?),
            premultiplied: shape.is_see_through.then(wide).transpose()?.map(|view| screen.source(device, view)),
            samples: (shape.samples > 1).then(|| per_sample("samples", shape.canvas_format())).transpose()?,
            depth: per_sample("depth buffer", DEPTH_FORMAT)?,
            backdrop: shape
                .has_post
                .then(backdrop)
                .transpose()?
                .map(|view| Arc::new(Backdrop { id: Id::next(), view })),
            shape,
        })
    }

    pub fn suit(&self, frame: &Frame) -> bool {
        self.shape == Shape::of(frame)
    }

    /// The pass of a kind of step, or with `None` of a post hook.
    pub fn pass(&self, kind: Option<StepKind>) -> Pass {
        let (format, samples) = (self.shape.canvas_format(), self.shape.samples);
        kind.map_or(Pass::Post { format: byte_format(self.shape.is_linear) }, |kind| Pass::Step {
            kind,
            format,
            samples,
        })
    }
}

/// The background as a shader would give it, with straight alpha.
pub(super) fn background(settings: &Settings) -> wgpu::Color {
    shader_color(settings.background, settings.linear)
}

/// What a shader must give for a target to hold these bytes.
pub(super) fn shader_color(bytes: [u8; 4], is_srgb: bool) -> wgpu::Color {
    let [r, g, b, a] = bytes.map(|byte| f32::from(byte) / 255.0);
    let [r, g, b] = [r, g, b].map(|value| f64::from(if is_srgb { srgb::decode(value) } else { value }));
    wgpu::Color { r, g, b, a: a.into() }
}

/// One depth texture with a layer for each shadow view. A smaller map lies in its layer's top left.
pub(super) struct ShadowMaps {
    pub all: TextureView,
    pub layers: Vec<TextureView>,
    pub side: u32,
}

impl ShadowMaps {
    /// With no layers it is still a texture, to bind where none is read.
    pub fn new(device: &Device, side: u32, layer_count: usize) -> Result<Self, Error> {
        let mebibytes = (u64::from(side).pow(2) * 4 * layer_count as u64) >> 20;
        Error::check_limit("the size in MiB of the shadow maps", mebibytes, MOST_SHADOW_MEBIBYTES)?;
        let image =
            Image { layers: Some(layer_count.max(1) as u32), ..Image::new([side; 2], DEPTH_FORMAT, SAMPLED_TARGET) };
        let all = device.texture("shadow maps", image)?;
        let layer = |base_array_layer| {
            all.texture().create_view(&wgpu::TextureViewDescriptor {
                label: Some("shadow map"),
                dimension: Some(wgpu::TextureViewDimension::D2),
                base_array_layer,
                array_layer_count: Some(1),
                ..Default::default()
            })
        };
        Ok(Self { layers: (0..layer_count as u32).map(layer).collect(), all, side })
    }
}
