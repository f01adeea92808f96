//! glTF models: their forms, their faults and their movement.

use serde_json::{Value, json};
use twinlight::Scene;
use twinlight::import::Model;
use twinlight::model::Picture;

use crate::gltf_file::{GltfFile, SQUARE, UPRIGHT};
use crate::passes::{assert_pixels, draw_with, renderers, shade};
use crate::support::*;

const OBJECT: &str = "[[object]]\nmodel = 'model.gltf'\n";

fn scene(file: &GltfFile, keys: &str) -> Scene {
    let folder = Folder::new();
    file.save(folder.quarters("paint.png"));
    folder.scene(&format!("{FRONT_VIEW}{OBJECT}{keys}"))
}

fn picture(file: &GltfFile) -> Picture {
    draw(&scene(file, "scale = 2"), 0.0)
}

fn painted() -> GltfFile {
    let mut card = GltfFile::card();
    card.material()["pbrMetallicRoughness"] = json!({ "baseColorTexture": { "index": 0 } });
    card
}

#[test]
fn every_way_of_storing_a_card_gives_the_same_picture() {
    type Change = fn(&mut GltfFile);
    let forms: [(&str, Change); 10] = [
        ("plain", |_| {}),
        ("a fan", |card| (card.primitive()["mode"], card.primitive()["indices"]) = (json!(6), Value::Null)),
        ("a strip", |card| {
            card.primitive()["mode"] = json!(5);
            card.primitive()["indices"] = card.accessor(&[0, 1, 3, 2], 5121, (4, 1));
        }),
        ("a few of many vertices", |card| {
            card.attribute("POSITION", &[[[9.0; 3]; 4], SQUARE].concat())
                .attribute("NORMAL", &[[0.0, 0.0, 1.0]; 8])
                .attribute("TEXCOORD_0", &[[[0.0; 2]; 4], UPRIGHT].concat());
            card.primitive()["indices"] = card.accessor(&[4, 5, 6, 4, 6, 7], 5121, (6, 1));
        }),
        ("extras of any kind", |card| (card.json["extras"], card.material()["extras"]) = (json!("a"), json!([1, 2]))),
        ("whole numbers with a point", |card| card.json["accessors"][0]["count"] = json!(4.0)),
        ("quantized", |card| {
            let bytes = SQUARE.map(|corner| corner.map(|number| (number * 127.0) as i8 as u8));
            card.primitive()["attributes"] =
                json!({ "POSITION": card.accessor(bytes.as_flattened(), 5120, (4, 3)), "TEXCOORD_0": 2 });
            card.json["accessors"][4]["normalized"] = json!(true);
        }),
        ("sparse, with no view", |card| {
            let indices = json!({ "bufferView": card.accessor(&[0, 1, 2, 3], 5121, (4, 1)), "componentType": 5121 });
            card.json["accessors"][0]["bufferView"] = Value::Null;
            card.json["accessors"][0]["sparse"] =
                json!({ "count": 4, "indices": indices, "values": { "bufferView": 0 } });
        }),
        ("a second, transformed uv set", |card| {
            card.attribute("TEXCOORD_0", &[[0.0; 2]; 4])
                .attribute("TEXCOORD_1", &UPRIGHT.map(|[u, v]| [u * 2.0 - 1.0, v]));
            let moved = json!({ "KHR_texture_transform": { "texCoord": 1, "scale": [0.5, 1], "offset": [0.5, 0] } });
            card.material()["pbrMetallicRoughness"]["baseColorTexture"]["extensions"] = moved;
        }),
        ("nested, mirrored nodes", |card| {
            card.json["nodes"] = json!([{ "children": [1], "scale": [1, 1, -2], "translation": [1, 0, 0] },
                { "mesh": 0, "translation": [-1, 0, 0], "scale": [1, 1, -1] }]);
            card.json["scenes"] = json!([{ "nodes": [1, 0] }, {}]);
        }),
    ];
    for (form, change) in forms {
        let mut card = painted();
        change(&mut card);
        assert_eq!(quarters(&picture(&card)), [RED, GREEN, BLUE, WHITE], "{form}");
    }
}

