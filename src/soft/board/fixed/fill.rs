//! The fixed-point pixel loop: a point-sampled texel times a colour. One body serves every format.

use glam::Vec2;

use crate::model::format::Texels;
use crate::model::texture::{STRIP_PITCH, STRIP_WIDTH};
use crate::model::{Alpha, Material, TexelFormat, Wrap};
use crate::soft::board::Pixel;
use crate::soft::board::light::COLOR_BITS;
use crate::soft::board::pixel::channels;
use crate::soft::board::spans::Span;
use crate::soft::board::weights::{Terms, WEIGHT_BITS};

/// Perspective is exact at every so many pixels, and values run straight between them.
const STRIDE: usize = 8;
/// The bits below a texel.
const TEXEL_BITS: u32 = 16;
/// Fewer serve for the differences between corners, so that a floor may repeat its texture thousands of times.
const COARSE_TEXEL_BITS: u32 = 12;
/// Keeps rounding from choosing between two texels when a pixel's centre lies just on their border.
const TEXEL_NUDGE: i32 = 1 << (TEXEL_BITS - 9);

const FORMATS: [Option<TexelFormat>; 6] = {
    use TexelFormat::*;
    [None, Some(Palette), Some(Rgb565), Some(Rgb888), Some(Rgba8888), Some(Alpha8)]
};
const ALPHAS: [Alpha; 3] = [Alpha::Opaque, Alpha::Cutout, Alpha::Blend];

/// Draws a span over its depths and colours.
pub(super) type Loop<P> = fn(&Paint<'_>, &Gradients, &Span, &mut [i32], &mut [P]);

/// What the loop needs of a material.
pub(super) struct Paint<'a> {
    format: Option<TexelFormat>,
    alpha: Alpha,
    texels: Texels<'a>,
    sides: [i32; 2],
    wraps: [Wrap; 2],
    /// Whether it repeats both ways with sides that are powers of two, so that a mask wraps it.
    tiles: bool,
    /// From the last column of one of the texture's strips to the next one's first.
    skip: usize,
    /// In the units of a texel's alpha times a colour's.
    cutoff: i32,
}

impl<'a> Paint<'a> {
    pub fn new(material: &'a Material) -> Self {
        let (texture, wraps) = (material.texture.as_deref(), material.sampler.wrap);
        let [width, height] = texture.map_or([1; 2], |texture| texture.size(0));
        let no_texels = Texels { format: TexelFormat::Alpha8, bytes: &[], palette: &[], key: 0 };
        Self {
            format: texture.map(|texture| texture.format()),
            alpha: material.alpha,
            texels: texture.map_or(no_texels, |texture| texture.texels()),
            sides: [width as i32, height as i32],
            wraps,
            tiles: wraps == [Wrap::Repeat; 2] && width.is_power_of_two() && height.is_power_of_two(),
            skip: texture.map_or(0, |texture| (texture.sheets().strip_lengths[0] - STRIP_WIDTH) as usize),
            cutoff: (material.cutoff * (255 << COLOR_BITS) as f32) as i32,
        }
    }

    pub fn is_textured(&self) -> bool {
        self.format.is_some()
    }

    /// The loop that is compiled for just this format and alpha.
    pub fn choose_loop<P: Pixel>(&self) -> Loop<P> {
        fn special<P: Pixel, const FORMAT: usize, const ALPHA: usize>() -> Loop<P> {
            |paint, gradients, span, depths, colors| {
                fill((FORMATS[FORMAT], ALPHAS[ALPHA]), paint, gradients, span, depths, colors)
            }
        }
        fn of_format<P: Pixel, const FORMAT: usize>() -> [Loop<P>; 3] {
            [special::<P, FORMAT, 0>(), special::<P, FORMAT, 1>(), special::<P, FORMAT, 2>()]
        }
        let loops = match FORMATS.iter().position(|&format| format == self.format) {
            Some(1) => of_format::<P, 1>(),
            Some(2) => of_format::<P, 2>(),
            Some(3) => of_format::<P, 3>(),
            Some(4) => of_format::<P, 4>(),
            Some(5) => of_format::<P, 5>(),
            _ => of_format::<P, 0>(),
        };
        loops[self.alpha as usize]
    }

    #[inline(always)]
    fn texel(&self, format: TexelFormat, u: i32, v: i32) -> u32 {
        let (x, y, [width, height]) = (u >> TEXEL_BITS, v >> TEXEL_BITS, self.sides);
        let (x, y) = match self.tiles {
            true => (x & (width - 1), y & (height - 1)),
            false => (wrap(x, width, self.wraps[0]), wrap(y, height, self.wraps[1])),
        };
        let (x, y) = (x as usize, y as usize);
        Texels { format, ..self.texels }.get(x + x / STRIP_WIDTH as usize * self.skip + y * STRIP_PITCH as usize)
    }
}

