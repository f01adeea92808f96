//! LDR-FLIP: Andersson et al., "FLIP: A Difference Evaluator for Alternating Images", 2020.
//!
//! Every filter is separable and short, so the pictures are taken a tile at a time, which stays in the cache. A tile
//! that is the same in both has no error, and is skipped. The loops are plain ones that the compiler vectorises, with
//! no operation whose result depends on the machine.

use std::f32::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E, PI};

use fearless_simd::dispatch;
use fearless_simd::prelude::*;
use glam::{Mat3, Vec3};
use rayon::prelude::*;

use crate::model::{Picture, srgb};

const PIXELS_PER_DEGREE: f32 = 67.0;
/// The reach of the widest filter, in pixels.
const MARGIN: usize = 10;
const TILE: [usize; 2] = [128, 64];
/// The length of a row that has its margins.
const PITCH: usize = TILE[0] + 2 * MARGIN;
const AREA: usize = TILE[0] * TILE[1];
/// How many values a filter works out together.
const STRIP: usize = 64;

/// From linear RGB to XYZ, with white at (1, 1, 1).
const XYZ_FROM_RGB: Mat3 = Mat3::from_cols_array(&[
    0.433_890_6,
    0.212_636_8,
    0.017_750_04,
    0.376_234_9,
    0.715_183,
    0.109_447_6,
    0.189_874_5,
    0.072_180_2,
    0.872_802_3,
]);

/// Weights from `-MARGIN` to `MARGIN`, less those at both ends that are too small to matter.
struct Filter(Vec<f32>);

struct Filters {
    /// The eye's blur of luminance, of red against green, and the two parts of that of blue against yellow.
    blurs: [Filter; 4],
    /// A Gaussian and its first and second derivatives, which find edges and points.
    features: [Filter; 3],
    linear: [f32; 256],
    rgb_from_xyz: Mat3,
    /// The colour distance from green to blue, which no other pair passes.
    farthest: f32,
}

/// One picture's tile at each step.
struct Planes {
    /// Y, X - Y and Y - Z, with margins.
    opponents: [Vec<f32>; 3],
    filtered_across: Vec<f32>,
    /// Those blurred, the last in two parts.
    blurred: [Vec<f32>; 4],
    /// Edges across and down, then points across and down.
    features: [Vec<f32>; 4],
    /// L*a*b* with Hunt's adjustment.
    lab: [Vec<f32>; 3],
}

/// The pictures must have one size. FLIP knows no alpha, so those that have any are composited over black and over
/// white, and the worse counts: no change of alpha is hidden on both.
pub(super) fn mean_error(a: &Picture, b: &Picture) -> f64 {
    if is_opaque(a) && is_opaque(b) {
        return opaque_mean_error(a, b);
    }
    let error_over = |backdrop| opaque_mean_error(&composite(a, backdrop), &composite(b, backdrop));
    error_over(0).max(error_over(u8::MAX))
}

fn is_opaque(picture: &Picture) -> bool {
    let all_bits = |pixels: &[[u8; 4]]| pixels.iter().fold(u32::MAX, |bits, &pixel| bits & u32::from_le_bytes(pixel));
    picture.pixels().par_chunks(AREA).all(|pixels| all_bits(pixels) >> 24 == 255)
}

/// Over a grey, mixing sRGB values as image viewers do.
fn composite(picture: &Picture, backdrop: u8) -> Picture {
    let mut flat = picture.clone();
    flat.pixels_mut().par_iter_mut().for_each(|pixel| {
        let alpha = u16::from(pixel[3]);
        let behind = u16::from(backdrop) * (255 - alpha);
        *pixel = pixel.map(|channel| ((u16::from(channel) * alpha + behind + 127) / 255) as u8);
    });
    flat
}

fn opaque_mean_error(a: &Picture, b: &Picture) -> f64 {
    let filters = Filters::new();
    let [width, height] = a.size().map(|side| side as usize);
    let level = crate::hints::best_simd_level();
    let corners = (0..height).step_by(TILE[1]).flat_map(|y| (0..width).step_by(TILE[0]).map(move |x| [x, y]));
    let sum = |planes: &mut [Planes; 2], corner: [usize; 2]| {
        if rows(a, corner).zip(rows(b, corner)).all(|(a, b)| a == b) {
            return 0.0;
        }
        dispatch!(level, simd => tile_error(simd, &filters, planes, [a, b], corner))
    };
    // Summed in order, so that the threads cannot change the result.
    let sums: Vec<f64> =
        Vec::from_iter(corners).into_par_iter().map_init(|| [Planes::new(), Planes::new()], sum).collect();
    sums.iter().sum::<f64>() / (width * height).max(1) as f64
}

