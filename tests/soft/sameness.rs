//! Nothing that changes the speed changes a pixel.

use std::sync::Arc;

use twinlight::frame::{Frame, Settings};
use twinlight::glam::{Affine3, Quat, Vec3};
use twinlight::model::{Alpha, Camera, Encoding, Filter, Light, LightKind, Mesh, Picture, Shading, Texture, Vertex};
use twinlight::soft::{Rasteriser, Simd, Tuning};

use crate::stage::*;

const HOOK: &str = "
    float3 Displace(float3 p, float3 n) { return p + n * 0.1 * sin(p.y * 9.0); }
    float4 Shade(Fragment f) {
        clip(frac(f.uv.x * 5.0) - 0.2);
        float glow = 0.0;
        for (int i = 0; i < int(f.uv.y * 9.0); i++) glow += pow(f.uv.x, 1.3) * 0.05;
        return f.base + glow + fwidth(f.uv.x) * 4.0 * uTexture.Sample(uTextureSampler, f.uv * 3.0);
    }";

/// Crossing objects of every kind, under each kind of shadow, seen from among them.
fn busy_frame(seed: u64) -> Frame {
    let mut random = fastrand::Rng::with_seed(seed);
    let shadowed = |kind| Light { shadows: true, shadow_size: 150, color: Vec3::splat(0.5), ..Light::new(kind) };
    let lights = [
        Light { direction: Vec3::new(1.0, -2.0, -1.0), ..shadowed(LightKind::Directional) },
        Light { position: Vec3::new(0.0, 5.0, 0.0), outer_angle: 40.0, ..shadowed(LightKind::Spot) },
        Light { position: Vec3::new(1.0, 2.5, 1.0), ..shadowed(LightKind::Point) },
    ];
    let multisample = seed % 2 == 1;
    let linear = seed % 4 >= 2;
    let mut stage =
        Stage::new(Settings { multisample, linear, background: [9, 20, 40, 128], ..sized(181, 115) }, &lights);

    let pixels: Vec<[u8; 4]> = (0..23 * 32).map(|_| random.u32(..).to_le_bytes()).collect();
    let texture =
        Arc::new(Texture::new(23, 32, &pixels, if linear { Encoding::Srgb } else { Encoding::Plain }).expect("valid"));
    stage.add(&Prop::lit(floor(300.0, 3)).with(|m| m.texture = Some(Arc::clone(&texture))), Affine3::IDENTITY);
    let plain = Prop::lit(ball(20));
    let hooked = Prop::lit(ball(12)).hooked(HOOK);
    for index in 0..24 {
        let prop = if index % 5 == 4 { hooked.clone() } else { plain.clone() }.with(|material| {
            material.shading = [Shading::PixelLit, Shading::VertexLit, Shading::Flat, Shading::Unlit][index % 4];
            material.alpha = [Alpha::Opaque, Alpha::Cutout, Alpha::Blend][index % 3];
            material.sampler.filter = [Filter::Trilinear, Filter::Point, Filter::Bilinear][index / 8];
            material.texture = Some(Arc::clone(&texture));
            material.double_sided = index % 2 == 0;
        });
        let place = Vec3::new(random.f32() * 8.0 - 4.0, random.f32() * 1.5, random.f32() * 8.0 - 4.0);
        let scale = Vec3::splat(0.2 + random.f32() * 0.8);
        let turn = Quat::from_rotation_x(random.f32() * 6.0);
        stage.add(&prop, Affine3::from_scale_rotation_translation(scale, turn, place));
    }
    stage.finish(&Camera { position: Vec3::new(0.5, 2.0, 4.5), near: Some(0.8), ..Camera::default() })
}

fn assert_busy(picture: &Picture) {
    let colors: std::collections::HashSet<_> = picture.pixels().iter().collect();
    assert!(colors.len() > 3000, "only {} colours: the objects are out of view", colors.len());
}

