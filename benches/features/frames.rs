//! What a scene can hold. The library's time is a steady frame, and the command's is the whole of `twinlight render`.

use twinlight::frame::Frame;
use twinlight::model::Picture;
use twinlight::target::Build;
use twinlight::{Backend, Moment, Options, Purpose, Renderer};

use crate::clock::{Timing, time};
use crate::gltf::Gltf;
use crate::inputs::{DAYLIGHT, Files};
use crate::shape::Shape;
use crate::{Feature, Outcome, PIXELS, Work, feature, size_of};

const LINEAR: &str = "color_space = 'linear'\ntone_map = 'aces'";
const SKY: &str = "[environment]\nbackground = true\n";
const SUN: &str = "[[light]]\nkind = 'directional'\ndirection = [0.5, -1, -0.3]\nshadows = true\n";
const BULB: &str = "[[light]]\nkind = 'point'\nposition = [0, 4, 0]\nrange = 20\nshadows = true\n";
const SPOT: &str = "[[light]]\nkind = 'spot'\nposition = [0, 9, 0]\nrange = 30\nouter_angle = 45\nshadows = true\n";

const HOOKS: [(&str, &str); 10] = [
    ("rust", "void Surface(Fragment f, inout Material m) { m.metallic = step(0.5, frac(f.uv.x * 4)); m.roughness = f.uv.y; }"),
    (
        "plasma",
        "void mainImage(out vec4 color, vec2 at) {
            vec2 p = at / iResolution.y * 6.0;
            for (int i = 1; i < 8; i++) p += sin(p.yx * float(i) + iTime) / float(i);
            color = texture(iChannel0, at / iResolution.xy) * (0.7 + 0.3 * cos(p.xyxy));
        }",
    ),
    (
        "heat",
        "float4 Shade(Fragment f) {
            float4 sum = 0;
            for (int i = 0; i < 4; i++) sum += uTexture.Load(int3(f.uv * uViewport + float2(i % 2, i / 2) * 2 - 1, 0));
            return sum * 0.24 + step(length(f.uv - 0.5), 0.1);
        }",
    ),
    (
        "geometry",
        "float4 Shade(Fragment f) {
            return f.base * uSceneNormal.Sample(uTextureSampler, f.screen).y / uSceneDepth.Sample(uTextureSampler, f.screen).x;
        }",
    ),
    ("shade", "float4 Shade(Fragment f) { return f.base * (0.8 + 0.2 * sin(dot(f.position, 9) + uTime)); }"),
    ("edges", "float4 Shade(Fragment f) { return f.base + float4(fwidth(f.position) * 4, 0); }"),
    ("holes", "float4 Shade(Fragment f) { clip(frac(f.uv.x * 8) - 0.3); return f.base; }"),
    ("waves", "float3 Displace(float3 p, float3 n) { return p + n * 0.02 * sin(p.x * 30 + uTime); }"),
    (
        "blur",
        "float4 Shade(Fragment f) {
            float4 sum = 0;
            for (int i = -2; i <= 2; i++) sum += uTexture.Sample(uTextureSampler, f.uv + i * 1.5 / uViewport);
            return sum / 5;
        }",
    ),
    (
        "pair",
        "struct V { float4 clip : SV_Position; float3 color : COLOR; };
        V VSMain(float3 p : POSITION, float3 n : NORMAL) { V v = { mul(uMvp, float4(p, 1)), n * 0.3 + p + 0.5 }; return v; }
        float4 PSMain(V v) : SV_Target { return float4(v.color, 1); }",
    ),
];

pub fn all() -> Vec<Feature> {
    let choices = [
        ("shading", &["unlit", "vertex_lit", "flat", "pixel_lit", "pbr"][..]),
        ("filter", &["point", "bilinear", "trilinear", "anisotropic", "pixelated"]),
        ("alpha", &["cutout", "blend", "add"]),
    ];
    let choices = choices.into_iter().flat_map(|(key, values)| values.iter().map(move |value| (key, value)));
    let choices = choices.map(|(key, value)| yard(&format!("{key}: {value}"), "", &format!("{key} = '{value}'"), ""));
    choices.chain(by_pixels()).chain(of_light()).chain(strokes()).chain(by_count()).collect()
}

