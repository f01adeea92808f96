//! Effects, kept strokes and read-back on a canvas.

mod clouds;
mod outlines;
mod posts;
mod read_back;
mod viewer;

use twinlight::prelude::*;

use crate::support::{BLACK, BLUE, GREEN, RED, assert_refused, at, bytes, distance, draw, engines, flat_view, tinted};

const SIZE: [u32; 2] = [32, 32];
const WHITE: Option<[u8; 4]> = Some([255; 4]);

/// One frame of one canvas.
fn draw_in(engine: &mut Engine, view: &View<'_>, mut fill: impl FnMut(&mut Canvas<'_>) -> Result) -> Result<Picture> {
    engine.step(&mut |engine: &mut Engine| fill(&mut engine.canvas(view))).cloned()
}

fn count(picture: &Picture, color: Option<[u8; 4]>) -> usize {
    picture.pixels().iter().filter(|&&pixel| Some(pixel) == color).count()
}

fn scaled(scale: f32) -> Affine3 {
    Affine3::from_scale(Vec3::splat(scale))
}

#[test]
fn fog_bloom_and_occlusion_are_those_of_a_scene() {
    let scene = |keys: &str| {
        let text = format!(
            "render = {{ size = [32, 32], background = [0, 0, 0], {keys} }}
            camera = {{ position = [1, 2, 3], target = [0, 0, 0], fov = 60 }}
            light = [{{ kind = 'ambient', color = [1, 1, 1], intensity = 1.5 }}]
            object = [{{ primitive = 'cube', position = [0, 0.5, 0], tint = [0.5, 0.5, 0.5] }}, {{ primitive = 'plane', scale = 3 }}]"
        );
        let scene = Scene::from_text("scene.toml", &text).unwrap();
        scene.render(0.0, &Options { backend: Backend::Software, ..scene.options() }).unwrap()
    };
    let lights = [Light { color: Vec3::splat(1.5), ..Light::new(LightKind::Ambient) }];
    let camera = Camera { position: vec3(1.0, 2.0, 3.0), ..Camera::default() };
    let plain = View { lights: &lights, background: BLACK, ..View::new(camera) };
    let fog = Fog { start: 1.0, height: 0.2, falloff: Some(2.0), ..Fog::new(Vec4::Z, 0.4) };
    let fog_keys = "fog = 0.4, fog_color = [0, 0, 1], fog_start = 1, fog_height = 0.2, fog_falloff = 2";
    let cases = [
        (fog_keys, View { fog: Some(fog), ..plain }),
        ("bloom = 2", View { bloom: 2.0, ..plain }),
        ("occlusion = true", View { occlusion: true, ..plain }),
    ];
    for (mut engine, tolerance) in engines(SIZE).into_iter().zip([0, 12]) {
        let [cube, plane] = [Primitive::Cube, Primitive::Plane].map(|shape| engine.add_primitive(shape).unwrap());
        let fill = |canvas: &mut Canvas<'_>| {
            canvas.draw(tinted(cube, vec4(0.5, 0.5, 0.5, 1.0)), at(0.0, 0.5, 0.0))?;
            canvas.draw(plane, scaled(3.0))
        };
        let without = draw_in(&mut engine, &plain, fill).unwrap();
        for (keys, view) in &cases {
            let picture = draw_in(&mut engine, view, fill).unwrap();
            assert!(distance(&picture, &without) > 12, "{keys} changes nothing");
            assert!(distance(&picture, &scene(keys)) <= tolerance, "{keys}: {}", distance(&picture, &scene(keys)));
        }
    }
}

#[test]
fn a_view_refuses_what_could_only_give_a_wrong_picture() {
    let mut engine = engines(SIZE).remove(0);
    let plane = ClipPlane { point: Vec3::ZERO, normal: Vec3::X };
    let cases = [
        (View { fog: Some(Fog::new(Vec4::ONE, -1.0)), ..flat_view() }, "`density`"),
        (View { bloom: f32::NAN, ..flat_view() }, "`bloom`"),
        (View { clip_planes: &[plane; 7], ..flat_view() }, "at most 6"),
        (View { clip_planes: &[ClipPlane { normal: Vec3::ZERO, ..plane }], ..flat_view() }, "not zero"),
    ];
    cases.iter().for_each(|(view, words)| assert_refused(draw_in(&mut engine, view, |_| Ok(())), words));
    let spark = engine.add_particle(Alpha::Add).unwrap();
    let lost = Billboard::new(Vec3::NAN, 1.0, RED);
    assert_refused(draw(&mut engine, |canvas| canvas.draw_billboards(spark, [lost])), "a billboard needs");
    assert_refused(draw(&mut engine, |canvas| canvas.label("a", Vec3::NAN, &Text::default())), "anchor");
}

