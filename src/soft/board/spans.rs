//! Finds the runs of pixels that a piece's triangles cover in a strip.

use bytemuck::Zeroable;
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use fearless_simd_macros::simd;

use crate::model::cluster::{GROUP, MAX_TRIANGLES, MAX_VERTICES};
use crate::soft::cull::{Rules, Survivors, cull};
use crate::soft::grid::{BLOCK, Rect, Tile};
use crate::soft::piece::{Shape, TriangleId};
use crate::soft::project::{Footprint, Point, Projector, SUBPIXELS};
use crate::soft::setup::{DEPTH, DEPTH_FRACTION, DEPTH_FRACTION_BITS, Setups, set_up_survivors};
use crate::soft::stats::Counts;

/// A wider piece is set up in parts, since its edge equations would not fit 32 bits.
pub(super) const WIDEST: i32 = 128;
/// Blocks are numbered as in one tile that is larger than any picture, which makes a block's number its place.
const WHOLE: Tile = Tile { index: 0, area: Rect { left: 0, top: 0, right: 1 << 16, bottom: 1 << 16 }, shift: 16 };

/// Each point's x and y in subpixels, shifted so that its pixel is the first whose centre it does not lie past.
#[derive(Zeroable)]
pub(super) struct Places([[i32; 2]; MAX_VERTICES]);

impl Places {
    /// `None` if some point needs clipping.
    pub fn fill(&mut self, points: &[Point]) -> Option<&Self> {
        let mut marks = 0;
        for (place, point) in self.0.iter_mut().zip(points) {
            *place =
                [(point.x as i32).wrapping_add(SUBPIXELS / 2 - 1), (point.y as i32).wrapping_add(SUBPIXELS / 2 - 1)];
            marks |= point.depth.to_bits().cast_signed();
        }
        (marks >= 0).then_some(self)
    }

    /// As [`cull`], but a triangle at a time: a core without vectors gains much by giving up on each early.
    #[inline(never)]
    fn cull(&self, shape: &Shape<'_>, rules: &Rules, survivors: &mut Survivors) -> usize {
        let Rect { left, top, right, bottom } = rules.scissor;
        let misses = |a: i32, b: i32, c: i32, first: i32, end: i32| {
            let (past_first, end) = ((first + 1) * SUBPIXELS, end * SUBPIXELS);
            // All lie between the same two centres, or before the first one, or past the last.
            ((a ^ b) | (a ^ c)) as u32 >> SUBPIXELS.ilog2() == 0
                || (a - past_first) & (b - past_first) & (c - past_first) < 0
                || (a - end) | (b - end) | (c - end) >= 0
        };
        let mut count = 0;
        for (triangle, &[a, b, c, _]) in shape.corners[..shape.triangle_count.min(MAX_TRIANGLES)].iter().enumerate() {
            let ([ax, ay], [bx, by], [cx, cy]) =
                (self.0[usize::from(a)], self.0[usize::from(b)], self.0[usize::from(c)]);
            if misses(ay, by, cy, top, bottom) {
                continue;
            }
            let area = i64::from(bx - ax) * i64::from(cy - ay) + i64::from(ax - cx) * i64::from(by - ay);
            if (rules.is_double_sided || (area < 0) != rules.is_mirrored) && !misses(ax, bx, cx, left, right) {
                survivors[count % MAX_TRIANGLES] = triangle as u16;
                count += 1;
            }
        }
        survivors[count..count + GROUP].fill(0);
        count
    }
}

/// A projected piece.
pub(super) struct Outlines<'a> {
    pub level: Level,
    pub shape: Shape<'a>,
    pub projector: &'a Projector,
    pub points: &'a [Point; MAX_VERTICES],
    pub places: Option<&'a Places>,
    pub footprint: Footprint,
    pub strip: Rect,
    pub is_double_sided: bool,
    pub is_mirrored: bool,
    pub slope_bias: f32,
}

impl Outlines<'_> {
    /// Visits the triangles that may cover a pixel, in their order.
    pub fn walk(&self, visit: &mut dyn FnMut(&Triangle<'_>)) -> Counts {
        let (rect, mut triangles) = (self.footprint.rect.intersection(self.strip), 0);
        for left in (rect.left..rect.right).step_by(WIDEST as usize) {
            let rules = Rules {
                tile: WHOLE,
                scissor: Rect { left, right: rect.right.min(left + WIDEST), ..rect },
                nearest: self.footprint.nearest,
                is_multisampled: false,
                is_double_sided: self.is_double_sided,
                is_mirrored: self.is_mirrored,
                slope_bias: self.slope_bias,
            };
            let draw = &mut |setups: &Setups| {
                for lane in (0..GROUP).filter(|lane| setups.live >> lane & 1 != 0) {
                    triangles += 1;
                    visit(&Triangle { setups, lane, scissor: &rules.scissor });
                }
            };
            dispatch!(self.level, simd => set_up(simd, self, &rules, draw));
        }
        Counts { triangles_rasterised: triangles, ..Counts::default() }
    }
}

