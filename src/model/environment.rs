//! Light from all around, prepared for `pbr` shading.
//!
//! Its textures are equirectangular, with -Z in the middle and +Y at the top. A texel's light is `(rgb * alpha)^2`
//! times the map's peak, which fits a wide range into the bytes that both back ends filter.

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::f32::consts::PI;

use glam::{Vec3, Vec4};

use super::panorama::Panorama;
use super::{Texture, TextureError};

/// The width of the sharpest reflection.
const WIDTH: usize = 512;
/// The last level, for a roughness of 1, is 16 texels wide.
const LAST_LEVEL: usize = 5;
/// A brighter texel is held to this, so that the dim ones keep their precision.
const GREATEST_PEAK: f32 = 4096.0;

/// Light from all around, for `pbr` surfaces.
#[derive(Clone, Debug)]
pub struct Environment {
    /// Multiplies the light.
    pub intensity: f32,
    /// Degrees about +Y.
    pub rotation: f32,
    /// Level `LAST_LEVEL * r * (2 - r)` is what a surface of roughness r reflects.
    pub(crate) reflections: LightMap,
    /// The picture at its own size, if it is to be shown.
    pub(crate) background: Option<LightMap>,
    /// The light on a matt surface, as the factors of [`harmonics`] of its normal.
    pub(crate) irradiance: [Vec4; 9],
}

#[derive(Clone, Debug)]
pub(crate) struct LightMap {
    pub texture: Arc<Texture>,
    pub peak: f32,
}

impl Environment {
    /// Takes an equirectangular picture of linear light, in rows from the top. With `is_shown`, it can be a background.
    pub fn new(width: u32, height: u32, pixels: Vec<Vec3>, is_shown: bool) -> Result<Self, TextureError> {
        Texture::check_size(width, height, pixels.len())?;
        Ok(Self::from_panorama(&Panorama::new([width as usize, height as usize], pixels), is_shown))
    }

    /// A grey room with three soft lamps. It lights a white surface that faces +Z to about full.
    pub fn studio(is_shown: bool) -> Self {
        // Each is a direction, the cosines between which its edge fades, and a brightness.
        let lamps = [
            (Vec3::new(-0.4, 0.65, 0.65).normalize(), [0.9, 0.94], 5.0),
            (Vec3::new(0.9, 0.2, 0.4).normalize(), [0.9, 0.95], 2.2),
            (Vec3::new(-0.2, 0.45, -0.85).normalize(), [0.93, 0.96], 4.0),
        ];
        let fade = |[from, to]: [f32; 2], value: f32| {
            let share = ((value - from) / (to - from)).clamp(0.0, 1.0);
            share * share * (3.0 - 2.0 * share)
        };
        let room = Panorama::from_fn(WIDTH, |direction| {
            let walls = 0.2 + 0.26 * fade([-0.3, 0.1], direction.y) + 0.1 * direction.z.max(0.0);
            let lit: f32 = lamps.iter().map(|&(at, edge, power)| power * fade(edge, at.dot(direction))).sum();
            Vec3::splat(walls + lit)
        });
        Self::from_panorama(&room, is_shown)
    }

    fn from_panorama(source: &Panorama, is_shown: bool) -> Self {
        let halve = |above: &Panorama| (above.width() > 8).then(|| above.resized(above.width() / 2));
        let pyramid: Vec<Panorama> = core::iter::successors(Some(source.resized(WIDTH)), halve).collect();
        let blurred = Vec::from_iter((1..=LAST_LEVEL).map(|level| {
            let roughness = 1.0 - libm::sqrtf(1.0 - level as f32 / LAST_LEVEL as f32);
            Panorama::reflected(&pyramid, WIDTH >> level, roughness, 3 << (level + 1))
        }));
        Self {
            intensity: 1.0,
            rotation: 0.0,
            reflections: LightMap::new(&pyramid[0], &blurred),
            background: is_shown.then(|| LightMap::new(source, &[])),
            irradiance: irradiance(&pyramid[3]),
        }
    }
}

impl LightMap {
    fn new(first: &Panorama, smaller: &[Panorama]) -> Self {
        let peak = first.pixels().iter().map(|light| light.max_element()).fold(1e-6, f32::max).min(GREATEST_PEAK);
        let encode = |light: &Vec3| {
            let root = (*light / peak).min(Vec3::ONE).map(libm::sqrtf);
            let alpha = ((root.max_element() * 255.0) as u8).saturating_add(1);
            let bytes = root * (255.0 * 255.0 / f32::from(alpha)) + 0.5;
            [bytes.x as u8, bytes.y as u8, bytes.z as u8, alpha]
        };
        let levels = core::iter::once(first).chain(smaller).map(|level| level.pixels().iter().map(encode).collect());
        let size = first.size().map(|side| side as u32);
        Self { texture: Arc::new(Texture::from_levels(size, &levels.collect::<Vec<_>>())), peak }
    }
}

/// The spherical harmonics of the first three bands, without their constants. `shaders/pbr.hlsl` has the same.
fn harmonics(Vec3 { x, y, z }: Vec3) -> [f32; 9] {
    [1.0, x, y, z, x * y, y * z, z * x, 3.0 * y * y - 1.0, x * x - z * z]
}

/// After Ramamoorthi and Hanrahan, "An Efficient Representation for Irradiance Environment Maps".
fn irradiance(panorama: &Panorama) -> [Vec4; 9] {
    // Each harmonic's constant squared, times its band's share of a cosine lobe, times 4 pi.
    const WEIGHTS: [f32; 9] = [1.0, 2.0, 2.0, 2.0, 3.75, 3.75, 3.75, 0.3125, 0.9375];
    let mut sums = [Vec4::ZERO; 9];
    let texel_share = PI / 2.0 / panorama.pixels().len() as f32;
    for (direction, light) in Panorama::directions(panorama.width()).zip(panorama.pixels()) {
        let share = texel_share * libm::sqrtf(1.0 - direction.y * direction.y);
        for ((sum, harmonic), weight) in sums.iter_mut().zip(harmonics(direction)).zip(WEIGHTS) {
            *sum += light.extend(0.0) * (harmonic * weight * share);
        }
    }
    sums
}
