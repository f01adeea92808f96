//! Drawing as a board does: against the desktop's tiles, and in any memory.

use std::collections::HashSet;
use std::fmt::Write;
use std::path::Path;

use twinlight::baked::{self, Board, Error, Pixel, Setup};
use twinlight::glam::{Vec2, Vec3, Vec4};
use twinlight::model::{Light, Picture};
use twinlight::target::Build;

use crate::support::*;

/// `wide` differs from the desktop only in how it is drawn.
const TARGETS: &str = "[target.wide]\nformat = 'argb8888'\n[target.small]\nbase = 'mcu'\nsize = [96, 72]";

const EVERYTHING: &str = "
    camera = { position = [0, 2, 4], target = [0, 0.5, 0], orbit = 10 }
    light = [{ kind = 'ambient', intensity = 0.3 }, { kind = 'directional', direction = [-1, -2, -1], shadows = true, shadow_size = 64 }]
    sprite = [{ image = 'holes.png', position = [2, 2], size = [20, 20] }]
    text = [{ text = 'Hi', position = [30, 2] }]
    post = [{ shader = 'glow.hlsl', uniforms = { uGlow = 0.1 } }]
    object = [
        { primitive = 'plane', scale = 30, texture = 'quarters.png', shading = 'unlit' },
        { name = 'ball', primitive = 'sphere', position = [0, 0.7, 0], shader = 'glow.hlsl', spin = [0, 20, 0] },
        { name = 'twin', parent = 'ball', position = [1.2, 0, 0], scale = 0.5, shader = 'glow.hlsl' },
        { position = [-2, 0.4, -1], scale = 0.4, texture = 'holes.png', alpha = 'cutout', shading = 'unlit', repeat = { count = [6, 2, 3], step = [0.7, 0.5, 0.3] } },
        { primitive = 'cone', position = [-1, 0.5, 1], alpha = 'blend', tint = '#ff000088', shading = 'unlit' },
    ]";

const GLOW: &str = "uniform float uGlow = 0;
    float3 Displace(float3 p, float3 n) { return p + n * 0.05 * sin(p.y * 9 + uTime); }
    float4 Shade(Fragment f) { return f.base + uGlow + fwidth(f.uv.x); }";

fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("twinlight.toml", TARGETS).write("glow.hlsl", GLOW).quarters("quarters.png");
    folder.image("holes.png", 2, &[RED, [0; 4], [0; 4], BLUE]);
    folder
}

/// The same scene in tiles and in strips.
fn both_ways(folder: &Folder, text: &str) -> [Picture; 2] {
    ["desktop", "wide"]
        .map(|name| draw(&Build::of(name).scene_from_text(folder.path("scene.toml"), text).unwrap(), 0.5))
}

fn count_apart([a, b]: &[Picture; 2], tolerance: u8) -> usize {
    let is_apart = |(a, b): &(&[u8; 4], &[u8; 4])| a.iter().zip(*b).any(|(a, b)| a.abs_diff(*b) > tolerance);
    a.pixels().iter().zip(b.pixels()).filter(is_apart).count()
}

fn baked(folder: &Folder, text: &str) -> baked::Scene {
    let bake = Build::of("small").scene_from_text(folder.path("scene.toml"), text).unwrap().bake().unwrap();
    baked::Scene::open(bake.bytes().to_vec().leak()).unwrap()
}

fn frame(board: &mut Board<u16>, time: f32) -> Vec<u16> {
    let mut framebuffer = vec![0; 96 * 72];
    board.draw(time, &mut framebuffer).map(|()| framebuffer).unwrap()
}

fn expected(folder: &Folder, text: &str, time: f32) -> Vec<u16> {
    let picture = draw(&Build::of("small").scene_from_text(folder.path("scene.toml"), text).unwrap(), time);
    picture.pixels().iter().map(|pixel| u16::pack(pixel.map(u32::from))).collect()
}

