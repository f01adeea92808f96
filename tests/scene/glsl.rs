//! Shaders in Shadertoy's form, and other programs' screen shaders, on each back end.

use twinlight::document::{Document, Kind};
use twinlight::frame::Frame;
use twinlight::glam::{Vec2, Vec4};
use twinlight::model::Picture;
use twinlight::shader::Hook;
use twinlight::{Moment, Scene};

use crate::passes::{assert_pixels, on_each_back_end, renderers, shade};
use crate::support::*;

const MIDDLE: [u32; 2] = [20, 20];
const QUARTERS: [[u32; 2]; 4] = [[10, 10], [30, 10], [10, 30], [30, 30]];
const POST: &str = "[[post]]\nshader = 'toy.glsl'\n";

pub fn toy(body: &str) -> String {
    format!("void mainImage(out vec4 color, in vec2 at) {{ vec2 uv = at / iResolution.xy; {body} }}")
}

fn in_quarters(colors: [[u8; 4]; 4]) -> Vec<([u32; 2], [u8; 4])> {
    QUARTERS.into_iter().zip(colors).collect()
}

#[test]
fn a_toy_counts_from_the_bottom_left_and_its_alpha_is_ignored() {
    let folder = Folder::new();
    folder.write("toy.glsl", toy("color = vec4(step(0.5, uv), gl_FragCoord.xy == at && dFdy(at.y) > 0.0, 0);"));
    let expected = in_quarters([[0, 255, 255, 255], WHITE, BLUE, [255, 0, 255, 255]]);
    assert_pixels(&folder, POST, 0.0, &expected);
    assert_pixels(&folder, &format!("{POST}alpha = 'replace'"), 0.0, &expected);
}

#[test]
fn a_toy_has_shadertoys_clock_and_uniforms_of_its_own() {
    let folder = Folder::new();
    let body = "color = vec4(iTime * uGain, float(iFrame) / 255.0, iTimeDelta * iFrameRate * (iDate.x - 1999.5), 1);";
    folder.write("toy.glsl", format!("uniform float uGain = 0.1;\n{}", toy(body)));
    assert_pixels(&folder, POST, 2.0, &[(MIDDLE, [51, 120, 128, 255])]);
    assert_pixels(&folder, &format!("{POST}uniforms.uGain = 0.4"), 2.0, &[(MIDDLE, [204, 120, 128, 255])]);
}

#[test]
fn channels_are_upright_repeat_and_have_mip_levels() {
    let folder = Folder::new();
    folder.quarters("four.png");
    let check = |body, keys, colors| {
        folder.write("toy.glsl", toy(body));
        assert_pixels(&folder, &format!("{POST}uniforms.iChannel1 = {keys}"), 0.0, &in_quarters(colors));
    };
    let fetch = "color = texelFetch(iChannel1, ivec2(uv * iChannelResolution[1].xy), 0);";
    check(fetch, "'four.png'", [RED, GREEN, BLUE, WHITE]);
    check(fetch, "{ image = 'four.png', flip = true }", [BLUE, WHITE, RED, GREEN]);
    let beyond = "color = textureLod(iChannel1, floor(uv * 2.0) / 2.0 + vec2(1.25, 0.25), 0.0);";
    check(beyond, "'four.png'", [RED, GREEN, BLUE, WHITE]);
    check(beyond, "{ image = 'four.png', wrap = 'clamp' }", [GREEN, GREEN, WHITE, WHITE]);
    check("color = texture(iChannel1, at * 4.1);", "'four.png'", [[128, 128, 128, 255]; 4]);
    check("color = texture(iChannel2, uv).argb;", "'four.png'", [RED; 4]);
}

#[test]
fn a_posts_first_channel_is_the_picture_unless_it_is_set() {
    let folder = Folder::new();
    folder.quarters("four.png").image("blue.png", 1, &[BLUE]);
    folder.write("toy.glsl", toy("color = texture(iChannel0, uv + vec2(0.5, 0));"));
    let sprite = "[[sprite]]\nimage = 'four.png'\nsize = [40, 40]\nfilter = 'point'\n";
    assert_pixels(&folder, &format!("{sprite}{POST}"), 0.0, &in_quarters([GREEN, RED, WHITE, BLUE]));
    assert_pixels(&folder, &format!("{sprite}{POST}uniforms.iChannel0 = 'blue.png'"), 0.0, &in_quarters([BLUE; 4]));
    folder.write("toy.glsl", toy("color = textureLod(iChannel0, uv, 9.0);"));
    assert_pixels(&folder, &format!("{sprite}{POST}"), 0.0, &[(MIDDLE, [128, 128, 128, 255])]);

    folder.write("board.toml", POST);
    assert!(folder.run("bake board.toml -o board.twl --target mcu").messages.contains("post 1 reads `iChannel0`"));
}

