//! An engine keeps its shadow maps from frame to frame, and never shows a stale one.

use twinlight::model::Picture;
use twinlight::prelude::*;

use crate::support::*;

const HOOKS: [&str; 5] = [
    "float3 Displace(float3 p, float3 n) { return p + uParams; }",
    "float3 Displace(float3 p, float3 n) { return p + float3(frac(uTime * 20), 0, 0); }",
    "float3 Displace(float3 p, float3 n) { return p + float3(uCameraPosition.x * 0.3, 0, 0); }",
    "float4 Shade(Fragment f) { clip(f.uv.x - frac(uTime * 20)); return f.base; }",
    "float4 Shade(Fragment f) { return float4(f.uv, frac(uTime), 1); }",
];

/// What may differ from one frame to the next.
#[derive(Clone, Copy, Debug, Default)]
struct Shot {
    eye: f32,
    sun: f32,
    place: f32,
    param: f32,
    shape: usize,
    hook: usize,
    has_shadows: bool,
}

struct Stage {
    shapes: [MeshId; 3],
    materials: [MaterialId; 5],
}

impl Stage {
    fn new(engine: &mut Engine) -> Self {
        let shapes = [Primitive::Cube, Primitive::Cone, Primitive::Plane].map(|it| engine.add_primitive(it).unwrap());
        let materials = HOOKS.map(|text| {
            let shader = engine.add_shader("hook.hlsl", text).unwrap();
            let material = engine.add_material(Material::default());
            engine.set_shader(material, shader).unwrap();
            material
        });
        Self { shapes, materials }
    }

    /// With `is_afresh`, another shadow is drawn first, so that nothing can be kept.
    fn show(&self, engine: &mut Engine, shot: Shot, is_afresh: bool) -> Picture {
        let mut app = |engine: &mut Engine| {
            let other = Shot { sun: 9.0, has_shadows: true, ..shot };
            for shot in is_afresh.then_some(other).into_iter().chain([shot]) {
                let direction = vec3(shot.sun, -3.0, -1.0);
                let sun = Light::new(LightKind::Directional);
                let lights = &[Light { direction, shadows: shot.has_shadows, shadow_size: 64, ..sun }];
                let camera = Camera { position: vec3(shot.eye, 4.0, 4.0), target: Vec3::ZERO, ..Camera::default() };
                let mut canvas = engine.canvas(&View { lights, ..View::new(camera) });
                canvas.draw(self.shapes[2], at(0.0, -1.0, 0.0) * Affine3::from_scale(Vec3::splat(6.0)))?;
                let caster = Object::with(self.shapes[shot.shape], self.materials[shot.hook]);
                canvas.draw(Object { params: Vec3::X * shot.param, ..caster }, at(shot.place, 0.0, 0.0))?;
            }
            Ok(())
        };
        engine.step(&mut app).unwrap().clone()
    }
}

#[test]
fn whatever_changes_the_picture_is_that_of_new_maps() {
    for (mut keeping, mut afresh) in engines([48, 40]).into_iter().zip(engines([48, 40])) {
        let stages = [&mut keeping, &mut afresh].map(Stage::new);
        let mut random = fastrand::Rng::with_seed(5);
        let mut shot = Shot { has_shadows: true, ..Shot::default() };
        for _ in 0..80 {
            match random.u8(..9) {
                0 => shot.eye = random.f32(),
                1 => shot.sun = random.f32(),
                2 => shot.place = random.f32(),
                3 => shot.param = random.f32(),
                4 => shot.shape ^= 1,
                5 | 6 => shot.hook = random.usize(..HOOKS.len()),
                7 => shot.has_shadows = random.u8(..3) > 0,
                _ => {}
            }
            let kept = stages[0].show(&mut keeping, shot, false);
            assert!(kept == stages[1].show(&mut afresh, shot, true), "{shot:?}");
        }
    }
}

#[test]
fn maps_are_not_drawn_again_while_only_the_camera_moves() {
    for mut engine in engines([48, 40]) {
        let stage = Stage::new(&mut engine);
        let still = Shot { has_shadows: true, hook: 4, ..Shot::default() };
        let work = [still, Shot { eye: 0.5, ..still }, Shot { place: 0.5, ..still }].map(|shot| {
            stage.show(&mut engine, shot, false);
            let stats = engine.stats().back_end;
            stats.draw_calls.or(stats.count("meshlets_binned")).unwrap()
        });
        assert_eq!(work, [3, 2, 3]);
    }
}
