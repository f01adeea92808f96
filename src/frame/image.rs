//! The render targets that a frame's passes write and read.

use alloc::vec::Vec;
use core::ops::{Index, IndexMut};

use super::held;
use crate::model::Sampler;

/// Names one of a frame's images.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ImageId {
    /// It is drawn afresh in each frame.
    Transient(u8),
    /// It is kept from step to step, and from frame to frame.
    Buffer(u32),
}

impl ImageId {
    /// The frame's result.
    pub const PICTURE: Self = Self::Transient(0);
}

/// What a pixel holds. Alpha is straight.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    /// Depth alone, which lookups compare with.
    Depth,
    /// Four bytes, which are sRGB if the frame is linear.
    Bytes,
    /// Four floats of at least 16 bits.
    Half,
    /// Four floats of 32 bits.
    Float,
    /// One float of 32 bits. It reads as (x, 0, 0, 1).
    Scalar,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dimension {
    Flat,
    /// A pass may use less than the whole of its layer, from the top left.
    Array {
        layer_count: u32,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Image {
    pub size: [u32; 2],
    pub dimension: Dimension,
    pub format: Format,
    /// Whether it needs its mip levels.
    pub has_levels: bool,
    /// Whether a pass reads it while drawing into it. That pass sees what it held before.
    pub feeds_back: bool,
    /// Takes the place of any sampler that a lookup names.
    pub sampler: Option<Sampler>,
}

impl Image {
    pub(super) fn new(size: [u32; 2], format: Format) -> Self {
        Self { size, dimension: Dimension::Flat, format, has_levels: false, feeds_back: false, sampler: None }
    }

    pub fn level_count(&self) -> u32 {
        if self.has_levels { self.size[0].max(self.size[1]).ilog2() + 1 } else { 1 }
    }
}

/// One value for each of a frame's images.
pub(crate) struct PerImage<T> {
    pub transient: Vec<T>,
    pub buffers: Vec<T>,
}

impl<T> Default for PerImage<T> {
    fn default() -> Self {
        Self { transient: Vec::new(), buffers: Vec::new() }
    }
}

impl<T> PerImage<T> {
    #[cfg(feature = "gpu")]
    pub fn iter(&self) -> impl Iterator<Item = (ImageId, &T)> {
        let transient = self.transient.iter().zip(0..).map(|(value, index)| (ImageId::Transient(index), value));
        transient.chain(self.buffers.iter().zip(0..).map(|(value, index)| (ImageId::Buffer(index), value)))
    }

    /// Makes room for a frame's images. A frame leaves the rest, since it may share a window with one that has more.
    pub fn make_room(&mut self, images: &PerImage<Image>, mut blank: impl FnMut() -> T) {
        self.transient.resize_with(self.transient.len().max(images.transient.len()), &mut blank);
        if !images.buffers.is_empty() {
            self.buffers.resize_with(images.buffers.len(), blank);
        }
    }

    pub(super) fn add(&mut self, value: T) -> ImageId {
        self.transient.push(value);
        ImageId::Transient(self.transient.len() as u8 - 1)
    }

    pub fn heap_size(&self) -> usize {
        held(&self.transient) + held(&self.buffers)
    }
}

impl<T> Index<ImageId> for PerImage<T> {
    type Output = T;

    fn index(&self, id: ImageId) -> &T {
        match id {
            ImageId::Transient(index) => &self.transient[usize::from(index)],
            ImageId::Buffer(index) => &self.buffers[index as usize],
        }
    }
}

impl<T> IndexMut<ImageId> for PerImage<T> {
    fn index_mut(&mut self, id: ImageId) -> &mut T {
        match id {
            ImageId::Transient(index) => &mut self.transient[usize::from(index)],
            ImageId::Buffer(index) => &mut self.buffers[index as usize],
        }
    }
}