fn by_pixels() -> Vec<Feature> {
    let board = |target: &'static str| {
        feature(&format!("target: {target}"), (320 * 180, "pixels"), move |files, pixels| {
            let content = files.yard(300, 1, "") + DAYLIGHT;
            draw(files, size_of(pixels), ("", &content), Some(target))
        })
    };
    vec![
        yard("multisampling", "samples = 4", "", ""),
        yard("multisampling: cutout", "samples = 4", "alpha = 'cutout'", ""),
        yard("multisampling: blend", "samples = 4", "alpha = 'blend'", ""),
        yard("linear colour, tone map", LINEAR, "", ""),
        yard("affine textures, snapping", "perspective_correct = false\nvertex_snap = true", "", ""),
        yard("pbr: environment", LINEAR, "shading = 'pbr'\nmetallic = 0.5", SKY),
        feature("pbr: five maps", PIXELS, |files, pixels| {
            Gltf::of(&Shape::new(files, 5000)).with_maps(files).write(files, "model.glb");
            draw(files, size_of(pixels), (LINEAR, &format!("{}{DAYLIGHT}[environment]", model("model.glb"))), None)
        }),
        yard("shadow: directional", "", "", SUN),
        yard("shadow: spot", "", "", SPOT),
        yard("shadow: point", "", "", BULB),
        yard("shadow: of cutouts", "", "alpha = 'cutout'", SUN),
        yard("shadow: of blended casters", "", "alpha = 'blend'", SUN),
        yard(
            "shadow: soft",
            "",
            "",
            "[[light]]\nkind = 'directional'\ndirection = [0.5, -1, -0.3]\nshadows = true\nradius = 2",
        ),
        yard("hook: Shade", "", "shader = 'shade.hlsl'", ""),
        yard("hook: derivatives", "", "shader = 'edges.hlsl'", ""),
        yard("hook: clip", "", "shader = 'holes.hlsl'", ""),
        yard("hook: shader pair", "", "shader = 'pair.hlsl'", ""),
        yard("hook: post, one tap", "", "", "[[post]]\nshader = 'shade.hlsl'"),
        yard("hook: post, five taps", "", "", "[[post]]\nshader = 'blur.hlsl'"),
        yard("hook: post on light", LINEAR, "", "[[post]]\nshader = 'shade.hlsl'\nstage = 'light'"),
        yard("hook: post on depth and normals", "", "", "[[post]]\nshader = 'geometry.hlsl'"),
        yard("hook: Surface", LINEAR, "shading = 'pbr'\nshader = 'rust.hlsl'", ""),
        yard("hook: GLSL post", "", "", "[[post]]\nshader = 'plasma.hlsl'"),
        yard("hook: buffer, two steps", "", "", "[[buffer]]\nname = 'heat'\nshader = 'heat.hlsl'"),
        board("mcu"),
        board("handheld"),
    ]
}

fn of_light() -> Vec<Feature> {
    vec![
        yard("light: occlusion", "occlusion = true", "", ""),
        yard("light: bloom", "color_space = 'linear'\ntone_map = 'agx'\nexposure = 3\nbloom = 0.5", "", ""),
        yard("light: fog", "fog = 0.05\nfog_falloff = 4", "", ""),
        yard("light: clearcoat and sheen", LINEAR, "shading = 'pbr'\nclearcoat = 1\nsheen = '#888'", SKY),
        yard(
            "light: glass",
            LINEAR,
            "",
            "[[object]]\nprimitive = 'sphere'\nscale = 6\nshading = 'pbr'\ntransmission = 1\nthickness = 1\n",
        ),
        feature("light: ground", PIXELS, |files, pixels| {
            Gltf::of(&Shape::new(files, 5000)).write(files, "model.glb");
            draw(files, size_of(pixels), ("ground = true", &(model("model.glb") + DAYLIGHT)), None)
        }),
    ]
}

