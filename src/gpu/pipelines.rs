//! Shader modules, and a pipeline for each way that one is used.

use std::time::Instant;

use wgpu::{CompareFunction, TextureFormat, VertexAttribute, VertexStepMode, vertex_attr_array};

use super::Error;
use super::cache::{Cache, Handle};
use super::device::Device;
use super::layouts::{self, Binding, Layouts};
use super::lookups::{Extra, Extras};
use super::pool::vertex_size;
use super::{gl, narrow};
use crate::frame::{Instance, SHADOW_SLOPE_BIAS, StepKind, Surface};
use crate::hlsl;
use crate::model::Id;
use crate::shader::{Attributes, ShaderError, Variant};

pub(super) const DEPTH_FORMAT: TextureFormat = TextureFormat::Depth32Float;

// `VertexInput` in `shaders/gpu.hlsl`. The colour and the detail come last, so that they can be left off.
const VERTEX: [VertexAttribute; 6] = vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x2, 3 => Float32x4, 10 => Float32x4, 11 => Float32x2];
const INSTANCE: [VertexAttribute; 6] =
    vertex_attr_array![4 => Float32x4, 5 => Float32x4, 6 => Float32x4, 7 => Float32x4, 8 => Float32x4, 9 => Float32x4];

/// What a pipeline draws into, and how.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Pass {
    Shadow,
    Step { kind: StepKind, format: TextureFormat, samples: u32 },
    Post { format: TextureFormat },
}

/// A compiled shader.
pub(super) struct Module {
    pub label: String,
    pub hook_layout: wgpu::BindGroupLayout,
    pub extras: Vec<Extra>,
    pub attributes: Attributes,
    has_holes: bool,
    #[cfg_attr(not(target_os = "linux"), expect(dead_code, reason = "only `slots` reads them"))]
    hook_bindings: Vec<Binding>,
    layout: wgpu::PipelineLayout,
    code: wgpu::ShaderModule,
}

/// A shader, and how it reads narrow textures.
type ModuleKey = (Id, Option<u64>);

#[derive(Default)]
pub(super) struct Pipelines {
    pub modules: Cache<ModuleKey, Module>,
    pub pipelines: Cache<(ModuleKey, Pass, bool), wgpu::RenderPipeline>,
}

impl Pipelines {
    /// The handles of the module and the pipeline. A mirrored object's front faces wind the other way.
    pub fn get(
        &mut self,
        device: &Device,
        layouts: &Layouts,
        surface: &Surface,
        pass: Pass,
        is_mirrored: bool,
        now: Instant,
    ) -> Result<(Handle, Handle), Error> {
        let (shader, key) = (&surface.shader, (surface.shader.id, narrow::key(surface)));
        let module = self.modules.get(key, shader, now, || Module::new(device, layouts, surface))?;
        let make = || self.modules[module].pipeline(device, surface, pass, is_mirrored);
        Ok((module, self.pipelines.get((key, pass, is_mirrored), shader, now, make)?))
    }

    pub fn sweep(&mut self, now: Instant) {
        self.modules.sweep(now, |_| {});
        self.pipelines.sweep(now, |_| {});
    }
}

