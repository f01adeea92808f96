//! Images with their mip levels.

use alloc::borrow::Cow;
use alloc::boxed::Box;
use alloc::vec::Vec;
use core::ops::Range;

use fearless_simd::{Simd, dispatch};
use fearless_simd_macros::simd;
use once_cell::race::OnceBox;
use serde::{Deserialize, Serialize};

use super::packed::Layout;
use super::{Id, Picture, TexelFormat, mips, srgb};
use crate::hints;

/// How many columns make a strip.
pub(crate) const STRIP_WIDTH: u32 = 32;
/// From a texel to the one below it.
pub(crate) const STRIP_PITCH: u32 = STRIP_WIDTH + 1;
/// How much further each mip level lies down the sheet than the sizes above it make necessary.
pub(crate) const LEVEL_GAP: u32 = 4;

/// Room to read a whole word that starts or ends beside a texel of three bytes.
pub(crate) const MARGIN: usize = 4;

/// What a texture's red, green and blue bytes mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Encoding {
    /// They are used as written.
    Plain,
    /// They are decoded from sRGB before they are filtered.
    Srgb,
}

/// An image of RGBA bytes with straight alpha, and its box-filtered mip levels down to one texel.
//
// The levels lie on three sheets, at places that vector code can work out: the first, the second, and a column of all the
// others. A sheet is stored as narrow upright strips, so that texels near each other share cache lines and pages. A level
// repeats its first column and row after its last, and a strip the first column of the next, so the four texels of a
// bilinear read are always at i, i + 1, i + STRIP_PITCH and i + STRIP_PITCH + 1.
pub struct Texture {
    id: Id,
    layout: Layout,
    sheets: Sheets,
    /// [`MARGIN`] bytes lie before the first texel, and after the last. A baked texture borrows them from its file.
    bytes: Cow<'static, [u8]>,
    /// Only a packed texture has one, if an empty one. Any other's texels have four bytes, or three if it is opaque.
    pub(super) palette: Option<Cow<'static, [u32]>>,
    /// The file that holds the image, by which `twinlight.toml` knows it.
    #[cfg(feature = "std")]
    pub(crate) file: Option<std::path::PathBuf>,
    #[cfg(feature = "std")]
    pub(super) copies: super::alpha::Copies,
    /// In a cutout's copy, the first mip level whose alpha is a share to be dithered.
    #[cfg(feature = "std")]
    pub(crate) dithered_level: Option<u8>,
    /// What lookups read in place of the bytes, if it keeps its range.
    #[cfg(feature = "std")]
    pub(crate) floats: Option<super::floats::FloatTexture>,
    /// The texels' alphas alone, made when a cutout first asks.
    alphas: OnceBox<Vec<u8>>,
}

/// In texels.
#[derive(Clone, Copy)]
pub(crate) struct Sheets {
    /// On the first sheet, and on the other two.
    pub strip_lengths: [u32; 2],
    /// Where the second and the third start.
    pub starts: [u32; 2],
    /// The second level's height.
    pub half_height: u32,
}

impl Layout {
    fn for_pixels<const CHANNELS: usize>(
        size: [u32; 2],
        level_count: u32,
        pixels: &[[u8; CHANNELS]],
        encoding: Encoding,
    ) -> Self {
        let is_opaque = are_opaque(pixels);
        let format = if is_opaque { TexelFormat::Rgb888 } else { TexelFormat::Rgba8888 };
        Self { size, level_count, format, encoding, is_opaque }
    }

    /// With how many texels they hold.
    pub(super) fn sheets(&self) -> (Sheets, usize) {
        let Self { size: [width, height], level_count, .. } = *self;
        let half_height = (height / 2).max(1);
        let strips = |level: u32| width.div_ceil(STRIP_WIDTH << level);
        let strip_lengths = [height + 1, half_height + LEVEL_GAP * level_count].map(|rows| rows * STRIP_PITCH);
        let starts = [0, strips(1)].map(|before| strips(0) * strip_lengths[0] + before * strip_lengths[1]);
        let texel_count = if level_count > 1 { starts[1] + strips(2) * strip_lengths[1] } else { starts[0] };
        (Sheets { strip_lengths, starts, half_height }, texel_count as usize)
    }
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
    /// The system refused the memory.
    #[error("out of memory: the system has no room for a {0}x{1} texture")]
    OutOfMemory(u32, u32),
}

