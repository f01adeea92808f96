//! An actor's nodes: their tree, looks and places.

use super::*;

const SPOTS: [(u32, u32); 3] = [(8, 16), (24, 16), (24, 8)];

fn colors(picture: &Picture) -> [Option<[u8; 4]>; 3] {
    SPOTS.map(|(x, y)| picture.pixel(x, y))
}

fn picked(engine: &Engine) -> [Option<(u32, Option<usize>)>; 3] {
    SPOTS.map(|(x, y)| engine.pick(vec2(x as f32, y as f32)).map(|hit| (hit.id, hit.node)))
}

#[test]
fn nodes_are_listed_with_their_parents() {
    let actor = actor_of(&mut software([8, 8]), assembly());
    let listed = Vec::from_iter(actor.nodes().map(|node| (node.name, node.parent, node.has_mesh)));
    let expected = [("root", None, false), ("left", Some(0), true), ("right", Some(0), true), ("top", Some(2), true)];
    assert_eq!(listed, expected);
    assert_eq!(actor.node("top").unwrap(), actor.node(3).unwrap());
}

#[test]
fn a_look_passes_down_the_tree_and_to_no_other_actor() {
    for mut engine in engines([32, 32]) {
        let mut actor = actor_of(&mut engine, assembly());
        let mut other = actor.clone();
        let cyan = engine.add_material(Material { color: GREEN + Vec4::Z, ..Material::default() });
        actor.set_material("right", cyan).unwrap();
        actor.set_tint("top", BLUE).unwrap();
        actor.set_id("right", 7).unwrap();
        assert_eq!(colors(&shown(&mut engine, &mut actor)), [RED, GREEN + Vec4::Z, BLUE].map(bytes));
        assert_eq!(picked(&engine), [(0, Some(1)), (7, Some(2)), (7, Some(3))].map(Some));

        actor.set_visible("right", false).unwrap();
        assert_eq!(colors(&shown(&mut engine, &mut actor)), [bytes(RED), Some(BLACK), Some(BLACK)]);
        assert_eq!(picked(&engine), [Some((0, Some(1))), None, None]);
        assert_eq!(actor.bounds().unwrap(), Bounds { min: vec3(-1.5, -0.5, 0.0), max: vec3(-0.5, 0.5, 0.0) });

        let untouched = shown(&mut engine, &mut other);
        assert_eq!(colors(&untouched), [RED, GREEN, Vec4::ONE].map(bytes));
        assert_eq!(draw(&mut engine, |canvas| canvas.draw(actor.object, Affine3::IDENTITY)).unwrap(), untouched);
        assert_eq!(picked(&engine), [1, 2, 3].map(|node| Some((0, Some(node)))));
    }
}

#[test]
fn a_transform_replaces_the_clip_s_and_an_offset_adds_to_it() {
    let mut engine = software([32, 32]);
    let mut actor = actor_of(&mut engine, assembly());
    actor.play("grow", 0.0).unwrap();
    actor.set_offset("right", at(-1.0, 0.0, 0.0)).unwrap();
    assert_eq!(actor.model_transform("top").unwrap().translation, vec3(-1.0, 2.0, 0.0));
    actor.set_transform("right", at(2.0, -1.0, 0.0)).unwrap();
    assert_eq!(actor.transform("right").unwrap(), at(2.0, -1.0, 0.0));
    assert_eq!(colors(&shown(&mut engine, &mut actor)), [bytes(RED), bytes(Vec4::ONE), Some(BLACK)]);
    actor.set_transform("right", None).unwrap();
    actor.set_offset("right", None).unwrap();
    assert_eq!(actor.model_transform("top").unwrap().translation, vec3(1.0, 2.0, 0.0));
}

#[test]
fn a_hook_goes_over_a_model_s_own_materials() {
    for mut engine in engines([32, 32]) {
        let mut actor = actor_of(&mut engine, assembly());
        let shader = engine.add_shader("add.hlsl", "float4 more; float4 Shade(Fragment f) { return f.base + more; }");
        let material = engine.add_shader_material(shader.unwrap()).unwrap();
        engine.set_uniform(material, "more", Vec4::Z).unwrap();
        actor.object.material = Some(material);
        assert_eq!(colors(&shown(&mut engine, &mut actor)), [RED + Vec4::Z, GREEN + Vec4::Z, Vec4::ONE].map(bytes));
        assert_refused(engine.update_material(material, |_| {}), "each mesh's own");
    }
}

#[test]
fn a_mesh_with_no_nodes_is_an_actor_of_one_until_it_is_updated() {
    let mut engine = software([32, 32]);
    let quad = engine.add_primitive(Primitive::Quad).unwrap();
    let mut actor = engine.actor(quad).unwrap();
    actor.set_transform(0, at(-1.0, 0.0, 0.0)).unwrap();
    assert_eq!(colors(&shown(&mut engine, &mut actor)), [bytes(Vec4::ONE), Some(BLACK), Some(BLACK)]);
    engine.update_mesh(quad, &MeshData::default()).unwrap();
    assert_refused(draw(&mut engine, |canvas| canvas.draw_actor(&mut actor, Affine3::IDENTITY)), "updated since");
}

#[test]
fn bad_names_numbers_and_handles_are_errors_that_say_so() {
    let mut engine = software([8, 8]);
    let mut actor = actor_of(&mut engine, assembly());
    assert_refused(actor.set_visible("lfet", false), "no node `lfet`; it has 0 `root`, 1 `left`");
    assert_refused(actor.model_transform(4), "no node 4");
    assert_refused(actor.set_tint(0, Vec4::NAN), "a finite `tint`");
    assert_refused(actor.set_offset(0, Affine3::NAN), "a finite transform");
    let mut refuse = |actor: &mut Actor, transform, words| {
        assert_refused(draw(&mut engine, |canvas| canvas.draw_actor(actor, transform)), words);
    };
    refuse(&mut actor, Affine3::NAN, "a finite transform");
    refuse(&mut Actor::default(), Affine3::IDENTITY, "the mesh handle is empty");
    actor.set_material("top", MaterialId::default()).unwrap();
    refuse(&mut actor, Affine3::IDENTITY, "the material handle is empty");
}

#[test]
fn a_builder_refuses_what_does_not_fit() {
    let mut builder = assembly();
    assert_refused(builder.add_node("orphan", 9, Affine3::IDENTITY), "there is no node 9");
    assert_refused(builder.add_skin(0, &[]), "must first be given a mesh");
    assert_refused(builder.add_skin(1, &[[(0, 1.0); 4]; 3]), "4 positions but 3 vertices");
    assert_refused(builder.add_skin(1, &[[(9, 1.0); 4]; 4]), "there is no node 9");
    assert_refused(builder.add_skin(1, &[[(0, f32::NAN); 4]; 4]), "finite weights");
    assert_refused(builder.add_morph(1, "bulge", &[Vec3::NAN; 4], &[]), "finite offsets");
    assert_refused(builder.add_keys("a", 1, &[1.0, 0.0], Keys::Scale(&[Vec3::ONE; 2])), "times that rise");
    assert_refused(builder.add_keys("a", 1, &[0.0], Keys::Morphs(&[1.0])), "a value for each time");
    assert!(builder.build().unwrap().clip_names().eq(["up", "down", "grow"]));
    assert_refused(ModelBuilder::default().build(), "no faces");
}
