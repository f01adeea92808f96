//! `twinlight render` on many inputs, and from many sides.

use serde_json::Value;
use twinlight::glam::DVec3;

use crate::outputs::brick;
use crate::support::{Folder, Ran};

const TEXTURED: &str = "mtllib card.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n";

fn models(names: &[&str]) -> Folder {
    let folder = Folder::new();
    for (name, length) in names.iter().zip(2..) {
        folder.write(name, brick([DVec3::ZERO, DVec3::new(length.into(), 1.0, 0.5)]));
    }
    folder
}

fn lines(ran: &Ran) -> Vec<Value> {
    ran.output.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn names(ran: &Ran) -> Vec<String> {
    lines(ran).iter().map(|line| line["name"].as_str().unwrap().replace('\\', "/")).collect()
}

#[test]
fn a_bad_input_stops_no_other_and_each_picture_is_the_one_it_would_be_alone() {
    let folder = models(&["in/a.obj", "in/c.obj", "in/deep/a.obj", "in/.hidden.obj"]);
    folder.write("in/b.glb", "no model").write("in/notes.txt", "").write("in/Cargo.toml", "[package]");
    let ran = folder.run("render in -o out/{name}.png --size 24x24 --json");
    assert_eq!((ran.status, names(&ran)), (Some(2), ["a", "b", "c", "deep/a"].map(String::from).into()));
    assert!(lines(&ran)[1]["error"].as_str().unwrap().contains("b.glb"));
    assert!(ran.messages.contains("1 of 4 inputs failed"), "{}", ran.messages);
    for name in ["a", "c", "deep/a"] {
        folder.succeed(&format!("render in/{name}.obj -o alone.png --size 24x24"));
        assert_eq!(folder.read("alone.png"), folder.read(&format!("out/{name}.png")), "{name}");
    }
}

#[test]
fn inputs_with_one_name_get_longer_ones_that_shards_keep() {
    let folder = models(&["x/model.obj", "y/model.obj", "x/b.obj"]);
    folder.write("x/b.toml", "object = [{}]");
    let call = "render x/model.obj y/model.obj x/b.obj x/b.toml x/b.obj --json";
    assert_eq!(names(&folder.succeed(call)), ["x/model", "y/model", "b.obj", "b.toml"]);
    assert_eq!(names(&folder.succeed(&format!("{call} --shard 2/2"))), ["y/model", "b.toml"]);
}

#[test]
fn views_stand_at_one_distance_and_a_turntable_passes_through_them() {
    let folder = models(&["a.obj"]);
    let ran = folder.succeed("render a.obj -o v{view}.png --views 4 --azimuth 0 --elevation 0 --size 24x24 --json");
    folder.succeed(
        "render a.obj -o t.png --frames 4 --turntable --azimuth 0 --elevation 0 --size 24x24 --backend software",
    );
    let point = |value: &Value| DVec3::from_array(serde_json::from_value(value.clone()).unwrap());
    let offsets =
        Vec::from_iter(lines(&ran).iter().map(|it| point(&it["camera"]["position"]) - DVec3::new(1.0, 0.5, 0.25)));
    for (view, side) in [DVec3::Z, DVec3::X, DVec3::NEG_Z, DVec3::NEG_X].into_iter().enumerate() {
        assert!(offsets[view].abs_diff_eq(side * offsets[0].length(), 1e-4), "view {view}: {}", offsets[view]);
        assert_eq!(folder.picture(&format!("v{view}.png")), folder.picture(&format!("t_000{view}.png")));
    }
    assert_ne!(folder.picture("v0.png"), folder.picture("v1.png"));
}

#[test]
fn strict_fails_only_the_input_that_warns_and_quiet_hides_the_warning() {
    let folder = models(&["in/a.obj", "in/z.obj"]);
    folder.write("in/card.obj", TEXTURED);
    let ran = folder.run("render in -o out/{name}.png --size 8x8 --strict --json");
    assert_eq!(ran.status, Some(2));
    let found =
        Vec::from_iter(lines(&ran).iter().map(|line| (line["error"].is_string(), line["warnings"][0].is_string())));
    assert_eq!(found, [(false, false), (true, true), (false, false)]);
    assert_eq!(["a", "card"].map(|name| folder.path(&format!("out/{name}.png")).exists()), [true, false]);
    assert!(folder.succeed("render in -o out/{name}.png --size 8x8").messages.contains("card.mtl"));
    assert_eq!(folder.succeed("render in -o out/{name}.png --size 8x8 --quiet").messages, "");
}

#[test]
fn no_picture_replaces_the_texture_of_a_later_input() {
    let folder = models(&["a.obj"]);
    folder.write("z.obj", TEXTURED).write("card.mtl", "newmtl a\nmap_Kd a.png\n").quarters("a.png");
    let texture = folder.read("a.png");
    let ran = folder.run("render . -o {name}.png --size 8x8 --threads 1");
    assert!(ran.status == Some(2) && ran.messages.contains("would replace"), "{}", ran.messages);
    assert_eq!((folder.read("a.png"), folder.path("z.png").exists()), (texture, true));
}

#[test]
fn outputs_that_would_overwrite_each_other_are_refused() {
    let folder = models(&["a.obj", "b.obj"]);
    let calls = [
        ("a.obj b.obj -o out.png", "{name}"),
        (". -o {name}.png --depth d.npy", "{name}"),
        ("a.obj -o out.png --views 2", "{view}"),
        ("a.obj -o out.png --ids out.png", "two outputs"),
        ("a.obj -o out.png --ids ./out.png", "two outputs"),
        ("a.obj -o out{frame}.png --frames 2", "numbered by themselves"),
        ("a.obj -o out.mp4 --frames 2", "`.gif`"),
        ("a.obj --depth out.jpg", "must end in `.npy`"),
    ];
    for (call, cause) in calls {
        let ran = folder.run(&format!("render {call}"));
        assert!(ran.status == Some(2) && ran.messages.contains(cause), "{call}: {}", ran.messages);
    }
    assert_eq!(folder.names(), ["a.obj", "b.obj"]);
}

#[test]
fn models_of_other_formats_are_counted() {
    let folder = Folder::new();
    folder
        .write("in/a.obj", brick([DVec3::ZERO, DVec3::ONE]))
        .write("in/b.FBX", "")
        .write("in/c.usdz", "")
        .write("in/d.txt", "");
    let messages = folder.succeed("render in -o out/{name}.png --size 8x8").messages;
    assert!(messages.contains("2 of them") && messages.contains("b.FBX"), "{messages}");
}

#[test]
fn models_share_an_image_by_its_bytes_and_not_by_its_name() {
    let folder = Folder::new();
    let colors = [("a", [255, 0, 0, 255]), ("b", [0, 255, 0, 255]), ("c", [255, 0, 0, 255])];
    for (name, color) in colors {
        folder
            .write(&format!("in/{name}/card.obj"), TEXTURED)
            .write(&format!("in/{name}/card.mtl"), "newmtl a\nmap_Kd card.png");
        let mut picture = twinlight::model::Picture::new(2, 2);
        picture.pixels_mut().fill(color);
        picture.save(folder.path(&format!("in/{name}/card.png"))).unwrap();
    }
    folder.succeed("render in -o out/{name}.png --size 24x24 --threads 1");
    let [a, b, c] = colors.map(|(name, _)| folder.read(&format!("out/{name}/card.png")));
    folder.succeed("render in/c/card.obj -o alone.png --size 24x24");
    assert!(a == c && a != b && c == folder.read("alone.png"));
}
