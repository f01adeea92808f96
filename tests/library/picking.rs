//! A pick finds what the picture shows.

use twinlight::prelude::*;

use crate::support::*;

#[test]
fn a_pick_agrees_with_the_picture_where_displace_moves_things() {
    let hook = "float3 Displace(float3 p, float3 n) { return p + float3(sin(p.y * 4 + uTime), 0, 0) * uParams.x; }";
    let mut random = fastrand::Rng::with_seed(1);
    for projection in [Projection::Perspective { fov: 50.0 }, Projection::Orthographic { height: 4.0 }] {
        let mut engine = software([44, 30]);
        let shader = engine.add_shader("sway.hlsl", hook).unwrap();
        let material = engine.add_material(Material::default());
        engine.set_shader(material, shader).unwrap();
        let cube = engine.add_primitive(Primitive::Cube).unwrap();
        let mut point = || vec3(random.f32(), random.f32(), random.f32()) * 2.0 - 1.0;
        let places = [(); 6].map(|()| {
            Affine3::from_scale_rotation_translation(point() * 2.0, Quat::from_scaled_axis(point()), point())
        });
        let camera = Camera { position: vec3(1.0, 2.0, 4.0), projection, ..Camera::default() };
        let area = Rect { x: 4, y: 0, width: 40, height: 30 };
        let mut app = |engine: &mut Engine| {
            let mut canvas = engine.canvas(&View { camera, area: Some(area), ..flat_view() });
            let tints = [1, 2, 3, 4, 5, 6].map(|id| vec4(id as f32 / 255.0, 0.0, 0.0, 1.0));
            canvas.draw_tinted(Object { id: 1, params: Vec3::X * 0.6, ..Object::with(cube, material) }, &places, &tints)
        };
        let picture = engine.step(&mut app).unwrap().clone();
        let mut hits = 0;
        let mut misses = 0;
        for (x, y) in (0..30).flat_map(|y| (0..44).map(move |x| (x, y))) {
            let place = vec2(x as f32, y as f32) + 0.5;
            let hit = engine.pick(place);
            misses += usize::from(hit.map_or(0, |hit| hit.id) != u32::from(picture.pixel(x, y).unwrap()[0]));
            hits += usize::from(hit.is_some());
            let shown_at = hit.map(|hit| camera.project(hit.position, area.size()).unwrap() + area.corner());
            assert!(shown_at.is_none_or(|shown_at| shown_at.abs_diff_eq(place, 0.01)), "{hit:?} at {place}");
        }
        assert!(hits > 150 && misses <= 2, "{hits} hits, {misses} wrong with {projection:?}");
    }
}

#[test]
fn a_hit_names_the_copy_and_passes_through_strokes() {
    let mut engine = software([32, 32]);
    let quad = engine.add_primitive(Primitive::Quad).unwrap();
    let glass = Material { alpha: Alpha::Blend, ..Material::default() };
    let glass = engine.add_material(glass);
    draw(&mut engine, |canvas| {
        canvas.draw(quad, at(0.0, 1.0, 0.0))?;
        canvas.point(Vec3::Z * 2.0, &Pen::new(RED, 64.0))?;
        canvas.draw_many(Object { id: 7, ..Object::with(quad, glass) }, [at(-1.0, 0.0, 1.0), at(1.0, 0.0, -1.0)])
    })
    .unwrap();
    // On the diagonal that its two triangles share.
    let hit = engine.pick(vec2(24.0, 16.0)).unwrap();
    assert_eq!((hit.id, hit.instance, hit.position, hit.normal), (7, 1, vec3(1.0, 0.0, -1.0), Vec3::Z));
    assert_eq!([vec2(16.0, 16.0), vec2(-1.0, 8.0), Vec2::NAN].map(|place| engine.pick(place)), [None; 3]);
}

