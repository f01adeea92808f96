//! Handles: what they stand for can change, and misuse is an error that says what is wrong.

use twinlight::prelude::*;

use crate::support::*;

const CORNERS: [Vec3; 3] = [vec3(-2.0, -2.0, 0.0), vec3(2.0, -2.0, 0.0), vec3(-2.0, 2.0, 0.0)];
const TRIANGLE: MeshData<'static> =
    MeshData { positions: &CORNERS, normals: &[], uvs: &[], colors: &[], triangles: &[[0, 1, 2]] };

#[test]
fn a_bad_mesh_or_texture_is_refused_and_the_old_one_stays() {
    let mut engine = software([32, 32]);
    let mesh = engine.add_mesh(&MeshData { colors: &[RED; 3], ..TRIANGLE }).unwrap();
    let refusals = [
        (MeshData { triangles: &[[0, 1, 3]], ..TRIANGLE }, "triangle 0 uses vertex 3, but the mesh has 3 vertices"),
        (MeshData { normals: &[Vec3::Z; 2], ..TRIANGLE }, "3 positions but 2 normals"),
        (MeshData { uvs: &[Vec2::ZERO; 4], ..TRIANGLE }, "3 positions but 4 uvs"),
        (MeshData { colors: &[RED], ..TRIANGLE }, "3 positions but 1 colors"),
        (MeshData { triangles: &[], ..TRIANGLE }, "no triangles"),
        (MeshData { positions: &[Vec3::ZERO, Vec3::NAN, Vec3::X], ..TRIANGLE }, "vertex 1 is not a finite number"),
    ];
    refusals.iter().for_each(|(data, words)| assert_refused(engine.update_mesh(mesh, data), words));
    assert_refused(engine.add_texture([2, 2], &[BLACK; 3]), "a 2x2 image cannot have 3 pixels");
    assert_refused(engine.load_texture("no-such.png"), "cannot read no-such.png");
    assert_refused(engine.load_mesh("no-such.obj"), "cannot read no-such.obj");
    assert_refused(
        draw(&mut engine, |canvas| canvas.draw_tinted(mesh, &[Affine3::IDENTITY], &[])),
        "1 transforms but 0",
    );
    assert_refused(
        draw(&mut engine, |canvas| canvas.text("a", &Text { height: -1.0, ..Text::default() })),
        "`height` above 0",
    );

    let shown = |engine: &mut Engine| draw(engine, |canvas| canvas.draw(mesh, Affine3::IDENTITY)).unwrap().pixel(4, 28);
    assert_eq!(shown(&mut engine), bytes(RED));
    engine.update_mesh(mesh, &MeshData { colors: &[GREEN; 3], ..TRIANGLE }).unwrap();
    assert_eq!(shown(&mut engine), bytes(GREEN));
}

#[test]
fn an_updated_mesh_draws_as_a_new_one_does_however_far_it_moved() {
    let mut engine = software([32, 32]);
    let updated = engine.add_mesh(&TRIANGLE).unwrap();
    let mut last = Picture::default();
    for shift in [0.0, 0.15, -0.15, 1.0, 1.15] {
        let data = MeshData { positions: &CORNERS.map(|corner| corner + shift * Vec3::X), ..TRIANGLE };
        let new = engine.add_mesh(&data).unwrap();
        engine.update_mesh(updated, &data).unwrap();
        assert_eq!(engine.mesh_bounds(updated).unwrap(), engine.mesh_bounds(new).unwrap());
        let [actual, expected] =
            [updated, new].map(|mesh| draw(&mut engine, |canvas| canvas.draw(mesh, Affine3::IDENTITY)).unwrap());
        assert!(actual == expected && actual != last, "at {shift}");
        last = actual;
    }
}

#[test]
fn a_camera_that_can_see_nothing_is_refused() {
    let camera = Camera::default();
    let refusals = [
        (Camera { position: Vec3::NAN, ..camera }, "a finite `position`"),
        (Camera { projection: Projection::Perspective { fov: 0.0 }, ..camera }, "between 0 and 180 degrees"),
        (Camera { near: Some(0.0), ..camera }, "a `near` that is ahead"),
        (Camera { near: Some(2.0), far: Some(1.0), ..camera }, "a `far` that is past"),
    ];
    for (camera, words) in refusals {
        let mut app = |engine: &mut Engine| engine.canvas(&View::new(camera)).point(Vec3::ZERO, &Pen::default());
        assert_refused(software([4, 4]).step(&mut app), words);
    }
}

