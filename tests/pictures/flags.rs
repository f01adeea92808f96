//! Every flag of every command acts, or is refused with its cause.

use std::collections::BTreeSet;
use std::fmt::Write;

use Effect::{Acts, Refused, SameResult};

use crate::suite::{nudge, scene};
use crate::support::Folder;

#[derive(Clone, Copy, Debug)]
enum Effect {
    /// The status, the output or a written file changes.
    Acts,
    /// It says how the work is done, and must not change what comes of it.
    SameResult,
    /// With status 2, and a message that holds this.
    Refused(&'static str),
}

const INPUTS: [&str; 4] = ["egg.toml", "egg.obj", "paint.hlsl", "egg.twl"];
const NO_HOOK: Effect = Refused("`--on` needs a hook");
const NO_MODEL: Effect = Refused("`--up` needs a model");
const NO_VARIANT: Effect = Refused("variant");
const BAKED: Effect = Refused("bake its scene again");

/// What each flag of the commands that open a scene does to each of the [`INPUTS`].
const SCENE_FLAGS: [(&str, [Effect; 4]); 11] = [
    ("--on cube", [NO_HOOK, NO_HOOK, Acts, NO_HOOK]),
    ("--up z", [NO_MODEL, Acts, NO_MODEL, NO_MODEL]),
    // `tests/scene/gltf_extensions.rs` has models on which these two act.
    ("--camera 0", [Refused("no camera"); 4]),
    ("--variant 0", [NO_VARIANT, NO_VARIANT, NO_VARIANT, BAKED]),
    ("--azimuth 100", [Acts; 4]),
    ("--elevation 60", [Acts; 4]),
    ("--fov 70", [Acts; 4]),
    ("--zoom 2", [Acts; 4]),
    ("--size 20x18", [Acts; 4]),
    ("--target small", [Acts, Acts, Acts, BAKED]),
    ("--detail 0.3", [Acts, Acts, Refused("`--detail` thins model files"), BAKED]),
];

/// They say how a scene is drawn, whatever its kind.
const TUNING_FLAGS: [&str; 4] = ["--threads 1", "--backend software", "--tile-size 8", "--simd baseline"];

/// Every command that opens a model takes it.
const ALLOW: &str = "--allow nowhere";

const RENDER: &str = "render egg.toml -o out/a.png --backend software";
const FILM: &str = "render egg.toml -o out/a.png --backend software --frames 2";
const BENCH: &str = "bench egg.toml --backend software --frames 1 --threads 2";
const BAKE: &str = "bake egg.toml --target small -o out/a.twl";
const INSPECT: &str = "inspect egg.toml --pixel 9,7";
const COMPARE: &str = "compare suite/a.expected.png suite/b.expected.png";
const PIXEL: &str = "compare suite/a.expected.png suite/b.expected.png --metric pixel";
const FLIP: &str = "compare suite/a.expected.png suite/b.expected.png --metric flip";

/// A call, a flag to add to it, and what that does.
const OTHER_FLAGS: &[(&str, &str, Effect)] = &[
    ("render egg.toml", "--output out/a.png", Acts),
    ("render egg.obj -o out/a.png --size 32x32", "--refine 2", Acts),
    ("render egg.obj -o out/a.png --size 32x32", "--ground", Acts),
    ("render egg.twl -o out/a.png", "--refine 2", Refused("`refine`")),
    (BAKE, "--refine 2", Refused("`refine`")),
    (BAKE, "--ground", Refused("`ground`")),
    ("test suite", "--refine 4", Acts),
    (RENDER, "--time 0.5", Acts),
    (RENDER, "--frames 2", Acts),
    (RENDER, "--fps 5", Refused("--frames")),
    (RENDER, "--shard 1/2", Refused("--frames")),
    (RENDER, "--depth out/b.npy", Acts),
    (RENDER, "--normals out/b.npy", Acts),
    (RENDER, "--ids out/b.npy", Acts),
    (RENDER, "--json", Acts),
    (RENDER, "--background clear", Acts),
    (RENDER, "--background puce", Refused("expected `clear`")),
    (RENDER, "--strict", Refused("has no lights")),
    (RENDER, "--quiet", SameResult),
    (RENDER, "--turntable", Refused("--frames")),
    (RENDER, "--depth-scale 10", Refused("--depth")),
    ("render egg.toml --depth out/a.png", "--depth-scale 10", Acts),
    ("render egg.toml --depth out/a.npy", "--depth-scale 10", Refused("`.png`")),
    ("render egg.obj --size 8x8 -o out/{view}.png --views 1", "--views 2", Acts),
    ("render egg.toml -o out/a.png --fov 30", "--camera a.json", Refused("has its own lens")),
    ("render egg.twl -o out/a.png", "--background white", Acts),
    ("render egg.twl -o out/a.png", "--depth out/b.npy", Refused("nothing but its colour")),
    (INSPECT, "--camera a.json", Refused("only `render`")),
    (FILM, "--turntable", Acts),
    (FILM, "--fps 5", Acts),
    (FILM, "--shard 1/2", Acts),
    ("render egg.twl -o out/a.png", "--time 0.5", Acts),
    ("render egg.twl -o out/a.png", "--backend gpu", Refused("drawn in software")),
    ("render egg.toml -o out/a.png --target small", "--backend gpu", Refused("drawn in software")),
    ("render suite/a.toml -o out/a.png", "--fov 70", Refused("orthographic")),
    ("render suite/a.toml -o out/a.png", "--zoom 2", Acts),
    ("render suite/a.toml -o out/a.png", "--detail 1", SameResult),
    (BENCH, "--frames 2", Acts),
    (BENCH, "--json", Acts),
    (BENCH, "--threads 1", Acts),
    (BENCH, "--size 8x8", Acts),
    (BENCH, "--zoom 2", Acts),
    (BENCH, "--up z", NO_MODEL),
    (BAKE, "--json", Acts),
    (BAKE, "--threads 1", SameResult),
    (BAKE, "--backend software", Refused("`bake` draws nothing")),
    (BAKE, "--tile-size 8", Refused("`bake` draws nothing")),
    (BAKE, "--simd baseline", Refused("`bake` draws nothing")),
    ("bake egg.toml --target small", "--output out/a.twl", Acts),
    (INSPECT, "--pixel 8,8", Acts),
    (INSPECT, "--time 0.5", Acts),
    (INSPECT, "--json", Acts),
    (INSPECT, "--backend gpu", Refused("watches the software back end")),
    ("check paint.hlsl", "--emit wgsl", Acts),
    ("check paint.hlsl", "--json", Acts),
    ("check egg.toml", "--emit wgsl", Refused("needs a hook")),
    ("check egg.obj", "--emit wgsl", Refused("needs a hook")),
    ("check egg.twl", "--emit wgsl", Refused("needs a hook")),
    ("info egg.obj", "--json", Acts),
    ("info egg.obj", "--target small", Acts),
    ("info egg.obj", "--detail 0.3", Acts),
    ("info egg.toml", "--json", Acts),
    ("info egg.toml", "--target small", Acts),
    ("info egg.toml", "--detail 0.3", Acts),
    ("info suite/a.toml", "--detail 0.3", Refused("`--detail` thins model files")),
    ("info egg.twl", "--json", Acts),
    ("info egg.twl", "--target small", BAKED),
    ("info egg.twl", "--detail 0.3", BAKED),
    (COMPARE, "--metric flip", Acts),
    (COMPARE, "--diff out/a.png", Acts),
    (COMPARE, "--json", Acts),
    (COMPARE, "--max-pixels 1", Refused("need `--metric pixel`")),
    (FLIP, "--max-difference 9", Refused("need `--metric pixel`")),
    (PIXEL, "--max-flip 0", Refused("needs `--metric flip`")),
    (PIXEL, "--max-pixels 1", Acts),
    (PIXEL, "--max-difference 9", Acts),
    (FLIP, "--max-flip 0", Acts),
    ("test suite", "--filter b", Acts),
    ("test suite", "--shard 1/2", Acts),
    ("test suite", "--report out/a.html", Acts),
    ("test suite", "--junit out/a.xml", Acts),
    ("test suite", "--size 8x8", Acts),
    ("test suite", "--target small", Acts),
    ("test suite --target small", "--backend gpu", Refused("drawn in software")),
    ("test suite --accept", "--cross-check", Refused("cannot be used with")),
    ("test . --filter egg --size 8x8", "--assets", Acts),
    ("test egg.toml", "--accept", Acts),
    ("test egg.toml", "--detail 0.3", Acts),
];

const PAINT: &str = "float4 Shade(Fragment f) { return float4(frac(f.normal * 0.4 + 0.5 + uTime), 1); }";

/// A closed mesh that looks different from every side.
fn egg() -> String {
    let mut text = String::new();
    for (ring, step) in (0..=8).flat_map(|ring| (0..12).map(move |step| (ring, step))) {
        let [down, round] = [f64::from(ring) * 22.5, f64::from(step) * 30.0].map(f64::to_radians);
        writeln!(text, "v {} {} {}", down.sin() * round.cos() * 1.2, down.cos(), down.sin() * round.sin() * 0.8)
            .unwrap();
        let [a, b] = [step, (step + 1) % 12].map(|step| ring * 12 + step + 1);
        if ring > 0 {
            writeln!(text, "f {} {} {b} {a}", a - 12, b - 12).unwrap();
        }
    }
    text
}

fn inputs() -> Folder {
    let folder = Folder::new();
    let project = "[target.small]\nbase = 'mcu'\nsize = [16, 16]\n[model.'egg.obj']\ntarget.small.detail = 0.5";
    folder.write("egg.obj", egg()).write("paint.hlsl", PAINT).write("twinlight.toml", project);
    folder.write(
        "egg.toml",
        "render.size = [16, 16]\nobject = [{ model = 'egg.obj', shader = 'paint.hlsl', double_sided = true }]",
    );
    folder.succeed("bake egg.toml --target desktop -o egg.twl");
    folder
}

/// A call with a flag added, or put in place of its own.
fn with_flag(call: &str, flag: &str) -> String {
    let mut words = Vec::from_iter(call.split(' '));
    if let Some(place) = words.iter().position(|&word| flag.split(' ').next() == Some(word)) {
        words.drain(place..place + 2);
    }
    format!("{} {flag}", words.join(" "))
}

/// What a call gives, less its timings.
#[derive(PartialEq)]
struct Observation {
    status: Option<i32>,
    output: Vec<String>,
    files: BTreeSet<Vec<u8>>,
}

fn observe(folder: &Folder, call: &str) -> (Observation, String) {
    let out = folder.path("out");
    std::fs::create_dir(&out).unwrap();
    let ran = folder.run(call);
    let parts =
        ran.output.split([',', ';', '\n']).filter(|part| !part.contains("_ms") && !part.contains("finished in"));
    let files = out.read_dir().unwrap().map(|entry| std::fs::read(entry.unwrap().path()).unwrap()).collect();
    std::fs::remove_dir_all(out).unwrap();
    (Observation { status: ran.status, output: parts.map(str::to_owned).collect(), files }, ran.messages)
}

/// Tries each flag on one call, and describes those that have another effect.
fn faults<'a>(folder: &Folder, call: &str, flags: impl IntoIterator<Item = (&'a str, Effect)>) -> String {
    let plain = std::cell::LazyCell::new(|| observe(folder, call).0);
    let fault = |(flag, effect)| {
        let call = with_flag(call, flag);
        let is_right = |(found, messages): &(Observation, String)| match effect {
            Acts => found.status != Some(2) && *found != *plain,
            SameResult => found.status == Some(0) && *found == *plain,
            Refused(cause) => found.status == Some(2) && found.files.is_empty() && messages.contains(cause),
        };
        if !matches!(effect, Refused(_)) {
            // The flag may change the folder, as `--accept` does.
            std::cell::LazyCell::force(&plain);
        }
        let ran = observe(folder, &call);
        (!is_right(&ran)).then(|| format!("`{call}`: not {effect:?}; {}\n", ran.1))
    };
    flags.into_iter().filter_map(fault).collect()
}

