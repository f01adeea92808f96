//! Order-independent transparency by depth peeling, which needs nothing that GL ES 3.0 lacks.
//!
//! Passes that keep only depth find the nearest layers at each pixel, one after another. The surfaces are then drawn
//! once for each slice between two layers, far to near, and blended as any others are. See `shaders/peel.hlsl`.

use wgpu::{BindGroup, BindingResource, BufferUsages, TextureView};

use super::Error;
use super::commands::Sources;
use super::device::{Device, TextureShape};
use super::layouts::PEEL;
use super::render_targets::{DEPTH_FORMAT, SAMPLED_TARGET};
use crate::frame::{Pass, Phase, SORTED_LAYERS};

/// GL takes depth through the range from -1 to 1.
const GL_DEPTH_STEP: f32 = 1.0 / (1 << 22) as f32;

/// The depths from a layer up to the next nearer one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Slice {
    /// All that lies behind so many layers.
    Behind(usize),
    /// This layer and the gap in front of it, or a part of that.
    From(usize, Part),
}

/// Only with MSAA does anything lie in a gap: what covers some of a pixel, and not its centre.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Part {
    Layer = 0b001,
    BacksInGap = 0b010,
    FrontsInGap = 0b100,
    Gap = 0b110,
    Whole = 0b111,
}

/// With one sample, the last surface is all that is left behind the others.
pub(super) fn layer_count(pass: &Pass, phase: &Phase) -> usize {
    (usize::from(phase.layer_count) - usize::from(pass.samples == 1)).min(SORTED_LAYERS)
}

/// Far to near.
pub(super) fn slices(pass: &Pass, phase: &Phase) -> impl Iterator<Item = Slice> {
    let count = layer_count(pass, phase);
    let parts = match pass.samples {
        1 => [&[Part::Whole][..]; 2],
        // At a silhouette, a back and the front that hides it miss the centre together.
        _ => [&[Part::Layer, Part::BacksInGap, Part::FrontsInGap][..], &[Part::Layer, Part::Gap]],
    };
    let sorted =
        (0..count).rev().flat_map(move |layer| parts[layer.min(1)].iter().map(move |&part| Slice::From(layer, part)));
    [Slice::Behind(count)].into_iter().chain(sorted)
}

/// The layers of depth, and the bind groups that read them.
#[derive(Default)]
pub(super) struct Peels {
    size: [u32; 2],
    layers: Vec<TextureView>,
    /// Bound where a slice has no layer.
    stand_in: Option<TextureView>,
    /// With the frame's group that each was made from, and whether the frame has used it.
    groups: Vec<((Slice, BindGroup), BindGroup, bool)>,
}

impl Peels {
    /// Drops what the last frame did not use, and what does not suit this one.
    pub fn fit(&mut self, size: [u32; 2]) {
        self.groups.retain_mut(|(.., is_used)| std::mem::take(is_used));
        if self.size != size || self.groups.is_empty() {
            *self = Self { size, ..Self::default() };
        }
    }

    pub fn layer(&mut self, device: &Device, index: usize) -> Result<TextureView, Error> {
        while self.layers.len() <= index {
            self.layers.push(texture(device, self.size)?);
        }
        Ok(self.layers[index].clone())
    }

    /// Takes the place of the frame's group.
    pub fn group(&mut self, sources: Sources<'_>, pass: &Pass, slice: Slice) -> Result<BindGroup, Error> {
        let Sources { device, store, bindings, .. } = sources;
        let key = (slice, bindings.group(pass, None).0.clone());
        if let Some((_, group, is_used)) = self.groups.iter_mut().find(|own| own.0 == key) {
            *is_used = true;
            return Ok(group.clone());
        }
        let (nearer, farther, part) = match slice {
            Slice::Behind(count) => (count.checked_sub(1), None, Part::Whole),
            Slice::From(layer, part) => (layer.checked_sub(1), Some(layer), part),
        };
        let depth_step = if device.is_gl { GL_DEPTH_STEP } else { 0.0 };
        let values = [nearer.is_some().into(), farther.is_some().into(), part as u32, depth_step.to_bits()];
        let uniforms = device.buffer("slice of depths", 16, BufferUsages::UNIFORM | BufferUsages::COPY_DST)?;
        device.write(&uniforms, 0, bytemuck::bytes_of(&values));
        let nearer = self.layer_or_stand_in(device, nearer)?;
        let farther = self.layer_or_stand_in(device, farther)?;
        let own = [
            uniforms.as_entire_binding(),
            BindingResource::TextureView(&nearer),
            BindingResource::TextureView(&farther),
        ];
        let resources = bindings.resources(pass).chain(PEEL.iter().map(|binding| binding.0).zip(own));
        let group = device.bind_group("frame and slice", &store.layouts.peeled_frame, resources);
        self.groups.push((key, group.clone(), true));
        Ok(group)
    }

    fn layer_or_stand_in(&mut self, device: &Device, index: Option<usize>) -> Result<TextureView, Error> {
        match (index, &self.stand_in) {
            (Some(index), _) => self.layer(device, index),
            (None, Some(stand_in)) => Ok(stand_in.clone()),
            (None, None) => Ok(self.stand_in.insert(texture(device, [1, 1])?).clone()),
        }
    }
}

fn texture(device: &Device, size: [u32; 2]) -> Result<TextureView, Error> {
    device.texture("peeled depths", TextureShape::new(size, DEPTH_FORMAT, SAMPLED_TARGET))
}
