//! Mip levels that keep an alpha test's coverage, after Castaño's "Computing Alpha Mipmaps".
//!
//! Scaling a level's alpha works while the level still shows the shapes. Once the wires of a fence have blurred into an
//! even grey, any scale gives all or nothing. From there on alpha stays the share that is covered, to be dithered.

use super::{Color, level_size};
use crate::model::quasirandom;

/// How many bilinear lookups measure a level.
const SAMPLES: u32 = 2048;
/// Neighbouring texels that differ by less than this show no outline.
const LEAST_CONTRAST: u8 = 64;

/// A bilinear lookup of alpha.
struct Sample {
    alphas: [u8; 4],
    weights: [f32; 4],
}

/// Takes levels whose alpha, after the first, is the share that is covered. Scales those that can keep that share when
/// they are cut at `pivot`, and returns the number of the first that cannot.
pub(super) fn preserve(size: [u32; 2], levels: &mut [Vec<Color>], pivot: f32) -> usize {
    let last = levels.len() - 1;
    for (level, texels) in levels.iter_mut().enumerate().take(last).skip(1) {
        let samples = sample_outlines(level_size(size, level), texels);
        if is_blurred(&samples) {
            return level;
        }
        let scaled = fit(&samples, pivot);
        texels.iter_mut().for_each(|texel| texel[3] = scaled[usize::from(texel[3])]);
    }
    last
}

/// Lookups among texels that are all solid or all clear would tell nothing, so none is made there.
fn sample_outlines([width, height]: [usize; 2], texels: &[Color]) -> Vec<Sample> {
    let alphas = |[x, y]: [u16; 2]| {
        let [x, y] = [x, y].map(usize::from);
        let right = if x + 1 == width { 0 } else { x + 1 };
        let below = if y + 1 == height { 0 } else { y + 1 };
        [[x, y], [right, y], [x, below], [right, below]].map(|[x, y]| texels[y * width + x][3])
    };
    let squares = (0..height as u16).flat_map(|y| (0..width as u16).map(move |x| [x, y]));
    let squares =
        Vec::from_iter(squares.filter(|&square| !matches!(alphas(square), [0, 0, 0, 0] | [255, 255, 255, 255])));
    let samples = (0..SAMPLES).map(quasirandom::point_in_cube).filter_map(|[which, x, y]| {
        let &square = squares.get((which * squares.len() as f32) as usize)?;
        Some(Sample { alphas: alphas(square), weights: [(1.0 - x) * (1.0 - y), x * (1.0 - y), (1.0 - x) * y, x * y] })
    });
    samples.collect()
}

/// Whether most of the grey lies in even patches, and not along outlines.
fn is_blurred(samples: &[Sample]) -> bool {
    let mut all = 0;
    let mut even = 0;
    for &Sample { alphas: alphas @ [a, b, c, d], .. } in samples {
        let grey: u32 = alphas.iter().map(|&alpha| u32::from(alpha) * u32::from(255 - alpha)).sum();
        all += grey;
        even += grey * u32::from(a.max(b).max(c).max(d) - a.min(b).min(c).min(d) < LEAST_CONTRAST);
    }
    2 * even > all
}

/// Finds by bisection what each alpha must become for as many lookups to pass as their alphas add up to.
fn fit(samples: &[Sample], pivot: f32) -> [u8; 256] {
    let filtered = |sample: &Sample, table: &[u8; 256]| -> f32 {
        sample
            .alphas
            .iter()
            .zip(sample.weights)
            .map(|(&alpha, weight)| f32::from(table[usize::from(alpha)]) * weight)
            .sum()
    };
    let unchanged = scale(pivot, pivot);
    let wanted = samples.iter().map(|sample| filtered(sample, &unchanged)).sum::<f32>() / 255.0;
    let mut threshold = 127.5;
    let mut step = threshold / 2.0;
    while step > 0.4 {
        let table = scale(threshold, pivot);
        let passed = samples.iter().filter(|sample| filtered(sample, &table) >= pivot).count();
        threshold += if passed as f32 > wanted { step } else { -step };
        step /= 2.0;
    }
    scale(threshold, pivot)
}

/// Takes `threshold` to `pivot` by scaling alpha up, or else what it lacks, so that solid and clear stay as they are.
fn scale(threshold: f32, pivot: f32) -> [u8; 256] {
    std::array::from_fn(|alpha| {
        let scaled = match alpha as f32 {
            alpha if threshold <= pivot => alpha * pivot / threshold,
            alpha => 255.0 - (255.0 - alpha) * (255.0 - pivot) / (255.0 - threshold),
        };
        (scaled + 0.5) as u8
    })
}
