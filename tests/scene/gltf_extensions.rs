//! glTF's compression, lights, cameras, variants, instances and hidden nodes.

use std::path::Path;

use serde_json::json;
use twinlight::Scene;
use twinlight::import::Model;

use crate::gltf_file::GltfFile;
use crate::passes::on_each_back_end;
use crate::support::{BLACK, FRONT_VIEW, Folder, GREEN, RED, WHITE, covered, draw, quarters};

const OBJECT: &str = "[[object]]\nmodel = 'model.gltf'\n";

fn saved(file: &GltfFile) -> Folder {
    let folder = Folder::new();
    file.save(&folder);
    folder
}

/// A matt white card, and a light on a node 1 in front of it.
fn lit_card(light: serde_json::Value) -> GltfFile {
    let mut file = GltfFile::card();
    *file.material() = json!({ "pbrMetallicRoughness": { "metallicFactor": 0 }, "extensions": { "KHR_materials_specular": { "specularFactor": 0 } } });
    file.json["extensions"] = json!({ "KHR_lights_punctual": { "lights": [light] } });
    file.json["nodes"] = json!([{ "mesh": 0, "children": [1] }, { "translation": [0, 0, 1], "extensions": { "KHR_lights_punctual": { "light": 0 } } }]);
    file
}

#[test]
fn a_compressed_model_looks_as_the_plain_one_does() {
    let samples = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/scene/samples");
    let of = |name: &str| {
        let text = format!("{FRONT_VIEW}[[object]]\nmodel = '{name}'\nshading = 'unlit'");
        draw(&Scene::from_text(samples.join("scene.toml"), &text).unwrap(), 0.0)
    };
    let plain = of("dome.glb");
    assert!(quarters(&plain).iter().all(|&pixel| pixel != BLACK));
    for name in ["draco.glb", "meshopt.glb"] {
        let packed = of(name);
        let pairs = plain.pixels().as_flattened().iter().zip(packed.pixels().as_flattened());
        assert!(pairs.map(|(a, b)| a.abs_diff(*b)).max() <= Some(3), "{name}");
    }
}

#[test]
fn both_kinds_of_basis_image_are_read() {
    for name in ["etc1s", "uastc"] {
        let mut file = GltfFile::card();
        file.material()["pbrMetallicRoughness"] = json!({ "baseColorTexture": { "index": 0 } });
        file.json["textures"] = json!([{ "extensions": { "KHR_texture_basisu": { "source": 0 } } }]);
        file.json["images"] = json!([{ "uri": "paint.ktx2" }]);
        file.json["extensionsRequired"] = json!(["KHR_texture_basisu"]);
        let folder = saved(&file);
        std::fs::copy(
            format!("{}/tests/scene/samples/paint.{name}.ktx2", env!("CARGO_MANIFEST_DIR")),
            folder.path("paint.ktx2"),
        )
        .unwrap();
        let found = quarters(&folder.draw(&format!("{OBJECT}scale = 2")));
        let pairs = found.as_flattened().iter().zip([RED, GREEN, [0, 0, 255, 255], WHITE].into_iter().flatten());
        assert!(pairs.map(|(a, b)| a.abs_diff(b)).max() <= Some(12), "{name}: {found:?}");
    }
}

#[test]
fn a_lamp_fades_with_the_square_of_the_distance_at_any_scale() {
    let folder = saved(&lit_card(json!({ "type": "point", "intensity": std::f32::consts::PI / 2.0 })));
    for (scale, aside) in [(1, 27), (2, 35)] {
        let scene = folder.scene(&format!("{FRONT_VIEW}render.color_space = 'linear'\n{OBJECT}scale = {scale}"));
        // Three quarters aside, the light is 1.25 away and slants by 0.8.
        let check = |picture: &twinlight::model::Picture| {
            let [middle, side] = [20, aside].map(|x| picture.pixel(x, 20).unwrap()[0]);
            assert!(middle.abs_diff(187) <= 1 && side.abs_diff(137) <= 2, "{middle} and {side}");
        };
        on_each_back_end(&scene, check);
        scene.bake().unwrap().save(folder.path("scene.twl")).unwrap();
        check(&draw(&Scene::open(folder.path("scene.twl")).unwrap(), 0.0));
    }
}