#[test]
fn transforms_that_are_flat_or_not_finite_spoil_nothing_else() {
    for mut engine in engines([32, 32]) {
        let cube = engine.add_primitive(Primitive::Cube).unwrap();
        let odd = [Affine3::NAN, Affine3::ZERO, at(f32::INFINITY, 0.0, 0.0), at(1e30, 0.0, 0.0)];
        let picture = draw(&mut engine, |canvas| {
            assert_refused(canvas.draw_many(tinted(cube, GREEN), odd), "copy 0 of object 0 needs a finite transform");
            canvas.text("", &Text::default())?;
            canvas.draw(Object { id: 1, ..tinted(cube, RED) }, Affine3::IDENTITY)
        });
        assert_eq!(picture.unwrap().pixels().iter().filter(|&&pixel| Some(pixel) == bytes(RED)).count(), 64);
        assert_eq!(engine.pick(vec2(15.0, 15.0)).map(|hit| hit.id), Some(1));
    }
}

#[test]
fn no_canvas_takes_a_number_that_is_not_finite() {
    let mut engine = software([8, 8]);
    let mesh = engine.add_mesh(&TRIANGLE).unwrap();
    let object = Object::new(mesh);
    let pen = Pen::default();
    let text = Text::default();
    let sprite = Sprite::rectangle(Vec2::ZERO, Vec2::ONE, RED);
    for bad in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
        let color = RED.with_w(bad);
        let material = engine.add_material(Material { cutoff: bad, ..Material::default() });
        let drawn = draw(&mut engine, |canvas| {
            let outcomes = [
                canvas.draw(mesh, at(0.0, bad, 0.0)),
                canvas.draw_many(mesh, [Affine3::IDENTITY, Affine3::from_scale(vec3(1.0, 1.0, bad))]),
                canvas.draw_tinted(mesh, &[Affine3::IDENTITY], &[color]),
                canvas.draw(Object { params: Vec3::splat(bad), ..object }, Affine3::IDENTITY),
                canvas.draw(Object { color, ..object }, Affine3::IDENTITY),
                canvas.draw(Object { max_displacement: Some(bad), ..object }, Affine3::IDENTITY),
                canvas.draw((mesh, material), Affine3::IDENTITY),
                canvas.line(Vec3::ZERO, Vec3::X.with_y(bad), &pen),
                canvas.point(Vec3::ZERO, &Pen { width: bad, ..pen }),
                canvas.point(Vec3::ZERO, &Pen { color, ..pen }),
                canvas.sprite(&Sprite { size: Some(vec2(1.0, bad)), ..sprite }),
                canvas.sprite(&Sprite { rotation: bad, ..sprite }),
                canvas.text("a", &Text { position: vec2(bad, 0.0), ..text }),
                canvas.text("a", &Text { height: bad, ..text }),
            ];
            outcomes.into_iter().for_each(|outcome| assert_refused(outcome, "finite"));
            Ok(())
        });
        drawn.unwrap();
    }
}

#[test]
fn no_engine_takes_a_number_that_is_not_finite() {
    let scene = Scene::from_text("cube.toml", "[[object]]\nshading = 'unlit'").unwrap();
    let mut idle = |_: &mut Engine| Ok(());
    for bad in [f32::NAN, f32::INFINITY] {
        let mut engine = software([8, 8]);
        let material = engine.add_material(Material::default());
        let mut exposed = |engine: &mut Engine| {
            engine.canvas(&View { exposure: bad, ..View::default() });
            Ok(())
        };
        let mut timeless = |engine: &mut Engine| {
            engine.scene_canvas(&scene, &twinlight::Moment::at(bad), Rect::of_size([8, 8]));
            Ok(())
        };
        let outcomes = [
            engine.add_mesh(&MeshData { normals: &[Vec3::splat(bad); 3], ..TRIANGLE }).map(drop),
            engine.add_mesh(&MeshData { uvs: &[Vec2::splat(bad); 3], ..TRIANGLE }).map(drop),
            engine.add_mesh(&MeshData { colors: &[Vec4::splat(bad); 3], ..TRIANGLE }).map(drop),
            engine.update_material(material, |material| material.pbr.roughness = bad),
            engine.send(&mut idle, Event::PointerMoved(Vec2::splat(bad))),
            engine.send(&mut idle, Event::Rescaled(bad)),
            engine.step(&mut exposed).map(drop),
            engine.step(&mut timeless).map(drop),
            scene.render(bad, &Options::default()).map(drop),
            Engine::new(Config { scale: bad, ..Config::default() }).step(&mut idle).map(drop),
            Engine::new(Config { time_step: bad.into(), ..Config::default() }).step(&mut idle).map(drop),
        ];
        outcomes.into_iter().for_each(|outcome| assert_refused(outcome, "finite"));
        engine.update_material(material, |_| {}).unwrap();
    }
}

