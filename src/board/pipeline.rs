//! Draws one piece into a strip.

use alloc::boxed::Box;

use bytemuck::Zeroable;
use fearless_simd::dispatch;

use super::fixed::{self, Fixed, is_fixed};
use super::general::{General, Moved};
use super::piece::Piece;
use super::points::{Outline, Points};
use super::queue::Entry;
use super::spans::SpanRoom;
use super::strip::Strip;
use super::triangle::{Limits, Triangle};
use super::worker::Job;
use super::{Needs, Pixel};
use crate::frame::{SHADOW_SLOPE_BIAS, Surface};
use crate::model::meshlet::position_at;
use crate::model::{Alpha, Bounds};
use crate::soft::Error;
use crate::soft::geometry::project::{Point, Projector};
use crate::soft::geometry::shape::SMALL;
use crate::soft::stats::Counts;

pub(super) fn has_holes(surface: &Surface) -> bool {
    surface.material.alpha == Alpha::Cutout || surface.shader.programs.coverage.is_some()
}

/// What is known of the vertices of the piece that is being drawn.
#[derive(Zeroable)]
pub(super) struct Vertices {
    points: Points,
    fixed: fixed::Scratch,
    span_room: SpanRoom,
}

/// A projected piece, for shading.
#[derive(Clone, Copy)]
pub(super) struct Placed<'a> {
    pub piece: &'a Piece<'a>,
    pub points: &'a Points,
    pub limits: Limits,
    pub is_mirrored: bool,
}

impl Placed<'_> {
    /// A triangle's corners, before any clipping.
    #[inline(always)]
    pub fn points_of(&self, triangle: u8) -> [Point; 3] {
        let [a, b, c, _] = self.piece.point_corners[usize::from(triangle)];
        [self.points.point(a), self.points.point(b), self.points.point(c)]
    }
}

pub(super) struct Pipeline {
    vertices: Box<Vertices>,
    /// Absent if no surface runs a program.
    general: Option<Box<General>>,
    pub counts: Counts,
}

impl Pipeline {
    pub fn new(needs: &Needs) -> Self {
        Self { vertices: bytemuck::zeroed_box(), general: needs.machines.map(General::new), counts: Counts::default() }
    }

    /// Runs `Displace` on a piece's vertices, and returns the box around them.
    pub fn displace(&mut self, job: &Job<'_>, piece: &Piece<'_>) -> Result<Bounds, Error> {
        General::in_slot(&mut self.general).displace(job, piece)
    }

    pub fn draw<P: Pixel>(&mut self, job: &Job<'_>, entry: &Entry, strip: &mut Strip<'_, P>) -> Result<(), Error> {
        let (footprint, Some(view)) = (entry.footprint(), job.pass.view_of(job.frame, entry.draw as usize)) else {
            return Ok(());
        };
        let nearest = Limits::with_slack(footprint.nearest, SMALL);
        self.counts.meshlets_binned += 1;
        let Some(scissor) = strip.uncovered(footprint.rect.intersection(strip.area), nearest) else {
            self.counts.meshlets_occluded += 1;
            return Ok(());
        };
        let piece = Piece::new(job.frame, entry.draw as usize, entry.piece as usize);
        let surface = &*piece.draw.surface;
        let is_displaced = surface.shader.programs.displace.is_some();
        if is_displaced {
            self.displace(job, &piece)?;
        }
        let general = if is_fixed(surface) && !is_displaced { None } else { Some(General::in_slot(&mut self.general)) };
        let (moved, shader) = general.map(|general| (&general.moved, &mut general.shader)).unzip();
        let moved: Option<&Moved> = moved.filter(|_| is_displaced);
        let position = |vertex: u8| {
            moved.map_or_else(|| piece.point(vertex.into()), |moved| position_at(&moved.positions, vertex))
        };

        let projector = dispatch!(job.level, simd => Projector::new(simd, view, piece.transform));
        let Vertices { points, fixed, span_room } = &mut *self.vertices;
        // This only drops triangles. Values run between the ends of a span, so those must not depend on the strip.
        let open = strip.narrowed(scissor, nearest);
        match piece.short_points().filter(|_| !is_displaced) {
            Some(positions) => points.project(&projector, positions, open),
            None => points.project(&projector, (0..piece.point_count()).map(|point| position(point as u8)), open),
        }
        let outline = Outline {
            projector: &projector,
            triangles: piece.point_corners,
            position: &position,
            scissor,
            is_double_sided: surface.material.double_sided,
            is_mirrored: piece.transform.matrix3.determinant() < 0.0,
        };
        if points.cull(&outline) == 0 {
            return Ok(());
        }
        let limits = Limits { scissor, nearest, slope_bias: job.is_shadow().then_some(SHADOW_SLOPE_BIAS) };
        let placed = Placed { piece: &piece, points, limits, is_mirrored: outline.is_mirrored };
        match shader.filter(|_| !is_fixed(surface)) {
            _ if job.is_shadow() && !has_holes(surface) => {
                points.walk(&outline, |triangle| draw_depth(triangle, &limits, span_room, strip))
            }
            Some(shader) => {
                let mut batch = shader.begin(job, placed, moved);
                points.walk(&outline, |triangle| batch.draw(triangle, span_room, strip));
                self.counts += batch.finish(strip)?;
            }
            None => {
                let mut fixed = Fixed::new(job, placed, moved, fixed);
                points.walk(
                    &outline,
                    #[inline(always)]
                    |triangle| fixed.draw(triangle, span_room, strip),
                );
                self.counts += fixed.counts();
            }
        }
        Ok(())
    }
}

fn draw_depth<P>(triangle: &Triangle<'_>, limits: &Limits, room: &mut SpanRoom, strip: &mut Strip<'_, P>) {
    triangle.for_each_span(limits, room, &mut |span, plane| {
        let depths = strip.depths[strip.rows.range(&span)].iter_mut();
        depths.zip(0..).for_each(|(stored, column)| *stored = plane.at(column).max(*stored));
    });
}
