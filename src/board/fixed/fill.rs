//! The fixed-point pixel loop: a point-sampled texel times a colour. One body serves every format.

use glam::Vec3;

use super::linear::Linear;
use super::shadows::Shadowed;
use crate::board::Pixel;
use crate::board::pixel::channels;
use crate::board::spans::Spans;
use crate::board::strip::Strip;
use crate::board::triangle::Plane;
use crate::model::format::{Texels, over};
use crate::model::texture::{STRIP_PITCH, STRIP_WIDTH};
use crate::model::{Alpha, Material, TexelFormat, Wrap};

/// The values that a vertex has.
pub(super) const ALPHA: usize = 0;
pub(super) const COLORS: [usize; 3] = [1, 2, 3];
pub(super) const U: usize = 4;
pub(super) const V: usize = 5;
pub(super) const VALUES: usize = 6;

/// The bits below the point of a colour, and below a texel.
pub(super) const COLOR_BITS: u32 = 16;
pub(super) const TEXEL_BITS: u32 = 16;

const FORMATS: [Option<TexelFormat>; 6] = {
    use TexelFormat::*;
    [None, Some(Palette), Some(Rgb565), Some(Rgb888), Some(Rgba8888), Some(Alpha8)]
};
const ALPHAS: [Alpha; 3] = [Alpha::Opaque, Alpha::Cutout, Alpha::Blend];

/// Draws some pixels of a triangle.
pub(super) type Loop<P> = fn(&mut SpanShading<'_>, &Spans<'_>, &mut Strip<'_, P>);

/// What the loop needs of a material and a triangle.
#[repr(C)]
#[derive(Clone)]
pub(super) struct SpanShading<'a> {
    /// Counted from the spans' top left. The loop moves them down with it.
    pub planes: [Plane; VALUES],
    pub depth: Plane,
    /// The last column and the last row.
    lasts: [i32; 2],
    /// From the last column of one of the texture's strips to the next one's first.
    skip: usize,
    bytes: &'a [u8],
    palette: &'a [u32; 256],
    key: u32,
    /// In the units of a texel's alpha times a colour's.
    cutoff: i32,
    format: Option<TexelFormat>,
    pub alpha: Alpha,
    wraps: [Wrap; 2],
    linear: Option<Linear>,
}

/// What a loop may be compiled for.
#[derive(Clone, Copy)]
struct Kind {
    format: Option<TexelFormat>,
    alpha: Alpha,
    /// Whether the texture repeats both ways with sides that are powers of two, so that masks wrap it.
    tiles: bool,
    may_be_linear: bool,
}

impl<'a> SpanShading<'a> {
    pub fn new(material: &'a Material, linear: Option<Linear>) -> Self {
        let texture = material.texture.as_deref();
        let wraps = material.sampler.wrap;
        let [width, height] = texture.map_or([1; 2], |texture| texture.size(0));
        let texels = texture.map(|texture| texture.texels());
        Self {
            planes: Default::default(),
            depth: Plane::default(),
            alpha: if material.alpha == Alpha::Cutout && material.cutoff <= 0.0 {
                Alpha::Opaque
            } else {
                material.alpha
            },
            wraps,
            linear,
            format: texels.map(|texels| texels.format),
            bytes: texels.map_or(&[], |texels| texels.bytes),
            palette: texels.map_or(&Texels::NO_PALETTE, |texels| texels.palette),
            key: texels.map_or(0, |texels| texels.key),
            lasts: [width as i32 - 1, height as i32 - 1],
            skip: texture.map_or(0, |texture| (texture.sheets().strip_lengths[0] - STRIP_WIDTH) as usize),
            cutoff: (material.cutoff * (255 << COLOR_BITS) as f32) as i32,
        }
    }

    /// What a colour must be multiplied by, so that the loop can round it to a pixel's levels with a shift.
    pub fn color_scale<P: Pixel>(&self) -> Vec3 {
        const fn scale(bits: u32) -> f32 {
            (256 - (256 >> bits)) as f32 / 255.0
        }
        match self.alpha == Alpha::Blend || self.linear.is_some() {
            true => Vec3::ONE,
            false => const { Vec3::new(scale(P::BITS[0]), scale(P::BITS[1]), scale(P::BITS[2])) },
        }
    }

