//! The uniform block of a surface.

use bytemuck::Zeroable;
use glam::{Vec2, Vec3, Vec4};

use crate::frame::uniform_block::uniform_block;
use crate::model::environment::LightMap;
use crate::model::{Environment, Material};

uniform_block! {
    /// `MaterialUniforms` in `shaders/uniforms.hlsl`, which says what each field means.
    pub(super) struct MaterialUniforms {
        color: Vec4,
        emissive: Vec3,
        cutoff: f32,
        reflectance: Vec3,
        metallic: f32,
        sheen: Vec3,
        sheen_roughness: f32,
        roughness: f32,
        normal_scale: f32,
        occlusion_strength: f32,
        dithered_level: f32,
        environment_turn: Vec2,
        environment_unit: f32,
        environment_last_level: f32,
        map_rows: [[Vec4; 2]; 4],
        harmonics: [Vec4; 9],
        toward_sun: Vec4,
        sun_color: Vec4,
    }
}

impl MaterialUniforms {
    /// `light` is the environment, with the one of its maps that the surface reads.
    pub fn new(material: &Material, light: Option<(&Environment, &LightMap)>) -> Self {
        let pbr = &material.pbr;
        let map_rows = pbr.maps.in_binding_order().map(|map| {
            let [x, y, offset] = map.map(|map| map.transform.to_cols_array_2d()).unwrap_or_default();
            [0, 1].map(|row| Vec4::new(x[row], y[row], offset[row], 0.0))
        });
        let unlit = Self {
            color: material.color,
            emissive: pbr.emissive,
            cutoff: material.cutoff,
            reflectance: pbr.reflectance,
            metallic: pbr.metallic,
            sheen: pbr.sheen,
            sheen_roughness: pbr.sheen_roughness,
            roughness: pbr.roughness,
            normal_scale: pbr.normal_scale,
            occlusion_strength: pbr.occlusion_strength,
            dithered_level: material.texture.as_ref().and_then(|texture| texture.dithered_level).unwrap_or(0).into(),
            map_rows,
            ..Self::zeroed()
        };
        light.map_or(unlit, |(environment, map)| Self {
            environment_turn: Vec2::from_angle(environment.rotation.to_radians()),
            environment_unit: map.unit * environment.intensity,
            environment_last_level: (map.texture.level_count() - 1) as f32,
            harmonics: environment.irradiance.map(|factor| factor * environment.intensity),
            toward_sun: environment.sun.toward.extend(0.0),
            sun_color: (environment.sun.color * environment.intensity).extend(0.0),
            ..unlit
        })
    }

    pub fn to_words(self) -> Vec<u32> {
        bytemuck::cast_slice(&[self]).to_vec()
    }
}
