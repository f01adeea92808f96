//! Once its buffers have grown, a software frame allocates nothing. This is a binary of its own, to count all threads.

#![cfg(test)]

#[cfg(feature = "run")]
#[path = "../examples/viewer.rs"]
#[expect(dead_code, reason = "its `main` opens a window")]
mod viewer;

use std::alloc::System;

use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};
use twinlight::baked::{self, Board, Setup};
use twinlight::frame::Frame;
use twinlight::prelude::*;
use twinlight::soft::{Rasteriser, Tuning};
use twinlight::target::Build;

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

const SCENE: &str = r#"
    render = { size = [160, 120], samples = 4 }
    camera = { position = [0, 3, 6], target = [0, 0, 0] }
    light = [{ kind = "directional", shadows = true, shadow_size = 128 }, { kind = "point", position = [0, 2, 0] }]
    object = [
        { primitive = "plane", scale = 9 },
        { primitive = "sphere", position = [0, 1, 0], shader = "holes.hlsl" },
        { position = [-2, 1, 1], spin = [0, 40, 0], alpha = "blend", repeat = { count = [3, 1, 1], step = [2, 0, 0] } },
    ]
    text = [{ text = "steady" }]
    post = [{ shader = "holes.hlsl" }]
"#;

const HOOK: &str = "
    float3 Displace(float3 p, float3 n) { return p + n * 0.1 * sin(uTime); }
    float4 Shade(Fragment f) { clip(frac(f.uv.x * 4) - 0.3); return f.base; }";

/// One test, since the allocator counts all threads.
#[test]
fn a_steady_frame_allocates_nothing() {
    from_a_scene();
    from_code();
    with_actors();
    with_effects();
    #[cfg(feature = "run")]
    in_the_viewer();
    on_a_board();
}

fn assert_steady(mut draw_at: impl FnMut(f32)) {
    let mut count_allocations = || {
        let region = Region::new(ALLOCATOR);
        [0.0, 0.5, 1.0].into_iter().for_each(&mut draw_at);
        region.change().allocations + region.change().reallocations
    };
    assert!(count_allocations() > 0, "the first frames must be seen to allocate");
    assert_eq!(count_allocations(), 0);
}

fn from_a_scene() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("holes.hlsl"), HOOK).unwrap();
    let scene = Scene::from_text(folder.path().join("scene.toml"), SCENE).unwrap();
    let mut rasteriser = Rasteriser::new(Tuning { threads: Some(1), ..Tuning::default() }).unwrap();
    let mut frame = Frame::default();
    let mut picture = Picture::default();
    assert_steady(|time| {
        scene.build_frame(&mut frame, &Moment::at(time));
        rasteriser.draw(&frame, &mut picture).unwrap();
    });
}

fn from_code() {
    let mut engine = one_thread([80, 60]);
    let cube = engine.add_primitive(Primitive::Cube).unwrap();
    let material = engine.add_material(Material::default());
    assert_steady(|time| {
        let mut app = |engine: &mut Engine| {
            let lights = &[Light { position: Vec3::ONE + time, ..Light::new(LightKind::Point) }];
            let mut canvas = engine.canvas(&View { lights, ..View::default() });
            canvas.draw(Object { tint: Vec4::splat(time), ..Object::new(cube) }, Affine3::from_rotation_y(time))?;
            canvas.draw_many((cube, material), [-1.5, 1.5].map(|x| Affine3::from_translation(vec3(x, time, 0.0))))?;
            canvas.sprite(&Sprite::rectangle(Vec2::splat(time), Vec2::splat(9.0), Vec4::ONE))?;
            canvas.text("steady", &Text::default())
        };
        engine.step(&mut app).unwrap();
    });
}

