//! A picture of where two others differ.

use rayon::prelude::*;

use super::{RUN, differences};
use crate::model::Picture;

/// The palette has this many greys, then as many blues, then the marks.
const GREYS: u8 = 64;
const FIRST_MARK: u8 = 2 * GREYS;
/// About how many of the blue squares fit along the longer side.
const SQUARES: usize = 64;

/// The first picture in dim grey, with each differing pixel from red (slight) to yellow (wholly unlike). A blue square
/// surrounds it, so that even one pixel is seen at a glance.
///
/// It is large enough for both pictures, and red where only one has a pixel.
#[derive(Default)]
pub struct Difference {
    pub(crate) size: [u32; 2],
    /// Into the palette. A byte a pixel makes it quick to save.
    pub(crate) indices: Vec<u8>,
}

impl Difference {
    /// Marks the pixels that [`compare`](super::compare) counts.
    pub fn new(a: &Picture, b: &Picture, tolerance: u8) -> Self {
        let size = [a.width().max(b.width()), a.height().max(b.height())];
        let [width, height] = size.map(|side| side as usize);
        let side = (width.max(height) / SQUARES).max(8);
        let mut indices = vec![0; width * height];
        indices.par_chunks_mut(width.max(1) * side).enumerate().for_each(|(number, band)| {
            for (y, indices) in (number * side..).zip(band.chunks_mut(width)) {
                mark(indices, row(a, y), row(b, y), tolerance);
            }
            surround(band, width, side);
        });
        Self { size, indices }
    }

    pub(crate) fn palette() -> Vec<u8> {
        let greys = (0..GREYS).map(|level| [level + level / 2; 3]);
        let blues = (0..GREYS).map(|level| [level, 48 + level + level / 2, 128 + level + level / 2]);
        let marks = (0..=u8::MAX - FIRST_MARK).map(|level| [255, 2 * level, 0]);
        greys.chain(blues).chain(marks).flatten().collect()
    }
}

fn row(picture: &Picture, y: usize) -> &[[u8; 4]] {
    let width = picture.width() as usize;
    picture.pixels().get(y * width..(y + 1) * width).unwrap_or_default()
}

fn mark(indices: &mut [u8], a: &[[u8; 4]], b: &[[u8; 4]], tolerance: u8) {
    let (shared, rest) = indices.split_at_mut(a.len().min(b.len()));
    rest.fill(FIRST_MARK);
    for (index, &pixel) in shared.iter_mut().zip(a) {
        let word = u32::from_le_bytes(pixel);
        *index = (((word & 255) + 2 * (word >> 8 & 255) + (word >> 16 & 255)) >> 4) as u8;
    }
    for ((indices, a), b) in shared.chunks_mut(RUN).zip(a.chunks(RUN)).zip(b.chunks(RUN)) {
        if a != b {
            for (index, found) in indices.iter_mut().zip(differences(a, b)) {
                *index = if found > tolerance { FIRST_MARK + found / 2 } else { *index };
            }
        }
    }
}

/// Turns grey to blue in each square of a band that holds a mark.
fn surround(band: &mut [u8], width: usize, side: usize) {
    let mut columns = vec![0; width];
    for row in band.chunks(width) {
        columns.iter_mut().zip(row).for_each(|(column, index)| *column |= index);
    }
    for square in columns.chunks_mut(side) {
        square.fill(if square.iter().any(|&column| column >= FIRST_MARK) { GREYS } else { 0 });
    }
    for row in band.chunks_mut(width) {
        row.iter_mut().zip(&columns).for_each(|(index, &step)| *index += if *index < GREYS { step } else { 0 });
    }
}
