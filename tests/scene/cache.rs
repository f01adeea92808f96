//! The cache of compiled models changes the time that a load takes, and nothing else.

use std::fmt::Write;
use std::path::PathBuf;

use crate::gltf_file::GltfFile;
use crate::support::Folder;

const SIDE: u32 = 190;

/// A bumpy grid that is large enough to be cached, and to be parsed in several pages and batches.
fn grid() -> (Vec<[f32; 3]>, Vec<[u32; 3]>) {
    let point = |index: u32| [index % SIDE, index / SIDE, index % 7].map(|number| number as f32 / 3.0);
    let corners = (0..SIDE * (SIDE - 1)).filter(|index| index % SIDE != SIDE - 1);
    let triangles = corners.flat_map(|at| [[at, at + 1, at + SIDE], [at + 1, at + SIDE + 1, at + SIDE]]);
    ((0..SIDE * SIDE).map(point).collect(), triangles.collect())
}

fn large_obj() -> Folder {
    let (points, triangles) = grid();
    let mut text = String::from("mtllib grid.mtl\nusemtl paint\ns 1\n");
    points.iter().for_each(|[x, y, z]| writeln!(text, "v {x} {y} \\\r\n{z}").unwrap());
    triangles.iter().for_each(|[a, b, c]| writeln!(text, "f {} {} {}", a + 1, b + 1, c + 1).unwrap());
    let folder = Folder::new();
    folder.write("grid.obj", text).write("grid.mtl", "newmtl paint\nKd 1 0 0\n");
    folder
}

/// The PNG, and whether the cache was read.
fn render(folder: &Folder, model: &str, cache: &str) -> (Vec<u8>, bool) {
    let mut command = folder.command(&format!("render {model} -v --size 48x32 -o out.png"));
    let ran = command.env("TWINLIGHT_CACHE", cache).output().unwrap();
    let messages = String::from_utf8(ran.stderr).unwrap();
    assert!(ran.status.success() && !messages.contains("warning"), "{messages}");
    (folder.read("out.png"), messages.contains("read from the cache"))
}

fn entries(folder: &Folder) -> Vec<PathBuf> {
    folder.path("cache").read_dir().unwrap().map(|entry| entry.unwrap().path()).collect()
}

#[test]
fn a_damaged_shared_or_unwritable_cache_never_changes_the_picture() {
    let folder = large_obj();
    let (expected, _) = render(&folder, "grid.obj", "off");
    assert_eq!(render(&folder, "grid.obj", "grid.mtl/not a folder"), (expected.clone(), false));
    let both = [(); 2].map(|()| folder.command("check grid.obj").env("TWINLIGHT_CACHE", "cache").spawn().unwrap());
    assert!(both.map(|mut child| child.wait().unwrap().success()) == [true; 2]);
    assert_eq!(render(&folder, "grid.obj", "cache"), (expected.clone(), true));

    let [entry] = entries(&folder).try_into().unwrap();
    let whole = std::fs::read(&entry).unwrap();
    let mut flipped = whole.clone();
    flipped[whole.len() / 8] ^= 1;
    for damaged in [&flipped, &whole[..whole.len() / 2], &[255; 64]] {
        std::fs::write(&entry, damaged).unwrap();
        assert_eq!(render(&folder, "grid.obj", "cache"), (expected.clone(), false));
        assert!(std::fs::read(&entry).unwrap() == whole, "the entry is not mended");
    }
}

#[test]
fn a_change_to_a_model_or_its_material_shows_at_once() {
    let folder = large_obj();
    let (red, _) = render(&folder, "grid.obj", "cache");
    let (green, _) = render(folder.write("grid.mtl", "newmtl paint\nKd 0 1 0\n"), "grid.obj", "cache");
    let moved = String::from_utf8(folder.read("grid.obj")).unwrap().replacen("v 0 0 ", "v 0 -90", 1);
    let (changed, is_cached) = render(folder.write("grid.obj", moved), "grid.obj", "cache");
    assert!(red != green && changed != green && !is_cached);
}

#[test]
fn a_large_obj_has_each_vertex_once_and_its_faults_at_their_line() {
    let folder = large_obj();
    assert_eq!(folder.succeed("info grid.obj --json").json()["vertices"], SIDE * SIDE);
    let text = [folder.read("grid.obj"), b"f 1 2 0\n".to_vec()].concat();
    let line = text.iter().filter(|&&byte| byte == b'\n').count();
    let messages = folder.write("grid.obj", text).run("info grid.obj").messages;
    assert!(messages.contains(&format!("grid.obj:{line}:7")), "{messages}");
}

#[test]
fn a_large_gltf_gets_its_meshlets_from_the_cache() {
    let folder = Folder::new();
    let mut file = GltfFile::card();
    let (points, triangles) = grid();
    let indices = file.accessor(bytemuck::cast_slice(&triangles), 5125, (triangles.len() * 3, 1));
    *file.primitive() = serde_json::json!({ "attributes": { "POSITION": file.floats(&points) }, "indices": indices });
    folder.write("grid.glb", file.to_glb());
    let [plain, first, second] = ["off", "cache", "cache"].map(|cache| render(&folder, "grid.glb", cache));
    assert!(plain == first && second == (plain.0, true));
}
