//! Shader modules, and a pipeline for each way that one is used.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Instant;

use wgpu::{CompareFunction, TextureFormat, VertexAttribute, VertexStepMode, vertex_attr_array};

use super::cache::{Cache, Handle};
use super::device::Device;
use super::inputs::{self, Input};
use super::layouts::{self, Binding, Layouts};
use super::lookups::{Extra, Extras};
use super::pool::vertex_size;
use super::render_targets::DEPTH_FORMAT;
use super::{Error, gl, narrow};
use crate::frame::signature::entry;
use crate::frame::{
    Attributes, Blending, DepthBias, GpuShader, Instance, Output, PhaseKind, Surface, Technique, WrittenDepth,
};
use crate::hlsl;
use crate::model::{Id, Topology};
use crate::shader::ShaderError;

// `VertexInput` in `shaders/gpu.hlsl`. The colour and the detail come last, so that they can be left off.
const VERTEX: [VertexAttribute; 6] = vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x2, 3 => Float32x4, 10 => Float32x4, 11 => Float32x2];
const LINE_END: [VertexAttribute; 4] =
    vertex_attr_array![12 => Float32x3, 13 => Float32x3, 14 => Float32x2, 15 => Float32x4];
const INSTANCE: [VertexAttribute; 6] =
    vertex_attr_array![4 => Float32x4, 5 => Float32x4, 6 => Float32x4, 7 => Float32x4, 8 => Float32x4, 9 => Float32x4];

const MULTIPLY: wgpu::BlendState = wgpu::BlendState {
    color: wgpu::BlendComponent { src_factor: wgpu::BlendFactor::Dst, ..wgpu::BlendComponent::REPLACE },
    alpha: wgpu::BlendComponent::REPLACE,
};

/// What a pipeline draws into, and how.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Mode {
    pub output: Output,
    pub kind: PhaseKind,
    /// `None` for depth alone.
    pub format: Option<TextureFormat>,
    pub blending: Blending,
    pub samples: u32,
    pub has_depth_buffer: bool,
    pub depth_bias: DepthBias,
    /// Whether the pixel shader gives the depth. That rules out early depth tests.
    pub writes_depth: bool,
    /// Whether it draws one slice of depths at a time.
    pub is_peeled: bool,
    pub shows_backs: bool,
    pub topology: Topology,
}

/// A compiled shader.
pub(super) struct Module {
    pub label: String,
    pub hook_layout: wgpu::BindGroupLayout,
    pub extras: Vec<Extra>,
    /// Present if it reads images, with those in the group's order.
    pub inputs: Option<(wgpu::BindGroupLayout, Vec<Input>)>,
    pub attributes: Attributes,
    entry_points: Vec<String>,
    /// Of the hook's group and of the images'.
    #[cfg_attr(not(target_os = "linux"), expect(dead_code, reason = "only `slots` reads them"))]
    bindings: [Vec<Binding>; 2],
    layout: wgpu::PipelineLayout,
    code: wgpu::ShaderModule,
}

pub(super) struct Pipeline {
    pub raw: wgpu::RenderPipeline,
    pub module: Handle,
    /// The viewport's greatest depth. A constant bias would depend on each triangle's nearest corner.
    pub depth_scale: f32,
    /// For a blended caster, or a surface that is peeled: the one that keeps its depth.
    pub nearest: Option<wgpu::RenderPipeline>,
    /// For the stages whose loops may pass their budget.
    pub audits: Vec<wgpu::RenderPipeline>,
}

/// A shader, its output, topology, technique and depth, and how it reads narrow textures and images.
type ModuleKey = (Id, Output, Topology, Technique, Option<WrittenDepth>, [Option<u64>; 2]);

#[derive(Default)]
pub(super) struct Pipelines {
    pub modules: Cache<ModuleKey, Module>,
    pub pipelines: Cache<(Handle, Mode, bool), Pipeline>,
}

/// What a pipeline is wanted for.
pub(super) struct Wanted<'a> {
    pub surface: &'a Surface,
    pub inputs: &'a [Input],
    pub mode: Mode,
    /// If so, front faces wind the other way.
    pub is_mirrored: bool,
}

