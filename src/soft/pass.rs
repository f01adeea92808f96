//! What the CPU adds to a frame's passes: their tiles, and the memory of their shadow maps.

use alloc::vec::Vec;

use super::Error;
use super::bin::grid::{Grid, Rect};
use crate::frame::{Draw, Frame};
use crate::hints::try_zeroed_on_large_pages;
use crate::model::meshlet::Grouping;
use crate::sample::{ShadowLayer, ShadowMaps};

/// The most texels in all of a frame's shadow maps.
const MOST_SHADOW_TEXELS: u64 = 1 << 30;

/// How a pass is cut into tiles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Tiling {
    pub grid: Grid,
    /// Nothing is drawn outside this.
    pub scissor: Rect,
    /// Where its tiles start among those of all the passes that are binned together.
    pub first_bin: usize,
}

impl Tiling {
    pub fn end_bin(&self) -> usize {
        self.first_bin + self.grid.tile_count()
    }
}

#[inline]
pub(crate) fn grouping(draw: &Draw) -> Grouping {
    Grouping::of(&draw.surface.material)
}

/// The side of each layer of a frame's shadow map array.
pub(crate) fn shadow_sizes(frame: &Frame) -> impl Iterator<Item = u32> + Clone {
    frame.passes.iter().filter(|pass| pass.is_depth_only()).map(|pass| pass.view.size[0])
}

/// Empty maps of these sides.
pub(crate) fn shadow_maps(sizes: impl Iterator<Item = u32> + Clone, pitch: usize) -> Result<ShadowMaps, Error> {
    let mut layers = Vec::with_capacity(sizes.clone().count());
    let mut row_count = 0;
    for size in sizes {
        layers.push(ShadowLayer { first_row: row_count, size });
        row_count += size;
    }
    let texel_count = u64::from(row_count) * pitch as u64;
    if texel_count > MOST_SHADOW_TEXELS {
        return Err(Error::ShadowMemory((texel_count * 4) >> 20));
    }
    let depths = try_zeroed_on_large_pages(texel_count as usize).map_err(Error::refused("the shadow maps"))?;
    Ok(ShadowMaps { depths, layers, pitch, occupancies: Vec::new() })
}
