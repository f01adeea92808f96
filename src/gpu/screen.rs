//! The passes of `shaders/screen.wgsl`.

use wgpu::{LoadOp, TextureFormat, TextureView};

use super::cache::QuickMap;
use super::device::Device;
use super::layouts;

/// A texture that such a pass can read.
#[derive(Clone)]
pub(super) struct Source {
    pub view: TextureView,
    group: wgpu::BindGroup,
}

pub(super) struct Screen {
    group_layout: wgpu::BindGroupLayout,
    pipelines: QuickMap<(&'static str, TextureFormat), wgpu::RenderPipeline>,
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

    /// Clears the target to a colour, and runs one pixel entry over it with one draw command.
    pub fn draw(
        &mut self,
        (device, encoder): (&Device, &mut wgpu::CommandEncoder),
        entry: &'static str,
        source: &Source,
        (target, color): (&TextureView, wgpu::Color),
    ) {
        let format = target.texture().format();
        let make = || pipeline(device, &self.group_layout, entry, format);
        let pipeline = self.pipelines.entry((entry, format)).or_insert_with(make);
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some(entry),
            color_attachments: &[Some(attachment(target, LoadOp::Clear(color)))],
            ..Default::default()
        });
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &source.group, &[]);
        pass.draw(0..3, 0..1);
    }
}

fn pipeline(
    device: &Device,
    group: &wgpu::BindGroupLayout,
    entry: &str,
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
            targets: &[Some(format.into())],
        }),
        multiview_mask: None,
        cache: None,
    };
    device.create(|raw| raw.create_render_pipeline(&descriptor))
}