/// What a pipeline does.
#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Draw,
    KeepNearest,
    AuditVertices,
    AuditPixels,
}

impl Wanted<'_> {
    fn technique(&self) -> Technique {
        let Mode { output, samples, is_peeled, .. } = self.mode;
        if is_peeled {
            Technique::Peeled { takes_derivatives: self.surface.shader.programs.color.pixel.takes_derivatives() }
        } else if self.surface.has_soft_edges(output, samples) {
            Technique::AlphaToCoverage
        } else {
            Technique::Plain
        }
    }
}

impl Pipelines {
    pub fn get(
        &mut self,
        device: &Device,
        layouts: &Layouts,
        wanted: &Wanted<'_>,
        now: Instant,
    ) -> Result<Handle, Error> {
        let shader = &wanted.surface.shader;
        let inputs = (!wanted.inputs.is_empty()).then(|| {
            let mut hasher = DefaultHasher::new();
            wanted.inputs.hash(&mut hasher);
            hasher.finish()
        });
        let key = (
            shader.id,
            wanted.mode.output,
            wanted.mode.topology,
            wanted.technique(),
            wanted.mode.written_depth(),
            [narrow::key(wanted.surface), inputs],
        );
        let module = self.modules.get(key, shader, now, || Module::new(device, layouts, wanted))?;
        let own = &self.modules[module];
        self.pipelines.get((module, wanted.mode, wanted.is_mirrored), shader, now, || {
            let audits = [(Purpose::AuditVertices, entry::AUDIT_VERTEX), (Purpose::AuditPixels, entry::AUDIT_PIXEL)];
            let audits = audits.into_iter().filter(|(_, entry)| own.has(entry));
            let audits = audits.map(|(purpose, _)| own.pipeline(device, wanted, purpose)).collect::<Result<_, _>>()?;
            let nearest = (wanted.mode.output == Output::Opacity || wanted.mode.is_peeled)
                .then(|| own.pipeline(device, wanted, Purpose::KeepNearest));
            Ok(Pipeline {
                raw: own.pipeline(device, wanted, Purpose::Draw)?,
                module,
                depth_scale: wanted.mode.depth_bias.scale(),
                nearest: nearest.transpose()?,
                audits,
            })
        })
    }

    pub fn sweep(&mut self, now: Instant) {
        self.modules.sweep(now, |_| {});
        self.pipelines.sweep(now, |_| {});
    }
}

