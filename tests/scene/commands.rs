//! What each command prints, writes and returns.

use std::process::Stdio;

use serde_json::json;

use crate::support::{FRONT_VIEW, Folder, GREEN, RED, WHITE, covered, quarters};

const GREEN_HOOK: &str = "float4 Shade(Fragment f) { return float4(0, 1, 0, 1); }";
const TRIANGLE: &str = "v 0 0 0\nv 0.1 0 0\nv 0 2 -3\nf 1 2 3\n";

#[test]
fn flags_win_over_the_scene() {
    let folder = Folder::new();
    folder.write(
        "SCENE.TOML",
        format!("{FRONT_VIEW}render.backend = 'gpu'\nobject = [{{ scale = [2, 1, 1], spin = [0, 0, 90] }}]"),
    );
    let ran = folder.succeed("render SCENE.TOML -o out.png --size 20x20 --time -1 --backend software");
    assert_eq!((covered(&folder.picture("out.png"))[1], ran.output.as_str()), (5, ""));
    assert!(ran.messages.contains("software"), "{}", ran.messages);
}

#[test]
fn the_demo_needs_no_files_and_no_tuning_changes_its_bytes() {
    let folder = Folder::new();
    let draw = |flags: &str| {
        let ran = folder.succeed(&format!("render -o out.png --size 96x54 {flags}"));
        assert!(!ran.messages.contains("warning"), "{}", ran.messages);
        folder.read("out.png")
    };
    let expected = draw("--threads 1");
    assert_eq!(draw("--threads 7 --tile-size 16"), expected);
    assert_eq!(draw("--tile-size 128 --simd baseline"), expected);
    assert_ne!(draw("--time 1"), expected);
}

#[test]
fn a_hook_is_shown_on_whatever_is_asked_for() {
    let folder = Folder::new();
    folder.write("green.Shader", GREEN_HOOK).write("shape.obj", TRIANGLE.replace("0.1", "2"));
    let green_pixels = ["--on shape.obj", "", "--on Cube", "--on screen"].map(|subject| {
        folder.succeed(&format!("render green.Shader -o out.png --size 32x32 {subject}"));
        folder.picture("out.png").pixels().iter().filter(|&&pixel| pixel == GREEN).count()
    });
    assert!(green_pixels[0] > 20 && green_pixels.is_sorted_by(|a, b| a < b), "{green_pixels:?}");
    assert_eq!(green_pixels[3], 32 * 32);
}

#[test]
fn what_makes_a_picture_less_than_its_scene_is_mentioned_once() {
    let folder = Folder::new();
    let light = |index| format!("[[light]]\nkind = 'point'\nintensity = {}\n", if index == 6 { 0.1 } else { 1.0 });
    let crowded: String = (0..33).map(light).collect();
    for (text, words) in [
        ("[[object]]\n[[object]]", "no lights"),
        (&crowded, "left out: light 7\n"),
        ("", "has no object"),
        ("[[text]]\ntext = '山川'", "has no `山`"),
    ] {
        let messages = folder.write("scene.toml", text).succeed("bench scene.toml --frames 2 --size 8x8").messages;
        assert_eq!(messages.matches(words).count(), 1, "{messages}");
    }
    assert_eq!(folder.write("scene.toml", "object = [{ shading = 'unlit' }]").succeed("check scene.toml").messages, "");
}

#[test]
fn bench_reports_what_it_drew_and_how_fast() {
    let folder = Folder::new();
    folder.write(
        "scene.toml",
        format!("{FRONT_VIEW}object = [{{ repeat = {{ count = [5, 1, 1], step = [9, 0, 0] }} }}]"),
    );
    let report = folder.succeed("bench scene.toml --frames 5 --json --backend software --threads 2").json();
    let counts = ["backend", "threads", "objects", "triangles"].map(|key| report[key].clone());
    assert_eq!(counts, [json!("software"), json!(2), json!(5), json!(60)]);
    let times = ["min_ms", "median_ms", "p95_ms"].map(|key| report[key].as_f64().unwrap());
    assert!(times[0] > 0.0 && times.is_sorted() && report["first_frame_ms"].is_f64(), "{report}");
    assert!(report["stages"].as_object().unwrap().len() > 1, "{report}");
}

#[test]
fn check_goes_on_after_a_failure() {
    let folder = Folder::new();
    folder.write("green.hlsl", GREEN_HOOK).write("shape.obj", TRIANGLE).write("bad.toml", "colour = 1");
    let ran = folder.run("check green.hlsl bad.toml gone.obj shape.obj");
    assert_eq!((ran.status, ran.output.as_str()), (Some(2), "green.hlsl: ok\nshape.obj: ok\n"));
    assert_eq!(ran.messages.matches("error:").count(), 2);
}

#[test]
fn check_emits_a_hook_in_either_language() {
    let folder = Folder::new();
    let wgsl = folder.write("green.hlsl", GREEN_HOOK).succeed("check green.hlsl --emit wgsl").output;
    assert!(naga::front::wgsl::parse_str(&wgsl).unwrap().entry_points.len() >= 2);
    assert!(folder.succeed("check green.hlsl --emit glsl").output.starts_with("#version 300 es"));
}

