//! A finished picture.

use alloc::vec::Vec;

/// Pixels in rows from the top, each red, green, blue and straight alpha.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Picture {
    width: u32,
    height: u32,
    /// Words rather than byte arrays, for their alignment.
    pixels: Vec<u32>,
}

impl Picture {
    /// A transparent black picture.
    pub fn new(width: u32, height: u32) -> Self {
        Self { width, height, pixels: crate::hints::zeroed_on_large_pages(width as usize * height as usize) }
    }

    /// Changes the size, keeping the memory where it can. What the pixels then hold is unspecified.
    pub fn resize(&mut self, width: u32, height: u32) {
        if self.try_resize([width, height]).is_err() {
            *self = Self::new(width, height);
        }
    }

    /// An error is the number of bytes that the system refused. The picture is then empty.
    pub(crate) fn try_resize(&mut self, [width, height]: [u32; 2]) -> Result<(), usize> {
        let count = (width as usize).saturating_mul(height as usize);
        if count > self.pixels.capacity() {
            *self = Self::default();
            self.pixels = crate::hints::try_zeroed_on_large_pages(count)?;
        }
        self.pixels.resize(count, 0);
        self.width = width;
        self.height = height;
        Ok(())
    }

    /// Pixels across.
    pub fn width(&self) -> u32 {
        self.width
    }

    /// Pixels down.
    pub fn height(&self) -> u32 {
        self.height
    }

    /// Pixels across and down.
    pub fn size(&self) -> [u32; 2] {
        [self.width, self.height]
    }

    /// Every pixel, in rows from the top.
    pub fn pixels(&self) -> &[[u8; 4]] {
        bytemuck::cast_slice(&self.pixels)
    }

    /// Every pixel, to be changed.
    pub fn pixels_mut(&mut self) -> &mut [[u8; 4]] {
        bytemuck::cast_slice_mut(&mut self.pixels)
    }

    /// The pixel `x` from the left and `y` from the top, if the picture has one there.
    pub fn pixel(&self, x: u32, y: u32) -> Option<[u8; 4]> {
        (x < self.width && y < self.height).then(|| self.pixels()[y as usize * self.width as usize + x as usize])
    }

    pub(crate) fn words_mut(&mut self) -> &mut [u32] {
        &mut self.pixels
    }
}

impl core::fmt::Debug for Picture {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        write!(f, "Picture({}x{})", self.width, self.height)
    }
}
