//! Skins and morphs, which a GPU applies for itself.

use super::*;

const ROWS: u32 = 60;

/// A strip from y = -1 to 1, a unit wide, whose upper half follows "tip". "bend" turns that by 90 degrees in a second,
/// and "swell" brings in the morph "wide".
fn strip(material: Material) -> ModelBuilder {
    let mut builder = ModelBuilder::default();
    let base = builder.add_node("base", None, at(0.0, -1.0, 0.0)).unwrap();
    let tip = builder.add_node("tip", base, at(0.0, 1.0, 0.0)).unwrap();
    let point = |at: u32| vec3((at % 2) as f32 - 0.5, (at / 2) as f32 * 2.0 / ROWS as f32, 0.0);
    let positions = &Vec::from_iter((0..2 * ROWS + 2).map(point));
    let colors = &Vec::from_iter(positions.iter().map(|point| RED.lerp(GREEN, point.y / 2.0)));
    let quads = (0..2 * ROWS).step_by(2).flat_map(|at| [[at, at + 1, at + 2], [at + 2, at + 1, at + 3]]);
    let data = MeshData { positions, colors, triangles: &Vec::from_iter(quads), ..MeshData::default() };
    builder.add_mesh(base, &data, material).unwrap();
    let shares = positions.iter().map(|point| (point.y * 2.0 - 1.5).clamp(0.0, 1.0));
    let skin = shares.map(|share| [(base, 1.0 - share), (0, 0.0), (0, 0.0), (tip, share)]);
    builder.add_skin(base, &Vec::from_iter(skin)).unwrap();
    let normals = vec![Vec3::X; positions.len()];
    builder.add_morph(base, "near", &vec![Vec3::Z; positions.len()], &normals).unwrap();
    builder.add_morph(base, "wide", &Vec::from_iter(positions.iter().map(|point| *point * Vec3::X)), &[]).unwrap();
    let turn = Quat::from_rotation_z(-std::f32::consts::FRAC_PI_2);
    builder.add_keys("bend", tip, &[0.0, 1.0, 2.0], Keys::Rotation(&[Quat::IDENTITY, turn, turn])).unwrap();
    builder.add_keys("swell", base, &[0.0, 1.0], Keys::Morphs(&[0.0, 0.0, 0.0, 1.0])).unwrap();
    builder
}

#[test]
fn a_skin_is_drawn_and_picked_where_its_joints_take_it() {
    for mut engine in engines([32, 32]) {
        let mut actor = actor_of(&mut engine, strip(Material::default()));
        // More poses than an actor keeps meshes for.
        for is_bent in [false, true].repeat(3) {
            actor.play("bend", 0.0).unwrap().time = f32::from(is_bent);
            let picture = shown(&mut engine, &mut actor);
            for (x, y, is_covered) in [(16, 22, true), (16, 9, !is_bent), (22, 16, is_bent)] {
                assert_eq!(picture.pixel(x, y) != Some(BLACK), is_covered, "at {x}, {y}");
                assert_eq!(engine.pick(vec2(x as f32, y as f32) + 0.5).is_some(), is_covered, "at {x}, {y}");
            }
        }
    }
}

#[test]
fn a_morph_s_weight_comes_from_a_clip_unless_it_is_set() {
    for mut engine in engines([32, 32]) {
        let mut actor = actor_of(&mut engine, strip(Material::default()));
        assert!(actor.morph_names("base").unwrap().eq(["near", "wide"]));
        actor.play("swell", 0.0).unwrap().time = 0.5;
        for (given, weight, width) in [(None, 0.5, 12), (Some(2.0), 2.0, 24), (Some(-0.5), -0.5, 4), (None, 0.5, 12)] {
            actor.set_morph("base", "wide", given).unwrap();
            assert_eq!(actor.morph("base", 1).unwrap(), weight);
            let picture = shown(&mut engine, &mut actor);
            assert_eq!((0..32).filter(|&x| picture.pixel(x, 16) != Some(BLACK)).count(), width);
        }
    }
}

/// Each has its own pose, one is mirrored by its joints, and one is drawn twice.
fn crowd(engine: &mut Engine, material: Material, shadows: bool) -> Picture {
    let first = actor_of(engine, strip(material));
    let mut actors = [0.0, 0.4, 1.0].map(|time| {
        let mut actor = first.clone();
        actor.play("bend", 0.0).unwrap().time = time;
        actor.set_morph("base", "near", time * 0.5).unwrap();
        actor
    });
    actors[1].set_offset("base", Affine3::from_scale(vec3(-1.0, 1.0, 1.0))).unwrap();
    let wall = engine.add_primitive(Primitive::Quad).unwrap();
    let direction = vec3(0.4, -0.3, -1.0);
    let lights = &[Light { direction, shadows, shadow_size: 256, ..Light::new(LightKind::Directional) }];
    let mut app = |engine: &mut Engine| {
        let mut canvas = engine.canvas(&View { lights, ..flat_view() });
        canvas.draw(wall, at(0.0, 0.0, -1.0) * Affine3::from_scale(Vec3::splat(12.0)))?;
        let places = [(0, -3.5), (1, -1.2), (2, 0.5), (2, 3.0)];
        places.into_iter().try_for_each(|(index, x)| canvas.draw_actor(&mut actors[index], at(x, 0.0, 0.0)))
    };
    engine.step(&mut app).unwrap().clone()
}

#[test]
fn a_crowd_and_its_shadows_are_the_same_on_both_back_ends() {
    for alpha in [Alpha::Opaque, Alpha::Blend] {
        let material = Material { alpha, color: vec4(1.0, 1.0, 1.0, 0.7), ..Material::default() };
        let mut engines = engines([80, 32]);
        let pictures = Vec::from_iter(engines.iter_mut().map(|engine| crowd(engine, material.clone(), true)));
        assert!(count_far(&pictures[0], &crowd(&mut engines[0], material, false)) > 100, "there are no shadows");
        assert!(pictures.iter().all(|picture| count_far(picture, &pictures[0]) <= 8), "with {alpha:?}");
    }
}

#[test]
fn a_gpu_is_sent_a_pose_s_joints_and_not_its_vertices() {
    for engine in &mut engines([32, 32])[1..] {
        let mut actor = actor_of(engine, strip(Material::default()));
        actor.play("bend", 0.0).unwrap();
        let [.., still, moving] = [0.1, 0.1, 0.0, 0.1].map(|seconds| {
            actor.advance(seconds).unwrap();
            shown(engine, &mut actor);
            let stats = engine.stats().back_end;
            ["bytes_uploaded", "resources_created"].map(|name| stats.count(name).unwrap())
        });
        let is_gl = format!("{:?}", engine.description()).contains("OpenGL");
        assert!(is_gl || (moving, moving[1]) == (still, 0), "{moving:?} and {still:?}");
    }
}
