//! What the CPU's shader programs read while they draw one surface.

use core::cell::RefCell;

use fearless_simd::Level;

use super::{Frame, Surface, binding};
use crate::lanes::{Binding, MipLevel, Resources};
use crate::model::Texture;
use crate::sample::{self, Sampled, ShadowMaps};

#[derive(Clone, Copy)]
pub(crate) struct DrawResources<'a> {
    pub frame: &'a Frame,
    pub surface: &'a Surface,
    pub level: Level,
    pub scratch: &'a RefCell<sample::Scratch>,
    /// `None` while they are not drawn yet.
    pub shadow_maps: Option<&'a ShadowMaps>,
    /// Stands in for the material's texture: the picture so far, for a post hook.
    pub picture: Option<&'a Texture>,
}

impl<'a> DrawResources<'a> {
    pub fn new(frame: &'a Frame, surface: &'a Surface, level: Level, scratch: &'a RefCell<sample::Scratch>) -> Self {
        Self { frame, surface, level, scratch, shadow_maps: None, picture: None }
    }

    fn texture(&self, wanted: Binding) -> Option<&'a Texture> {
        self.picture.filter(|_| wanted == binding::TEXTURE).or_else(|| self.surface.texture(wanted).map(|own| &**own))
    }
}

fn fill_white(channels: [Option<&mut [f32]>; 4]) {
    channels.into_iter().flatten().for_each(|channel| channel.fill(1.0));
}

impl Resources for DrawResources<'_> {
    fn buffer(&self, wanted: Binding) -> &[u32] {
        match wanted {
            binding::HOOK_FRAME_UNIFORMS => bytemuck::cast_slice(core::slice::from_ref(&self.frame.hook_uniforms)),
            binding::ENGINE_UNIFORMS => bytemuck::cast_slice(core::slice::from_ref(&self.frame.engine_uniforms)),
            binding::MATERIAL_UNIFORMS => &self.surface.uniforms,
            binding::HOOK_UNIFORMS => &self.surface.hook.uniforms,
            _ => &[],
        }
    }

    fn texture_size(&self, texture: Binding, level: u32) -> [u32; 3] {
        self.texture(texture).map_or([1; 3], |texture| {
            let [width, height] = texture.size(level as usize);
            [width, height, texture.level_count() as u32]
        })
    }

    fn sample(
        &self,
        texture: Binding,
        sampler: Binding,
        uv: [&[f32]; 2],
        level: MipLevel<'_>,
        rgba: [Option<&mut [f32]>; 4],
    ) {
        match self.texture(texture) {
            Some(texture) => sample::filter(
                self.level,
                &mut self.scratch.borrow_mut(),
                Sampled { texture, sampler: self.surface.sampler(sampler) },
                uv,
                level,
                rgba,
            ),
            None => fill_white(rgba),
        }
    }

    fn load(&self, texture: Binding, xy: [&[i32]; 2], level: &[i32], rgba: [Option<&mut [f32]>; 4]) {
        match self.texture(texture) {
            Some(texture) => sample::load(self.level, &mut self.scratch.borrow_mut(), texture, xy, level, rgba),
            None => fill_white(rgba),
        }
    }

    fn gather(
        &self,
        texture: Binding,
        sampler: Binding,
        uv: [&[f32]; 2],
        channel: usize,
        texels: [Option<&mut [f32]>; 4],
    ) {
        match self.texture(texture) {
            Some(texture) => sample::gather(
                self.level,
                &mut self.scratch.borrow_mut(),
                Sampled { texture, sampler: self.surface.sampler(sampler) },
                uv,
                channel,
                texels,
            ),
            None => fill_white(texels),
        }
    }

    fn compare(&self, _: Binding, texel: [&[f32]; 2], layer: &[i32], depth: &[f32], lit: &mut [f32]) {
        match self.shadow_maps.filter(|maps| !maps.layers.is_empty()) {
            Some(maps) => sample::compare(self.level, &mut self.scratch.borrow_mut(), maps, texel, layer, depth, lit),
            None => lit.fill(1.0),
        }
    }
}