#[test]
fn strips_cover_exactly_the_pixels_that_tiles_do() {
    let folder = folder();
    let mut random = fastrand::Rng::with_seed(1);
    let mut drawn = 0;
    for case in 0..48 {
        // On a grid of half pixels many centres lie just on an edge. The far corners must be clipped.
        let reach = [8, 90, 400, 90_000][case % 4];
        let mut model = String::new();
        for _ in 0..12 {
            let centre = [(); 3].map(|()| random.i32(-40..40));
            for _ in 0..3 {
                let [x, y, z] = [0, 1, 2].map(|axis| {
                    let reach = if axis == 2 { reach.min(90) } else { reach };
                    (centre[axis] + random.i32(-reach..reach)) as f32 / 2.0
                });
                writeln!(model, "v {x} {y} {z}").unwrap();
            }
            model += "f -3 -2 -1\n";
        }
        folder.write(&format!("{case}.obj"), model);
        let lens = ["projection = 'orthographic', height = 48", "fov = 80"][case / 4 % 2];
        let pictures = both_ways(
            &folder,
            &format!(
                "render = {{ size = [64, 48], vertex_snap = {} }}
                camera = {{ position = [0, 0, 25], target = [0, 0, 0], near = 2, far = 60, {lens} }}
                object = [{{ model = '{case}.obj', shading = 'unlit', alpha = 'blend', tint = '#ffffff30', double_sided = {} }}]",
                case >= 32,
                case % 3 > 0
            ),
        );
        drawn += usize::from(pictures[0].pixels().iter().any(|&pixel| pixel != BLACK));
        assert_eq!(count_apart(&pictures, 4), 0, "case {case}");
    }
    assert!(drawn >= 36, "only {drawn} cases show anything");
}

#[test]
fn fixed_point_shades_as_the_programs_do() {
    let folder = folder();
    let texels = Vec::from_iter(
        (0..=255).map(|at: u8| [at % 16 * 16, at / 16 * 16, 200, if at.is_multiple_of(5) { 0 } else { 230 }]),
    );
    folder.image("fine.png", 16, &texels).image("odd.png", 5, &texels[..35]);
    folder.write("swell.hlsl", "float3 Displace(float3 p, float3 n) { return p + n * 0.1 * sin(p.y * 9); }");
    let objects = [
        "primitive = 'sphere', scale = [2, 1.5, -1], texture = 'fine.png', tint = '#fc8'",
        "primitive = 'torus', scale = 2.5, texture = 'fine.png', alpha = 'cutout', double_sided = true",
        "primitive = 'sphere', scale = 1.7, shader = 'swell.hlsl', displace_normals = true",
        "rotation = [20, 30, 0], scale = 1.5, texture = 'odd.png', alpha = 'blend'",
        "model = 'floor.obj', texture = 'odd.png'",
    ];
    for (object, render) in objects.iter().flat_map(|object| {
        ["", ", perspective_correct = false, background = '#00000000'"].map(|render| (object, render))
    }) {
        // Without perspective a board's colours run straight across the screen too, so there they are kept even.
        let (shading, [a, b, c]) =
            if render.is_empty() { ("vertex_lit", ["1 1 0", "1 1 1", "0 1 1"]) } else { ("unlit", [""; 3]) };
        let z = if render.is_empty() { 9 } else { 1 };
        folder.write(
            "floor.obj",
            format!("v -9 0 {z} {a}\nv 9 0 {z} {b}\nv 0 0 -9 {c}\nvt -2 -2\nvt 3 -2\nvt 0 4\nf 1/1 2/2 3/3"),
        );
        let text = format!(
            "render = {{ size = [96, 72]{render} }}
            camera = {{ position = [0, 1.5, 2.5], target = [0, 0, 0] }}
            light = [{{ kind = 'ambient', intensity = 0.2 }}, {{ kind = 'directional', intensity = 0.4 }},
                {{ kind = 'point', position = [2, 1, 2], color = '#f80' }}, {{ kind = 'spot', position = [0, 0, 4], direction = [0, 0, -1], inner_angle = 5, outer_angle = 14 }}]
            object = [{{ {object}, shading = '{shading}', filter = 'point' }}]"
        );
        let pictures = both_ways(&folder, &text);
        let shown = pictures[0].pixels().iter().filter(|&&pixel| pixel != pictures[0].pixels()[0]).count();
        // Texels may be up to a pixel out of place, so a pixel near the border of two may take the other.
        let is_astray = |&(x, y): &(u32, u32)| {
            let own = pictures[1].pixel(x, y).unwrap();
            let mut near = (0..9).filter_map(|at| pictures[0].pixel(x + at % 3 - 1, y + at / 3 - 1));
            !near.any(|other| own.iter().zip(other).all(|(a, b)| a.abs_diff(b) <= 6))
        };
        let astray = (1..96).flat_map(|x| (1..72).map(move |y| (x, y))).filter(is_astray).count();
        let moved = count_apart(&pictures, 3);
        let most_moved = if object.contains("texture") { shown / 5 } else { 0 };
        assert!(shown > 500 && moved <= most_moved && astray < shown / 25, "{moved} and {astray} of {shown}: {text}");
    }
}

