//! Models, images and fonts from bytes and from other threads.

use base64::Engine as _;
use serde_json::json;

use super::*;

const OBJ: &str = "v -1 -1 0\nv 1 -1 0\nv 0 1 0\nf 1 2 3\n";
const PLY: &str = "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n\
    element face 1\nproperty list uchar int vertex_indices\nend_header\n-1 -1 0\n1 -1 0\n0 1 0\n3 0 1 2\n";
const STL: &str = "solid\nfacet normal 0 0 1\nouter loop\nvertex -1 -1 0\nvertex 1 -1 0\nvertex 0 1 0\nendloop\n\
    endfacet\nendsolid\n";
const BROWN: [u8; 4] = [160, 100, 40, 255];

fn png() -> Vec<u8> {
    let mut engine = software([2, 2]);
    let mut fill = |engine: &mut Engine| {
        engine.canvas(&View { background: BROWN, ..View::default() });
        Ok(())
    };
    let file = tempfile::Builder::new().suffix(".png").tempfile().unwrap().into_temp_path();
    engine.step(&mut fill).unwrap().save(&file).unwrap();
    std::fs::read(file).unwrap()
}

/// A triangle with a texture, a factor and vertex colours, and no normals. Its morph leans it, as its clip does.
fn gltf() -> Vec<u8> {
    let uri = |bytes: &[u8]| format!("data:;base64,{}", base64::engine::general_purpose::STANDARD.encode(bytes));
    let vectors = [-1.0, -1.0, 0.0, 1.0, -1.0, 0.0, 0.0, 1.0, 0.0].into_iter().chain([0.7; 9]).chain([0.0; 6]);
    let bytes = Vec::from_iter(vectors.chain([1.0, 0.0, -2.0, 0.0, 1.0]).flat_map(f32::to_le_bytes));
    let accessor = |at: u32, count, kind| json!({ "bufferView": 0, "byteOffset": at * 36, "count": count, "type": kind, "componentType": 5126 });
    let primitive =
        json!({ "attributes": { "POSITION": 0, "COLOR_0": 1 }, "targets": [{ "POSITION": 2 }], "material": 0 });
    let surface =
        json!({ "baseColorTexture": { "index": 0 }, "baseColorFactor": [0.8, 0.6, 1, 1], "metallicFactor": 0 });
    let channel = json!({ "sampler": 0, "target": { "node": 0, "path": "weights" } });
    let file = json!({
        "asset": { "version": "2.0" },
        "buffers": [{ "uri": uri(&bytes), "byteLength": bytes.len() }],
        "bufferViews": [{ "buffer": 0, "byteLength": bytes.len() }],
        "accessors": [accessor(0, 3, "VEC3"), accessor(1, 3, "VEC3"), accessor(2, 3, "VEC3"), accessor(3, 2, "SCALAR")],
        "images": [{ "uri": uri(&png()) }],
        "textures": [{ "source": 0 }],
        "materials": [{ "pbrMetallicRoughness": surface }],
        "meshes": [{ "primitives": [primitive], "extras": { "targetNames": ["lean"] } }],
        "nodes": [{ "name": "sail", "mesh": 0 }],
        "animations": [{ "name": "gust", "channels": [channel], "samplers": [{ "input": 3, "output": 3 }] }],
    });
    file.to_string().into_bytes()
}