/// The rows of a tile and its margins, as far as the picture is wide. Those above and below it repeat its edge.
fn rows(picture: &Picture, [left, top]: [usize; 2]) -> impl Iterator<Item = &[[u8; 4]]> {
    let [width, height] = picture.size().map(|side| side as usize);
    (top..top + TILE[1] + 2 * MARGIN).map(move |y| {
        let row = &picture.pixels()[y.saturating_sub(MARGIN).min(height - 1) * width..];
        &row[left.saturating_sub(MARGIN)..width.min(left + TILE[0] + MARGIN)]
    })
}

#[inline(always)]
fn tile_error<S: Simd>(
    _: S,
    filters: &Filters,
    planes: &mut [Planes; 2],
    pictures: [&Picture; 2],
    corner: [usize; 2],
) -> f64 {
    for (planes, picture) in planes.iter_mut().zip(pictures) {
        planes.load(filters, picture, corner);
        planes.filter(filters);
        planes.convert_to_lab(filters);
    }
    let [a, b] = &*planes;
    let mut errors = [0.0; AREA];
    let lab = [whole(&a.lab), whole(&b.lab)];
    let features = [whole(&a.features), whole(&b.features)];
    for (at, error) in errors.iter_mut().enumerate() {
        let color = |side: usize| Vec3::new(lab[side][0][at], lab[side][1][at], lab[side][2][at]);
        let strength = |side: usize, kind: usize| length(features[side][kind][at], features[side][kind + 1][at]);
        let edge = (strength(0, 0) - strength(1, 0)).abs();
        let point = (strength(0, 2) - strength(1, 2)).abs();
        let feature = (greater(edge, point) * FRAC_1_SQRT_2).sqrt();
        *error = power(color_error(distance(color(0), color(1)) / filters.farthest), 1.0 - feature);
    }
    let [width, height] = [0, 1].map(|axis| TILE[axis].min(pictures[0].size()[axis] as usize - corner[axis]));
    let mut columns = [0.0; TILE[0]];
    for row in errors.chunks(TILE[0]).take(height) {
        columns.iter_mut().zip(row).for_each(|(column, error)| *column += error);
    }
    columns[..width].iter().copied().map(f64::from).sum()
}

/// Lets the compiler see that no index is out of range.
#[inline(always)]
fn whole<const N: usize>(planes: &[Vec<f32>; N]) -> [&[f32; AREA]; N] {
    planes.each_ref().map(|plane| &plane.as_chunks().0[0])
}

impl Planes {
    fn new() -> Self {
        let tall = TILE[1] + 2 * MARGIN;
        let plane = |_| vec![0.0; AREA];
        Self {
            opponents: std::array::from_fn(|_| vec![0.0; PITCH * tall]),
            filtered_across: vec![0.0; TILE[0] * tall],
            blurred: std::array::from_fn(plane),
            features: std::array::from_fn(plane),
            lab: std::array::from_fn(plane),
        }
    }

    #[inline(always)]
    fn load(&mut self, filters: &Filters, picture: &Picture, corner: [usize; 2]) {
        let missing = MARGIN.saturating_sub(corner[0]);
        for (number, pixels) in rows(picture, corner).enumerate() {
            let mut rgb = [[0.0; PITCH]; 3];
            for (channel, row) in rgb.iter_mut().enumerate() {
                for (value, pixel) in row[missing..].iter_mut().zip(pixels) {
                    *value = filters.linear[usize::from(pixel[channel])];
                }
                let first = row[missing];
                let last = row[missing + pixels.len() - 1];
                row[..missing].fill(first);
                row[missing + pixels.len()..].fill(last);
            }
            let [y, cx, cz] = self.opponents.each_mut().map(|plane| &mut plane.as_chunks_mut::<PITCH>().0[number]);
            for at in 0..PITCH {
                let xyz = XYZ_FROM_RGB * Vec3::new(rgb[0][at], rgb[1][at], rgb[2][at]);
                y[at] = xyz.y;
                cx[at] = xyz.x - xyz.y;
                cz[at] = xyz.y - xyz.z;
            }
        }
    }

