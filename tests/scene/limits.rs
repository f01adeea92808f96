//! Each limit is refused by name, and before its memory is asked for.

#![cfg(target_os = "linux")]

use std::process::Command;

use serde_json::{Value, json};

use crate::gltf_file::GltfFile;
use crate::support::Folder;

/// Returns what it says. It runs with 2 GiB of memory at most.
#[track_caller]
fn refusal(folder: &Folder, arguments: &str) -> String {
    let script = format!("ulimit -v 2097152; exec \"$0\" {arguments}");
    let mut shell = Command::new("sh");
    // Each thread reserves memory, so their number must not be the machine's.
    shell.args(["-c", &script, env!("CARGO_BIN_EXE_twinlight")]).env("RAYON_NUM_THREADS", "2");
    let ran = shell.current_dir(folder.path(".")).env("TWINLIGHT_CACHE", "off").output().unwrap();
    let messages = String::from_utf8(ran.stderr).unwrap();
    assert_eq!(ran.status.code(), Some(2), "{arguments}: {messages}");
    messages
}

#[track_caller]
fn assert_refused(folder: &Folder, arguments: &str, words: &str) {
    let messages = refusal(folder, arguments);
    assert!(messages.contains(words) && messages.len() < 2000, "no `{words}` in: {messages}");
}

#[test]
fn a_call_may_ask_for_only_so_much() {
    let folder = Folder::new();
    assert_refused(&folder, "render -o a.png --size 16385x1", "from 1 to 16384");
    assert_refused(&folder, "render -o a.gif --frames 1000001", "1..=1000000");
    assert_refused(&folder, "bench --frames 1000001", "1..=1000000");
    assert!(folder.names().is_empty());
}

#[test]
fn a_scene_may_ask_for_only_so_much() {
    let chain = (0..10_000).map(|number| format!("{{name='{}',parent='{number}'}},", number + 1));
    let cases = [
        ("[[object]]\nrepeat = { count = [2000, 2000, 2], step = [1, 1, 1] }".into(), "8000000 objects"),
        (
            "[[object]]\nprimitive = 'torus'\nrepeat = { count = [500, 500, 1], step = [1, 1, 1] }".into(),
            "1024000000 triangles",
        ),
        (format!("object = [{}]", "{},".repeat(1_000_001)), "1000001 tables"),
        (format!("object = [{{name='0'}},{}]", String::from_iter(chain)), "too deep; the limit is 10000"),
        (format!("[[text]]\ntext = '{}'", "a".repeat(1_000_001)), "1000001 letters"),
    ];
    for (text, words) in cases {
        assert_refused(Folder::new().write("a.toml", text), "check a.toml", words);
    }
}

#[test]
fn memory_that_the_system_refuses_is_an_error() {
    let folder = Folder::new();
    let lights = "[[light]]\nkind = 'point'\nposition = [2, 2, 2]\nshadows = true\nshadow_size = 8192\n".repeat(2);
    folder.write("a.toml", format!("render.size = [8, 8]\n{lights}[[object]]"));
    assert_refused(&folder, "render a.toml -o a.png", "memory");
    assert_eq!(folder.names(), ["a.toml"]);

    let ran =
        folder.command("render a.toml -o a.png").env("RUST_MIN_STACK", (1u64 << 60).to_string()).output().unwrap();
    let messages = String::from_utf8_lossy(&ran.stderr);
    assert!(ran.status.code() == Some(2) && messages.contains("refused a thread"), "{messages}");
}

#[test]
fn a_file_that_is_too_long_is_not_read() {
    let folder = Folder::new();
    let small = ["a.toml", "a.hlsl"].map(|name| (name, 64 << 20, "the limit is 64"));
    let large = ["a.obj", "a.glb", "a.ply", "a.stl", "a.twl"].map(|name| (name, 4 << 30, "the limit is 4096"));
    for (name, limit, words) in small.into_iter().chain(large) {
        std::fs::File::create(folder.path(name)).unwrap().set_len(limit + 1).unwrap();
        assert_refused(&folder, &format!("check {name}"), words);
    }
}