impl Module {
    fn new(device: &Device, layouts: &Layouts, wanted: &Wanted<'_>) -> Result<Self, Error> {
        let Wanted { surface, inputs, mode, .. } = *wanted;
        let baked = || Error::PastLimit("a baked scene has no shaders for a GPU".to_owned());
        let source = surface.shader.source.as_ref().ok_or_else(baked)?;
        let GpuShader { mut module, name: label } = source
            .for_gpu(mode.output, wanted.technique(), mode.written_depth(), mode.topology)
            .map_err(ShaderError::from)?;
        let attributes = source.attributes();
        let mut extras = Extras::after(&surface.hook);
        if narrow::key(surface).is_some() {
            narrow::decode_in_shader(&mut module, surface, &mut extras)?;
        }
        inputs::filter_in_shader(&mut module, inputs)?;
        if device.is_gl && !surface.hook.samplers.is_empty() {
            gl::give_one_sampler_each(&mut module, &mut extras)?;
        }
        let inputs = inputs::regroup(&mut module, inputs, &mut extras);
        let bindings = [
            layouts::hook(device, &label, &surface.hook, &extras.list, &inputs, mode.is_peeled)?,
            layouts::inputs(&inputs),
        ];
        let hook_layout = layouts::layout(device, &label, &bindings[0]);
        let inputs = (!inputs.is_empty()).then(|| (layouts::layout(device, &label, &bindings[1]), inputs));
        let frame_layout = if mode.is_peeled { &layouts.peeled_frame } else { &layouts.frame };
        let groups = [frame_layout, &layouts.material, &hook_layout].into_iter().chain(inputs.iter().map(|own| &own.0));
        let layout = device.raw.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: Some(&label),
            bind_group_layouts: &Vec::from_iter(groups.map(Some)),
            immediate_size: 0,
        });
        if device.is_direct3d {
            hlsl::fxc::adapt(&mut module).map_err(ShaderError::from)?;
        }
        let source = wgpu::ShaderSource::Wgsl(hlsl::to_wgsl(&module).map_err(ShaderError::from)?.into());
        let code = device.raw.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some(&label), source });
        device.check()?;
        let entry_points = module.entry_points.into_iter().map(|entry| entry.name).collect();
        Ok(Self { label, hook_layout, extras: extras.list, inputs, attributes, entry_points, bindings, layout, code })
    }

    fn has(&self, entry: &str) -> bool {
        self.entry_points.iter().any(|own| own == entry)
    }

    fn pipeline(&self, device: &Device, wanted: &Wanted<'_>, purpose: Purpose) -> Result<wgpu::RenderPipeline, Error> {
        let Wanted { surface, mode, is_mirrored, .. } = *wanted;
        let label = format!("{} for {:?}", self.label, mode.output);
        let (vertex_entry, pixel_entry) = match purpose {
            Purpose::Draw => (entry::VERTEX, [entry::PIXEL, entry::ALPHA_TEST].into_iter().find(|own| self.has(own))),
            Purpose::KeepNearest if mode.is_peeled => (entry::VERTEX, Some(entry::PEEL)),
            Purpose::KeepNearest => (entry::VERTEX, Some(entry::ALPHA_TEST)),
            Purpose::AuditVertices => (entry::AUDIT_VERTEX, Some(entry::AUDIT_POINT)),
            Purpose::AuditPixels => (entry::VERTEX, Some(entry::AUDIT_PIXEL)),
        };
        let triangles = wgpu::PrimitiveState {
            front_face: if is_mirrored { wgpu::FrontFace::Cw } else { wgpu::FrontFace::Ccw },
            cull_mode: (!surface.material.double_sided && !mode.shows_backs).then_some(wgpu::Face::Back),
            ..Default::default()
        };
        let strip = wgpu::PrimitiveState { topology: wgpu::PrimitiveTopology::TriangleStrip, ..Default::default() };
        let vertex = vertex_attributes(self.attributes, mode.topology);
        let points = wgpu::PrimitiveState { topology: wgpu::PrimitiveTopology::PointList, ..Default::default() };
        let mode = if purpose == Purpose::KeepNearest { Mode { format: None, samples: 1, ..mode } } else { mode };
        let alpha_to_coverage_enabled = purpose == Purpose::Draw && wanted.technique() == Technique::AlphaToCoverage;
        let render_targets = Vec::from_iter(mode.color_target(purpose, alpha_to_coverage_enabled).map(Some));
        let descriptor = wgpu::RenderPipelineDescriptor {
            label: Some(&label),
            layout: Some(&self.layout),
            vertex: wgpu::VertexState {
                module: &self.code,
                entry_point: Some(vertex_entry),
                compilation_options: Default::default(),
                buffers: &vertex_buffers(&vertex, self.attributes, mode.topology),
            },
            primitive: match (purpose, mode.topology) {
                (Purpose::AuditVertices, _) => points,
                (_, Topology::Triangles) => triangles,
                _ => strip,
            },
            depth_stencil: mode.has_depth_buffer.then(|| mode.depth(purpose)),
            multisample: wgpu::MultisampleState { count: mode.samples, mask: !0, alpha_to_coverage_enabled },
            fragment: pixel_entry.map(|entry| wgpu::FragmentState {
                module: &self.code,
                entry_point: Some(entry),
                compilation_options: Default::default(),
                targets: &render_targets,
            }),
            multiview_mask: None,
            cache: None,
        };
        let pipeline = device.create(|raw| raw.create_render_pipeline(&descriptor));
        device.check()?;
        #[cfg(target_os = "linux")]
        {
            let frame = [&layouts::FRAME[..], if mode.is_peeled { &layouts::PEEL } else { &[] }].concat();
            let groups = [&frame[..], &layouts::MATERIAL, &self.bindings[0], &self.bindings[1]];
            super::slots::assign(device, &pipeline, &descriptor, groups)?;
        }
        Ok(pipeline)
    }
}

