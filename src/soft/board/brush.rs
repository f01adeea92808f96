//! Draws one piece into a strip.

use alloc::boxed::Box;

use bytemuck::Zeroable;
use fearless_simd::dispatch;
use glam::{Affine3, Vec3};

use super::fixed::{Fixed, is_fixed};
use super::general::{General, Moved};
use super::light::Colors;
use super::painter::{Job, Strip};
use super::points::{Outline, Points};
use super::queue::Entry;
use super::spans::{Limits, Slopes, Triangle};
use super::{Needs, Pixel};
use crate::frame::{Draw, Frame, SHADOW_SLOPE_BIAS, Surface};
use crate::model::cluster::position_at;
use crate::model::compact::{Compact, CompactCluster, Indices};
use crate::model::{Alpha, Bounds, Vertex};
use crate::soft::Error;
use crate::soft::pass::grouping;
use crate::soft::project::Projector;
use crate::soft::stats::Counts;

/// One cluster of one instance.
pub(super) struct Piece<'a> {
    pub draw: &'a Draw,
    pub transform: &'a Affine3,
    /// The mesh's.
    vertices: &'a [Vertex],
    /// The numbers of its own among those. One of the two lists is empty.
    numbers: (&'a [u16], &'a [u32]),
    compact: &'a Compact,
    cluster: &'a CompactCluster,
}

impl<'a> Piece<'a> {
    pub fn new(frame: &'a Frame, draw: usize, piece: usize) -> Self {
        let draw = &frame.draws[draw];
        let compact = draw.mesh.compact(grouping(draw));
        let (copy, cluster) = (piece / compact.clusters.len(), &compact.clusters[piece % compact.clusters.len()]);
        let numbers = match &compact.indices {
            Indices::Short(all) => (&all[cluster.indices()], &[][..]),
            Indices::Long(all) => (&[][..], &all[cluster.indices()]),
        };
        let transform = &frame.transforms[draw.instances.start as usize + copy];
        Self { draw, transform, vertices: draw.mesh.vertices(), numbers, compact, cluster }
    }

    pub fn vertex_count(&self) -> usize {
        self.cluster.vertex_count.into()
    }

    /// The number that one of its vertices has in the mesh.
    #[inline(always)]
    pub fn number(&self, vertex: usize) -> u32 {
        self.numbers.0.get(vertex).map_or_else(|| self.numbers.1[vertex], |&number| number.into())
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
    colors: Colors,
}

/// A projected piece, for shading.
#[derive(Clone, Copy)]
pub(super) struct Placed<'a> {
    pub piece: &'a Piece<'a>,
    pub points: &'a Points,
    pub limits: Limits,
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
        let scissor = footprint.rect.intersection(strip.area);
        self.counts.clusters_binned += 1;
        if strip.hides(scissor, footprint.nearest) {
            self.counts.clusters_occluded += 1;
            return Ok(());
        }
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
            moved.map_or_else(|| piece.vertex(vertex.into()).position, |moved| position_at(&moved.positions, vertex))
        };

        let projector = dispatch!(job.level, simd => Projector::new(simd, view, piece.transform));
        let Vertices { points, colors } = &mut *self.vertices;
        match piece.numbers {
            (short @ [_, ..], _) if !is_displaced => {
                points.project(&projector, short.iter().map(|&number| vertices[usize::from(number)].position), scissor);
            }
            _ => points.project(&projector, (0..piece.vertex_count()).map(|vertex| position(vertex as u8)), scissor),
        }
        let outline = Outline {
            level: job.level,
            projector: &projector,
            triangles: &piece.compact.corners[piece.cluster.triangles()],
            position: &position as &dyn Fn(u8) -> Vec3,
            scissor,
            is_double_sided: surface.material.double_sided,
            is_mirrored: piece.transform.matrix3.determinant() < 0.0,
        };
        let limits =
            Limits { scissor, nearest: footprint.nearest, slope_bias: job.is_shadow().then_some(SHADOW_SLOPE_BIAS) };
        let placed = Placed { piece: &piece, points, limits };
        match shader.filter(|_| !is_fixed(surface)) {
            _ if job.is_shadow() && !has_holes(surface) => {
                points.walk(&outline, &mut |triangle| draw_depth(triangle, &limits, strip))
            }
            Some(shader) => {
                let mut batch = shader.begin(job, placed, moved);
                points.walk(&outline, &mut |triangle| batch.draw(triangle, strip));
                self.counts += batch.finish(strip)?;
            }
            None => {
                let mut fixed = Fixed::new(job, placed, moved, colors);
                points.walk(&outline, &mut |triangle| fixed.draw(triangle, strip));
                self.counts += fixed.counts();
            }
        }
        Ok(())
    }
}

fn draw_depth<P>(triangle: &Triangle<'_>, limits: &Limits, strip: &mut Strip<'_, P>) {
    triangle.for_each_span(limits, &mut Slopes::default(), |span, _| {
        let range = strip.range(&span);
        strip.depths[range].iter_mut().zip(span.depths()).for_each(|(stored, depth)| *stored = depth.max(*stored));
    });
}
