//! glTF's materials as ours.

use glam::{Affine2, Vec2, Vec3, Vec4};
use gltf::json::material::AlphaMode;
use gltf::json::validation::Checked::Valid;
use gltf::json::{self, Index};
use serde_json::Value;

use super::Checked;
use super::document::Document;
use super::textures::{ImageUse, Textures, resolve};
use crate::import::packing;
use crate::model::{Alpha, Encoding, Map, Material, Pbr, PbrMaps, Sampler, Shading, srgb};

/// `None` is glTF's default material.
pub(super) type MaterialIndex = Option<Index<json::Material>>;

/// A material whose images are not decoded yet. That is enough to make its meshes.
pub(super) struct PendingMaterial {
    untextured: Material,
    color: Option<Slot>,
    maps: PbrMaps<Slot>,
    /// The set that becomes the vertices' own uv, and the transform that is applied to it first.
    pub first_uv: (u32, Affine2),
    pub second_uv: Option<u32>,
}

/// One use of a texture.
struct Slot {
    image: ImageUse,
    sampler: Sampler,
    set: u32,
    transform: Affine2,
}

/// A linear colour, as a scene whose images have this encoding needs it.
pub(super) fn for_use(linear: Vec4, encoding: Encoding) -> Vec4 {
    match encoding {
        Encoding::Srgb => linear,
        Encoding::Plain => linear.truncate().map(srgb::encode).extend(linear.w),
    }
}

impl PendingMaterial {
    pub fn new(document: &Document<'_>, index: MaterialIndex, encoding: Encoding) -> Checked<Self> {
        let default = json::Material::default();
        let source = index.map_or(Ok(&default), |index| document.get("material", index))?;
        // As plain JSON, all of its textures and extensions read alike.
        // Only a word that the crate did not know cannot be written back.
        let unknown_mode = |_| "a material's `alphaMode` must be \"OPAQUE\", \"MASK\" or \"BLEND\"";
        let json = serde_json::to_value(source).map_err(unknown_mode)?;
        let slot = |json: &Value, encoding| Slot::new(document, json, encoding);
        let metal = &json["pbrMetallicRoughness"];
        let gloss = extension(&json, "pbrSpecularGlossiness");
        let mut untextured = untextured(source, &json);
        // Without a material a surface would be a rough metal, which shows its shape poorly.
        if index.is_none() {
            untextured.pbr = Pbr::default();
        }
        untextured.color = for_use(untextured.color, encoding);
        let color =
            slot(if gloss.is_null() { &metal["baseColorTexture"] } else { &gloss["diffuseTexture"] }, encoding)?;
        let of = |name, key: &str, encoding| slot(&extension(&json, name)[key], encoding);
        let plain = Encoding::Plain;
        let srgb = Encoding::Srgb;
        let mut maps = PbrMaps {
            metallic_roughness: slot(&metal["metallicRoughnessTexture"], plain)?.filter(|_| gloss.is_null()),
            normal: slot(&json["normalTexture"], plain)?,
            occlusion: slot(&json["occlusionTexture"], plain)?,
            emissive: slot(&json["emissiveTexture"], srgb)?,
            // Alpha is linear in any image, so these two share a lookup with the colour that they are packed with.
            specular: of("specular", "specularTexture", srgb)?,
            sheen_roughness: of("sheen", "sheenRoughnessTexture", srgb)?,
            reflectance: slot(&gloss["specularGlossinessTexture"], srgb)?.or(of(
                "specular",
                "specularColorTexture",
                srgb,
            )?),
            glossiness: slot(&gloss["specularGlossinessTexture"], srgb)?,
            sheen: of("sheen", "sheenColorTexture", srgb)?,
            clearcoat: of("clearcoat", "clearcoatTexture", plain)?,
            clearcoat_roughness: of("clearcoat", "clearcoatRoughnessTexture", plain)?,
            clearcoat_normal: of("clearcoat", "clearcoatNormalTexture", plain)?,
            transmission: of("transmission", "transmissionTexture", plain)?,
            thickness: of("volume", "thicknessTexture", plain)?,
            iridescence: of("iridescence", "iridescenceTexture", plain)?,
            iridescence_thickness: of("iridescence", "iridescenceThicknessTexture", plain)?,
            anisotropy: of("anisotropy", "anisotropyTexture", plain)?,
        };
        if untextured.shading == Shading::Unlit {
            (untextured.pbr, maps) = Default::default();
        }
        let first_uv = match &color {
            Some(color) => (color.set, color.transform),
            None => (maps.iter().next().map_or(0, |map| map.set), Affine2::IDENTITY),
        };
        let mut pending = Self { untextured, color, maps, first_uv, second_uv: None };
        pending.second_uv = pending.maps.iter().find(|map| pending.needs_second_uv(map)).map(|map| map.set);
        Ok(pending)
    }

