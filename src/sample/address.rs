//! From texture coordinates to mip levels and texel indices.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::{Lanes, Sampled, Scratch, at_least_zero, confine, read, vectors, write};
use crate::lanes::MipLevel;
use crate::model::texture::{LEVEL_GAP, STRIP_PITCH, STRIP_WIDTH, Sheets};
use crate::model::{Filter, Sampler, Texture, Wrap};

/// Points are placed to this fraction of a texel, as on a GPU.
pub(super) const SUBTEXELS: i32 = 256;
/// A mip level's bits below the point: as many as tell a squared length's bits from those of four times it.
const LEVEL_BITS: u32 = 24;
pub(super) const WHOLE_LEVEL: i32 = 1 << LEVEL_BITS;

/// Fills in the footprints' indices and fractions, and returns for how many mip levels: 1, or 2 if any lane blends.
#[simd]
pub(super) fn locate<S: Simd>(
    simd: S,
    scratch: &mut Scratch,
    Sampled { texture, sampler }: Sampled<'_>,
    uv: [&[f32]; 2],
    wanted: MipLevel<'_>,
) -> usize {
    let count = uv[0].len();
    wrap(simd, scratch, sampler.wrap, uv);
    if !sampler.filter.has_mip_levels() || matches!(wanted, MipLevel::Zero) {
        place(simd, scratch, Sampled { texture, sampler }, Some(0), 0, count);
        return 1;
    }
    let (needs_next, common) = choose_levels(simd, scratch, texture.size(0), texture.level_count(), wanted, count);
    let level_count = 1 + usize::from(needs_next);
    // A sampler that repeats gets loops of its own, with no choices left in them.
    let usual = Sampled { texture, sampler: Sampler { filter: Filter::Trilinear, wrap: [Wrap::Repeat; 2] } };
    for next in 0..level_count {
        match (sampler.wrap == usual.sampler.wrap, common) {
            (true, Some(level)) => place(simd, scratch, usual, Some(level), next, count),
            (true, None) => place(simd, scratch, usual, None, next, count),
            (false, _) => place(simd, scratch, Sampled { texture, sampler }, None, next, count),
        }
    }
    level_count
}

#[inline(always)]
pub(super) fn wrap<S: Simd>(simd: S, scratch: &mut Scratch, wraps: [Wrap; 2], uv: [&[f32]; 2]) {
    for ((given, wrapped), wrap) in uv.into_iter().zip(&mut scratch.uv).zip(wraps) {
        match wrap {
            Wrap::Repeat => wrap_axis(simd, Wrap::Repeat, given, wrapped),
            other => wrap_axis(simd, other, given, wrapped),
        }
    }
}

#[inline(always)]
fn wrap_axis<S: Simd>(simd: S, wrap: Wrap, given: &[f32], wrapped: &mut Lanes<f32>) {
    let one = S::f32s::splat(simd, 1.0);
    for at in vectors::<S>(given.len()) {
        let value: S::f32s = read(simd, given, at);
        let value = match wrap {
            Wrap::Repeat => at_least_zero::<S>(value - value.floor()),
            Wrap::Clamp => confine::<S>(value, one),
            Wrap::Mirror => confine::<S>(one - (value - (value * 0.5).floor() * 2.0 - 1.0).abs(), one),
        };
        write(value, wrapped, at);
    }
}

/// Picks each lane's mip level, says whether any lane also needs the next, and gives the level if all have the same.
#[inline(always)]
pub(super) fn choose_levels<S: Simd>(
    simd: S,
    scratch: &mut Scratch,
    size: [u32; 2],
    level_count: usize,
    wanted: MipLevel<'_>,
    count: usize,
) -> (bool, Option<i32>) {
    let [width, height] = size.map(|side| side as f32);
    let last = level_count as u32 - 1;
    // The bits that some lane has, and those that all have.
    let mut bits = [S::i32s::splat(simd, 0), S::i32s::splat(simd, !0)];
    match wanted {
        MipLevel::Zero => return (false, Some(0)),
        MipLevel::Exact(levels) => {
            for at in vectors::<S>(count) {
                let level = confine::<S>(read(simd, levels, at), S::f32s::splat(simd, last as f32));
                note_level::<S>(scratch, at, (level * WHOLE_LEVEL as f32).to_int(), &mut bits);
            }
        }
        MipLevel::Gradients { dx, dy } => {
            let dx = [&dx[0][..count], &dx[1][..count]];
            let dy = [&dy[0][..count], &dy[1][..count]];
            for at in vectors::<S>(count) {
                let across = squared_length::<S>(simd, dx, at, width, height).bitcast::<S::u32s>();
                let down = squared_length::<S>(simd, dy, at, width, height).bitcast::<S::u32s>();
                note_level::<S>(scratch, at, level_of::<S>(across.max(down), last), &mut bits);
            }
        }
    }
    let [some, all] = bits;
    let first = scratch.level[0];
    let is_common = ((some >> LEVEL_BITS).simd_eq(first) & (all >> LEVEL_BITS).simd_eq(first)).all_true();
    (!(some & (WHOLE_LEVEL - 1)).simd_eq(0).all_true(), is_common.then_some(first))
}

