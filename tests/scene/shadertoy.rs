//! Shadertoy's JSON exports.

use serde_json::{Value, json};
use twinlight::{Document, Scene};

use crate::glsl::toy;
use crate::passes::{draw_with, renderers};
use crate::support::*;

fn input(channel: u32, kind: &str, id: Value, address: &str) -> Value {
    json!({ "channel": channel, "ctype": kind, "id": id, "src": address,
            "sampler": { "filter": "nearest", "wrap": "clamp", "vflip": "true", "srgb": "false" } })
}

/// A counts the steps, B doubles that, and the image shows B in the corners of a picture. They are listed out of order.
fn export() -> Value {
    let buffer = |channel, id: u32| input(channel, "buffer", id.into(), "/media/previz/buffer00.png");
    let pass = |kind, name, id: u32, inputs: Value, body| json!({ "type": kind, "name": name, "outputs": [{ "id": id }], "inputs": inputs, "code": toy(body) });
    let image = input(1, "texture", 5.into(), "/media/a/four.png");
    json!({ "renderpass": [
        pass("image", "Image", 37, json!([buffer(0, 258), image]), "color = texture(iChannel0, uv) * texture(iChannel1, uv);"),
        pass("buffer", "Buffer B", 258, json!([buffer(2, 257)]), "color = 2.0 * texture(iChannel2, uv);"),
        pass("buffer", "Buffer A", 257, json!([buffer(0, 257)]), "color = texture(iChannel0, uv) + STEP;"),
        { "type": "common", "code": "#define STEP (10.0 / 255.0)" },
    ] })
}

fn small(mut scene: Scene) -> Scene {
    scene.set_size([8, 8]);
    scene
}

#[test]
fn each_form_of_export_runs_its_buffers_in_order() {
    let folder = Folder::new();
    folder.quarters("four.png");
    let renamed = export().to_string().replace("\"ctype\"", "\"type\"").replace("\"src\"", "\"filepath\"");
    let expected = [[80, 0, 0, 255], [0, 80, 0, 255], [0, 0, 80, 255], [80, 80, 80, 255]];
    for text in [json!({ "Shader": export() }).to_string(), json!([export()]).to_string(), renamed] {
        folder.write("toy.json", text);
        let scene = small(Scene::open(folder.path("toy.json")).unwrap());
        assert_eq!(scene.warnings(), [""; 0]);
        renderers().iter_mut().for_each(|it| assert_eq!(quarters(&draw_with(it, &scene, 3.0 / 60.0)), expected));
    }
    let document = Document::open(folder.path("toy.json")).unwrap();
    assert_eq!(quarters(&draw(&small(document.scene().unwrap()), 3.0 / 60.0)), expected);
    assert_eq!(document.code().len(), 4);
}

#[test]
fn one_picture_a_sequence_and_a_shard_agree() {
    let folder = Folder::new();
    folder.quarters("four.png").write("toy.json", export().to_string());
    folder.succeed("render toy.json --size 8x8 --time 0.1 -o one.png");
    folder.succeed("render toy.json --size 8x8 --frames 4 --fps 30 -o all.png");
    folder.succeed("render toy.json --size 8x8 --frames 4 --fps 30 --shard 2/2 -o part.png");
    assert_eq!(quarters(&folder.picture("one.png"))[0], [140, 0, 0, 255]);
    assert_eq!(
        [folder.read("all_0003.png"), folder.read("part_0003.png")],
        [folder.read("one.png"), folder.read("one.png")]
    );
}

#[test]
fn a_missing_image_is_named_and_never_sought_elsewhere() {
    let folder = Folder::new();
    folder.quarters("four.png").write("inner/toy.json", export().to_string().replace("/media/a/", "../"));
    let scene = small(Scene::open(folder.path("inner/toy.json")).unwrap());
    assert!(scene.warnings()[0].ends_with("toy.json: its image four.png is not beside it, and reads as black"));
    assert_eq!(draw(&scene, 0.0).pixels(), [BLACK; 64]);
}

#[test]
fn a_bad_export_is_refused_with_its_place_and_cause() {
    let folder = Folder::new();
    let good = export().to_string();
    let cases = [
        ("{\n  \"renderpass\": [,]\n}".to_owned(), "toy.json:2:18"),
        ("{ \"name\": \"a package\" }".to_owned(), "it is not a Shadertoy export"),
        ("[".repeat(100_000), "recursion limit"),
        (good.replace("\"code\"", "\"text\""), "missing field `code`"),
        (good.replace("\"channel\":2", "\"channel\":7"), "`Buffer B` has a channel 7"),
        (good.replace("\"image\"", "\"cubemap\""), "a pass of type `cubemap`"),
        (good.replace("\"image\"", "\"sound\""), "no pass of type `image`"),
        (good.replace("+ STEP", "+ STRIDE"), "Buffer A.glsl:1:"),
    ];
    for (text, words) in cases {
        folder.write("toy.json", text);
        let error = Scene::open(folder.path("toy.json")).unwrap_err().to_string();
        assert!(error.contains(words) && error.len() < 2000, "{words}: {error:.2000}");
    }
}

#[test]
fn an_export_is_a_test_and_its_passes_avoid_those_of_an_earlier_save() {
    let folder = Folder::new();
    let with = |body| json!({ "renderpass": [{ "type": "image", "code": toy(body) }] }).to_string();
    folder.write("toy.json", with("color = uv.xyxy;")).write("other.json", "{}");
    folder.succeed("test toy.json --accept");
    folder.succeed("test .");
    folder.write("toy.json", with("color = uv.yxyx;"));
    assert_eq!(folder.run("test .").status, Some(1));

    folder.write("toy-passes/Image.glsl", "edited");
    assert!(Document::open(folder.path("toy.json")).unwrap().text().contains("toy-1-passes/Image.glsl"));
}