fn lit(engine: &mut Engine, mut fill: impl FnMut(&mut Canvas<'_>) -> Result) -> Picture {
    engine.step(&mut |engine: &mut Engine| fill(&mut engine.canvas(&View::default()))).unwrap().clone()
}

#[test]
fn each_format_from_bytes_on_another_thread_draws_as_its_file_does_in_any_engine() {
    let folder = tempfile::tempdir().unwrap();
    let files = [("a.obj", OBJ.into()), ("a.ply", PLY.into()), ("a.stl", STL.into()), ("a.gltf", gltf())];
    for (name, bytes) in files {
        let path = folder.path().join(name);
        std::fs::write(&path, &bytes).unwrap();
        let model = std::thread::spawn(move || Model::from_bytes(name, &bytes)).join().unwrap().unwrap();
        for linear in [false, true] {
            let mut engine = Engine::new(Config { linear, ..config([16, 16], Backend::Software) });
            let other_way = model.clone().with_linear_colors(!linear).unwrap();
            let meshes = [engine.load_mesh(&path), engine.add_model(model.clone()), engine.add_model(other_way)];
            let pictures =
                meshes.map(Result::unwrap).map(|mesh| lit(&mut engine, |it| it.draw(mesh, Affine3::IDENTITY)));
            assert_ne!(pictures[0].pixel(8, 8), pictures[0].pixel(0, 0));
            assert!(pictures.iter().all(|picture| distance(picture, &pictures[0]) == 0), "{name}, linear: {linear}");
        }
    }
}

#[test]
fn a_texture_from_a_model_or_from_bytes_keeps_its_colour_in_a_linear_engine() {
    let mut engine = Engine::new(Config { linear: true, ..config([32, 32], Backend::Software) });
    let quad = engine.add_primitive(Primitive::Quad).unwrap();
    let texture = Model::from_bytes("a.gltf", &gltf()).unwrap().parts()[0].1.texture.clone();
    let mut builder = ModelBuilder::default();
    let node = builder.add_node("card", None, Affine3::IDENTITY).unwrap();
    builder.add_primitive(node, Primitive::Quad, Material { texture: texture.clone(), ..Material::default() }).unwrap();
    let mut built = actor_of(&mut engine, builder);
    assert_eq!(shown(&mut engine, &mut built).pixel(16, 16), Some(BROWN));
    let materials = [texture, None].map(|texture| engine.add_material(Material { texture, ..Material::default() }));
    let decoded = engine.add_texture_from_bytes("brown", &png()).unwrap();
    engine.set_texture(materials[1], decoded).unwrap();
    for material in materials {
        let picture = draw(&mut engine, |canvas| canvas.draw((quad, material), Affine3::IDENTITY)).unwrap();
        assert_eq!(picture.pixel(16, 16), Some(BROWN));
    }
}

#[test]
fn an_actor_draws_what_a_scene_does_at_the_same_time() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.gltf"), gltf()).unwrap();
    let text = "camera = { position = [0, 0, 4], target = [0, 0, 0] }\nobject = [{ model = 'a.gltf', animation = 'gust' }]\n\
        light = [{ kind = 'directional', direction = [0, -1, -0.3] }]\nrender = { size = [24, 24], background = '#000000' }";
    let scene = Scene::from_text(folder.path().join("a.toml"), text).unwrap();
    let expected = scene.render(0.5, &Options { backend: Backend::Software, ..scene.options() }).unwrap();
    assert_ne!(expected.pixel(12, 14), Some(BLACK));
    for mut engine in engines([24, 24]) {
        let mesh = engine.load_mesh(folder.path().join("a.gltf")).unwrap();
        let mut actor = engine.actor(mesh).unwrap();
        actor.play("gust", 0.0).unwrap().time = 0.5;
        assert_eq!(actor.morph("sail", "lean").unwrap(), 0.5);
        let lights = &[Light { direction: vec3(0.0, -1.0, -0.3), ..Light::new(LightKind::Directional) }];
        let camera = Camera { position: Vec3::Z * 4.0, ..Camera::default() };
        let view = View { lights, background: BLACK, ..View::new(camera) };
        let mut app = |engine: &mut Engine| engine.canvas(&view).draw_actor(&mut actor, Affine3::IDENTITY);
        assert!(distance(engine.step(&mut app).unwrap(), &expected) <= 2);
    }
}

