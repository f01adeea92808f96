//! `twinlight test` on models and hooks that have no scene file.

use serde_json::json;
use twinlight::glam::DVec3;

use crate::gltf_file::GltfFile;
use crate::outputs::brick;
use crate::suite::{fail, scene, tested};
use crate::support::Folder;

fn brick_of(scale: f64) -> String {
    brick([DVec3::ZERO, DVec3::new(2.0, 1.0, 0.5) * scale])
}

#[test]
fn a_model_that_grew_fails_until_it_is_accepted() {
    let folder = Folder::new();
    fail(folder.write("a.obj", brick_of(1.0)), "test a.obj --size 24x24", &["no stored picture"]);
    folder.succeed("test a.obj --size 24x24 --accept");
    assert_eq!(folder.names(), ["a.obj", "a.obj.expected.png"]);
    assert_eq!(folder.picture("a.obj.expected.png").size(), [96, 72]);
    folder.succeed("test .");
    fail(folder.write("a.obj", brick_of(128.0)), "test . --size 24x24", &["128.0000 times as large"]);
    folder.succeed("test . --size 24x24 --accept");
    assert!(folder.succeed("test . --size 24x24").output.contains("1 passed"));
}

#[test]
fn a_failure_names_the_nodes_that_changed_or_went() {
    let folder = Folder::new();
    let write = |lid_height: f32, shown: &[usize]| {
        let mut file = GltfFile::card();
        let node = |name: &str, at: [f32; 3]| json!({ "mesh": 0, "name": name, "translation": at });
        file.json["nodes"] =
            json!([node("hull", [-3.0, 0.0, 0.0]), node("lid", [0.0, lid_height, 0.0]), node("mast", [3.0, 0.0, 0.0])]);
        file.json["scenes"][0]["nodes"] = json!(shown);
        file.material()["doubleSided"] = true.into();
        folder.quarters("paint.png").write("ship.glb", file.to_glb());
    };
    write(0.0, &[0, 1, 2]);
    folder.succeed("test ship.glb --size 48x48 --accept");
    write(0.5, &[0, 1, 2]);
    fail(&folder, "test . --size 48x48", &["differ in: colour, depth, normals", "changed: `lid`"]);
    write(0.0, &[0, 1]);
    fail(&folder, "test . --size 48x48", &["no longer seen: `mast`"]);
}

#[test]
fn a_folder_takes_its_other_models_and_hooks_only_if_asked() {
    let folder = Folder::new();
    folder.write("a.toml", scene("")).write("b.obj", brick_of(1.0)).write("c.obj", brick_of(1.0));
    folder.write("d.hlsl", "float4 Shade(Fragment f) { return float4(f.normal, 1); }");
    // These two pictures are not the models' own.
    folder.quarters("b.obj.expected.png").write("c.obj.toml", scene(""));
    folder.succeed("test . --accept");
    assert_eq!(tested(&folder.succeed("test .").output), ["a.toml", "c.obj.toml"]);
    fail(&folder, "test . --assets --size 40x40", &["records no cameras", "d.hlsl.expected.png is missing"]);
    folder.succeed("test . --assets --size 40x40 --accept");
    assert_eq!(tested(&folder.succeed("test . --size 40x40").output), ["a.toml", "b.obj", "c.obj.toml", "d.hlsl"]);
    fail(folder.write("b.obj.expected.png", "damaged"), "test . --size 40x40", &["b.obj ... FAILED"]);
}

#[test]
fn nothing_is_stored_for_an_asset_that_shows_nothing_or_lacks_a_file() {
    let folder = Folder::new();
    folder.write("flat.obj", "v 0 0 0\nv 1 0 0\nv 2 0 0\nf 1 2 3\n");
    folder.write("bare.obj", format!("mtllib gone.mtl\nusemtl a\n{}", brick_of(1.0)));
    fail(&folder, "test . --assets --accept --size 8x8", &["0 passed; 2 failed", "gone.mtl"]);
    assert_eq!(folder.names(), ["bare.obj", "flat.obj"]);
}

#[test]
fn the_command_that_accepts_a_picture_has_the_flags_that_made_it() {
    let folder = Folder::new();
    folder.write("a.obj", brick_of(1.0));
    fail(&folder, "test a.obj --size 8x8 --refine 2 --ground", &["test a.obj --size 8x8 --refine 2 --ground --accept"]);
}
