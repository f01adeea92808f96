//! glTF's materials as ours.

use glam::{Affine2, Vec2, Vec3, Vec4};
use gltf::json::material::AlphaMode;
use gltf::json::validation::Checked::Valid;
use gltf::json::{self, Index};
use serde_json::Value;

use super::Checked;
use super::document::Document;
use super::textures::{ImageUse, Textures, resolve};
use crate::model::{Alpha, Encoding, Map, Material, Pbr, PbrMaps, Sampler, Shading, srgb};

/// `None` is glTF's default material.
pub(super) type MaterialIndex = Option<Index<json::Material>>;

/// Glass is drawn blended, and keeps this much of its opacity so that its highlights show.
const GLASS_OPACITY: f32 = 0.25;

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
        let mut maps = PbrMaps {
            metallic_roughness: slot(&metal["metallicRoughnessTexture"], Encoding::Plain)?.filter(|_| gloss.is_null()),
            normal: slot(&json["normalTexture"], Encoding::Plain)?,
            occlusion: slot(&json["occlusionTexture"], Encoding::Plain)?,
            emissive: slot(&json["emissiveTexture"], Encoding::Srgb)?,
        };
        if untextured.shading == Shading::Unlit {
            maps = PbrMaps::default();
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

    /// The set that its normal map follows, and the transform that is applied to that.
    pub fn normal_uv(&self) -> Option<(u32, Affine2)> {
        self.maps.normal.as_ref().map(|map| (map.set, map.transform))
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
    let strength = number(&extension(json, "emissive_strength")["emissiveStrength"], 1.0);
    let sheen = extension(json, "sheen");
    let specular = extension(json, "specular");
    let reflectance = Vec3::from(numbers(&specular["specularColorFactor"], 1.0)) * Pbr::default().reflectance;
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
            emissive: Vec3::from(source.emissive_factor.0) * strength,
            reflectance: reflectance.min(Vec3::ONE) * number(&specular["specularFactor"], 1.0),
            sheen: numbers(&sheen["sheenColorFactor"], 0.0).into(),
            sheen_roughness: number(&sheen["sheenRoughnessFactor"], 0.0),
            normal_scale: source.normal_texture.as_ref().map_or(1.0, |map| map.scale),
            occlusion_strength: source.occlusion_texture.as_ref().map_or(1.0, |map| map.strength.0),
            maps: PbrMaps::default(),
        },
        ..Material::default()
    };
    use_glossiness(&mut material, extension(json, "pbrSpecularGlossiness"));
    let glass = extension(json, "transmission");
    if let (share @ 0.01.., true) = (number(&glass["transmissionFactor"], 0.0), glass["transmissionTexture"].is_null())
    {
        material.alpha = Alpha::Blend;
        material.color.w *= 1.0 - share.min(1.0) * (1.0 - GLASS_OPACITY);
    }
    material
}

/// The older model, by its factors. They are mostly left at 1 where a texture holds the real values.
fn use_glossiness(material: &mut Material, gloss: &Value) {
    if gloss.is_null() {
        return;
    }
    material.color = numbers(&gloss["diffuseFactor"], 1.0).into();
    material.pbr.metallic = 0.0;
    material.pbr.roughness = Pbr::default().roughness;
    if gloss["specularGlossinessTexture"].is_null() {
        material.pbr.roughness = 1.0 - number(&gloss["glossinessFactor"], 1.0);
        material.pbr.reflectance = numbers(&gloss["specularFactor"], 1.0).into();
    }
}

fn extension<'a>(material: &'a Value, name: &str) -> &'a Value {
    &material["extensions"][format!("KHR_materials_{name}")]
}

fn number(json: &Value, default: f32) -> f32 {
    json.as_f64().map_or(default, |number| number as f32)
}

fn numbers<const N: usize>(json: &Value, default: f32) -> [f32; N] {
    std::array::from_fn(|index| number(&json[index], default))
}
