//! Light, shadows and hooks.

use twinlight::glam::{Affine3, Vec3};
use twinlight::model::{Camera, Light, LightKind, Picture, Projection};
use twinlight::soft::Tuning;

use crate::stage::*;

/// A floor with a ball of radius 0.5 above its middle, seen from straight above with ten pixels to a unit.
fn from_above(light: Light, ball_prop: Option<&Prop>) -> Picture {
    let mut stage = Stage::new(sized(100, 100), &[light]);
    stage.add(&Prop::lit(floor(10.0, 1)), Affine3::IDENTITY);
    if let Some(prop) = ball_prop {
        stage.add(prop, Affine3::from_translation(Vec3::Y) * Affine3::from_scale(Vec3::splat(0.5)));
    }
    let projection = Projection::Orthographic { height: 10.0 };
    draw(&stage.finish(&Camera { position: Vec3::Y * 9.0, projection, ..Camera::default() }))
}

#[test]
fn a_point_light_follows_the_formula() {
    let light = Light { position: Vec3::new(1.0, 2.0, -1.0), range: 5.0, ..Light::new(LightKind::Point) };
    for (index, pixel) in from_above(light, None).pixels().iter().enumerate() {
        let place = Vec3::new((index % 100) as f32 - 49.5, 0.0, (index / 100) as f32 - 49.5) / 10.0;
        let to_light = light.position - place;
        let expected = to_light.normalize().y * (1.0 - to_light.length_squared() / 25.0).max(0.0).powi(2) * 255.0;
        assert!((f32::from(pixel[0]) - expected).abs() < 0.51, "{pixel:?} at {place}, not {expected}");
    }
}

#[test]
fn each_light_shadows_the_floor_behind_a_ball_and_nowhere_else() {
    let ball = Prop::lit(ball(24));
    for direction in [Vec3::new(1.0, -0.6, 0.0), Vec3::new(-0.3, -0.5, 1.0), Vec3::new(-1.0, -0.4, -1.0)] {
        let placed =
            Light { direction, position: Vec3::Y - direction * 2.5, range: 30.0, ..Light::new(LightKind::Point) };
        let lights = [
            placed,
            Light { kind: LightKind::Directional, ..placed },
            Light { kind: LightKind::Spot, outer_angle: 50.0, ..placed },
            Light { kind: LightKind::Spot, outer_angle: 100.0, ..placed },
        ];
        for light in lights {
            let shadowed = from_above(Light { shadows: true, shadow_size: 512, ..light }, Some(&ball));
            let plain = from_above(light, Some(&ball));
            let mut dark_count = 0;
            for (index, (with, without)) in shadowed.pixels().iter().zip(plain.pixels()).enumerate() {
                let place = Vec3::new((index % 100) as f32 - 49.5, 0.0, (index / 100) as f32 - 49.5) / 10.0;
                let ray = if light.kind == LightKind::Directional { direction } else { place - light.position };
                let miss = (Vec3::Y - place).reject_from(ray).length();
                if place.length() > 0.6 && miss > 0.56 {
                    assert_eq!(with, without, "acne at {place} under {light:?}");
                } else if place.length() > 0.6 && miss < 0.42 {
                    assert_eq!(*with, BLACK, "no shadow at {place} under {light:?}");
                    dark_count += usize::from(*without != BLACK);
                }
            }
            assert!(dark_count > 50, "{light:?} does not reach the shadow");
        }
    }
}

#[test]
fn a_shadow_follows_displace_and_discard() {
    let sun = Light { direction: Vec3::new(1.0, -0.5, 0.0), shadows: true, ..Light::new(LightKind::Directional) };
    let is_dark =
        |hlsl: &str, x, y| from_above(sun, Some(&Prop::lit(ball(24)).hooked(hlsl))).pixel(x, y) == Some(BLACK);
    let moved = "float3 Displace(float3 p, float3 n) { return p + float3(0, 0, 6); }";
    assert!(is_dark(moved, 70, 80) && !is_dark(moved, 70, 50));
    let halved = "float4 Shade(Fragment f) { clip(f.position.z); return f.base; }";
    assert!(is_dark(halved, 70, 52) && !is_dark(halved, 70, 47));
}

#[test]
fn an_endless_loop_is_an_error_at_its_line_that_names_the_pixel() {
    let hlsl = "float4 Shade(Fragment f) {\n  float x = 0;\n  while (all(f.pixel == 2.5)) x += 1;\n  return x;\n}";
    let mut stage = Stage::new(sized(8, 8), &[]);
    stage.add(&Prop::unlit(card(), [1.0; 4]).hooked(hlsl), Affine3::from_scale(Vec3::splat(8.0)));
    let message = try_draw(&stage.finish(&pixel_camera(8)), Tuning::default()).unwrap_err().to_string();
    assert!(message.contains("test.hlsl:3:") && message.contains("pixel 2,5"), "{message}");
}
