//! What `pbr` shading knows of a material besides its colour.

use alloc::sync::Arc;

use glam::{Affine2, Vec3};

use super::{Sampler, Texture};

/// A metallic-roughness material, as in glTF 2.0 with its extensions. Colours are linear. The default is a plastic of
/// middling gloss.
#[derive(Clone, Debug)]
pub struct Pbr {
    /// From 0 to 1.
    pub metallic: f32,
    /// From 0, a mirror, to 1.
    pub roughness: f32,
    /// The light that the surface gives off.
    pub emissive: Vec3,
    /// How much the parts that are not metal reflect, seen head on, at an `ior` of 1.5.
    pub reflectance: Vec3,
    /// Scales what those parts reflect at any angle, from 0 to 1.
    pub specular: f32,
    /// The index of refraction.
    pub ior: f32,
    /// The colour of cloth's fibres where light grazes them; black for none.
    pub sheen: Vec3,
    /// How far from the rim the sheen spreads, from 0 to 1.
    pub sheen_roughness: f32,
    /// How much varnish lies over the rest, from 0 to 1.
    pub clearcoat: f32,
    /// The varnish's own.
    pub clearcoat_roughness: f32,
    /// Multiplies the slopes of the varnish's normal map.
    pub clearcoat_normal_scale: f32,
    /// The share of the light that passes through, as through glass, from 0 to 1.
    pub transmission: f32,
    /// How far that light travels inside, in the mesh's own units. At 0 it is a thin wall, which bends no light.
    pub thickness: f32,
    /// What is left of white light after `attenuation_distance`.
    pub attenuation: Vec3,
    /// In the world's units; it may be infinite.
    pub attenuation_distance: f32,
    /// How far apart refraction spreads the colours: 20 over the Abbe number.
    pub dispersion: f32,
    /// How much of it a thin film covers, as on a soap bubble, from 0 to 1.
    pub iridescence: f32,
    /// The film's index of refraction.
    pub iridescence_ior: f32,
    /// The film's thickness in nanometres, where its map is 0 and where that is 1 or absent.
    pub iridescence_thickness: [f32; 2],
    /// How far highlights are stretched along the tangent, as on brushed metal, from 0 to 1.
    pub anisotropy: f32,
    /// Degrees from the tangent toward the bitangent.
    pub anisotropy_rotation: f32,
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
            reflectance: Vec3::splat(Self::PLAIN_REFLECTANCE),
            specular: 1.0,
            ior: 1.5,
            sheen: Vec3::ZERO,
            sheen_roughness: 0.0,
            clearcoat: 0.0,
            clearcoat_roughness: 0.0,
            clearcoat_normal_scale: 1.0,
            transmission: 0.0,
            thickness: 0.0,
            attenuation: Vec3::ONE,
            attenuation_distance: f32::INFINITY,
            dispersion: 0.0,
            iridescence: 0.0,
            iridescence_ior: 1.3,
            iridescence_thickness: [100.0, 400.0],
            anisotropy: 0.0,
            anisotropy_rotation: 0.0,
            normal_scale: 1.0,
            occlusion_strength: 1.0,
            maps: PbrMaps::default(),
        }
    }
}

impl Pbr {
    /// At an index of refraction of 1.5.
    pub(crate) const PLAIN_REFLECTANCE: f32 = 0.04;

    /// Whether any light passes through it.
    #[inline]
    #[cfg(feature = "std")]
    pub(crate) fn is_glass(&self) -> bool {
        self.transmission > 0.0 && (self.metallic < 1.0 || self.maps.metallic_roughness.is_some())
    }

    /// Whether it needs the directions of its uv on the mesh.
    #[cfg(feature = "std")]
    pub(crate) fn needs_tangents<T>(&self, maps: &PbrMaps<T>) -> bool {
        maps.normal.is_some() || maps.clearcoat_normal.is_some() || self.anisotropy > 0.0
    }

    /// Drops the maps whose factor is zero, so that nothing is paid for them.
    #[cfg(feature = "std")]
    pub(crate) fn drop_idle<T>(&self, maps: &mut PbrMaps<T>) {
        let has_sheen = self.sheen != Vec3::ZERO;
        let uses = [
            (&mut maps.emissive, self.emissive != Vec3::ZERO),
            (&mut maps.sheen, has_sheen),
            (&mut maps.sheen_roughness, has_sheen),
            (&mut maps.clearcoat, self.clearcoat > 0.0),
            (&mut maps.clearcoat_roughness, self.clearcoat > 0.0),
            (&mut maps.clearcoat_normal, self.clearcoat > 0.0),
            (&mut maps.transmission, self.transmission > 0.0),
            (&mut maps.thickness, self.transmission > 0.0 && self.thickness > 0.0),
            (&mut maps.iridescence, self.iridescence > 0.0),
            (&mut maps.iridescence_thickness, self.iridescence > 0.0),
            (&mut maps.anisotropy, self.anisotropy > 0.0),
        ];
        uses.into_iter().filter(|(_, is_used)| !is_used).for_each(|(map, _)| *map = None);
    }
}