impl Texture {
    /// The longest side that a texture may have.
    pub const MAX_SIDE: u32 = 16384;

    /// Takes pixels in rows from the top.
    pub fn new(width: u32, height: u32, pixels: &[[u8; 4]], encoding: Encoding) -> Result<Self, TextureError> {
        Self::from_channels([width, height], pixels, encoding)
    }

    /// The same from RGB or RGBA.
    pub(crate) fn from_channels<const CHANNELS: usize>(
        size @ [width, height]: [u32; 2],
        pixels: &[[u8; CHANNELS]],
        encoding: Encoding,
    ) -> Result<Self, TextureError> {
        Self::check_size(width, height, pixels.len())?;
        let layout = Layout::for_pixels(size, width.max(height).ilog2() + 1, pixels, encoding);
        let bytes = hints::try_zeroed_on_large_pages(layout.byte_count().unwrap_or(0));
        let bytes = bytes.map_err(|_| TextureError::OutOfMemory(width, height))?;
        let mut texture = Self::laid_out(layout, bytes.into(), None);
        let mut colors = Vec::new();
        texture.write_by_way_of(&mut colors, 0, pixels);
        mips::for_each_row(size, pixels, texture.srgb_tables(), &mut |level, y, row| {
            texture.write_row(&mut colors, level, y, row);
        });
        Ok(texture)
    }

    pub(crate) fn check_size(width: u32, height: u32, pixel_count: usize) -> Result<(), TextureError> {
        if ![width, height].iter().all(|side| (1..=Self::MAX_SIDE).contains(side)) {
            return Err(TextureError::Size(width, height));
        }
        if pixel_count != width as usize * height as usize {
            return Err(TextureError::PixelCount(width, height, pixel_count));
        }
        Ok(())
    }

    /// Takes the first few levels ready made, and has no others.
    #[cfg(feature = "std")]
    pub(super) fn from_levels(size: [u32; 2], levels: &[Vec<[u8; 4]>]) -> Self {
        let mut texture = Self::with_levels(size, levels.len() as u32, &levels[0], Encoding::Plain);
        levels.iter().enumerate().skip(1).for_each(|(level, pixels)| texture.write(level, pixels));
        texture
    }

    /// One that is like it in all else. It takes as many of the levels as it has itself.
    #[cfg(feature = "std")]
    pub(super) fn with_other_texels(&self, levels: &[Vec<[u8; 4]>]) -> Self {
        let bytes = alloc::vec![0; self.bytes.len()];
        hints::advise_large_pages(&bytes);
        let mut texture = Self { file: self.file.clone(), ..Self::laid_out(self.layout, bytes.into(), None) };
        levels.iter().enumerate().take(self.level_count()).for_each(|(level, pixels)| texture.write(level, pixels));
        texture
    }

    /// The same texels, as another file holds them.
    #[cfg(feature = "std")]
    pub(crate) fn copy_for(&self, file: &std::path::Path) -> Self {
        Self { file: Some(file.to_owned()), ..Self::laid_out(self.layout, self.bytes.clone(), None) }
    }

    /// One white texel: what a missing texture reads as.
    pub fn white() -> Self {
        Self::without_mips(1, 1, &[[255; 4]], Encoding::Plain)
    }

    pub(crate) fn without_mips(width: u32, height: u32, pixels: &[[u8; 4]], encoding: Encoding) -> Self {
        Self::with_levels([width, height], 1, pixels, encoding)
    }

    /// Makes it what [`Self::without_mips`] gives, in its own memory if that is laid out alike. `row` is room to work in.
    pub(crate) fn refill(&mut self, picture: &Picture, encoding: Encoding, row: &mut Vec<[u8; 3]>) {
        let size = [picture.width(), picture.height()];
        let pixels = picture.pixels();
        if (self.layout.size, self.encoding(), self.is_opaque()) == (size, encoding, are_opaque(pixels)) {
            self.alphas = OnceBox::new();
            self.write_by_way_of(row, 0, pixels);
        } else {
            *self = Self::without_mips(size[0], size[1], pixels, encoding);
        }
    }