    pub fn images(&self) -> impl Iterator<Item = ImageUse> {
        self.maps.iter().chain(&self.color).map(|slot| slot.image)
    }

    /// If it needs tangents: the set that they follow, and the transform that is applied to that.
    pub fn tangent_uv(&self) -> Option<(u32, Affine2)> {
        let PbrMaps { normal, clearcoat_normal, anisotropy, .. } = &self.maps;
        let first = [normal, clearcoat_normal, anisotropy].into_iter().flatten().next();
        let uv = first.map_or((0, Affine2::IDENTITY), |map| (map.set, map.transform));
        self.untextured.pbr.needs_tangents(&self.maps).then_some(uv)
    }

    pub fn material(&self, textures: &Textures) -> Material {
        let mut material = self.untextured.clone();
        if let Some(color) = &self.color {
            material.texture = textures.get(color.image);
            material.sampler = color.sampler;
        }
        material.pbr.maps = self.maps.filter_map(|slot| {
            let uses_second_uv = self.needs_second_uv(slot);
            let transform = if uses_second_uv { slot.transform } else { slot.transform * self.first_uv.1.inverse() };
            Some(Map { texture: textures.get(slot.image)?, sampler: slot.sampler, uses_second_uv, transform })
        });
        // The factor alone would light up the whole surface.
        if self.maps.emissive.is_some() && material.pbr.maps.emissive.is_none() {
            material.pbr.emissive = Vec3::ZERO;
        }
        // And these would make a white mirror of it.
        if self.maps.glossiness.is_some() && material.pbr.maps.glossiness.is_none() {
            (material.pbr.reflectance, material.pbr.roughness) = (Pbr::default().reflectance, Pbr::default().roughness);
        }
        packing::fit_texture_slots(&mut material.pbr.maps);
        material
    }

    fn needs_second_uv(&self, slot: &Slot) -> bool {
        slot.set != self.first_uv.0 || !self.first_uv.1.inverse().is_finite()
    }
}

impl Slot {
    fn new(document: &Document<'_>, json: &Value, encoding: Encoding) -> Checked<Option<Self>> {
        let Some(index) = json["index"].as_u64() else { return Ok(None) };
        let Some((image, sampler)) = resolve(document, Index::new(index as u32), encoding)? else { return Ok(None) };
        let moved = &json["extensions"]["KHR_texture_transform"];
        let scale = Vec2::from(numbers(&moved["scale"], 1.0));
        let offset = Vec2::from(numbers(&moved["offset"], 0.0));
        let transform = Affine2::from_scale_angle_translation(scale, -number(&moved["rotation"], 0.0), offset);
        let set = moved["texCoord"].as_u64().or(json["texCoord"].as_u64()).unwrap_or(0) as u32;
        Ok(Some(Self { image, sampler, set, transform }))
    }
}