#[test]
fn a_spot_follows_its_node_and_real_candelas_do_not_turn_the_picture_white() {
    let mut file = lit_card(json!({ "type": "spot", "intensity": 54351, "spot": { "outerConeAngle": 0.3 } }));
    file.clip("sweep", 1, "translation", "LINEAR", &[[-0.5, 0.0, 1.0], [1.5, 0.0, 1.0]]);
    let folder = saved(&file);
    let scene = folder.scene(&format!("{FRONT_VIEW}{OBJECT}"));
    assert_eq!([0.0, 1.0].map(|time| covered(&draw(&scene, time))), [[12, 17, 18, 23], [22, 17, 28, 23]]);
    assert!(folder.draw(&format!("{OBJECT}tint = [0.2, 0.2, 0.2]")).pixel(13, 20).unwrap()[0] < 255);
    assert_eq!(folder.draw(&format!("{OBJECT}tint = [0.2, 0.2, 0.2]\nlights = 1")).pixel(13, 20), Some(WHITE));
    assert_eq!(covered(&folder.draw(&format!("{OBJECT}lights = 0"))), [10, 10, 30, 30]);
}

#[test]
fn a_spot_that_points_away_dims_no_other_light() {
    let mut file = lit_card(json!({ "type": "point" }));
    let alone = saved(&file).draw(OBJECT);
    file.json["extensions"]["KHR_lights_punctual"]["lights"] =
        json!([{ "type": "point" }, { "type": "spot", "intensity": 50000 }]);
    file.json["nodes"][0]["children"] = json!([1, 2]);
    let behind = json!({ "translation": [0, 0, -1], "extensions": { "KHR_lights_punctual": { "light": 1 } } });
    file.json["nodes"].as_array_mut().unwrap().push(behind);
    assert_eq!(saved(&file).draw(OBJECT).pixel(20, 20), alone.pixel(20, 20));
}

#[test]
fn what_a_board_or_a_crowd_of_lights_leaves_out_is_named_by_its_model() {
    let folder = saved(&lit_card(json!({ "type": "point" })));
    folder.write("scene.toml", format!("{FRONT_VIEW}{OBJECT}repeat = {{ count = [40, 1, 1], step = [2, 0, 0] }}"));
    assert!(folder.succeed("render scene.toml -o out.png").messages.contains("left out: lights of object 1\n"));
    assert!(
        folder.succeed("render scene.toml -o out.png --target mcu").messages.contains("the model's own are left out")
    );
}

#[test]
fn a_camera_is_chosen_by_name_or_number_and_follows_its_clip() {
    let mut file = GltfFile::card();
    file.json["cameras"] = json!([
        { "type": "perspective", "perspective": { "yfov": std::f32::consts::FRAC_PI_2, "znear": 0 } },
        { "type": "orthographic", "orthographic": { "xmag": 4, "ymag": 4, "znear": 0, "zfar": 9 } },
    ]);
    file.json["nodes"] = json!([{ "mesh": 0, "children": [1, 2] }, { "name": "Plan", "camera": 1, "translation": [2, 0, 2] }, { "camera": 0 }]);
    file.clip("dolly", 2, "translation", "LINEAR", &[[0.0, 0.0, 2.0], [0.0, 0.0, 6.0]]);
    let folder = saved(&file);
    let from =
        |name: &str| format!("render.size = [40, 40]\ncamera.from = {name}\n{OBJECT}scale = 3\nposition = [5, 0, 0]");
    assert_eq!(covered(&draw(&folder.scene(&from("'Plan'")), 0.0)), [5, 15, 15, 25]);
    assert_eq!(
        [0.0, 1.0].map(|time| covered(&draw(&folder.scene(&from("0")), time))),
        [[10, 10, 30, 30], [15, 15, 25, 25]]
    );
    let error = Scene::from_text(folder.path("scene.toml"), &from("'Side'")).unwrap_err().to_string();
    assert!(error.contains("no camera `Side`; it has 0 ``, 1 `Plan`") && error.contains(":2:"), "{error}");

    folder.succeed("render model.gltf --camera Plan --size 40x40 -o out.png");
    assert_eq!(covered(&folder.picture("out.png")), [5, 15, 15, 25]);
    assert_eq!(folder.succeed("info model.gltf --json").json()["cameras"], json!(["", "Plan"]));
}