#[test]
fn fixed_point_shadows_fall_where_the_programs_put_them() {
    let folder = folder();
    let sun = "kind = 'directional', direction = [-1, -2, -1]";
    let point = "kind = 'point', position = [0.6, 1.8, 0.5], range = 9";
    let spot = "kind = 'spot', position = [1, 3, 1], direction = [-1, -3, -1], range = 12";
    for (lights, floor) in [
        (sun.to_owned(), 6),
        (sun.to_owned(), 600),
        (format!("{sun}, shadow_distance = 4.2"), 6),
        (point.to_owned(), 6),
        (format!("{spot}, inner_angle = 45, outer_angle = 58"), 3),
        (
            format!(
                "{point}, color = '#f00', shadows = true }}, {{ {sun}, color = '#0f0', shadows = true }}, {{ {spot}, outer_angle = 75"
            ),
            5,
        ),
    ] {
        let text = format!(
            "render.size = [96, 72]
            camera = {{ position = [-1, 2.5, 3], target = [-0.3, 0, 0] }}
            light = [{{ kind = 'ambient', intensity = 0.2 }}, {{ {lights}, intensity = 2, shadow_size = 128, shadows = true }}]
            object = [
                {{ primitive = 'plane', scale = {floor}, shading = 'vertex_lit', tint = '#aaa' }},
                {{ primitive = 'torus', position = [0, 0.8, 0], rotation = [20, 0, 0], scale = 1.5, shading = 'vertex_lit', tint = '#68a' }},
                {{ position = [1.3, 0.4, 0], scale = 0.8, texture = 'holes.png', filter = 'point', alpha = 'cutout', double_sided = true, shading = 'vertex_lit' }},
            ]"
        );
        let pictures = both_ways(&folder, &text);
        let [unshadowed, _] = both_ways(&folder, &text.replace("shadows = true", "shadows = false"));
        let shadowed = count_apart(&[unshadowed, pictures[0].clone()], 8);
        let apart = count_apart(&pictures, 8);
        assert!(shadowed > 80 && apart <= shadowed / 6, "{apart} of {shadowed}: {lights}, floor {floor}");
        let stack = |text: &str| baked(&folder, text).memory(Setup::default()).unwrap().stack;
        assert_eq!(stack(&text), stack("object = [{ shading = 'unlit' }]"), "{lights} runs programs");
    }
}

