//! `twinlight test` passes nothing that it did not look at.

use std::process::Command;

use crate::suite::{fail, scene, tested};
use crate::support::{FRONT_VIEW, Folder};

const TEXTURED_PLY: &str = "ply\nformat ascii 1.0\ncomment TextureFile wood.png\nelement vertex 3
property float x\nproperty float y\nproperty float z\nproperty float s\nproperty float t
element face 1\nproperty list uchar int vertex_indices\nend_header\n0 0 0 0 0\n1 0 0 1 0\n0 1 0 0 1\n3 0 1 2\n";

const TEXTURED_GLTF: &str = r#"{
    "asset": { "version": "2.0" }, "scenes": [{ "nodes": [0] }], "nodes": [{ "mesh": 0 }],
    "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0, "TEXCOORD_0": 1 }, "material": 0 }] }],
    "materials": [{ "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } } }],
    "textures": [{ "source": 0 }], "images": [{ "uri": "wood.png" }],
    "buffers": [{ "uri": "m.bin", "byteLength": 36 }], "bufferViews": [{ "buffer": 0, "byteLength": 36 }],
    "accessors": [
        { "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [0, 0, 0], "max": [1, 1, 0] },
        { "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC2" }
    ]
}"#;

/// The scene fails for this cause with its own picture stored, and without one it is not accepted.
#[track_caller]
fn never_passes(folder: &Folder, cause: &str) {
    folder.succeed("render a.toml -o a.expected.png");
    fail(folder, "test .", &[cause]);
    std::fs::remove_file(folder.path("a.expected.png")).unwrap();
    fail(folder, "test . --accept", &[cause]);
    assert!(!folder.path("a.expected.png").exists());
}

#[test]
fn a_tolerance_that_allows_everything_fails() {
    let folder = Folder::new();
    for keys in ["'pixel'\nmax_pixels = 1600", "'pixel'\nmax_difference = 255", "'flip'\nmax_flip = 1"] {
        never_passes(folder.write("a.toml", scene(&format!("[test]\nmetric = {keys}"))), "no picture could fail");
    }
}

#[test]
fn a_test_that_ignores_every_pixel_fails() {
    let folder = Folder::new();
    let cases = [
        "[test]\nignore = [[0, 0, 99, 99]]",
        "[test]\nignore = [[0, 0, 40, 20], [0, 20, 40, 20]]",
        "scale = 9\n[test]\nignore = ['crate']",
        "scale = [9, 2, 1]\n[test]\nignore = ['crate', [0, 0, 40, 10], [0, 30, 40, 10]]",
    ];
    for keys in cases {
        never_passes(folder.write("a.toml", scene(keys)), "no pixel is compared");
    }
    folder.write("a.toml", scene("[test]\nignore = [[0, 0, 40, 39], [1, 39, 39, 1]]")).succeed("test . --accept");
}

#[test]
fn a_blank_picture_passes_only_if_its_scene_says_so() {
    let folder = Folder::new();
    let out_of_view = format!("render.background = '#123456'\n{}", scene("position = [9, 0, 0]"));
    never_passes(folder.write("a.toml", &out_of_view), "`blank = true`");
    fail(&folder, "test . --accept --target mcu --size 40x40", &["the picture is blank"]);
    folder.write("a.toml", out_of_view + "[test]\nblank = true").succeed("test . --accept");
    folder.succeed("test .");
}

#[test]
fn a_scene_that_lacks_a_file_fails() {
    let folder = Folder::new();
    folder.write("a.toml", format!("{FRONT_VIEW}object = [{{ model = 'm.obj' }}]"));
    folder.write("m.obj", "mtllib m.mtl\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n");
    never_passes(&folder, "m.mtl");
    never_passes(folder.write("m.mtl", "newmtl m\nmap_Kd wood.png\n"), "wood.png");
    folder.quarters("wood.png").succeed("test . --accept");
}

#[test]
fn a_scene_with_a_damaged_image_fails_in_each_format() {
    let folder = Folder::new();
    folder.write("m.obj", "mtllib m.mtl\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n");
    folder.write("m.mtl", "newmtl m\nmap_Kd wood.png\n").write("m.ply", TEXTURED_PLY).write("m.gltf", TEXTURED_GLTF);
    folder.write("m.bin", bytemuck::cast_slice(&[0f32, 0., 0., 1., 0., 0., 0., 1., 0.]));
    for model in ["m.obj", "m.ply", "m.gltf"] {
        folder.write("a.toml", format!("{FRONT_VIEW}object = [{{ model = '{model}', shading = 'unlit' }}]"));
        folder.quarters("wood.png").succeed("test . --accept");
        never_passes(folder.write("wood.png", &folder.read("wood.png")[..40]), "wood.png");
    }
}

#[test]
fn a_scene_that_its_board_cannot_hold_fails() {
    let folder = Folder::new();
    folder.write("a.toml", scene("")).write("twinlight.toml", "[target.mcu]\nsize = [40, 40]");
    folder.succeed("test . --target mcu --accept");
    folder.write("twinlight.toml", "[target.mcu]\nsize = [40, 40]\nmemory = '1 KiB'");
    for arguments in ["test . --target mcu", "test . --target mcu --accept"] {
        fail(&folder, arguments, &["the target `mcu` has 1 KiB"]);
    }
}

#[test]
fn a_scene_is_ignored_only_as_git_would_ignore_it_and_is_then_counted() {
    let folder = Folder::new();
    for name in ["a", "build/b", "draft", ".old/c", ".d"] {
        folder.write(&format!("p/scenes/{name}.toml"), scene(""));
    }
    let run = |expected: &[&str]| {
        let mut command = folder.command("test . --accept");
        let output = String::from_utf8(command.current_dir(folder.path("p/scenes")).output().unwrap().stdout).unwrap();
        assert_eq!(tested(&output), expected);
        assert!(
            output.contains(&format!("{} left out", 5 - expected.len())) && !output.contains("no scene"),
            "{output}"
        );
    };
    let git = |arguments: &str| {
        let ran = Command::new("git").args(arguments.split(' ')).current_dir(folder.path("p")).output().unwrap();
        assert!(ran.status.success(), "{ran:?}");
    };
    folder.write(".gitignore", "build/\n");
    run(&["a.toml", "build/b.toml", "draft.toml"]);
    git("init");
    run(&["a.toml", "build/b.toml", "draft.toml"]);
    folder.write("p/.gitignore", "!.*\nbuild/\ndraft.toml\n*.png\n");
    run(&["a.toml"]);
    git("add --force scenes/build scenes/.old");
    run(&["a.toml", "build/b.toml"]);
}

#[cfg(unix)]
#[test]
fn what_an_editor_leaves_beside_a_scene_is_no_scene() {
    let folder = Folder::new();
    folder.write("a.toml", scene("")).succeed("test . --accept");
    std::os::unix::fs::symlink("someone@somewhere.1234", folder.path(".#a.toml")).unwrap();
    folder.write("._a.toml", [0, 5, 0x16, 7, 0xff]).write("._a.expected.png", [0, 5]).write("a.toml~", scene(""));
    let output = folder.succeed("test .").output;
    assert!(output.contains("ok. 1 passed; 0 failed; finished") && !output.contains("no scene"), "{output}");
}

#[test]
fn a_run_that_tests_nothing_says_so() {
    let folder = Folder::new();
    let ran = folder.write("a.toml", scene("")).succeed("test . --shard 2/2 --report report.html");
    assert!(ran.output.contains("test result: nothing was tested"), "{}", ran.output);
    assert!(String::from_utf8(folder.read("report.html")).unwrap().contains("<title>nothing was tested"));
}
