//! `twinlight test`.

use crate::support::{FRONT_VIEW, Folder, Ran};

/// It covers the pixels from 15 to 24 on both axes.
const CRATE: &str = "[[object]]\nname = 'crate'\nshading = 'unlit'\n";

pub fn scene(more: &str) -> String {
    format!("{FRONT_VIEW}{CRATE}{more}\n")
}

pub fn nudge(folder: &Folder, name: &str, [x, y]: [usize; 2], levels: u8) {
    let mut picture = folder.picture(name);
    picture.pixels_mut()[y * 40 + x][1] ^= levels;
    picture.save(folder.path(name)).unwrap();
}

#[track_caller]
pub fn fail(folder: &Folder, arguments: &str, causes: &[&str]) -> Ran {
    let ran = folder.run(arguments);
    assert_eq!(ran.status, Some(1), "{}{}", ran.output, ran.messages);
    causes.iter().for_each(|cause| assert!(ran.output.contains(cause), "no `{cause}` in:\n{}", ran.output));
    ran
}

pub fn tested(output: &str) -> Vec<String> {
    output.lines().filter_map(|line| Some(line.strip_prefix("test ./")?.split_once(" ...")?.0.to_owned())).collect()
}

#[test]
fn a_missing_picture_fails_until_it_is_accepted() {
    let folder = Folder::new();
    fail(folder.write("a.toml", scene("")), "test .", &["no stored picture", "twinlight test ./a.toml --accept"]);
    assert_eq!(folder.names(), ["a.actual.png", "a.toml"]);
    assert!(folder.succeed("test ./a.toml --accept").output.contains("1 accepted"));
    assert!(folder.succeed("test .").output.contains("test result: ok. 1 passed; 0 failed"));
    assert_eq!(folder.names(), ["a.expected.png", "a.toml"]);
    folder.succeed("render a.toml -o drawn.png");
    folder.succeed("compare drawn.png a.expected.png");
}

#[test]
fn one_level_of_one_pixel_fails_and_names_the_object() {
    let folder = Folder::new();
    folder.write("a.toml", scene("")).succeed("test . --accept");
    nudge(&folder, "a.expected.png", [20, 17], 1);
    let stored = folder.read("a.expected.png");
    fail(&folder, "test .", &["1 pixel differs, by up to 1 of 255; the first is at 20,17", "by: `crate` (1)\n"]);
    assert_eq!(folder.read("a.expected.png"), stored);
    assert_eq!(folder.names(), ["a.actual.png", "a.diff.png", "a.expected.png", "a.toml"]);
    let diff = folder.picture("a.diff.png");
    assert_eq!(diff.pixels().iter().filter(|pixel| pixel[0] == 255).count(), 1);
    assert_eq!(diff.pixel(20, 17), Some([255, 0, 0, 255]));

    nudge(&folder, "a.expected.png", [20, 17], 1);
    folder.succeed("test .");
    assert_eq!(folder.names(), ["a.expected.png", "a.toml"]);
}

#[test]
fn hidden_objects_and_clear_texels_cover_nothing() {
    let folder = Folder::new();
    let behind = "[[object]]\nposition = [0, 0, -3]\nscale = 0.5\n";
    let sprites =
        "[[sprite]]\nsize = [40, 40]\ncolor = '#ffffff00'\n[[sprite]]\nsize = [40, 16]\ncolor = '#ffffff80'\n";
    folder.write("a.toml", scene(&format!("{behind}{sprites}"))).succeed("test . --accept");
    [[20, 20], [21, 20], [20, 15], [1, 30]].into_iter().for_each(|pixel| nudge(&folder, "a.expected.png", pixel, 9));
    fail(&folder, "test .", &["by: `crate` (3), sprite 2 (1), the background (1)\n"]);
}

#[test]
fn a_colour_that_is_nan_fails_and_cannot_be_accepted() {
    let folder = Folder::new();
    let hook =
        "float4 Shade(Fragment f)\n{ return float4(sqrt(f.pixel.x > 24 && f.pixel.y > 24 ? -f.uv.x : 0), 1, 0, 1); }";
    folder.write("a.toml", scene("shader = 'h.hlsl'")).write("h.hlsl", hook).succeed("render a.toml -o a.expected.png");
    assert_eq!(folder.picture("a.expected.png").pixel(24, 15), Some([0, 255, 0, 255]));
    for arguments in ["test .", "test . --accept"] {
        fail(&folder, arguments, &["the colour is NaN at pixel 24,15", "h.hlsl:1:8"]);
    }
}

#[test]
fn a_broken_scene_fails_and_stops_no_other() {
    let folder = Folder::new();
    folder.write("a.toml", "[render\n[[object]]\n").write("b.toml", scene("")).write("c.toml", scene("colour = 1"));
    fail(&folder, "test . --accept", &["a.toml:1:8", "b.toml ... accepted", "unknown key `colour`", "2 failed"]);
}