#[test]
fn a_chunk_of_another_kind_is_passed_over() {
    let mut bytes = [&GltfFile::card().to_glb()[..], b"\x04\0\0\0NOTEnote"].concat();
    let length = bytes.len() as u32;
    bytes[8..12].copy_from_slice(&length.to_le_bytes());
    assert_eq!(Folder::new().write("a.glb", bytes).succeed("info a.glb --json").json()["triangles"], 2);
}

#[test]
fn nodes_share_a_mesh_and_info_counts_each_copy() {
    let mut card = GltfFile::card();
    let folder = Folder::new();
    card.json["nodes"] =
        json!([{ "mesh": 0 }, { "mesh": 0, "translation": [5, 0, 0] }, { "mesh": 0, "translation": [0, 9, 0] }]);
    card.json["scenes"][0]["nodes"] = json!([0, 1]);
    let report = folder.write("two.glb", card.to_glb()).succeed("info two.glb --json").json();
    assert_eq!([&report["parts"], &report["triangles"]], [1, 4]);
    assert_eq!(report["bounds"], json!([[-1.0, -1.0, 0.0], [6.0, 1.0, 0.0]]));
}

#[test]
fn a_mask_cuts_at_its_own_threshold_and_colour_factors_are_linear() {
    let mut card = GltfFile::card();
    card.material()["pbrMetallicRoughness"] = json!({ "baseColorFactor": [0.2158, 0, 1, 0.4] });
    card.material()["alphaMode"] = json!("MASK");
    assert_eq!(quarters(&picture(&card))[0], BLACK);
    card.material()["alphaCutoff"] = json!(0.3);
    assert_eq!(quarters(&picture(&card))[0], [128, 0, 255, 255]);
}

#[test]
fn a_broken_file_is_refused_with_the_cause() {
    let faults = [
        ("/asset/version", json!("1.0"), "glTF 1.0"),
        ("/asset", json!({ "version": "1.1", "generator": {} }), "glTF 1.0"),
        ("/extensionsRequired", json!(["KHR_gaussian_splatting"]), "KHR_gaussian_splatting"),
        ("/nodes/0", json!({ "mesh": 0, "children": [0] }), "its own ancestor"),
        ("/nodes/0/mesh", json!(7), "no mesh 7"),
        ("/nodes/0/mesh", json!("first"), "model.gltf:"),
        ("/nodes/0", json!({}), "no faces"),
        ("/materials/0", json!({ "alphaMode": "mask" }), "`alphaMode` must be"),
        ("/accessors/0/count", json!(3), "index 3 is out of range"),
        ("/accessors/1/count", json!(u64::MAX), "accessor 1 runs past"),
        ("/accessors/1/type", json!("VEC2"), "accessor 1 has the wrong type"),
        ("/bufferViews/2/byteOffset", json!(u64::MAX), "view 2 runs past"),
    ];
    for (place, value, cause) in faults {
        let mut card = GltfFile::card();
        let folder = Folder::new();
        card.json["extensionsRequired"] = json!([]);
        *card.json.pointer_mut(place).unwrap() = value;
        card.save(&folder);
        let error = Model::load(folder.path("model.gltf")).unwrap_err().to_string();
        assert!(error.contains(cause) && error.contains("model.gltf"), "{place}: {error}");
    }
}

#[test]
fn a_missing_or_remote_image_is_one_warning() {
    let mut card = painted();
    let folder = Folder::new();
    card.json["images"][0]["uri"] = json!("https://example.invalid/paint.png");
    card.save(&folder);
    let ran = folder.succeed("info model.gltf --json");
    assert_eq!((ran.messages.lines().count(), &ran.json()["textures"]), (1, &json!(0)));
    assert!(ran.messages.contains("nothing is fetched"), "{}", ran.messages);
}