fn untextured(source: &json::Material, json: &Value) -> Material {
    let metal = &source.pbr_metallic_roughness;
    let plain = Pbr::default();
    let factor = |name, key: &str, default| number(&extension(json, name)[key], default);
    let color = |name, key: &str, default| Vec3::from(numbers(&extension(json, name)[key], default));
    let mut material = Material {
        shading: if extension(json, "unlit").is_null() { Shading::Pbr } else { Shading::Unlit },
        alpha: match source.alpha_mode {
            Valid(AlphaMode::Mask) => Alpha::Cutout,
            Valid(AlphaMode::Blend) => Alpha::Blend,
            _ => Alpha::Opaque,
        },
        cutoff: source.alpha_cutoff.unwrap_or_default().0,
        double_sided: source.double_sided,
        color: metal.base_color_factor.0.into(),
        pbr: Pbr {
            metallic: metal.metallic_factor.0.clamp(0.0, 1.0),
            roughness: metal.roughness_factor.0,
            emissive: Vec3::from(source.emissive_factor.0) * factor("emissive_strength", "emissiveStrength", 1.0),
            reflectance: color("specular", "specularColorFactor", 1.0) * plain.reflectance,
            specular: factor("specular", "specularFactor", 1.0).clamp(0.0, 1.0),
            ior: factor("ior", "ior", plain.ior),
            sheen: color("sheen", "sheenColorFactor", 0.0),
            sheen_roughness: factor("sheen", "sheenRoughnessFactor", 0.0),
            clearcoat: factor("clearcoat", "clearcoatFactor", 0.0),
            clearcoat_roughness: factor("clearcoat", "clearcoatRoughnessFactor", 0.0),
            clearcoat_normal_scale: number(&extension(json, "clearcoat")["clearcoatNormalTexture"]["scale"], 1.0),
            transmission: factor("transmission", "transmissionFactor", 0.0),
            thickness: factor("volume", "thicknessFactor", 0.0),
            attenuation: color("volume", "attenuationColor", 1.0),
            // Some exporters write 0 for no attenuation.
            attenuation_distance: Some(factor("volume", "attenuationDistance", 0.0))
                .filter(|&it| it > 0.0)
                .unwrap_or(f32::INFINITY),
            dispersion: factor("dispersion", "dispersion", 0.0),
            iridescence: factor("iridescence", "iridescenceFactor", 0.0),
            iridescence_ior: factor("iridescence", "iridescenceIor", plain.iridescence_ior),
            iridescence_thickness: [
                factor("iridescence", "iridescenceThicknessMinimum", plain.iridescence_thickness[0]),
                factor("iridescence", "iridescenceThicknessMaximum", plain.iridescence_thickness[1]),
            ],
            anisotropy: factor("anisotropy", "anisotropyStrength", 0.0),
            anisotropy_rotation: factor("anisotropy", "anisotropyRotation", 0.0).to_degrees(),
            normal_scale: source.normal_texture.as_ref().map_or(1.0, |map| map.scale),
            occlusion_strength: source.occlusion_texture.as_ref().map_or(1.0, |map| map.strength.0),
            maps: PbrMaps::default(),
        },
        ..Material::default()
    };
    // In the older model a metal is a dielectric that reflects much.
    let gloss = extension(json, "pbrSpecularGlossiness");
    if !gloss.is_null() {
        material.color = numbers(&gloss["diffuseFactor"], 1.0).into();
        material.pbr.metallic = 0.0;
        material.pbr.roughness = 1.0 - number(&gloss["glossinessFactor"], 1.0);
        material.pbr.reflectance = numbers(&gloss["specularFactor"], 1.0).into();
    }
    material
}

fn extension<'a>(material: &'a Value, name: &str) -> &'a Value {
    &material["extensions"][format!("KHR_materials_{name}")]
}

pub(super) fn number(json: &Value, default: f32) -> f32 {
    json.as_f64().map_or(default, |number| number.clamp(-1e30, 1e30) as f32)
}

pub(super) fn numbers<const N: usize>(json: &Value, default: f32) -> [f32; N] {
    std::array::from_fn(|index| number(&json[index], default))
}