#[test]
fn each_object_has_its_own_variant() {
    let mut file = GltfFile::card();
    let unlit = |color: [u8; 4]| json!({ "pbrMetallicRoughness": { "baseColorFactor": color.map(|it| it / 255) }, "extensions": { "KHR_materials_unlit": {} } });
    file.json["materials"] = json!([unlit(WHITE), unlit(RED), unlit(GREEN)]);
    file.json["extensions"] =
        json!({ "KHR_materials_variants": { "variants": [{ "name": "ruby" }, { "name": "jade" }] } });
    let mappings = json!([{ "material": 2, "variants": [1] }, { "material": 1, "variants": [0] }]);
    file.primitive()["extensions"] = json!({ "KHR_materials_variants": { "mappings": mappings } });
    let folder = saved(&file);
    let objects = [("-1, 1", "variant = 'jade'"), ("1, 1", "variant = 0"), ("-1, -1", "")];
    let text = String::from_iter(objects.map(|(place, key)| format!("{OBJECT}position = [{place}, 0]\n{key}\n")));
    assert_eq!(quarters(&folder.draw(&text)), [GREEN, RED, WHITE, BLACK]);

    folder.succeed("render model.gltf --variant ruby --size 40x40 -o out.png");
    assert_eq!(folder.picture("out.png").pixel(20, 20), Some(RED));
    assert!(folder.run("render model.gltf --variant opal -o out.png").messages.contains("it has 0 `ruby`, 1 `jade`"));
    assert!(folder.run("render --variant opal -o out.png").messages.contains("no model here has any"));
}

#[test]
fn instances_stand_in_their_nodes_space_and_a_hidden_node_hides_its_children() {
    let mut file = GltfFile::card();
    let attributes = json!({ "TRANSLATION": file.floats(&[[-1.0, 0.0, 0.0], [1.0, 0.0, 0.0]]), "SCALE": file.floats(&[[0.5; 3]; 2]) });
    file.json["scenes"] = json!([{ "nodes": [0, 1] }]);
    file.json["nodes"] = json!([
        { "mesh": 0, "translation": [0, 1, 0], "extensions": { "EXT_mesh_gpu_instancing": { "attributes": attributes } } },
        { "children": [2], "extensions": { "KHR_node_visibility": { "visible": false } } },
        { "mesh": 0, "scale": [2, 2, 2] },
    ]);
    let folder = saved(&file);
    assert_eq!(quarters(&folder.draw(OBJECT)), [WHITE, WHITE, BLACK, BLACK]);
    assert_eq!(Model::load(folder.path("model.gltf")).unwrap().placed().len(), 2);
}

#[test]
fn an_extension_that_is_ignored_is_named_if_it_could_show() {
    let mut file = GltfFile::card();
    file.json["extensionsUsed"] = json!(["KHR_xmp_json_ld", "KHR_materials_diffuse_transmission"]);
    file.json["extensionsRequired"] = json!(["KHR_xmp_json_ld"]);
    let messages = saved(&file).succeed("info model.gltf").messages;
    assert!(messages.contains("KHR_materials_diffuse_transmission") && !messages.contains("xmp"), "{messages}");
}
