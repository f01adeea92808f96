//! Light from all around, prepared for shading.
//!
//! Its textures are equirectangular, with -Z in the middle and +Y at the top. A texel's light is
//! `(rgb * (1 + BOOST * alpha^2))^2` times the map's unit. That fits a wide range into the bytes that both back ends
//! filter, and leaves alpha at 0 for all but lamps, so that a GPU's coarse filtering of it does not show.

use alloc::boxed::Box;
use alloc::sync::Arc;
use alloc::vec::Vec;

use glam::{Quat, Vec3, Vec4};
use once_cell::race::OnceBox;

use super::panorama::Panorama;
use super::{Light, LightKind, Texture, TextureError, sky};

/// The width of the sharpest reflection.
const WIDTH: usize = 512;
/// The last level, for a roughness of 1, is 16 texels wide.
const LAST_LEVEL: usize = 5;
/// `shaders/pbr.hlsl` has the same.
const BOOST: f32 = 15.0;
/// A spot that is this many times as bright as the mean is a sun.
const DIMMEST_SUN: f32 = 64.0;
/// What is left of it in the picture, in the same measure.
const SUN_REMAINDER: f32 = 8.0;
/// The cosine of the angle around its brightest texel that counts as the sun.
const SUN_REACH: f32 = 0.966;
/// A sun casts shadows if it gives this share of all the light,
const LEAST_SUN_SHARE: f32 = 0.05;
/// and this many times as much as all other such spots.
const LEAST_SUN_LEAD: f32 = 1.5;

/// Light from all around, for `pbr` surfaces, and for every lit one where there is no other light.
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
    pub(crate) sun: Sun,
    /// A coarse table of its light without the sun, in the mean of the channels.
    pub(crate) brightness: Arc<[f32]>,
    /// The mean light at the horizon.
    pub(crate) horizon: Vec3,
}

/// Light that is taken out of the picture and shone from one direction. Left in, it would make the harmonics ring and
/// rough reflections streak.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Sun {
    pub toward: Vec3,
    /// Black if there is no sun.
    pub color: Vec3,
    /// The degrees from its middle to its rim.
    pub radius: f32,
    /// Whether it outshines the rest enough to be worth a shadow map.
    is_dominant: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct LightMap {
    pub texture: Arc<Texture>,
    pub unit: f32,
}

impl Environment {
    /// Takes an equirectangular picture of linear light, in rows from the top. With `is_shown`, it can be a background.
    pub fn new(width: u32, height: u32, pixels: Vec<Vec3>, is_shown: bool) -> Result<Self, TextureError> {
        Texture::check_size(width, height, pixels.len())?;
        Ok(Self::from_panorama(&Panorama::new([width as usize, height as usize], pixels), is_shown))
    }

    /// A grey room with three soft lamps. It lights a white surface that faces +Z to about full.
    pub fn studio(is_shown: bool) -> Self {
        // Filtering it takes longer than a thumbnail does.
        static MADE: [OnceBox<Environment>; 2] = [const { OnceBox::new() }; 2];
        MADE[usize::from(is_shown)].get_or_init(|| Box::new(Self::new_studio(is_shown))).clone()
    }

