//! Images with their mip levels.

use alloc::boxed::Box;
use alloc::vec::Vec;

use once_cell::race::OnceBox;

use super::{Id, mips, srgb};

/// How many columns make a strip.
pub(crate) const STRIP_WIDTH: u32 = 16;
/// From a texel to the one below it.
pub(crate) const STRIP_PITCH: u32 = STRIP_WIDTH + 1;
/// How much further each mip level lies down the sheet than the sizes above it make necessary.
pub(crate) const LEVEL_GAP: u32 = 4;

/// What a texture's red, green and blue bytes mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Encoding {
    /// They are used as written.
    Plain,
    /// They are decoded from sRGB before they are filtered.
    Srgb,
}

/// An image of RGBA bytes with straight alpha, and its box-filtered mip levels down to one texel.
//
// All levels lie on one sheet, the smaller ones in a column beside the first, at places that vector code can work out.
// The sheet is stored as narrow upright strips, so that texels near each other share cache lines and pages. A level
// repeats its first column and row after its last, and a strip the first column of the next, so the four texels of a
// bilinear read are always at i, i + 1, i + STRIP_PITCH and i + STRIP_PITCH + 1.
pub struct Texture {
    id: Id,
    encoding: Encoding,
    size: [u32; 2],
    level_count: u32,
    strip_length: u32,
    texels: Vec<u32>,
    /// For each texel, the alphas of the bilinear read that starts there. Made when a cutout first asks.
    alpha_squares: OnceBox<Vec<u32>>,
}

/// Why some pixels make no texture.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TextureError {
    /// A side is zero or too long.
    #[error("the image is {0}x{1}; each side must be from 1 to {max}", max = Texture::MAX_SIDE)]
    Size(u32, u32),
    /// There are too many or too few pixels.
    #[error("a {0}x{1} image cannot have {2} pixels")]
    PixelCount(u32, u32, usize),
}

impl Texture {
    /// The longest side that a texture may have.
    pub const MAX_SIDE: u32 = 16384;

    /// Takes pixels in rows from the top.
    pub fn new(width: u32, height: u32, pixels: &[[u8; 4]], encoding: Encoding) -> Result<Self, TextureError> {
        if ![width, height].iter().all(|side| (1..=Self::MAX_SIDE).contains(side)) {
            return Err(TextureError::Size(width, height));
        }
        if pixels.len() != width as usize * height as usize {
            return Err(TextureError::PixelCount(width, height, pixels.len()));
        }
        let mut texture = Self::with_levels([width, height], width.max(height).ilog2() + 1, pixels, encoding);
        mips::for_each_level([width, height], pixels, texture.srgb_tables(), |level, pixels| {
            texture.write(level, pixels)
        });
        Ok(texture)
    }

    /// One white texel: what a missing texture reads as.
    pub fn white() -> Self {
        Self::without_mips(1, 1, &[[255; 4]], Encoding::Plain)
    }

    pub(crate) fn without_mips(width: u32, height: u32, pixels: &[[u8; 4]], encoding: Encoding) -> Self {
        Self::with_levels([width, height], 1, pixels, encoding)
    }

    /// Has room for the levels, and only the first written.
    fn with_levels(size @ [width, height]: [u32; 2], level_count: u32, pixels: &[[u8; 4]], encoding: Encoding) -> Self {
        let strips = width.div_ceil(STRIP_WIDTH) + if level_count > 1 { width.div_ceil(2 * STRIP_WIDTH) } else { 0 };
        let strip_length = (height + LEVEL_GAP * level_count) * STRIP_PITCH;
        let texels = crate::hints::zeroed_on_large_pages(strips as usize * strip_length as usize);
        let alpha_squares = OnceBox::new();
        let mut texture = Self { id: Id::next(), encoding, size, level_count, strip_length, texels, alpha_squares };
        texture.write(0, pixels);
        texture
    }

    /// This texture's own, and no other's.
    pub fn id(&self) -> Id {
        self.id
    }

    /// What its bytes mean.
    pub fn encoding(&self) -> Encoding {
        self.encoding
    }

    /// How many mip levels there are, the full-size one included.
    pub fn level_count(&self) -> usize {
        self.level_count as usize
    }

    /// The width and height of a mip level; 0 is the full size, and past the last level is the last.
    pub fn size(&self, level: usize) -> [u32; 2] {
        self.size.map(|side| (side >> level.min(self.level_count() - 1)).max(1))
    }

