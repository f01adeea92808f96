//! Drawing into someone else's pixels.

use std::sync::Arc;

use twinlight::prelude::*;
#[cfg(feature = "gpu")]
use twinlight::wgpu;

use crate::support::*;

/// Two canvases of different kinds, a stretched picture and an interface, some of them past the edges.
fn collage() -> impl App {
    let scene =
        Scene::from_text("ball.toml", "render.color_space = 'linear'\nobject = [{ tint = '#c86432' }]").unwrap();
    let mut picture = Picture::new(2, 1);
    picture.pixels_mut().copy_from_slice(&[[200, 0, 90, 255], [0, 60, 255, 255]]);
    let picture = Arc::new(picture);
    move |engine: &mut Engine| {
        let camera = Some(flat_view().camera);
        engine.scene_canvas(
            &scene,
            &Moment { camera, ..Moment::default() },
            Rect { x: -4, y: 0, width: 32, height: 32 },
        );
        let view = View { area: Some(Rect { x: 30, y: 8, width: 16, height: 16 }), background: [0; 4], ..flat_view() };
        engine.canvas(&view).sprite(&Sprite::rectangle(Vec2::ZERO, vec2(8.0, 4.0), vec4(0.2, 0.6, 0.4, 1.0)))?;
        engine.show_picture(&picture, Rect { x: 56, y: 28, width: 12, height: 8 });
        let bar = egui::Rect::from_min_max(egui::pos2(0.0, 0.0), egui::pos2(64.0, 3.0));
        engine.ui(|ui, _| ui.painter().rect_filled(bar, 0.0, egui::Color32::GOLD));
        Ok(())
    }
}

#[test]
fn a_slice_gets_the_rows_and_keeps_what_lies_between() {
    let expected = software([64, 32]).step(&mut collage()).unwrap().clone();
    let mut engine = software([1, 1]);
    let mut bytes = vec![7; 31 * 259 + 256];
    assert_refused(
        engine.step_into(&mut collage(), &mut bytes[1..], [64, 32], 259),
        "need 8285 bytes, but the slice has 8284",
    );
    assert_refused(engine.step_into(&mut collage(), &mut bytes, [64, 32], 64), "a stride of 64 bytes");
    assert_refused(engine.step_into(&mut collage(), &mut bytes, [0, 32], 0), "cannot draw 0x32 pixels");
    engine.step_into(&mut collage(), &mut bytes, [64, 32], 259).unwrap();
    for (row, expected) in bytes.chunks(259).zip(expected.pixels().chunks(64)) {
        assert!(row[..256] == *expected.as_flattened() && row[256..].iter().all(|&byte| byte == 7));
    }
}

#[cfg(feature = "gpu")]
pub fn own_device() -> Option<(wgpu::Adapter, wgpu::Device, wgpu::Queue)> {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let Ok(adapter) = pollster::block_on(instance.request_adapter(&Default::default())) else {
        skip_gpu("no adapter");
        return None;
    };
    let request = wgpu::DeviceDescriptor { required_limits: adapter.limits(), ..Default::default() };
    let (device, queue) = pollster::block_on(adapter.request_device(&request)).unwrap();
    Some((adapter, device, queue))
}

#[cfg(feature = "gpu")]
pub fn own_texture(
    device: &wgpu::Device,
    [width, height]: [u32; 2],
    format: wgpu::TextureFormat,
    usage: wgpu::TextureUsages,
) -> wgpu::Texture {
    device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
        texture_binding_view_dimension: None,
    })
}

/// Of 64x32 pixels.
#[cfg(feature = "gpu")]
pub fn read(device: &wgpu::Device, queue: &wgpu::Queue, texture: &wgpu::Texture) -> Picture {
    let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
    let buffer =
        device.create_buffer(&wgpu::BufferDescriptor { label: None, size: 8192, usage, mapped_at_creation: false });
    let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(256), ..Default::default() };
    let mut encoder = device.create_command_encoder(&Default::default());
    encoder.copy_texture_to_buffer(
        texture.as_image_copy(),
        wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
        texture.size(),
    );
    queue.submit([encoder.finish()]);
    buffer.map_async(wgpu::MapMode::Read, .., drop);
    device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    let mut picture = Picture::new(64, 32);
    picture.pixels_mut().as_flattened_mut().copy_from_slice(&buffer.get_mapped_range(..).unwrap());
    picture
}

#[cfg(feature = "gpu")]
#[test]
fn a_texture_of_another_device_gets_the_same_bytes_in_each_format() {
    use wgpu::{TextureFormat, TextureUsages};

    let Some((adapter, device, queue)) = own_device() else { return };
    let texture = |format, usage| own_texture(&device, [64, 32], format, usage | TextureUsages::COPY_SRC);
    let read = |texture: &wgpu::Texture| read(&device, &queue, texture);

    let config = Config { background: [30, 60, 90, 255], ..config([64, 32], Backend::Software) };
    let expected = Engine::new(config.clone()).step(&mut collage()).unwrap().clone();
    let mut engine = Engine::on_device(config, &adapter, &device, &queue).unwrap();
    let mut app = collage();
    for format in [TextureFormat::Rgba8Unorm, TextureFormat::Rgba8UnormSrgb] {
        let target = texture(format, TextureUsages::RENDER_ATTACHMENT);
        engine.step_into_texture(&mut app, &target).unwrap();
        assert!(distance(&read(&target), &expected) <= 1, "{format:?}");
    }
    let target = texture(TextureFormat::Rgba8Unorm, TextureUsages::RENDER_ATTACHMENT);
    engine.step_into_texture(&mut |_: &mut Engine| Ok(()), &target).unwrap();
    assert_eq!(read(&target).pixel(5, 5), Some([30, 60, 90, 255]));
    assert_refused(software([1, 1]).step_into_texture(&mut app, &target), "Engine::on_device");
    let unusable = texture(TextureFormat::Rgba8Unorm, TextureUsages::TEXTURE_BINDING);
    assert_refused(engine.step_into_texture(&mut app, &unusable), "RENDER_ATTACHMENT");
}