#[test]
fn billboards_face_the_camera_and_particles_add_up() {
    for mut engine in engines(SIZE) {
        let quad = engine.add_primitive(Primitive::Quad).unwrap();
        let spark = engine.add_particle(Alpha::Add).unwrap();
        for position in [Vec3::Z, Vec3::NEG_X, vec3(1.0, 2.0, -1.0)] {
            let view = View { camera: Camera { position: position * 3.0, ..flat_view().camera }, ..flat_view() };
            let board = Billboard { size: vec2(2.0, 1.0), ..Billboard::new(Vec3::ZERO, 1.0, GREEN) };
            let picture = draw_in(&mut engine, &view, |canvas| canvas.draw_billboards(quad, [board])).unwrap();
            assert_eq!((count(&picture, bytes(GREEN)), picture.pixel(8, 12)), (16 * 8, bytes(GREEN)), "{position}");
        }
        let sparks = [RED, BLUE].map(|color| Billboard::new(Vec3::Z * color.x, 3.0, color));
        let picture = draw(&mut engine, |canvas| canvas.draw_billboards(spark, sparks)).unwrap();
        let [red, green, blue, _] = picture.pixel(16, 16).unwrap();
        assert!(red > 240 && green == 0 && blue > 240, "{red} {green} {blue}");
        assert_eq!((picture.pixel(5, 5), engine.pick(vec2(16.0, 16.0))), (Some(BLACK), None));
    }
}

#[test]
fn a_label_stands_on_its_point_unless_that_is_behind_the_camera() {
    for mut engine in engines(SIZE) {
        let label =
            |engine: &mut Engine, z| draw(engine, |canvas| canvas.label("H", vec3(1.0, -1.0, z), &Text::default()));
        let style = Text::at(vec2(24.0, 24.0));
        let text =
            draw(&mut engine, |canvas| canvas.aligned_text("H", &style, TextAlign::Center, VerticalAlign::Bottom));
        let shown = label(&mut engine, 0.0).unwrap();
        assert!(shown == text.unwrap() && count(&shown, Some(BLACK)) < 1024);
        assert_eq!(count(&label(&mut engine, 4.0).unwrap(), Some(BLACK)), 1024);
    }
}

#[test]
fn clip_planes_cut_objects_points_and_what_is_read_back() {
    for mut engine in engines(SIZE) {
        let cube = Object { id: 4, ..Object::new(engine.add_primitive(Primitive::Cube).unwrap()) };
        let positions = &[vec3(-1.5, 1.5, 0.0), vec3(1.5, 1.5, 0.0)];
        let points = engine.add_points(&MeshData { positions, ..MeshData::default() }).unwrap();
        let clip_planes = &[Vec3::X, Vec3::Z].map(|normal| ClipPlane { point: Vec3::Z * 0.5, normal });
        let picture = draw_in(&mut engine, &View { clip_planes, ..flat_view() }, |canvas| {
            canvas.draw(cube, scaled(2.0))?;
            canvas.draw(tinted(points, RED), Affine3::from_scale(vec3(-1.0, 1.0, 1.0)))?;
            canvas.set_clipped(false);
            canvas.draw(tinted(points, GREEN), at(0.0, -3.0, 0.0))
        });
        let picture = picture.unwrap();
        assert_eq!([WHITE, bytes(RED), bytes(GREEN)].map(|color| count(&picture, color)), [8 * 16, 4, 8]);
        assert_eq!((picture.pixel(12, 16), picture.pixel(4, 4)), (WHITE, bytes(RED)));

        let picked = [12.5, 20.5].map(|x| engine.pick(vec2(x, 16.5)).map(|hit| (hit.id, hit.position.z.round())));
        assert_eq!(picked, [Some((4, -1.0)), None]);
        assert_eq!([4.0, 28.0].map(|x| engine.pick(vec2(x, 4.0)).is_some()), [true, false]);

        let mut shot = Shot::default();
        engine.shoot_canvas(0, Outputs::ALL, &mut shot).unwrap();
        let [kept, cut] = [12, 20].map(|x| 16 * 32 + x);
        assert_eq!((shot.ids[kept], shot.ids[cut]), (5, 0));
        assert!((shot.depth[kept] - 4.0).abs() < 1e-4, "the inside of the far face is at {}", shot.depth[kept]);
    }
}

#[test]
fn what_is_cut_away_casts_no_shadow() {
    for mut engine in engines(SIZE) {
        let quad = engine.add_primitive(Primitive::Quad).unwrap();
        let sun = Light {
            direction: vec3(1.0, 0.0, -1.0),
            shadows: true,
            shadow_size: 128,
            ..Light::new(LightKind::Directional)
        };
        let [shadowed, lit] = [2.0, 0.5].map(|z| {
            let clip_planes = &[ClipPlane { point: Vec3::Z * z, normal: Vec3::Z }];
            let view = View { lights: &[sun], clip_planes, ..flat_view() };
            let picture =
                draw_in(&mut engine, &view, |canvas| canvas.draw_many(quad, [scaled(4.0), at(-1.0, 0.0, 1.0)]));
            picture.unwrap().pixel(16, 16).unwrap()[0]
        });
        assert!(shadowed < 10 && lit > 100, "{shadowed} and {lit}");
    }
}

#[test]
fn a_canvas_tells_the_engines_time() {
    let mut engine = engines(SIZE).remove(0);
    engine.set_time_step(0.5);
    let mut seen = Vec::new();
    for _ in 0..3 {
        draw(&mut engine, |canvas| {
            seen.push((canvas.time(), canvas.delta()));
            Ok(())
        })
        .unwrap();
    }
    assert_eq!(seen, [(0.0, 0.0), (0.5, 0.5), (1.0, 0.5)]);
}
