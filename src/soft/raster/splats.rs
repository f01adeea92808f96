//! The nearest point at each pixel of a tile. Depth and number share a word, so one `max` is the whole depth test, and
//! points may come in any order (Schütz, Kerbl and Wimmer, "Rendering Point Clouds with Compute Shaders").

use alloc::vec::Vec;

use fearless_simd::prelude::*;
use fearless_simd::{i32x8, i32x16};

use crate::soft::bin::grid::{Cells, Tile};
use crate::soft::geometry::shape::WIDEST_WINDOW;

const PIXELS: usize = WIDEST_WINDOW as usize * WIDEST_WINDOW as usize;

/// Laid out like a depth buffer with one sample, and with no depth between uses. The low half of a word is the complement of the
/// point's number, so that the earlier of two at one depth wins.
#[derive(Default)]
pub(crate) struct Splats(Vec<u64>);

/// A pixel's place in a tile's buffers is the sum of these two. They serve one number or a vector.
macro_rules! column {
    ($x:expr) => {
        (($x & !3) << 2) + (($x & 2) << 1) + ($x & 1)
    };
}
macro_rules! row {
    ($y:expr, $tile:expr) => {
        (($y & !3) << $tile.shift) + (($y & 2) << 2) + (($y & 1) << 1)
    };
}

impl Splats {
    pub fn begin(&mut self) {
        self.0.resize(PIXELS, 0);
    }

    /// Adds eight squares, of which those with a depth of 0 may have any sides.
    #[inline(always)]
    pub fn add<S: Simd>(&mut self, tile: &Tile, sides: [i32x8<S>; 4], depths: i32x8<S>, first_number: u32) {
        let words = &mut self.0.as_chunks_mut::<PIXELS>().0[0];
        let [left, top] = [sides[0] - tile.area.left, sides[1] - tile.area.top];
        let [last_x, last_y] = [sides[2] - (tile.area.left + 1), sides[3] - (tile.area.top + 1)];
        let is_shown = depths.simd_gt(0);
        let depths = depths.to_array();
        let word = |lane: usize| (depths[lane] as u64) << 32 | u64::from(!(first_number + lane as u32));
        let mut raise = |place: i32, word: u64| {
            let stored = &mut words[place as usize % PIXELS];
            *stored = word.max(*stored);
        };
        let spans = (last_x - left).max(last_y - top);
        // Four updates of one word would each wait for the one before.
        if !(is_shown & spans.simd_gt(0)).any_true() {
            let places = (row!(top, tile) + column!(left)).to_array();
            return (0..8).for_each(|lane| raise(places[lane], word(lane)));
        }
        if (is_shown & spans.simd_gt(1)).any_true() {
            for lane in (0..8).filter(|&lane| depths[lane] > 0) {
                for y in top[lane]..=last_y[lane] {
                    (left[lane]..=last_x[lane]).for_each(|x| raise(row!(y, tile) + column!(x), word(lane)));
                }
            }
            return;
        }
        // The usual size needs no branch: its corners are all of it, and a word with no depth is never read.
        let [left, right, top, bottom] = [column!(left), column!(last_x), row!(top, tile), row!(last_y, tile)];
        let corners = [
            (top + left).to_array(),
            (top + right).to_array(),
            (bottom + left).to_array(),
            (bottom + right).to_array(),
        ];
        for lane in 0..8 {
            corners.iter().for_each(|places| raise(places[lane], word(lane)));
        }
    }

    #[inline(always)]
    pub fn depths<S: Simd>(&self, simd: S, block: usize) -> i32x16<S> {
        let words = &self.0.as_chunks::<16>().0[block];
        i32x16::from_fn(simd, |lane| (words[lane] >> 32) as i32)
    }

    #[inline(always)]
    pub fn number_at(&self, place: usize) -> u32 {
        !(self.0[place] as u32)
    }

    pub fn clear(&mut self, tile: Tile, cells: Cells) {
        tile.blocks_in(cells, 1).for_each(|blocks| self.0[16 * blocks.start..16 * blocks.end].fill(0));
    }
}