fn blend_state(blending: Blending) -> wgpu::BlendState {
    let over = wgpu::BlendState::ALPHA_BLENDING;
    let color = wgpu::BlendComponent { dst_factor: wgpu::BlendFactor::One, ..over.color };
    match blending {
        Blending::Over => over,
        Blending::Add => {
            wgpu::BlendState { color, alpha: wgpu::BlendComponent { src_factor: wgpu::BlendFactor::Zero, ..color } }
        }
        Blending::AddAndCover => wgpu::BlendState { color, ..over },
    }
}

/// A line has both of its ends.
fn vertex_attributes(attributes: Attributes, topology: Topology) -> Vec<VertexAttribute> {
    let own = &VERTEX[..[3, 4, 6][attributes as usize]];
    let end = LINE_END.iter().take(if topology == Topology::Lines { own.len() } else { 0 });
    own.iter()
        .copied()
        .chain(end.map(|it| VertexAttribute { offset: it.offset + vertex_size(attributes), ..*it }))
        .collect()
}

/// Each line or point is an instance, so for them the two buffers trade their steps.
fn vertex_buffers(
    vertex: &[VertexAttribute],
    attributes: Attributes,
    topology: Topology,
) -> [Option<wgpu::VertexBufferLayout<'_>>; 2] {
    let (vertex_count, of_mesh, of_copy) = match topology {
        Topology::Triangles => (1, VertexStepMode::Vertex, VertexStepMode::Instance),
        _ => (topology.corner_count() as u64, VertexStepMode::Instance, VertexStepMode::Vertex),
    };
    let buffers = [
        (vertex_size(attributes) * vertex_count, of_mesh, vertex),
        (size_of::<Instance>() as u64, of_copy, &INSTANCE[..]),
    ];
    buffers.map(|(array_stride, step_mode, attributes)| {
        Some(wgpu::VertexBufferLayout { array_stride, step_mode, attributes })
    })
}

impl Mode {
    fn written_depth(self) -> Option<WrittenDepth> {
        // A pixel's samples share one depth. The farthest keeps a sliver from showing through what hides it.
        let slope_bias = self.depth_bias.slope() + if self.samples > 1 { 0.5 } else { 0.0 };
        let scale = self.depth_bias.scale();
        self.writes_depth.then_some(WrittenDepth { slope_bias: slope_bias.to_bits(), scale: scale.to_bits() })
    }

    /// Shaders give straight alpha, and the target holds it multiplied in. An alpha that is coverage is not stored.
    fn color_target(self, purpose: Purpose, alpha_is_coverage: bool) -> Option<wgpu::ColorTargetState> {
        let draws = purpose == Purpose::Draw;
        if self.output == Output::Opacity {
            return self
                .format
                .filter(|_| draws)
                .map(|format| wgpu::ColorTargetState { blend: Some(MULTIPLY), ..format.into() });
        }
        let channels = if alpha_is_coverage { wgpu::ColorWrites::COLOR } else { wgpu::ColorWrites::ALL };
        Some(wgpu::ColorTargetState {
            format: self.format?,
            blend: (draws && self.kind.is_blended()).then(|| blend_state(self.blending)),
            write_mask: if draws { channels } else { wgpu::ColorWrites::empty() },
        })
    }

    fn depth(self, purpose: Purpose) -> wgpu::DepthStencilState {
        let compare = match purpose {
            _ if self.kind.is_flat() => CompareFunction::Always,
            Purpose::Draw | Purpose::KeepNearest => CompareFunction::Greater,
            Purpose::AuditVertices => CompareFunction::Always,
            Purpose::AuditPixels => CompareFunction::GreaterEqual,
        };
        let is_solid = self.kind == PhaseKind::Solid && self.output != Output::Opacity;
        wgpu::DepthStencilState {
            format: DEPTH_FORMAT,
            depth_write_enabled: Some(purpose == Purpose::KeepNearest || purpose == Purpose::Draw && is_solid),
            depth_compare: Some(compare),
            stencil: Default::default(),
            bias: wgpu::DepthBiasState { slope_scale: -self.depth_bias.slope(), ..Default::default() },
        }
    }
}