fn with_actors() {
    let mut builder = ModelBuilder::default();
    let [skin, joint] = ["skin", "joint"].map(|name| builder.add_node(name, None, Affine3::IDENTITY).unwrap());
    builder.add_primitive(skin, Primitive::Quad, Material::default()).unwrap();
    builder.add_skin(skin, &[[(skin, 0.5), (joint, 0.5), (0, 0.0), (0, 0.0)]; 4]).unwrap();
    builder.add_morph(skin, "near", &[Vec3::Z; 4], &[]).unwrap();
    builder.add_keys("slide", joint, &[0.0, 2.0], Keys::Translation(&[Vec3::ZERO, Vec3::X])).unwrap();
    builder.add_keys("loom", skin, &[0.0, 2.0], Keys::Morphs(&[0.0, 0.5])).unwrap();
    let mut engine = one_thread([80, 60]);
    let mesh = engine.add_model(builder.build().unwrap()).unwrap();
    let mut actors = [(); 2].map(|()| engine.actor(mesh).unwrap());
    assert_steady(|time| {
        let mut app = |engine: &mut Engine| {
            let lights = &[Light { shadows: true, shadow_size: 64, ..Light::new(LightKind::Directional) }];
            let mut canvas = engine.canvas(&View { lights, ..View::default() });
            actors.iter_mut().try_for_each(|actor| {
                actor.blend(&[("slide", 0.5), ("loom", time + 0.1)], 0.0)?;
                actor.clip("slide")?.time = time;
                actor.set_offset("joint", Affine3::from_rotation_z(time))?;
                canvas.draw_actor(actor, Affine3::IDENTITY)
            })
        };
        engine.step(&mut app).unwrap();
    });
}

fn one_thread(size: [u32; 2]) -> Engine {
    let options = Options { backend: Backend::Software, threads: Some(1), ..Options::default() };
    Engine::new(Config { size, options, ..Config::default() })
}

fn with_effects() {
    let mut engine = one_thread([40, 30]);
    let cube = engine.add_primitive(Primitive::Cube).unwrap();
    let spark = engine.add_particle(Alpha::Add).unwrap();
    let shader =
        engine.add_shader("post.hlsl", "float4 Shade(Fragment f) { return f.base.gbra + uParams.x; }").unwrap();
    let material = engine.add_shader_material(shader).unwrap();
    assert_steady(|time| {
        let mut app = |engine: &mut Engine| {
            let fog = Some(Fog::new(Vec4::splat(time), 0.1));
            let clip_planes = &[ClipPlane { point: Vec3::X * time, normal: Vec3::X }];
            let mut canvas = engine.canvas(&View { fog, bloom: 1.0, occlusion: true, clip_planes, ..View::default() });
            let post = Post { params: Vec3::splat(time), ..Post::new(material) };
            canvas.draw(cube, Affine3::IDENTITY)?;
            canvas
                .draw_billboards(spark, [Vec3::Z, Vec3::NEG_X].map(|at| Billboard::new(at, 0.5 + time, Vec4::ONE)))?;
            canvas.buffer(post, [4, 4])?;
            canvas.post(post)
        };
        // An engine fills two frames in turn.
        assert!((0..2).all(|_| engine.step(&mut app).is_ok()));
    });
}

#[cfg(feature = "run")]
fn in_the_viewer() {
    let mut engine = one_thread([160, 90]);
    let mut app = viewer::Viewer::new(&mut engine, None, 40).unwrap();
    app.selected = Some(4);
    engine.set_time_step(0.25);
    assert_steady(|_| assert!((0..3).all(|_| engine.step(&mut app).is_ok())));
}

/// A board allocates nothing even in its first frame, and holds just the memory that it says.
fn on_a_board() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("holes.hlsl"), HOOK).unwrap();
    std::fs::write(folder.path().join("twinlight.toml"), "target.mcu.size = [80, 60]").unwrap();
    let text = SCENE.replace("samples = 4", "color_space = 'linear'");
    let scene = Build::of("mcu").scene_from_text(folder.path().join("scene.toml"), &text).unwrap();
    let file = scene.bake().unwrap().bytes().to_vec().leak();
    let mut framebuffer = vec![0_u16; 80 * 60];

    let region = Region::new(ALLOCATOR);
    let mut scene = baked::Scene::open(file).unwrap();
    scene.reserve_text("text 1", 80).unwrap();
    let mut board = Board::new(scene, Setup { cores: 2, strips: true, scratch: None }).unwrap();
    let change = region.change();
    let region = Region::new(ALLOCATOR);
    assert_eq!(change.bytes_allocated - change.bytes_deallocated, board.memory().scratch);
    for time in [0.0, 0.5] {
        board.draw(time, &mut framebuffer).unwrap();
        let scene = board.scene_mut();
        scene.set_text("text 1", "still steady").unwrap();
        scene.pose_mut("object 2").unwrap().position.x += 1.0;
        scene.set_light(1, scene.lights()[0]).unwrap();
        board.draw_strips(time, |_, _| {}).unwrap();
    }
    assert_eq!(region.change().allocations + region.change().reallocations, 0);
}