#[inline(always)]
fn wrap(texel: i32, side: i32, wrap: Wrap) -> i32 {
    #[inline(never)]
    fn from_outside(texel: i32, side: i32, wrap: Wrap) -> i32 {
        match wrap {
            Wrap::Repeat => texel.rem_euclid(side),
            Wrap::Clamp => texel.clamp(0, side - 1),
            Wrap::Mirror => texel.rem_euclid(2 * side).min(2 * side - 1 - texel.rem_euclid(2 * side)),
        }
    }
    if (texel as u32) < side as u32 { texel } else { from_outside(texel, side, wrap) }
}

/// Red, green, blue and alpha, and then u and v in texels.
type Values = [i32; 6];

/// A triangle's values at any pixel.
#[derive(Default)]
pub(super) struct Gradients {
    pub terms: Terms<i32>,
    /// Each value at the first corner, and how it differs at the other two.
    corners: [[i32; 3]; 6],
}

impl Gradients {
    #[inline(always)]
    pub fn set_colors(&mut self, [a, b, c]: [[i32; 4]; 3]) {
        // With this, the high word of a product with a weight is a colour.
        const LIFT: u32 = 32 - WEIGHT_BITS;
        for channel in 0..4 {
            self.corners[channel] = [a[channel], (b[channel] - a[channel]) << LIFT, (c[channel] - a[channel]) << LIFT];
        }
    }

    #[inline(always)]
    pub fn set_uvs(&mut self, paint: &Paint<'_>, [a, b, c]: [Vec2; 3]) {
        for axis in 0..2 {
            let (a, b, c, side) = (a[axis], b[axis], c[axis], paint.sides[axis]);
            // Whole periods change no texel, and would overflow.
            let first = if paint.wraps[axis] == Wrap::Clamp { a } else { a - (a as i32 & !1) as f32 };
            let (fine, coarse) = ((side << TEXEL_BITS) as f32, (side << COARSE_TEXEL_BITS) as f32);
            let first = ((first * fine) as i32).wrapping_add(TEXEL_NUDGE);
            self.corners[4 + axis] = [first, ((b - a) * coarse) as i32, ((c - a) * coarse) as i32];
        }
    }

    #[inline(always)]
    fn at(&self, x: i32, y: i32) -> Values {
        let ([second, third], mut values) = (self.terms.weights(x, y), [0; 6]);
        for (index, value) in values.iter_mut().enumerate() {
            let [first, to_second, to_third] = self.corners[index];
            let shift = if index < 4 { 32 } else { WEIGHT_BITS + COARSE_TEXEL_BITS - TEXEL_BITS };
            let change = i64::from(to_second) * i64::from(second) + i64::from(to_third) * i64::from(third);
            *value = first.wrapping_add((change >> shift) as i32);
        }
        values
    }
}

#[inline(always)]
fn fill<P: Pixel>(
    (format, alpha): (Option<TexelFormat>, Alpha),
    paint: &Paint<'_>,
    gradients: &Gradients,
    span: &Span,
    mut depths: &mut [i32],
    mut colors: &mut [P],
) {
    let (mut x, mut depth, mut values) = (span.x, span.depth, gradients.at(span.x, span.y));
    while let Some(last) = depths.len().checked_sub(1) {
        let (stride, mut ends, mut steps) = (last.min(STRIDE), values, [0; 6]);
        if stride > 0 {
            x += stride as i32;
            ends = gradients.at(x, span.y);
            for index in 0..6 {
                steps[index] = ends[index].wrapping_sub(values[index]) / stride as i32;
            }
        }
        let count = stride + usize::from(stride == last);
        let (Some(own_depths), Some(own_colors)) = (depths.split_off_mut(..count), colors.split_off_mut(..count))
        else {
            return;
        };
        for (stored, color) in own_depths.iter_mut().zip(own_colors) {
            if depth > *stored {
                let texel = format.map_or(u32::MAX, |format| paint.texel(format, values[4], values[5]));
                let [red, green, blue, cover] = channels(texel);
                let times = |byte: u32, index: usize| (byte as i32).wrapping_mul(values[index]);
                let byte =
                    |product: i32| (product.wrapping_add(1 << (COLOR_BITS - 1)) >> COLOR_BITS).clamp(0, 255) as u32;
                let lit = |alpha: u32| [byte(times(red, 0)), byte(times(green, 1)), byte(times(blue, 2)), alpha];
                match alpha {
                    Alpha::Cutout if times(cover, 3) < paint.cutoff => {}
                    Alpha::Opaque | Alpha::Cutout => (*stored, *color) = (depth, P::pack(lit(255))),
                    Alpha::Blend if cover == 0 => {}
                    Alpha::Blend => *color = P::pack(over(lit(byte(times(cover, 3))), color.unpack())),
                }
            }
            depth = depth.wrapping_add(span.depth_step);
            for index in 0..6 {
                values[index] = values[index].wrapping_add(steps[index]);
            }
        }
        values = ends;
    }
}

