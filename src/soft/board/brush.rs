//! Draws one piece into a strip.

use alloc::boxed::Box;

use bytemuck::Zeroable;
use fearless_simd::dispatch;
use glam::{Affine3, Vec3};

use super::fixed::{self, Fixed, is_fixed};
use super::general::{General, Moved};
use super::painter::{Job, Strip};
use super::points::{Outline, Points};
use super::queue::Entry;
use super::spans::{Limits, Triangle};
use super::{Needs, Pixel};
use crate::frame::{Draw, Frame, SHADOW_SLOPE_BIAS, Surface};
use crate::model::cluster::{Corners, position_at};
use crate::model::compact::Indices;
use crate::model::{Alpha, Bounds, Vertex};
use crate::soft::Error;
use crate::soft::pass::grouping;
use crate::soft::project::{Point, Projector};
use crate::soft::stats::Counts;

/// One cluster of one instance.
pub(super) struct Piece<'a> {
    pub draw: &'a Draw,
    pub transform: &'a Affine3,
    /// The mesh's.
    vertices: &'a [Vertex],
    /// Of its own vertices among those, and of the ones that are projected.
    numbers: Numbers<'a>,
    point_numbers: Numbers<'a>,
    /// Each triangle's corners among the first of these, and among the second.
    pub vertex_corners: &'a [Corners],
    point_corners: &'a [Corners],
}

/// One of the two lists is empty.
#[derive(Clone, Copy)]
struct Numbers<'a>(&'a [u16], &'a [u32]);

impl Numbers<'_> {
    #[inline(always)]
    fn get(self, index: usize) -> u32 {
        self.0.get(index).map_or_else(|| self.1[index], |&number| number.into())
    }

    fn len(self) -> usize {
        self.0.len() + self.1.len()
    }
}

impl<'a> Piece<'a> {
    pub fn new(frame: &'a Frame, draw: usize, piece: usize) -> Self {
        let draw = &frame.draws[draw];
        let compact = draw.mesh.compact(grouping(draw));
        let (copy, cluster) = (piece / compact.clusters.len(), &compact.clusters[piece % compact.clusters.len()]);
        let numbers = |range| match &compact.indices {
            Indices::Short(all) => Numbers(&all[range], &[]),
            Indices::Long(all) => Numbers(&[], &all[range]),
        };
        // Vertices that share a position may be displaced apart.
        let (points, point_corners) = match cluster.point_count > 0 && draw.surface.shader.programs.displace.is_none() {
            true => (cluster.points(), &compact.point_corners),
            false => (cluster.vertices(), &compact.corners),
        };
        Self {
            draw,
            transform: &frame.transforms[draw.instances.start as usize + copy],
            vertices: draw.mesh.vertices(),
            numbers: numbers(cluster.vertices()),
            point_numbers: numbers(points),
            vertex_corners: &compact.corners[cluster.triangles()],
            point_corners: &point_corners[cluster.triangles()],
        }
    }

    pub fn vertex_count(&self) -> usize {
        self.numbers.len()
    }

    /// The number that one of its vertices has in the mesh.
    #[inline(always)]
    pub fn number(&self, vertex: usize) -> u32 {
        self.numbers.get(vertex)
    }

    /// As the mesh has it.
    #[inline(always)]
    pub fn vertex(&self, vertex: usize) -> &'a Vertex {
        &self.vertices[self.number(vertex) as usize]
    }
}

pub(super) fn has_holes(surface: &Surface) -> bool {
    surface.material.alpha == Alpha::Cutout || surface.shader.programs.coverage.is_some()
}

/// What is known of the vertices of the piece that is being drawn.
#[derive(Zeroable)]
pub(super) struct Vertices {
    points: Points,
    fixed: fixed::Scratch,
}

/// A projected piece, for shading.
#[derive(Clone, Copy)]
pub(super) struct Placed<'a> {
    pub piece: &'a Piece<'a>,
    pub points: &'a Points,
    pub limits: Limits,
}

impl Placed<'_> {
    /// A triangle's corners, before any clipping.
    #[inline(always)]
    pub fn points_of(&self, triangle: usize) -> [Point; 3] {
        let [a, b, c, _] = self.piece.point_corners[triangle];
        [self.points.point(a), self.points.point(b), self.points.point(c)]
    }
}