/// The start of an image of each kind that is this many pixels square.
fn image_headers(side: u16) -> [(&'static str, Vec<u8>); 6] {
    let short = side.to_le_bytes();
    let long = u32::from(side).to_le_bytes();
    let mut png = Vec::new();
    let mut encoder = png::Encoder::new(&mut png, side.into(), side.into());
    encoder.set_color(png::ColorType::Rgba);
    encoder.write_header().unwrap().write_chunk(png::chunk::IDAT, &[0x78, 1]).unwrap();
    let mut jpeg = include_bytes!("samples/paint.jpg").to_vec();
    let frame = jpeg.windows(2).position(|marker| marker == [0xff, 0xc0]).unwrap();
    jpeg[frame + 5..][..4].copy_from_slice(&side.to_be_bytes().repeat(2));
    let bmp = include_bytes!("samples/paint.bmp");
    let tga = include_bytes!("samples/paint.tga");
    let less_one = &u32::from(side - 1).to_le_bytes()[..3];
    let canvas = [&b"RIFF\x80\0\0\0WEBPVP8X\x0a\0\0\0\0\0\0\0"[..], less_one, less_one].concat();
    [
        ("a.png", png),
        ("a.jpg", jpeg),
        ("a.bmp", [&bmp[..18], &long, &long, &bmp[26..]].concat()),
        ("a.tga", [&tga[..12], &short, &short, &tga[16..]].concat()),
        ("a.webp", [&canvas, &include_bytes!("samples/paint.webp")[12..]].concat()),
        ("a.hdr", format!("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y {side} +X {side}\n").into_bytes()),
    ]
}

#[test]
fn an_image_is_not_taken_at_its_word() {
    let folder = Folder::new();
    for (side, words) in [(16384, "claims to be 16384x16384"), (16385, "each side must be from 1 to 16384")] {
        for (name, bytes) in image_headers(side) {
            folder.write(name, bytes).write("a.toml", format!("environment.image = '{name}'"));
            assert_refused(&folder, "check a.toml", words);
            assert_refused(&folder, &format!("compare {name} {name}"), words);
        }
    }
    let jpeg = include_bytes!("samples/paint.jpg");
    assert_refused(folder.write("a.jpg", &jpeg[..jpeg.len() - 6]), "compare a.jpg a.jpg", "cut short");
}

/// It has no pixels, but is long enough to have them. Each mark makes it another image.
fn png_header(side: u32, mark: u8) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, side, side);
    encoder.set_depth(png::BitDepth::One);
    let mut writer = encoder.write_header().unwrap();
    writer.write_chunk(png::chunk::ChunkType(*b"maRk"), &[mark; 30_000]).unwrap();
    writer.write_chunk(png::chunk::IDAT, &[0x78, 1]).unwrap();
    drop(writer);
    bytes
}

/// A model with a part for each image.
fn glb_with(images: &[Vec<u8>]) -> Vec<u8> {
    let mut card = GltfFile::card();
    let each = |item: &dyn Fn(usize) -> Value| Value::from_iter((0..images.len()).map(item));
    let views = Vec::from_iter(images.iter().map(|png| card.accessor(png, 5121, (png.len(), 1))));
    let attributes = card.primitive()["attributes"].clone();
    card.json["images"] = each(&|at| json!({ "bufferView": views[at] }));
    card.json["textures"] = each(&|at| json!({ "source": at }));
    card.json["materials"] = each(&|at| json!({ "emissiveTexture": { "index": at } }));
    card.json["meshes"][0]["primitives"] = each(&|at| json!({ "attributes": attributes, "material": at }));
    card.to_glb()
}

#[test]
fn all_of_a_scenes_images_have_one_limit() {
    let folder = Folder::new();
    let images = Vec::from_iter((0..5).map(|mark| png_header(16384, mark)));
    let sprite = |(number, image)| {
        folder.write(&format!("{number}.png"), image);
        format!("[[sprite]]\nimage = '{number}.png'\n")
    };
    let sprites = Vec::from_iter(images.iter().enumerate().map(sprite));
    folder.write("a.toml", sprites.concat()).write("a.glb", glb_with(&images)).write("b.glb", glb_with(&images[3..]));
    folder.write("b.toml", sprites[..3].concat() + "[[object]]\nmodel = 'b.glb'");
    for name in ["a.toml", "a.glb", "b.toml"] {
        assert_refused(&folder, &format!("check {name}"), "too many pixels together; the limit is 1073741824");
    }
}

#[test]
fn memory_that_is_refused_for_a_file_is_an_error_that_names_it() {
    let folder = Folder::new();
    let mut image = Vec::new();
    let mut encoder = png::Encoder::new(&mut image, 16384, 16384);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_depth(png::BitDepth::Sixteen);
    encoder.write_header().unwrap().write_chunk(png::chunk::IDAT, &[0; 30_000]).unwrap();
    folder.write("a.png", &image).write("a.glb", glb_with(&[image])).write("a.toml", "[[sprite]]\nimage = 'a.png'");
    folder
        .write("a.mtl", "newmtl a\nmap_Kd a.png")
        .write("a.obj", "mtllib a.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    for (name, culprit) in [("a.toml", "a.png"), ("a.obj", "a.png"), ("a.glb", "a.glb")] {
        assert_refused(&folder, &format!("check {name}"), &format!("{culprit}: out of memory"));
    }
}

