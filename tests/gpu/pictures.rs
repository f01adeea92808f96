//! The GPU draws what the software back end draws.

use twinlight::frame::{Object, Settings};
use twinlight::glam::{Vec3, Vec4};
use twinlight::model::{Alpha, Encoding, Filter, Light, LightKind, Material, Projection, Sampler, Shading, Wrap};
use twinlight::shader::{Hook, SurfaceRequest, Usage};

use crate::stage::*;

const WOBBLE: &str = "
    float3 Displace(float3 p, float3 n) { return p + n * 0.2 * sin(p.y * 5 + uTime) + uParams; }
    float4 Shade(Fragment f) { clip(sin(f.uv.y * 20) + 0.5); return f.base * float4(f.pixel / uViewport, 1, 1); }";

fn textured(alpha: Alpha, encoding: Encoding) -> Material {
    Material { alpha, texture: texture(32, 200, encoding), double_sided: true, ..Material::default() }
}

#[test]
fn every_shading_model_agrees_with_and_without_vertex_colours_and_mirroring() {
    let Some(mut gpu) = gpu() else { return };
    for shading in [Shading::Unlit, Shading::VertexLit, Shading::Flat, Shading::PixelLit] {
        let mut stage = Stage::new(settings(), &[sun(false)]);
        for (x, has_colors) in [(-1.2, false), (1.2, true)] {
            let part = stage.part(&ball(9, has_colors), Material { shading, ..Material::default() });
            stage.frame.add_object(&Object::new(&part), [at(x, 1.0, 0.0), at(x, -1.0, 0.0) * scaled(-1.0, 0.8, 1.0)]);
        }
        assert_agree(&mut gpu, stage.finish(), &format!("{shading:?}"));
    }
}

#[test]
fn shadows_of_every_kind_of_light_follow_hooks_and_cutouts() {
    let Some(mut gpu) = gpu() else { return };
    let lamp =
        |kind, shadow_size| Light { kind, position: Vec3::new(1.5, 3.0, 1.2), shadow_size, range: 12.0, ..sun(true) };
    let spot = lamp(LightKind::Spot, 128);
    let point = lamp(LightKind::Point, 200);
    for lights in [&[sun(true)][..], &[spot], &[point], &[spot, sun(true), point]] {
        let mut stage = Stage::new(settings(), lights);
        stage.add_floor();
        let hooked = stage.hooked(&ball(16, false), Material::default(), Usage::Object, Some(WOBBLE));
        let cutout = stage.part(&ball(12, false), textured(Alpha::Cutout, Encoding::Plain));
        let plain = stage.part(&ball(8, true), Material::default());
        stage.add(&hooked, at(-1.3, 0.3, 0.0));
        stage.add(&cutout, at(1.3, 0.3, 0.0));
        stage.add(&plain, at(0.3, 0.0, 1.5) * scaled(-0.4, 0.4, 0.4));
        assert_agree(
            &mut gpu,
            stage.finish(),
            &format!("{:?}", lights.iter().map(|light| light.kind).collect::<Vec<_>>()),
        );
    }
}

#[test]
fn blending_layers_and_post_hooks_agree_in_every_kind_of_framebuffer() {
    let Some(mut gpu) = gpu() else { return };
    let invert = "float4 Shade(Fragment f) { clip(f.uv.x - 0.3); return float4(1 - f.base.gbr * 0.7, 1); }";
    for bits in 0..16 {
        let [linear, multisample, is_see_through, has_post] = [1, 2, 4, 8].map(|bit| bits & bit != 0);
        let background = [90, 30, 50, if is_see_through { 40 } else { 255 }];
        let mut stage = Stage::new(Settings { linear, multisample, background, ..settings() }, &[sun(false)]);
        let encoding = if linear { Encoding::Srgb } else { Encoding::Plain };
        let solid = stage.part(&ball(10, false), Material::default());
        // Mip levels differ on the slivers of a silhouette, which is not what is tested here.
        let mut glass = Material { double_sided: false, ..textured(Alpha::Blend, encoding) };
        glass.sampler.filter = twinlight::model::Filter::Bilinear;
        let glass = stage.part(&ball(10, false), glass);
        let sprite = stage.hooked(&square(), textured(Alpha::Blend, encoding), Usage::Overlay, None);
        stage.add(&solid, at(0.0, 0.0, 0.0));
        stage.frame.add_object(&Object::new(&glass), [at(1.0, 0.5, 1.5), at(1.5, 0.0, -0.5)]);
        stage.frame.add_overlay(&Object::new(&sprite), at(20.0, 20.0, 0.0) * scaled(64.0, 64.0, 1.0));
        let behind = Object { layer: 1, tint: Vec4::new(0.2, 1.0, 0.4, 1.0), ..Object::new(&solid) };
        stage.frame.add_object(&behind, [at(-1.0, -1.0, -3.0)]);
        if has_post {
            let post = stage.hooked(&square(), Material::default(), Usage::Post, Some(invert));
            for _ in 0..2 {
                stage.frame.add_post(&Object::new(&post), scaled(SIZE[0] as f32, SIZE[1] as f32, 1.0));
            }
        }
        let case = format!("linear {linear}, 4x {multisample}, see-through {is_see_through}, post {has_post}");
        assert_agree(&mut gpu, stage.finish(), &case);
    }
}

