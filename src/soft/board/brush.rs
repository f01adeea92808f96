//! Draws one piece into a strip.

use alloc::boxed::Box;

use bytemuck::Zeroable;
use fearless_simd::dispatch;
use glam::Affine3;

use super::fixed::{Fixed, is_fixed};
use super::general::General;
use super::light::Colors;
use super::painter::{Job, Strip};
use super::queue::Entry;
use super::spans::{Outlines, Places, Triangle};
use super::{Needs, Pixel};
use crate::frame::{Draw, Frame, SHADOW_SLOPE_BIAS};
use crate::model::cluster::{Corners, GROUP, MAX_VERTICES, PositionGroup};
use crate::model::compact::{Compact, CompactCluster, Indices};
use crate::model::{Alpha, Bounds, Vertex};
use crate::soft::Error;
use crate::soft::displace::finite_bounds;
use crate::soft::pass::grouping;
use crate::soft::piece::Shape;
use crate::soft::project::{Point, Projector};
use crate::soft::stats::Counts;

pub(super) type Groups = [PositionGroup; MAX_VERTICES / GROUP];

/// One cluster of one instance.
pub(super) struct Piece<'a> {
    pub draw: &'a Draw,
    pub transform: &'a Affine3,
    compact: &'a Compact,
    cluster: &'a CompactCluster,
}

impl<'a> Piece<'a> {
    pub fn new(frame: &'a Frame, draw: usize, piece: usize) -> Self {
        let draw = &frame.draws[draw];
        let compact = draw.mesh.compact(grouping(draw));
        let (copy, cluster) = (piece / compact.clusters.len(), piece % compact.clusters.len());
        let transform = &frame.transforms[draw.instances.start as usize + copy];
        Self { draw, transform, compact, cluster: &compact.clusters[cluster] }
    }

    pub fn vertex_count(&self) -> usize {
        self.cluster.vertex_count.into()
    }

    /// The number that one of its vertices has in the mesh.
    #[inline(always)]
    pub fn number(&self, vertex: usize) -> u32 {
        self.compact.indices.get(self.cluster.first_index as usize + vertex)
    }

    /// Of its triangles, and then of others.
    #[inline(always)]
    pub fn corners(&self) -> &'a [Corners] {
        &self.compact.corners[self.cluster.first_triangle as usize..]
    }

    fn gather(&self, positions: &mut Groups) {
        fn gather<T: Copy + Into<u32>>(numbers: &[T], vertices: &[Vertex], positions: &mut Groups) {
            for (numbers, [x, y, z]) in numbers.chunks(GROUP).zip(positions) {
                for lane in 0..GROUP {
                    let number: u32 = (*numbers.get(lane).unwrap_or(&numbers[0])).into();
                    [x[lane], y[lane], z[lane]] = vertices[number as usize].position.to_array();
                }
            }
        }
        match &self.compact.indices {
            Indices::Short(all) => gather(&all[self.cluster.indices()], self.draw.mesh.vertices(), positions),
            Indices::Long(all) => gather(&all[self.cluster.indices()], self.draw.mesh.vertices(), positions),
        }
    }
}

/// What is known of the vertices of the piece that is being drawn.
#[derive(Zeroable)]
pub(super) struct Vertices {
    /// In object space, once they are displaced.
    positions: Groups,
    points: [Point; MAX_VERTICES],
    places: Places,
    colors: Colors,
}

/// A piece's vertices, for shading.
#[derive(Clone, Copy)]
pub(super) struct Placed<'a> {
    pub piece: &'a Piece<'a>,
    pub positions: &'a Groups,
    pub points: &'a [Point; MAX_VERTICES],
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
        General::in_slot(&mut self.general).displace(job, piece, &mut self.vertices.positions)?;
        Ok(finite_bounds(&mut self.vertices.positions, piece.vertex_count()))
    }

    pub fn draw<P: Pixel>(&mut self, job: &Job<'_>, entry: &Entry, strip: &mut Strip<'_, P>) -> Result<(), Error> {
        let (footprint, piece) = (entry.footprint(), Piece::new(job.frame, entry.draw as usize, entry.piece as usize));
        let (surface, Some(view)) = (&*piece.draw.surface, job.pass.view(job.frame, entry.draw as usize)) else {
            return Ok(());
        };
        self.counts.clusters_binned += 1;
        if strip.hides(footprint.rect.intersection(strip.area), footprint.nearest) {
            self.counts.clusters_occluded += 1;
            return Ok(());
        }
        match surface.shader.programs.displace {
            Some(_) => drop(self.displace(job, &piece)?),
            None => piece.gather(&mut self.vertices.positions),
        }
        let Vertices { positions, points, places, colors } = &mut *self.vertices;
        let own_positions = &positions[..piece.vertex_count().div_ceil(GROUP)];
        let projector = dispatch!(job.level, simd => {
            let projector = Projector::new(simd, view, piece.transform);
            projector.project(simd, own_positions, points);
            projector
        });
        let outlines = Outlines {
            level: job.level,
            shape: Shape {
                corners: piece.corners(),
                triangle_count: piece.cluster.triangle_count.into(),
                positions: own_positions,
            },
            projector: &projector,
            points,
            places: places.fill(&points[..piece.vertex_count()]),
            footprint,
            strip: strip.area,
            is_double_sided: surface.material.double_sided,
            is_mirrored: piece.transform.matrix3.determinant() < 0.0,
            slope_bias: if job.is_shadow() { SHADOW_SLOPE_BIAS } else { 0.0 },
        };

        let (placed, counts) = (Placed { piece: &piece, positions, points }, &mut self.counts);
        let has_holes = surface.material.alpha == Alpha::Cutout || surface.shader.programs.coverage.is_some();
        if job.is_shadow() && !has_holes {
            *counts += outlines.walk(&mut |triangle| draw_depth(triangle, strip));
        } else if is_fixed(surface) {
            let normals = self.general.as_ref().and_then(|general| general.normals(surface));
            let mut fixed = Fixed::new(job, placed, normals, colors);
            *counts += outlines.walk(&mut |triangle| fixed.draw(triangle, strip));
            *counts += fixed.counts();
        } else {
            let mut batch = General::in_slot(&mut self.general).begin(job, placed);
            *counts += outlines.walk(&mut |triangle| batch.draw(triangle, strip));
            *counts += batch.finish(strip)?;
        }
        Ok(())
    }
}

fn draw_depth<P>(triangle: &Triangle<'_>, strip: &mut Strip<'_, P>) {
    triangle.for_each_span(|span| {
        let range = strip.range(&span);
        strip.depths[range].iter_mut().zip(span.depths()).for_each(|(stored, depth)| *stored = depth.max(*stored));
    });
}