pub(super) struct Brush {
    vertices: Box<Vertices>,
    /// Absent if no surface runs a program.
    general: Option<Box<General>>,
    pub counts: Counts,
}

impl Brush {
    pub fn new(needs: &Needs) -> Self {
        Self { vertices: bytemuck::zeroed_box(), general: needs.machines.map(General::new), counts: Counts::default() }
    }

    /// Runs `Displace` on a piece's vertices, and returns the box around them.
    pub fn displace(&mut self, job: &Job<'_>, piece: &Piece<'_>) -> Result<Bounds, Error> {
        General::in_slot(&mut self.general).displace(job, piece)
    }

    pub fn draw<P: Pixel>(&mut self, job: &Job<'_>, entry: &Entry, strip: &mut Strip<'_, P>) -> Result<(), Error> {
        let (footprint, Some(view)) = (entry.footprint(), job.pass.view(job.frame, entry.draw as usize)) else {
            return Ok(());
        };
        let nearest = Limits::with_slack(footprint.nearest);
        self.counts.clusters_binned += 1;
        let Some(scissor) = strip.uncovered(footprint.rect.intersection(strip.area), nearest) else {
            self.counts.clusters_occluded += 1;
            return Ok(());
        };
        let piece = Piece::new(job.frame, entry.draw as usize, entry.piece as usize);
        let (surface, vertices) = (&*piece.draw.surface, piece.vertices);
        let is_displaced = surface.shader.programs.displace.is_some();
        if is_displaced {
            self.displace(job, &piece)?;
        }
        let general = if is_fixed(surface) && !is_displaced { None } else { Some(General::in_slot(&mut self.general)) };
        let (moved, shader) = general.map(|general| (&general.moved, &mut general.shader)).unzip();
        let moved: Option<&Moved> = moved.filter(|_| is_displaced);
        let position = |vertex: u8| {
            moved.map_or_else(
                || vertices[piece.point_numbers.get(vertex.into()) as usize].position,
                |moved| position_at(&moved.positions, vertex),
            )
        };

        let projector = dispatch!(job.level, simd => Projector::new(simd, view, piece.transform));
        let Vertices { points, fixed } = &mut *self.vertices;
        match piece.point_numbers {
            Numbers(short @ [_, ..], _) if !is_displaced => {
                points.project(&projector, short.iter().map(|&number| vertices[usize::from(number)].position), scissor);
            }
            _ => {
                points.project(&projector, (0..piece.point_numbers.len()).map(|vertex| position(vertex as u8)), scissor)
            }
        }
        let outline = Outline {
            level: job.level,
            projector: &projector,
            triangles: piece.point_corners,
            position: &position as &dyn Fn(u8) -> Vec3,
            scissor,
            is_double_sided: surface.material.double_sided,
            is_mirrored: piece.transform.matrix3.determinant() < 0.0,
        };
        let limits = Limits { scissor, nearest, slope_bias: job.is_shadow().then_some(SHADOW_SLOPE_BIAS) };
        let placed = Placed { piece: &piece, points, limits };
        match shader.filter(|_| !is_fixed(surface)) {
            _ if job.is_shadow() && !has_holes(surface) => {
                points.walk(&outline, |triangle| draw_depth(triangle, &limits, strip))
            }
            Some(shader) => {
                let mut batch = shader.begin(job, placed, moved);
                points.walk(&outline, |triangle| batch.draw(triangle, strip));
                self.counts += batch.finish(strip)?;
            }
            None => {
                let mut fixed = Fixed::new(job, placed, moved, fixed);
                points.walk(&outline, |triangle| fixed.draw(triangle, strip));
                self.counts += fixed.counts();
            }
        }
        Ok(())
    }
}

fn draw_depth<P>(triangle: &Triangle<'_>, limits: &Limits, strip: &mut Strip<'_, P>) {
    triangle.for_each_span(limits, &mut |span, plane| {
        let depths = strip.depths[strip.rows.range(&span)].iter_mut();
        depths.zip(span.x..).for_each(|(stored, x)| *stored = plane.at(x, span.y).max(*stored));
    });
}
