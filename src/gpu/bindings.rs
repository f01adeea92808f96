//! What all of a frame's draws read: its uniforms, shadow maps, instances and commands.

use bytemuck::{Zeroable, bytes_of, cast_slice};
use glam::{Mat4, Vec2, Vec4};
use wgpu::{BindingResource, Buffer, BufferUsages};

use super::Error;
use super::device::Device;
use super::layouts::PASS_UNIFORMS;
use super::lists::Lists;
use super::ring::Ring;
use super::screen::Screen;
use super::shadow_maps::{ShadowMaps, ShadowSamplers};
use crate::frame::uniform_block::uniform_block;
use crate::frame::uniforms::{EngineUniforms, HookUniforms};
use crate::frame::{Frame, Pass, StepUniforms, View, binding};

uniform_block! {
    /// `PassUniforms` in `shaders/gpu.hlsl`, padded to the widest alignment that an adapter may ask for.
    struct PassUniforms {
        clip_from_world: Mat4,
        size: Vec2,
        depth_limits: [f32; 2],
        snaps_vertices: f32,
        shadow_texel_size: f32,
        padding: [f32; 42],
    }
}

const _: () = assert!(size_of::<PassUniforms>() == 256);

pub(super) struct Bindings {
    pub shadow_maps: ShadowMaps,
    pub instances: Buffer,
    pub commands: Buffer,
    with_shadows: wgpu::BindGroup,
    /// A pass cannot bind the texture that it draws into.
    without_shadows: wgpu::BindGroup,
    no_shadow_maps: ShadowMaps,
    uniforms: Uniforms,
    passes: Vec<PassUniforms>,
}

/// The parts of the frame's bind group besides the shadow maps.
struct Uniforms {
    layout: wgpu::BindGroupLayout,
    hook: Buffer,
    engine: Buffer,
    passes: Buffer,
    shadow_samplers: ShadowSamplers,
}

impl Bindings {
    pub fn new(device: &Device, layout: wgpu::BindGroupLayout) -> Result<Self, Error> {
        let uniforms = Uniforms::new(device, layout)?;
        let shadow_maps = ShadowMaps::empty(device)?;
        let group = uniforms.group(device, &shadow_maps);
        let command_usage = if device.has_indirect_draws { BufferUsages::INDIRECT } else { BufferUsages::empty() };
        Ok(Self {
            no_shadow_maps: shadow_maps.clone(),
            shadow_maps,
            instances: device.buffer("instances", 4096, BufferUsages::VERTEX | BufferUsages::COPY_DST)?,
            commands: device.buffer("draw commands", 4096, command_usage | BufferUsages::COPY_DST)?,
            with_shadows: group.clone(),
            without_shadows: group,
            uniforms,
            passes: Vec::new(),
        })
    }

    /// The bind group and the dynamic offset for the view of the pass with this number, or with `None` for 2D content.
    pub fn group(&self, pass: &Pass, number: Option<usize>) -> (&wgpu::BindGroup, u32) {
        let group = if pass.reads.shadow_maps.is_some() { &self.with_shadows } else { &self.without_shadows };
        (group, (number.map_or(0, |number| number + 1) * size_of::<PassUniforms>()) as u32)
    }

    /// What that group holds.
    pub fn resources(&self, pass: &Pass) -> impl Iterator<Item = (u32, BindingResource<'_>)> {
        self.uniforms.resources(if pass.reads.shadow_maps.is_some() { &self.shadow_maps } else { &self.no_shadow_maps })
    }

    /// They hold from the next submission on.
    pub fn set_uniforms(&self, device: &Device, StepUniforms { hook, engine }: &StepUniforms) {
        device.write(&self.uniforms.hook, 0, bytes_of(hook));
        device.write(&self.uniforms.engine, 0, bytes_of(engine));
    }

