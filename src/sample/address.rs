//! From texture coordinates to mip levels and texel indices.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::{Scratch, confine, read, write};
use crate::lanes::MipLevel;
use crate::model::{Filter, Sampler, Texture, Wrap};

/// Points are placed to this fraction of a texel, as on a GPU.
pub(super) const SUBTEXELS: i32 = 256;

impl Scratch {
    #[inline(always)]
    pub(super) fn wrap<S: Simd>(&mut self, simd: S, wraps: [Wrap; 2], uv: [&[f32]; 2]) {
        let one = S::f32s::splat(simd, 1.0);
        for axis in 0..2 {
            for at in (0..uv[0].len()).step_by(S::f32s::LEN) {
                let value: S::f32s = read(simd, uv[axis], at);
                let wrapped = match wraps[axis] {
                    Wrap::Repeat => value - value.floor(),
                    Wrap::Clamp => value,
                    Wrap::Mirror => one - (value - (value * 0.5).floor() * 2.0 - 1.0).abs(),
                };
                write(confine::<S>(wrapped, one), &mut self.uv[axis], at);
            }
        }
    }

    /// Picks each lane's mip level, and says whether any lane also needs the next.
    #[inline(always)]
    pub(super) fn choose_levels<S: Simd>(
        &mut self,
        simd: S,
        texture: &Texture,
        wanted: MipLevel<'_>,
        count: usize,
    ) -> bool {
        let [width, height] = texture.size(0).map(|side| side as f32);
        let zero = S::f32s::splat(simd, 0.0);
        let last = S::f32s::splat(simd, (texture.level_count() - 1) as f32);
        let mut greatest_fraction = zero;
        for at in (0..count).step_by(S::f32s::LEN) {
            let level = match wanted {
                MipLevel::Zero => zero,
                MipLevel::Exact(levels) => read(simd, levels, at),
                MipLevel::Gradients { dx, dy } => {
                    let across = squared_length::<S>(simd, dx, at, width, height);
                    let down = squared_length::<S>(simd, dy, at, width, height);
                    let longer = across.simd_gt(down).select(across, down);
                    rough_log2::<S>(confine::<S>(longer, S::f32s::splat(simd, f32::MAX))) * 0.5
                }
            };
            let level = confine::<S>(level, last);
            let fraction = level - level.floor();
            write(level.to_int::<S::i32s>(), &mut self.level, at);
            write(fraction, &mut self.level_fraction, at);
            greatest_fraction = greatest_fraction.max(fraction);
        }
        greatest_fraction.simd_gt(0.0).any_true()
    }
}

#[inline(always)]
fn squared_length<S: Simd>(simd: S, slope: [&[f32]; 2], at: usize, width: f32, height: f32) -> S::f32s {
    let (u, v) = (read::<S, S::f32s>(simd, slope[0], at) * width, read::<S, S::f32s>(simd, slope[1], at) * height);
    u * u + v * v
}

/// Within 0.01, and exact at powers of two.
#[inline(always)]
fn rough_log2<S: Simd>(value: S::f32s) -> S::f32s {
    let straight = value.bitcast::<S::i32s>().to_float::<S::f32s>() * (1.0 / 8_388_608.0) - 127.0;
    let mantissa = straight - straight.floor();
    straight + (mantissa - mantissa * mantissa) * 0.346
}

/// Finds each lane's top left texel, and its fractions. `next` is 1 for the level after the chosen one; with `None`
/// the full-size image is read.
#[simd]
pub(super) fn locate<S: Simd>(
    simd: S,
    scratch: &mut Scratch,
    texture: &Texture,
    sampler: Sampler,
    next: Option<i32>,
    count: usize,
) {
    let [full_width, full_height] = texture.size(0).map(|side| side as i32);
    let last_level = texture.level_count() as i32 - 1;
    for at in (0..count).step_by(S::i32s::LEN) {
        let (mut width, mut height) = (S::i32s::splat(simd, full_width), S::i32s::splat(simd, full_height));
        let mut first_texel = S::i32s::splat(simd, 0);
        if let Some(next) = next {
            let level = (read::<S, S::i32s>(simd, &scratch.level, at) + next).min(last_level);
            (width, height) = ((width >> level).max(1), (height >> level).max(1));
            first_texel = look_up::<S>(simd, texture.level_starts(), level);
        }
        let x = subtexel::<S>(read(simd, &scratch.uv[0], at), width, sampler.filter, sampler.wrap[0]);
        let y = subtexel::<S>(read(simd, &scratch.uv[1], at), height, sampler.filter, sampler.wrap[1]);
        let top = first_texel + (y >> 8) * (width + 1) + (x >> 8);
        write(top, &mut scratch.footprints.top, at);
        write(top + width + 1, &mut scratch.footprints.bottom, at);
        write(x & (SUBTEXELS - 1), &mut scratch.fractions[0], at);
        write(y & (SUBTEXELS - 1), &mut scratch.fractions[1], at);
    }
}

/// A table of 16 words fits one shuffle for each of their bytes.
#[inline(always)]
fn look_up<S: Simd>(simd: S, byte_planes: &[[u8; 16]; 4], index: S::i32s) -> S::i32s {
    let mut words = S::i32s::splat(simd, 0);
    for (byte, plane) in byte_planes.iter().enumerate() {
        let plane = S::u8s::block_splat(fearless_simd::u8x16::load_array(simd, *plane));
        let picked: S::i32s = plane.swizzle_dyn_within_blocks(index.bitcast::<S::u8s>()).bitcast();
        words |= (picked & 255) << (8 * byte as u32);
    }
    words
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