fn strokes() -> [Feature; 2] {
    let points = counted("points", (200_000, "points"), |files, count| {
        let shape = Shape { triangles: Vec::new(), ..Shape::new(files, 2 * count) };
        files.write("model.ply", shape.binary_ply());
        model("model.ply")
    });
    let lines = counted("lines", (20_000, "lines"), |files, count| {
        let shape = Shape { triangles: Vec::new(), ..Shape::new(files, 2 * count) };
        let lines = repeated(shape.positions.len() - 1, |index| format!("l {} {}", index + 1, index + 2));
        files.write("model.obj", [shape.bare_obj(), lines.into()].concat());
        model("model.obj")
    });
    [points, lines]
}

fn by_count() -> Vec<Feature> {
    let objects = (1000, "objects");
    let triangles = (30_000, "triangles");
    let dense = |name, change: fn(Gltf) -> Gltf, extra: &'static str| {
        counted(name, triangles, move |files, count| {
            change(Gltf::of(&Shape::new(files, count))).write(files, "model.glb");
            model("model.glb") + extra
        })
    };
    vec![
        counted("objects", objects, |files, count| files.yard(count, 1, "")),
        counted("objects: blended", (300, "objects"), |files, count| files.yard(count, 1, "alpha = 'blend'")),
        counted("objects: point shadow", objects, |files, count| files.yard(count, 1, "") + BULB),
        counted("objects: each with a parent", objects, |files, count| {
            repeated(count, |index| {
                let parent = if index == 0 { String::new() } else { format!("parent = 'n{}'", index / 2) };
                let position = files.within([1.0; 3]);
                format!(
                    "[[object]]\nname = 'n{index}'\nposition = {position:?}\nscale = 0.9\nspin = [0, 9, 0]\n{parent}"
                )
            })
        }),
        counted("objects: each with uniforms", (300, "objects"), |files, count| {
            files.write("own.hlsl", "float3 paint; float4 Shade(Fragment f) { return f.base * paint.rgbb; }");
            repeated(count, |_| crate_with(files, |paint| format!("shader = 'own.hlsl'\nuniforms.paint = {paint:?}")))
        }),
        counted("objects: each with a hook", (10, "hooks"), |files, count| {
            repeated(count, |index| {
                let hook = format!("float4 Shade(Fragment f) {{ return f.base * frac(f.uv.x * {index}.5); }}");
                files.write(&format!("{index}.hlsl"), hook);
                crate_with(files, |_| format!("shader = '{index}.hlsl'"))
            })
        }),
        counted("objects: each with a texture", (30, "textures"), |files, count| files.yard(count, count, "")),
        counted("copies", (20_000, "copies"), |_, count| {
            let grid = format!("count = [100, 1, {}], step = [0.16, 0, {}]", count / 100, 1200.0 / count as f32);
            format!("[[object]]\nposition = [-8, 0, -6]\nscale = 0.05\nspin = [9, 20, 3]\nrepeat = {{ {grid} }}\n")
        }),
        counted("lights", (3, "lights"), |files, count| files.yard(300, 1, "") + &files.lamps(count)),
        dense("triangles", |model| model, ""),
        dense("triangles: blended", |model| model, "alpha = 'blend'\n"),
        dense("triangles: shadow", |model| model, SUN),
        dense("triangles: Displace", |model| model, "shader = 'waves.hlsl'\n"),
        dense("animation: skin", Gltf::with_skin, ""),
        dense("animation: morph targets", Gltf::with_morph_targets, ""),
        counted("animation: nodes", (1000, "nodes"), |files, count| {
            Gltf::of(&Shape::new(files, 32)).with_moving_nodes(files, count).write(files, "model.glb");
            model("model.glb")
        }),
        counted("animation: characters", (10, "characters"), |files, count| {
            Gltf::of(&Shape::new(files, 5000)).with_skin().write(files, "model.glb");
            repeated(count, |_| crate_with(files, |_| "model = 'model.glb'".to_owned()))
        }),
        counted("sprites", (500, "sprites"), |files, count| files.sprites(count)),
        counted("text", (100, "lines of 40"), |files, count| {
            repeated(count, |index| {
                let position = [files.random.u32(..900), files.random.u32(..700)];
                let text = String::from_iter((0..40).map(|_| files.random.alphanumeric()));
                format!("[[text]]\ntext = '{text}'\nposition = {position:?}\nheight = {}", 12 + index % 3 * 4)
            })
        }),
        counted("layers of 3D and 2D", (10, "layers"), |files, count| {
            repeated(count, |order| {
                let label = format!("[[text]]\ntext = 'layer {order}'\nposition = [9, {}]\norder = {order}", order * 7);
                crate_with(files, |_| format!("order = {order}\n{label}"))
            })
        }),
    ]
}