#[test]
fn a_toy_buffer_feeds_back_and_is_read_as_its_channel_says() {
    let folder = Folder::new();
    folder.write("Common.glsl", "const float STEP = 0.125;");
    folder.write("a.glsl", toy("color = texture(iChannel0, uv) + STEP * vec4(step(0.5, uv), 0, 1);"));
    folder.write(
        "toy.glsl",
        toy("vec4 a = texture(iChannel0, uv + vec2(1, 0)); color = vec4(a.rg, a.a / STEP / 8.0, 1);"),
    );
    let buffer = "[[buffer]]\nname = 'a'\nshader = 'a.glsl'\nuniforms.iChannel0 = { buffer = 'a' }\n";
    let check = |keys, [left, right]: [u8; 2]| {
        let colors = [[left, 128], [right, 128], [left, 0], [right, 0]].map(|[red, green]| [red, green, 128, 255]);
        let text = format!("{buffer}{POST}uniforms.iChannel0 = {{ buffer = 'a'{keys} }}");
        assert_pixels(&folder, &text, 3.0 / 60.0, &in_quarters(colors));
    };
    check("", [128, 128]);
    check(", wrap = 'repeat'", [0, 128]);
    check(", wrap = 'mirror', filter = 'point'", [128, 0]);
}

#[test]
fn a_channel_that_is_read_by_direction_is_a_cube() {
    let folder = Folder::new();
    folder.image("sky.png", 4, &[[BLUE; 4], [GREEN; 4]].concat()).image("red.png", 1, &[RED]);
    let body = "color = sky(iChannel1, vec3(0, uv.y - 0.5, 0)) + texture(iChannel2, uv);";
    folder.write("toy.glsl", format!("vec4 sky(samplerCube s, vec3 d) {{ return texture(s, d); }}\n{}", toy(body)));
    let text = format!("{POST}uniforms = {{ iChannel1 = 'sky.png', iChannel2 = 'red.png' }}");
    assert_pixels(&folder, &text, 0.0, &[([20, 5], [255, 0, 255, 255]), ([20, 35], [255, 255, 0, 255])]);
}

#[test]
fn the_mouse_has_shadertoys_signs_and_hooks_see_its_button() {
    let folder = Folder::new();
    folder.write("toy.glsl", toy("color = vec4(iMouse.xzw + 100.0, 255) / 255.0;"));
    folder.write("held.hlsl", shade("return float4(uMouseDown, uMouse.x / 255, 0, 1);"));
    let [toy, hook] =
        ["toy.glsl", "held.hlsl"].map(|name| folder.scene(&format!("{FRONT_VIEW}[[post]]\nshader = '{name}'")));
    assert!(toy.is_animated());
    let pressed = Moment { mouse: Vec4::new(5.0, 6.0, 5.0, 6.0), mouse_down: true, ..Moment::default() };
    let dragged = Moment { mouse: pressed.mouse.with_x(20.0), ..pressed };
    let released = Moment { mouse: pressed.mouse.with_x(30.0), mouse_drag: Vec2::new(20.0, 6.0), ..Moment::default() };
    let cases = [
        (&toy, Moment::default(), [100, 100, 100]),
        (&toy, pressed, [105, 105, 106]),
        (&toy, dragged, [120, 105, 94]),
        (&toy, released, [120, 95, 94]),
        (&hook, dragged, [255, 20, 0]),
        (&hook, released, [0, 30, 0]),
    ];
    for mut renderer in renderers() {
        for (scene, moment, expected) in cases {
            let mut frame = Frame::default();
            let mut picture = Picture::default();
            scene.build_frame(&mut frame, &moment);
            renderer.draw_refined(&mut frame, &mut picture, |_, _| {}).unwrap();
            assert_eq!(picture.pixel(20, 20).unwrap()[..3], expected, "{moment:?}");
        }
    }
}