#[track_caller]
fn hold_to_scene_flags(command: &str, arguments: &str) {
    let folder = inputs();
    let found = String::from_iter(INPUTS.iter().enumerate().map(|(kind, input)| {
        let flags = SCENE_FLAGS.map(|(flag, effects)| (flag, effects[kind]));
        faults(&folder, &format!("{command} {input} --size 16x16 {arguments}"), flags)
    }));
    assert!(found.is_empty(), "{found}");
}

#[test]
fn render_heeds_each_flag_with_each_kind_of_input() {
    hold_to_scene_flags("render", "-o out/a.png");
}

#[test]
fn inspect_heeds_each_flag_with_each_kind_of_input() {
    hold_to_scene_flags("inspect", "--pixel 11,7 --json");
}

#[test]
fn bake_heeds_each_flag_with_each_kind_of_input() {
    hold_to_scene_flags("bake", "--target desktop -o out/a.twl");
}

#[test]
fn inspect_gives_the_colour_that_render_writes_with_the_same_flags() {
    let folder = inputs();
    for input in ["egg.toml", "egg.obj --up z", "paint.hlsl --on torus", "egg.twl"] {
        let flags = format!("{input} --size 16x16 --azimuth 100 --elevation 50 --fov 50 --zoom 1.5 --time 0.25");
        folder.succeed(&format!("render {flags} -o a.png"));
        let found = folder.succeed(&format!("inspect {flags} --pixel 11,7 --json")).json();
        assert_eq!(found["color"], serde_json::json!(folder.picture("a.png").pixel(11, 7)), "{input}");
        assert!(found["label"].is_string(), "{input}: {found}");
    }
}

