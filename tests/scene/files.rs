//! What a model or a hook may read, and what an output may replace.

use twinlight::Scene;
use twinlight::document::{Document, Entry};
use twinlight::import::Model;

use crate::support::{BLUE, FRONT_VIEW, Folder, GREEN, RED, draw};

const SECRET: &str = "PASSWORD=hunter2 and some more bytes, to fill a buffer";
const SHADE: &str = "float4 Shade(Fragment f) { return 1; }\n";

/// An OBJ file and its library, with one triangle and one material for each image.
fn write_model(folder: &Folder, stem: &str, images: &[&str]) {
    let library = stem.rsplit('/').next().unwrap();
    let mut model = format!("mtllib {library}.mtl\nv -9 -9 0\nv 9 -9 0\nv 0 9 0\nvt 0 0\n");
    let mut materials = String::new();
    for (number, image) in images.iter().enumerate() {
        model += &format!("usemtl m{number}\nf 1/1 2/1 3/1\n");
        materials += &format!("newmtl m{number}\nmap_Kd {image}\n");
    }
    folder.write(&format!("{stem}.obj"), model).write(&format!("{stem}.mtl"), materials);
}

/// Which of those materials get a texture.
fn textured(folder: &Folder, stem: &str, images: &[&str]) -> Vec<bool> {
    write_model(folder, stem, images);
    let model = Model::load(folder.path(&format!("{stem}.obj"))).unwrap();
    model.parts().iter().map(|(_, material)| material.texture.is_some()).collect()
}

fn scene_of(model: &str) -> String {
    format!("{FRONT_VIEW}[[object]]\nmodel = '{model}'\nshading = 'unlit'\n")
}

fn gltf_with_buffer(uri: &str) -> String {
    let json = serde_json::json!({
        "asset": { "version": "2.0" },
        "buffers": [{ "byteLength": 36, "uri": uri }],
        "bufferViews": [{ "buffer": 0, "byteLength": 36 }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3" }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
        "nodes": [{ "mesh": 0 }],
    });
    json.to_string()
}

const TRIANGLE: [f32; 9] = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0];

#[cfg(unix)]
fn link(folder: &Folder, name: &str, to: &str) {
    std::os::unix::fs::symlink(to, folder.path(name)).unwrap();
}

#[track_caller]
fn assert_refused(folder: &Folder, arguments: &str, words: &str) {
    let ran = folder.run(arguments);
    let said = ran.output + &ran.messages;
    assert!(ran.status != Some(0) && said.contains(words), "twinlight {arguments}: {said}");
    assert!(!said.contains("hunter2"), "twinlight {arguments}: {said}");
}

#[test]
fn a_model_reads_images_from_its_folder_and_those_beside_it_that_are_named_for_them() {
    let folder = Folder::new();
    let names = [
        ("pack/model/maps/a.png", "maps/a.png", true),
        ("pack/Textures/b.png", r"..\textures\B.png", true),
        ("pack/Textures/c.png", r"C:\art\c.png", true),
        ("pack/model/d.png", r"\\host\share\d.png", true),
        ("pack/private/e.png", "../private/e.png", false),
        ("pack/f.png", "../f.png", false),
        ("textures/g.png", "../../textures/g.png", false),
        ("pack/model/.h.png", ".h.png", false),
        ("pack/model/.cache/i.png", ".cache/i.png", false),
    ];
    for (file, name, is_read) in names {
        assert_eq!(textured(folder.quarters(file), "pack/model/m", &[name]), [is_read], "{name}");
    }
    let absolute = |file: &str| folder.path(file).display().to_string();
    let names = [absolute("pack/model/maps/a.png"), absolute("pack/private/e.png")];
    assert_eq!(textured(&folder, "pack/model/m", &[&names[0], &names[1]]), [true, false]);
}

#[test]
fn a_model_reads_from_its_project_but_nothing_hidden_there() {
    for mark in ["game/twinlight.toml", "game/.git"] {
        let folder = Folder::new();
        folder.write(mark, "").quarters("game/art/a.png").quarters("game/.keys/b.png").quarters("art/c.png");
        let names = ["../../art/a.png", "../../.keys/b.png", "../../../art/c.png"];
        assert_eq!(textured(&folder, "game/models/crate/m", &names), [true, false, false], "{mark}");
    }
}

