//! Whole vertex and pixel shaders, and reloading.

use std::time::{Duration, Instant};

use twinlight::prelude::*;

use crate::support::*;

const CAMERA: Camera = Camera {
    position: vec3(1.0, 1.5, 2.5),
    target: Vec3::ZERO,
    up: Vec3::Y,
    projection: Projection::Perspective { fov: 60.0 },
    near: None,
    far: None,
};

fn material(engine: &mut Engine, text: &str) -> MaterialId {
    let shader = engine.add_shader("test.hlsl", text).unwrap();
    let material = engine.add_material(Material { double_sided: true, ..Material::default() });
    engine.set_shader(material, shader).unwrap();
    material
}

/// A shape in a shader, over a floor that shows its shadow.
fn shown(engine: &mut Engine, camera: Camera, (shape, place): (Primitive, Affine3), text: &str) -> Picture {
    let [shape, floor] = [shape, Primitive::Plane].map(|shape| engine.add_primitive(shape).unwrap());
    let material = material(engine, text);
    let lights = &[Light { shadows: true, shadow_size: 128, ..Light::new(LightKind::Directional) }];
    let mut app = |engine: &mut Engine| {
        let mut canvas = engine.canvas(&View { lights, ..View::new(camera) });
        canvas.draw(floor, at(0.0, -1.0, 0.0) * Affine3::from_scale(Vec3::splat(5.0)))?;
        canvas.draw(Object { id: 1, ..Object::with(shape, material) }, place)
    };
    engine.step(&mut app).unwrap().clone()
}

#[track_caller]
fn assert_alike(a: &Picture, b: &Picture) {
    let is_far = |(a, b): &(&[u8; 4], &[u8; 4])| a.iter().zip(*b).any(|(a, b)| a.abs_diff(*b) > 2);
    let far = a.pixels().iter().zip(b.pixels()).filter(is_far).count();
    let colors = a.pixels().iter().collect::<std::collections::HashSet<_>>();
    assert!(far <= 4 && colors.len() > 50, "{far} pixels differ; {} colours", colors.len());
}

#[test]
fn a_pair_draws_shadows_and_picks_as_the_same_hook_does() {
    let hook = "float3 Displace(float3 p, float3 n) { return p + float3(p.y + 0.6, 0, 0); }
        float4 Shade(Fragment f) { clip(f.uv.x - 0.2); return float4(f.uv, frac(f.position.z * 0.2 + 0.5), 1); }";
    let pair = "struct In { float4 at : POSITION; float2 uv : TEXCOORD; };
        struct Base { float4 clip : SV_POSITION; };
        struct Surface { float2 uv : TEXCOORD3; };
        struct Out : Base { Surface surface; float3 world; int unused; };
        Out VSMain(In v) {
            Out o;
            o.world = mul(uModel, v.at + float4(v.at.y + 0.6, 0, 0, 0)).xyz;
            o.clip = mul(uViewProjection, float4(o.world, 1));
            o.surface.uv = v.uv;
            return o;
        }
        float4 PSMain(float3 world, float2 st : texcoord3) : SV_Target {
            clip(st.x - 0.2);
            return float4(st, frac(world.z * 0.2 + 0.5), 0);
        }";
    let cube = (Primitive::Cube, Affine3::from_rotation_y(0.3) * Affine3::from_scale(vec3(1.0, 1.2, -0.9)));
    let flat = Camera { projection: Projection::Orthographic { height: 4.0 }, ..CAMERA };
    for mut engine in engines([48, 40]) {
        for camera in [CAMERA, flat, Camera { near: Some(2.0), far: Some(9.0), ..CAMERA }] {
            let [(expected, hit), (actual, own_hit)] = [hook, pair]
                .map(|text| (shown(&mut engine, camera, cube, text), engine.pick(vec2(32.5, 18.5)).unwrap()));
            assert_alike(&expected, &actual);
            assert!(hit.id == 1 && own_hit.position.abs_diff_eq(hit.position, 1e-3), "{hit:?}, {own_hit:?}");
        }
    }
}

