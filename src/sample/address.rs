//! From texture coordinates to mip levels and texel indices.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::{Scratch, confine, read, vectors, write};
use crate::lanes::MipLevel;
use crate::model::texture::{LEVEL_GAP, STRIP_PITCH, STRIP_WIDTH, Sheets};
use crate::model::{Filter, Sampler, Texture, Wrap};

/// Points are placed to this fraction of a texel, as on a GPU.
const SUBTEXELS: i32 = 256;

/// Fills in the footprints' indices and fractions, and returns for how many mip levels: 1, or 2 if any lane blends.
#[simd]
pub(super) fn locate<S: Simd>(
    simd: S,
    scratch: &mut Scratch,
    (texture, sampler): (&Texture, Sampler),
    uv: [&[f32]; 2],
    wanted: MipLevel<'_>,
) -> usize {
    let count = uv[0].len();
    wrap(simd, scratch, sampler.wrap, uv);
    if sampler.filter != Filter::Trilinear || matches!(wanted, MipLevel::Zero) {
        place::<S, false>(simd, scratch, (texture, sampler), 0, count);
        return 1;
    }
    let level_count = 1 + usize::from(choose_levels(simd, scratch, texture, wanted, count));
    for next in 0..level_count {
        // The default sampler gets a loop of its own, with no choices left in it.
        match sampler == Sampler::default() {
            true => place::<S, true>(simd, scratch, (texture, Sampler::default()), next, count),
            false => place::<S, true>(simd, scratch, (texture, sampler), next, count),
        }
    }
    level_count
}

#[inline(always)]
fn wrap<S: Simd>(simd: S, scratch: &mut Scratch, wraps: [Wrap; 2], uv: [&[f32]; 2]) {
    let one = S::f32s::splat(simd, 1.0);
    for ((given, wrapped), wrap) in uv.into_iter().zip(&mut scratch.uv).zip(wraps) {
        for at in vectors::<S>(given.len()) {
            let value: S::f32s = read(simd, given, at);
            let value = match wrap {
                Wrap::Repeat => value - value.floor(),
                Wrap::Clamp => value,
                Wrap::Mirror => one - (value - (value * 0.5).floor() * 2.0 - 1.0).abs(),
            };
            write(confine::<S>(value, one), wrapped, at);
        }
    }
}

/// Picks each lane's mip level, and says whether any lane also needs the next.
#[inline(always)]
fn choose_levels<S: Simd>(
    simd: S,
    scratch: &mut Scratch,
    texture: &Texture,
    wanted: MipLevel<'_>,
    count: usize,
) -> bool {
    let [width, height] = texture.size(0).map(|side| side as f32);
    match wanted {
        MipLevel::Zero => scratch.level_fraction.fill(0.0),
        MipLevel::Exact(levels) => scratch.level_fraction[..count].copy_from_slice(levels),
        MipLevel::Gradients { dx, dy } => {
            let (dx, dy) = ([&dx[0][..count], &dx[1][..count]], [&dy[0][..count], &dy[1][..count]]);
            for at in vectors::<S>(count) {
                let across = squared_length::<S>(simd, dx, at, width, height);
                let down = squared_length::<S>(simd, dy, at, width, height);
                // NaN's bits differ between CPUs, but are always above infinity's.
                let longer = across.bitcast::<S::u32s>().max(down.bitcast::<S::u32s>()).min(f32::INFINITY.to_bits());
                write(half_log2::<S>(longer), &mut scratch.level_fraction, at);
            }
        }
    }
    let last = S::f32s::splat(simd, (texture.level_count() - 1) as f32);
    let mut greatest_fraction = S::f32s::splat(simd, 0.0);
    for at in vectors::<S>(count) {
        let level = confine::<S>(read(simd, &scratch.level_fraction, at), last);
        let fraction = level - level.floor();
        write(level.to_int::<S::i32s>(), &mut scratch.level, at);
        write(fraction, &mut scratch.level_fraction, at);
        greatest_fraction = greatest_fraction.max(fraction);
    }
    greatest_fraction.simd_gt(0.0).any_true()
}

#[inline(always)]
fn squared_length<S: Simd>(simd: S, slope: [&[f32]; 2], at: usize, width: f32, height: f32) -> S::f32s {
    let (u, v) = (read::<S, S::f32s>(simd, slope[0], at) * width, read::<S, S::f32s>(simd, slope[1], at) * height);
    u * u + v * v
}

/// A float's bits are its logarithm, to within 0.09, and exact at powers of two.
#[inline(always)]
fn half_log2<S: Simd>(bits: S::u32s) -> S::f32s {
    bits.bitcast::<S::i32s>().to_float::<S::f32s>() * (0.5 / 8_388_608.0) - 63.5
}

/// Finds each lane's top left texel and its fractions, in the chosen level or the `next`.
#[inline(always)]
fn place<S: Simd, const HAS_LEVELS: bool>(
    simd: S,
    scratch: &mut Scratch,
    (texture, sampler): (&Texture, Sampler),
    next: usize,
    count: usize,
) {
    let [full_width, full_height] = texture.size(0).map(|side| S::i32s::splat(simd, side as i32));
    let (last_level, Sheets { strip_lengths, starts, half_height }) =
        (texture.level_count() as i32 - 1, texture.sheets());
    // From a strip's last column to the next one's first.
    let [first_skip, mip_skip] = strip_lengths.map(|length| S::i32s::splat(simd, (length - STRIP_WIDTH) as i32));
    let third_start = starts[1] as i32 + (half_height as i32 - LEVEL_GAP as i32) * STRIP_PITCH as i32;
    let footprints = &mut scratch.footprints[next];
    for at in vectors::<S>(count) {
        let (mut width, mut height, mut start) = (full_width, full_height, S::i32s::splat(simd, 0));
        let mut skip = first_skip;
        if HAS_LEVELS {
            let level = (read::<S, S::i32s>(simd, &scratch.level, at) + next as i32).min(last_level);
            (width, height) = ((width >> level).max(1), (height >> level).max(1));
            let is_mip = level.simd_gt(0);
            let on_third = (level * LEVEL_GAP as i32 - height - height) * STRIP_PITCH as i32 + third_start;
            start = level.simd_gt(1).select(on_third, is_mip.to_vector() & starts[0] as i32);
            skip = is_mip.select(mip_skip, skip);
        }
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
fn subtexel<S: Simd>(coordinate: S::f32s, side: S::i32s, filter: Filter, wrap: Wrap) -> S::i32s {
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
