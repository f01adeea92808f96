//! `twinlight bake`, and baked files as inputs.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use twinlight::Scene;
use twinlight::baked::{self, Board, Error, Pixel, Setup};
use twinlight::model::Picture;
use twinlight::target::Build;

use crate::gltf_file::GltfFile;
use crate::support::*;

const SCENE: &str = "render.size = [48, 36]
    camera.orbit = 20
    light = [{ kind = 'directional', direction = [-1, -2, -1], shadows = true, shadow_size = 32 }]
    object = [{ texture = 'quarters.png', spin = [0, 30, 0] }, { primitive = 'quad', position = [1, 0, 0], shader = 'red.hlsl' }]
    text = [{ text = 'Hi', height = 8 }]";

fn folder() -> Folder {
    let folder = Folder::new();
    folder
        .quarters("quarters.png")
        .write("red.hlsl", "float4 Shade(Fragment f) { return float4(1, frac(uTime), 0, 1); }");
    folder.write("scene.toml", SCENE).write("twinlight.toml", "[target.small]\nbase = 'mcu'\nsize = [48, 36]");
    folder
}

#[test]
fn a_baked_file_draws_what_its_scene_does_and_is_always_the_same() {
    let folder = folder();
    for target in ["small", "desktop"] {
        let baked = folder.succeed(&format!("bake scene.toml --target {target} -o a.twl --json"));
        let report = baked.json();
        assert_eq!((&report["triangles"], &report["bytes"]), (&14.into(), &folder.read("a.twl").len().into()));
        assert!(report["memory_needed"].as_u64() > report["bytes"].as_u64());
        assert_eq!(baked.messages.contains("unchecked"), target == "desktop");
        assert_eq!(folder.succeed("info a.twl --json").json()["target"], target);

        folder.succeed(&format!("bake {} --target {target} -o b.twl --threads 1", folder.path("scene.toml").display()));
        folder.succeed(&format!("bake a.twl --target {target} -o c.twl"));
        assert!(folder.read("a.twl") == folder.read("b.twl") && folder.read("a.twl") == folder.read("c.twl"));

        folder.succeed(&format!("render scene.toml --target {target} --time 1.5 -o scene.png"));
        folder.succeed("render a.twl --time 1.5 -o baked.png");
        covered(&folder.picture("baked.png"));
        assert_eq!(folder.picture("baked.png"), folder.picture("scene.png"), "{target}");
    }
}

/// A file that a release baked, or its picture at 1.5 seconds. Each scene has a hook with a uniform, a shadow, a
/// parent, copies, a model's nodes, a sprite, a text and a post effect.
fn released(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/scene/released").join(name)
}

#[test]
fn a_file_that_a_release_baked_draws_its_picture_and_can_be_baked_again() {
    let folder = Folder::new();
    for name in ["0.1.0/desktop", "0.1.0/linear", "0.1.0/board"] {
        let expected = Picture::load(released(&format!("{name}.png"))).unwrap();
        let scene = Scene::open(released(&format!("{name}.twl"))).unwrap();
        assert!(scene.is_animated() && draw(&scene, 1.5) == expected, "{name}");
        scene.bake().unwrap().save(folder.path("again.twl")).unwrap();
        assert!(draw(&Scene::open(folder.path("again.twl")).unwrap(), 1.5) == expected, "{name}, baked again");
    }
}

#[test]
fn firmware_draws_and_changes_a_file_that_a_release_baked() {
    let file = std::fs::read(released("0.1.0/board.twl")).unwrap().leak();
    let mut scene = baked::Scene::open(file).unwrap();
    scene.reserve_text("text 1", 4).unwrap();
    let mut board = Board::<u16>::new(scene, Setup::default()).unwrap();
    let mut after = |change: fn(&mut baked::Scene) -> Result<(), Error>| {
        let mut framebuffer = vec![0; 96 * 72];
        change(board.scene_mut()).and_then(|()| board.draw(1.5, &mut framebuffer)).unwrap();
        framebuffer
    };
    let picture = Picture::load(released("0.1.0/board.png")).unwrap();
    let expected = Vec::from_iter(picture.pixels().iter().map(|pixel| u16::pack(pixel.map(u32::from))));
    assert!(after(|_| Ok(())) == expected);
    assert!(after(|scene| scene.set_text("text 1", "new")) != expected);
    assert!(after(|scene| scene.reserve_text("text 1", 4)) == expected, "fresh room shows the baked text");
    assert!(after(|scene| scene.set_uniform("hero", "uBands", &[1.0])) != expected);
}