#[test]
fn info_counts_what_was_loaded() {
    let report = Folder::new().write("shape.obj", format!("{TRIANGLE}v 9 9 9")).succeed("info shape.obj --json").json();
    let bounds = [[0.0, 0.0, -3.0], [0.1, 2.0, 0.0]];
    assert_eq!(
        report,
        json!({ "triangles": 1, "vertices": 3, "parts": 1, "textures": 0, "animations": [], "bounds": bounds,
            "lines": 0, "points": 0, "cameras": [], "variants": [] })
    );
}

#[test]
fn compare_tells_one_level_of_alpha_and_marks_where() {
    let folder = Folder::new();
    folder.image("a.png", 2, &[WHITE; 4]).image("b.png", 2, &[WHITE, WHITE, WHITE, [255, 255, 255, 254]]);
    folder.succeed("compare a.png a.png");
    folder.succeed("compare a.png b.png --metric pixel");
    assert_eq!(folder.run("compare a.png b.png --metric pixel --max-difference 0").status, Some(1));

    let ran = folder.run("compare a.png b.png --json --diff diff.png");
    assert_eq!(
        (ran.status, &ran.json()["differing_pixels"], &ran.json()["max_difference"]),
        (Some(1), &json!(1), &json!(1))
    );
    assert_eq!(quarters(&folder.picture("diff.png")).map(|pixel| pixel[0] == 255), [false, false, false, true]);
}

#[test]
fn compare_tells_other_sizes_from_unreadable_files() {
    let folder = Folder::new();
    let ran = folder.image("a.png", 2, &[RED; 2]).image("b.png", 1, &[RED; 2]).run("compare a.png b.png");
    assert_eq!((ran.status, ran.messages.contains("2x1 and 1x2")), (Some(1), true));
    assert_eq!(folder.write("b.png", "text").run("compare a.png b.png").status, Some(2));
}

#[test]
fn a_closed_pipe_is_no_fault() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let folder = Folder::new();
    let ran =
        folder.write("shape.obj", TRIANGLE).command("info shape.obj").stdout(Stdio::from(writer)).output().unwrap();
    assert_eq!((ran.status.code(), ran.stderr), (Some(0), Vec::new()));
}

#[cfg(unix)]
#[test]
fn an_output_has_ordinary_permissions_and_keeps_its_own_and_its_links() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = Folder::new();
    let mode = |name: &str| folder.path(name).metadata().unwrap().permissions().mode() & 0o777;
    folder.write("scene.toml", FRONT_VIEW).succeed("render scene.toml -o out.png");
    assert_eq!(mode("out.png"), mode("scene.toml"));

    std::fs::set_permissions(folder.path("out.png"), PermissionsExt::from_mode(0o640)).unwrap();
    symlink("out.png", folder.path("link.png")).unwrap();
    folder.succeed("render scene.toml -o link.png --size 3x3");
    assert_eq!(
        (mode("out.png"), folder.picture("out.png").width(), folder.path("link.png").is_symlink()),
        (0o640, 3, true)
    );
}

#[test]
fn an_output_never_replaces_an_input_or_another_kind_of_file() {
    let folder = Folder::new();
    folder.quarters("a.png").image("b.png", 2, &[RED; 4]).write("Makefile", "all:").write("a.toml", "[[object]]");
    let before = [folder.read("a.png"), folder.read("Makefile")];
    for arguments in ["compare a.png b.png --diff ./a.png", "test . --report Makefile", "test . --junit no/out.xml"] {
        assert_eq!(folder.run(arguments).status, Some(2), "{arguments}");
    }
    assert_eq!([folder.read("a.png"), folder.read("Makefile")], before);
    assert_eq!(folder.names().len(), 4, "nothing was drawn");
}

#[test]
fn a_position_that_is_nan_fails_a_test() {
    let folder = Folder::new();
    folder.write("a.hlsl", "\nfloat3 Displace(float3 p, float3 n) { return p * sqrt(uTime - 1); }");
    let ran = folder.write("a.toml", format!("{FRONT_VIEW}[[object]]\nshader = 'a.hlsl'")).run("test . --accept");
    assert_eq!(ran.status, Some(1));
    assert!(ran.output.contains("the position is NaN at vertex") && ran.output.contains("a.hlsl:2:"), "{}", ran.output);
}

#[cfg(unix)]
#[test]
fn a_linked_model_keeps_the_materials_beside_the_link() {
    let folder = Folder::new();
    folder.write("a/m.obj", "mtllib m.mtl\nusemtl m\nv -9 -9 0\nv 9 -9 0\nv 0 9 0\nf 1 2 3\n");
    folder.write("a/m.mtl", "newmtl m\nKd 1 0 0\n").write("b/m.mtl", "newmtl m\nKd 0 1 0\n");
    std::os::unix::fs::symlink("../a/m.obj", folder.path("b/m.obj")).unwrap();
    let objects =
        "[[object]]\nmodel = 'a/m.obj'\nposition = [99, 0, 0]\n[[object]]\nmodel = 'b/m.obj'\nshading = 'unlit'";
    folder.write("s.toml", format!("{FRONT_VIEW}{objects}")).succeed("render s.toml -o s.png");
    assert_eq!(folder.picture("s.png").pixels()[20 * 40 + 20], GREEN);
}
