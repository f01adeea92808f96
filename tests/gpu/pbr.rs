//! `pbr` surfaces, with every map, on both back ends.

use std::sync::Arc;

use twinlight::Scene;
use twinlight::frame::Frame;
use twinlight::glam::{Affine2, Vec2, Vec3};
use twinlight::model::{Detail, Encoding, Map, Material, Mesh, Pbr, PbrMaps, Sampler, Shading};

use crate::stage::*;

#[test]
fn maps_agree_with_and_without_tangents() {
    let Some(mut gpu) = gpu() else { return };
    let mut stage = Stage::new(settings(), &[sun(true)]);
    let plain = ball(16, false);
    let details = plain.vertices().iter().map(|vertex| Detail {
        tangent: Vec3::Y.cross(vertex.normal).normalize_or(Vec3::X).extend(1.0),
        second_uv: vertex.uv * 0.5,
    });
    let detailed = Mesh::new(plain.vertices().to_vec(), Vec::new(), plain.triangles().to_vec()).unwrap();
    let detailed = Arc::new(detailed.with_details(details.collect()).unwrap());
    stage.add_floor();
    for (x, mesh, uses_second_uv) in [(-1.2, &plain, false), (1.2, &detailed, true)] {
        let transform = Affine2::from_translation(Vec2::splat(0.25));
        let map = texture(32, 220, Encoding::Plain).map(|texture| Map {
            texture,
            sampler: Sampler::default(),
            uses_second_uv,
            transform,
        });
        let maps = PbrMaps {
            metallic_roughness: map.clone(),
            normal: map.clone(),
            occlusion: map.clone(),
            emissive: map,
            ..Default::default()
        };
        let pbr = Pbr {
            metallic: 0.5,
            roughness: 1.0,
            emissive: Vec3::splat(0.2),
            normal_scale: 0.3,
            maps,
            ..Pbr::default()
        };
        let part = stage.part(mesh, Material { shading: Shading::Pbr, pbr, ..Material::default() });
        stage.add(&part, at(x, 0.3, 0.0));
    }
    assert_agree(&mut gpu, stage.finish(), "maps");
}

#[test]
fn the_environment_agrees_as_light_and_as_background() {
    let Some(mut gpu) = gpu() else { return };
    let text = "render = { size = [160, 120], color_space = 'linear', tone_map = 'neutral' }
        environment = { background = true, rotation = 150 }
        object = [{ primitive = 'torus', shading = 'pbr', metallic = 1, roughness = 0.3 },
            { primitive = 'sphere', shading = 'pbr', position = [1, 0, 0], tint = '#c04020' }]";
    let mut frame = Frame::default();
    Scene::from_text("room.toml", text).unwrap().build_frame(&mut frame, &Default::default());
    assert_agree(&mut gpu, &frame, "environment");
}