    /// Records the upload of a frame's data and of some more, and gives the ring's buffer that carries it.
    pub fn fill(
        &mut self,
        device: &Device,
        ring: &Ring,
        encoder: &mut wgpu::CommandEncoder,
        (frame, lists): (&Frame, &Lists),
        screen: &Screen,
        more: &[(&Buffer, &[u8])],
    ) -> Result<Buffer, Error> {
        if self.shadow_maps.fit(device, frame)? {
            self.with_shadows = self.uniforms.group(device, &self.shadow_maps);
        }
        self.passes.clear();
        let views = [&frame.screen].into_iter().chain(frame.all_passes().map(|pass| &pass.view));
        self.passes.extend(views.map(|view| PassUniforms::new(view, self.shadow_maps.side)));
        if self.uniforms.passes.size() < size_of_val(&self.passes[..]) as u64 {
            make_room(device, "pass uniforms", &mut self.uniforms.passes, size_of_val(&self.passes[..]) as u64)?;
            self.with_shadows = self.uniforms.group(device, &self.shadow_maps);
            self.without_shadows = self.uniforms.group(device, &self.no_shadow_maps);
        }
        let screen_settings = [frame.settings.background_color(), Vec4::X * frame.settings.light_scale()];
        let instances: &[u8] = cast_slice(lists.instances());
        let commands: &[u8] = if device.has_indirect_draws { cast_slice(&lists.commands) } else { &[] };
        make_room(device, "instances", &mut self.instances, instances.len() as u64)?;
        make_room(device, "draw commands", &mut self.commands, commands.len() as u64)?;
        let staging_buffers = [
            (&self.uniforms.hook, bytes_of(&frame.hook_uniforms)),
            (&self.uniforms.engine, bytes_of(&frame.engine_uniforms)),
            (&self.uniforms.passes, cast_slice(&self.passes)),
            (&screen.settings, bytes_of(&screen_settings)),
            (&self.instances, instances),
            (&self.commands, commands),
        ];
        ring.send(device, encoder, staging_buffers.iter().chain(more).copied())
    }
}

/// What a buffer that is too small holds is lost.
pub(super) fn make_room(device: &Device, label: &str, buffer: &mut Buffer, size: u64) -> Result<(), Error> {
    if buffer.size() < size {
        *buffer = device.buffer(label, device.with_room(size), buffer.usage())?;
    }
    Ok(())
}

impl Uniforms {
    fn new(device: &Device, layout: wgpu::BindGroupLayout) -> Result<Self, Error> {
        let buffer = |label, size| device.buffer(label, size as u64, BufferUsages::UNIFORM | BufferUsages::COPY_DST);
        Ok(Self {
            layout,
            hook: buffer("hooks' frame uniforms", size_of::<HookUniforms>())?,
            engine: buffer("engine uniforms", size_of::<EngineUniforms>())?,
            passes: buffer("pass uniforms", size_of::<[PassUniforms; 32]>())?,
            shadow_samplers: ShadowSamplers::new(device),
        })
    }

    fn group(&self, device: &Device, shadow_maps: &ShadowMaps) -> wgpu::BindGroup {
        device.bind_group("frame", &self.layout, self.resources(shadow_maps))
    }

    fn resources<'a>(&'a self, shadow_maps: &'a ShadowMaps) -> impl Iterator<Item = (u32, BindingResource<'a>)> {
        let size = wgpu::BufferSize::new(size_of::<PassUniforms>() as u64);
        let resources = [
            (binding::HOOK_FRAME_UNIFORMS.binding, self.hook.as_entire_binding()),
            (binding::ENGINE_UNIFORMS.binding, self.engine.as_entire_binding()),
            (PASS_UNIFORMS, BindingResource::Buffer(wgpu::BufferBinding { buffer: &self.passes, offset: 0, size })),
        ];
        resources.into_iter().chain(shadow_maps.resources(&self.shadow_samplers))
    }
}

impl PassUniforms {
    fn new(view: &View, shadow_side: u32) -> Self {
        Self {
            clip_from_world: view.clip_from_world.transpose(),
            size: Vec2::from(view.size.map(|side| side as f32)),
            depth_limits: view.depth_limits,
            snaps_vertices: f32::from(view.vertex_snap),
            shadow_texel_size: 1.0 / shadow_side as f32,
            padding: Zeroable::zeroed(),
        }
    }
}

#[test]
fn a_pass_s_uniforms_are_laid_out_as_the_shader_declares_them() {
    crate::shader::layout_tests::assert_layout(PassUniforms::FIELDS, "PassUniforms");
}