#[test]
fn a_pair_may_write_any_clip_position_and_is_interpolated_by_its_own_w() {
    // The quad fills the picture whatever the camera, with w running from 1 on the left to 4 on the right.
    let pair = "struct Out { float4 clip : SV_Position; float2 uv : TEXCOORD0; };
        Out VSMain(float2 at : POSITION, float2 uv : TEXCOORD0) {
            Out o = { float4(at * 2, uv.x * 0.1, 1) * (1 + 3 * uv.x), uv };
            return o;
        }
        float4 PSMain(Out v, bool isFront : SV_IsFrontFace) {
            return float4(v.uv.x, v.clip.y / uViewport.y, v.clip.z + v.clip.w / 8, 1) * isFront;
        }";
    let mut expected = Picture::new(48, 40);
    for (index, pixel) in expected.pixels_mut().iter_mut().enumerate() {
        let across = ((index % 48) as f32 + 0.5) / 48.0;
        let down = ((index / 48) as f32 + 0.5) / 40.0;
        let u = across / (4.0 - 3.0 * across);
        *pixel = bytes(vec4(u, down, across * 0.1 + (1.0 + 3.0 * u) / 8.0, 1.0)).unwrap();
    }
    for mut engine in engines([48, 40]) {
        for projection in [CAMERA.projection, Projection::Orthographic { height: 0.5 }] {
            let camera = Camera { projection, ..CAMERA };
            assert_alike(&expected, &shown(&mut engine, camera, (Primitive::Quad, at(0.2, 0.0, 0.0)), pair));
        }
    }
}

#[test]
fn twenty_varyings_arrive_in_order() {
    let pair = "struct Out { float4 clip : SV_Position; float a; float4 b; float3 c; float4 d; float4 e; float4 f; };
        Out VSMain(float4 at : POSITION) { Out o = { mul(uMvp, at), 1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20 }; return o; }
        float4 PSMain(Out v) {
            float all[20] = { v.a, v.b, v.c, v.d, v.e, v.f };
            return all[int(v.clip.x)] / 255;
        }";
    for mut engine in engines([20, 4]) {
        let quad = engine.add_primitive(Primitive::Quad).unwrap();
        let material = material(&mut engine, pair);
        let picture = draw(&mut engine, |canvas| canvas.draw((quad, material), Affine3::from_scale(Vec3::splat(40.0))));
        assert!(picture.unwrap().pixels()[..20].iter().map(|pixel| pixel[0]).eq(1..=20));
    }
}

#[test]
fn a_pair_that_does_not_fit_is_refused_at_its_line() {
    let vertex = "struct Out { float4 clip : SV_Position; float2 uv : TEXCOORD0; float4 a, b, c, d, e; int n; };\n\
                  Out VSMain(float4 at : POSITION) { return (Out)0; }\n";
    let pixel = "\nfloat4 PSMain() { return 1; }";
    let cases = [
        (vertex.to_owned(), ":2:5", "must also define `PSMain`"),
        (format!("{vertex}float3 PSMain() {{ return 1; }}"), ":3:8", "must return one `float4`"),
        (format!("{vertex}float4 PSMain(float k : COLOR) {{ return k; }}"), ":3:21", "returns nothing for `COLOR`"),
        (format!("{vertex}float4 PSMain(float4 k : TEXCOORD) {{ return k; }}"), ":3:22", "fewer floats"),
        (format!("{vertex}float4 PSMain(nointerpolation float4 a) {{ return a; }}"), ":3:38", "nointerpolation"),
        (format!("{vertex}float4 PSMain(int n) {{ return n; }}"), ":1:90", "must be a `float`"),
        (format!("{vertex}float4 PSMain(Out v) {{ return 1; }}"), ":1:83", "can take 20 floats"),
        (format!("float4 VSMain(float4 at : POSITION) {{ return at; }}{pixel}"), ":1:8", "`: SV_Position`"),
        (
            format!("float4 VSMain(uint n : SV_VertexID) : SV_Position {{ return n; }}{pixel}"),
            ":1:20",
            "one of the semantics",
        ),
        (format!("float4 VSMain(out float k) : SV_Position {{ return k = 1; }}{pixel}"), ":1:8", "`out` parameters"),
        (
            format!("float4 VSMain(float4 at : POSITION) : SV_Position {{ return ddx(at); }}{pixel}"),
            ":1:60",
            "derivatives",
        ),
    ];
    for (text, place, words) in cases {
        let message = software([1, 1]).add_shader("pair.hlsl", &text).unwrap_err().to_string();
        assert!(message.contains(&format!("pair.hlsl{place}")) && message.contains(words), "{message}");
    }
}

