//! The bind groups of each surface.

use std::sync::Arc;
use std::time::Instant;

use wgpu::{BindingResource, BufferUsages};

use super::Error;
use super::cache::{Cache, Handle};
use super::device::Device;
use super::lookups::Extra;
use super::pipelines::Module;
use super::targets::Backdrop;
use super::textures::Textures;
use crate::frame::{Surface, binding};
use crate::model::Id;

pub(super) struct Material {
    pub material_group: wgpu::BindGroup,
    pub hook_group: wgpu::BindGroup,
}

pub(super) struct Materials {
    pub textures: Textures,
    /// By surface and, for a post hook, by backdrop.
    pub groups: Cache<(Id, Option<Id>), Material>,
    layout: wgpu::BindGroupLayout,
}

impl Materials {
    pub fn new(layout: wgpu::BindGroupLayout) -> Self {
        Self { textures: Textures::new(), groups: Cache::default(), layout }
    }

    /// A backdrop stands in for the surface's own texture.
    pub fn get(
        &mut self,
        device: &Device,
        surface: &Arc<Surface>,
        module: &Module,
        backdrop: Option<&Arc<Backdrop>>,
        now: Instant,
    ) -> Result<Handle, Error> {
        let Self { textures, groups, layout } = self;
        // A texture is in use for as long as a bind group that holds it is.
        for texture in surface.hook.textures_with(&surface.material) {
            textures.get(device, texture, now)?;
        }
        let make = || {
            let uniforms = uniform_buffer(device, "material", bytemuck::cast_slice(&surface.uniforms))?;
            let sampler = textures.sampler(device, surface.material.sampler);
            let own = &textures.get(device, surface.material.texture.as_ref(), now)?.view;
            let texture = backdrop.map_or(own, |picture| &picture.view).clone();
            let resources = [
                (binding::MATERIAL_UNIFORMS.binding, uniforms.as_entire_binding()),
                (binding::TEXTURE.binding, BindingResource::TextureView(&texture)),
                (binding::SAMPLER.binding, BindingResource::Sampler(&sampler)),
            ];
            let material_group = device.bind_group(&format!("material for {}", module.label), layout, resources);
            Ok(Material { material_group, hook_group: hook_group(device, textures, module, surface, &texture, now)? })
        };
        match backdrop {
            Some(backdrop) => groups.get((surface.id, Some(backdrop.id)), backdrop, now, make),
            None => groups.get((surface.id, None), surface, now, make),
        }
    }

    pub fn sweep(&mut self, now: Instant) {
        self.groups.sweep(now, |_| {});
        self.textures.sweep(now);
    }
}

fn uniform_buffer(device: &Device, label: &str, bytes: &[u8]) -> Result<wgpu::Buffer, Error> {
    let buffer = device.buffer(label, bytes.len() as u64, BufferUsages::UNIFORM | BufferUsages::COPY_DST)?;
    device.write(&buffer, 0, bytes);
    Ok(buffer)
}

fn hook_group(
    device: &Device,
    textures: &mut Textures,
    module: &Module,
    surface: &Surface,
    material_texture: &wgpu::TextureView,
    now: Instant,
) -> Result<wgpu::BindGroup, Error> {
    let (label, values) = (format!("uniforms of {}", module.label), &surface.hook);
    let words = (!values.uniforms.is_empty()).then_some(&values.uniforms);
    let uniforms = words.map(|words| uniform_buffer(device, &label, bytemuck::cast_slice(words))).transpose()?;
    let mut views = Vec::new();
    for (binding, texture) in &values.textures {
        views.push((*binding, textures.get(device, texture.as_ref(), now)?.view.clone()));
    }
    for &Extra { binding, original, is_table } in &module.extras {
        let own = textures.get(device, surface.texture(original), now)?;
        let again = if original == binding::TEXTURE { material_texture } else { &own.view };
        views.push((binding, own.table.as_ref().filter(|_| is_table).unwrap_or(again).clone()));
    }
    let samplers: Vec<_> =
        values.samplers.iter().map(|&(binding, how)| (binding, textures.sampler(device, how))).collect();

    let uniforms = uniforms.iter().map(|buffer| (binding::HOOK_UNIFORMS.binding, buffer.as_entire_binding()));
    let views = views.iter().map(|(binding, view)| (*binding, BindingResource::TextureView(view)));
    let samplers = samplers.iter().map(|(binding, sampler)| (*binding, BindingResource::Sampler(sampler)));
    Ok(device.bind_group(&label, &module.hook_layout, uniforms.chain(views).chain(samplers)))
}
