//! `twinlight inspect`, and `printf` and `assert` in hooks.

use serde_json::{Value, json};

use crate::suite::scene;
use crate::support::{FRONT_VIEW, Folder};

fn inspect(folder: &Folder, pixel: &str) -> Value {
    folder.succeed(&format!("inspect a.toml --json --pixel {pixel}")).json()
}

fn hooked(body: &str) -> Folder {
    let folder = Folder::new();
    folder.write("a.toml", scene("shader = 'h.hlsl'"));
    folder.write("h.hlsl", format!("float4 Shade(Fragment f) {{\n{body}\nreturn f.base; }}"));
    folder
}

#[test]
fn the_colour_is_the_rendered_one_and_the_lights_add_up() {
    let folder = Folder::new();
    let text = "light = [{ kind = 'point', position = [1, 1, 3], color = [0, 0, 0.5] }, { kind = 'ambient', intensity = 0.25 },
          { kind = 'directional', direction = [1, 0, -1], shadows = true, shadow_size = 256 }]
        object = [{ name = 'wall', primitive = 'quad', scale = 3 }, { position = [-1, 0, 1], scale = 0.5 }]";
    folder.write("a.toml", format!("{FRONT_VIEW}{text}")).succeed("render a.toml -o a.png");
    let shaded = inspect(&folder, "20,20");
    let open = inspect(&folder, "30,8");
    for (found, [x, y], shadow) in [(&shaded, [20, 20], 1.0), (&open, [30, 8], 0.0)] {
        assert_eq!(found["color"], json!(folder.picture("a.png").pixel(x, y)));
        assert_eq!((&found["object"], &found["fragment"]["normal"]), (&json!("wall"), &json!([0.0, 0.0, 1.0])));
        assert_eq!(found["fragment"]["pixel"], json!([f64::from(x) + 0.5, 39.5 - f64::from(y)]));
        let lights = found["lights"].as_array().unwrap();
        assert_eq!(Value::from_iter(lights.iter().map(|light| light["light"].clone())), json!([null, 1, 3]));
        assert_eq!((&lights[2]["kind"], &lights[2]["shadow"]), (&json!("directional"), &json!(shadow)));
        let blue: f64 = lights.iter().map(|light| light["share"][2].as_f64().unwrap()).sum();
        assert!((blue - found["fragment"]["light"][2].as_f64().unwrap()).abs() < 1e-6, "{found}");
    }
    assert_ne!(inspect(&folder, "6,20")["triangle"], inspect(&folder, "33,20")["triangle"]);
    assert_eq!(inspect(&folder, "10,20")["label"], "object 2");
    let bare = inspect(&folder, "0,0");
    assert_eq!((&bare["object"], &bare["color"], &bare["printed"]), (&json!(null), &json!([0, 0, 0, 255]), &json!([])));
    assert_eq!(folder.run("inspect a.toml --pixel 40,0").status, Some(2));
}

#[test]
fn every_layer_is_listed_in_the_order_of_drawing() {
    let folder = Folder::new();
    folder.write("post.hlsl", "float4 Shade(Fragment f) { printf(\"%.1f\", f.base.r); return f.base.bgra; }");
    let more = "[[object]]\nname = 'glass'\nposition = [0, 0, 2]\nalpha = 'blend'\ntint = '#0000ff80'\n[[post]]\nshader = 'post.hlsl'";
    let found = inspect(folder.write("a.toml", format!("render.samples = 4\n{}", scene(more))), "22,21");
    let labels = Value::from_iter(found["layers"].as_array().unwrap().iter().map(|layer| layer["label"].clone()));
    assert_eq!(labels, json!(["crate", "glass", "post 1"]));
    assert_eq!((&found["object"], &found["printed"]), (&json!("glass"), &json!(["0.5"])));
    assert_eq!(found["color"], json!([255, 127, 127, 255]));
}

#[test]
fn printf_gives_the_lines_of_that_pixel_alone() {
    let folder = hooked(
        r#"printf("at %.1f, " "slope %g\n", f.pixel, ddx(f.pixel.x * 3));
        for (int i = 0; i < f.pixel.x * 5; i++) printf("%d %u%%", -i, i > 0);
        if (f.pixel.y < 20) discard;
        printf("kept");"#,
    );
    let lines = inspect(&folder, "17,16")["printed"].as_array().unwrap().clone();
    assert_eq!((lines.len(), &lines[..3]), (90, &[json!("at 17.5, 23.5, slope 3"), json!("0 0%"), json!("-1 1%")][..]));
    assert_eq!(lines[88..], [json!("-87 1%"), json!("kept")]);

    let hole = inspect(&folder, "16,22");
    assert_eq!((&hole["object"], &hole["layers"][0]["discarded"]), (&json!(null), &json!(true)));
    assert_eq!(hole["printed"].as_array().unwrap().last().unwrap(), "-82 1%");
    assert_eq!(folder.succeed("render a.toml -o a.png").output, "");
}

#[test]
fn a_format_that_cannot_be_printed_is_refused() {
    for (call, cause) in [(r#"printf("%s", 1);"#, "`printf` knows"), (r#"printf("%f %f", 1);"#, "2 values")] {
        let ran = hooked(call).run("check h.hlsl");
        assert!(ran.messages.contains(cause) && ran.messages.contains("h.hlsl:2:1"), "{}", ran.messages);
    }
}

#[test]
fn a_failed_assert_stops_the_frame_and_names_its_line_and_pixel() {
    let folder = hooked("assert(f.uv >= 0);\n  assert(any(f.pixel != float2(18.5, 22.5)));");
    let ran = folder.run("render a.toml -o a.png");
    assert_eq!((ran.status, folder.path("a.png").exists()), (Some(2), false));
    assert!(ran.messages.contains("failed at pixel 18,17") && ran.messages.contains("h.hlsl:3:3"), "{}", ran.messages);
    assert!(inspect(&folder, "18,17")["fault"].as_str().unwrap().contains("h.hlsl:3:3"));
    assert_eq!(inspect(&folder, "19,17")["fault"], json!(null));
}

#[test]
fn pixels_that_are_not_drawn_assert_nothing() {
    // The first is false just outside the object, where pixels run only for their neighbours' derivatives.
    for body in ["f.base += ddx(f.uv.x); assert(f.pixel.x > 15);", "if (f.uv.x < 0.5) discard; assert(f.uv.x >= 0.5);"]
    {
        hooked(body).succeed("render a.toml -o a.png");
    }
}

#[test]
fn a_failed_assert_in_displace_names_the_vertex() {
    let folder = hooked("");
    folder.write("h.hlsl", "float3 Displace(float3 p, float3 n) {\nassert(p.x < 0);\nreturn p; }");
    let ran = folder.run("render a.toml -o a.png");
    assert!(ran.messages.contains("failed at vertex") && ran.messages.contains("h.hlsl:2:1"), "{}", ran.messages);
}
