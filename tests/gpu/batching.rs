//! Frames cost few commands, and nothing that lasts.

use twinlight::Renderer;
use twinlight::frame::Object;
use twinlight::glam::Vec4;
use twinlight::model::{Encoding, Material};

use crate::stage::*;

fn has_indirect_draws(gpu: &Renderer) -> bool {
    gpu.wgpu_device().unwrap().0.features().contains(wgpu::Features::INDIRECT_FIRST_INSTANCE)
}

fn add_grid(stage: &mut Stage, parts: &[Part], copies: usize) {
    for (index, part) in parts.iter().cycle().take(copies).enumerate() {
        let x = (index % 20) as f32;
        let y = (index / 20 % 10) as f32;
        let object = Object { tint: Vec4::new(x / 20.0, y / 10.0, 1.0, 1.0), ..Object::new(part) };
        stage.frame.add_object(&object, [at(x * 0.3 - 3.0, y * 0.3 - 1.5, 0.0) * scaled(0.14, 0.14, 0.14)]);
    }
}

#[test]
fn a_hundred_meshes_with_one_material_are_one_command() {
    let Some(mut gpu) = gpu() else { return };
    let mut stage = Stage::new(settings(), &[sun(false)]);
    let parts: Vec<_> = (0..100).map(|index| stage.part(&ball(4 + index % 5, false), Material::default())).collect();
    add_grid(&mut stage, &parts, 200);
    assert_agree(&mut gpu, stage.finish(), "a hundred meshes");
    assert_eq!(gpu.stats().draw_calls, Some(if has_indirect_draws(&gpu) { 1 } else { 100 }));
}

#[test]
fn each_material_is_one_command_and_plain_casters_share_theirs() {
    let Some(mut gpu) = gpu() else { return };
    let mut stage = Stage::new(settings(), &[sun(true)]);
    let mesh = ball(6, false);
    let material = |blue| Material { texture: texture(4, blue, Encoding::Plain), ..Material::default() };
    let parts = [0, 100, 200].map(|blue| stage.part(&mesh, material(blue)));
    add_grid(&mut stage, &parts, 5000);
    draw(&mut gpu, stage.finish());
    assert_eq!(gpu.stats().draw_calls, Some(3 + 1));
}

#[test]
fn a_steady_frame_creates_nothing_and_uploads_only_its_own_data() {
    let Some(mut gpu) = gpu() else { return };
    let mut stage = Stage::new(settings(), &[sun(true)]);
    let part =
        stage.part(&ball(60, false), Material { texture: texture(256, 0, Encoding::Plain), ..Material::default() });
    for frame in 0..6 {
        stage.begin();
        // It starts out of view.
        stage.add(&part, at(20.0 - 4.0 * frame as f32, 0.0, 0.0));
        draw(&mut gpu, stage.finish());
        let created = count(&gpu, "resources_created");
        let uploaded = count(&gpu, "bytes_uploaded");
        let is_as_promised =
            if frame == 0 { created > 0 && uploaded > 400_000 } else { created == 0 && uploaded < 8000 };
        assert!(is_as_promised, "frame {frame} created {created} resources and uploaded {uploaded} bytes");
    }
    assert_eq!(count(&gpu, "culled"), 0);
}

#[test]
fn the_ring_grows_with_the_frame() {
    let Some(mut gpu) = gpu() else { return };
    let mut stage = Stage::new(settings(), &[sun(false)]);
    let part = stage.part(&ball(4, false), Material::default());
    for copies in [200, 20_000, 200] {
        stage.begin();
        add_grid(&mut stage, std::slice::from_ref(&part), copies);
        assert_agree(&mut gpu, stage.finish(), &format!("{copies} copies"));
    }
}

#[test]
fn geometry_that_changes_every_frame_is_drawn_as_it_is_now() {
    let Some(mut gpu) = gpu() else { return };
    let mut stage = Stage::new(settings(), &[sun(false)]);
    let lasting = stage.part(&ball(7, false), Material::default());
    for steps in [3, 40, 4, 5, 90, 3, 6] {
        stage.begin();
        let passing = stage.part(&ball(steps, steps % 2 == 0), Material::default());
        stage.add(&passing, at(1.0, 0.0, 1.0));
        stage.add(&lasting, at(-1.0, 0.0, 1.0));
        assert_agree(&mut gpu, stage.finish(), &format!("{steps} steps"));
    }
}
