//! How two pictures differ, whether that matters, and the PNG files that hold them.

mod difference;
mod flip;
mod frames;
mod pixels;
pub(crate) mod png;
mod rows;
mod whole_files;

use std::fmt;

use rayon::prelude::*;

pub use difference::Difference;
pub use whole_files::FileJudgement;

use crate::model::Picture;

/// When two pictures count as different.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Metric {
    /// Any channel of any pixel differs, alpha included.
    #[default]
    Exact,
    /// Too many pixels differ by too much.
    Pixel {
        /// How many may differ.
        max_pixels: usize,
        /// How far, of 255, a channel may be off before its pixel differs.
        max_difference: u8,
    },
    /// A person who flips between them would see too much change, over a black backdrop or over a white one.
    Flip {
        /// The greatest mean LDR-FLIP error, from 0 to 1, at 67 pixels per degree.
        max_flip: f64,
    },
}

/// What a [`Metric`] makes of two pictures. Its text says how they differ.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Judgement {
    /// Whether they are alike enough.
    pub is_match: bool,
    /// Their pixels, within the metric's tolerance.
    pub comparison: Comparison,
    /// With [`Metric::Flip`] and equal sizes, the mean error.
    pub flip_mean: Option<f64>,
}

/// The result of [`compare`]. Its text says how the pictures differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    /// The pictures have these two sizes, so their pixels cannot be paired.
    Sizes([u32; 2], [u32; 2]),
    /// The pictures have one size.
    Pixels {
        /// How many differ by more than the tolerance.
        differing: usize,
        /// The greatest difference in any channel, from 0 to 255.
        max_difference: u8,
        /// The first of those that differ, from the top left.
        first: Option<[u32; 2]>,
    },
}

impl Metric {
    /// Whether no picture of so many pixels could fail.
    pub(crate) fn allows_anything(self, pixel_count: usize) -> bool {
        match self {
            Self::Exact => false,
            Self::Pixel { max_pixels, max_difference } => max_pixels >= pixel_count || max_difference == u8::MAX,
            Self::Flip { max_flip } => max_flip >= 1.0,
        }
    }

    /// [`Metric::Pixel`]; unless told otherwise, no pixel may be off by more than 2.
    pub fn pixel(max_pixels: Option<usize>, max_difference: Option<u8>) -> Self {
        Self::Pixel { max_pixels: max_pixels.unwrap_or(0), max_difference: max_difference.unwrap_or(2) }
    }

    /// [`Metric::Flip`]; unless told otherwise, the mean may be 0.01.
    pub fn flip(max_flip: Option<f64>) -> Self {
        Self::Flip { max_flip: max_flip.unwrap_or(0.01) }
    }

    /// How far a channel may be off before its pixel is counted.
    pub fn tolerance(self) -> u8 {
        if let Self::Pixel { max_difference, .. } = self { max_difference } else { 0 }
    }

    /// Compares two pictures. Those of different sizes never match.
    pub fn judge(self, a: &Picture, b: &Picture) -> Judgement {
        let comparison = compare(a, b, self.tolerance());
        let needs_flip = matches!((self, comparison), (Self::Flip { .. }, Comparison::Pixels { .. }));
        self.decide(comparison, needs_flip.then(|| flip::mean_error(a, b)))
    }

    fn decide(self, comparison: Comparison, flip_mean: Option<f64>) -> Judgement {
        let is_match = match (self, comparison) {
            (_, Comparison::Sizes(..)) | (Self::Exact, _) => comparison.is_match(),
            (Self::Pixel { max_pixels, .. }, Comparison::Pixels { differing, .. }) => differing <= max_pixels,
            (Self::Flip { max_flip }, _) => flip_mean.is_some_and(|mean| mean <= max_flip),
        };
        Judgement { is_match, comparison, flip_mean }
    }
}

/// Counts the pixels where some channel, alpha included, differs by more than `tolerance`. 0 is an exact comparison.
pub fn compare(a: &Picture, b: &Picture, tolerance: u8) -> Comparison {
    /// Enough pixels to be worth another thread's while.
    const SHARE: usize = 1 << 17;
    if a.size() != b.size() {
        return Comparison::Sizes(a.size(), b.size());
    }
    let shares = a.pixels().par_chunks(SHARE).zip(b.pixels().par_chunks(SHARE));
    let (differing, max_difference) = shares
        .map(|(a, b)| tally(a, b, tolerance))
        .reduce(|| (0, 0), |one, other| (one.0 + other.0, one.1.max(other.1)));
    let first = (differing > 0).then(|| first_counted(a.pixels(), b.pixels(), tolerance)).flatten();
    let place = |index: usize| [index % a.width() as usize, index / a.width() as usize].map(|place| place as u32);
    Comparison::Pixels { differing, max_difference, first: first.map(place) }
}

