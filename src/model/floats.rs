//! Textures of floats: what passes draw into, and images that keep their range.

use alloc::vec::Vec;

use super::mips;

pub(crate) type Texel = [f32; 4];

/// Four floats for each texel, in rows from the top, with each mip level after the one above.
#[derive(Default)]
pub(crate) struct FloatTexture {
    pub texels: Vec<Texel>,
    levels: Vec<Layout>,
}

#[derive(Clone, Copy)]
pub(crate) struct Layout {
    pub start: usize,
    pub size: [u32; 2],
}

impl Layout {
    fn end(self) -> usize {
        self.start + self.size[0] as usize * self.size[1] as usize
    }
}

impl FloatTexture {
    /// Gives it a size, in the memory that it has if that will do. What it then holds is unspecified. An error is the
    /// number of bytes that the system refused.
    pub fn fit(&mut self, size: [u32; 2], level_count: u32) -> Result<(), usize> {
        self.levels.clear();
        for level in 0..level_count {
            let start = self.levels.last().map_or(0, |above| above.end());
            self.levels.push(Layout { start, size: size.map(|side| (side >> level).max(1)) });
        }
        let count = self.levels.last().map_or(0, |last| last.end());
        if count > self.texels.capacity() {
            self.texels = Vec::new();
            self.texels = crate::hints::try_zeroed_on_large_pages(count)?;
        }
        self.texels.resize(count, [0.0; 4]);
        Ok(())
    }

    pub fn level_count(&self) -> usize {
        self.levels.len()
    }

    /// Past the last level is the last.
    pub fn size(&self, level: usize) -> [u32; 2] {
        self.layout(level).size
    }

    /// Of the largest level.
    pub fn texels(&self) -> &[Texel] {
        &self.texels[..self.layout(0).end()]
    }

    #[cfg(feature = "gpu")]
    pub fn level(&self, level: usize) -> &[Texel] {
        &self.texels[self.layout(level).start..self.layout(level).end()]
    }

    pub fn texels_mut(&mut self) -> &mut [Texel] {
        let end = self.layout(0).end();
        &mut self.texels[..end]
    }

    pub fn clear(&mut self) {
        self.texels.fill([0.0; 4]);
    }

    /// Box-filters the other levels from the largest.
    pub fn make_levels(&mut self) {
        for pair in self.levels.windows(2) {
            let [width, height] = pair[0].size;
            let (above, below) = self.texels[pair[0].start..pair[1].end()].split_at_mut(pair[1].start - pair[0].start);
            for (y, means) in (0..).zip(below.chunks_exact_mut(pair[1].size[0] as usize)) {
                if width % 2 == 0 && height % 2 == 0 {
                    let (upper, lower) = above[(2 * y * width) as usize..].split_at(width as usize);
                    for (mean, ([a, b], [c, d])) in
                        means.iter_mut().zip(upper.as_chunks().0.iter().zip(lower.as_chunks().0))
                    {
                        *mean = core::array::from_fn(|at| a[at] * 0.25 + b[at] * 0.25 + c[at] * 0.25 + d[at] * 0.25);
                    }
                    continue;
                }
                means.fill([0.0; 4]);
                let rows = above.chunks_exact(width as usize).skip(2 * y as usize).zip(mips::box_weights(height, y));
                for (row, row_weight) in rows.filter(|&(_, weight)| weight > 0.0) {
                    for (x, mean) in (0..).zip(&mut *means) {
                        let texels = row[2 * x as usize..].iter().zip(mips::box_weights(width, x));
                        for (texel, weight) in texels.filter(|&(_, weight)| weight > 0.0) {
                            *mean =
                                core::array::from_fn(|channel| mean[channel] + texel[channel] * (weight * row_weight));
                        }
                    }
                }
            }
        }
    }

    #[inline(always)]
    pub fn layout(&self, level: usize) -> Layout {
        self.levels[level.min(self.levels.len() - 1)]
    }
}

#[cfg(feature = "std")]
impl super::Texture {
    /// One that lookups read as these numbers, within the range of a GPU's half floats. Its bytes serve all else.
    pub(crate) fn from_floats(size @ [width, height]: [u32; 2], texels: &[Texel]) -> Result<Self, super::TextureError> {
        const GREATEST_HALF: f32 = 65504.0;
        let to_byte = |share: f32| (share * 255.0 + 0.5) as u8;
        let bytes = Vec::from_iter(texels.iter().map(|&[red, green, blue, alpha]| {
            let [red, green, blue] = [red, green, blue].map(super::srgb::encode);
            [red, green, blue, alpha].map(to_byte)
        }));
        let mut texture = Self::new(width, height, &bytes, super::Encoding::Srgb)?;
        let mut floats = FloatTexture::default();
        floats.fit(size, texture.level_count() as u32).map_err(|_| super::TextureError::OutOfMemory(width, height))?;
        for (stored, &given) in floats.texels_mut().as_flattened_mut().iter_mut().zip(texels.as_flattened()) {
            *stored = if given.is_nan() { 0.0 } else { given.clamp(-GREATEST_HALF, GREATEST_HALF) };
        }
        floats.make_levels();
        texture.floats = Some(floats);
        Ok(texture)
    }
}
