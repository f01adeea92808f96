//! The 2x2 texels around each lane's point.

use fearless_simd::prelude::*;

use super::{Lanes, read};
use crate::lanes::BATCH;
use crate::model::Texture;
use crate::model::format::Texels;
use crate::model::texture::{MARGIN, STRIP_PITCH};

const BELOW: usize = STRIP_PITCH as usize;

/// The four texels from a top left one.
fn square(texels: &Texels<'_>, first: i32) -> [u32; 4] {
    [0, 1, BELOW, BELOW + 1].map(|step| texels.get((first.cast_unsigned() as usize).wrapping_add(step)))
}

/// Even lanes go to the first half of a list and odd ones to the second, so that no shuffle has to part left texels
/// from right ones.
#[inline(always)]
fn pair_place(lane: usize) -> usize {
    lane % 2 * (BATCH / 2) + lane / 2
}

#[repr(C)]
pub(super) struct Footprints {
    /// The top left texel's index; or, after a fetch of one word for each lane, that word.
    pub first: Lanes<i32>,
    /// How far the point lies from that texel toward the next in 256ths, across and down.
    pub fractions: [Lanes<i32>; 2],
    /// Each lane's two upper texels and its two lower ones, at [`pair_place`].
    pairs: [Lanes<[u32; 2]>; 2],
}

impl Footprints {
    pub const EMPTY: Self = Self { first: [0; BATCH], fractions: [[0; BATCH]; 2], pairs: [[[0; 2]; BATCH]; 2] };

    /// Copies eight bytes from each lane's texel on, and from the one `pitch` texels further. Texels have `SIZE` bytes.
    #[inline(always)]
    pub fn fetch<const SIZE: usize>(&mut self, bytes: &[u8], pitch: usize, count: usize) {
        let Some(below) = bytes.get(pitch * SIZE..).filter(|below| below.len() >= 8) else { return };
        let above = &bytes[..below.len()];
        let last = below.len() - 8;
        let [top, bottom] = &mut self.pairs;
        for (group, firsts) in self.first[..count].as_chunks::<8>().0.iter().enumerate().take(BATCH / 8) {
            for (lane, &first) in firsts.iter().enumerate() {
                let start = first as u32 as usize * SIZE;
                let place = 4 * group + pair_place(lane);
                if start <= last {
                    bytemuck::bytes_of_mut(&mut top[place]).copy_from_slice(&above[start..start + 8]);
                    bytemuck::bytes_of_mut(&mut bottom[place]).copy_from_slice(&below[start..start + 8]);
                }
            }
        }
    }

    #[inline(never)]
    fn fetch_one<const SIZE: usize>(&mut self, bytes: &[u8], count: usize) {
        let Some(last) = bytes.len().checked_sub(4) else { return };
        for firsts in self.first[..count].as_chunks_mut::<8>().0 {
            for first in firsts {
                let start = *first as u32 as usize * SIZE;
                if start <= last {
                    bytemuck::bytes_of_mut(first).copy_from_slice(&bytes[start..start + 4]);
                }
            }
        }
    }

    /// A pair of three-byte texels is read from one byte early, which puts the second at the start of a word.
    #[inline(never)]
    pub fn fetch_texels(&mut self, texture: &Texture, count: usize) {
        match texture.is_opaque() {
            _ if texture.is_packed() => self.unpack_texels(texture, count),
            true => self.fetch::<3>(&texture.bytes()[MARGIN - 1..], STRIP_PITCH as usize, count),
            false => self.fetch::<4>(&texture.bytes()[MARGIN..], STRIP_PITCH as usize, count),
        }
    }

