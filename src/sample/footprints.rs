//! The 2x2 texels around each lane's point.

use fearless_simd::prelude::*;

use super::{Lanes, read};
use crate::lanes::BATCH;

#[repr(C)]
pub(super) struct Footprints {
    /// The top left texel's index; after [`Footprints::fetch_one`], the word there.
    pub first: Lanes<i32>,
    /// How far the point lies from that texel toward the next in 256ths, across and down.
    pub fractions: [Lanes<i32>; 2],
    top_pairs: Lanes<[u32; 2]>,
    bottom_pairs: Lanes<[u32; 2]>,
}

impl Footprints {
    pub const EMPTY: Self = Self {
        first: [0; BATCH],
        fractions: [[0; BATCH]; 2],
        top_pairs: [[0; 2]; BATCH],
        bottom_pairs: [[0; 2]; BATCH],
    };

    /// `pitch` is from a texel to the one below it.
    #[inline(always)]
    pub fn fetch(&mut self, texels: &[u32], pitch: usize, count: usize) {
        let Some(below) = texels.get(pitch..).filter(|below| below.len() >= 2) else { return };
        let (above, last) = (&texels[..below.len()], below.len() - 2);
        let pairs = self.top_pairs.as_chunks_mut::<8>().0.iter_mut().zip(self.bottom_pairs.as_chunks_mut::<8>().0);
        for (firsts, (top, bottom)) in self.first[..count].as_chunks::<8>().0.iter().zip(pairs) {
            for lane in 0..8 {
                let index = firsts[lane] as u32 as usize;
                if index <= last {
                    top[lane].copy_from_slice(&above[index..index + 2]);
                    bottom[lane].copy_from_slice(&below[index..index + 2]);
                }
            }
        }
    }

    #[inline(never)]
    pub fn fetch_one(&mut self, words: &[u32], count: usize) {
        for firsts in self.first[..count].as_chunks_mut::<8>().0 {
            for first in firsts {
                if let Some(word) = words.get(*first as u32 as usize) {
                    *first = word.cast_signed();
                }
            }
        }
    }

    /// Top left, top right, bottom left and bottom right.
    #[inline(always)]
    pub fn texels<S: Simd>(&self, simd: S, at: usize) -> [S::u32s; 4] {
        let (top, bottom) = (self.top_pairs.as_flattened(), self.bottom_pairs.as_flattened());
        let second = 2 * at + S::u32s::LEN;
        let top = read::<S, S::u32s>(simd, top, 2 * at).deinterleave(read::<S, S::u32s>(simd, top, second));
        let bottom = read::<S, S::u32s>(simd, bottom, 2 * at).deinterleave(read::<S, S::u32s>(simd, bottom, second));
        [top.0, top.1, bottom.0, bottom.1]
    }

    /// Their shares, which add up to 256, from the two fractions.
    #[inline(always)]
    pub fn weights<S: Simd>(right: S::u16s, down: S::u16s) -> [S::u16s; 4] {
        let both = (right * down + 128) >> 8;
        [both - right - down + 256, right - both, down - both, both]
    }
}
