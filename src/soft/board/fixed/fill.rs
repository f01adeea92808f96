//! The fixed-point pixel loop: a point-sampled texel times a colour. One body serves every format.

use super::COARSER;
use crate::model::format::Texels;
use crate::model::texture::{STRIP_PITCH, STRIP_WIDTH};
use crate::model::{Alpha, Material, TexelFormat, Wrap};
use crate::soft::board::Pixel;
use crate::soft::board::light::COLOR_BITS;
use crate::soft::board::pixel::channels;
use crate::soft::board::spans::Span;

/// The bits below a texel.
pub(super) const TEXEL_BITS: u32 = 16;

const FORMATS: [Option<TexelFormat>; 6] = {
    use TexelFormat::*;
    [None, Some(Palette), Some(Rgb565), Some(Rgb888), Some(Rgba8888), Some(Alpha8)]
};
const ALPHAS: [Alpha; 3] = [Alpha::Opaque, Alpha::Cutout, Alpha::Blend];

/// Draws a span over its depths and colours.
pub(super) type Loop<P> = fn(&Paint<'_>, &Span, &mut [i32], &mut [P]);

/// Red, green, blue and alpha, and then u and v in texels: each at one pixel, and its change to the right and down.
#[derive(Default)]
pub(super) struct Planes {
    pub anchor: [i32; 2],
    pub values: [[i32; 3]; 6],
}

/// What the loop needs of a material and a triangle.
pub(super) struct Paint<'a> {
    pub planes: Planes,
    pub alpha: Alpha,
    /// Each one's wrap, and what takes a uv to coarse texels.
    pub axes: [(Wrap, f32); 2],
    format: Option<TexelFormat>,
    bytes: &'a [u8],
    palette: &'a [u32; 256],
    key: u32,
    /// The last column and the last row.
    lasts: [i32; 2],
    /// From the last column of one of the texture's strips to the next one's first.
    skip: usize,
    /// In the units of a texel's alpha times a colour's.
    cutoff: i32,
}

/// What a loop may be compiled for.
#[derive(Clone, Copy)]
struct Kind {
    format: Option<TexelFormat>,
    alpha: Alpha,
    /// Whether the texture repeats both ways with sides that are powers of two, so that masks wrap it.
    tiles: bool,
}

impl<'a> Paint<'a> {
    pub fn new(material: &'a Material) -> Self {
        let (texture, [across, down]) = (material.texture.as_deref(), material.sampler.wrap);
        let ([width, height], texels) =
            (texture.map_or([1; 2], |texture| texture.size(0)), texture.map(|texture| texture.texels()));
        let scale = |side: u32| (side << (TEXEL_BITS - COARSER)) as f32;
        Self {
            planes: Planes::default(),
            alpha: material.alpha,
            axes: [(across, scale(width)), (down, scale(height))],
            format: texels.map(|texels| texels.format),
            bytes: texels.map_or(&[], |texels| texels.bytes),
            palette: texels.map_or(&Texels::NO_PALETTE, |texels| texels.palette),
            key: texels.map_or(0, |texels| texels.key),
            lasts: [width as i32 - 1, height as i32 - 1],
            skip: texture.map_or(0, |texture| (texture.sheets().strip_lengths[0] - STRIP_WIDTH) as usize),
            cutoff: (material.cutoff * (255 << COLOR_BITS) as f32) as i32,
        }
    }

    pub fn is_textured(&self) -> bool {
        self.format.is_some()
    }

    /// The loop that is compiled for just this format and alpha, if the texture tiles; else the general one.
    pub fn choose_loop<P: Pixel>(&self) -> Loop<P> {
        fn special<P: Pixel, const FORMAT: usize, const ALPHA: usize>() -> Loop<P> {
            |paint, span, depths, colors| {
                fill(Kind { format: FORMATS[FORMAT], alpha: ALPHAS[ALPHA], tiles: true }, paint, span, depths, colors);
            }
        }
        fn of_format<P: Pixel, const FORMAT: usize>() -> [Loop<P>; 3] {
            [special::<P, FORMAT, 0>(), special::<P, FORMAT, 1>(), special::<P, FORMAT, 2>()]
        }
        let tiles = |axis: usize| self.axes[axis].0 == Wrap::Repeat && (self.lasts[axis] as u32 + 1).is_power_of_two();
        let loops = match FORMATS.iter().position(|&format| format == self.format) {
            Some(0) => of_format::<P, 0>(),
            _ if !(tiles(0) && tiles(1)) => return general,
            Some(1) => of_format::<P, 1>(),
            Some(2) => of_format::<P, 2>(),
            Some(3) => of_format::<P, 3>(),
            Some(4) => of_format::<P, 4>(),
            _ => of_format::<P, 5>(),
        };
        loops[self.alpha as usize]
    }

    #[inline(always)]
    fn texel(&self, format: TexelFormat, tiles: bool, u: i32, v: i32) -> u32 {
        let place = |axis: usize, texel: i32| match self.lasts[axis] {
            last if tiles => (texel & last) as usize,
            last if texel as u32 <= last as u32 => texel as usize,
            last => wrap(texel, last + 1, self.axes[axis].0) as usize,
        };
        let (x, y) = (place(0, u >> TEXEL_BITS), place(1, v >> TEXEL_BITS));
        let texels = Texels { format, bytes: self.bytes, palette: self.palette, key: self.key };
        texels.get(x + x / STRIP_WIDTH as usize * self.skip + y * STRIP_PITCH as usize)
    }
}

