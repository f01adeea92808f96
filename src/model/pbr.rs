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
    /// Its textures, besides the material's colour.
    pub maps: PbrMaps,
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
            maps: PbrMaps::default(),
        }
    }
}

/// The maps of a [`Pbr`] material, or something else for each of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PbrMaps<T = Map> {
    /// Roughness in green, and metal in blue.
    pub metallic_roughness: Option<T>,
    /// Normals in tangent space.
    pub normal: Option<T>,
    /// Ambient occlusion in red.
    pub occlusion: Option<T>,
    /// Multiplies [`Pbr::emissive`].
    pub emissive: Option<T>,
}

impl<T> PbrMaps<T> {
    /// Those that are present.
    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.in_binding_order().into_iter().flatten()
    }

    /// Those that are present, to be changed.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut T> {
        [&mut self.metallic_roughness, &mut self.normal, &mut self.occlusion, &mut self.emissive].into_iter().flatten()
    }

    /// As `shaders/pbr.hlsl` declares them.
    pub(crate) fn in_binding_order(&self) -> [Option<&T>; 4] {
        [&self.metallic_roughness, &self.normal, &self.occlusion, &self.emissive].map(Option::as_ref)
    }

    #[cfg(feature = "std")]
    pub(crate) fn filter_map<U>(&self, make: impl Fn(&T) -> Option<U>) -> PbrMaps<U> {
        let [metallic_roughness, normal, occlusion, emissive] = self.in_binding_order().map(|map| map.and_then(&make));
        PbrMaps { metallic_roughness, normal, occlusion, emissive }
    }
}

impl<T> Default for PbrMaps<T> {
    fn default() -> Self {
        Self { metallic_roughness: None, normal: None, occlusion: None, emissive: None }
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
