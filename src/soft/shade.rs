//! Runs a surface's programs on a list of fragments: the vertex program on just the corners that they need, and the
//! pixel program in full batches.

use alloc::vec::Vec;
use core::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::Error;
use super::bin::Bins;
use super::color::Colors;
use super::error::Place;
use super::fragments::{Fragments, SPARE, Span};
use super::interpolate::{Interpolator, Triangle};
use super::piece::Piece;
use super::slots::Slots;
use super::stats::Counts;
use crate::frame::Stages;
use crate::frame::resources::DrawResources;
use crate::frame::signature::{COLOR, INSTANCE, IS_KEPT, PACKED_COLOR};
use crate::frame::vertices::VertexBatch;
use crate::lanes::{BATCH, Machine, Program};
use crate::model::Vertex;
use crate::model::cluster::{MAX_VERTICES, position_at};

const _: () = assert!(BATCH == MAX_VERTICES, "a piece's vertices must fit one batch, and a byte must name a lane");

/// Where the pixel program's results go.
pub(super) enum Output<'a> {
    Store(&'a mut Colors),
    Blend(&'a mut Colors),
    /// Whether each fragment is there at all.
    Coverage(&'a mut Vec<i32>),
}

/// Some fragments of one surface.
pub(super) struct Job<'a> {
    pub resources: DrawResources<'a>,
    pub stages: &'a Stages,
    pub bins: &'a Bins,
    pub slots: &'a Slots,
    pub fragments: &'a Fragments,
    pub height: u32,
    pub is_shadow: bool,
}

#[derive(Default)]
pub(super) struct Shader {
    vertices: VertexBatch,
    pixels: Machine,
    /// The triangles and pieces whose vertices are in the batch.
    corners: Vec<Corners>,
    pieces: Vec<BatchedPiece>,
}

#[derive(Clone, Copy)]
struct Corners {
    points: [u8; 3],
    lanes: [u8; 3],
}

struct BatchedPiece {
    span_count: usize,
    instance: [u32; INSTANCE],
}

#[simd]
pub(super) fn shade<S: Simd>(
    simd: S,
    shader: &mut Shader,
    job: &Job<'_>,
    mut output: Output<'_>,
    counts: &mut Counts,
) -> Result<(), Error> {
    let Job { resources, stages, fragments, .. } = job;
    if fragments.len() == 0 {
        return Ok(());
    }
    shader.vertices.prepare(&stages.vertex, resources);
    shader.pixels.prepare(&stages.pixel, resources);
    counts.pixels_shaded += fragments.len() as u64;

    // The fragments whose inputs are in the pixel program's rows.
    let mut batch = 0..0;
    let mut spans = fragments.spans();
    while !spans.is_empty() {
        shader.gather_vertices(job, spans);
        counts.vertices_shaded += shader.vertices.len() as u64;
        let vertex_rows = shader.vertices.run(&stages.vertex, resources);
        let vertex_rows =
            vertex_rows.map_err(|fault| Error::in_hook(resources.surface, fault, job.place(batch.end)))?;
        let interpolator = Interpolator { stages, fragments, vertex_rows, height: job.height as f32 };

        let mut corners = shader.corners.iter();
        for BatchedPiece { span_count, instance } in &shader.pieces {
            let (own, rest) = spans.split_at(*span_count);
            spans = rest;
            let points = job.slots.points(job.slots.of(own[0].id));
            for (span, &Corners { points: [a, b, c], lanes }) in own.iter().zip(&mut corners) {
                let points = [points[usize::from(a)], points[usize::from(b)], points[usize::from(c)]];
                let triangle = Triangle { points, lanes, instance, is_back: span.id.is_back() };
                while batch.end < span.end as usize {
                    let end = (span.end as usize).min(batch.start + BATCH);
                    interpolator.fill(
                        simd,
                        &triangle,
                        batch.end..end,
                        shader.pixels.rows_mut(),
                        batch.end - batch.start,
                    );
                    batch.end = end;
                    if end == batch.start + BATCH || end == fragments.len() {
                        run_pixels(simd, &mut shader.pixels, job, batch, &mut output)?;
                        batch = end..end;
                    }
                }
            }
        }
    }
    Ok(())
}

impl Job<'_> {
    fn place(&self, fragment: usize) -> Place {
        let pixel = self.fragments.pixel(fragment);
        if self.is_shadow { Place::ShadowTexel(pixel) } else { Place::Pixel(pixel) }
    }
}