/// Lays one colour with straight alpha over another.
#[inline(always)]
fn over(source: [u32; 4], below: [u32; 4]) -> [u32; 4] {
    let (share, kept) = (source[3] * 255, below[3] * (255 - source[3]));
    let total = if below[3] == 255 { 255 * 255 } else { share + kept };
    let mix = |channel: usize| {
        (source[channel] * share + below[channel] * kept + total / 2).checked_div(total).unwrap_or(below[channel])
    };
    [mix(0), mix(1), mix(2), (total + 127) / 255]
}

#[cfg(test)]
mod tests {
    use alloc::sync::Arc;

    use super::*;
    use crate::model::packed::Layout;
    use crate::model::{Encoding, Sampler, Texture};
    use crate::soft::grid::Rect;
    use crate::soft::project::Point;

    fn noise(random: &mut fastrand::Rng, format: TexelFormat) -> Arc<Texture> {
        let size = [[32, 8], [20, 7]][random.usize(..2)];
        let layout = Layout { size, level_count: 1, format, encoding: Encoding::Plain, is_opaque: false };
        let bytes = (0..layout.byte_count().unwrap()).map(|_| random.u8(..)).collect();
        Arc::new(Texture::packed(layout, bytes, (0..256).map(|_| random.u32(..)).collect()))
    }

    fn hold_to_the_general_loop<P: Pixel + PartialEq + core::fmt::Debug>() {
        let mut random = fastrand::Rng::with_seed(1);
        for (format, alpha) in FORMATS.into_iter().flat_map(|format| ALPHAS.map(|alpha| (format, alpha))) {
            let mut changed = 0;
            for wrap in [Wrap::Repeat, Wrap::Clamp, Wrap::Mirror].repeat(8) {
                let (texture, sampler) = (
                    format.map(|format| noise(&mut random, format)),
                    Sampler { wrap: [wrap; 2], ..Sampler::default() },
                );
                let material = Material { alpha, texture, sampler, cutoff: 0.3, ..Material::default() };
                let (paint, mut gradients) = (Paint::new(&material), Gradients::default());
                let corners = [[0.0, 0.0], [3e4, 0.0], [0.0, 3e4]].map(|[x, y]| Point {
                    x,
                    y,
                    depth: 1.0,
                    inverse_w: 0.1 + random.f32(),
                });
                gradients.terms = Terms::new(corners.each_ref(), Rect::of_size([128; 2]), true).to_fixed([128.0; 2]);
                gradients.set_colors([(); 3].map(|()| [(); 4].map(|()| random.i32(..3 << 15).max(1 << 14))));
                gradients.set_uvs(&paint, [(); 3].map(|()| Vec2::new(random.f32(), random.f32()) * 6.0 - 3.0));
                let span = Span { x: 2, y: random.i32(0..40), length: random.usize(1..60), depth: 500, depth_step: 9 };
                let depths = Vec::from_iter((0..span.length).map(|_| random.i32(0..1000)));
                let colors = Vec::from_iter((0..span.length).map(|_| P::pack(channels(random.u32(..)))));
                let (mut special, mut general) = ((depths.clone(), colors.clone()), (depths, colors.clone()));
                paint.choose_loop()(&paint, &gradients, &span, &mut special.0, &mut special.1);
                fill(core::hint::black_box((format, alpha)), &paint, &gradients, &span, &mut general.0, &mut general.1);
                assert_eq!(special, general, "{format:?}, {alpha:?}, {wrap:?}");
                changed += special.1.iter().zip(&colors).filter(|(after, before)| after != before).count();
            }
            assert!(changed > 50, "{format:?}, {alpha:?} drew only {changed} pixels");
        }
    }

    #[test]
    fn each_specialised_loop_draws_what_the_general_one_does() {
        hold_to_the_general_loop::<u16>();
        hold_to_the_general_loop::<u32>();
    }
}