#[test]
fn on_its_own_a_toy_fills_the_picture_whatever_its_file_is_called() {
    let folder = Folder::new();
    for name in ["toy.glsl", "toy.frag", "pasted.hlsl"] {
        folder.write(name, toy("color = vec4(0, 1, 0, 0);"));
        for mut scene in
            [Scene::open(folder.path(name)), Document::open(folder.path(name)).unwrap().scene()].map(Result::unwrap)
        {
            scene.set_size([8, 8]);
            assert_eq!(draw(&scene, 0.0).pixels(), [GREEN; 64], "{name}");
        }
    }
}

#[test]
fn hlsl_that_was_ported_with_macros_is_still_hlsl() {
    let folder = Folder::new();
    folder.write("port.hlsli", "#define vec4 float4\n#define vec2 float2\n");
    let port = "#include \"port.hlsli\"\nvoid mainImage(out vec4 c, vec2 p) { c = vec4(0, 0, 1, 1); }\n";
    folder.write("port.hlsl", port.to_owned() + &shade("vec4 c; mainImage(c, f.pixel); return c;"));
    assert_eq!(folder.draw("[[post]]\nshader = 'port.hlsl'").pixel(0, 0), Some(BLUE));
}

#[test]
fn a_document_sees_a_common_file_appear() {
    let folder = Folder::new();
    folder.write("toy.glsl", format!("#ifndef TINT\n#define TINT vec4(1, 0, 0, 1)\n#endif\n{}", toy("color = TINT;")));
    let document = Document::from_text(folder.path("scene.toml"), &format!("{FRONT_VIEW}{POST}"));
    assert_eq!(draw(&document.scene().unwrap(), 0.0).pixel(0, 0), Some(RED));
    assert_eq!(document.code().len(), 1);
    assert!(document.files().contains(&folder.path("Common.glsl")));
    folder.write("Common.glsl", "#define TINT vec4(0, 1, 0, 1)");
    assert_eq!(draw(&document.scene().unwrap(), 0.0).pixel(0, 0), Some(GREEN));
    assert_eq!(document.code().len(), 2);
    assert_eq!(document.hook(Kind::Post.at(0)).unwrap().unwrap().uniforms().texture_names().count(), 0);
}

#[test]
fn errors_and_printf_are_at_the_toys_own_lines() {
    let folder = Folder::new();
    folder.write("Common.glsl", "\n\nfloat half_of(float x) { return x / 2.0; }\n");
    folder.write("wrong.glsl", toy("\ncolor = lerp(vec4(0), vec4(1), 0.5);"));
    assert!(folder.run("check wrong.glsl").messages.contains("wrong.glsl:2:9"));
    folder.write("odd.glsl", "vec4 mainImage(vec2 at) { return vec4(1); }");
    assert!(folder.run("check odd.glsl").messages.contains("`void mainImage(out vec4 fragColor, in vec2 fragCoord)`"));
    folder.write("toy.glsl", toy("printf(\"half %f\", half_of(at.x)); color = vec4(1);"));
    assert!(folder.succeed("inspect toy.glsl --pixel 4,4").output.contains("half 2.25"));
}

#[test]
fn an_editor_is_told_of_shadertoys_names_and_the_common_files() {
    let read = |_: &std::path::Path| Ok("float iTwice(float x) { return 2.0 * x; }".into());
    let text = "void mainImage(out vec4 c, vec2 p) { c = vec4(iT";
    let symbols = Hook::analyse("toy.glsl".as_ref(), text, &read).completions(text.len()).symbols;
    let help_of = |name| symbols.iter().find(|symbol| symbol.name == name).map(|symbol| symbol.help.as_str());
    assert_eq!([help_of("iTime"), help_of("iTwice")], [Some("In seconds."), Some("")]);
}

