//! Equirectangular pictures of linear light, and their blurring into what rough surfaces reflect.

use alloc::vec;
use alloc::vec::Vec;
use core::f32::consts::{PI, TAU};

use glam::Vec3;

/// The brightest light that is taken as written. Sums of it stay finite.
const BRIGHTEST: f32 = 1e9;

pub(super) struct Panorama {
    size: [usize; 2],
    pixels: Vec<Vec3>,
}

impl Panorama {
    /// Light that is negative or NaN counts as none.
    pub fn new(size: [usize; 2], mut pixels: Vec<Vec3>) -> Self {
        for pixel in &mut pixels {
            *pixel = pixel.map(|light| if light > 0.0 { light.min(BRIGHTEST) } else { 0.0 });
        }
        Self { size, pixels }
    }

    pub fn from_fn(width: usize, light: impl Fn(Vec3) -> Vec3) -> Self {
        Self { size: [width, width / 2], pixels: Self::directions(width).map(light).collect() }
    }

    /// Of each texel of a panorama that is half as high as it is wide.
    pub fn directions(width: usize) -> impl Iterator<Item = Vec3> {
        let angle = move |index: usize| libm::sincosf((index as f32 + 0.5) / width as f32 * TAU);
        let columns: Vec<(f32, f32)> = (0..width).map(angle).collect();
        (0..width * width / 2).map(move |index| {
            let (sin, cos) = columns[index % width];
            let (radius, y) = columns[index / width];
            Vec3::new(-sin * radius, y, cos * radius)
        })
    }

    /// The share of the whole sphere that the texel in one of those directions covers.
    pub fn texel_share(width: usize, direction: Vec3) -> f32 {
        PI / (width * width) as f32 * libm::sqrtf(1.0 - direction.y * direction.y)
    }

    /// Of each texel's brightest channel. The panorama must be half as high as it is wide.
    pub fn mean_brightness(&self) -> f32 {
        let rows = Self::directions(self.width()).step_by(self.width()).zip(self.pixels.chunks(self.width()));
        let row_sum = |row: &[Vec3]| row.iter().map(|light| light.max_element()).sum::<f32>();
        rows.map(|(direction, row)| row_sum(row) * Self::texel_share(self.width(), direction)).sum()
    }

    pub fn pixels_mut(&mut self) -> &mut [Vec3] {
        &mut self.pixels
    }

    pub fn size(&self) -> [usize; 2] {
        self.size
    }

    pub fn width(&self) -> usize {
        self.size[0]
    }

    pub fn pixels(&self) -> &[Vec3] {
        &self.pixels
    }

    /// Each new texel is the mean of those under it.
    pub fn resized(&self, width: usize) -> Self {
        let size = [width, width / 2];
        let spans = |axis: usize| {
            let edge = move |index: usize| index * self.size[axis] / size[axis];
            (0..size[axis]).map(move |index| edge(index)..edge(index + 1).max(edge(index) + 1))
        };
        let columns = Vec::from_iter(spans(0));
        let mut pixels = Vec::with_capacity(size[0] * size[1]);
        for rows in spans(1) {
            pixels.extend(columns.iter().map(|columns| {
                let texels = rows.clone().flat_map(|row| &self.row(row)[columns.clone()]);
                texels.sum::<Vec3>() / (rows.len() * columns.len()) as f32
            }));
        }
        Self { size, pixels }
    }

    /// What a rough surface reflects when it is seen head on. Each level of the pyramid is half the one before.
    ///
    /// This is Křivánek and Colbert's filtered importance sampling. The texels of a row differ only by a turn about
    /// +Y, so each ray is worked out once for the whole row.
    pub fn reflected(pyramid: &[Self], width: usize, roughness: f32, ray_count: u32) -> Self {
        let rays = Vec::from_iter(ggx_rays(roughness, ray_count));
        let total: f32 = rays.iter().map(|(ray, _)| ray.z).sum();
        let mut pixels = vec![Vec3::ZERO; width * width / 2];
        for (y, row) in pixels.chunks_mut(width).enumerate() {
            let (sin, cos) = libm::sincosf((y as f32 + 0.5) / width as f32 * TAU);
            for &(ray, angle) in &rays {
                let direction = Vec3::new(ray.x, ray.y * sin + ray.z * cos, ray.z * sin - ray.y * cos);
                let is_fine_enough = |level: &&Self| TAU / level.width() as f32 <= angle;
                let source = pyramid.iter().rfind(is_fine_enough).unwrap_or(&pyramid[0]);
                let turn = libm::atan2f(direction.x, direction.z) / TAU;
                source.add_row(row, [turn, libm::acosf(direction.y.clamp(-1.0, 1.0)) / PI], ray.z / total);
            }
        }
        Self { size: [width, width / 2], pixels }
    }

    fn row(&self, y: usize) -> &[Vec3] {
        &self.pixels[y * self.width()..][..self.width()]
    }

    /// Adds the light at height `v`, shifted by a share of a turn. The width must be a power of two.
    fn add_row(&self, sums: &mut [Vec3], [turn, v]: [f32; 2], weight: f32) {
        let [width, height] = self.size;
        let y = (v * height as f32 - 0.5).clamp(0.0, height as f32 - 1.0);
        let top = self.row(y as usize);
        let bottom = self.row((y as usize + 1).min(height - 1));
        let down = y - libm::floorf(y);
        let step = width as f32 / sums.len() as f32;
        let first = (turn + 1.0) * width as f32 + step * 0.5 - 0.5;
        for (column, sum) in (0..).zip(sums) {
            let x = first + column as f32 * step;
            let left = x as usize & (width - 1);
            let right = (x as usize + 1) & (width - 1);
            let left = top[left].lerp(bottom[left], down);
            let right = top[right].lerp(bottom[right], down);
            *sum += left.lerp(right, x - (x as i32) as f32) * weight;
        }
    }
}

/// Reflections of +Z off a GGX surface that faces +Z, each with the angle of the patch of sky that it stands for.
fn ggx_rays(roughness: f32, count: u32) -> impl Iterator<Item = (Vec3, f32)> {
    const GOLDEN_ANGLE: f32 = 2.399_963;
    let alpha_squared = roughness * roughness * roughness * roughness;
    let rays = (0..count).map(move |index| {
        let share = (index as f32 + 0.5) / count as f32;
        let cos_squared = (1.0 - share) / (1.0 + (alpha_squared - 1.0) * share);
        let (sin, cos) = libm::sincosf(index as f32 * GOLDEN_ANGLE);
        let radius = 2.0 * libm::sqrtf(cos_squared * (1.0 - cos_squared));
        let spread = 1.0 + cos_squared * (alpha_squared - 1.0);
        let solid_angle = 4.0 * PI * spread * spread / (alpha_squared * count as f32);
        (Vec3::new(cos * radius, sin * radius, 2.0 * cos_squared - 1.0), 1.5 * libm::sqrtf(solid_angle))
    });
    rays.filter(|(ray, _)| ray.z > 0.0)
}