#[test]
fn a_buffer_outside_is_an_error_until_its_folder_is_allowed() {
    let folder = Folder::new();
    for place in ["private", "textures"] {
        folder.write(&format!("{place}/m.bin"), bytemuck::cast_slice(&TRIANGLE));
        folder.write("download/m.gltf", gltf_with_buffer(&format!("../{place}/m.bin")));
        for command in ["info", "check", "render -o out.png --size 8x8", "bake --target mcu -o out.twl"] {
            assert_refused(&folder, &format!("{command} download/m.gltf"), "--allow DIR");
            folder.succeed(&format!("{command} download/m.gltf --allow {place}"));
        }
    }
    assert_refused(&folder, "info download/m.gltf --allow nowhere", "nowhere");
}

#[test]
fn a_program_can_allow_a_folder_and_a_document_then_reads_from_it() {
    let folder = Folder::new();
    write_model(folder.quarters("library/a.png"), "models/m", &["../library/a.png"]);
    let document = Document::from_text(folder.path("models/scene.toml"), &scene_of("m.obj"));
    assert_eq!(document.scene().unwrap().missing_files().len(), 1);
    twinlight::files::allow(folder.path("library")).unwrap();
    assert!(document.scene().unwrap().missing_files().is_empty());
}

#[test]
fn a_model_that_one_scene_loaded_does_not_lend_its_images_to_another() {
    let folder = Folder::new();
    write_model(folder.image("near/a.png", 1, &[RED]), "models/m", &["../near/a.png"]);
    let mut document = Document::from_text(folder.path("near/scene.toml"), &scene_of("../models/m.obj"));
    let middle = |document: &Document| draw(&document.scene().unwrap(), 0.0).pixel(20, 20);
    assert_eq!(middle(&document), Some(RED));
    document.move_to(folder.path("far/scene.toml")).unwrap();
    assert_ne!(middle(&document), Some(RED));
}

#[test]
fn a_missing_image_is_listed_and_drawn_once_it_is_there() {
    let folder = Folder::new();
    write_model(&folder, "m", &["a.png"]);
    let document = Document::from_text(folder.path("scene.toml"), &scene_of("m.obj"));
    assert_eq!(document.scene().unwrap().missing_files(), [folder.path("a.png")]);
    folder.write("a.png", "version https://git-lfs.github.com/spec/v1\n");
    assert_eq!(document.scene().unwrap().missing_files(), [folder.path("a.png")]);
    folder.image("a.png", 1, &[GREEN]);
    assert_eq!(draw(&document.scene().unwrap(), 0.0).pixel(20, 20), Some(GREEN));
}

#[test]
fn a_missing_image_is_not_replaced_by_another_materials() {
    let folder = Folder::new();
    folder.image("d.png", 1, &[RED]).image("metal/d.png", 1, &[BLUE]);
    let cases = [
        (["d.png", "wood/d.png"], [true, false]),
        ([r"C:\wood\d.png", r"C:\stone\d.png"], [false, false]),
        ([r"C:\wood\d.png", "c:/Wood/D.png"], [true, true]),
        ([r"C:\metal\d.png", "./d.png"], [true, true]),
    ];
    for (names, expected) in cases {
        assert_eq!(textured(&folder, "m", &names), expected, "{names:?}");
    }
}

/// On Unix `//tmp` is `/tmp`, so the file would be found if its name reached the system.
#[cfg(unix)]
#[test]
fn a_network_path_is_refused_by_its_text() {
    let folder = Folder::new();
    folder.write("lib/noise.hlsli", "");
    folder.write("h.hlsl", format!("#include \"/{}\"\n{SHADE}", folder.path("lib/noise.hlsli").display()));
    assert_refused(&folder, "check h.hlsl", "network path");
    folder.write("m/m.gltf", gltf_with_buffer(&format!("/{}", folder.path("lib/noise.hlsli").display())));
    assert_refused(&folder, "check m/m.gltf", "network path");
}