#[test]
fn each_other_flag_acts_or_is_refused() {
    let folder = inputs();
    folder.write("suite/turned.toml", scene("rotation = [0, 0, 20]"));
    folder.write("suite/a.toml", scene("")).write("suite/b.toml", scene("")).succeed("test suite --accept");
    nudge(&folder, "suite/b.expected.png", [20, 20], 7);
    let mut found = String::from_iter(
        OTHER_FLAGS
            .chunk_by(|a, b| a.0 == b.0)
            .map(|rows| faults(&folder, rows[0].0, rows.iter().map(|row| (row.1, row.2)))),
    );
    for call in ["render egg.toml -o out/a.png", INSPECT, "test suite/a.toml"] {
        found += &faults(&folder, call, TUNING_FLAGS.map(|flag| (flag, SameResult)));
    }
    for call in [RENDER, BENCH, BAKE, INSPECT, "check egg.obj", "info egg.obj", "test suite"] {
        found += &faults(&folder, call, [(ALLOW, Refused("nowhere"))]);
    }
    assert!(found.is_empty(), "{found}");
}

#[test]
fn the_tables_hold_every_flag_that_the_help_lists() {
    let folder = Folder::new();
    let overview = folder.succeed("--help").output;
    let lines = overview.lines().skip_while(|line| *line != "Commands:").skip(1);
    let words = lines.map_while(|line| line.strip_prefix("  ")?.split(' ').next());
    let commands = Vec::from_iter(words.filter(|word| !matches!(*word, "" | "help")));
    assert!(commands.contains(&"inspect"), "{overview}");
    for command in commands {
        let own = OTHER_FLAGS.iter().filter(|(call, ..)| call.starts_with(command)).map(|row| row.1);
        let all = own.chain(SCENE_FLAGS.map(|row| row.0)).chain(TUNING_FLAGS).chain([
            ALLOW,
            "--refine",
            "--ground",
            "--help",
            "--verbose",
        ]);
        let known = BTreeSet::from_iter(all.filter_map(|flag| flag.split(' ').next()));
        let help = folder.succeed(&format!("{command} -h")).output;
        let options = help.lines().filter(|line| line.trim_start().starts_with('-'));
        for flag in options.filter_map(|line| line.split_whitespace().find(|word| word.starts_with("--"))) {
            assert!(known.contains(flag), "no test tries `{command} {flag}`");
        }
    }
}

#[test]
fn threads_may_be_more_than_256() {
    let folder = Folder::new();
    folder.write("a.toml", "render.size = [16, 16]\n[[object]]");
    let messages = folder.succeed("render a.toml -o a.png --threads 257").messages;
    assert!(messages.contains("on 257 threads"), "{messages}");
}

#[cfg(all(feature = "gpu", target_os = "linux"))]
#[test]
fn verbose_says_why_a_back_end_did_not_start() {
    let folder = Folder::new();
    let mut command = folder.command("render -o a.png --size 16x16 --backend gpu --verbose");
    command.envs([("WGPU_BACKEND", "vulkan"), ("VK_ICD_FILENAMES", "none.json"), ("VK_DRIVER_FILES", "none.json")]);
    let messages = String::from_utf8(command.output().unwrap().stderr).unwrap();
    assert!(messages.contains("failed to create Vulkan backend: "), "{messages}");
}