#[test]
fn a_flat_quad_is_picked_even_after_the_next_frame_is_begun() {
    let mut engine = software([32, 32]);
    let mut hits = Vec::new();
    let quad = Object { id: 3, ..Object::new(engine.add_primitive(Primitive::Quad).unwrap()) };
    let mut app = |engine: &mut Engine| {
        engine.canvas(&flat_view()).draw(quad, Affine3::from_scale(vec3(2.0, 2.0, 0.0)))?;
        hits.push(engine.pick(vec2(18.0, 15.0)).map(|hit| hit.id));
        Ok(())
    };
    (0..3).for_each(|_| _ = engine.step(&mut app).unwrap());
    assert_eq!(hits, [None, Some(3), Some(3)]);
}

#[test]
fn a_pick_among_many_triangles_finds_the_one_that_a_search_of_all_does() {
    let mut engine = software([16, 16]);
    let torus = engine.add_primitive(Primitive::Torus).unwrap();
    // Every triangle of a displaced mesh is tried.
    let still = engine.add_shader("still.hlsl", "float3 Displace(float3 p, float3 n) { return p; }").unwrap();
    let [plain, displaced] = [(); 2].map(|()| engine.add_material(Material::default()));
    engine.set_shader(displaced, still).unwrap();
    let place = Affine3::from_scale_rotation_translation(Vec3::splat(4.0), Quat::from_rotation_x(0.6), Vec3::ZERO);
    let [quick, thorough] = [plain, displaced].map(|material| {
        draw(&mut engine, |canvas| canvas.draw(Object::with(torus, material), place)).unwrap();
        Vec::from_iter((0..64).map(|at| engine.pick(vec2((at % 8) as f32, (at / 8) as f32) * 2.0)))
    });
    assert!(quick.iter().flatten().count() > 15);
    assert_eq!(quick, thorough);
}

#[test]
fn a_pick_passes_through_what_a_cutout_or_a_clip_has_removed() {
    let hooks = [
        "float4 Shade(Fragment f) { return f.base; }",
        "float4 Shade(Fragment f) { clip(frac(f.position.y * uParams.x) - 0.5); return f.base; }",
        "float4 Shade(Fragment f) { clip(frac(f.pixel.y / 6) + 9 * ddx(f.uv.x) - 0.9); return f.base; }",
        "float3 Displace(float3 p, float3 n) { return p.yxz * float3(1, -1, 1); }
         float4 Shade(Fragment f) { clip(f.position.x + f.normal.z - 0.5); return f.base; }",
    ];
    let mut engine = software([32, 32]);
    let quad = engine.add_primitive(Primitive::Quad).unwrap();
    let texture = engine.add_texture([2, 2], &[[255; 4], [255, 255, 255, 0], [255; 4], [255; 4]]).unwrap();
    let place = Affine3::from_scale_rotation_translation(Vec3::splat(3.0), Quat::from_rotation_y(0.5), Vec3::ZERO);
    for (number, hook) in hooks.into_iter().enumerate() {
        let alpha = if number == 0 { Alpha::Cutout } else { Alpha::Opaque };
        let material = engine.add_material(Material { alpha, ..Material::default() });
        let shader = engine.add_shader("holes.hlsl", hook).unwrap();
        engine.set_shader(material, shader).and_then(|()| engine.set_texture(material, texture)).unwrap();
        let mut app = |engine: &mut Engine| {
            let mut canvas = engine.canvas(&View { camera: Camera::default(), ..flat_view() });
            canvas.draw(Object { id: 1, params: Vec3::X, ..Object::with(quad, material) }, place)?;
            canvas.draw(tinted(quad, BLUE), place * at(0.0, 0.0, -0.01))
        };
        let picture = engine.step(&mut app).unwrap().clone();
        let mut counts = [[0; 2]; 2];
        for (x, y) in (0..32).flat_map(|y| (0..32).map(move |x| (x, y))) {
            if let Some(hit) = engine.pick(vec2(x as f32, y as f32) + 0.5) {
                counts[usize::from(picture.pixel(x, y) == bytes(Vec4::ONE))][hit.id as usize] += 1;
            }
        }
        let [[behind, missed], [passed, met]] = counts;
        assert!(behind > 40 && met > 40 && missed + passed <= 2, "{counts:?} with {hook}");
    }
}
