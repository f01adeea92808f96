//! The passes of `shaders/screen.wgsl`.

use wgpu::{LoadOp, TextureFormat, TextureView};

use super::device::Device;
use super::layouts;
use crate::frame::layer::Rect;
use crate::memo::QuickMap;

/// A texture that such a pass can read.
#[derive(Clone)]
pub(super) struct Source {
    pub view: TextureView,
    group: wgpu::BindGroup,
}

/// A pixel entry, and how its colour lands.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Stamp {
    pub entry: &'static str,
    pub blend: Option<wgpu::BlendState>,
    pub channels: wgpu::ColorWrites,
}

/// The part of a texture that a pass draws to.
pub(super) struct Destination<'a> {
    pub target: &'a TextureView,
    /// What the whole target holds beforehand.
    pub load: LoadOp<wgpu::Color>,
    pub area: Rect,
}

pub(super) struct Screen {
    group_layout: wgpu::BindGroupLayout,
    pipelines: QuickMap<(Stamp, TextureFormat), wgpu::RenderPipeline>,
}

/// Keeps what is drawn into a view.
pub(super) fn attachment(view: &TextureView, load: LoadOp<wgpu::Color>) -> wgpu::RenderPassColorAttachment<'_> {
    let ops = wgpu::Operations { load, store: wgpu::StoreOp::Store };
    wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops }
}

impl Screen {
    pub fn new(device: &Device) -> Self {
        Self { group_layout: layouts::lone_texture(device), pipelines: QuickMap::default() }
    }

    pub fn source(&self, device: &Device, view: TextureView) -> Source {
        let resources = [(0, wgpu::BindingResource::TextureView(&view))];
        Source { group: device.bind_group("picture", &self.group_layout, resources), view }
    }

    /// Stretches the source over an area of the target, with one draw command.
    pub fn draw(
        &mut self,
        device: &Device,
        encoder: &mut wgpu::CommandEncoder,
        stamp: Stamp,
        source: &Source,
        Destination { target, load, area }: Destination<'_>,
    ) {
        let format = target.texture().format();
        let make = || pipeline(device, &self.group_layout, stamp, format);
        let pipeline = self.pipelines.entry((stamp, format)).or_insert_with(make);
        let mut pass = Self::begin(encoder, stamp.entry, target, load);
        pass.set_viewport(area.x as f32, area.y as f32, area.width as f32, area.height as f32, 0.0, 1.0);
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &source.group, &[]);
        pass.draw(0..3, 0..1);
    }

    pub fn begin<'a>(
        encoder: &'a mut wgpu::CommandEncoder,
        label: &str,
        target: &TextureView,
        load: LoadOp<wgpu::Color>,
    ) -> wgpu::RenderPass<'a> {
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some(label),
            color_attachments: &[Some(attachment(target, load))],
            ..Default::default()
        })
    }
}

impl Source {
    pub fn area(&self) -> Rect {
        Rect::of_size([self.view.texture().width(), self.view.texture().height()])
    }
}

fn pipeline(
    device: &Device,
    group: &wgpu::BindGroupLayout,
    Stamp { entry, blend, channels }: Stamp,
    format: TextureFormat,
) -> wgpu::RenderPipeline {
    let module = &device.raw.create_shader_module(wgpu::include_wgsl!("../../shaders/screen.wgsl"));
    let layout =
        wgpu::PipelineLayoutDescriptor { label: Some(entry), bind_group_layouts: &[Some(group)], immediate_size: 0 };
    let descriptor = wgpu::RenderPipelineDescriptor {
        label: Some(entry),
        layout: Some(&device.raw.create_pipeline_layout(&layout)),
        vertex: wgpu::VertexState { module, entry_point: None, compilation_options: Default::default(), buffers: &[] },
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: Some(entry),
            compilation_options: Default::default(),
            targets: &[Some(wgpu::ColorTargetState { format, blend, write_mask: channels })],
        }),
        multiview_mask: None,
        cache: None,
    };
    device.create(|raw| raw.create_render_pipeline(&descriptor))
}
