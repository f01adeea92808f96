//! What happens on an adapter that is too small, or that fails.

use super::*;
use crate::frame::layer::{Content, Layer, Rect};
use crate::model::Id;
use crate::{Moment, Options, Purpose, Renderer, Scene};

const SOFTWARE: Options =
    Options { backend: Backend::Software, threads: None, tile_size: None, simd: crate::Simd::Auto };

/// Within the limits of OpenGL ES 3.0, and with sides of at most 64.
fn small_gpu() -> Option<Accelerator> {
    let least = wgpu::Limits::downlevel_webgl2_defaults();
    let limits = Some(wgpu::Limits { max_texture_dimension_2d: 64, max_buffer_size: 1 << 20, ..least });
    let start = move || Gpu::new(&Request { needs_hardware: false, limits: limits.clone() });
    let skip = |cause: &String| {
        assert!(std::env::var_os("TWINLIGHT_REQUIRE_GPU").is_none(), "{cause}");
        eprintln!("skipped: {cause}");
    };
    Accelerator::new(Backend::Gpu, Box::new(start)).inspect_err(skip).ok()
}

#[test]
fn a_device_outlives_its_renderer_and_serves_the_next_unless_it_is_lost() {
    // No other test asks for these limits, so none takes the spare.
    let limits = wgpu::Limits { max_texture_dimension_2d: 32, ..wgpu::Limits::downlevel_webgl2_defaults() };
    let request = Request { needs_hardware: false, limits: Some(limits) };
    let open = || Gpu::new(&request).unwrap();
    let device_of = |gpu: &Gpu| gpu.device().0.clone();
    let Some(_other) = small_gpu() else { return };
    let first = device_of(&open());
    let again = open();
    let beside = open();
    assert_eq!(device_of(&again), first);
    assert_ne!(device_of(&beside), first);
    drop(again);
    first.destroy();
    assert_ne!(device_of(&open()), first);
}

#[test]
fn a_frame_past_the_limits_is_still_drawn_and_the_next_is_the_gpus_again() {
    let Some(accelerator) = small_gpu() else { return };
    let mut renderer = Renderer { accelerator: Some(accelerator), ..Renderer::new(&SOFTWARE, Purpose::Still).unwrap() };
    let folder = tempfile::tempdir().unwrap();
    let mut wide = Picture::new(65, 2);
    wide.pixels_mut().fill([200, 100, 0, 255]);
    wide.save(folder.path().join("wide.png")).unwrap();
    let mut draw = |size: u32, light: &str, object: &str| {
        let text =
            format!("render.size = [{size}, 48]\n[[light]]\nkind = 'directional'\n{light}\n[[object]]\n{object}");
        let scene = Scene::from_text(folder.path().join("scene.toml"), &text).unwrap();
        let mut frame = Frame::default();
        let mut picture = Picture::default();
        scene.build_frame(&mut frame, &Moment::default());
        renderer.draw(&frame, &mut picture).unwrap();
        assert!(picture.pixels().iter().any(|pixel| pixel[0] > 0), "nothing shows in {text}");
        (renderer.description().backend, picture == scene.render(0.0, &SOFTWARE).unwrap())
    };
    for (size, light, object) in [
        (65, "", ""),
        (64, "shadows = true", ""),
        (64, "", "texture = 'wide.png'"),
        (64, "", "repeat = { count = [25, 25, 25], step = [1, 1, 1] }"),
    ] {
        assert_eq!(draw(size, light, object), ("software", true), "{size} {light} {object}");
        assert_eq!(draw(64, "shadows = true\nshadow_size = 64", "").0, "gpu", "after {size} {light} {object}");
    }
}

#[test]
fn running_out_of_memory_starts_afresh_once_and_then_gives_way() {
    let Some(mut accelerator) = small_gpu() else { return };
    let mut outcomes = [Err(gpu::Error::OutOfMemory), Ok(7)].into_iter();
    assert_eq!(accelerator.attempt(|_| outcomes.next().unwrap()).unwrap(), Some(7));
    assert_eq!(accelerator.attempt(|_| Err::<(), _>(gpu::Error::OutOfMemory)).unwrap(), None);
    assert_eq!((accelerator.restarts, accelerator.adapter()), (2, None));
}

#[test]
fn a_refused_frame_is_an_error_only_if_the_gpu_was_demanded() {
    let Some(mut accelerator) = small_gpu() else { return };
    let refuse = |_: &mut Gpu| Err::<(), _>(gpu::Error::Refused("no".to_owned()));
    assert!(accelerator.attempt(refuse).is_err());
    accelerator.is_demanded = false;
    assert_eq!(accelerator.attempt(refuse).unwrap(), None);
}

#[test]
fn a_picture_stretched_past_the_limits_does_not_cost_the_gpu() {
    let Some(mut accelerator) = small_gpu() else { return };
    let render_target = accelerator.device().unwrap().0.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: 8, height: 8, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Rgba8Unorm,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT,
        view_formats: &[],
        texture_binding_view_dimension: None,
    });
    let render_target = render_target.create_view(&Default::default());
    let picture = Picture::new(2, 2);
    let mut stretch = |width| {
        let layer = Layer { area: Rect::of_size([width, 8]), content: Content::Picture(&picture, Id::next()) };
        let stack = Stack { size: [8, 8], background: [0; 4], layer: &|index| (index == 0).then_some(layer) };
        accelerator.attempt(|gpu| gpu.compose(&stack, &render_target, wgpu::ColorWrites::ALL)).unwrap().is_some()
    };
    assert_eq!([stretch(65), stretch(64)], [false, true]);
}
