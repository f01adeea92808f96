//! The fixed-point pixel loop: a point-sampled texel times a colour. One body serves every format.

use super::vertices::{ALPHA, U, V, VALUES};
use crate::model::format::{Texels, over};
use crate::model::texture::{STRIP_PITCH, STRIP_WIDTH};
use crate::model::{Alpha, Material, TexelFormat, Wrap};
use crate::soft::board::Pixel;
use crate::soft::board::painter::Strip;
use crate::soft::board::pixel::channels;
use crate::soft::board::spans::{Plane, Span};

/// The bits below the point of a colour, and below a texel.
pub(super) const COLOR_BITS: u32 = 16;
pub(super) const TEXEL_BITS: u32 = 16;

const FORMATS: [Option<TexelFormat>; 6] = {
    use TexelFormat::*;
    [None, Some(Palette), Some(Rgb565), Some(Rgb888), Some(Rgba8888), Some(Alpha8)]
};
const ALPHAS: [Alpha; 3] = [Alpha::Opaque, Alpha::Cutout, Alpha::Blend];

/// Draws some spans of a triangle.
pub(super) type Loop<P> = fn(&Paint<'_>, &[Span], &mut Strip<'_, P>);

/// What the loop needs of a material and a triangle.
pub(super) struct Paint<'a> {
    pub planes: [Plane; VALUES],
    pub depth: Plane,
    pub alpha: Alpha,
    wraps: [Wrap; 2],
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
        let (texture, wraps) = (material.texture.as_deref(), material.sampler.wrap);
        let ([width, height], texels) =
            (texture.map_or([1; 2], |texture| texture.size(0)), texture.map(|texture| texture.texels()));
        Self {
            planes: Default::default(),
            depth: Plane::default(),
            alpha: material.alpha,
            wraps,
            format: texels.map(|texels| texels.format),
            bytes: texels.map_or(&[], |texels| texels.bytes),
            palette: texels.map_or(&Texels::NO_PALETTE, |texels| texels.palette),
            key: texels.map_or(0, |texels| texels.key),
            lasts: [width as i32 - 1, height as i32 - 1],
            skip: texture.map_or(0, |texture| (texture.sheets().strip_lengths[0] - STRIP_WIDTH) as usize),
            cutoff: (material.cutoff * (255 << COLOR_BITS) as f32) as i32,
        }
    }

    /// The loop that is compiled for just this format and alpha, if the texture tiles; else the general one.
    pub fn choose_loop<P: Pixel>(&self) -> Loop<P> {
        fn special<P: Pixel, const FORMAT: usize, const MODE: usize>() -> Loop<P> {
            |paint, spans, strip| {
                fill(Kind { format: FORMATS[FORMAT], alpha: ALPHAS[MODE], tiles: true }, paint, spans, strip);
            }
        }
        fn of_format<P: Pixel, const FORMAT: usize>() -> [Loop<P>; 3] {
            [special::<P, FORMAT, 0>(), special::<P, FORMAT, 1>(), special::<P, FORMAT, 2>()]
        }
        let tiles = |axis: usize| self.wraps[axis] == Wrap::Repeat && (self.lasts[axis] as u32 + 1).is_power_of_two();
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
            last => wrap(texel, last + 1, self.wraps[axis]) as usize,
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
fn general<P: Pixel>(paint: &Paint<'_>, spans: &[Span], strip: &mut Strip<'_, P>) {
    fill(Kind { format: paint.format, alpha: paint.alpha, tiles: false }, paint, spans, strip);
}

/// Draws a cutout into a shadow map, which has no colours.
pub(super) fn cast_shadow<P: Pixel>(paint: &Paint<'_>, spans: &[Span], strip: &mut Strip<'_, P>) {
    let kind = Kind { format: paint.format, alpha: Alpha::Cutout, tiles: false };
    for span in spans {
        for (stored, x) in strip.depths[strip.rows.range(span)].iter_mut().zip(span.x..) {
            let values = paint.planes.map(|plane| plane.at(x, span.y));
            pixel(kind, paint, (paint.depth.at(x, span.y), &values), stored, &mut P::default());
        }
    }
}

#[inline(always)]
fn fill<P: Pixel>(kind: Kind, paint: &Paint<'_>, spans: &[Span], strip: &mut Strip<'_, P>) {
    for span @ &Span { x, y, .. } in spans {
        // Most triangles have a span or two, for which the compiler would otherwise copy all the planes to the stack.
        let (range, planes) = (strip.rows.range(span), core::hint::black_box(paint));
        let (Some(depths), Some(colors)) = (strip.depths.get_mut(range.clone()), strip.colors.get_mut(range)) else {
            return;
        };
        let mut pixels = depths.iter_mut().zip(colors);
        let Some((mut stored, mut color)) = pixels.next() else { return };
        let [red, green, blue, alpha, u, v] = &planes.planes;
        let mut values = [red.at(x, y), green.at(x, y), blue.at(x, y), alpha.at(x, y), u.at(x, y), v.at(x, y)];
        let mut depth = planes.depth.at(x, y);
        loop {
            pixel(kind, paint, (depth, &values), stored, color);
            let Some(next) = pixels.next() else { break };
            (stored, color) = next;
            depth = depth.wrapping_add(paint.depth.right);
            for (value, plane) in values.iter_mut().zip(&paint.planes) {
                *value = value.wrapping_add(plane.right);
            }
        }
    }
}

#[inline(always)]
fn pixel<P: Pixel>(
    kind: Kind,
    paint: &Paint<'_>,
    (depth, values): (i32, &[i32; VALUES]),
    stored: &mut i32,
    color: &mut P,
) {
    if depth > *stored {
        let texel = match kind.format {
            Some(format) => paint.texel(format, kind.tiles, values[U], values[V]),
            None => u32::MAX,
        };
        let times = |channel: usize| (channels(texel)[channel] as i32).wrapping_mul(values[channel]);
        let byte = |channel: usize| (times(channel) >> COLOR_BITS).clamp(0, 255) as u32;
        match kind.alpha {
            Alpha::Cutout if times(ALPHA) < paint.cutoff => {}
            Alpha::Opaque | Alpha::Cutout => (*stored, *color) = (depth, P::pack_wide([times(0), times(1), times(2)])),
            Alpha::Blend if byte(ALPHA) == 0 => {}
            Alpha::Blend => *color = P::pack(over([byte(0), byte(1), byte(2), byte(ALPHA)], color.unpack())),
        }
    }
}

#[cfg(test)]
mod tests {
    use alloc::sync::Arc;

    use super::*;
    use crate::model::packed::Layout;
    use crate::model::{Encoding, Texture};
    use crate::soft::grid::Rect;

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
                for (index, plane) in paint.planes.iter_mut().enumerate() {
                    let (start, step) = if index < U { (1 << 14..3 << 15, 500) } else { (-1 << 24..1 << 24, 1 << 17) };
                    *plane = Plane {
                        start: random.i32(start),
                        right: random.i32(-step..step),
                        down: random.i32(-step..step),
                    };
                }
                paint.depth = Plane { start: 400, right: 9, down: 5 };
                let spans = [0, 1].map(|y| Span { x: random.i32(0..4), y, length: random.usize(1..60) });
                let depths = Vec::from_iter((0..128).map(|_| random.i32(0..1000)));
                let colors = Vec::from_iter((0..128).map(|_| P::pack(channels(random.u32(..)))));
                let [special, plain] = [paint.choose_loop(), general as Loop<P>].map(|fill| {
                    let (mut depths, mut colors) = (depths.clone(), colors.clone());
                    fill(&paint, &spans, &mut Strip::new(Rect::of_size([64, 2]), 64, &mut depths, &mut colors));
                    (depths, colors)
                });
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