impl Shader {
    /// Puts the corners of the first spans into the vertex batch, a piece at a time, while they fit.
    #[inline(always)]
    fn gather_vertices(&mut self, job: &Job<'_>, spans: &[Span]) {
        self.corners.clear();
        self.pieces.clear();
        // One more than the lane that each of a piece's vertices last got. Lanes of earlier pieces are lower.
        let mut lane_after = [0u16; MAX_VERTICES];
        // One to spare, as it is written whether the vertex is new or not.
        let mut vertex_in = [0u8; BATCH + 1];
        let mut indices = [0; BATCH];
        for spans in spans.chunk_by(|a, b| a.id.slot() == b.id.slot()) {
            let piece = job.bins.piece(job.resources.frame, &job.slots.of(spans[0].id).item);
            let first_lane = self.vertices.len();
            if first_lane + piece.vertices.len().min(3 * spans.len()) > BATCH {
                break;
            }
            let mut next_lane = first_lane;
            self.corners.extend(spans.iter().map(|span| {
                let triangle = &piece.triangles[span.id.triangle()];
                let mut lanes = [0; 3];
                for (lane, vertex) in lanes.iter_mut().zip(triangle.vertices) {
                    let known = &mut lane_after[usize::from(vertex)];
                    let is_new = usize::from(*known) <= first_lane;
                    vertex_in[next_lane] = vertex;
                    next_lane += usize::from(is_new);
                    *known = core::hint::select_unpredictable(is_new, next_lane as u16, *known);
                    *lane = (*known - 1) as u8;
                }
                Corners { points: piece.point_indices(triangle), lanes }
            }));

            let (used, instance) = (&vertex_in[first_lane..next_lane], piece.instance());
            for (index, &vertex) in indices.iter_mut().zip(used) {
                *index = piece.vertices[usize::from(vertex)];
            }
            let vertices = self.vertices.push(&job.stages.vertex, &piece.draw.mesh, &indices[..used.len()], &instance);
            if piece.is_displaced {
                use_moved(&piece, used, vertices);
            }
            self.pieces.push(BatchedPiece { span_count: spans.len(), instance: bytemuck::cast(instance) });
        }
    }
}

fn use_moved(piece: &Piece<'_>, used: &[u8], vertices: &mut [Vertex]) {
    for (vertex, &index) in vertices.iter_mut().zip(used) {
        vertex.position = position_at(piece.positions, index);
        if !piece.normals.is_empty() {
            vertex.normal = position_at(piece.normals, index);
        }
    }
}

#[simd]
fn run_pixels<S: Simd>(
    simd: S,
    machine: &mut Machine,
    job: &Job<'_>,
    batch: Range<usize>,
    output: &mut Output<'_>,
) -> Result<(), Error> {
    let (program, resources): (&Program, _) = (&job.stages.pixel, &job.resources);
    if let Err(fault) = machine.run(resources.level, program, resources, batch.len()) {
        let place = job.place(batch.start + fault.lane);
        return Err(Error::in_hook(resources.surface, fault, place));
    }
    let result = |scalar: usize| &machine.rows()[program.output_row(scalar)].0;
    match output {
        Output::Store(colors) => colors.store(simd, &job.fragments.padded()[batch], result(PACKED_COLOR)),
        Output::Blend(colors) => {
            let channels = [COLOR, COLOR + 1, COLOR + 2, COLOR + 3].map(|scalar| bytemuck::cast_slice(result(scalar)));
            for run in job.fragments.runs(batch.clone()) {
                let lane = run.start - batch.start;
                colors.blend(simd, &job.fragments.padded()[run], channels.map(|channel: &[f32]| &channel[lane..]));
            }
        }
        Output::Coverage(is_kept) => {
            is_kept.truncate(batch.start);
            is_kept.extend_from_slice(bytemuck::cast_slice(&result(IS_KEPT)[..batch.len() + SPARE]));
        }
    }
    Ok(())
}
