//! `[[buffer]]`: pictures of floats with feedback, on a fixed step, on each back end.

use twinlight::Scene;

use crate::passes::{assert_pixels, draw_with, renderers, shade};
use crate::support::*;

/// Shows `lookup` of the buffer `a` over the whole picture.
fn shown(folder: &Folder, lookup: &str) -> &'static str {
    let body = shade(&format!("return float4(({lookup}).rgb, 1);"));
    folder.write("show.hlsl", format!("Texture2D uA; SamplerState own; {body}"));
    "[[post]]\nshader = 'show.hlsl'\nuniforms = { uA = { buffer = 'a' } }\n"
}

fn buffer(folder: &Folder, name: &str, hook: &str, keys: &str) -> String {
    folder.write(&format!("{name}.hlsl"), hook);
    format!("[[buffer]]\nname = '{name}'\nshader = '{name}.hlsl'\n{keys}\n")
}

#[test]
fn a_buffer_starts_at_zero_is_never_clamped_and_steps_at_its_rate() {
    let folder = Folder::new();
    let counter = shade("return float4(f.base.r + 1000, uFrame, uTime + uTimeDelta, f.base.a - 1);");
    let text = buffer(&folder, "a", &counter, "size = [3, 2]")
        + shown(&folder, "uA.Load(0).rab * float3(0.01, -10, 255) / 255 + float3(0, 0, uA.Load(0).g - uFrame)");
    for (time, steps) in [(0.0, 1), (0.09, 1), (0.1, 2), (0.7, 8), (-1.0, 0)] {
        let color = [10 * steps, 10 * steps, if time < 0.0 { 255 } else { (f32::from(steps) * 25.5) as u8 }, 255];
        assert_pixels(&folder, &format!("render.step_rate = 10\n{text}"), time, &[([5, 5], color)]);
    }
}

#[test]
fn buffers_run_in_file_order_and_give_their_latest_contents() {
    let folder = Folder::new();
    let reads = |other| format!("size = [1, 1]\nuniforms = {{ uOther = {{ buffer = '{other}' }} }}");
    let hook = |body| format!("Texture2D uOther; {}", shade(body));
    let text = buffer(&folder, "b", &hook("return uOther.Load(0) + 1;"), &reads("a"))
        + &buffer(&folder, "a", &hook("return uOther.Load(0) * 2;"), &reads("b"))
        + shown(&folder, "uA.Load(0) / 255");
    // 2, 6, 14, 30.
    assert_pixels(&folder, &text, 0.05, &[([5, 5], [30, 30, 30, 255])]);
}

#[test]
fn a_buffer_is_filtered_linearly_clamped_and_has_levels_on_request() {
    let folder = Folder::new();
    let halves = buffer(&folder, "a", &shade("return float4(f.uv.x > 0.5, uViewport / 255, 1);"), "scale = 0.1");
    let lookups = [
        ("uA.Sample(own, float2(0.5, 0.5))", 128),
        ("uA.Sample(own, float2(1.2, 0.5))", 255),
        ("uA.Sample(own, float2(0, 0.5))", 0),
        ("uA.SampleLevel(own, 0, 2)", 128),
        ("uA.SampleLevel(own, 0, 1.5)", 64),
        ("float4(uA.GatherRed(own, 0.5).y, uA.Load(0).gba)", 255),
    ];
    for (lookup, red) in lookups {
        assert_pixels(&folder, &(halves.clone() + shown(&folder, lookup)), 0.0, &[([5, 5], [red, 4, 4, 255])]);
    }
}

#[test]
fn a_discarded_pixel_keeps_its_value_and_infinity_stays_in_its_own_texel() {
    let folder = Folder::new();
    let hook = shade("if (uFrame > 0 && f.uv.x < 0.5) discard; return f.uv.y < 0.5 ? f.base + 0.25 : 1 / uParams.x;");
    let text = buffer(&folder, "a", &hook, "") + shown(&folder, "uA.Sample(own, f.screen)");
    assert_pixels(
        &folder,
        &text,
        0.04,
        &[([5, 19], [64, 64, 64, 255]), ([35, 19], [191, 191, 191, 255]), ([5, 20], WHITE)],
    );
}