    /// Has room for the levels, and only the first written.
    fn with_levels(size: [u32; 2], level_count: u32, pixels: &[[u8; 4]], encoding: Encoding) -> Self {
        let layout = Layout::for_pixels(size, level_count, pixels, encoding);
        let mut texture = Self::laid_out(layout, alloc::vec![0; layout.byte_count().unwrap_or(0)].into(), None);
        texture.write(0, pixels);
        texture
    }

    pub(super) fn laid_out(layout: Layout, bytes: Cow<'static, [u8]>, palette: Option<Cow<'static, [u32]>>) -> Self {
        Self {
            id: Id::next(),
            layout,
            sheets: layout.sheets().0,
            bytes,
            palette,
            #[cfg(feature = "std")]
            file: None,
            #[cfg(feature = "std")]
            copies: Default::default(),
            #[cfg(feature = "std")]
            dithered_level: None,
            #[cfg(feature = "std")]
            floats: None,
            alphas: OnceBox::new(),
        }
    }

    /// This texture's own, and no other's.
    pub fn id(&self) -> Id {
        self.id
    }

    /// What its bytes mean.
    pub fn encoding(&self) -> Encoding {
        self.layout.encoding
    }

    /// What its texels are stored as.
    #[inline]
    pub fn format(&self) -> TexelFormat {
        self.layout.format
    }

    #[cfg(feature = "std")]
    pub(crate) fn layout(&self) -> Layout {
        self.layout
    }

    /// How many mip levels there are, the full-size one included.
    pub fn level_count(&self) -> usize {
        self.layout.level_count as usize
    }

    /// The width and height of a mip level; 0 is the full size, and past the last level is the last.
    pub fn size(&self, level: usize) -> [u32; 2] {
        self.layout.size.map(|side| (side >> level.min(self.level_count() - 1)).max(1))
    }

    /// A mip level's pixels, in rows from the top.
    pub fn pixels(&self, level: usize) -> Vec<[u8; 4]> {
        let [width, height] = self.size(level);
        let mut pixels = Vec::with_capacity(width as usize * height as usize);
        for run in self.runs(level) {
            let bytes = self.bytes_of(&run);
            match self.is_opaque() {
                _ if self.is_packed() => pixels.extend(run.map(|index| self.texels().get(index).to_le_bytes())),
                true => pixels.extend(bytes.as_chunks().0.iter().map(|&[r, g, b]| [r, g, b, 255])),
                false => pixels.extend_from_slice(bytes.as_chunks().0),
            }
        }
        pixels
    }

    /// The same in its own format.
    #[cfg(feature = "gpu")]
    pub(crate) fn stored_rows(&self, level: usize) -> Vec<u8> {
        self.runs(level).flat_map(|run| self.bytes_of(&run)).copied().collect()
    }

    /// The indices of a level's texels, in rows from the top.
    fn runs(&self, level: usize) -> impl Iterator<Item = Range<usize>> {
        let [width, height] = self.size(level);
        let starts = (0..height).flat_map(move |y| (0..width).step_by(STRIP_WIDTH as usize).map(move |x| (x, y)));
        starts.map(move |(x, y)| {
            let first = self.index(level, x, y);
            first..first + STRIP_WIDTH.min(width - x) as usize
        })
    }

    fn bytes_of(&self, run: &Range<usize>) -> &[u8] {
        &self.bytes[MARGIN..][run.start * self.format().size()..run.end * self.format().size()]
    }

