//! The shadow map array, and the transmittance of blended casters. A smaller map lies in its layer's top left.

use wgpu::{BindingResource, FilterMode, Sampler, TextureFormat, TextureView};

use super::Error;
use super::device::{Device, TextureShape};
use super::layouts::{SHADOW_DEPTH_SAMPLER, SHADOW_SAMPLER, SHADOW_TEXTURE, TRANSMITTANCE_SAMPLER};
use super::render_targets::{DEPTH_FORMAT, SAMPLED_TARGET};
use crate::frame::{Dimension, Format, Frame, ShadowKey, binding};

/// The finest that GLES 3.0 blends.
pub(super) const TRANSMITTANCE_FORMAT: TextureFormat = TextureFormat::Rgb10a2Unorm;
/// A driver that shares the main memory would take all of it before it said no.
const MOST_MEBIBYTES: u64 = 2048;

#[derive(Clone)]
pub(super) struct ShadowMaps {
    pub depths: TextureArray,
    /// For each layer of solid casters, if the frame has blended ones.
    pub transmittance: TextureArray,
    pub side: u32,
    /// Of what was last submitted to them, if that is known.
    pub key: Option<ShadowKey>,
}

#[derive(Clone)]
pub(super) struct TextureArray {
    all: TextureView,
    pub layers: Vec<TextureView>,
}

pub(super) struct ShadowSamplers {
    comparison: Sampler,
    nearest: Sampler,
    bilinear: Sampler,
}

impl ShadowMaps {
    /// To bind where none is read.
    pub fn empty(device: &Device) -> Result<Self, Error> {
        Self::new(device, 1, 0, 0)
    }

    fn new(device: &Device, side: u32, layer_count: u32, blended_count: u32) -> Result<Self, Error> {
        let mebibytes = (u64::from(side).pow(2) * 4 * u64::from(layer_count + blended_count)) >> 20;
        Error::check_limit("the size in MiB of the shadow maps", mebibytes, MOST_MEBIBYTES)?;
        let depths = TextureArray::new(device, DEPTH_FORMAT, side, layer_count)?;
        Ok(Self {
            depths,
            transmittance: TextureArray::new(device, TRANSMITTANCE_FORMAT, side, blended_count)?,
            side,
            key: None,
        })
    }

    /// Makes room for a frame's maps, and says whether the textures are new. Spare layers stay, since cascades come
    /// and go, and a frame may share a window with one that has more.
    pub fn fit(&mut self, device: &Device, frame: &Frame) -> Result<bool, Error> {
        let wanted = frame.images.iter().find_map(|(_, image)| match (image.format, image.dimension) {
            (Format::Depth, Dimension::Array { layer_count }) => Some((image.size[0], layer_count)),
            _ => None,
        });
        let Some((side, layer_count)) = wanted else { return Ok(false) };
        let blended_count = frame.blended_layer_count();
        let has_room = |array: &TextureArray, count: u32| count as usize <= array.layers.len();
        if side == self.side && has_room(&self.depths, layer_count) && has_room(&self.transmittance, blended_count) {
            return Ok(false);
        }
        *self = Self::new(device, side, layer_count, blended_count)?;
        Ok(true)
    }

    /// Its part of the frame's bind group.
    pub fn resources<'a>(&'a self, samplers: &'a ShadowSamplers) -> [(u32, BindingResource<'a>); 6] {
        [
            (SHADOW_TEXTURE, BindingResource::TextureView(&self.depths.all)),
            (SHADOW_SAMPLER, BindingResource::Sampler(&samplers.comparison)),
            (binding::SHADOW_DEPTHS.binding, BindingResource::TextureView(&self.depths.all)),
            (SHADOW_DEPTH_SAMPLER, BindingResource::Sampler(&samplers.nearest)),
            (binding::SHADOW_TRANSMITTANCE.binding, BindingResource::TextureView(&self.transmittance.all)),
            (TRANSMITTANCE_SAMPLER, BindingResource::Sampler(&samplers.bilinear)),
        ]
    }
}

impl TextureArray {
    /// With no layers it is still a texture, of one texel.
    fn new(device: &Device, format: TextureFormat, side: u32, layer_count: u32) -> Result<Self, Error> {
        let shape = TextureShape::new([if layer_count > 0 { side } else { 1 }; 2], format, SAMPLED_TARGET);
        let all = device.texture("shadow maps", TextureShape { layers: Some(layer_count.max(1)), ..shape })?;
        let layer = |base_array_layer| {
            all.texture().create_view(&wgpu::TextureViewDescriptor {
                label: Some("shadow map"),
                dimension: Some(wgpu::TextureViewDimension::D2),
                base_array_layer,
                array_layer_count: Some(1),
                ..Default::default()
            })
        };
        Ok(Self { layers: (0..layer_count).map(layer).collect(), all })
    }
}

impl ShadowSamplers {
    pub fn new(device: &Device) -> Self {
        let sampler = |filter, compare| {
            device.raw.create_sampler(&wgpu::SamplerDescriptor {
                label: Some("shadow maps"),
                mag_filter: filter,
                min_filter: filter,
                compare,
                ..Default::default()
            })
        };
        Self {
            comparison: sampler(FilterMode::Linear, Some(wgpu::CompareFunction::GreaterEqual)),
            nearest: sampler(FilterMode::Nearest, None),
            bilinear: sampler(FilterMode::Linear, None),
        }
    }
}