    /// Leaves in `first` the four alphas, from top left to bottom right.
    #[inline(never)]
    pub fn fetch_alphas(&mut self, texture: &Texture, count: usize) {
        if texture.is_packed() {
            let alphas = |first| u32::from_le_bytes(square(&texture.texels(), first).map(|texel| (texel >> 24) as u8));
            return self.first[..count].iter_mut().for_each(|first| *first = alphas(*first).cast_signed());
        }
        let alphas = texture.alphas();
        let Some(last) = alphas.len().checked_sub(BELOW + 2) else { return };
        for firsts in self.first[..count].as_chunks_mut::<8>().0 {
            for first in firsts {
                let start = *first as u32 as usize;
                if start <= last {
                    let square = &alphas[start..start + BELOW + 2];
                    let word = bytemuck::bytes_of_mut(first);
                    word[..2].copy_from_slice(&square[..2]);
                    word[2..].copy_from_slice(&square[BELOW..]);
                }
            }
        }
    }

    pub fn fetch_nearest(&mut self, texture: &Texture, count: usize) {
        match texture.is_opaque() {
            _ if texture.is_packed() => self.unpack_nearest(texture.texels(), count),
            true => self.fetch_one::<3>(&texture.bytes()[MARGIN..], count),
            false => self.fetch_one::<4>(&texture.bytes()[MARGIN..], count),
        }
    }

    /// Leaves a packed texture's texels as `fetch_texels` leaves those of any other.
    #[inline(never)]
    fn unpack_texels(&mut self, texture: &Texture, count: usize) {
        let texels = texture.texels();
        let early = 8 * u32::from(texture.is_opaque());
        for lane in 0..count {
            let [a, b, c, d] = square(&texels, self.first[lane]);
            self.pairs[0][pair_place(lane)] = [a << early, b];
            self.pairs[1][pair_place(lane)] = [c << early, d];
        }
    }

    #[inline(never)]
    fn unpack_nearest(&mut self, texels: Texels<'_>, count: usize) {
        for first in &mut self.first[..count] {
            *first = texels.get(first.cast_unsigned() as usize).cast_signed();
        }
    }

    /// Top left, top right, bottom left and bottom right. An opaque texture's alpha bytes mean nothing.
    #[inline(always)]
    pub fn texels<S: Simd>(&self, simd: S, at: usize, is_opaque: bool) -> [S::u32s; 4] {
        let [top, bottom] = &self.pairs;
        let left = usize::from(is_opaque);
        [words(simd, top, at, left), words(simd, top, at, 4), words(simd, bottom, at, left), words(simd, bottom, at, 4)]
    }

    /// The same texels' values in one channel, looked up in a table.
    #[inline(never)]
    pub fn look_up(&self, channel: usize, is_opaque: bool, table: &[f32; 256], count: usize, to: &mut [Lanes<f32>; 4]) {
        let bytes = [channel % 3 + usize::from(is_opaque), channel % 3 + 4];
        for (corner, values) in to.iter_mut().enumerate() {
            let pairs: &Lanes<[u8; 8]> = bytemuck::cast_ref(&self.pairs[corner / 2]);
            let byte = bytes[corner % 2];
            for (group, values) in values[..count].as_chunks_mut::<8>().0.iter_mut().enumerate().take(BATCH / 8) {
                for (lane, value) in values.iter_mut().enumerate() {
                    *value = table[usize::from(pairs[4 * group + pair_place(lane)][byte])];
                }
            }
        }
    }

    /// Their shares, which add up to 256, from the two fractions.
    #[inline(always)]
    pub fn weights<S: Simd>(right: S::u16s, down: S::u16s) -> [S::u16s; 4] {
        let both = (right * down + 128) >> 8;
        [both - right - down + 256, right - both, down - both, both]
    }
}

/// The word that starts at some byte of each of a vector's pairs.
#[inline(always)]
fn words<S: Simd>(simd: S, pairs: &Lanes<[u32; 2]>, at: usize, byte: usize) -> S::u32s {
    let bytes: &[u8] = bytemuck::cast_slice(pairs);
    let even: S::u32s = read::<S, S::u8s>(simd, bytes, 4 * at + byte).bitcast();
    let odd: S::u32s = read::<S, S::u8s>(simd, bytes, 4 * (BATCH + at - 1) + byte).bitcast();
    S::u32s::from_fn(simd, |lane| lane as u32 % 2).simd_eq(0).select(even, odd)
}