/// Each field comes with the macro by which `shaders/` knows it.
macro_rules! maps {
    ($($(#[$doc:meta])+ $field:ident as $define:literal,)+) => {
        /// The maps of a [`Pbr`] material, or something else for each of them. Most multiply the factor of their name.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub struct PbrMaps<T = Map> {
            $($(#[$doc])+ pub $field: Option<T>,)+
        }

        impl<T> PbrMaps<T> {
            /// Those that are present.
            pub fn iter(&self) -> impl Iterator<Item = &T> {
                [$(&self.$field),+].into_iter().flatten()
            }

            /// Those that are present, to be changed.
            pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut T> {
                [$(&mut self.$field),+].into_iter().flatten()
            }

            #[cfg(feature = "std")]
            pub(crate) fn by_define(&self) -> impl Iterator<Item = (&'static str, Option<&T>)> {
                [$(($define, self.$field.as_ref())),+].into_iter()
            }

            #[cfg(feature = "std")]
            pub(crate) fn filter_map<U>(&self, mut make: impl FnMut(&T) -> Option<U>) -> PbrMaps<U> {
                PbrMaps { $($field: self.$field.as_ref().and_then(&mut make),)+ }
            }
        }

        impl<T> Default for PbrMaps<T> {
            fn default() -> Self {
                Self { $($field: None,)+ }
            }
        }
    };
}

maps! {
    /// Roughness in green, and metal in blue.
    metallic_roughness as "METAL_ROUGH_MAP",
    /// Normals in tangent space.
    normal as "NORMAL_MAP",
    /// Ambient occlusion in red.
    occlusion as "OCCLUSION_MAP",
    /// A colour.
    emissive as "EMISSIVE_MAP",
    /// In alpha.
    specular as "SPECULAR_MAP",
    /// A colour.
    reflectance as "REFLECTANCE_MAP",
    /// In alpha. It multiplies one minus the roughness.
    glossiness as "GLOSSINESS_MAP",
    /// A colour.
    sheen as "SHEEN_MAP",
    /// In alpha.
    sheen_roughness as "SHEEN_ROUGHNESS_MAP",
    /// In red.
    clearcoat as "CLEARCOAT_MAP",
    /// In green.
    clearcoat_roughness as "CLEARCOAT_ROUGHNESS_MAP",
    /// The varnish's normals in tangent space.
    clearcoat_normal as "CLEARCOAT_NORMAL_MAP",
    /// In red.
    transmission as "TRANSMISSION_MAP",
    /// In green.
    thickness as "THICKNESS_MAP",
    /// In red.
    iridescence as "IRIDESCENCE_MAP",
    /// In green.
    iridescence_thickness as "IRIDESCENCE_THICKNESS_MAP",
    /// A direction in tangent space in red and green, and the strength in blue.
    anisotropy as "ANISOTROPY_MAP",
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

#[cfg(feature = "std")]
impl Map {
    /// On the vertices' own uv.
    pub(crate) fn plain(texture: Arc<Texture>, sampler: Sampler) -> Self {
        Self { texture, sampler, uses_second_uv: false, transform: Affine2::IDENTITY }
    }

    /// Whether one lookup would serve both, if they had one texture.
    pub(crate) fn lies_like(&self, other: &Self) -> bool {
        (self.sampler, self.uses_second_uv, self.transform) == (other.sampler, other.uses_second_uv, other.transform)
    }
}

#[cfg(feature = "std")]
impl PbrMaps {
    /// OpenGL ES 3.0 has 16 textures, of which a surface may need 8 for its colour, its light and what lies behind it.
    pub(crate) const MOST_LOOKUPS: usize = 8;

    /// The lookups that serve them all, and the number of each map's, from 1. Exporters pack maps into one image.
    pub(crate) fn lookups(&self) -> (Vec<Map>, PbrMaps<u8>) {
        let mut lookups: Vec<Map> = Vec::new();
        let numbers = self.filter_map(|map| {
            let known = lookups.iter().position(|own| own.texture.id() == map.texture.id() && own.lies_like(map));
            lookups.extend(known.is_none().then(|| map.clone()));
            Some(known.map_or(lookups.len(), |index| index + 1) as u8)
        });
        (lookups, numbers)
    }
}
