//! A piece's projected vertices, and the triangles between them that may cover a pixel of a strip.

use bytemuck::Zeroable;
use fearless_simd::{Level, dispatch};
use glam::Vec3;

use super::spans::{Corner, Triangle};
use crate::model::cluster::{Corners, MAX_VERTICES, PositionGroup};
use crate::soft::clip::clip;
use crate::soft::grid::Rect;
use crate::soft::project::{Point, Projector, SUBPIXELS};

/// The cell of a vertex that needs clipping.
const OUTSIDE: u32 = 1 << 31;
const ROW_SHIFT: u32 = 16;

#[repr(C)]
#[derive(Zeroable)]
pub(super) struct Points {
    /// The first column and the first row of the strip whose centres do not lie before each vertex.
    cells: [u32; MAX_VERTICES],
    /// Where a vertex needs clipping, x and y are the bits of floats, which may be very large.
    corners: [Corner; MAX_VERTICES],
}

/// A piece as one strip sees it.
pub(super) struct Outline<'a> {
    pub level: Level,
    pub projector: &'a Projector,
    pub triangles: &'a [Corners],
    /// A vertex's position, for clipping.
    pub position: &'a dyn Fn(u8) -> Vec3,
    /// The part of the strip that the piece may touch.
    pub scissor: Rect,
    pub is_double_sided: bool,
    pub is_mirrored: bool,
}

impl Points {
    #[inline(never)]
    pub fn project(&mut self, projector: &Projector, positions: impl Iterator<Item = Vec3>, scissor: Rect) {
        // A copy stays in registers.
        let (own, last_row) = (projector.clone(), scissor.height() as i32);
        for ((position, corner), cell) in positions.zip(&mut self.corners).zip(&mut self.cells) {
            *corner = match own.project_plainly(position) {
                Some(([x, y], depth, inverse_w)) => Corner { x, y, depth, inverse_w },
                None => match projector.project_one(position) {
                    point if point.depth >= 0.0 => Corner::of(&point),
                    Point { x, y, depth, inverse_w } => {
                        let (x, y) = (x.to_bits().cast_signed(), y.to_bits().cast_signed());
                        (*corner, *cell) = (Corner { x, y, depth, inverse_w }, OUTSIDE);
                        continue;
                    }
                },
            };
            let row = (Corner::first_pixel(corner.y) - scissor.top).max(0).min(last_row);
            *cell = (row << ROW_SHIFT) as u32 | Corner::first_pixel(corner.x).max(0).min(scissor.right) as u32;
        }
    }

    #[inline(always)]
    pub fn corner(&self, vertex: u8) -> &Corner {
        &self.corners[usize::from(vertex)]
    }

    #[inline(always)]
    pub fn point(&self, vertex: u8) -> Point {
        let Corner { x, y, depth, inverse_w } = *self.corner(vertex);
        let is_outside = self.cells[usize::from(vertex)] == OUTSIDE;
        let place = |along: i32| if is_outside { f32::from_bits(along.cast_unsigned()) } else { along as f32 };
        Point { x: place(x), y: place(y), depth, inverse_w }
    }

    /// Visits the triangles in their order, but for those that face away or lie between the centres of pixels.
    #[inline(never)]
    pub fn walk(&self, outline: &Outline<'_>, mut visit: impl FnMut(&Triangle<'_>)) {
        for corners @ &[a, b, c, _] in outline.triangles {
            let number = || (corners.as_ptr().addr() - outline.triangles.as_ptr().addr()) / size_of::<Corners>();
            let cells = [self.cells[usize::from(a)], self.cells[usize::from(b)], self.cells[usize::from(c)]];
            let differences = (cells[0] ^ cells[1]) | (cells[0] ^ cells[2]);
            if (cells[0] | differences) & OUTSIDE != 0 {
                self.walk_clipped(outline, number(), &mut visit);
            } else if differences >> ROW_SHIFT != 0 && differences as u16 != 0 {
                outline.offer([self.corner(a), self.corner(b), self.corner(c)], (number(), false), &mut visit);
            }
        }
    }

    #[cold]
    #[inline(never)]
    fn walk_clipped(&self, outline: &Outline<'_>, number: usize, mut visit: &mut dyn FnMut(&Triangle<'_>)) {
        let [a, b, c, _] = outline.triangles[number];
        let points = [self.point(a), self.point(b), self.point(c)];
        let all = |holds: &dyn Fn(&Point) -> bool| points.iter().all(holds);
        // Behind the eye a point is mirrored, which its 1/w undoes.
        let past = |place: f32, pixel: i32, point: &Point| (place - (pixel * SUBPIXELS) as f32) * point.inverse_w;
        let Rect { left, top, right, bottom } = outline.scissor;
        if all(&|point| point.inverse_w < 0.0)
            || all(&|point| point.depth == Point::TOO_FAR)
            || all(&|point| past(point.x, left - 1, point) < 0.0)
            || all(&|point| past(point.x, right + 1, point) > 0.0)
            || all(&|point| past(point.y, top - 1, point) < 0.0)
            || all(&|point| past(point.y, bottom + 1, point) > 0.0)
        {
            return;
        }
        let positions = [a, b, c].map(outline.position);
        let group: PositionGroup =
            core::array::from_fn(|axis| core::array::from_fn(|lane| positions[lane.min(2)][axis]));
        let polygon = dispatch!(outline.level, simd => clip(simd, outline.projector, &[group], [0, 1, 2, 0]));
        let Some((first, others)) = polygon.points.as_flattened()[..polygon.count].split_first() else { return };
        for pair in others.windows(2) {
            outline.offer(
                [&Corner::of(first), &Corner::of(&pair[0]), &Corner::of(&pair[1])],
                (number, true),
                &mut visit,
            );
        }
    }
}

impl Outline<'_> {
    #[inline(always)]
    fn offer(
        &self,
        corners @ [a, b, c]: [&Corner; 3],
        (number, is_clipped): (usize, bool),
        visit: &mut impl FnMut(&Triangle<'_>),
    ) {
        let area = i64::from(b.x - a.x) * i64::from(c.y - a.y) + i64::from(a.x - c.x) * i64::from(b.y - a.y);
        let is_back = (area >= 0) != self.is_mirrored;
        if (!is_back || self.is_double_sided) && area != 0 {
            visit(&Triangle { corners, area, number, is_back, is_clipped });
        }
    }
}
