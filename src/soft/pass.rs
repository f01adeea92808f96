//! The images of a frame that are drawn one after another: shadow maps, the picture, and each post hook's.

use alloc::vec::Vec;

use super::Error;
use super::bin::grid::Grid;
use crate::frame::{Draw, Frame, Role, View};
use crate::model::cluster::Grouping;
use crate::sample::{ShadowLayer, ShadowMaps};

/// The most texels in all of a frame's shadow maps.
const MOST_SHADOW_TEXELS: u64 = 1 << 30;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PassKind {
    Shadow { layer: usize },
    Picture,
    Post { draw: usize },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Pass {
    pub kind: PassKind,
    pub grid: Grid,
    /// Where its tiles start among those of all the passes that are binned together.
    pub first_bin: usize,
}

impl Pass {
    pub fn is_shadow(&self) -> bool {
        matches!(self.kind, PassKind::Shadow { .. })
    }

    /// The view through which this pass sees a draw, if it draws it at all.
    #[inline]
    pub fn view<'a>(&self, frame: &'a Frame, index: usize) -> Option<&'a View> {
        self.kind.view(frame, index)
    }
}

impl PassKind {
    #[inline]
    pub fn view(self, frame: &Frame, index: usize) -> Option<&View> {
        let draw = &frame.draws[index];
        match (self, draw.role) {
            (PassKind::Shadow { layer }, _) if draw.cast_shadows => Some(&frame.shadow_views[layer]),
            (PassKind::Picture, Role::Object) => Some(&frame.camera),
            (PassKind::Picture, Role::Overlay) => Some(&frame.screen),
            (PassKind::Post { draw }, _) if draw == index => Some(&frame.screen),
            _ => None,
        }
    }
}

#[inline]
pub(crate) fn grouping(draw: &Draw) -> Grouping {
    Grouping::of(&draw.surface.material)
}

/// Empty maps of these sides.
pub(crate) fn shadow_maps(sizes: impl Iterator<Item = u32> + Clone, pitch: usize) -> Result<ShadowMaps, Error> {
    let (mut layers, mut row_count) = (Vec::with_capacity(sizes.clone().count()), 0);
    for size in sizes {
        layers.push(ShadowLayer { first_row: row_count, size });
        row_count += size;
    }
    let texel_count = u64::from(row_count) * pitch as u64;
    if texel_count > MOST_SHADOW_TEXELS {
        return Err(Error::ShadowMemory((texel_count * 4) >> 20));
    }
    Ok(ShadowMaps { depths: crate::hints::zeroed_on_large_pages(texel_count as usize), layers, pitch })
}