#[test]
fn threads_tiles_and_simd_never_change_a_pixel() {
    for seed in 0..4 {
        let frame = busy_frame(seed);
        let expected = draw(&frame);
        assert_busy(&expected);
        for (threads, tile_size, simd) in [(1, 128, Simd::Auto), (7, 8, Simd::Avx2), (3, 32, Simd::Baseline)] {
            let tuning = Tuning { threads: Some(threads), tile_size: Some(tile_size), simd };
            assert_eq!(
                first_difference(&try_draw(&frame, tuning).unwrap(), &expected),
                None,
                "seed {seed}, {tuning:?}"
            );
        }
    }
}

#[test]
fn a_frame_leaves_no_trace_in_the_next() {
    let mut rasteriser = Rasteriser::new(Tuning::default()).unwrap();
    let mut picture = Picture::default();
    for seed in [4, 5, 8] {
        let frame = busy_frame(seed);
        rasteriser.draw(&frame, &mut picture).unwrap();
        assert_busy(&picture);
        assert_eq!(first_difference(&picture, &draw(&frame)), None, "seed {seed}");
    }
}

/// Some hundreds of loose triangles, each with one normal, and a floor that runs behind the eye.
fn faceted_frame(hook: &str, settings: Settings) -> Frame {
    let mut random = fastrand::Rng::with_seed(9);
    let mut point = |reach: f32| Vec3::from([(); 3].map(|()| (random.f32() - 0.5) * reach));
    let mut vertices = Vec::new();
    for _ in 0..300 {
        let centre = point(3.0);
        let normal = point(1.0).normalize();
        vertices.extend([(); 3].map(|()| Vertex { position: centre + point(0.9), normal, ..Vertex::default() }));
    }
    let triangles = (0..300).map(|index| [0, 1, 2].map(|corner| 3 * index + corner)).collect();
    let shards = Arc::new(Mesh::new(vertices, Vec::new(), triangles).expect("a valid mesh"));
    let sun = Light { direction: Vec3::new(1.0, -2.0, -3.0), ..Light::new(LightKind::Directional) };
    let mut stage = Stage::new(settings, &[sun]);
    stage.add(&Prop::lit(floor(300.0, 1)).hooked(hook), Affine3::from_translation(Vec3::NEG_Y));
    for (index, shading) in [Shading::PixelLit, Shading::VertexLit, Shading::Unlit].into_iter().enumerate() {
        let prop = Prop::lit(Arc::clone(&shards)).hooked(hook).with(|m| (m.shading, m.double_sided) = (shading, true));
        stage.add(&prop, Affine3::from_rotation_y(index as f32));
    }
    // Its normals differ within each triangle, and it shares a surface with the floor.
    stage.add(&Prop::lit(ball(9)).hooked(hook), Affine3::from_translation(Vec3::X * 2.0));
    stage.finish(&Camera { position: Vec3::new(0.5, 1.0, 4.5), ..Camera::default() })
}

#[test]
fn a_triangle_that_is_shaded_once_gets_the_colour_of_each_of_its_pixels() {
    for linear in [false, true] {
        let [once, each] = ["f.normal.x", "f.pixel.x"].map(|value| {
            let hook = format!("float4 Shade(Fragment f) {{ return {value} < -9.0 ? 0.0 : f.base * 0.8; }}");
            let mut rasteriser = Rasteriser::new(Tuning::default()).unwrap();
            let mut picture = Picture::default();
            rasteriser.draw(&faceted_frame(&hook, Settings { linear, ..sized(181, 115) }), &mut picture).unwrap();
            let whole = rasteriser.stats().counts().find(|(name, _)| *name == "triangles_shaded_whole");
            (picture, whole.unwrap().1)
        });
        assert!(once.1 > 500 && each.1 == 0, "{} and {} triangles were shaded once", once.1, each.1);
        assert_eq!(first_difference(&once.0, &each.0), None, "linear: {linear}");
    }
}

#[test]
fn a_fault_of_such_a_triangle_names_a_pixel() {
    let hook = "float4 Shade(Fragment f) { assert(f.normal.y < 0.999); return f.base; }";
    let error = try_draw(&faceted_frame(hook, sized(64, 48)), Tuning::default()).unwrap_err().to_string();
    assert!(error.contains("assert") && error.contains("pixel"), "{error}");
}
