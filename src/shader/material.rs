//! The uniform block of a surface.

use bytemuck::Zeroable;
use glam::{Vec2, Vec3, Vec4};

use crate::frame::uniform_block::uniform_block;
use crate::model::environment::LightMap;
use crate::model::{Environment, Fog, Material, Pbr};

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
        harmonics: [Vec4; 9],
        toward_sun: Vec4,
        sun_color: Vec4,
        absorption: Vec3,
        transmission: f32,
        thickness: f32,
        ior: f32,
        dispersion: f32,
        specular: f32,
        clearcoat: f32,
        clearcoat_roughness: f32,
        clearcoat_normal_scale: f32,
        anisotropy: f32,
        anisotropy_turn: Vec2,
        film_thickness: Vec2,
        film_ior: f32,
        iridescence: f32,
        stroke_pixels: f32,
        stroke_in_world: f32,
        fog_color: Vec3,
        fog_density: f32,
        fog_start: f32,
        fog_height: f32,
        fog_thinning: f32,
        fog_padding: f32,
    }
}

impl MaterialUniforms {
    /// `light` is the environment, with the one of its maps that the surface reads.
    pub fn new(material: &Material, light: Option<(&Environment, &LightMap)>, fog: Option<Fog>) -> Self {
        let fog = fog.unwrap_or_default();
        let pbr = &material.pbr;
        // glTF writes 0 for an infinite one.
        let ior = if pbr.ior == 0.0 { 1e4 } else { pbr.ior.max(1.0) };
        // Of Fresnel's reflectance head on, over that at 1.5.
        let root = 5.0 * (ior - 1.0) / (ior + 1.0);
        let (stroke_pixels, stroke_in_world) = material.stroke.parts();
        let unlit = Self {
            color: material.color,
            emissive: pbr.emissive,
            cutoff: material.cutoff,
            reflectance: pbr.reflectance * (root * root),
            metallic: pbr.metallic,
            sheen: pbr.sheen,
            sheen_roughness: pbr.sheen_roughness,
            roughness: pbr.roughness,
            normal_scale: pbr.normal_scale,
            occlusion_strength: pbr.occlusion_strength,
            dithered_level: material.texture.as_ref().and_then(|texture| texture.dithered_level).unwrap_or(0).into(),
            absorption: pbr
                .attenuation
                .map(|left| -libm::log2f(left.clamp(1e-6, 1.0)) / pbr.attenuation_distance.max(1e-20)),
            transmission: pbr.transmission,
            thickness: pbr.thickness,
            ior,
            dispersion: pbr.dispersion,
            specular: pbr.specular,
            clearcoat: pbr.clearcoat,
            clearcoat_roughness: pbr.clearcoat_roughness,
            clearcoat_normal_scale: pbr.clearcoat_normal_scale,
            anisotropy: pbr.anisotropy,
            anisotropy_turn: Vec2::from_angle(pbr.anisotropy_rotation.to_radians()),
            film_thickness: pbr.iridescence_thickness.into(),
            film_ior: pbr.iridescence_ior.max(1.0),
            iridescence: pbr.iridescence,
            stroke_pixels,
            stroke_in_world,
            fog_color: fog.color.truncate(),
            fog_density: fog.density,
            fog_start: fog.start,
            fog_height: fog.height,
            fog_thinning: fog.thinning(),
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

    /// With the rows of each lookup after it.
    pub fn to_words(self, pbr: &Pbr) -> Vec<u32> {
        let mut words = bytemuck::cast_slice(&[self]).to_vec();
        for map in pbr.maps.lookups().0 {
            let [x, y, offset] = map.transform.to_cols_array_2d();
            words.extend([0, 1].into_iter().flat_map(|row| [x[row], y[row], offset[row], 0.0].map(f32::to_bits)));
        }
        words
    }
}
