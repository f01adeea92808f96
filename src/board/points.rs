//! A piece's projected vertices, and the triangles between them that may cover a pixel of a strip.

use bytemuck::Zeroable;
use glam::Vec3;

use super::triangle::{Corner, Triangle, is_back};
use crate::model::meshlet::{Corners, MAX_TRIANGLES, MAX_VERTICES};
use crate::soft::bin::grid::Rect;
use crate::soft::geometry::clip::clip;
use crate::soft::geometry::project::{Point, Projector, SUBPIXELS};
use crate::soft::geometry::shape::{first_pixel, is_out_of_reach};

/// The cell of a vertex that needs clipping.
const OUTSIDE: u32 = 1 << 31;
const ROW_SHIFT: u32 = 16;
/// Marks the number of a triangle that needs clipping.
const CLIPPED: u8 = 1 << 7;
const _: () = assert!(MAX_TRIANGLES <= CLIPPED as usize);

#[repr(C)]
#[derive(Zeroable)]
pub(super) struct Points {
    /// The numbers of the triangles that are worth walking.
    kept: [u8; MAX_TRIANGLES],
    kept_count: usize,
    /// Whether it is sure that no vertex needs clipping.
    are_inside: bool,
    /// The first column and the first row whose centres do not lie before each vertex, among those that can show.
    cells: [u32; MAX_VERTICES],
    /// Where a vertex needs clipping, this holds the bits of its [`Point`].
    corners: [Corner; MAX_VERTICES],
}

/// A piece as one strip sees it.
pub(super) struct Outline<'a> {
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
    /// Only the pixels of `open` can show.
    #[inline(always)]
    pub fn project(&mut self, projector: &Projector, positions: impl Iterator<Item = Vec3> + Clone, open: Rect) {
        self.are_inside = project_inside(projector, positions.clone(), open, &mut self.corners, &mut self.cells);
        if self.are_inside {
            return;
        }
        let all = positions.zip(&mut self.corners).zip(&mut self.cells);
        for ((position, corner), cell) in all.filter(|(_, cell)| **cell == OUTSIDE) {
            let point: Point = bytemuck::cast(projector.point(position.to_array()));
            if point.depth >= 0.0 {
                *corner = Corner::of(&point);
                *cell = cell_of(corner, open);
            } else {
                *corner = bytemuck::cast(point);
            }
        }
    }

    #[inline(always)]
    pub fn point(&self, vertex: u8) -> Point {
        let corner @ Corner { x, y, depth, inverse_w } = self.corners[usize::from(vertex)];
        match self.cells[usize::from(vertex)] {
            OUTSIDE => bytemuck::cast(corner),
            _ => Point { x: x as f32, y: y as f32, depth, inverse_w },
        }
    }

    /// Drops the triangles that face away or lie between the centres of pixels, and counts the rest.
    #[inline(never)]
    pub fn cull(&mut self, outline: &Outline<'_>) -> usize {
        if self.are_inside { self.cull_with(outline, false) } else { self.cull_with(outline, true) }
    }

    #[inline(always)]
    fn cull_with(&mut self, outline: &Outline<'_>, may_clip: bool) -> usize {
        let Self { corners, cells, kept, .. } = &mut *self;
        let mut count = 0;
        let &Outline { triangles, is_double_sided, is_mirrored, .. } = outline;
        let mut rest = triangles.iter();
        while let Some(&[a, b, c, _]) = rest.next() {
            let [a, b, c] = [usize::from(a), usize::from(b), usize::from(c)];
            let differences = (cells[a] ^ cells[b]) | (cells[a] ^ cells[c]);
            let is_clipped = may_clip && (cells[a] | differences) & OUTSIDE != 0;
            let is_unseen = || {
                differences >> ROW_SHIFT == 0
                    || differences as u16 == 0
                    || !is_double_sided && is_back([&corners[a], &corners[b], &corners[c]], is_mirrored)
            };
            if !is_clipped && is_unseen() {
                continue;
            }
            let number = (triangles.len() - rest.len() - 1) as u8;
            kept[count % MAX_TRIANGLES] = if is_clipped { number | CLIPPED } else { number };
            count += 1;
        }
        self.kept_count = count;
        count
    }

    /// Visits the triangles that were kept, in their order.
    #[inline(never)]
    pub fn walk(&self, outline: &Outline<'_>, mut visit: impl FnMut(&Triangle<'_>)) {
        for &number in &self.kept[..self.kept_count] {
            // No triangle has a marked number.
            let Some(&[a, b, c, _]) = outline.triangles.get(usize::from(number)) else {
                self.walk_clipped(outline, number & !CLIPPED, &mut visit);
                continue;
            };
            let corner = |vertex: u8| &self.corners[usize::from(vertex)];
            visit(&Triangle { corners: [corner(a), corner(b), corner(c)], number, is_clipped: false });
        }
    }

    #[cold]
    #[inline(never)]
    fn walk_clipped(&self, outline: &Outline<'_>, number: u8, visit: &mut dyn FnMut(&Triangle<'_>)) {
        let [a, b, c, _] = outline.triangles[usize::from(number)];
        if is_out_of_reach::<f32>(&[a, b, c].map(|vertex| bytemuck::cast(self.point(vertex))), &outline.scissor) {
            return;
        }
        let polygon = clip(outline.projector, [a, b, c].map(outline.position));
        let Some((first, others)) = polygon.points[..polygon.count].split_first() else { return };
        for pair in others.windows(2) {
            let corners = [first, &pair[0], &pair[1]].map(Corner::of);
            let triangle = Triangle { corners: corners.each_ref(), number, is_clipped: true };
            if outline.is_double_sided || !triangle.is_back(outline.is_mirrored) {
                visit(&triangle);
            }
        }
    }
}

/// Marks each vertex that is near some limit as [`OUTSIDE`], and says whether there was none.
#[inline(never)]
fn project_inside(
    projector: &Projector,
    positions: impl Iterator<Item = Vec3>,
    open: Rect,
    corners: &mut [Corner; MAX_VERTICES],
    cells: &mut [u32; MAX_VERTICES],
) -> bool {
    // With a copy, and with no call in the loop, the whole matrix stays in registers.
    let projector = projector.clone();
    let mut are_inside = true;
    for ((position, corner), cell) in positions.zip(corners).zip(cells) {
        let Some(([x, y], depth, inverse_w)) = projector.project_inside(position) else {
            core::hint::cold_path();
            *cell = OUTSIDE;
            are_inside = false;
            continue;
        };
        *corner = Corner { x, y, depth, inverse_w };
        *cell = cell_of(corner, open);
    }
    are_inside
}

#[inline(always)]
fn cell_of(corner: &Corner, open: Rect) -> u32 {
    let cell = |place: i32, first: i32, count: usize| first_pixel(place - first * SUBPIXELS).max(0).min(count as i32);
    (cell(corner.y, open.top, open.height()) << ROW_SHIFT | cell(corner.x, open.left, open.width())) as u32
}