    /// A mip level's pixels, in rows from the top.
    pub fn pixels(&self, level: usize) -> Vec<[u8; 4]> {
        let [width, height] = self.size(level);
        let mut pixels = Vec::with_capacity(width as usize * height as usize);
        for y in 0..height {
            for x in (0..width).step_by(STRIP_WIDTH as usize) {
                let run = &self.texels[self.index(level, x, y)..][..STRIP_WIDTH.min(width - x) as usize];
                pixels.extend_from_slice(bytemuck::cast_slice(run));
            }
        }
        pixels
    }

    /// Present if its colour must be decoded.
    #[inline]
    pub(crate) fn srgb_tables(&self) -> Option<&'static srgb::Tables> {
        (self.encoding == Encoding::Srgb).then(srgb::Tables::get)
    }

    pub(crate) fn words(&self) -> &[u32] {
        &self.texels
    }

    /// Top left, top right, bottom left and bottom right, from the lowest byte up.
    pub(crate) fn alpha_squares(&self) -> &[u32] {
        self.alpha_squares.get_or_init(|| {
            let pairs = || self.texels.windows(2).map(|pair| pair[0] >> 24 | pair[1] >> 24 << 8);
            Box::new(pairs().zip(pairs().skip(STRIP_PITCH as usize)).map(|(top, bottom)| top | bottom << 16).collect())
        })
    }

    pub(crate) fn strip_length(&self) -> u32 {
        self.strip_length
    }

    /// The first strip of the column of smaller levels.
    pub(crate) fn mip_strip(&self) -> u32 {
        self.size[0].div_ceil(STRIP_WIDTH)
    }

    /// Where a texel is among the words. `sample` has the same sum in vectors.
    pub(crate) fn index(&self, level: usize, x: u32, y: u32) -> usize {
        let (strip, top) = match level.min(self.level_count() - 1) {
            0 => (0, 0),
            level => (self.mip_strip(), self.size[1] + LEVEL_GAP * level as u32 - 2 * self.size(level)[1]),
        };
        ((strip + x / STRIP_WIDTH) * self.strip_length + (top + y) * STRIP_PITCH + x % STRIP_WIDTH) as usize
    }

    fn write(&mut self, level: usize, pixels: &[[u8; 4]]) {
        let ([width, height], first) = (self.size(level).map(|side| side as usize), self.index(level, 0, 0));
        let mut wrapped = alloc::vec![[0; 4]; width + STRIP_PITCH as usize];
        for y in 0..=height {
            wrapped[..width].copy_from_slice(&pixels[y % height * width..][..width]);
            wrapped[width] = wrapped[0];
            let strips = self.texels[first + y * STRIP_PITCH as usize..].chunks_mut(self.strip_length as usize);
            for (strip, x) in strips.zip((0..width).step_by(STRIP_WIDTH as usize)) {
                let run: &mut [[u8; 4]] = bytemuck::cast_slice_mut(&mut strip[..STRIP_PITCH as usize]);
                run.copy_from_slice(&wrapped[x..x + STRIP_PITCH as usize]);
            }
        }
    }
}

impl core::fmt::Debug for Texture {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        write!(f, "Texture({}x{})", self.size[0], self.size[1])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn levels_keep_the_mean_and_do_not_overlap_whatever_the_size() {
        let mut random = fastrand::Rng::with_seed(1);
        for (width, height) in [(256, 256), (37, 101), (1, 9), (64, 3), (300, 1), (32, 33)] {
            let pixels: Vec<[u8; 4]> = (0..width * height).map(|_| [random.u8(..), 0, 255, random.u8(..2)]).collect();
            let texture = Texture::new(width, height, &pixels, Encoding::Plain).unwrap();
            assert_eq!(texture.pixels(0), pixels);
            mips::for_each_level([width, height], &pixels, None, |level, pixels| {
                assert_eq!(texture.pixels(level), pixels)
            });
            let last = texture.pixels(texture.level_count() - 1);
            assert_eq!(last.len(), 1);
            for channel in 0..4 {
                let mean = pixels.iter().map(|pixel| f64::from(pixel[channel])).sum::<f64>() / pixels.len() as f64;
                assert!((f64::from(last[0][channel]) - mean).abs() < 0.55, "{width}x{height}, channel {channel}");
            }
        }
    }
}