/// In fractions of [`WHOLE_LEVEL`], from the bits of a footprint's squared length.
#[inline(always)]
pub(super) fn level_of<S: Simd>(squared_length: S::u32s, last: u32) -> S::i32s {
    // A float's bits are its logarithm, to within 0.09 and exact at powers of two. Any NaN's are the greatest.
    let one = 1f32.to_bits();
    (squared_length.min(one + last * WHOLE_LEVEL as u32).max(one) - one).bitcast()
}

#[inline(always)]
fn note_level<S: Simd>(scratch: &mut Scratch, at: usize, level: S::i32s, [some, all]: &mut [S::i32s; 2]) {
    let fraction = (level & (WHOLE_LEVEL - 1)).to_float::<S::f32s>() / WHOLE_LEVEL as f32;
    write(level >> LEVEL_BITS, &mut scratch.level, at);
    write(fraction, &mut scratch.level_fraction, at);
    *some |= level;
    *all &= level;
}

#[inline(always)]
pub(super) fn squared_length<S: Simd>(simd: S, slope: [&[f32]; 2], at: usize, width: f32, height: f32) -> S::f32s {
    let u = read::<S, S::f32s>(simd, slope[0], at) * width;
    let v = read::<S, S::f32s>(simd, slope[1], at) * height;
    u * u + v * v
}

/// Where each lane's mip level lies among a texture's texels.
#[derive(Clone, Copy)]
struct Layout<S: Simd> {
    width: S::i32s,
    height: S::i32s,
    start: S::i32s,
    /// From a strip's last column to the next one's first.
    skip: S::i32s,
}

/// What layouts are worked out from.
struct Levels<S: Simd> {
    first: Layout<S>,
    last_level: i32,
    mip_skip: S::i32s,
    /// Of the second level, and of the sheet that holds the rest.
    starts: [i32; 2],
}

impl<S: Simd> Levels<S> {
    #[inline(always)]
    fn of(simd: S, texture: &Texture) -> Self {
        let [width, height] = texture.size(0);
        let Sheets { strip_lengths, starts, half_height } = texture.sheets();
        let third_start = starts[1] as i32 + (half_height as i32 - LEVEL_GAP as i32) * STRIP_PITCH as i32;
        Self {
            first: Layout {
                width: S::i32s::splat(simd, width as i32),
                height: S::i32s::splat(simd, height as i32),
                start: S::i32s::splat(simd, 0),
                skip: S::i32s::splat(simd, (strip_lengths[0] - STRIP_WIDTH) as i32),
            },
            last_level: texture.level_count() as i32 - 1,
            mip_skip: S::i32s::splat(simd, (strip_lengths[1] - STRIP_WIDTH) as i32),
            starts: [starts[0] as i32, third_start],
        }
    }

    #[inline(always)]
    fn layout(&self, level: S::i32s) -> Layout<S> {
        let level = level.min(self.last_level);
        let width = (self.first.width >> level).max(1);
        let height = (self.first.height >> level).max(1);
        let is_mip = level.simd_gt(0);
        let on_third = (level * LEVEL_GAP as i32 - height - height) * STRIP_PITCH as i32 + self.starts[1];
        let start = level.simd_gt(1).select(on_third, is_mip.to_vector() & self.starts[0]);
        Layout { width, height, start, skip: is_mip.select(self.mip_skip, self.first.skip) }
    }
}

/// Finds each lane's top left texel and its fractions, in the chosen level or the `next`. `common` is the chosen level,
/// if all lanes have the same.
#[inline(always)]
fn place<S: Simd>(
    simd: S,
    scratch: &mut Scratch,
    Sampled { texture, sampler }: Sampled<'_>,
    common: Option<i32>,
    next: usize,
    count: usize,
) {
    let levels = Levels::of(simd, texture);
    let footprints = &mut scratch.footprints[next];
    let common_layout = levels.layout(S::i32s::splat(simd, common.unwrap_or(0) + next as i32));
    for at in vectors::<S>(count) {
        let Layout { width, height, start, skip } = match common {
            Some(_) => common_layout,
            None => levels.layout(read::<S, S::i32s>(simd, &scratch.level, at) + next as i32),
        };
        let x = subtexel::<S>(read(simd, &scratch.uv[0], at), width, sampler.filter, sampler.wrap[0]);
        let y = subtexel::<S>(read(simd, &scratch.uv[1], at), height, sampler.filter, sampler.wrap[1]);
        let column = (x >> 8) + (x >> (8 + STRIP_WIDTH.ilog2())) * skip;
        write(start + column + (y >> 8) * STRIP_PITCH as i32, &mut footprints.first, at);
        write(x & (SUBTEXELS - 1), &mut footprints.fractions[0], at);
        write(y & (SUBTEXELS - 1), &mut footprints.fractions[1], at);
    }
}

/// The place, in subtexels, of the first texel that is read along one axis.
#[inline(always)]
pub(super) fn subtexel<S: Simd>(coordinate: S::f32s, side: S::i32s, filter: Filter, wrap: Wrap) -> S::i32s {
    let whole = side << 8;
    let scaled = coordinate * whole.to_float::<S::f32s>();
    if filter == Filter::Point {
        return scaled.to_int::<S::i32s>().min(whole - 1);
    }
    let place = (scaled + 0.5).to_int::<S::i32s>() - SUBTEXELS / 2;
    match wrap {
        Wrap::Repeat => place + ((place >> 31) & whole),
        Wrap::Clamp | Wrap::Mirror => place.max(0).min(whole - SUBTEXELS),
    }
}