#[test]
fn a_model_or_a_baked_scene_is_not_taken_at_its_word() {
    let ply = include_str!("samples/text.ply");
    let cases = [
        ("a.ply", ply.replace("face 2", "face 100000001").into_bytes(), "the limit is 100000000"),
        ("a.ply", ply.replace("vertex 4", "vertex 4000000000").into_bytes(), "counts 4000000000 of `vertex`"),
        ("a.obj", format!("v 0 0 0\nf{}\n", " 1".repeat(50_001)).into_bytes(), "50001 corners"),
        ("a.stl", [&[0; 80][..], &[255; 4], &[0; 50]].concat(), "cut short"),
        ("a.glb", b"glTF\x02\0\0\0\xff\xff\xff\xff".to_vec(), "cut short"),
    ];
    let folder = Folder::new();
    for (name, bytes, words) in cases {
        assert_refused(folder.write(name, bytes), &format!("check {name}"), words);
    }
    folder.write("a.toml", "[[object]]").succeed("bake a.toml --target mcu -o a.twl");
    let mut baked = folder.read("a.twl");
    baked[8..12].fill(255);
    assert_refused(folder.write("a.twl", baked), "check a.twl", "4294967295");
}

#[test]
fn a_gltf_may_use_its_parts_only_so_often() {
    fn many(count: usize, item: &Value) -> Value {
        vec![item.clone(); count].into()
    }
    /// Of 300,000 triangles, which take no room in the file.
    fn large(card: &mut GltfFile) -> Value {
        card.json["accessors"][0] = json!({ "componentType": 5126, "type": "VEC3", "count": 900_000 });
        json!({ "attributes": { "POSITION": 0 } })
    }
    type Change = fn(&mut GltfFile);
    let cases: [(Change, &str); 7] = [
        (|card| card.json["accessors"][0]["count"] = json!(1u64 << 40), "accessor 0 runs past"),
        (|card| card.json["meshes"][0]["primitives"] = many(400, &large(card)), "120000000 triangles"),
        (|card| card.json["meshes"][0]["primitives"] = many(100, &large(card)), "uses its accessors so often"),
        (
            |card| (*card.primitive(), card.json["nodes"]) = (large(card), many(4000, &json!({ "mesh": 0 }))),
            "1200000000 triangles",
        ),
        (
            |card| {
                card.json["meshes"][0]["primitives"] = many(2001, card.primitive());
                card.json["nodes"] = many(2000, &json!({ "mesh": 0 }));
            },
            "4002000 objects",
        ),
        (
            |card| {
                let chain = (1..=10_000).map(|next| json!({ "children": [next] }));
                card.json["nodes"] = chain.chain([json!({ "mesh": 0 })]).collect();
            },
            "too deep; the limit is 10000",
        ),
        (|card| card.json["nodes"] = json!([{ "mesh": 0 }, { "children": [2] }, { "children": [1] }]), "cycle"),
    ];
    for (change, words) in cases {
        let mut card = GltfFile::card();
        let folder = Folder::new();
        card.json["scenes"] = json!([]);
        change(&mut card);
        assert_refused(folder.write("a.glb", card.to_glb()), "check a.glb", words);
    }
}

#[test]
fn a_name_in_a_file_must_be_that_of_a_regular_file() {
    let folder = Folder::new();
    for name in ["pipe.obj", "pipe.hlsl"] {
        assert!(Command::new("mkfifo").arg(folder.path(name)).status().unwrap().success());
    }
    folder.write("folder.obj/inside", "");
    for name in ["pipe.obj", "folder.obj", "/dev/zero"] {
        for start in [
            "[[object]]\nmodel",
            "[[object]]\ntexture",
            "[[post]]\nshader",
            "[environment]\nimage",
            "[[text]]\ntext = 'a'\nfont",
        ] {
            let words = if start.ends_with("shader") && name == "/dev/zero" { "--allow" } else { "not a regular file" };
            assert_refused(folder.write("a.toml", format!("{start} = '{name}'")), "check a.toml", words);
        }
        let gltf = json!({ "asset": { "version": "2.0" }, "buffers": [{ "uri": name, "byteLength": 4 }] });
        let words = match name {
            "folder.obj" => "not found",
            "/dev/zero" => "--allow",
            _ => "not a regular file",
        };
        assert_refused(folder.write("a.gltf", gltf.to_string()), "check a.gltf", words);
        let ran = folder
            .write("a.obj", format!("mtllib {name}\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"))
            .succeed("check a.obj");
        assert!(ran.messages.contains(words), "{}", ran.messages);
    }
    assert_refused(folder.write("a.hlsl", "#include \"pipe.hlsl\""), "check a.hlsl", "not a regular file");
}
