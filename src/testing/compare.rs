//! How two pictures differ.

use std::fmt;

use crate::model::Picture;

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

/// Counts the pixels where some channel, alpha included, differs by more than `tolerance`. 0 is an exact comparison.
pub fn compare(a: &Picture, b: &Picture, tolerance: u8) -> Comparison {
    if size(a) != size(b) {
        return Comparison::Sizes(size(a), size(b));
    }
    let first = differences(a, b).position(|difference| difference > tolerance);
    Comparison::Pixels {
        differing: differences(a, b).filter(|&difference| difference > tolerance).count(),
        max_difference: differences(a, b).max().unwrap_or(0),
        first: first.map(|index| [index % a.width() as usize, index / a.width() as usize].map(|place| place as u32)),
    }
}

/// The first picture in dim grey, with the pixels that [`compare`] counts from red (slight) to yellow (wholly unlike).
/// It is large enough for both, and red where only one has a pixel.
pub fn difference_picture(a: &Picture, b: &Picture, tolerance: u8) -> Picture {
    let width = a.width().max(b.width());
    let mut picture = Picture::new(width, a.height().max(b.height()));
    for (pixel, index) in picture.pixels_mut().iter_mut().zip(0..) {
        *pixel = match [a, b].map(|picture| picture.pixel(index % width, index / width)) {
            [Some(a), Some(b)] if difference(a, b) <= tolerance => {
                let grey = a[0] / 10 + a[1] / 6 + a[2] / 24;
                [grey, grey, grey, 255]
            }
            [Some(a), Some(b)] => [255, difference(a, b), 0, 255],
            _ => [255, 0, 0, 255],
        };
    }
    picture
}

impl Comparison {
    /// Whether the pictures have one size and no pixel was counted.
    pub fn is_match(&self) -> bool {
        matches!(self, Self::Pixels { differing: 0, .. })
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

fn size(picture: &Picture) -> [u32; 2] {
    [picture.width(), picture.height()]
}

fn difference(a: [u8; 4], b: [u8; 4]) -> u8 {
    a.into_iter().zip(b).map(|(a, b)| a.abs_diff(b)).fold(0, u8::max)
}

fn differences(a: &Picture, b: &Picture) -> impl Iterator<Item = u8> {
    a.pixels().iter().zip(b.pixels()).map(|(&a, &b)| difference(a, b))
}