#[inline(never)]
fn wrap(texel: i32, side: i32, wrap: Wrap) -> i32 {
    match wrap {
        Wrap::Repeat => texel.rem_euclid(side),
        Wrap::Clamp => texel.clamp(0, side - 1),
        Wrap::Mirror => texel.rem_euclid(2 * side).min(2 * side - 1 - texel.rem_euclid(2 * side)),
    }
}

#[inline(never)]
fn general<P: Pixel>(paint: &Paint<'_>, span: &Span, depths: &mut [i32], colors: &mut [P]) {
    fill(Kind { format: paint.format, alpha: paint.alpha, tiles: false }, paint, span, depths, colors);
}

/// A shadow map has no colours, so a cutout's go to the stack.
pub(super) fn cast_shadow<P: Pixel>(paint: &Paint<'_>, span: &Span, depths: &mut [i32], _: &mut [P]) {
    let (mut span, mut colors) = (*span, [P::default(); 16]);
    for depths in depths.chunks_mut(colors.len()) {
        general(paint, &span, depths, &mut colors);
        (span.x, span.depth) = (span.x + 16, span.depth.wrapping_add(span.depth_step.wrapping_mul(16)));
    }
}

#[inline(always)]
fn fill<P: Pixel>(kind: Kind, paint: &Paint<'_>, span: &Span, depths: &mut [i32], colors: &mut [P]) {
    let Planes { anchor, values: planes } = &paint.planes;
    let (across, down, mut depth, mut values) = (span.x - anchor[0], span.y - anchor[1], span.depth, [0; 6]);
    for (value, &[start, right, below]) in values.iter_mut().zip(planes) {
        *value = start.wrapping_add(right.wrapping_mul(across)).wrapping_add(below.wrapping_mul(down));
    }
    for (stored, color) in depths.iter_mut().zip(colors) {
        if depth > *stored {
            let texel = kind.format.map_or(u32::MAX, |format| paint.texel(format, kind.tiles, values[4], values[5]));
            let times = |channel: usize| (channels(texel)[channel] as i32).wrapping_mul(values[channel]);
            let byte = |channel: usize| (times(channel) >> COLOR_BITS).clamp(0, 255) as u32;
            match kind.alpha {
                Alpha::Cutout if times(3) < paint.cutoff => {}
                Alpha::Opaque | Alpha::Cutout => {
                    (*stored, *color) = (depth, P::pack_wide([times(0), times(1), times(2)]));
                }
                Alpha::Blend if byte(3) == 0 => {}
                Alpha::Blend => *color = P::pack(over([byte(0), byte(1), byte(2), byte(3)], color.unpack())),
            }
        }
        depth = depth.wrapping_add(span.depth_step);
        for (value, plane) in values.iter_mut().zip(planes) {
            *value = value.wrapping_add(plane[1]);
        }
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
    use crate::model::{Encoding, Texture};

    fn noise(random: &mut fastrand::Rng, format: TexelFormat) -> Arc<Texture> {
        let layout = Layout { size: [32, 8], level_count: 1, format, encoding: Encoding::Plain, is_opaque: false };
        let bytes = (0..layout.byte_count().unwrap()).map(|_| random.u8(..)).collect();
        Arc::new(Texture::packed(layout, bytes, (0..256).map(|_| random.u32(..)).collect()))
    }

    fn hold_to_the_general_loop<P: Pixel + PartialEq + core::fmt::Debug>() {
        let mut random = fastrand::Rng::with_seed(1);
        for (format, alpha) in FORMATS.into_iter().flat_map(|format| ALPHAS.map(|alpha| (format, alpha))) {
            let texture = format.map(|format| noise(&mut random, format));
            let (material, mut changed) = (Material { alpha, texture, cutoff: 0.3, ..Material::default() }, 0);
            let mut paint = Paint::new(&material);
            assert!(!core::ptr::fn_addr_eq(paint.choose_loop::<P>(), general::<P> as Loop<P>));
            for _ in 0..20 {
                for (index, plane) in paint.planes.values.iter_mut().enumerate() {
                    let (start, step) = if index < 4 { (1 << 14..3 << 15, 500) } else { (-1 << 24..1 << 24, 1 << 17) };
                    *plane = [random.i32(start), random.i32(-step..step), random.i32(-step..step)];
                }
                let span = Span { x: 2, y: random.i32(0..9), length: random.usize(1..60), depth: 500, depth_step: 9 };
                let depths = Vec::from_iter((0..span.length).map(|_| random.i32(0..1000)));
                let colors = Vec::from_iter((0..span.length).map(|_| P::pack(channels(random.u32(..)))));
                let (mut special, mut plain) = ((depths.clone(), colors.clone()), (depths, colors.clone()));
                paint.choose_loop()(&paint, &span, &mut special.0, &mut special.1);
                general(&paint, &span, &mut plain.0, &mut plain.1);
                assert_eq!(special, plain, "{format:?}, {alpha:?}");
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
