//! How pixels and texels are stored.

use serde::{Deserialize, Serialize};

/// What a target's framebuffer holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum PixelFormat {
    /// The desktop's: bytes of red, green, blue and alpha.
    #[default]
    Rgba8888,
    /// A board's: a `u32` with alpha in its highest byte and blue in its lowest.
    Argb8888,
    /// A board's: a `u16` with red in its highest five bits.
    Rgb565,
}

impl PixelFormat {
    /// Whether frames are drawn as a board draws them: in software, in strips, and in fixed point where they can be.
    pub fn is_board(self) -> bool {
        self != Self::Rgba8888
    }

    /// The bytes of one pixel.
    pub fn size(self) -> usize {
        if self == Self::Rgb565 { 2 } else { 4 }
    }

    /// A colour as it reads back from a framebuffer.
    #[cfg(feature = "std")]
    pub(crate) fn quantise(self, color @ [red, green, blue, _]: [u8; 4]) -> [u8; 4] {
        if self != Self::Rgb565 {
            return color;
        }
        let [red, green, blue] = unpack_565(pack_565(red.into(), green.into(), blue.into()));
        [red as u8, green as u8, blue as u8, u8::MAX]
    }
}

/// What a texture's texels are stored as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum TexelFormat {
    /// A byte that picks one of 256 colours, each with its alpha. Index 0 is a hole, if the image has any.
    Palette,
    /// 16 bits of colour. Magenta is a hole, if the image has any.
    Rgb565,
    /// 24 bits of colour. Magenta is a hole, if the image has any.
    Rgb888,
    /// 24 bits of colour and 8 of alpha.
    Rgba8888,
    /// White, with 8 bits of alpha.
    Alpha8,
}

impl TexelFormat {
    /// The bytes of one texel.
    #[inline(always)]
    pub fn size(self) -> usize {
        match self {
            Self::Palette | Self::Alpha8 => 1,
            Self::Rgb565 => 2,
            Self::Rgb888 => 3,
            Self::Rgba8888 => 4,
        }
    }

    /// The texel that stands for a hole, in a format that has no alpha.
    pub(crate) fn key(self) -> Option<u32> {
        match self {
            Self::Rgb565 => Some(0xf81f),
            Self::Rgb888 => Some(0x00ff_00ff),
            _ => None,
        }
    }
}

/// The nearest 16-bit colour to three bytes.
#[inline(always)]
pub(crate) fn pack_565(red: u32, green: u32, blue: u32) -> u16 {
    ((red * 249 + 1014) & 0xf800 | (green * 253 + 505) >> 10 << 5 | (blue * 249 + 1014) >> 11) as u16
}

/// Repeating each channel's highest bits makes full scale 255.
#[inline(always)]
pub(crate) fn unpack_565(color: u16) -> [u32; 3] {
    let color = u32::from(color);
    [((color >> 11) * 33) >> 2, ((color >> 5 & 63) * 65) >> 4, ((color & 31) * 33) >> 2]
}

/// Lays one colour with straight alpha over another. Alpha runs up to 255, and the other channels up to at most 65,535.
#[inline(always)]
pub(crate) fn over(source: [u32; 4], below: [u32; 4]) -> [u32; 4] {
    if below[3] == 255 {
        let mix = |channel: usize| (source[channel] * source[3] + below[channel] * (255 - source[3]) + 127) / 255;
        return [mix(0), mix(1), mix(2), 255];
    }
    let share = source[3] * 255;
    let kept = below[3] * (255 - source[3]);
    let total = share + kept;
    let mix = |channel: usize| {
        (source[channel] * share + below[channel] * kept + total / 2).checked_div(total).unwrap_or(below[channel])
    };
    [mix(0), mix(1), mix(2), (total + 127) / 255]
}

/// Reads the texels of one texture.
#[derive(Clone, Copy)]
pub(crate) struct Texels<'a> {
    pub format: TexelFormat,
    pub bytes: &'a [u8],
    /// A format with a key has the colour of its holes here.
    pub palette: &'a [u32; 256],
    /// A value that no texel has, if the texture has no holes.
    pub key: u32,
}

impl Texels<'_> {
    pub const NO_PALETTE: [u32; 256] = [0; 256];

    /// Red, green, blue and alpha, with red in the lowest byte. An index that is out of range gives some colour.
    #[inline(always)]
    pub fn get(&self, index: usize) -> u32 {
        const OPAQUE: u32 = 0xff00_0000;
        let entry = |index: u8| self.palette[usize::from(index)];
        let keyed = |stored: u32, color: u32| if stored == self.key { entry(0) } else { color | OPAQUE };
        match self.format {
            TexelFormat::Palette => entry(self.stored::<1>(index)[0]),
            TexelFormat::Alpha8 => u32::from(self.stored::<1>(index)[0]) << 24 | !OPAQUE,
            TexelFormat::Rgba8888 => u32::from_le_bytes(self.stored(index)),
            TexelFormat::Rgb565 => {
                let stored = u16::from_le_bytes(self.stored(index));
                let [red, green, blue] = unpack_565(stored);
                keyed(stored.into(), red | green << 8 | blue << 16)
            }
            TexelFormat::Rgb888 => {
                let [red, green, blue] = self.stored(index);
                let stored = u32::from_le_bytes([red, green, blue, 0]);
                keyed(stored, stored)
            }
        }
    }

    #[inline(always)]
    fn stored<const SIZE: usize>(&self, index: usize) -> [u8; SIZE] {
        self.bytes.as_chunks().0.get(index).copied().unwrap_or([0; SIZE])
    }
}

#[cfg(all(test, feature = "std"))]
mod tests {
    use super::*;

    #[test]
    fn sixteen_bit_colour_is_the_nearest_and_survives_a_round_trip() {
        for color in 0..=u16::MAX {
            let [red, green, blue] = unpack_565(color);
            assert_eq!(pack_565(red, green, blue), color);
        }
        for byte in 0..=255 {
            let errors = unpack_565(pack_565(byte, byte, byte)).map(|channel| channel.abs_diff(byte));
            assert!(errors[0] <= 4 && errors[1] <= 2 && errors[2] <= 4, "{byte}: {errors:?}");
        }
    }
}
