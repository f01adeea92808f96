//! What `pbr` shading knows of a material besides its colour.

use alloc::sync::Arc;

use glam::{Affine2, Vec3};

use super::{Sampler, Texture};

/// A metallic-roughness material, as in glTF 2.0. Colours are linear. The default is a plastic of middling gloss.
#[derive(Clone, Debug)]
pub struct Pbr {
    /// From 0 to 1.
    pub metallic: f32,
    /// From 0, a mirror, to 1.
    pub roughness: f32,
    /// The light that the surface gives off.
    pub emissive: Vec3,
    /// How much the parts that are not metal reflect, seen head on.
    pub reflectance: Vec3,
    /// The colour of cloth's fibres where light grazes them; black for none.
    pub sheen: Vec3,
    /// How far from the rim the sheen spreads, from 0 to 1.
    pub sheen_roughness: f32,
    /// Multiplies the normal map's slopes.
    pub normal_scale: f32,
    /// How much of the occlusion map applies, from 0 to 1.
    pub occlusion_strength: f32,
    /// In this order: roughness in green with metal in blue; normals; occlusion in red; emissive colour.
    pub maps: [Option<Map>; 4],
}

impl Pbr {
    /// The place of the normal map among [`Pbr::maps`].
    pub const NORMAL_MAP: usize = 1;
    /// The place of the emissive map among [`Pbr::maps`].
    pub const EMISSIVE_MAP: usize = 3;
}

impl Default for Pbr {
    fn default() -> Self {
        Self {
            metallic: 0.0,
            roughness: 0.5,
            emissive: Vec3::ZERO,
            reflectance: Vec3::splat(0.04),
            sheen: Vec3::ZERO,
            sheen_roughness: 0.0,
            normal_scale: 1.0,
            occlusion_strength: 1.0,
            maps: Default::default(),
        }
    }
}

/// A texture, and how it lies on a mesh.
#[derive(Clone, Debug)]
pub struct Map {
    /// The image.
    pub texture: Arc<Texture>,
    /// How it is read.
    pub sampler: Sampler,
    /// Whether it follows [`Detail::second_uv`](super::Detail::second_uv) instead of the vertices' own uv.
    pub uses_second_uv: bool,
    /// From that uv to the image's.
    pub transform: Affine2,
}