    #[inline(always)]
    fn filter(&mut self, filters: &Filters) {
        let Self { opponents, filtered_across: across, blurred, features, .. } = self;
        for (index, (blur, blurred)) in filters.blurs.iter().zip(blurred).enumerate() {
            blur.apply(&opponents[index.min(2)], PITCH, 1, across);
            blur.apply(across, TILE[0], TILE[0], blurred);
        }
        let [smooth, derivatives @ ..] = &filters.features;
        for (kind, derivative) in derivatives.iter().enumerate() {
            derivative.apply(&opponents[0], PITCH, 1, across);
            smooth.apply(across, TILE[0], TILE[0], &mut features[2 * kind]);
        }
        smooth.apply(&opponents[0], PITCH, 1, across);
        for (kind, derivative) in derivatives.iter().enumerate() {
            derivative.apply(across, TILE[0], TILE[0], &mut features[2 * kind + 1]);
        }
    }

    #[inline(always)]
    fn convert_to_lab(&mut self, filters: &Filters) {
        let [y, cx, cz, more_cz] = whole(&self.blurred);
        let rgb_from_xyz = filters.rgb_from_xyz;
        let [l, a, b] = self.lab.each_mut().map(|plane| &mut plane.as_chunks_mut::<AREA>().0[0]);
        for at in 0..AREA {
            let rgb = rgb_from_xyz * Vec3::new(y[at] + cx[at], y[at], y[at] - (cz[at] + more_cz[at]));
            let lab = hunt_lab(Vec3::new(saturate(rgb.x), saturate(rgb.y), saturate(rgb.z)));
            l[at] = lab.x;
            a[at] = lab.y;
            b[at] = lab.z;
        }
    }
}

impl Filter {
    fn new(weights: impl IntoIterator<Item = f32>) -> Self {
        let weights = Vec::from_iter(weights);
        let faint = weights.iter().take_while(|weight| weight.abs() < 1e-6).count();
        Self(weights[faint..weights.len() - faint].to_vec())
    }

    /// Fills rows as wide as a tile from rows `pitch` long, with taps `step` apart. It uses up that axis's margins.
    #[inline(always)]
    fn apply(&self, source: &[f32], pitch: usize, step: usize, target: &mut [f32]) {
        for (number, strip) in target.as_chunks_mut::<STRIP>().0.iter_mut().enumerate() {
            let x = number * STRIP % TILE[0];
            let y = number * STRIP / TILE[0];
            let first = y * pitch + x + (MARGIN - self.0.len() / 2) * step;
            let mut sums = [0.0; STRIP];
            for (tap, weight) in self.0.iter().enumerate() {
                let values = &source[first + tap * step..][..STRIP];
                for at in 0..STRIP {
                    sums[at] += weight * values[at];
                }
            }
            *strip = sums;
        }
    }
}

impl Filters {
    fn new() -> Self {
        let offsets = |reach: usize| (0..=2 * reach).map(move |index| index as f32 - reach as f32);
        let bell = |width: f32| {
            offsets(MARGIN)
                .map(move |x| libm::expf(-(PI * x / PIXELS_PER_DEGREE * (PI * x / PIXELS_PER_DEGREE)) / width))
        };
        let blur = |width: f32, share: f32| {
            let scale = share.sqrt() / bell(width).sum::<f32>();
            Filter::new(bell(width).map(|weight| weight * scale))
        };
        let mass =
            |height: f32, width: f32| height / width.sqrt() * bell(width).sum::<f32>() * bell(width).sum::<f32>();
        let wide = mass(34.1, 0.04) / (mass(34.1, 0.04) + mass(13.5, 0.025));

        let deviation = 0.5 * 0.082 * PIXELS_PER_DEGREE;
        let feature = |shape: fn(f32) -> f32| {
            let places = offsets((3.0 * deviation).ceil() as usize).map(|x| x / deviation);
            let weights = Vec::from_iter(places.map(|x| shape(x) * libm::expf(-0.5 * x * x)));
            // The positive weights sum to 1, and the negative ones to -1.
            let total = |like: f32| weights.iter().filter(|weight| (**weight > 0.0) == (like > 0.0)).sum::<f32>().abs();
            Filter::new(weights.iter().map(|&weight| weight / total(weight)))
        };
        Self {
            blurs: [blur(0.0047, 1.0), blur(0.0053, 1.0), blur(0.04, wide), blur(0.025, 1.0 - wide)],
            features: [feature(|_| 1.0), feature(|x| -x), feature(|x| x * x - 1.0)],
            linear: std::array::from_fn(|byte| srgb::decode(byte as f32 / 255.0)),
            rgb_from_xyz: XYZ_FROM_RGB.inverse(),
            farthest: distance(hunt_lab(Vec3::Y), hunt_lab(Vec3::Z)),
        }
    }
}

