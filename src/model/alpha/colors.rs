//! Mip levels to which clear texels lend no colour, by pull-push: each level is a mean weighted by alpha, and then the
//! clear texels of each are filled in from around and above them.

use glam::Vec4;

use super::{Color, level_size};
use crate::model::mips::box_weights;
use crate::model::srgb;

/// Every level, from `pixels` on. With a cutoff, a texel counts wholly or not at all, so the alpha of the later levels
/// is the share that passes. With `tables`, colour is averaged in linear light.
pub(super) fn levels(
    size: [u32; 2],
    pixels: Vec<Color>,
    tables: Option<&srgb::Tables>,
    cutoff: Option<u8>,
) -> Vec<Vec<Color>> {
    let plain: [f32; 256] = std::array::from_fn(|byte| byte as f32 / 255.0);
    let lights = tables.map_or(&plain, srgb::Tables::floats);
    let weights = cutoff.map_or(plain, |cutoff| std::array::from_fn(|alpha| f32::from(alpha >= cutoff.into())));
    let premultiply = |texel: Color| {
        let [red, green, blue, alpha] = texel.map(usize::from);
        Vec4::new(lights[red], lights[green], lights[blue], 1.0) * weights[alpha]
    };
    let mut levels = vec![pixels];
    let mut sums = Vec::new();
    for above in 0..size[0].max(size[1]).ilog2() as usize {
        sums = match above {
            0 => halve(level_size(size, 0), &levels[0], premultiply),
            _ => halve(level_size(size, above), &sums, |sum| sum),
        };
        levels.push(sums.iter().map(|&sum| straighten(sum, tables)).collect());
    }
    for level in (1..levels.len()).rev() {
        let (finer, coarser) = levels.split_at_mut(level);
        fill_clear_texels(level_size(size, level - 1), &mut finer[level - 1], &coarser[0]);
    }
    levels
}

/// The box filter of [`crate::model::mips`], in floats, where faint texels keep their colour.
fn halve<T: Copy>([width, height]: [usize; 2], texels: &[T], value: impl Fn(T) -> Vec4) -> Vec<Vec4> {
    let columns = Vec::from_iter((0..(width as u32 / 2).max(1)).map(|x| box_weights(width as u32, x)));
    let mut halved = vec![Vec4::ZERO; columns.len() * (height / 2).max(1)];
    let mut sums = vec![Vec4::ZERO; width + 2];
    for (y, means) in halved.chunks_exact_mut(columns.len()).enumerate() {
        sums.fill(Vec4::ZERO);
        let rows = texels[2 * y * width..].chunks_exact(width).zip(box_weights(height as u32, y as u32));
        for (row, weight) in rows.filter(|&(_, weight)| weight > 0.0) {
            sums.iter_mut().zip(row).for_each(|(sum, &texel)| *sum += value(texel) * weight);
        }
        for ((mean, sums), weights) in means.iter_mut().zip(sums.windows(3).step_by(2)).zip(&columns) {
            *mean = sums[0] * weights[0] + sums[1] * weights[1] + sums[2] * weights[2];
        }
    }
    halved
}

fn straighten(sum: Vec4, tables: Option<&srgb::Tables>) -> Color {
    let byte = |value: f32| (value * 255.0 + 0.5) as u8;
    let encode =
        |light: f32| tables.map_or_else(|| byte(light), |tables| tables.encode((light * 65535.0 + 0.5) as u16));
    let color = sum * (1.0 / sum.w.max(f32::MIN_POSITIVE));
    [encode(color.x), encode(color.y), encode(color.z), byte(sum.w)]
}

/// Gives each the mean colour of its neighbours, or if they are clear too, that of the next level.
fn fill_clear_texels([width, height]: [usize; 2], texels: &mut [Color], next: &[Color]) {
    let next_width = (width / 2).max(1);
    let around = |at: usize, side: usize| at.saturating_sub(1)..(at + 2).min(side);
    // For each column, after one of padding: zero if it is clear in this row and the two beside it.
    let mut shown = vec![0; width + 2];
    for y in 0..height {
        shown.fill(0);
        for row in around(y, height).map(|y| &texels[y * width..][..width]) {
            shown[1..].iter_mut().zip(row).for_each(|(shown, texel)| *shown |= texel[3]);
        }
        let above = &next[(y / 2 * next_width).min(next.len() - next_width)..][..next_width];
        for (x, shown) in shown.windows(3).enumerate() {
            if texels[y * width + x][3] == 0 {
                let [red, green, blue, _] = match shown {
                    [0, 0, 0] => above[(x / 2).min(next_width - 1)],
                    _ => weighted_mean(around(y, height).flat_map(|y| &texels[y * width..][around(x, width)])),
                };
                texels[y * width + x] = [red, green, blue, 0];
            }
        }
    }
}

fn weighted_mean<'a>(texels: impl Iterator<Item = &'a Color>) -> Color {
    let mut sums = [0; 4];
    for &[red, green, blue, alpha] in texels {
        sums.iter_mut().zip([red, green, blue, 1]).for_each(|(sum, value)| *sum += u32::from(value) * u32::from(alpha));
    }
    sums.map(|sum| ((sum + sums[3] / 2) / sums[3].max(1)) as u8)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_texel_of_any_level_has_the_colour_of_a_clear_one() {
        let mut random = fastrand::Rng::with_seed(1);
        for size @ [width, height] in [[64, 64], [37, 101], [1, 9], [300, 1], [2, 3]] {
            let mut pixels = vec![[255, 0, 255, 0]; (width * height) as usize];
            (0..3).for_each(|_| pixels[random.usize(..(width * height) as usize)] = [10, 200, 90, random.u8(1..)]);
            for tables in [None, Some(srgb::Tables::get())] {
                let levels = levels(size, pixels.clone(), tables, None);
                assert_eq!(levels.last().map(Vec::len), Some(1));
                assert!(levels.iter().flatten().all(|texel| texel[..3] == [10, 200, 90]), "{size:?}");
            }
        }
    }
}
