//! The pixels of a board's framebuffer.

use crate::model::PixelFormat;
use crate::model::format::unpack_565;

/// A pixel of a board's framebuffer: `u16` for RGB565, or `u32` for ARGB8888.
pub trait Pixel: Copy + Default + Send + 'static {
    /// The format that a file must be baked for.
    const FORMAT: PixelFormat;

    /// From red, green, blue and straight alpha, each up to 255.
    fn pack(channels: [u32; 4]) -> Self;

    /// To the same.
    fn unpack(self) -> [u32; 4];

    /// An opaque one, from red, green and blue that have 16 more bits and may be out of range.
    #[inline(always)]
    fn pack_wide([red, green, blue]: [i32; 3]) -> Self {
        let byte = |wide: i32| (wide >> 16).clamp(0, 255) as u32;
        Self::pack([byte(red), byte(green), byte(blue), 255])
    }
}

impl Pixel for u16 {
    const FORMAT: PixelFormat = PixelFormat::Rgb565;

    #[inline(always)]
    fn pack([red, green, blue, _]: [u32; 4]) -> Self {
        (red >> 3 << 11 | green >> 2 << 5 | blue >> 3) as u16
    }

    #[inline(always)]
    fn pack_wide([red, green, blue]: [i32; 3]) -> Self {
        ((red >> 19).clamp(0, 31) << 11 | (green >> 18).clamp(0, 63) << 5 | (blue >> 19).clamp(0, 31)) as u16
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
pub(in crate::soft) fn to_word(pixel: impl Pixel) -> u32 {
    let [red, green, blue, alpha] = pixel.unpack();
    red | green << 8 | blue << 16 | alpha << 24
}
