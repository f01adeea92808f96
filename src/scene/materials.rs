//! A part's material, with what its object's keys change of it.

use std::sync::Arc;

use glam::{Vec3, Vec4};

use super::assets::Assets;
use super::file::{GlassKeys, LayerKeys, ObjectEntry, PbrKeys};
use crate::model::{Map, Material, Pbr, Sampler, Topology, srgb};

/// What is the same for all of one object's parts.
pub(super) struct MaterialOverrides<'a> {
    pub entry: &'a ObjectEntry,
    pub assets: &'a Assets,
    pub is_linear: bool,
    /// Of the object. Light fades over distances that grow with it.
    pub scale: f32,
}

impl MaterialOverrides<'_> {
    pub fn material(&self, own: &Material, topology: Topology) -> Material {
        let ObjectEntry { material: keys, strokes, .. } = self.entry;
        let texture = keys.texture.as_ref().map(|image| self.assets.textures.get(image));
        let size = if topology == Topology::Points { strokes.point_size } else { strokes.line_width };
        let mut pbr = self.pbr(own);
        for map in pbr.maps.iter_mut() {
            map.sampler.filter = keys.filter.unwrap_or(map.sampler.filter);
        }
        Material {
            shading: keys.shading.unwrap_or(own.shading),
            alpha: keys.alpha.unwrap_or(own.alpha),
            double_sided: keys.double_sided.unwrap_or(own.double_sided),
            cutoff: own.cutoff,
            color: own.color,
            texture: texture.or(own.texture.as_ref()).cloned(),
            sampler: Sampler { filter: keys.filter.unwrap_or(own.sampler.filter), ..own.sampler },
            stroke: size.map_or(own.stroke, |size| strokes.size_units.of(size)),
            pbr,
        }
    }

    fn pbr(&self, Material { pbr: own, sampler, .. }: &Material) -> Pbr {
        let PbrKeys {
            metallic,
            roughness,
            emissive,
            emissive_strength,
            ref normal_map,
            normal_scale,
            specular,
            specular_color,
            ior,
        } = self.entry.pbr;
        let GlassKeys { transmission, thickness, attenuation_color, attenuation_distance, dispersion } =
            self.entry.glass;
        let LayerKeys {
            clearcoat,
            clearcoat_roughness,
            sheen,
            sheen_roughness,
            iridescence,
            iridescence_ior,
            iridescence_thickness,
            anisotropy,
            anisotropy_rotation,
        } = self.entry.layers;
        let linear = |color: Vec4| if self.is_linear { color.truncate() } else { color.truncate().map(srgb::decode) };
        let own_distance = match own.attenuation_distance {
            f32::INFINITY if attenuation_color.is_some() => 1.0,
            distance => distance * self.scale.max(f32::MIN_POSITIVE),
        };
        let mut pbr = Pbr {
            metallic: metallic.unwrap_or(own.metallic),
            roughness: roughness.unwrap_or(own.roughness),
            emissive: emissive.map_or(own.emissive, linear) * emissive_strength,
            reflectance: specular_color.map_or(own.reflectance, |color| linear(color) * Pbr::PLAIN_REFLECTANCE),
            specular: specular.unwrap_or(own.specular),
            ior: ior.unwrap_or(own.ior),
            sheen: sheen.map_or(own.sheen, linear).max(Vec3::ZERO),
            sheen_roughness: sheen_roughness.unwrap_or(own.sheen_roughness),
            clearcoat: clearcoat.unwrap_or(own.clearcoat),
            clearcoat_roughness: clearcoat_roughness.unwrap_or(own.clearcoat_roughness),
            transmission: transmission.unwrap_or(own.transmission),
            thickness: thickness.unwrap_or(own.thickness),
            attenuation: attenuation_color.map_or(own.attenuation, linear),
            attenuation_distance: attenuation_distance.unwrap_or(own_distance),
            dispersion: dispersion.unwrap_or(own.dispersion),
            iridescence: iridescence.unwrap_or(own.iridescence),
            iridescence_ior: iridescence_ior.unwrap_or(own.iridescence_ior),
            iridescence_thickness: iridescence_thickness
                .map_or(own.iridescence_thickness, |most| [own.iridescence_thickness[0].min(most), most]),
            anisotropy: anisotropy.unwrap_or(own.anisotropy),
            anisotropy_rotation: anisotropy_rotation.unwrap_or(own.anisotropy_rotation),
            normal_scale: normal_scale.unwrap_or(own.normal_scale),
            ..own.clone()
        };
        if let Some(image) = normal_map {
            pbr.maps.normal = Some(Map::plain(Arc::clone(self.assets.maps.get(image)), *sampler));
        }
        pbr
    }
}
