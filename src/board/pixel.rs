//! The pixels of a board's framebuffer.

use crate::model::PixelFormat;
use crate::model::format::{pack_565, unpack_565};

/// A pixel of a board's framebuffer: `u16` for RGB565, or `u32` for ARGB8888.
pub trait Pixel: Copy + Default + Send + 'static + Levels {
    /// The format that a file must be baked for.
    const FORMAT: PixelFormat;

    /// The nearest to some red, green, blue and straight alpha, each up to 255.
    fn pack(channels: [u32; 4]) -> Self;

    /// To the same.
    fn unpack(self) -> [u32; 4];
}

/// How the fixed-point loops make a pixel. It cannot be named outside, so no other type is a [`Pixel`].
pub trait Levels {
    /// The bits of red, of green and of blue.
    const BITS: [u32; 3];

    /// An opaque one, from channels that have so many bits.
    fn from_levels(levels: [u32; 3]) -> Self;
}

impl Levels for u16 {
    const BITS: [u32; 3] = [5, 6, 5];

    #[inline(always)]
    fn from_levels([red, green, blue]: [u32; 3]) -> Self {
        (red << 11 | green << 5 | blue) as u16
    }
}

impl Levels for u32 {
    const BITS: [u32; 3] = [8; 3];

    #[inline(always)]
    fn from_levels([red, green, blue]: [u32; 3]) -> Self {
        Self::pack([red, green, blue, 255])
    }
}

impl Pixel for u16 {
    const FORMAT: PixelFormat = PixelFormat::Rgb565;

    #[inline(always)]
    fn pack([red, green, blue, _]: [u32; 4]) -> Self {
        pack_565(red, green, blue)
    }

    #[inline(always)]
    fn unpack(self) -> [u32; 4] {
        let [red, green, blue] = unpack_565(self);
        [red, green, blue, 255]
    }
}

impl Pixel for u32 {
    const FORMAT: PixelFormat = PixelFormat::Argb8888;

    #[inline(always)]
    fn pack([red, green, blue, alpha]: [u32; 4]) -> Self {
        alpha << 24 | red << 16 | green << 8 | blue
    }

    #[inline(always)]
    fn unpack(self) -> [u32; 4] {
        [self >> 16 & 255, self >> 8 & 255, self & 255, self >> 24]
    }
}

/// The bytes of a word, from the lowest.
#[inline(always)]
pub(super) fn channels(word: u32) -> [u32; 4] {
    [word & 255, word >> 8 & 255, word >> 16 & 255, word >> 24]
}

/// As a picture holds it, with red in the lowest byte.
#[inline(always)]
pub(crate) fn to_word(pixel: impl Pixel) -> u32 {
    let [red, green, blue, alpha] = pixel.unpack();
    red | green << 8 | blue << 16 | alpha << 24
}