#[simd]
fn set_up<S: Simd>(simd: S, outlines: &Outlines<'_>, rules: &Rules, draw: &mut dyn FnMut(&Setups)) {
    let (Outlines { shape, projector, points, .. }, mut survivors) = (outlines, [0; MAX_TRIANGLES + GROUP]);
    let count = match outlines.places {
        Some(places) => places.cull(shape, rules, &mut survivors),
        None => cull(simd, shape, points, rules, &mut survivors),
    };
    let (first_id, setups) = (TriangleId::default(), &mut Setups::default());
    set_up_survivors(simd, (shape, &survivors, count), (projector, points), (rules, first_id), setups, draw);
}

/// A triangle that is set up, or one part of a clipped one.
pub(super) struct Triangle<'a> {
    setups: &'a Setups,
    lane: usize,
    scissor: &'a Rect,
}

/// Some pixels of one row. There is at least one, and at most [`WIDEST`].
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub x: i32,
    pub y: i32,
    pub length: usize,
    /// At the first pixel, and from one to the next.
    pub depth: i32,
    pub depth_step: i32,
}

impl Span {
    #[inline(always)]
    pub fn depths(&self) -> impl Iterator<Item = i32> + use<> {
        let (depth, step) = (self.depth, self.depth_step);
        (0..self.length as i32).map(move |pixel| depth.wrapping_add(step.wrapping_mul(pixel)))
    }

    /// From the first pixel that is nearer than what is stored for it, to the last.
    #[inline(always)]
    pub fn visible(mut self, stored: &[i32]) -> Option<Self> {
        let mut first = 0;
        while self.depth <= *stored.get(first)? {
            (first, self.depth) = (first + 1, self.depth.wrapping_add(self.depth_step));
        }
        let stored = &stored[first..];
        let mut last = stored.len() - 1;
        while last > 0 && self.depth.wrapping_add(self.depth_step.wrapping_mul(last as i32)) <= stored[last] {
            last -= 1;
        }
        Some(Self { x: self.x + first as i32, length: last + 1, ..self })
    }
}

impl Triangle<'_> {
    #[inline(always)]
    pub fn id(&self) -> TriangleId {
        TriangleId::from_bits(self.setups.id[self.lane % GROUP])
    }

    #[inline(always)]
    pub fn for_each_span(&self, mut visit: impl FnMut(Span)) {
        let (setups, lane) = (self.setups, self.lane % GROUP);
        let (block, row_shift) = (setups.first_block[lane], WHOLE.shift - BLOCK.ilog2());
        let (left, top) = ((block & ((1 << row_shift) - 1)) * BLOCK, (block >> row_shift) * BLOCK);
        let ends =
            [(self.scissor.left - left).max(0), (self.scissor.right - left).min(setups.columns[lane] * BLOCK) - 1];
        for y in setups.top[lane]..setups.bottom[lane] + 1 {
            let at = |plane: usize, x: i32| {
                let plane = &setups.planes[plane];
                let across = plane.start[lane].wrapping_add(plane.right[lane].wrapping_mul(x));
                across.wrapping_add(plane.down[lane].wrapping_mul(y - top))
            };
            let [mut first, mut last] = ends;
            for edge in 0..3 {
                let (value, step) = (at(edge, 0), setups.planes[edge].right[lane]);
                match (value < 0, step > 0) {
                    (true, true) => first = first.max((!value as u32 / step as u32) as i32 + 1),
                    (true, false) => last = -1,
                    (false, false) if step != 0 => last = last.min((value as u32 / step.unsigned_abs()) as i32),
                    _ => {}
                }
            }
            if first > last {
                continue;
            }
            let depth = at(DEPTH, first).wrapping_add(at(DEPTH_FRACTION, first) >> DEPTH_FRACTION_BITS);
            let (mut depth, mut depth_step) = (depth, setups.planes[DEPTH].right[lane]);
            let end = i64::from(depth) + i64::from(depth_step) * i64::from(last - first);
            // No depth may pass the piece's nearest, or skipping a hidden piece could change a pixel.
            if depth as u32 > setups.nearest as u32 || end as u64 > setups.nearest as u64 {
                depth = depth.clamp(0, setups.nearest);
                depth_step = (end.clamp(0, setups.nearest.into()) as i32 - depth) / (last - first).max(1);
            }
            visit(Span { x: left + first, y, length: (last - first + 1) as usize, depth, depth_step });
        }
    }
}
