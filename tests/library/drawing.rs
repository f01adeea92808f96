//! What canvases show, on both back ends.

use std::sync::Arc;

use twinlight::prelude::*;

use crate::support::*;

const SCENE: &str = r##"
render = { size = [48, 32], background = "#203050", color_space = "linear", tone_map = "aces" }
camera = { position = [2, 2, 3], target = [0, 0, 0] }
light = [{ kind = "directional", direction = [-1, -3, -2], shadows = true, shadow_size = 64 }]
object = [{ tint = "#ff8020" }, { primitive = "plane", scale = 4, position = [0, -0.5, 0] }]
"##;

#[test]
fn code_draws_what_the_same_scene_file_does() {
    let scene = Scene::from_text("same.toml", &SCENE.replace(r##"tint = "#ff8020""##, "")).unwrap();
    let mut engine = Engine::new(Config { linear: true, ..config([48, 32], Backend::Software) });
    let [cube, plane] = [Primitive::Cube, Primitive::Plane].map(|shape| engine.add_primitive(shape).unwrap());
    let sun = Light::new(LightKind::Directional);
    let view = View {
        lights: &[Light { direction: vec3(-1.0, -3.0, -2.0), shadows: true, shadow_size: 64, ..sun }],
        background: [0x20, 0x30, 0x50, 255],
        tone_map: twinlight::model::ToneMap::Aces,
        ..View::new(scene.camera(0.0))
    };
    let picture = engine.step(&mut |engine: &mut Engine| {
        let mut canvas = engine.canvas(&view);
        canvas.draw(cube, Affine3::IDENTITY)?;
        canvas.draw(plane, at(0.0, -0.5, 0.0) * Affine3::from_scale(Vec3::splat(4.0)))
    });
    assert_eq!(*picture.unwrap(), scene.render(0.0, &Options::default()).unwrap());
}

#[test]
fn an_environment_lights_and_surrounds_as_in_a_scene_file() {
    let text = "render = { size = [32, 24], color_space = 'linear', tone_map = 'none' }\nenvironment.background = true\n\
                object = [{ primitive = 'sphere', shading = 'pbr' }]";
    let scene = Scene::from_text("around.toml", text).unwrap();
    let mut engine = Engine::new(Config { linear: true, ..config([32, 24], Backend::Software) });
    let ball = engine.add_primitive(Primitive::Sphere).unwrap();
    let material = engine.add_material(Material { shading: Shading::Pbr, ..Material::default() });
    let view = View { lights: &[], ..View::new(scene.camera(0.0)) };
    let mut app = |engine: &mut Engine| engine.canvas(&view).draw((ball, material), Affine3::IDENTITY);
    let before = engine.step(&mut app).unwrap().clone();
    engine.set_environment(Some(twinlight::model::Environment::studio(true)));
    let expected = scene.render(0.0, &Options::default()).unwrap();
    assert!(before != expected && *engine.step(&mut app).unwrap() == expected);
}

#[test]
fn layers_set_one_order_for_objects_strokes_and_sprites() {
    for mut engine in engines([32, 32]) {
        let quad = engine.add_primitive(Primitive::Quad).unwrap();
        let picture = draw(&mut engine, |canvas| {
            canvas.draw(Object { layer: 1, ..tinted(quad, BLUE) }, at(-1.0, 1.0, -2.0))?;
            canvas.sprite(&Sprite::rectangle(Vec2::ZERO, vec2(32.0, 8.0), GREEN))?;
            canvas.line(vec3(-2.0, 0.25, -1.0), vec3(2.0, 0.25, -1.0), &Pen::new(Vec4::ONE, 2.0))?;
            canvas.point(vec3(0.0, -0.25, -1.0), &Pen { on_top: true, ..Pen::new(GREEN, 4.0) })?;
            canvas.draw(tinted(quad, RED), Affine3::from_scale(vec3(1.0, 4.0, 1.0)))
        });
        let picture = picture.unwrap();
        let expected =
            [(8, 6, BLUE), (16, 2, GREEN), (2, 14, Vec4::ONE), (16, 14, RED), (16, 18, GREEN), (2, 16, Vec4::W)];
        for (x, y, color) in expected {
            assert_eq!(picture.pixel(x, y), bytes(color), "at {x}, {y} with {:?}", engine.description());
        }
    }
}

#[test]
fn glass_lies_over_the_lines_behind_it_and_under_those_in_front() {
    for mut engine in engines([32, 32]) {
        let quad = engine.add_primitive(Primitive::Quad).unwrap();
        let glass = Material { alpha: twinlight::model::Alpha::Blend, ..Material::default() };
        let glass = Object { material: Some(engine.add_material(glass)), ..tinted(quad, RED.with_w(0.6)) };
        let picture = draw(&mut engine, |canvas| {
            canvas.line(vec3(-2.0, 0.0, -1.0), vec3(2.0, 0.0, 1.0), &Pen::new(GREEN, 4.0))?;
            canvas.draw(glass, Affine3::from_scale(Vec3::splat(4.0)))
        });
        let picture = picture.unwrap();
        assert_eq!([4, 28].map(|x| picture.pixel(x, 16)), [Some([153, 102, 0, 255]), bytes(GREEN)]);
    }
}

#[test]
fn a_line_keeps_its_width_from_behind_the_camera_to_the_distance() {
    for mut engine in engines([64, 64]) {
        let camera = Camera { position: Vec3::Y, target: vec3(0.0, 1.0, -5.0), ..Camera::default() };
        let picture = engine.step(&mut |engine: &mut Engine| {
            let mut canvas = engine.canvas(&View { camera, ..flat_view() });
            canvas.line(Vec3::Z * 1e4, Vec3::Z * -1e3, &Pen::new(Vec4::ONE, 3.0))
        });
        for (y, row) in picture.unwrap().pixels().chunks(64).enumerate() {
            let width = row.iter().map(|pixel| f32::from(pixel[0]) / 255.0).sum::<f32>();
            assert!((width - if y < 32 { 0.0 } else { 3.0 }).abs() < 0.1, "row {y} has {width}");
        }
    }
}

#[test]
fn points_and_lines_are_kept_as_meshes_and_hide_each_other() {
    for mut engine in engines([32, 32]) {
        let positions = &[Vec3::X, Vec3::Z, Vec3::NEG_Z, Vec3::NEG_X];
        let points = MeshData { positions, colors: &[BLUE, GREEN, RED, RED], ..MeshData::default() };
        let cloud = engine.add_points(&points).unwrap();
        let line = MeshData { positions: &[Vec3::NEG_Y, Vec3::Y], ..MeshData::default() };
        let wire = engine.add_lines(&line).unwrap();
        let wide = engine.add_material(Material {
            stroke: StrokeSize::World(0.5),
            shading: Shading::Unlit,
            ..Material::default()
        });
        let both = |canvas: &mut Canvas<'_>| {
            canvas.draw(cloud, Affine3::IDENTITY)?;
            canvas.draw(Object::with(wire, wide), Affine3::IDENTITY)
        };
        let row = |picture: Picture| [8, 14, 16, 24].map(|x| picture.pixel(x, 16));
        assert_eq!(row(draw(&mut engine, both).unwrap()), [RED, Vec4::ONE, GREEN, BLUE].map(bytes));
        engine.update_mesh(cloud, &MeshData { positions: &[], colors: &[], ..points }).unwrap();
        assert_eq!(row(draw(&mut engine, both).unwrap()), [Vec4::W, Vec4::ONE, Vec4::ONE, Vec4::W].map(bytes));

        assert_refused(engine.add_lines(&MeshData { positions: &[Vec3::X], ..line }), "two vertices");
        assert_refused(engine.add_points(&MeshData { triangles: &[[0, 1, 2]], ..points }), "no `triangles`");
        assert_refused(engine.add_points(&MeshData { positions: &[Vec3::NAN; 4], ..points }), "finite");
    }
}

#[test]
fn a_sprite_shows_a_part_of_its_texture_turned() {
    for mut engine in engines([8, 8]) {
        let texels = [RED, GREEN, BLUE, Vec4::ONE].map(|color| bytes(color).unwrap());
        let texture = engine.add_texture([4, 1], &texels).unwrap();
        let sprite = Sprite {
            size: Some(vec2(8.0, 4.0)),
            uv: [vec2(0.25, 0.0), vec2(0.75, 1.0)],
            rotation: std::f32::consts::FRAC_PI_2,
            filter: Filter::Point,
            ..Sprite::new(texture, vec2(0.0, 2.0))
        };
        let picture = draw(&mut engine, |canvas| canvas.sprite(&sprite)).unwrap();
        assert_eq!([(3, 0), (3, 7), (0, 3)].map(|(x, y)| picture.pixel(x, y)), [GREEN, BLUE, Vec4::W].map(bytes));
    }
}

#[test]
fn a_scene_fills_an_area_and_takes_more() {
    let scene = Scene::from_text("area.toml", SCENE).unwrap();
    let alone = scene.render(0.0, &Options::default()).unwrap();
    let area = Rect { x: 10, y: -4, width: 48, height: 32 };
    let mut engine = software([50, 40]);
    let picture = engine.step(&mut |engine: &mut Engine| {
        engine.scene_canvas(&scene, &Moment::default(), area).point(Vec3::ZERO, &Pen::new(GREEN, 3.0))
    });
    let picture = picture.unwrap();
    for (x, y) in (0..40).flat_map(|y| (0..50).map(move |x| (x, y))) {
        let expected = if x >= 10 { alone.pixel(x - 10, y + 4) } else { None };
        assert_eq!(picture.pixel(x, y), expected.or(Some(BLACK)), "the cube hides the point; at {x}, {y}");
    }
    let picture = engine.step(&mut |engine: &mut Engine| {
        engine.scene_canvas(&scene, &Moment::default(), area).point(Vec3::Y * 0.5, &Pen::new(GREEN, 3.0))
    });
    assert!(picture.unwrap().pixels().iter().any(|pixel| pixel[1] > 250 && pixel[0] < 50));
}

#[test]
fn a_picture_is_stretched_and_blended_and_nothing_lasts_a_frame() {
    let mut shown = Picture::new(2, 1);
    shown.pixels_mut().copy_from_slice(&[[255, 0, 0, 255], [0, 0, 255, 128]]);
    let shown = Arc::new(shown);
    let mut engine = software([8, 2]);
    let picture = engine.step(&mut |engine: &mut Engine| {
        engine.canvas(&View { background: [0, 255, 0, 255], ..View::default() });
        engine.show_picture(&shown, Rect { x: -1, y: 1, width: 6, height: 9 });
        engine.canvas(&View { area: Some(Rect::default()), ..View::default() });
        Ok(())
    });
    let red = [255, 0, 0, 255];
    let mixed = [0, 127, 128, 255];
    let green = [0, 255, 0, 255];
    assert_eq!(picture.unwrap().pixels()[7..], [green, red, red, mixed, mixed, mixed, green, green, green]);
    assert_eq!(engine.step(&mut |_: &mut Engine| Ok(())).unwrap().pixels(), [BLACK; 16]);
}

#[test]
fn a_texture_that_is_drawn_into_shows_on_its_material() {
    for mut engine in engines([32, 32]) {
        let quad = engine.add_primitive(Primitive::Quad).unwrap();
        let screen = engine.add_texture([8, 8], &[BLACK; 64]).unwrap();
        let material = engine.add_material(Material::default());
        engine.set_texture(material, screen).unwrap();
        for color in [RED, GREEN] {
            let top_left = at(-1.0, 1.0, 0.0) * Affine3::from_scale(Vec3::splat(2.0));
            engine.draw_into(screen, &flat_view(), |canvas| canvas.draw(tinted(quad, color), top_left)).unwrap();
            let picture =
                draw(&mut engine, |canvas| canvas.draw((quad, material), Affine3::from_scale(Vec3::splat(4.0))));
            let picture = picture.unwrap();
            assert_eq!([picture.pixel(8, 8), picture.pixel(24, 8)], [bytes(color), Some(BLACK)]);
        }
    }
}

#[test]
fn a_model_keeps_its_own_materials_unless_it_is_given_one() {
    let folder = tempfile::tempdir().unwrap();
    let model = "mtllib two.mtl\nv 0 0 0\nv 2 0 0\nv 0 2 0\nv -2 0 0\nusemtl a\nf 1 2 3\nusemtl b\nf 4 1 3\n";
    std::fs::write(folder.path().join("two.obj"), model).unwrap();
    std::fs::write(folder.path().join("two.mtl"), "newmtl a\nKd 1 0 0\nnewmtl b\nKd 0 1 0\n").unwrap();
    let mut engine = software([32, 32]);
    let mesh = engine.load_mesh(folder.path().join("two.obj")).unwrap();
    let blue = engine.add_material(Material { color: BLUE, ..Material::default() });
    assert_eq!(engine.mesh_bounds(mesh).unwrap().max, vec3(2.0, 2.0, 0.0));
    for (material, expected) in [(None, [RED, GREEN]), (Some(blue), [BLUE; 2])] {
        let object = Object { material, ..Object::new(mesh) };
        let picture = draw(&mut engine, |canvas| canvas.draw(object, Affine3::IDENTITY)).unwrap();
        assert_eq!([picture.pixel(18, 12), picture.pixel(13, 12)], expected.map(bytes));
    }
}

#[test]
fn switching_the_back_end_keeps_every_handle() {
    let Some(mut engine) = engines([32, 32]).into_iter().nth(1) else { return };
    let cube = engine.add_primitive(Primitive::Cube).unwrap();
    for (backend, name) in [(Backend::Software, "software"), (Backend::Gpu, "gpu")] {
        engine.set_backend(backend).unwrap();
        let picture = draw(&mut engine, |canvas| canvas.draw(tinted(cube, RED), Affine3::IDENTITY)).unwrap();
        assert_eq!((picture.pixel(16, 16), engine.description().unwrap().backend), (bytes(RED), name));
    }
}

#[test]
fn a_light_that_is_not_finite_is_refused() {
    let lights = [Light { color: Vec3::NAN, ..Light::new(LightKind::Point) }];
    let mut app = |engine: &mut Engine| {
        engine.canvas(&View { lights: &lights, ..View::default() });
        Ok(())
    };
    assert_refused(software([8, 8]).step(&mut app), "a light needs a finite `color`");
}