#[test]
fn mip_levels_are_not_left_to_the_driver() {
    let mut gpu = gpu();
    for lookup in [
        "Sample(uTextureSampler, uv)",
        "SampleBias(uTextureSampler, uv, 0.7)",
        "SampleGrad(uTextureSampler, uv, float2(0.1, 0.09), float2(0.1, 0.1))",
    ] {
        // Sheared, because that is where hardware's choice strays.
        let text = format!(
            "float4 Shade(Fragment f) {{ float2 uv = f.uv.x * 9 + f.uv.y * float2(7, 8); return uTexture.{lookup}; }}"
        );
        let wgsl = Hook::from_text("test.hlsl".as_ref(), &text).unwrap().to_wgsl().unwrap();
        assert!(wgsl.contains("textureSampleLevel("));
        for own_choice in ["textureSample(", "textureSampleBias(", "textureSampleGrad("] {
            assert!(!wgsl.contains(own_choice), "{lookup} became {own_choice}");
        }
        let Some(gpu) = &mut gpu else { continue };
        let mut stage = Stage::new(settings(), &[]);
        let part = stage.hooked(&square(), textured(Alpha::Opaque, Encoding::Plain), Usage::Object, Some(&text));
        stage.add(&part, at(-2.0, -2.0, 0.0) * scaled(4.0, 4.0, 1.0));
        assert_agree(gpu, stage.finish(), lookup);
    }
}

#[test]
fn an_empty_frame_holds_the_backgrounds_own_bytes() {
    let Some(mut gpu) = gpu() else { return };
    for linear in [false, true] {
        for background in [[1, 2, 254, 255], [200, 100, 7, 0], [3, 128, 255, 1], [77, 1, 190, 128]] {
            let mut stage = Stage::new(Settings { linear, background, ..settings() }, &[]);
            let picture = draw(&mut gpu, stage.finish());
            assert_eq!(picture.pixels().iter().find(|&&pixel| pixel != background), None, "linear {linear}");
        }
    }
}

#[test]
fn edges_through_samples_follow_the_top_left_rule_at_the_standard_positions() {
    let Some(mut gpu) = gpu() else { return };
    // The square's corner, and how many of pixel (2, 2)'s samples it then covers.
    for (multisample, [x, y], grey) in [
        (false, [2.5, 2.5], 255),
        (false, [-1.5, 2.0], 0),
        (false, [2.0, -1.5], 0),
        (true, [2.5, 2.75], 64),
        (true, [2.75, 2.5], 0),
        (true, [2.375, 2.125], 191),
    ] {
        let mut stage = Stage::new(Settings { multisample, background: [0, 0, 0, 255], ..settings() }, &[]);
        let sprite = stage.hooked(&square(), Material::default(), Usage::Overlay, None);
        stage.frame.add_overlay(&Object::new(&sprite), at(x, y, 0.0) * scaled(4.0, 4.0, 1.0));
        let [red, ..] = draw(&mut gpu, stage.finish()).pixel(2, 2).unwrap();
        assert!(red.abs_diff(grey) <= 1, "{red} with the corner at {x}, {y}");
    }
}