    fn new_studio(is_shown: bool) -> Self {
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

    /// Its sun as a light that casts shadows, if it has one that should.
    pub(crate) fn sun_light(&self) -> Option<Light> {
        (self.sun.is_dominant && self.intensity > 0.0).then(|| Light {
            color: self.sun.color * self.intensity,
            direction: Quat::from_rotation_y(self.rotation.to_radians()) * -self.sun.toward,
            shadows: true,
            ..Light::new(LightKind::Directional)
        })
    }

    fn from_panorama(source: &Panorama, is_shown: bool) -> Self {
        let halve = |above: &Panorama| (above.width() > 8).then(|| above.resized(above.width() / 2));
        let mut sharpest = source.resized(WIDTH);
        let sun = Sun::take_from(&mut sharpest);
        // Twice the mean serves a sky and the ground below it.
        let unit = (2.0 * sharpest.mean_brightness()).max(1e-6);
        let pyramid: Vec<Panorama> = core::iter::successors(Some(sharpest), halve).collect();
        let blurred = Vec::from_iter((1..=LAST_LEVEL).map(|level| {
            let roughness = 1.0 - libm::sqrtf(1.0 - level as f32 / LAST_LEVEL as f32);
            Panorama::reflected(&pyramid, WIDTH >> level, roughness, 3 << (level + 1))
        }));
        let coarse = &pyramid[(WIDTH / sky::WIDTH).ilog2() as usize];
        Self {
            intensity: 1.0,
            rotation: 0.0,
            reflections: LightMap::new(&pyramid[0], &blurred, unit),
            background: is_shown.then(|| LightMap::new(source, &[], unit)),
            sun,
            irradiance: irradiance(coarse),
            brightness: coarse.pixels().iter().map(|light| light.element_sum() / 3.0).collect(),
            horizon: coarse.pixels()[(sky::WIDTH / 4 - 1) * sky::WIDTH..][..sky::WIDTH].iter().sum::<Vec3>()
                / sky::WIDTH as f32,
        }
    }
}

impl Sun {
    fn take_from(panorama: &mut Panorama) -> Self {
        let mean = panorama.mean_brightness();
        let width = panorama.width();
        let pixels = panorama.pixels_mut();
        let brightest = (0..pixels.len()).max_by(|&a, &b| pixels[a].max_element().total_cmp(&pixels[b].max_element()));
        let brightest = brightest.filter(|&at| pixels[at].max_element() > mean * DIMMEST_SUN);
        let Some(peak) = brightest.and_then(|at| Panorama::directions(width).nth(at)) else { return Self::default() };
        // The sphere is 4 pi, and lights are scaled by pi.
        let excess = |direction, light: Vec3| {
            let remainder = light * (mean * SUN_REMAINDER / light.max_element()).min(1.0);
            (remainder, (light - remainder) * (4.0 * Panorama::texel_share(width, direction)))
        };
        // The brightest texel of an even disc may lie on its rim.
        let near = Panorama::directions(width).zip(&*pixels).filter(|(direction, _)| direction.dot(peak) > SUN_REACH);
        let centre = near.map(|(direction, light)| direction * excess(direction, *light).1.element_sum()).sum::<Vec3>();
        let centre = centre.normalize_or(peak);
        let mut sun = Self::default();
        let mut rivals = 0.0;
        for (direction, light) in Panorama::directions(width).zip(pixels) {
            let (remainder, taken) = excess(direction, *light);
            if direction.dot(centre) > SUN_REACH {
                sun.toward += direction * taken.element_sum();
                sun.color += taken;
                *light = remainder;
            } else if light.max_element() > mean * DIMMEST_SUN {
                rivals += taken.max_element();
            }
        }
        let is_dominant = sun.color.max_element() > (4.0 * mean * LEAST_SUN_SHARE).max(rivals * LEAST_SUN_LEAD);
        // The mean of the directions in a small disc falls short of 1 by a quarter of its angle squared.
        let shortfall = 1.0 - sun.toward.length() / sun.color.element_sum().max(1e-30);
        let radius = (2.0 * libm::sqrtf(shortfall.max(0.0))).to_degrees().max(0.27);
        Self { toward: sun.toward.normalize_or(centre), radius, is_dominant, ..sun }
    }
}

impl LightMap {
    fn new(first: &Panorama, smaller: &[Panorama], unit: f32) -> Self {
        let encode = |light: &Vec3| {
            let root = (*light / unit).map(libm::sqrtf);
            let excess = root.max_element() - 1.0;
            let alpha = if excess > 0.0 { libm::ceilf(libm::sqrtf(excess / BOOST) * 255.0).min(255.0) } else { 0.0 };
            let bytes = root * (255.0 / (1.0 + BOOST * (alpha / 255.0) * (alpha / 255.0))) + 0.5;
            [bytes.x as u8, bytes.y as u8, bytes.z as u8, alpha as u8]
        };
        let levels = core::iter::once(first).chain(smaller).map(|level| level.pixels().iter().map(encode).collect());
        let size = first.size().map(|side| side as u32);
        Self { texture: Arc::new(Texture::from_levels(size, &levels.collect::<Vec<_>>())), unit }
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
    for (direction, light) in Panorama::directions(panorama.width()).zip(panorama.pixels()) {
        let share = Panorama::texel_share(panorama.width(), direction);
        for ((sum, harmonic), weight) in sums.iter_mut().zip(harmonics(direction)).zip(WEIGHTS) {
            *sum += light.extend(0.0) * (harmonic * weight * share);
        }
    }
    sums
}