    /// The loop that is compiled for just this format and alpha, if the texture tiles in display colour; else the general one.
    pub fn choose_loop<P: Pixel>(&self) -> Loop<P> {
        fn special<P: Pixel, const FORMAT: usize, const MODE: usize>() -> Loop<P> {
            |shading, spans, strip| {
                let kind = Kind { format: FORMATS[FORMAT], alpha: ALPHAS[MODE], tiles: true, may_be_linear: false };
                fill(kind, shading, None, spans, strip);
            }
        }
        fn of_format<P: Pixel, const FORMAT: usize>() -> [Loop<P>; 3] {
            [special::<P, FORMAT, 0>(), special::<P, FORMAT, 1>(), special::<P, FORMAT, 2>()]
        }
        let tiles = |axis: usize| self.wraps[axis] == Wrap::Repeat && (self.lasts[axis] as u32 + 1).is_power_of_two();
        let loops = match FORMATS.iter().position(|&format| format == self.format) {
            _ if self.linear.is_some() => return general,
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
    fn move_down(&mut self, Kind { format, alpha, .. }: Kind) {
        let step = |plane: &mut Plane| plane.start = plane.start.wrapping_add(plane.down);
        let values = usize::from(alpha == Alpha::Opaque)..if format.is_some() { VALUES } else { U };
        self.planes[values].iter_mut().for_each(step);
        step(&mut self.depth);
    }

    fn general_kind(&self) -> Kind {
        Kind { format: self.format, alpha: self.alpha, tiles: false, may_be_linear: true }
    }

    #[inline(always)]
    fn texel(&self, Kind { format, tiles, .. }: Kind, u: i32, v: i32) -> u32 {
        let Some(format) = format else { return u32::MAX };
        let place = |axis: usize, texel: i32| match self.lasts[axis] {
            last if tiles => (texel & last) as usize,
            last if texel as u32 <= last as u32 => texel as usize,
            last => wrap(texel, last + 1, self.wraps[axis]) as usize,
        };
        let x = place(0, u >> TEXEL_BITS);
        let y = place(1, v >> TEXEL_BITS);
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
fn general<P: Pixel>(shading: &mut SpanShading<'_>, spans: &Spans<'_>, strip: &mut Strip<'_, P>) {
    fill(shading.general_kind(), shading, None, spans, strip);
}

/// Draws a cutout into a shadow map, which has no colours.
pub(super) fn cast_shadow<P: Pixel>(shading: &mut SpanShading<'_>, spans: &Spans<'_>, strip: &mut Strip<'_, P>) {
    for (&[first, past], y) in spans.rows.iter().zip(spans.top..) {
        let depths = &mut strip.depths[strip.rows.index(spans.left, y)..];
        let kind = Kind { may_be_linear: false, ..shading.general_kind() };
        for column in first..past {
            let depth = shading.depth.at(column);
            pixel(kind, shading, None, (column, depth), &mut depths[column as usize], &mut P::default());
        }
        shading.move_down(kind);
    }
}

/// Works out the light for each pixel.
#[inline(never)]
pub(super) fn in_shadows<P: Pixel>(
    shading: &mut SpanShading<'_>,
    shadowed: &Shadowed<'_>,
    spans: &Spans<'_>,
    strip: &mut Strip<'_, P>,
) {
    fill(shading.general_kind(), shading, Some(shadowed), spans, strip);
}

/// Most spans have a pixel or two, and a core has too few registers to step all the values. So each is read from its
/// plane, and only when it is needed.
#[inline(always)]
fn fill<P: Pixel>(
    kind: Kind,
    shading: &mut SpanShading<'_>,
    shadowed: Option<&Shadowed<'_>>,
    spans: &Spans<'_>,
    strip: &mut Strip<'_, P>,
) {
    // The compiler would otherwise copy all of these to the stack for each triangle.
    let shading = core::hint::black_box(shading);
    let mut start = strip.rows.index(spans.left, spans.top);
    let pitch = strip.rows.pitch;
    let Some(colors) = strip.colors.get_mut(..strip.depths.len()) else { return };
    let mut rows = spans.rows.iter().zip(spans.top..);
    let Some(mut row) = rows.next() else { return };
    loop {
        let (&[first, past], y) = row;
        if first < past {
            let Some(depths) = strip.depths.get_mut(start..start + past as usize) else { return };
            let colors = &mut colors[start..start + past as usize];
            let mut depth = shading.depth.at(first);
            for column in first as usize..past as usize {
                let shadowed = shadowed.map(|shadowed| (shadowed, [spans.left + column as i32, y]));
                pixel(kind, shading, shadowed, (column as i32, depth), &mut depths[column], &mut colors[column]);
                depth = depth.wrapping_add(shading.depth.right);
            }
        }
        let Some(next) = rows.next() else { return };
        row = next;
        start += pitch;
        shading.move_down(kind);
    }
}

#[inline(always)]
fn pixel<P: Pixel>(
    kind: Kind,
    shading: &SpanShading<'_>,
    shadowed: Option<(&Shadowed<'_>, [i32; 2])>,
    (column, depth): (i32, i32),
    stored: &mut i32,
    color: &mut P,
) {
    let value = |index: usize| shading.planes[index].at(column);
    if depth <= *stored {
        return;
    }
    let texel = channels(shading.texel(kind, value(U), value(V)));
    let alpha = || (texel[3] as i32).wrapping_mul(value(ALPHA));
    if kind.alpha != Alpha::Opaque && texel[3] == 0 || kind.alpha == Alpha::Cutout && alpha() < shading.cutoff {
        return;
    }
    let colors = [value(COLORS[0]), value(COLORS[1]), value(COLORS[2])];
    let colors = if let Some((shadowed, [x, y])) = shadowed { shadowed.light(colors, x, y) } else { colors };
    let level = |channel: usize, bits: u32| round((texel[channel] as i32).wrapping_mul(colors[channel]), bits);
    let linear = shading.linear.as_ref().filter(|_| kind.may_be_linear);
    if kind.alpha != Alpha::Blend {
        *stored = depth;
        *color = match linear {
            None => P::from_levels([level(0, P::BITS[0]), level(1, P::BITS[1]), level(2, P::BITS[2])]),
            Some(linear) => P::pack(linear.shade(texel, colors, 255, [0; 4])),
        };
    } else if let alpha @ 1.. = round(alpha(), 8) {
        *color = P::pack(match linear {
            None => over([level(0, 8), level(1, 8), level(2, 8), alpha], color.unpack()),
            Some(linear) => linear.shade(texel, colors, alpha, color.unpack()),
        });
    }
}

/// The nearest level of so many bits to a byte times a colour.
#[inline(always)]
fn round(product: i32, bits: u32) -> u32 {
    let shift = COLOR_BITS + 8 - bits;
    (product.wrapping_add(1 << (shift - 1)) >> shift).clamp(0, (1 << bits) - 1) as u32
}

#[cfg(test)]
mod tests {
    use alloc::sync::Arc;

    use super::*;
    use crate::model::packed::Layout;
    use crate::model::{Encoding, Texture};
    use crate::soft::bin::grid::Rect;

    fn noise(random: &mut fastrand::Rng, format: TexelFormat) -> Arc<Texture> {
        let layout = Layout { size: [32, 8], level_count: 1, format, encoding: Encoding::Plain, is_opaque: false };
        let bytes = (0..layout.byte_count().unwrap()).map(|_| random.u8(..)).collect();
        Arc::new(Texture::packed(layout, bytes, (0..256).map(|_| random.u32(..)).collect()))
    }

    fn hold_to_the_general_loop<P: Pixel + PartialEq + core::fmt::Debug>() {
        let mut random = fastrand::Rng::with_seed(1);
        for (format, alpha) in FORMATS.into_iter().flat_map(|format| ALPHAS.map(|alpha| (format, alpha))) {
            let texture = format.map(|format| noise(&mut random, format));
            let material = Material { alpha, texture, cutoff: 0.3, ..Material::default() };
            let mut changed = 0;
            let mut shading = SpanShading::new(&material, None);
            assert!(!core::ptr::fn_addr_eq(shading.choose_loop::<P>(), general::<P> as Loop<P>));
            for _ in 0..20 {
                for index in 0..VALUES {
                    let (start, step) = if index < U { (1 << 14..3 << 15, 500) } else { (-1 << 24..1 << 24, 1 << 17) };
                    let [right, down] = [(); 2].map(|()| random.i32(-step..step));
                    shading.planes[index] = Plane { start: random.i32(start), right, down };
                }
                shading.depth = Plane { start: 400, right: 9, down: 5 };
                let spans = Spans { left: 1, top: 0, rows: &[(); 2].map(|()| [random.i32(0..4), random.i32(4..60)]) };
                let depths = Vec::from_iter((0..128).map(|_| random.i32(0..1000)));
                let colors = Vec::from_iter((0..128).map(|_| P::pack(channels(random.u32(..)))));
                let [special, plain] = [shading.choose_loop(), general as Loop<P>].map(|fill| {
                    let mut depths = depths.clone();
                    let mut colors = colors.clone();
                    fill(
                        &mut shading.clone(),
                        &spans,
                        &mut Strip::new(Rect::of_size([64, 2]), 64, &mut depths, &mut colors),
                    );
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
