//! Nothing depends on the distance from the world's origin.

use twinlight::model::Picture;
use twinlight::prelude::*;
use twinlight::testing::Metric;

use crate::passes::{draw_with, renderers, shade};
use crate::support::*;

const PLACES: [[f64; 2]; 2] = [[50_000.0, -50_000.0], [5_000_000.0, 4_000_000.0]];

/// A ball and a ring on a floor, with the shadows of a sun and a lamp.
fn yard([x, z]: [f64; 2], has_camera: bool, ball: &str) -> String {
    let at = |right: f64, up: f64, back: f64| format!("[{:?}, {up:?}, {:?}]", x + right, z + back);
    let camera = format!("camera = {{ position = {}, target = {} }}", at(0.3, 2.0, 3.1), at(0.1, 0.5, 0.0));
    format!(
        "render.size = [96, 64]
        {}
        light = [
            {{ kind = 'directional', direction = [-1, -1, -0.3], intensity = 0.6, shadows = true, shadow_size = 256 }},
            {{ kind = 'point', position = {}, intensity = 0.5, shadows = true, shadow_size = 128 }},
        ]
        object = [
            {{ primitive = 'plane', scale = 5, position = {}, shading = 'pixel_lit' }},
            {{ primitive = 'sphere', position = {}, {ball} }},
            {{ primitive = 'torus', position = {}, rotation = [60, 0, 0], shading = 'flat' }},
        ]",
        if has_camera { &camera } else { "" },
        at(-1.0, 3.0, 1.13),
        at(0.0, 0.0, 0.0),
        at(0.0, 0.6, 0.0),
        at(1.2, 0.6, 0.1),
    )
}

#[track_caller]
fn assert_alike(near: &Picture, far: &Picture, case: &str) {
    assert!(near.pixels().iter().filter(|pixel| pixel[0] > 100).count() > 300, "{case}: nothing is lit");
    let judgement = Metric::Pixel { max_pixels: 12, max_difference: 24 }.judge(near, far);
    assert!(judgement.is_match, "{case}: {judgement}");
}

#[test]
fn a_scene_in_map_coordinates_looks_as_it_does_at_the_origin() {
    let folder = Folder::new();
    for mut renderer in renderers() {
        for has_camera in [true, false] {
            let mut draw =
                |place| draw_with(&mut renderer, &folder.scene(&yard(place, has_camera, "shading = 'pbr'")), 0.0);
            let near = draw([0.0; 2]);
            PLACES.iter().for_each(|&place| assert_alike(&near, &draw(place), &format!("{place:?}, {has_camera}")));
        }
    }
}

#[test]
fn hooks_see_the_world_s_own_positions() {
    let folder = Folder::new();
    let checks = "float3 middle = float3(50000, 0.6, -50000);
        float4 clip = mul(uViewProjection, float4(f.position, 1));
        bool holds = distance(f.position, middle) < 0.52 && distance(mul(uModel, float4(0, 0, 0, 1)).xyz, middle) < 0.01
            && abs(distance(uCameraPosition, middle) - 3.415) < 0.01 && uLightPosition[1].x == 49999
            && abs((clip.x / clip.w + 1) * 48 - f.pixel.x) < 1
            && distance(LightAt(middle + float3(0, 0.6, 0), float3(0, 1, 0)), 0.81) < 0.1;
        return holds ? float4(0, 1, 0, 1) : float4(1, 0, 0, 1);";
    folder.write("where.hlsl", shade(checks));
    let scene = folder.scene(&yard(PLACES[0], true, "shader = 'where.hlsl'"));
    for mut renderer in renderers() {
        let picture = draw_with(&mut renderer, &scene, 0.0);
        let count = |color| picture.pixels().iter().filter(|&&pixel| pixel == color).count();
        assert!(count(GREEN) > 150 && count(RED) == 0, "{} right, {} wrong", count(GREEN), count(RED));
    }
}

#[test]
fn an_app_draws_and_picks_far_from_the_origin() {
    let run = |place: Vec3| {
        let mut engine = Engine::new(Config { size: [96, 64], ..Config::default() });
        let ball = engine.add_primitive(Primitive::Sphere).unwrap();
        let lights = [Light { direction: -Vec3::ONE, shadows: true, ..Light::new(LightKind::Directional) }];
        let camera = Camera { position: place + vec3(0.5, 0.5, 1.0), target: place, ..Camera::default() };
        let mut app = |engine: &mut Engine| {
            let mut canvas = engine.canvas(&View { lights: &lights, ..View::new(camera) });
            canvas.line(place, place + Vec3::X, &Pen::new(Vec4::ONE, 2.0))?;
            canvas.draw(ball, Affine3::from_translation(place))
        };
        let picture = engine.step(&mut app).unwrap().clone();
        let hit = engine.pick(vec2(60.0, 30.0)).unwrap();
        assert!(hit.position.distance(place) < 1.0);
        (picture, hit.triangle, hit.distance)
    };
    let near = run(Vec3::ZERO);
    let far = run(vec3(3e6, 0.0, -1e6));
    assert_alike(&near.0, &far.0, "an app");
    assert!(near.1 == far.1 && (near.2 - far.2).abs() < 1e-3);
}
