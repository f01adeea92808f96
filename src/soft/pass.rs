//! The images of a frame that are drawn one after another: shadow maps, the picture, and each post hook's.

use super::grid::Grid;
use crate::frame::{Draw, Frame, Role, View};
use crate::model::Alpha;
use crate::model::cluster::Grouping;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum PassKind {
    Shadow { layer: usize },
    Picture,
    Post { draw: usize },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Pass {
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
        let draw = &frame.draws[index];
        match (self.kind, draw.role) {
            (PassKind::Shadow { layer }, _) if draw.cast_shadows => Some(&frame.shadow_views[layer]),
            (PassKind::Picture, Role::Object) => Some(&frame.camera),
            (PassKind::Picture, Role::Overlay) => Some(&frame.screen),
            (PassKind::Post { draw }, _) if draw == index => Some(&frame.screen),
            _ => None,
        }
    }
}

#[inline]
pub(super) fn grouping(draw: &Draw) -> Grouping {
    if draw.surface.material.alpha == Alpha::Blend { Grouping::InOrder } else { Grouping::Spatial }
}