impl Module {
    fn new(device: &Device, layouts: &Layouts, surface: &Surface) -> Result<Self, Error> {
        let baked = || Error::PastLimit("a baked scene has no shaders for a GPU".to_owned());
        let variant = surface.shader.variant().ok_or_else(baked)?;
        let (label, (wgsl, extras)) = (variant.name(), source(device, variant, surface)?);
        let hook_bindings = layouts::hook(device, &label, &surface.hook, &extras)?;
        let hook_layout = layouts::layout(device, &label, &hook_bindings);
        let layout = device.raw.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: Some(&label),
            bind_group_layouts: &[Some(&layouts.frame), Some(&layouts.material), Some(&hook_layout)],
            immediate_size: 0,
        });
        let source = wgpu::ShaderSource::Wgsl(wgsl.into());
        let code = device.raw.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some(&label), source });
        device.check()?;
        let (attributes, has_holes) = (variant.attributes(), variant.has_holes());
        Ok(Self { label, hook_layout, extras, attributes, has_holes, hook_bindings, layout, code })
    }

    fn pipeline(
        &self,
        device: &Device,
        surface: &Surface,
        pass: Pass,
        is_mirrored: bool,
    ) -> Result<wgpu::RenderPipeline, Error> {
        let label = format!("{} in {pass:?}", self.label);
        let target = [pass.color_target()];
        let (pixel_entry, targets) = match pass {
            Pass::Shadow => (self.has_holes.then_some(Variant::SHADOW_ENTRY), &[][..]),
            _ => (Some(Variant::PIXEL_ENTRY), &target[..]),
        };
        let descriptor = wgpu::RenderPipelineDescriptor {
            label: Some(&label),
            layout: Some(&self.layout),
            vertex: wgpu::VertexState {
                module: &self.code,
                entry_point: Some(Variant::VERTEX_ENTRY),
                compilation_options: Default::default(),
                buffers: &vertex_buffers(self.attributes),
            },
            primitive: wgpu::PrimitiveState {
                front_face: if is_mirrored { wgpu::FrontFace::Cw } else { wgpu::FrontFace::Ccw },
                cull_mode: (!surface.material.double_sided).then_some(wgpu::Face::Back),
                ..Default::default()
            },
            depth_stencil: pass.depth(),
            multisample: wgpu::MultisampleState { count: pass.samples(), ..Default::default() },
            fragment: pixel_entry.map(|entry| wgpu::FragmentState {
                module: &self.code,
                entry_point: Some(entry),
                compilation_options: Default::default(),
                targets,
            }),
            multiview_mask: None,
            cache: None,
        };
        let pipeline = device.create(|raw| raw.create_render_pipeline(&descriptor));
        device.check()?;
        #[cfg(target_os = "linux")]
        super::slots::assign(
            device,
            &pipeline,
            &descriptor,
            [&layouts::FRAME, &layouts::MATERIAL, &self.hook_bindings],
        )?;
        Ok(pipeline)
    }
}

fn source(device: &Device, variant: &Variant, surface: &Surface) -> Result<(String, Vec<Extra>), Error> {
    let (mut module, mut extras) = (variant.gpu_module().map_err(ShaderError::from)?, Extras::after(&surface.hook));
    if narrow::key(surface).is_some() {
        narrow::decode_in_shader(&mut module, surface, &mut extras)?;
    }
    if device.adapter.get_info().backend == wgpu::Backend::Gl && !surface.hook.samplers.is_empty() {
        gl::give_one_sampler_each(&mut module, &mut extras)?;
    }
    Ok((hlsl::to_wgsl(&module).map_err(ShaderError::from)?, extras.list))
}

fn vertex_buffers(attributes: Attributes) -> [Option<wgpu::VertexBufferLayout<'static>>; 2] {
    let buffers = [
        (vertex_size(attributes), VertexStepMode::Vertex, &VERTEX[..[3, 4, 6][attributes as usize]]),
        (size_of::<Instance>() as u64, VertexStepMode::Instance, &INSTANCE[..]),
    ];
    buffers.map(|(array_stride, step_mode, attributes)| {
        Some(wgpu::VertexBufferLayout { array_stride, step_mode, attributes })
    })
}

impl Pass {
    fn samples(self) -> u32 {
        if let Self::Step { samples, .. } = self { samples } else { 1 }
    }

    /// Shaders give straight alpha, and the target holds it multiplied in.
    fn color_target(self) -> Option<wgpu::ColorTargetState> {
        let (format, blend) = match self {
            Self::Shadow => return None,
            Self::Step { kind: StepKind::Solid, format, .. } | Self::Post { format } => (format, None),
            Self::Step { format, .. } => (format, Some(wgpu::BlendState::ALPHA_BLENDING)),
        };
        Some(wgpu::ColorTargetState { format, blend, write_mask: wgpu::ColorWrites::ALL })
    }

    fn depth(self) -> Option<wgpu::DepthStencilState> {
        let (writes, compare, slope_scale) = match self {
            Self::Shadow => (true, CompareFunction::Greater, -SHADOW_SLOPE_BIAS),
            Self::Step { kind: StepKind::Solid, .. } => (true, CompareFunction::Greater, 0.0),
            Self::Step { kind: StepKind::Blended, .. } => (false, CompareFunction::Greater, 0.0),
            Self::Step { kind: StepKind::Overlay, .. } => (false, CompareFunction::Always, 0.0),
            Self::Post { .. } => return None,
        };
        Some(wgpu::DepthStencilState {
            format: DEPTH_FORMAT,
            depth_write_enabled: Some(writes),
            depth_compare: Some(compare),
            stencil: Default::default(),
            bias: wgpu::DepthBiasState { slope_scale, ..Default::default() },
        })
    }
}
