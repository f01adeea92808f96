//! A piece on its way through a tile.

use fearless_simd::prelude::*;

use super::slots::Slots;
use super::{Sink, Walker, walk};
use crate::frame::View;
use crate::soft::bin::piece::Piece;
use crate::soft::geometry::clip::unround_clipped;
use crate::soft::geometry::cull::Rules;
use crate::soft::geometry::project::Projector;
use crate::soft::geometry::setup::{Setups, set_up_piece};
use crate::soft::geometry::stroke::{place_corners, set_up_strokes};
use crate::soft::stats::Counts;

/// Working memory for rasterising.
#[derive(Default)]
pub(crate) struct Raster {
    setups: Setups,
    walker: Walker,
}

/// A piece whose vertices are projected into the last slot.
pub(crate) struct Opened<'a> {
    pub piece: Piece<'a>,
    pub projector: Projector,
    pub rules: Rules,
    pub is_clipped: bool,
    pub is_stroke: bool,
    pub view: &'a View,
}

impl Opened<'_> {
    /// Readies the points for interpolating, once they have been rasterised.
    #[inline(always)]
    pub fn refine<S: Simd>(&self, simd: S, slots: &mut Slots) {
        if self.is_clipped {
            unround_clipped(simd, &self.projector, &self.piece, slots.last_points_mut());
        } else if self.is_stroke {
            place_corners(simd, self, slots.last_points_mut());
        }
    }

    #[inline(always)]
    pub fn rasterise<S: Simd, const N: usize>(
        &self,
        simd: S,
        slots: &Slots,
        Raster { setups, walker }: &mut Raster,
        sink: &mut impl Sink<N>,
        counts: &mut Counts,
    ) {
        let id = slots.last_id();
        let draw = &mut |setups: &Setups| {
            counts.triangles_rasterised += u64::from(setups.live.count_ones());
            walk(simd, walker, &self.rules.tile, setups, sink);
        };
        match self.is_stroke {
            false => set_up_piece(simd, self, slots.points(slots.of(id)), id, setups, draw),
            true => set_up_strokes(simd, self, id, setups, draw),
        }
    }
}