/// Its top edge follows joint 1, which the clip `lean` moves 1 to the right in 2 seconds.
fn skinned() -> GltfFile {
    let mut card = GltfFile::card();
    card.attribute(
        "WEIGHTS_0",
        &[[0.0, 2.0, 0.0, 0.0], [1.0, 0.0, 0.0, 0.0], [1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0]],
    );
    card.primitive()["attributes"]["JOINTS_0"] = card.accessor([[0, 1, 9, 9]; 4].as_flattened(), 5121, (4, 4));
    card.json["nodes"] = json!([{ "mesh": 0, "skin": 0, "translation": [50, 0, 0] }, { "children": [2] }, {}]);
    card.json["skins"] = json!([{ "joints": [1, 2] }]);
    card.clip("lean", 2, "translation", "LINEAR", &[[0.0; 3], [1.0, 0.0, 0.0]]);
    card
}

#[test]
fn a_skin_follows_its_joints_and_the_clip_loops() {
    let leaning = scene(&skinned(), "");
    assert!(leaning.is_animated());
    let rights = [0.0, 1.0, 5.0, -1.0, 2.0].map(|time| covered(&draw(&leaning, time))[2]);
    assert_eq!(rights, [30, 35, 35, 35, 30]);
    let resting = scene(&skinned(), "animation = false");
    assert_eq!((resting.is_animated(), covered(&draw(&resting, 1.0))), (false, [10, 10, 30, 30]));
}

#[test]
fn clips_are_chosen_by_name_or_index_and_interpolated_as_they_say() {
    let mut card = GltfFile::card();
    card.primitive()["targets"] = json!([{ "POSITION": card.floats(&[[0.0, 0.8, 0.0]; 4]) }]);
    card.clip("step", 0, "translation", "STEP", &[[0.5, 0.0, 0.0], [9.0; 3]]);
    let still = [0.0; 3];
    card.clip(
        "cubic",
        0,
        "translation",
        "CUBICSPLINE",
        &[still, still, [2.0, 0.0, 0.0], still, [1.0, 0.0, 0.0], still],
    );
    card.clip("morph", 0, "weights", "LINEAR", &[[0.0], [1.0]]);
    card.clip("turn", 0, "rotation", "LINEAR", &[[0.0, 0.0, 0.0, 1.0], [0.0, -0.866, 0.0, -0.5]]);
    let expected =
        [("0", [15, 10, 35, 30]), ("'cubic'", [20, 10, 40, 30]), ("2", [10, 6, 30, 26]), ("'turn'", [15, 10, 25, 30])];
    for (clip, expected) in expected {
        assert_eq!(covered(&draw(&scene(&card, &format!("animation = {clip}")), 1.0)), expected, "{clip}");
    }
    let folder = Folder::new();
    card.save(&folder);
    let error = Scene::from_text(folder.path("a.toml"), &format!("{OBJECT}animation = 'run'")).unwrap_err().to_string();
    assert!(error.contains("a.toml:3:13") && error.contains("2 `morph`"), "{error}");
}

#[test]
fn vertices_that_meet_at_rest_may_part() {
    let mut card = GltfFile::card();
    card.attribute("POSITION", &[SQUARE[0], SQUARE[1], SQUARE[2], SQUARE[2]]);
    card.primitive()["targets"] =
        json!([{ "POSITION": card.floats(&[[0.0; 3], [0.0; 3], [0.0; 3], [0.0, 2.0, 0.0]]) }]);
    card.json["nodes"][0]["weights"] = json!([1]);
    assert_eq!(picture(&card).pixels(), [WHITE; 1600]);
}

#[test]
fn a_hook_and_a_shadow_follow_a_skinned_pbr_surface() {
    let mut card = skinned();
    let folder = Folder::new();
    *card.material() = json!({});
    card.save(folder.write("lift.hlsl", "float3 Displace(float3 p, float3 n) { return p + n; }"));
    let light = "[[light]]\nkind = 'directional'\ndirection = [0, -0.5, -1]\nshadows = true\n";
    let wall = "[[object]]\nprimitive = 'quad'\nscale = 4\nshading = 'pbr'\n";
    let scene = folder.scene(&format!("{FRONT_VIEW}{light}{wall}{OBJECT}shader = 'lift.hlsl'"));
    let is_shaded = |time, x| draw(&scene, time).pixel(x, 31) == Some(BLACK);
    assert_eq!(
        [is_shaded(0.0, 10), is_shaded(0.0, 30), is_shaded(1.9, 10), is_shaded(1.9, 30)],
        [true, false, false, true]
    );
}