#[test]
fn a_scene_s_crowd_is_drawn_as_one_of_it_is() {
    // With no normals each corner is a vertex, so empty triangles make two copies too many to be measured.
    let mut file: serde_json::Value = serde_json::from_slice(&gltf()).unwrap();
    let count = 18_000;
    let indices = base64::engine::general_purpose::STANDARD.encode([&[0, 1, 2][..], &vec![0; count - 3]].concat());
    let mut add = |list: &str, item| file[list].as_array_mut().unwrap().push(item);
    add("buffers", json!({ "uri": format!("data:;base64,{indices}"), "byteLength": count }));
    add("bufferViews", json!({ "buffer": 1, "byteLength": count }));
    add("accessors", json!({ "bufferView": 1, "count": count, "type": "SCALAR", "componentType": 5121 }));
    file["meshes"][0]["primitives"][0]["indices"] = json!(4);
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.gltf"), file.to_string()).unwrap();
    let [one, crowd] = [1, 2].map(|copies| {
        let objects = "[[object]]\nmodel = 'a.gltf'\nanimation = 'gust'\n".repeat(copies);
        Scene::from_text(folder.path().join("a.toml"), &format!("render.size = [24, 24]\n{objects}")).unwrap()
    });
    let exact = one.bounds(0.5);
    assert_eq!(crowd.bounds(0.5), exact);
    let mut frame = twinlight::frame::Frame::default();
    crowd.build_frame(&mut frame, &Moment::at(0.5));
    let loose = frame.bounds();
    assert!(loose != exact && loose.union(exact) == loose, "{loose:?} and {exact:?}");
    let options = Options { backend: Backend::Software, ..one.options() };
    let picture = one.render(0.5, &options).unwrap();
    assert_ne!(picture.pixel(12, 12), picture.pixel(0, 0));
    assert_eq!(crowd.render(0.5, &options).unwrap(), picture);
}

#[test]
fn a_scene_s_mesh_from_slices_with_no_normals_is_sharp_at_a_crease() {
    let positions = &[vec3(0.0, -2.0, 1.0), vec3(0.0, 2.0, 1.0), vec3(-2.0, 0.0, -1.0), vec3(2.0, 0.0, -1.0)];
    let ridge = MeshData { positions, colors: &[RED; 4], triangles: &[[0, 1, 2], [0, 3, 1]], ..MeshData::default() };
    let loader = twinlight::headless::Loader::default();
    loader.add_mesh("ridge.toml", "ridge.obj", &ridge).unwrap();
    let text = "render.size = [32, 32]\ncamera = { position = [0, 0, 5], target = [0, 0, 0] }\n\
        light = [{ kind = 'directional', direction = [-1, 0, -1] }]\nobject = [{ model = 'ridge.obj' }]";
    let subject = loader.open_text("ridge.toml", text).unwrap();
    let picture = subject.scene().render(0.0, &Options { backend: Backend::Software, ..Options::default() }).unwrap();
    assert_eq!([15, 16].map(|x| picture.pixel(x, 16)), [Some(BLACK), bytes(RED)]);
}

#[test]
fn a_font_and_an_environment_come_from_bytes() {
    let mut engine = software([8, 8]);
    let font = engine.add_font_from_bytes("Ubuntu", epaint_default_fonts::UBUNTU_LIGHT).unwrap();
    let widths =
        [None, Some(font)].map(|font| engine.measure_text("iiii", &Text { font, ..Text::default() }).unwrap().x);
    assert!(widths[1] < widths[0] * 0.6, "{widths:?}");
    engine.set_environment(Some(Environment::from_bytes("sky", &png(), true).unwrap()));
    let [red, green, blue, _] = lit(&mut engine, |_| Ok(())).pixel(4, 4).unwrap();
    assert!(red > green + 30 && green > blue + 30, "{red} {green} {blue}");
}

#[test]
fn bad_bytes_are_errors_that_give_their_name() {
    let mut engine = software([8, 8]);
    assert_refused(Model::from_bytes("cut.gltf", &gltf()[..99]), "cut.gltf");
    assert_refused(Model::from_bytes("none.glb", &[]), "empty");
    assert_refused(Model::from_bytes("unnamed", OBJ.as_bytes()), "must end in");
    assert_refused(engine.add_texture_from_bytes("logo", OBJ.as_bytes()), "logo");
    assert_refused(engine.add_font_from_bytes("serif", OBJ.as_bytes()), "serif");
}