#[test]
fn fixed_point_gives_linear_colour_as_the_programs_do() {
    let folder = folder();
    folder.write("same.hlsl", "float4 Shade(Fragment f) { return f.base; }");
    let mut random = fastrand::Rng::with_seed(1);
    let mut texel = || [random.u8(..), random.u8(..) / 4, random.u8(..) / 16, random.u8(..)];
    folder.image("noise.png", 32, &Vec::from_iter((0..32 * 32).map(|_| texel())));
    for (tone_map, exposure, light, tint, background) in [
        ("none", 1.0, 1.7, 1.0, "#482"),
        ("neutral", 0.3, 1.7, 1.0, "#00000000"),
        ("neutral", 40.0, 1.7, 1.0, "#fff"),
        ("aces", 2.5, 1.7, 1.0, "#44882288"),
        ("none", 500.0, 0.002, 1.0, "#000"),
        ("aces", 0.02, 1.0, 20.0, "#000"),
    ] {
        let tint = [3.0, 1.0, 5.0].map(|channel: f32| channel * tint);
        let text = format!(
            "render = {{ size = [96, 32], color_space = 'linear', tone_map = '{tone_map}', exposure = {exposure:?}, background = '{background}' }}
            camera = {{ projection = 'orthographic', height = 1, position = [0, 0, 1], target = [0, 0, 0] }}
            light = [{{ kind = 'directional', direction = [0, -1, -2], intensity = {light:?}, color = '#fc9' }}]
            sprite = [{{ image = 'noise.png', position = [80, 0], filter = 'point' }}]
            object = [
                {{ primitive = 'quad', position = [-1, 0, 0], texture = 'noise.png', filter = 'point', shading = 'vertex_lit', tint = {tint:?} }},
                {{ primitive = 'quad', texture = 'noise.png', filter = 'point', shading = 'unlit', alpha = 'blend' }},
                {{ primitive = 'quad', position = [1, 0, 0], shading = 'vertex_lit', tint = '#123' }},
            ]"
        );
        let pictures = [&text.replace("primitive =", "shader = 'same.hlsl', primitive ="), &text]
            .map(|text| draw(&Build::of("wide").scene_from_text(folder.path("scene.toml"), text).unwrap(), 0.5));
        assert!(HashSet::<&[u8; 4]>::from_iter(pictures[0].pixels()).len() > 1000, "{text}");
        assert_eq!(count_apart(&pictures, 2), 0, "{text}");
        let stack = |text: &str| baked(&folder, text).memory(Setup::default()).unwrap().stack;
        assert_eq!(stack(&text), stack("object = [{ shading = 'unlit' }]"), "{tone_map} runs programs");
    }
}

#[test]
fn strips_find_the_same_nearest_surface_as_tiles() {
    let folder = folder();
    let mut random = fastrand::Rng::with_seed(2);
    let mut text = "render.size = [300, 150]\ncamera = { position = [0, 0, 4], target = [0, 0, 0] }\n".to_owned();
    for index in 0..40 {
        let mut numbers = |scale: f32| [(); 3].map(|()| (random.f32() - 0.5) * scale);
        let position = numbers(4.0);
        let rotation = numbers(360.0);
        let size = [0.4, 1.0, 1.5, 5.0][index % 4];
        let tint = 0x102030 + index * 0x053917;
        writeln!(text, "[[object]]\nposition = {position:?}\nrotation = {rotation:?}\nscale = [{size}, 0.5, 0.1]")
            .unwrap();
        writeln!(text, "shading = 'unlit'\ntint = '#{tint:06x}'").unwrap();
    }
    let pictures = both_ways(&folder, &text);
    assert!(pictures[0].pixels().iter().filter(|&&pixel| pixel != BLACK).count() > 8000);
    assert_eq!(count_apart(&pictures, 0), 0);
}

/// `steady_frames.rs` holds the figure to what is really allocated.
#[test]
fn a_longer_hook_takes_flash_and_no_scratch() {
    let folder = folder();
    let [short, long] = [1, 300].map(|steps| {
        let body = "x = x * x + f.uv.y;".repeat(steps);
        folder.write("long.hlsl", format!("float4 Shade(Fragment f) {{ float x = f.uv.x; {body} return x; }}"));
        baked(&folder, "object = [{ shading = 'unlit', shader = 'long.hlsl' }]").memory(Setup::default()).unwrap()
    });
    assert!(long.file > short.file + 10_000);
    assert_eq!(long.scratch, short.scratch);
}