    /// Present if its colour must be decoded.
    #[inline]
    pub(crate) fn srgb_tables(&self) -> Option<&'static srgb::Tables> {
        (self.layout.encoding == Encoding::Srgb).then(srgb::Tables::get)
    }

    pub(crate) fn is_opaque(&self) -> bool {
        self.layout.is_opaque
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// For a texture that is neither opaque nor packed.
    pub(crate) fn alphas(&self) -> &[u8] {
        self.alphas
            .get_or_init(|| Box::new(self.bytes[MARGIN..].as_chunks::<4>().0.iter().map(|texel| texel[3]).collect()))
    }

    pub(crate) fn sheets(&self) -> Sheets {
        self.sheets
    }

    /// Where a texel is among all the texels. `sample` has the same sum in vectors.
    pub(crate) fn index(&self, level: usize, x: u32, y: u32) -> usize {
        let level = level.min(self.level_count() - 1);
        let Sheets { starts, half_height, .. } = self.sheets;
        let start = match level {
            0 => 0,
            1 => starts[0],
            _ => starts[1] + (half_height + LEVEL_GAP * (level as u32 - 1) - 2 * self.size(level)[1]) * STRIP_PITCH,
        };
        (start + x / STRIP_WIDTH * self.sheets.strip_lengths[level.min(1)] + y * STRIP_PITCH + x % STRIP_WIDTH) as usize
    }

    fn write(&mut self, level: usize, pixels: &[[u8; 4]]) {
        self.write_by_way_of(&mut Vec::new(), level, pixels);
    }

    fn write_by_way_of<const CHANNELS: usize>(
        &mut self,
        colors: &mut Vec<[u8; 3]>,
        level: usize,
        pixels: &[[u8; CHANNELS]],
    ) {
        for (y, row) in (0..).zip(pixels.chunks_exact(self.size(level)[0] as usize)) {
            self.write_row(colors, level, y, row);
        }
    }

    fn write_row<const CHANNELS: usize>(
        &mut self,
        colors: &mut Vec<[u8; 3]>,
        level: usize,
        y: u32,
        row: &[[u8; CHANNELS]],
    ) {
        if CHANNELS == self.format().size() {
            return self.store_row(level, y, row.as_flattened());
        }
        colors.resize(row.len(), [0; 3]);
        dispatch!(hints::best_simd_level(), simd => drop_alpha(simd, row, colors));
        self.store_row(level, y, colors.as_flattened());
    }

    /// Takes one row of a level, in the texture's own format.
    pub(crate) fn store_row(&mut self, level: usize, y: u32, row: &[u8]) {
        let size = self.format().size();
        let strip_length = self.sheets.strip_lengths[level.min(1)] as usize;
        for y in [y].into_iter().chain((y == 0).then(|| self.size(level)[1])) {
            let first = MARGIN + self.index(level, 0, y) * size;
            let strips = self.bytes.to_mut()[first..].chunks_mut(strip_length * size);
            for (strip, start) in strips.zip((0..row.len()).step_by(STRIP_WIDTH as usize * size)) {
                let run = &row[start..row.len().min(start + STRIP_PITCH as usize * size)];
                strip[..run.len()].copy_from_slice(run);
                if run.len() <= STRIP_WIDTH as usize * size {
                    strip[run.len()..][..size].copy_from_slice(&row[..size]);
                }
            }
        }
    }
}

#[simd]
fn drop_alpha<S: Simd, const CHANNELS: usize>(_simd: S, pixels: &[[u8; CHANNELS]], colors: &mut [[u8; 3]]) {
    for (color, pixel) in colors.iter_mut().zip(pixels) {
        *color = [pixel[0], pixel[1], pixel[2]];
    }
}

fn are_opaque<const CHANNELS: usize>(pixels: &[[u8; CHANNELS]]) -> bool {
    let words = pixels.as_flattened().as_chunks().0.iter().map(|&pixel| u32::from_le_bytes(pixel));
    CHANNELS == 3 || words.fold(!0, |all, word| all & word) >> 24 == 255
}

impl core::fmt::Debug for Texture {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        write!(f, "Texture({}x{})", self.layout.size[0], self.layout.size[1])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn levels_keep_the_mean_and_do_not_overlap_whatever_the_size() {
        let mut random = fastrand::Rng::with_seed(1);
        for (width, height) in [(256, 256), (37, 101), (1, 9), (64, 3), (300, 1), (32, 33), (2, 2), (1000, 5)] {
            let pixels: Vec<[u8; 4]> = (0..width * height)
                .map(|_| [random.u8(..), 0, 255, 255 - random.u8(..2) * (width % 2) as u8])
                .collect();
            let texture = Texture::new(width, height, &pixels, Encoding::Plain).unwrap();
            assert_eq!(texture.pixels(0), pixels);
            let levels = mips::levels([width, height], pixels.clone(), None);
            assert_eq!(Vec::from_iter((0..texture.level_count()).map(|level| texture.pixels(level))), levels);
            let last = texture.pixels(texture.level_count() - 1);
            assert_eq!(last.len(), 1);
            for channel in 0..4 {
                let mean = pixels.iter().map(|pixel| f64::from(pixel[channel])).sum::<f64>() / pixels.len() as f64;
                assert!((f64::from(last[0][channel]) - mean).abs() < 0.55, "{width}x{height}, channel {channel}");
            }
        }
    }
}