#[test]
fn windows_terminals_and_mpcs_shaders_are_fed() {
    let terminal = "Texture2D shaderTexture; SamplerState samplerState;
        cbuffer PixelShaderSettings { float Time; float Scale; float2 Resolution; float4 Background; };
        float4 main(float4 pos : SV_POSITION, float2 uv : TEXCOORD) : SV_TARGET {
            float isFed = all(abs(pos.xy / Resolution - uv) < 1e-4) && ddy(pos.y) > 0;
            return shaderTexture.Sample(samplerState, uv.yx) * Time * Scale * isFed;
        }";
    let direct3d9 = "sampler s0 : register(s0); float4 p0 : register(c0);
        float4 main(float2 uv : TEXCOORD0) : COLOR { return tex2D(s0, uv.yx) * p0.w * p0.x / 40; }";
    let direct3d11 = "Texture2D tex : register(t0); SamplerState samp : register(s0);
        cbuffer PS_CONSTANTS : register(b0) { float px; float py; float2 wh; uint counter; float clock; };
        struct Input { float4 pos : SV_POSITION; float2 uv : TEXCOORD; };
        float3 Shade(float4 c) { return c.rgb * clock * px * wh.x; }
        float3 main(Input given) : SV_Target { return Shade(tex.Sample(samp, given.uv.yx)); }";
    let folder = Folder::new();
    folder.quarters("four.png");
    let text = "[[sprite]]\nimage = 'four.png'\nsize = [40, 40]\nfilter = 'point'\n[[post]]\nshader = 'theirs.hlsl'";
    let halved = [RED, BLUE, GREEN, WHITE].map(|[red, green, blue, _]| [red / 2, green / 2, blue / 2, 255]);
    for code in [terminal, direct3d9, direct3d11] {
        folder.write("theirs.hlsl", code);
        assert_pixels(&folder, text, 0.5, &in_quarters(halved));
    }

    folder.write("plain.hlsl", "float4 main() : SV_Target { return float4(0, 1, 0, 1); }");
    let mut alone = Scene::open(folder.path("plain.hlsl")).unwrap();
    alone.set_size([8, 8]);
    on_each_back_end(&alone, |picture| assert_eq!(picture.pixels(), [GREEN; 64]));
    // Such a shader draws behind the terminal's text, which on its own the stage's objects stand for.
    let behind = "Texture2D shaderTexture; float4 main(float4 at : SV_Position) : SV_Target {
        float4 text = shaderTexture[at.xy]; return lerp(float4(0, 0, 1, 1), text, text.a); }";
    let path = folder.write("behind.hlsl", behind).path("behind.hlsl");
    for mut scene in [Scene::open(&path), Document::open(&path).unwrap().scene()].map(Result::unwrap) {
        scene.set_size([16, 16]);
        let picture = draw(&scene, 0.0);
        assert!(picture.pixel(0, 0) == Some(BLUE) && picture.pixel(8, 7) != Some(BLUE));
    }
    folder.write("odd.hlsl", "float4 main(float3 n : NORMAL) : SV_Target { return 1; }");
    assert!(folder.run("check odd.hlsl").messages.contains("needs one of the semantics"));
}

#[test]
fn a_hooks_own_time_is_not_fed() {
    let folder = Folder::new();
    folder.write("own.hlsl", format!("float Time;\n{}", shade("return float4(Time, 0, 0, 1);")));
    assert_pixels(&folder, "[[post]]\nshader = 'own.hlsl'\nuniforms.Time = 1", 0.0, &[(MIDDLE, RED)]);
}

#[test]
fn a_common_file_may_be_included_too_and_checked_alone() {
    let folder = Folder::new();
    folder.write("common.glsl", "float half_of(float x) { return x / 2.; }");
    folder.write("toy.glsl", "#include \"common.glsl\"\nvoid mainImage(out vec4 o, vec2 p) { o = vec4(half_of(1.)); }");
    folder.succeed("check common.glsl toy.glsl");
}

#[test]
fn an_input_that_is_declared_with_another_type_is_an_error() {
    let folder = Folder::new();
    folder
        .write("toy.glsl", "uniform vec2 iResolution;\nvoid mainImage(out vec4 o, vec2 p) { o.xy = p / iResolution; }");
    assert!(folder.run("check toy.glsl").messages.contains("`iResolution` is a built-in `vec3`"));
}

#[test]
fn main_image_may_be_a_macro_and_a_misspelt_one_is_named() {
    let folder = Folder::new();
    folder.write("toy.glsl", "#define mainImage(O, U) \\\n vec2 uv = U / iResolution.xy; O.rg += step(0.5, uv)");
    assert_pixels(&folder, POST, 0.0, &in_quarters([GREEN, [255, 255, 0, 255], BLACK, RED]));
    let error =
        Hook::from_text("toy.glsl".as_ref(), &toy("").replace("mainImage", "mainimage")).unwrap_err().to_string();
    assert!(error.contains("does not define `void mainImage(") && !error.contains("Shade"), "{error}");
}