#[test]
fn a_colour_becomes_the_nearest_that_the_framebuffer_has() {
    let folder = folder();
    folder.image("greys.png", 16, &Vec::from_iter((0..=255).map(|grey| [grey, grey, grey, 255])));
    folder.write("twinlight.toml", "[target.own]\nformat = 'rgb565'");
    let nearest = |grey: u32, most: u32| ((2 * grey * most + 255) / 510) as u16;
    let expected = Vec::from_iter((0..256).map(|grey| nearest(grey, 31) * 0x801 + (nearest(grey, 63) << 5)));
    for way in ["filter = 'point'", "filter = 'point', alpha = 'blend'", "filter = 'bilinear'"] {
        let text = format!(
            "render.size = [16, 16]
            camera = {{ projection = 'orthographic', height = 1, position = [0, 0, 1], target = [0, 0, 0] }}
            object = [{{ primitive = 'quad', texture = 'greys.png', shading = 'unlit', {way} }}]"
        );
        let picture = draw(&Build::of("own").scene_from_text(folder.path("scene.toml"), &text).unwrap(), 0.0);
        assert_eq!(
            Vec::from_iter(picture.pixels().iter().map(|pixel| u16::pack(pixel.map(u32::from)))),
            expected,
            "{way}"
        );
    }
}

#[test]
fn programs_shade_strips_as_they_do_tiles() {
    let folder = folder();
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    for source in ["tests/pictures/scenes", "hlsl_hooks"].iter().flat_map(|name| root.join(name).read_dir().unwrap()) {
        let source = source.unwrap();
        std::fs::copy(source.path(), folder.path(source.file_name().to_str().unwrap())).ok();
    }
    for name in ["filters", "linear", "shadow_point", "shadow_spot", "text", "blending", "crt", "dissolve"] {
        let pictures = ["desktop", "wide"].map(|target| {
            let text = String::from_utf8(folder.read(&format!("{name}.toml"))).unwrap().replace("samples = 4", "");
            // A board tone-maps each surface before it is blended.
            let text = if name == "linear" { text.replace("alpha = \"blend\"", "") } else { text };
            let mut scene = Build::of(target).scene_from_text(folder.path("scene.toml"), &text).unwrap();
            scene.set_size([80, 60]);
            draw(&scene, 0.5)
        });
        assert!(count_apart(&pictures, 2) <= 12, "{name}: {} pixels", count_apart(&pictures, 2));
        covered(&pictures[1]);
    }
}

#[test]
fn no_budget_strip_or_core_changes_a_pixel() {
    let folder = folder();
    for text in [EVERYTHING.to_owned(), EVERYTHING.replace("post =", "# post =")] {
        let expected = expected(&folder, &text, 1.0);
        for (spare, cores, strips) in
            [(0, 1, false), (700, 1, true), (5000, 2, false), (9000, 2, true), (1 << 20, 1, false)]
        {
            let mut scene = baked(&folder, &text);
            let setup = Setup { scratch: None, cores, strips };
            let budget = scene.least_scratch(setup) + spare;
            let mut board = Board::<u16>::new(scene, Setup { scratch: Some(budget), ..setup }).unwrap();
            assert!(board.memory().scratch <= budget);
            let share =
                |work: baked::Work<'_>| std::thread::scope(|scope| (0..cores).for_each(|_| drop(scope.spawn(work))));
            let mut pixels = vec![0; 96 * 72];
            match strips {
                false => board.draw_on_cores(1.0, &mut pixels, share),
                true => board.draw_strips_on_cores(1.0, share, |top, strip| {
                    pixels[top as usize * 96..][..strip.len()].copy_from_slice(strip)
                }),
            }
            .unwrap();
            assert!(pixels == expected, "{spare} bytes to spare, {cores} cores, strips {strips}");
        }
    }
}