#[inline(always)]
fn hunt_lab(rgb: Vec3) -> Vec3 {
    let xyz = XYZ_FROM_RGB * rgb;
    let x = lab_curve(xyz.x);
    let y = lab_curve(xyz.y);
    let z = lab_curve(xyz.z);
    let lightness = 116.0 * y - 16.0;
    Vec3::new(lightness, 5.0 * lightness * (x - y), 2.0 * lightness * (y - z))
}

#[inline(always)]
fn lab_curve(value: f32) -> f32 {
    const KNEE: f32 = 6.0 / 29.0;
    // Newton's method for one over the cube root, from a guess at its exponent.
    let mut inverse = f32::from_bits(0x54a2_32a8 - (value.to_bits() >> 16) * 0x5555);
    for _ in 0..3 {
        inverse += inverse * (1.0 - value * inverse * inverse * inverse) * (1.0 / 3.0);
    }
    if value > KNEE * KNEE * KNEE {
        value * inverse * inverse
    } else {
        value * (1.0 / (3.0 * KNEE * KNEE)) + 4.0 / 29.0
    }
}

/// HyAB, compressed.
#[inline(always)]
fn distance(a: Vec3, b: Vec3) -> f32 {
    power((a.x - b.x).abs() + length(a.y - b.y, a.z - b.z), 0.7)
}

/// Spreads the first 40% of distances over 95% of the range, since large ones all look alike.
#[inline(always)]
fn color_error(distance: f32) -> f32 {
    if distance < 0.4 { distance * (0.95 / 0.4) } else { 0.95 + (distance - 0.4) * (0.05 / 0.6) }
}

/// Adding it rounds a small number to a whole one, which the sum's low bits then hold.
const ROUNDER: f32 = 12_582_912.0;

/// To about six digits, for a base that is not negative.
#[inline(always)]
fn power(base: f32, exponent: f32) -> f32 {
    let twos = (base.to_bits() as i32 - FRAC_1_SQRT_2.to_bits() as i32) >> 23;
    let rest = f32::from_bits((base.to_bits() as i32 - (twos << 23)) as u32);
    let ratio = (rest - 1.0) / (rest + 1.0);
    let square = ratio * ratio;
    let log = twos as f32 + 2.0 * LOG2_E * ratio * (1.0 + square * (1.0 / 3.0 + square * (0.2 + square * (1.0 / 7.0))));
    let rounded = log * exponent + ROUNDER;
    let x = (log * exponent - (rounded - ROUNDER)) * LN_2;
    let series = 1.0 + x * (1.0 + x * (0.5 + x * (1.0 / 6.0 + x * (1.0 / 24.0 + x * (1.0 / 120.0)))));
    if base > 1e-30 { f32::from_bits(series.to_bits().wrapping_add(rounded.to_bits() << 23)) } else { 0.0 }
}

#[inline(always)]
fn length(x: f32, y: f32) -> f32 {
    (x * x + y * y).sqrt()
}

#[inline(always)]
fn greater(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

#[inline(always)]
fn saturate(value: f32) -> f32 {
    if value < 1.0 { greater(value, 0.0) } else { 1.0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn picture(color: impl Fn(u32, u32) -> [u32; 3]) -> Picture {
        let mut picture = Picture::new(150, 70);
        for (pixel, index) in picture.pixels_mut().iter_mut().zip(0..) {
            let [red, green, blue] = color(index % 150, index / 150).map(|channel| channel as u8);
            *pixel = [red, green, blue, 255];
        }
        picture
    }

    /// The expected values are those of NVIDIA's `flip-evaluator`.
    #[test]
    fn the_mean_is_that_of_the_reference_implementation() {
        let pattern = |x: u32, y: u32| [x * 5, y * 3, (x / 4 + y / 4) % 2 * 200];
        let black = picture(|_, _| [0; 3]);
        let plain = picture(pattern);
        let cases = [
            (picture(pattern), 0.0),
            (picture(|x, y| pattern(x + 1, y)), 0.1459),
            (picture(|x, y| if (x, y) == (127, 63) { [255; 3] } else { pattern(x, y) }), 0.0006683),
            (black, 0.9439),
        ];
        for (other, expected) in cases {
            let mean = mean_error(&plain, &other);
            assert!((mean - expected).abs() <= expected * 1e-3, "{mean} is not {expected}");
        }
    }
}