#[test]
fn only_scenes_are_found_and_stray_pictures_are_listed() {
    let folder = Folder::new();
    folder.write("Cargo.toml", "text = 'no'\n[package]\n").write(".gitignore", "out/\n");
    folder.write("out/a.toml", scene("")).write(".old/a.toml", scene(""));
    let ran = folder.run("test .");
    assert_eq!((ran.status, ran.messages.contains("no scene")), (Some(2), true));

    folder
        .write("deep/er/a.toml", scene("[test]\ntime = [0, 1.5]"))
        .write("blank.toml", format!("{FRONT_VIEW}test.blank = true"));
    for name in ["blank", "gone", "deep/er/a.2s"] {
        folder.quarters(&format!("{name}.expected.png"));
    }
    let ran = folder.succeed("test . --accept");
    assert_eq!(tested(&ran.output), ["blank.toml", "deep/er/a.toml at 0s", "deep/er/a.toml at 1.5s"]);
    assert!(ran.output.contains("no scene:\n    ./deep/er/a.2s.expected.png\n    ./gone.expected.png\n\n"));
    assert_eq!(folder.picture("deep/er/a.1.5s.expected.png").size(), [40, 40]);
}

#[test]
fn shards_add_up_to_exactly_the_whole() {
    let folder = Folder::new();
    for number in 0..7 {
        folder.write(&format!("{}/{number}.toml", ["even", "odd"][number % 2]), scene(""));
    }
    let whole = tested(&folder.succeed("test . --accept").output);
    for count in [1, 3, 8] {
        let shards = (1..=count).map(|part| tested(&folder.succeed(&format!("test . --shard {part}/{count}")).output));
        let mut all = Vec::from_iter(shards.flatten());
        all.sort();
        assert_eq!((all.len(), &all), (7, &whole));
    }
    assert_eq!(tested(&folder.succeed("test . --filter odd --shard 2/2").output), ["odd/3.toml"]);
    for wrong in ["--filter nothing", "--shard 0/2", "--shard 3/2", "--report even/0.toml"] {
        assert_eq!(folder.run(&format!("test . {wrong}")).status, Some(2), "{wrong}");
    }
}

#[test]
fn a_scene_may_loosen_its_own_test() {
    let folder = Folder::new();
    folder.write("a.toml", scene("")).succeed("test . --accept");
    nudge(&folder, "a.expected.png", [20, 20], 7);
    nudge(&folder, "a.expected.png", [3, 2], 1);
    let cases = [
        ("ignore = ['crate', [3, 2, 1, 1]]", 0),
        ("ignore = [[0, 0, 9999, 21]]", 0),
        ("ignore = ['crate', [4, 2, 1, 1]]", 1),
        ("ignore = [[3, 2, 1, 1]]", 1),
        ("metric = 'pixel'", 1),
        ("metric = 'pixel'\nmax_pixels = 1", 0),
        ("metric = 'pixel'\nmax_difference = 7", 0),
        ("metric = 'flip'", 0),
        ("metric = 'flip'\nmax_flip = 0", 1),
        ("metric = 'flip'\nsize = [41, 40]", 1),
    ];
    for (keys, status) in cases {
        assert_eq!(
            folder.write("a.toml", scene(&format!("[test]\n{keys}"))).run("test .").status,
            Some(status),
            "{keys}"
        );
    }
}

#[test]
fn wrong_test_keys_are_refused_at_their_line() {
    let cases = [
        ("ignore = ['crat']", "did you mean `crate`"),
        ("ignore = [1, 2, 3, 4]", "names and rectangles"),
        ("metric = 'ssim'", "\"flip\""),
        ("max_difference = 256", "0 to 255"),
        ("time = []", "at least one"),
        ("time = [1, 1.0]", "twice"),
        ("cross_check = 0", "`true` or `false`"),
    ];
    for (key, cause) in cases {
        fail(Folder::new().write("a.toml", scene(&format!("[test]\n{key}"))), "test .", &[cause, "a.toml:7:"]);
    }
}

#[test]
fn scenes_that_share_files_draw_as_they_do_alone() {
    let folder = Folder::new();
    folder.image("grey.png", 1, &[[128, 100, 60, 255]]);
    folder.write("h.hlsl", "float uGain = 1;\nfloat4 Shade(Fragment f) { return f.base * uGain; }");
    for (name, space, gain) in [("a", "display", 0.5), ("b", "linear", 0.5), ("c", "display", 1.5)] {
        let keys = format!("texture = 'grey.png'\nshader = 'h.hlsl'\nuniforms.uGain = {gain}");
        folder.write(&format!("{name}.toml"), format!("render.color_space = '{space}'\n{}", scene(&keys)));
        folder.succeed(&format!("render {name}.toml -o {name}.expected.png"));
    }
    assert!(folder.succeed("test . --threads 1").output.contains("3 passed"));
}

#[test]
fn a_scene_that_is_found_twice_is_tested_once() {
    let folder = Folder::new();
    folder.write("in/a.toml", scene("")).succeed("test in --accept");
    assert!(folder.succeed("test in ./in in/a.toml").output.contains("ok. 1 passed"));
}

#[test]
fn a_failure_says_how_to_inspect_the_picture_that_was_tested() {
    let folder = Folder::new();
    folder.write("a.toml", scene("[test]\nsize = [40, 30]\ntime = 0.5")).succeed("test . --accept");
    nudge(&folder, "a.expected.png", [20, 17], 1);
    fail(&folder, "test .", &["`--size 40x30 --time 0.5`"]);
}