#[test]
fn filters_and_wraps_agree() {
    let Some(mut gpu) = gpu() else { return };
    let tiled = "float4 Shade(Fragment f) { return uTexture.Sample(uTextureSampler, f.uv * 3 - 1.003); }";
    for (filter, wrap) in
        [(Filter::Point, Wrap::Repeat), (Filter::Bilinear, Wrap::Mirror), (Filter::Trilinear, Wrap::Clamp)]
    {
        let mut stage = Stage::new(settings(), &[]);
        let sampler = Sampler { filter, wrap: [wrap, Wrap::Repeat] };
        let material = Material { sampler, texture: texture(64, 9, Encoding::Plain), ..Material::default() };
        let sprite = stage.hooked(&square(), material, Usage::Overlay, Some(tiled));
        stage.frame.add_overlay(&Object::new(&sprite), scaled(80.0, 80.0, 1.0));
        assert_agree(&mut gpu, stage.finish(), &format!("{sampler:?}"));
    }
}

#[test]
fn a_hooks_own_uniforms_and_textures_reach_both_stages_through_any_sampler() {
    let Some(mut gpu) = gpu() else { return };
    let text = "
        float2 gain; Texture2D heights; Texture2D unset; SamplerState pointClamp; SamplerState linearMirror;
        float3 Displace(float3 p, float3 n) { return p * (gain.x + heights.SampleLevel(pointClamp, 0.3, 0).r); }
        float4 Read(Texture2D image, SamplerState how, float2 uv) { return image.Sample(how, uv * 2); }
        float4 Shade(Fragment f) {
            uint width, height, levels;
            heights.GetDimensions(0, width, height, levels);
            float4 own = Read(uTexture, linearMirror, f.uv) * Read(unset, pointClamp, f.uv);
            return f.base * 0.3 + own * 0.3 + Read(heights, linearMirror, f.uv) * gain.y * levels / 5;
        }";
    let hook = Hook::from_text("own.hlsl".as_ref(), text).unwrap();
    let mut uniforms = hook.uniforms();
    uniforms.set("gain", &[1.0, 0.4]).unwrap();
    uniforms.set_texture("heights", texture(16, 40, Encoding::Plain).unwrap()).unwrap();
    let mut stage = Stage::new(settings(), &[sun(false)]);
    let mesh = ball(12, false);
    let material = textured(Alpha::Opaque, Encoding::Plain);
    let request =
        SurfaceRequest { hook: Some(&hook), uniforms: Some(&uniforms), ..SurfaceRequest::new(&mesh, &material) };
    let part = [(mesh.clone(), stage.library.surface(&request).unwrap())];
    stage.add(&part, at(0.0, 0.0, 0.0));
    assert_agree(&mut gpu, stage.finish(), "own resources");
}

#[test]
fn small_and_large_meshes_share_the_pool_as_it_grows() {
    let Some(mut gpu) = gpu() else { return };
    let mut stage = Stage::new(settings(), &[sun(false)]);
    stage.camera.projection = Projection::Orthographic { height: 5.0 };
    // 255 steps make 65,536 vertices, one more than 16-bit indices can name.
    for (x, steps, has_colors) in [(-2.5, 5, true), (-0.8, 255, false), (0.8, 254, true), (2.5, 7, false)] {
        let part = stage.part(&ball(steps, has_colors), Material::default());
        stage.add(&part, at(x, 0.0, 0.0));
    }
    assert_agree(&mut gpu, stage.finish(), "four meshes");
}

#[test]
fn culling_keeps_what_displace_brings_into_view_and_what_casts_into_it() {
    let Some(mut gpu) = gpu() else { return };
    for max_displacement in [None, Some(41.0)] {
        let mut stage = Stage::new(settings(), &[Light { direction: Vec3::NEG_Y, ..sun(true) }]);
        stage.add_floor();
        let hooked = stage.hooked(&ball(12, false), Material::default(), Usage::Object, Some(WOBBLE));
        let returning = Object { params: Vec3::NEG_X * 40.0, max_displacement, ..Object::new(&hooked) };
        stage.frame.add_object(&returning, [at(39.0, 0.5, 0.0)]);
        let plain = stage.part(&ball(8, false), Material::default());
        stage.add(&plain, at(1.5, 12.0, 1.0));
        assert_agree(&mut gpu, stage.finish(), &format!("{max_displacement:?}"));
        assert_eq!((count(&gpu, "submitted"), count(&gpu, "culled")), (3, 1));
    }
}