/// How many pixels differ, and by how much at most.
fn tally(a: &[[u8; 4]], b: &[[u8; 4]], tolerance: u8) -> (usize, u8) {
    let mut differing = 0;
    let mut greatest = 0;
    for (a, b) in a.chunks(RUN).zip(b.chunks(RUN)).filter(|(a, b)| a != b) {
        let differences = differences(a, b);
        differing += differences.iter().map(|&found| u16::from(found > tolerance)).sum::<u16>() as usize;
        greatest = differences.into_iter().fold(greatest, u8::max);
    }
    (differing, greatest)
}

fn first_counted(a: &[[u8; 4]], b: &[[u8; 4]], tolerance: u8) -> Option<usize> {
    let mut runs = a.chunks(RUN).zip(b.chunks(RUN)).enumerate().filter(|(_, (a, b))| a != b);
    let is_counted = |&found: &u8| found > tolerance;
    runs.find_map(|(run, (a, b))| Some(run * RUN + differences(a, b).iter().position(is_counted)?))
}

const RUN: usize = 256;

/// The [`difference`] of up to [`RUN`] pixels, then zeros. It is written so that the compiler vectorises it.
fn differences(a: &[[u8; 4]], b: &[[u8; 4]]) -> [u8; RUN] {
    let mut channels = [0u32; RUN];
    let mut greatest = [0; RUN];
    let bytes = bytemuck::cast_slice_mut::<_, u8>(&mut channels);
    for ((found, a), b) in bytes.iter_mut().zip(a.as_flattened()).zip(b.as_flattened()) {
        *found = a.abs_diff(*b);
    }
    for (greatest, word) in greatest.iter_mut().zip(channels) {
        *greatest = (word as u8).max((word >> 8) as u8).max((word >> 16) as u8).max((word >> 24) as u8);
    }
    greatest
}

/// The greatest difference in any channel.
pub(crate) fn difference(a: [u8; 4], b: [u8; 4]) -> u8 {
    a.into_iter().zip(b).map(|(a, b)| a.abs_diff(b)).fold(0, u8::max)
}

impl Comparison {
    const SAME: Self = Self::Pixels { differing: 0, max_difference: 0, first: None };

    /// Whether the pictures have one size and no pixel was counted.
    pub fn is_match(&self) -> bool {
        matches!(self, Self::Pixels { differing: 0, .. })
    }

    /// Adds a later frame, or a band that starts at the row `top`.
    fn followed_by(self, mut next: Self, top: u32) -> Self {
        if let Self::Pixels { differing: count, max_difference: greatest, first: earlier } = self
            && let Self::Pixels { differing, max_difference, first } = &mut next
        {
            *differing += count;
            *max_difference = greatest.max(*max_difference);
            *first = earlier.or(first.map(|[x, y]| [x, top + y]));
        }
        next
    }
}

impl fmt::Display for Judgement {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.flip_mean.map_or(Ok(()), |mean| write!(formatter, "the mean FLIP error is {mean:.6}; "))?;
        self.comparison.fmt(formatter)
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Sizes(a, b) => write!(formatter, "the sizes differ: {}x{} and {}x{}", a[0], a[1], b[0], b[1]),
            Self::Pixels { max_difference: 0, .. } => write!(formatter, "the pictures are the same"),
            Self::Pixels { max_difference, first: None, .. } => {
                write!(formatter, "no pixel differs by more than {max_difference} of 255")
            }
            Self::Pixels { differing, max_difference, first: Some([x, y]) } => {
                let pixels = if differing == 1 { "pixel differs" } else { "pixels differ" };
                write!(formatter, "{differing} {pixels}, by up to {max_difference} of 255; the first is at {x},{y}")
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counting_in_runs_agrees_with_counting_each_pixel() {
        let mut random = fastrand::Rng::with_seed(3);
        for (width, height) in [(1, 1), (255, 3), (700, 200)] {
            let a = Picture::new(width, height);
            let mut b = a.clone();
            for _ in 0..500 {
                b.pixels_mut()[random.usize(..a.pixels().len())][random.usize(..4)] = random.u8(1..);
            }
            let each = || b.pixels().iter().map(|&pixel| difference([0; 4], pixel));
            let Comparison::Pixels { differing, max_difference, .. } = compare(&a, &b, 100) else { panic!() };
            assert_eq!((differing, Some(max_difference)), (each().filter(|&found| found > 100).count(), each().max()));
        }
    }
}