#[test]
fn a_stale_empty_or_foreign_handle_is_an_error() {
    let mut engine = software([8, 8]);
    let mut other = software([8, 8]);
    let mesh = engine.add_mesh(&TRIANGLE).unwrap();
    let material = engine.add_material(Material::default());
    let texture = engine.add_texture([1, 1], &[BLACK]).unwrap();
    let shader = engine.add_shader("one.hlsl", "float4 Shade(Fragment f) { return 1; }").unwrap();
    engine.set_texture(material, texture).and(engine.set_shader(material, shader)).unwrap();
    let drawn = |engine: &mut Engine| draw(engine, |canvas| canvas.draw((mesh, material), Affine3::IDENTITY));
    drawn(&mut engine).unwrap();

    other.add_mesh(&TRIANGLE).unwrap();
    assert_refused(drawn(&mut other), "the mesh handle is stale");
    assert_refused(engine.remove_mesh(MeshId::default()), "the mesh handle is empty");
    engine.remove_shader(shader).unwrap();
    assert_refused(drawn(&mut engine), "the shader handle is stale");
    engine.remove_texture(texture).unwrap();
    assert_refused(drawn(&mut engine), "the texture handle is stale");
    engine.remove_material(material).unwrap();
    assert_refused(drawn(&mut engine), "the material handle is stale");
    engine.remove_mesh(mesh).unwrap();
    engine.add_mesh(&TRIANGLE).unwrap();
    assert_refused(drawn(&mut engine), "the mesh handle is stale");
}

#[test]
fn uniforms_are_set_by_name_and_checked_by_type() {
    let hook = "int pick; bool isOn; float3 colors[2]; float3x3 turn; Texture2D mask;
        float4 Shade(Fragment f) { return float4(mul(turn, colors[pick]) * isOn, 1) * mask.Load(0); }";
    for mut engine in engines([32, 32]) {
        let mesh = engine.add_mesh(&TRIANGLE).unwrap();
        let material = engine.add_material(Material::default());
        assert_refused(engine.set_uniform(material, "pick", 1), "the material has no shader");
        let shader = engine.add_shader("u.hlsl", hook).unwrap();
        let mask = engine.add_texture([1, 1], &[[255; 4]]).unwrap();
        engine.set_shader(material, shader).unwrap();
        assert_refused(engine.set_uniform(material, "pik", 1), "did you mean `pick`?");
        assert_refused(engine.set_uniform(material, "pick", 0.5), "`pick` is declared as `int`");
        assert_refused(engine.set_uniform(material, "colors", Vec3::X), "6 finite numbers");
        assert_refused(engine.set_uniform(material, "isOn", mask), "true or false");
        assert_refused(engine.set_uniform(material, "mask", 1.0), "an image");

        engine.set_uniform(material, "pick", 1).and(engine.set_uniform(material, "isOn", true)).unwrap();
        engine.set_uniform(material, "colors", [Vec3::Z, Vec3::X]).unwrap();
        engine.set_uniform(material, "turn", Mat3::from_cols(Vec3::Y, Vec3::Z, Vec3::X)).unwrap();
        engine.set_uniform(material, "mask", mask).unwrap();
        let shown = |engine: &mut Engine| {
            draw(engine, |canvas| canvas.draw((mesh, material), Affine3::IDENTITY)).unwrap().pixel(4, 28)
        };
        assert_eq!(shown(&mut engine), bytes(GREEN));
        engine.update_texture(mask, [1, 1], &[[0, 51, 0, 255]]).unwrap();
        assert_eq!(shown(&mut engine), Some([0, 51, 0, 255]));
    }
}