#[test]
fn an_include_or_a_shader_that_is_refused_is_never_quoted() {
    let folder = Folder::new();
    folder.write("lib/noise.hlsli", "").write("hooks/table.txt", "");
    folder.write("hooks/h.hlsl", format!("#include \"../lib/noise.hlsli\"\n#include \"table.txt\"\n{SHADE}"));
    folder.succeed("check hooks/h.hlsl");
    for name in ["../private/notes.env", "../private/key", ".env", "../.private/a.h", "../private/.a.hlsl"] {
        folder.write(&format!("hooks/{name}"), SECRET);
        folder.write("hooks/h.hlsl", format!("#include \"{name}\"\n{SHADE}"));
        folder.write("hooks/s.toml", "[[object]]\nshader = 'h.hlsl'");
        assert_refused(&folder, "test hooks/s.toml --report r.html --junit j.xml", name);
        assert!(
            !String::from_utf8([folder.read("r.html"), folder.read("j.xml")].concat()).unwrap().contains("hunter2")
        );
        let document = Document::open(folder.path("hooks/s.toml")).unwrap();
        assert!(document.scene().is_err());
        assert_eq!(document.code().len(), 1, "{name}");
    }
    folder.write("hooks/s.toml", "[[object]]\nshader = '../private/notes.env'");
    assert_refused(&folder, "check hooks/s.toml", "must be named as a shader");
    let document = Document::open(folder.path("hooks/s.toml")).unwrap();
    assert!(!document.scene().unwrap_err().to_string().contains("hunter2"));
    assert!(document.code().is_empty());
}

#[cfg(unix)]
#[test]
fn a_link_is_judged_by_where_it_leads() {
    let folder = Folder::new();
    folder.quarters("private/photo.png").write("private/notes.env", SECRET);
    link(&folder, "download/a.png", "../private/photo.png");
    link(&folder, "textures", "private");
    assert_eq!(textured(&folder, "download/m", &["a.png", "../textures/photo.png"]), [false, false]);
    folder.write("download/h.hlsl", format!("#include \"l.hlsli\"\n{SHADE}"));
    for name in ["l.hlsli", "l.hlsl", "l.gltf", "l.toml"] {
        link(&folder, &format!("download/{name}"), "../private/notes.env");
    }
    for name in ["h.hlsl", "l.hlsl", "l.gltf", "l.toml"] {
        assert_refused(&folder, &format!("check download/{name}"), name);
    }
}

#[test]
fn no_output_replaces_a_file_that_the_command_read() {
    let folder = Folder::new();
    write_model(folder.quarters("crate.png").quarters("f_0001.png"), "crate", &["crate.png"]);
    folder.write("s.toml", "[[sprite]]\nimage = 'f_0001.png'");
    folder.succeed("bake s.toml --target mcu -o s.twl");
    let commands = [
        ("render crate.obj -o crate.png", "crate.png"),
        ("render s.toml -o ./f_0001.png", "f_0001.png"),
        ("render s.toml -o f.png --frames 2", "f_0001.png"),
        ("compare crate.png f_0001.png --diff crate.png", "crate.png"),
        ("bake s.twl --target mcu -o s.twl", "s.twl"),
    ];
    for (arguments, input) in commands {
        let before = (folder.read(input), folder.names());
        assert_refused(&folder, arguments, "would replace");
        assert_eq!((folder.read(input), folder.names()), before, "{arguments}");
    }
}

#[test]
fn no_output_replaces_an_image_that_a_model_names_and_does_not_draw() {
    let folder = Folder::new();
    write_model(folder.quarters("art/far.png").quarters("models/bumps.png"), "models/crate", &["../art/far.png"]);
    folder.write("models/crate.mtl", [folder.read("models/crate.mtl"), b"\nmap_Bump -bm 2 bumps.png".into()].concat());
    for image in ["art/far.png", "models/bumps.png"] {
        assert_refused(&folder, &format!("render models/crate.obj --size 8x8 -o {image}"), "would replace");
    }
}

#[cfg(unix)]
#[test]
fn accepting_does_not_write_through_a_link_to_a_texture_or_to_another_scenes_picture() {
    for to in ["wall.png", "b.expected.png"] {
        let folder = Folder::new();
        folder.quarters("wall.png").quarters("b.expected.png");
        link(folder.write("a.toml", "render.size = [8, 8]\n[[sprite]]\nimage = 'wall.png'"), "a.expected.png", to);
        let before = folder.read(to);
        assert_refused(&folder, "test a.toml --accept", "cannot write");
        assert_eq!(folder.read(to), before);
    }
}

#[test]
fn a_test_leaves_alone_a_texture_that_is_named_as_its_own_files_are() {
    let folder = Folder::new();
    folder.quarters("wall.diff.png").write("wall.toml", "render.size = [8, 8]\n[[sprite]]\nimage = 'wall.diff.png'");
    let texture = folder.read("wall.diff.png");
    folder.succeed("test wall.toml --accept");
    assert_refused(&folder, "test wall.toml --size 9x9", "would replace");
    assert_eq!(folder.read("wall.diff.png"), texture);
}

