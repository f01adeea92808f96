//! The bind groups of each surface.

use std::sync::Arc;
use std::time::Instant;

use wgpu::{BindingResource, BufferUsages};

use super::Error;
use super::cache::{Cache, Handle};
use super::device::Device;
use super::lookups::Extra;
use super::pipelines::Module;
use super::render_targets::RenderTargets;
use super::textures::Textures;
use crate::frame::{Frame, Reads, Surface, binding};
use crate::model::{Encoding, Id, Texture};

pub(super) struct Material {
    pub material_group: wgpu::BindGroup,
    pub hook_group: wgpu::BindGroup,
}

pub(super) struct Materials {
    pub textures: Textures,
    /// By surface, and by module if that has extra bindings.
    pub groups: Cache<(Id, Option<Handle>), Material>,
    /// By surface, module, the pass's images and their generation.
    pub input_groups: Cache<(Id, Handle, Reads, Id), wgpu::BindGroup>,
    /// Stands in for an image that a pass lacks.
    zero: Arc<Texture>,
    layout: wgpu::BindGroupLayout,
}

impl Materials {
    pub fn new(layout: wgpu::BindGroupLayout) -> Self {
        let zero = Arc::new(Texture::without_mips(1, 1, &[[0; 4]], Encoding::Plain));
        Self { textures: Textures::new(), groups: Cache::default(), input_groups: Cache::default(), zero, layout }
    }

    pub fn get(
        &mut self,
        device: &Device,
        surface: &Arc<Surface>,
        (handle, module): (Handle, &Module),
        now: Instant,
    ) -> Result<Handle, Error> {
        let Self { textures, groups, layout, .. } = self;
        // A texture is in use for as long as a bind group that holds it is.
        for texture in surface.hook.textures_with(&surface.material) {
            textures.get(device, texture, now)?;
        }
        let make = || {
            let uniforms = uniform_buffer(device, "material", bytemuck::cast_slice(&surface.uniforms))?;
            let sampler = textures.sampler(device, surface.material.sampler);
            let texture = textures.get(device, surface.material.texture.as_ref(), now)?.view.clone();
            let resources = [
                (binding::MATERIAL_UNIFORMS.binding, uniforms.as_entire_binding()),
                (binding::TEXTURE.binding, BindingResource::TextureView(&texture)),
                (binding::SAMPLER.binding, BindingResource::Sampler(&sampler)),
            ];
            let material_group = device.bind_group(&format!("material for {}", module.label), layout, resources);
            Ok(Material { material_group, hook_group: hook_group(device, textures, module, surface, now)? })
        };
        groups.get((surface.id, (!module.extras.is_empty()).then_some(handle)), surface, now, make)
    }

    /// The group of the images that a surface reads, if it reads any.
    pub fn inputs(
        &mut self,
        device: &Device,
        surface: &Surface,
        (handle, module): (Handle, &Module),
        (frame, reads, render_targets): (&Frame, &Reads, &RenderTargets),
        now: Instant,
    ) -> Result<Option<Handle>, Error> {
        let Some((layout, inputs)) = &module.inputs else { return Ok(None) };
        let zero = self.textures.get(device, Some(&self.zero), now)?;
        let make = || {
            let views = inputs.iter().map(|input| {
                let image = reads.bound(frame, surface).find(|(own, _)| *own == input.binding).and_then(|own| own.1);
                let render_target = image.and_then(|image| render_targets.images[image].as_ref());
                BindingResource::TextureView(render_target.map_or(&zero.view, |render_target| &render_target.read))
            });
            Ok(device.bind_group(&format!("images for {}", module.label), layout, (0..).zip(views)))
        };
        let key = (surface.id, handle, *reads, *render_targets.generation);
        self.input_groups.get(key, &render_targets.generation, now, make).map(Some)
    }

    pub fn sweep(&mut self, now: Instant) {
        self.groups.sweep(now, |_| {});
        self.input_groups.sweep(now, |_| {});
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
    now: Instant,
) -> Result<wgpu::BindGroup, Error> {
    let label = format!("uniforms of {}", module.label);
    let values = &surface.hook;
    let words = (!values.uniforms.is_empty()).then_some(&values.uniforms);
    let uniforms = words.map(|words| uniform_buffer(device, &label, bytemuck::cast_slice(words))).transpose()?;
    let mut views = Vec::new();
    for (binding, texture) in &values.textures {
        views.push((*binding, textures.get(device, texture.as_ref(), now)?.view.clone()));
    }
    for &Extra { binding, original, is_table } in &module.extras {
        let own = textures.get(device, surface.texture(original), now)?;
        views.push((binding, own.table.as_ref().filter(|_| is_table).unwrap_or(&own.view).clone()));
    }
    let samplers: Vec<_> =
        values.samplers.iter().map(|&(binding, how)| (binding, textures.sampler(device, how))).collect();

    let uniforms = uniforms.iter().map(|buffer| (binding::HOOK_UNIFORMS.binding, buffer.as_entire_binding()));
    let views = views.iter().map(|(binding, view)| (*binding, BindingResource::TextureView(view)));
    let samplers = samplers.iter().map(|(binding, sampler)| (*binding, BindingResource::Sampler(sampler)));
    Ok(device.bind_group(&label, &module.hook_layout, uniforms.chain(views).chain(samplers)))
}