/// The yard by daylight, with keys for `[render]` and for each object, and further tables.
fn yard(name: &str, render: &'static str, keys: &str, tables: &'static str) -> Feature {
    let keys = keys.to_owned();
    feature(name, PIXELS, move |files, pixels| {
        let content = files.yard(300, 1, &keys) + DAYLIGHT + tables;
        draw(files, size_of(pixels), (render, &content), None)
    })
}

/// Ever more of something, in a picture of the usual size.
fn counted(name: &str, usual: Work, content: impl Fn(&mut Files, usize) -> String + 'static) -> Feature {
    feature(name, usual, move |files, count| {
        let content = content(files, count) + DAYLIGHT;
        draw(files, size_of(PIXELS.0), ("", &content), None)
    })
}

fn repeated(count: usize, table: impl FnMut(usize) -> String) -> String {
    Vec::from_iter((0..count).map(table)).join("\n") + "\n"
}

/// An object somewhere in the yard, with keys that may use a colour of its own.
fn crate_with(files: &mut Files, keys: impl Fn([f32; 3]) -> String) -> String {
    format!("[[object]]\nposition = {:?}\nscale = 0.5\n{}", files.within([6.0, 0.5, 4.0]), keys(files.color()))
}

/// A [`Shape`] that fills much of the picture.
pub fn model(name: &str) -> String {
    format!("[[object]]\nmodel = '{name}'\nscale = 4\n")
}

fn draw(files: &Files, size: [u32; 2], (render, content): (&str, &str), target: Option<&str>) -> Outcome<Timing> {
    HOOKS.iter().for_each(|(name, text)| _ = files.write(&format!("{name}.hlsl"), text));
    let path = files.scene("scene.toml", &format!("size = {size:?}\n{render}"), content);
    let mut scene = Build { target: target.map(str::to_owned), ..Build::default() }.open(path)?;
    scene.set_size(size);
    let mut renderer = Renderer::new(&Options { backend: Backend::Software, ..scene.options() }, Purpose::Sequence)?;
    let mut frame = Frame::default();
    let mut picture = Picture::default();
    let mut moment = Moment::default();
    let mut draw_next = || {
        moment.time += 1.0 / 30.0;
        scene.build_frame(&mut frame, &moment);
        Ok(renderer.draw(&frame, &mut picture)?)
    };
    draw_next()?;
    let cost = time(draw_next)?;
    assert_eq!(scene.warnings(), [""; 0]);
    assert!(picture.pixels().iter().any(|pixel| *pixel != picture.pixels()[0]), "the picture is blank");
    let [width, height] = size;
    let target = target.unwrap_or("desktop");
    cost.beside(|| files.run(&format!("render scene.toml -o out.png --size {width}x{height} --target {target}")))
}