#[test]
fn displace_reads_a_buffer() {
    let folder = Folder::new();
    folder.write("slide.hlsl", "Texture2D uA; float3 Displace(float3 p, float3 n) { return p + uA.Load(0).xyz; }");
    let text = buffer(&folder, "a", &shade("return f.base + float4(0.5, 0, 0, 0);"), "size = [1, 1]")
        + "[[object]]\nprimitive = 'quad'\nshading = 'unlit'\nshader = 'slide.hlsl'\nuniforms = { uA = { buffer = 'a' } }";
    assert_pixels(&folder, &text, 0.04, &[([35, 20], WHITE), ([25, 20], BLACK)]);
}

#[test]
fn a_picture_is_the_same_whatever_was_drawn_before_it() {
    let folder = Folder::new();
    let spread = shade(
        "float4 near = uTexture.Sample(uTextureSampler, f.uv + float2(0.013, 0.007) * normalize(uCameraPosition).xz);
         return near * 0.97 + (distance(f.uv, 0.5 + 0.3 * sin(uTime * 9)) < 0.2) * float4(0.1, uParams.x, 0, 1);",
    );
    let scene = |green: f32| -> Scene {
        let keys = format!("params = [{green}, 0, 0]");
        let text = buffer(&folder, "a", &spread, &keys) + shown(&folder, "uA.Sample(own, f.screen)");
        folder.scene(&format!("render.size = [40, 30]\ncamera.orbit = 200\n{text}"))
    };
    let scenes = [scene(0.0), scene(0.1)];
    for (index, mut renderer) in renderers().into_iter().enumerate() {
        let mut seen = Vec::new();
        for (scene, time) in [(0, 0.1), (0, 0.2), (0, 0.2), (1, 0.25), (0, 0.3), (0, 0.15)] {
            let picture = draw_with(&mut renderer, &scenes[scene], time);
            assert!(picture == draw_with(&mut renderers()[index], &scenes[scene], time), "scene {scene} at {time}");
            seen.push(picture);
        }
        seen.dedup();
        assert_eq!(seen.len(), 5);
    }
}

#[test]
fn mistakes_in_buffers_are_named_with_their_place() {
    let folder = Folder::new();
    let good = buffer(&folder, "a", &shade("return 0;"), "size = [1, 1]");
    let cases = [
        (good.repeat(2), "already a buffer named `a`"),
        (good.clone() + "scale = 1", "not both"),
        (good.replace("name = 'a'", ""), "needs a `name`"),
        ("[[buffer]]\nname = 'a'".to_owned(), "needs a `shader`"),
        (good.replace("'a'", "'b'") + shown(&folder, "uA.Load(0)"), "no `[[buffer]]` named `a`; it has `b`"),
        (good.clone() + &shown(&folder, "uA.Load(0)").replace("{ buffer = 'a' }", "'a'"), "write `{ buffer = \"a\" }`"),
        ("render.step_rate = 0".to_owned(), "`step_rate` must be"),
    ];
    for (text, cause) in cases {
        let ran = folder.write("scene.toml", &text).run("check scene.toml");
        assert!(ran.messages.contains(cause) && ran.messages.contains("scene.toml:"), "{text}: {}", ran.messages);
    }
    let ran = folder.write("scene.toml", good).run("render scene.toml -o o.png --time 1e9");
    assert!(ran.status == Some(2) && ran.messages.contains("the limit is 1000000"), "{}", ran.messages);
}

#[test]
fn inspect_shows_a_buffers_last_step() {
    let folder = Folder::new();
    let hook = shade(r#"printf("step %d", uFrame); return 0;"#);
    folder.write("scene.toml", buffer(&folder, "a", &hook, "size = [4, 4]") + shown(&folder, "uA.Load(0)"));
    let told = folder.succeed("inspect scene.toml --size 8x8 --pixel 1,2 --time 0.1 --json").json().to_string();
    assert!(told.contains("step 6") && !told.contains("step 5"), "{told}");
}

#[test]
fn a_board_refuses_a_post_that_reads_a_mip_level() {
    let folder = Folder::new();
    folder.write("scene.toml", "post = [{ shader = 'blur.hlsl' }]");
    for (level, status) in [(0, 0), (3, 2)] {
        folder.write("blur.hlsl", shade(&format!("return uTexture.SampleLevel(uTextureSampler, f.uv, {level});")));
        let ran = folder.run("bake scene.toml --target handheld -o o.twl");
        assert_eq!((ran.status, ran.messages.contains("post 1 reads a mip level")), (Some(status), level > 0));
    }
}
