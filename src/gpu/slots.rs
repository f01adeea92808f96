//! Ties a GL program's uniform blocks and textures to their slots, where wgpu 31 leaves that undone.
//!
//! wgpu takes `GL_ARB_compute_shader` to mean that a shader names its own slots, but writes them only from GLSL 4.20
//! on. NVIDIA's EGL gives it a 3.3 context with that extension, and there every block and texture reads slot 0.

use glow::HasContext;
use wgpu::hal::api::Gles;
use wgpu::{BindingType, LoadOp, TextureUsages};

use super::Error;
use super::device::{Device, TextureShape};
use super::layouts::Binding;
use super::screen::attachment;

/// Where the fault would strike, puts right a new pipeline whose bind groups hold these bindings.
pub(super) fn assign(
    device: &Device,
    pipeline: &wgpu::RenderPipeline,
    descriptor: &wgpu::RenderPipelineDescriptor<'_>,
    groups: [&[Binding]; 4],
) -> Result<(), Error> {
    #[expect(unsafe_code, reason = "wgpu has no safe way to its GL context")]
    // SAFETY: nothing of the device's is destroyed.
    let gl_device = || unsafe { device.raw.as_hal::<Gles>() };
    let is_old = |version: &glow::Version| !version.is_embedded && (version.major, version.minor) < (4, 2);
    if !gl_device().is_some_and(|it| is_old(it.context().lock().version())) {
        return Ok(());
    }
    make_current(device, pipeline, descriptor)?;
    gl_device()
        .and_then(|it| assign_to_current(&it.context().lock(), &slots(groups)))
        .ok_or_else(|| Error::Refused("its uniforms and textures cannot be bound in OpenGL".to_owned()))
}

/// wgpu hides a pipeline's program, but leaves it current after a pass that sets it.
fn make_current(
    device: &Device,
    pipeline: &wgpu::RenderPipeline,
    descriptor: &wgpu::RenderPipelineDescriptor<'_>,
) -> Result<(), Error> {
    let render_target = |format| {
        let image = TextureShape::new([1, 1], format, TextureUsages::RENDER_ATTACHMENT);
        device.texture("slots", TextureShape { samples: descriptor.multisample.count, ..image })
    };
    let color = descriptor.fragment.iter().flat_map(|fragment| fragment.targets).flatten().next();
    let color = color.map(|color| render_target(color.format)).transpose()?;
    let depth = descriptor.depth_stencil.as_ref().map(|depth| render_target(depth.format)).transpose()?;
    let colors: Vec<_> = color.iter().map(|view| Some(attachment(view, LoadOp::Load))).collect();
    let mut encoder = device.encoder("slots");
    let pass = wgpu::RenderPassDescriptor {
        color_attachments: &colors,
        depth_stencil_attachment: depth.as_ref().map(|view| wgpu::RenderPassDepthStencilAttachment {
            view,
            depth_ops: Some(wgpu::Operations::default()),
            stencil_ops: None,
        }),
        ..Default::default()
    };
    encoder.begin_render_pass(&pass).set_pipeline(pipeline);
    device.submit(encoder).map(drop)
}

/// How the name of each block and texture starts in GLSL, and its slot. wgpu numbers each kind in the layout's order.
fn slots(groups: [&[Binding]; 4]) -> Vec<(String, u32)> {
    let mut bindings: Vec<_> =
        (0..).zip(groups).flat_map(|(group, all)| all.iter().map(move |it| (group, it))).collect();
    bindings.sort_by_key(|&(group, (binding, _))| (group, binding));
    let mut blocks = 0..;
    let mut textures = 0..;
    let named = bindings.into_iter().filter_map(|(group, (binding, kind))| {
        let slot = match kind {
            BindingType::Buffer { .. } => blocks.next(),
            BindingType::Texture { .. } => textures.next(),
            _ => None,
        };
        Some((format!("_group_{group}_binding_{binding}_"), slot?))
    });
    named.collect()
}

/// `None` if no program is current, or if it reads something that has no slot.
fn assign_to_current(gl: &glow::Context, slots: &[(String, u32)]) -> Option<()> {
    #[expect(unsafe_code, reason = "every GL call is unsafe")]
    // SAFETY: the context is locked and current, and each index and location is one that it gave for this program.
    unsafe {
        let program = gl.get_parameter_program(glow::CURRENT_PROGRAM)?;
        for index in 0..gl.get_active_uniforms(program) {
            let name = gl.get_active_uniform(program, index)?.name;
            let &(_, slot) = slots.iter().find(|(start, _)| name.starts_with(start))?;
            let block = gl.get_active_uniforms_parameter(program, &[index], glow::UNIFORM_BLOCK_INDEX);
            match u32::try_from(*block.first()?) {
                Ok(block) => gl.uniform_block_binding(program, block, slot),
                Err(_) => gl.uniform_1_i32(Some(&gl.get_uniform_location(program, &name)?), slot as i32),
            }
        }
    }
    Some(())
}