#[test]
fn baking_for_the_desktop_warns_of_each_clip_that_stops() {
    let folder = folder();
    let mut model = GltfFile::card();
    model.clip("slide", 0, "translation", "LINEAR", &[[0.5, 0.0, 0.0], [-0.5, 0.0, 0.0]]);
    model.save(&folder);
    folder.write("card.toml", "object = [{ model = 'model.gltf' }, { model = 'model.gltf' }]");
    let warnings = |call: &str| folder.succeed(call).messages.matches("plays no clips").count();
    assert_eq!(warnings("bake card.toml --target desktop -o card.twl"), 1);
    assert_eq!(warnings("bake scene.toml --target desktop -o scene.twl"), 0);
    assert_eq!(warnings("render card.toml --size 8x8 -o card.png"), 0);
}

#[test]
fn a_board_holds_a_clip_at_its_first_pose() {
    let folder = folder();
    let mut model = GltfFile::card();
    model.clip("slide", 0, "translation", "LINEAR", &[[0.5, 0.0, 0.0], [-0.5, 0.0, 0.0]]);
    model.save(&folder);
    folder.write("card.toml", format!("{FRONT_VIEW}object = [{{ model = 'model.gltf' }}]"));
    assert!(folder.succeed("bake card.toml --target small -o card.twl").messages.contains("plays no clips"));
    folder.succeed("render card.twl --time 0.7 -o baked.png");
    folder.succeed("render card.toml --target small --time 0.7 -o board.png");
    folder.succeed("render card.toml --size 48x36 -o first.png");
    assert_eq!(folder.picture("baked.png"), folder.picture("board.png"));
    assert_eq!(covered(&folder.picture("baked.png")), covered(&folder.picture("first.png")));
}

#[test]
fn indices_have_16_bits_up_to_65535_vertices() {
    let folder = folder();
    let [short, long] = [65535, 65538].map(|count| {
        let mut model = String::new();
        for vertex in 0..count {
            writeln!(
                model,
                "v {} {} 0",
                vertex / 3 % 150 * 2 + i32::from(vertex % 3 == 1),
                vertex / 450 * 2 + i32::from(vertex % 3 == 2)
            )
            .unwrap();
            write!(
                model,
                "{}",
                if vertex % 3 == 2 { format!("vt {vertex} 0\nf -3/-1 -2/-1 -1/-1\n") } else { String::new() }
            )
            .unwrap();
        }
        let name = format!("{count}.obj");
        folder.write(&name, model);
        let bake = Build::of("small").open(folder.path(&name)).unwrap().bake().unwrap();
        bake.save(folder.path("big.twl")).unwrap();
        (bake.models[0].bytes, draw(&Scene::open(folder.path("big.twl")).unwrap(), 0.0))
    });
    assert!((2 * 65535..2 * 65535 + 400).contains(&(long.0 - short.0)), "{} and {}", short.0, long.0);
    assert_eq!(covered(&short.1), covered(&long.1));
}

#[test]
fn too_large_a_scene_is_refused_and_nothing_is_written() {
    let folder = folder();
    folder.write("twinlight.toml", "[target.tiny]\nbase = 'mcu'\nmemory = '200 KiB'").write("old.twl", "kept");
    folder.write("hall.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3");
    let need = folder.succeed("bake hall.obj --target mcu -o mcu.twl --json").json()["memory_needed"].as_u64().unwrap();
    for output in ["old.twl", "new.twl"] {
        let ran = folder.run(&format!("bake hall.obj --target tiny -o {output}"));
        assert_eq!((ran.status, ran.output.as_str()), (Some(2), ""));
        let figures =
            ran.messages.split(|letter: char| !letter.is_ascii_digit()).filter_map(|word| word.parse::<u64>().ok());
        assert!(figures.into_iter().any(|figure| figure.abs_diff(need) < 16), "{need}: {}", ran.messages);
        assert!(["hall.obj", "200 KiB", "`tiny`"].iter().all(|part| ran.messages.contains(part)), "{}", ran.messages);
    }
    let warning = |target: &str| folder.succeed(&format!("render hall.obj --target {target} -o a.png")).messages;
    assert!(warning("tiny").contains("`tiny` has 200 KiB") && !warning("mcu").contains("memory"));
    assert!(folder.read("old.twl") == b"kept" && !folder.path("new.twl").exists());
}