#[cfg(unix)]
#[test]
fn a_stored_picture_may_be_a_link_only_to_a_picture_in_the_test_folder() {
    let folder = Folder::new();
    folder.quarters("private/photo.png").write("scenes/notes.env", SECRET).quarters("scenes/stored/a.png");
    folder.write("scenes/one/a.toml", "render.size = [8, 8]\n[[object]]");
    let photo = folder.read("private/photo.png");
    let relink = |to| {
        std::fs::remove_file(folder.path("scenes/one/a.expected.png")).ok();
        link(&folder, "scenes/one/a.expected.png", to);
    };
    for to in ["../../private/photo.png", "../../private/new.png", "../notes.env"] {
        relink(to);
        assert_refused(&folder, "test scenes --report r.html", "link");
        assert!(!String::from_utf8(folder.read("r.html")).unwrap().contains("base64"), "{to}");
        assert_refused(&folder, "test scenes --accept", "link");
    }
    assert_eq!([folder.read("private/photo.png"), folder.read("scenes/notes.env")], [photo, SECRET.into()]);
    assert!(!folder.path("private/new.png").exists());
    relink("../stored/a.png");
    folder.succeed("test scenes --accept");
    assert_eq!(folder.picture("scenes/stored/a.png").size(), [8, 8]);
}

#[cfg(unix)]
#[test]
fn an_output_is_not_written_through_a_link_to_another_kind_of_file() {
    let folder = Folder::new();
    folder.write("notes.env", SECRET).write("s.toml", "render.size = [8, 8]\n[[object]]");
    let commands = [
        ("render s.toml -o", "l.png"),
        ("render s.toml --frames 2 -o", "l.gif"),
        ("bake s.toml --target mcu -o", "l.twl"),
        ("test s.toml --report", "l.html"),
    ];
    for (command, output) in commands {
        link(&folder, output, "notes.env");
        assert_refused(&folder, &format!("{command} {output}"), "another kind of file");
    }
    assert_eq!(folder.read("notes.env"), SECRET.as_bytes());
    link(&folder, "latest.png", "shot.png");
    folder.succeed("render s.toml -o latest.png");
    assert_eq!(folder.picture("shot.png").size(), [8, 8]);
}

#[cfg(unix)]
#[test]
fn a_replaced_file_keeps_its_owner_and_mode() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};

    let folder = Folder::new();
    let path = folder.quarters("a.png").path("a.png");
    // Only root can give it away; for anyone else it is the mode that is tested.
    chown(&path, Some(1234), Some(1234)).ok();
    std::fs::set_permissions(&path, PermissionsExt::from_mode(0o640)).unwrap();
    let rights = || path.metadata().map(|file| [file.uid(), file.gid(), file.mode()]).unwrap();
    let before = rights();
    folder.image("a.png", 1, &[RED]);
    assert_eq!((rights(), folder.picture("a.png").size()), (before, [1, 1]));
}

#[cfg(unix)]
#[test]
fn a_bake_that_is_piped_is_whole() {
    let folder = Folder::new();
    folder.write("s.toml", "[[object]]").succeed("bake s.toml --target mcu -o s.twl");
    let piped = folder.command("bake s.toml --target mcu -o /dev/stdout").output().unwrap();
    assert!(piped.stdout == folder.read("s.twl"));
    assert!(String::from_utf8(piped.stderr).unwrap().contains("triangles"));
}

#[test]
fn stray_bytes_are_an_error_in_a_text_and_are_kept_elsewhere() {
    let folder = Folder::new();
    let path = folder.write("s.toml", b"[[text]]\ntext = 'caf\xe9'\n").path("s.toml");
    for scene in [Scene::open(&path), Document::open(&path).unwrap().scene()] {
        let error = scene.unwrap_err().to_string();
        assert!(error.contains("s.toml:2:") && error.contains("UTF-8"), "{error}");
    }
    folder.write("s.toml", b"camera.fov = 40 # 40\xb0\n[[object]]\nname = 'caf\xe9'\n");
    Scene::open(&path).unwrap();
    let mut document = Document::open(&path).unwrap();
    document.set(Entry::CAMERA, "fov", 50).unwrap();
    document.save().unwrap();
    assert_eq!(folder.read("s.toml"), b"camera.fov = 50 # 40\xb0\n[[object]]\nname = 'caf\xe9'\n");
}

#[test]
fn a_vrm_file_opens_as_gltf() {
    let folder = Folder::new();
    folder.write("m.bin", bytemuck::cast_slice(&TRIANGLE)).write("avatar.VRM", gltf_with_buffer("m.bin"));
    assert_eq!(folder.succeed("info avatar.VRM --json").json()["triangles"], 1);
}