#[test]
fn what_firmware_changes_is_drawn_as_if_the_file_had_said_it() {
    let folder = folder();
    let mut scene = baked(&folder, EVERYTHING);
    scene.reserve_text("text 1", 70).unwrap();
    let mut board = Board::new(scene, Setup::default()).unwrap();
    let mut text = EVERYTHING.to_owned();
    let mut before = frame(&mut board, 0.0);
    type Change = fn(&mut baked::Scene) -> Result<(), Error>;
    let changes: [(&str, &str, Change); 8] = [
        ("[0, 0.7, 0]", "[0, 1.25, 0]", |scene| scene.pose_mut("ball").map(|pose| pose.position.y = 1.25)),
        ("scale = 0.5,", "scale = 0.5, uniforms = { uGlow = 0.5 },", |scene| {
            scene.set_uniform("twin", "uGlow", &[0.5])
        }),
        ("uGlow = 0.1", "uGlow = 0.25", |scene| scene.set_uniform("post 1", "uGlow", &[0.25])),
        ("[-1, -2, -1]", "[0, -1, 0]", |scene| {
            scene.set_light(1, Light { direction: Vec3::NEG_Y, ..scene.lights()[1] })
        }),
        ("[2, 2]", "[9, 30]", |scene| scene.item_mut("sprite 1").map(|item| item.position = Vec2::new(9.0, 30.0))),
        ("'#ff000088'", "[0, 1, 0, 1]", |scene| {
            scene.item_mut("object 5").map(|item| item.tint = Vec4::new(0.0, 1.0, 0.0, 1.0))
        }),
        ("'Hi'", "\"A\\nz\"", |scene| scene.set_text("text 1", "A\nz")),
        ("[0, 2, 4]", "[1, 3, 3]", |scene| {
            scene
                .set_camera(Some(twinlight::model::Camera { position: Vec3::new(1.0, 3.0, 3.0), ..scene.camera(0.0) }));
            Ok(())
        }),
    ];
    for (old, new, change) in changes {
        text = text.replacen(old, new, 1);
        change(board.scene_mut()).unwrap();
        let after = frame(&mut board, 0.0);
        assert!(after != before && after == expected(&folder, &text, 0.0), "{new}");
        before = after;
    }
    board.scene_mut().item_mut("sprite 1").unwrap().is_visible = false;
    assert!(frame(&mut board, 0.0) == expected(&folder, &text.replace("sprite =", "# sprite ="), 0.0));
}

#[test]
fn misuse_is_an_error() {
    let folder = folder();
    let message = |error: Option<Error>| error.expect("it was accepted").to_string();
    let scene = || baked(&folder, EVERYTHING);
    let least = scene().least_scratch(Setup::default());
    let too_little = Setup { scratch: Some(least - 1), ..Setup::default() };
    assert!(message(Board::<u16>::new(scene(), too_little).err()).contains(&format!("at least {least} bytes")));
    assert!(message(Board::<u32>::new(scene(), Setup::default()).err()).contains("baked for Rgb565"));

    let mut own = scene();
    own.reserve_text("text 1", 2).unwrap();
    let mut board = Board::<u16>::new(own, Setup::default()).unwrap();
    assert!(message(board.draw(0.0, &mut [0; 5]).err()).contains("has 5 pixels"));
    assert!(message(board.draw_strips(0.0, |_, _| {}).err()).contains("Setup::strips"));
    let scene = board.scene_mut();
    assert!(message(scene.set_text("text 1", "a b c").err()).contains("has 3 letters"));
    assert!(message(scene.set_uniform("ball", "uGlow", &[]).err()).contains("holds 1"));
    assert!(message(scene.pose_mut("sprite 1").err()).contains("no such object"));
    assert!(message(scene.item_mut("bell").err()).contains("no such item"));
}

#[test]
fn a_hook_that_fails_stops_the_frame() {
    let folder = folder();
    folder.write("bad.hlsl", "float4 Shade(Fragment f) { assert(f.uv.x < 0); return 1; }");
    let mut board = Board::<u16>::new(baked(&folder, "object = [{ shader = 'bad.hlsl' }]"), Setup::default()).unwrap();
    let error = board.draw(0.0, &mut [0; 96 * 72]).unwrap_err().to_string();
    assert!(error.contains("this assertion failed at pixel"), "{error}");
}