#[test]
fn a_wrong_call_is_refused() {
    let folder = folder();
    folder.succeed("bake scene.toml --target small -o a.twl");
    folder.write("cut.twl", &folder.read("a.twl")[..999]).write("text.twl", SCENE);
    for (call, cause) in [
        ("bake scene.toml -o b.twl", "--target"),
        ("bake scene.toml --target mcu -o scene.toml", "must end in `.twl`"),
        ("bake scene.toml --target smal -o b.twl", "did you mean `small`?"),
        ("bake scene.toml --target mcu --detail 0 -o b.twl", "from 0.01 to 1"),
        ("render a.twl --target mcu -o a.png", "a.twl: it is baked for `small`"),
        ("render scene.toml --target mcu --backend gpu -o a.png", "drawn in software"),
        ("render cut.twl -o a.png", "cut.twl: it is damaged: it has 999 bytes"),
        ("render text.twl -o a.png", "text.twl: it is not a baked file"),
    ] {
        let ran = folder.run(call);
        assert!(ran.status == Some(2) && ran.messages.contains(cause), "{call}: {}", ran.messages);
    }
    assert_eq!(folder.read("scene.toml"), SCENE.as_bytes());
}

#[test]
fn every_truncation_and_flipped_bit_is_refused() {
    let folder = folder();
    let file = Build::of("small").open(folder.path("scene.toml")).unwrap().bake().unwrap().bytes().to_vec();
    let whole: &'static [u8] = [&file[..], b"the rest of the flash"].concat().leak();
    assert!(baked::Scene::open(whole).is_ok() && baked::Scene::copy_from(whole).is_err());
    assert!((0..file.len()).all(|length| baked::Scene::open(&whole[..length]).is_err()));
    assert!(matches!(baked::Scene::open(&[&[0], whole].concat().leak()[1..]), Err(Error::Misaligned)));

    let mut random = fastrand::Rng::with_seed(1);
    for bit in (0..24 * 8).chain((0..400).map(|_| random.usize(..8 * file.len()))) {
        let mut damaged = file.clone();
        damaged[bit / 8] ^= 1 << (bit % 8);
        assert!(baked::Scene::copy_from(&damaged).is_err(), "bit {bit}");
    }
}

#[test]
fn inspect_names_what_shows_in_a_baked_files_pixel() {
    let folder = Folder::new();
    folder.write("twinlight.toml", "target.mcu.size = [32, 24]").write(
        "a.toml",
        "render.size = [32, 24]
        camera = { position = [0, 0, 4], target = [0, 0, 0] }
        sprite = [{ image = 'red.png', position = [28, 0], size = [4, 4] }, { image = 'red.png', position = [28, 0], size = [4, 4] }]
        object = [
            { name = 'hidden', position = [0, 0, -2], shading = 'unlit' },
            { name = 'wall', shading = 'unlit', tint = '#f00' },
            { name = 'glass', primitive = 'quad', position = [0, 0, 1], alpha = 'blend', shading = 'unlit', tint = '#ff000080' },
        ]",
    );
    folder.image("red.png", 1, &[RED]);
    for target in ["mcu", "desktop"] {
        folder.succeed(&format!("bake a.toml --target {target} -o a.twl"));
        let [baked, source] = ["a.twl", "a.toml"]
            .map(|input| folder.succeed(&format!("inspect {input} --target {target} --pixel 16,13 --json")).json());
        let objects = Vec::from_iter(baked["layers"].as_array().unwrap().iter().map(|layer| &layer["object"]));
        assert_eq!(objects, ["wall", "glass"], "{target}");
        assert_eq!((&baked["color"], &baked["object"]), (&source["color"], &source["object"]), "{target}");
        assert!(baked["fragment"].is_null() && !source["fragment"].is_null());
        assert!(folder.succeed("inspect a.twl --pixel 0,0 --json").json()["object"].is_null());
        let corner = folder.succeed("inspect a.twl --pixel 30,1 --json").json();
        assert_eq!((&corner["label"], corner["layers"].as_array().unwrap().len()), (&"sprite 2".into(), 1), "{target}");
    }
}
