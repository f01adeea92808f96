//! Images with their mip levels.

use alloc::vec::Vec;

use super::{Id, srgb};

/// What a texture's red, green and blue bytes mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Encoding {
    /// They are used as written.
    Plain,
    /// They are decoded from sRGB before they are filtered.
    Srgb,
}

/// An image of RGBA bytes with straight alpha, and its box-filtered mip levels down to one texel.
pub struct Texture {
    id: Id,
    encoding: Encoding,
    levels: Vec<Level>,
    /// Every level in rows. Each has one more column and row that repeat its first, so that the four texels of a
    /// bilinear read are always two adjacent pairs.
    texels: Vec<u32>,
    /// Byte `i` of each level's `first_texel`, as a shuffle looks it up.
    level_starts: [[u8; 16]; 4],
}

#[derive(Clone, Copy)]
pub(crate) struct Level {
    pub width: u32,
    pub height: u32,
    pub first_texel: u32,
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
        let mut texture = Self::without_mips(width, height, pixels, encoding);
        texture.add_mips(pixels);
        Ok(texture)
    }

    /// One white texel: what a missing texture reads as.
    pub fn white() -> Self {
        Self::without_mips(1, 1, &[[255; 4]], Encoding::Plain)
    }

    pub(crate) fn without_mips(width: u32, height: u32, pixels: &[[u8; 4]], encoding: Encoding) -> Self {
        let mut texture =
            Self { id: Id::next(), encoding, levels: Vec::new(), texels: Vec::new(), level_starts: [[0; 16]; 4] };
        texture.add_level(width, height, pixels);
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
        self.levels.len()
    }

    /// The width and height of a mip level; 0 is the full size.
    pub fn size(&self, level: usize) -> [u32; 2] {
        let Level { width, height, .. } = self.level(level);
        [width, height]
    }

    /// The rows of a mip level, from the top.
    pub fn rows(&self, level: usize) -> impl Iterator<Item = &[[u8; 4]]> {
        let Level { width, height, first_texel } = self.level(level);
        let rows = bytemuck::cast_slice(&self.texels[first_texel as usize..]).chunks(width as usize + 1);
        rows.take(height as usize).map(move |row| &row[..width as usize])
    }

    /// Past the last level, the last.
    pub(crate) fn level(&self, level: usize) -> Level {
        self.levels[level.min(self.levels.len() - 1)]
    }

    /// Present if its colour must be decoded.
    #[inline]
    pub(crate) fn srgb_tables(&self) -> Option<&'static srgb::Tables> {
        (self.encoding == Encoding::Srgb).then(srgb::Tables::get)
    }

    pub(crate) fn words(&self) -> &[u32] {
        &self.texels
    }

    pub(crate) fn level_starts(&self) -> &[[u8; 16]; 4] {
        &self.level_starts
    }

    fn add_level(&mut self, width: u32, height: u32, pixels: &[[u8; 4]]) {
        let first_texel = self.texels.len() as u32;
        for (plane, byte) in self.level_starts.iter_mut().zip(first_texel.to_le_bytes()) {
            plane[self.levels.len()] = byte;
        }
        self.levels.push(Level { width, height, first_texel });
        self.texels.reserve_exact((width as usize + 1) * (height as usize + 1));
        let rows = pixels.chunks(width as usize);
        for row in rows.clone().chain(rows.take(1)) {
            self.texels.extend(row.iter().chain(&row[..1]).copied().map(u32::from_ne_bytes));
        }
    }

    /// Each level is made from a 16-bit copy of the one above, so rounding does not add up.
    fn add_mips(&mut self, pixels: &[[u8; 4]]) {
        let tables = self.srgb_tables();
        let widen = |[r, g, b, a]: [u8; 4]| match tables {
            Some(tables) => [tables.decode(r), tables.decode(g), tables.decode(b), u16::from(a) * 257],
            None => [r, g, b, a].map(|byte| u16::from(byte) * 257),
        };
        let to_byte = |wide: u16| ((u32::from(wide) + 128) / 257) as u8;
        let narrow = |&[r, g, b, a]: &[u16; 4]| match tables {
            Some(tables) => [tables.encode(r), tables.encode(g), tables.encode(b), to_byte(a)],
            None => [r, g, b, a].map(to_byte),
        };

        let mut size = self.size(0);
        let mut above: Option<Vec<[u16; 4]>> = None;
        while size != [1, 1] {
            let level = match above {
                None => halve(size, pixels, widen),
                Some(above) => halve(size, &above, |texel| texel),
            };
            size = size.map(half);
            self.add_level(size[0], size[1], &level.iter().map(narrow).collect::<Vec<_>>());
            above = Some(level);
        }
    }
}

fn half(side: u32) -> u32 {
    (side / 2).max(1)
}

/// The next mip level: each texel is the mean of the area that it covers.
fn halve<T: Copy>([width, height]: [u32; 2], texels: &[T], widen: impl Fn(T) -> [u16; 4]) -> Vec<[u16; 4]> {
    let mut level = Vec::with_capacity(half(width) as usize * half(height) as usize);
    let mut sums = alloc::vec![[0.0f32; 4]; width as usize];
    for y in 0..half(height) {
        sums.fill([0.0; 4]);
        for (row, weight) in box_weights(height, y) {
            for (sum, &texel) in sums.iter_mut().zip(&texels[row * width as usize..]) {
                add_weighted(sum, widen(texel).map(f32::from), weight);
            }
        }
        level.extend((0..half(width)).map(|x| {
            let mut mean = [0.5; 4];
            box_weights(width, x).for_each(|(column, weight)| add_weighted(&mut mean, sums[column], weight));
            mean.map(|channel| channel as u16)
        }));
    }
    level
}

fn add_weighted(sum: &mut [f32; 4], texel: [f32; 4], weight: f32) {
    *sum = core::array::from_fn(|channel| sum[channel] + texel[channel] * weight);
}

/// The texels along a side that lie under texel `index` of the next level, with their shares of it.
fn box_weights(side: u32, index: u32) -> impl Iterator<Item = (usize, f32)> {
    let (weights, count) = match side {
        1 => ([1.0, 0.0, 0.0], 1),
        _ if side.is_multiple_of(2) => ([0.5, 0.5, 0.0], 2),
        _ => ([side / 2 - index, side / 2, index + 1].map(|share| share as f32 / side as f32), 3),
    };
    (index as usize * 2..).zip(weights).take(count)
}

impl core::fmt::Debug for Texture {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        let [width, height] = self.size(0);
        write!(f, "Texture({width}x{height})")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_mip_level_is_the_mean_whatever_the_size() {
        let mut random = fastrand::Rng::with_seed(1);
        for (width, height) in [(256, 256), (37, 101), (1, 9), (64, 3)] {
            let pixels: Vec<[u8; 4]> = (0..width * height).map(|_| [random.u8(..), 0, 255, random.u8(..2)]).collect();
            let texture = Texture::new(width, height, &pixels, Encoding::Plain).unwrap();
            let last = texture.rows(texture.level_count() - 1).next().unwrap();
            assert_eq!(last.len(), 1);
            for channel in 0..4 {
                let mean = pixels.iter().map(|pixel| f64::from(pixel[channel])).sum::<f64>() / pixels.len() as f64;
                assert!((f64::from(last[0][channel]) - mean).abs() < 0.52, "{width}x{height}, channel {channel}");
            }
        }
    }
}