#[test]
fn saving_a_shader_or_its_include_shows_and_a_broken_one_leaves_the_last() {
    let folder = tempfile::tempdir().unwrap();
    let save = |name: &str, text: &str| {
        std::fs::write(folder.path().join("new"), text).unwrap();
        std::fs::rename(folder.path().join("new"), folder.path().join(name)).unwrap();
    };
    save("live.hlsl", "float red; float4 Shade(Fragment f) { return float4(red, 0, 0, 1); }");
    let mut engine = software([8, 8]);
    let shader = engine.load_shader(folder.path().join("live.hlsl")).unwrap();
    let material = engine.add_material(Material::default());
    engine.set_shader(material, shader).and(engine.set_uniform(material, "red", 1.0)).unwrap();
    engine.reload_on_save(shader).unwrap();
    engine.set_animated(false);
    let cube = engine.add_primitive(Primitive::Cube).unwrap();
    let next_frame = |engine: &mut Engine| {
        let start = Instant::now();
        while !engine.needs_redraw() {
            assert!(start.elapsed() < Duration::from_secs(60), "the save woke nothing");
            std::thread::sleep(Duration::from_millis(5));
        }
        draw(engine, |canvas| canvas.draw((cube, material), Affine3::IDENTITY)).unwrap().pixel(4, 4)
    };
    assert_eq!(next_frame(&mut engine), bytes(RED));
    save(
        "live.hlsl",
        "#include \"green.hlsli\"\nfloat red; float4 Shade(Fragment f) { return float4(red, GREEN, 0, 1); }",
    );
    assert_eq!(next_frame(&mut engine), bytes(RED));
    assert!(engine.reload_error(shader).unwrap().to_string().contains("live.hlsl:1"));
    save("green.hlsli", "\u{feff}#define GREEN 1\r\n");
    assert_eq!(next_frame(&mut engine), Some([255, 255, 0, 255]));
    assert!(engine.reload_error(shader).is_none());
}

#[test]
fn a_save_that_drops_a_uniform_does_not_end_the_app() {
    let mut engine = software([32, 32]);
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.hlsl");
    std::fs::write(&path, "float uGlow; float4 Shade(Fragment f) { return uGlow; }").unwrap();
    let shader = engine.load_shader(&path).unwrap();
    let cube = engine.add_primitive(Primitive::Cube).unwrap();
    let material = engine.add_material(Material::default());
    engine.set_shader(material, shader).and_then(|()| engine.reload_on_save(shader)).unwrap();
    std::fs::write(&path, "float4 Shade(Fragment f) { return float4(0, 1, 0, 1); }").unwrap();
    let is_green = |engine: &mut Engine| {
        std::thread::sleep(std::time::Duration::from_millis(20));
        draw(engine, |canvas| canvas.draw((cube, material), Affine3::IDENTITY)).unwrap().pixel(16, 16) == bytes(GREEN)
    };
    assert!((0..3000).any(|_| is_green(&mut engine)));
    engine.set_uniform(material, "uGlow", 0.5).unwrap();
}