#[test]
fn a_vertex_of_no_triangle_has_a_normal_too() {
    let folder = Folder::new();
    let mut file = GltfFile::card();
    file.attribute("NORMAL", &[[0.0; 3]; 4]);
    file.primitive()["indices"] = file.accessor(&[0, 1, 2, 3], 5121, (4, 1));
    file.save(&folder);
    let model = Model::load(folder.path("model.gltf")).unwrap();
    assert!(model.parts()[0].0.vertices().iter().all(|vertex| vertex.normal.is_normalized()));
}

#[test]
fn a_mirrored_skin_keeps_its_front_and_its_normals() {
    let folder = Folder::new();
    let mut card = skinned();
    card.json["nodes"][1]["scale"] = json!([-1, 1, 1]);
    card.json["nodes"][1]["translation"] = json!([0.5, 0, 0]);
    card.material()["pbrMetallicRoughness"] = json!({ "baseColorTexture": { "index": 0 } });
    card.save(folder.quarters("paint.png").write("normal.hlsl", shade("return float4(f.normal, 1);")));
    assert_pixels(&folder, OBJECT, 0.0, &[([20, 15], GREEN), ([30, 15], RED), ([12, 15], BLACK)]);
    assert_pixels(&folder, &format!("{OBJECT}shader = 'normal.hlsl'"), 0.0, &[([25, 20], BLUE)]);
    assert_pixels(&folder, &format!("{OBJECT}rotation = [0, 180, 0]"), 0.0, &[([15, 20], BLACK)]);
}

#[test]
fn made_tangents_are_smooth_across_an_edge() {
    let folder = Folder::new();
    let mut card = GltfFile::card();
    // Each triangle by itself would have another tangent.
    card.attribute("TEXCOORD_0", &[[0.0, 0.0], [0.0, 1.0], [1.0, 1.0], [1.0, -1.0]]);
    *card.material() = json!({ "normalTexture": { "index": 0 } });
    folder.write("normal.hlsl", shade("return float4(f.normal * 0.5 + 0.5, 1);"));
    card.save(folder.image("paint.png", 1, &[[218, 128, 218, 255]]));
    let scene = folder.scene(&format!("{FRONT_VIEW}[environment]\n{OBJECT}scale = 2\nshader = 'normal.hlsl'"));
    for mut renderer in renderers() {
        let picture = draw_with(&mut renderer, &scene, 0.0);
        let [below, above] = [[19, 20], [20, 19]].map(|[x, y]| picture.pixel(x, y).unwrap());
        assert!(below.iter().zip(above).all(|(a, b)| a.abs_diff(b) <= 3), "{below:?} beside {above:?}");
        assert!(below[0] > 200 && below[1].abs_diff(128) > 10, "{below:?}");
    }
}

#[test]
fn primitives_share_a_mesh_unless_their_materials_need_other_vertices() {
    let folder = Folder::new();
    let mut card = GltfFile::card();
    let shifted = json!({ "index": 0, "extensions": { "KHR_texture_transform": { "offset": [0.5, 0] } } });
    let materials = [json!({}), json!({ "metallicFactor": 0 }), json!({ "baseColorTexture": shifted })];
    card.json["materials"] = materials.map(|metal| json!({ "pbrMetallicRoughness": metal })).into_iter().collect();
    let mut primitives = [0, 1, 2].map(|_| card.primitive().clone());
    primitives.iter_mut().zip(0..).for_each(|(primitive, index)| primitive["material"] = json!(index));
    card.json["meshes"][0]["primitives"] = json!(primitives);
    card.save(folder.quarters("paint.png"));
    let model = Model::load(folder.path("model.gltf")).unwrap();
    let [(metal, first), (plastic, second), (shifted, _)] = model.parts() else { panic!("{model:?}") };
    assert!(metal.id() == plastic.id() && metal.id() != shifted.id());
    assert_eq!([first.pbr.metallic, second.pbr.metallic], [1.0, 0.0]);
}
