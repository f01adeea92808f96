//! Runs a surface's programs on a list of fragments: the vertex program on just the corners that they need, and the
//! pixel program in full batches.

pub(crate) mod batch;
pub(crate) mod facets;
pub(crate) mod fragments;
pub(crate) mod interpolate;
mod points;
#[cfg_attr(not(feature = "std"), expect(dead_code, reason = "only `testing` reads what is found"))]
pub(crate) mod probe;

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::cell::RefCell;
use core::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, u8x64};
use fearless_simd_macros::simd;

use crate::frame::resources::DrawResources;
use crate::frame::signature::{COLOR, FAULT, FLATS, INSTANCE, IS_KEPT, PACKED_COLOR};
use crate::frame::vertices::VertexBatch;
use crate::frame::{Pass, Stages};
use crate::lanes::{BATCH, Machine, Row};
use crate::model::Vertex;
use crate::model::meshlet::{MAX_VERTICES, position_at};
use crate::soft::Error;
use crate::soft::bin::Bins;
use crate::soft::bin::piece::Piece;
use crate::soft::error::Place;
use crate::soft::output::accumulation::Accumulator;
use crate::soft::output::color::Colors;
use crate::soft::raster::alpha_test::Waiting;
use crate::soft::raster::slots::Slots;
use crate::soft::raster::splats::Splats;
use crate::soft::stats::Counts;
use crate::transpose::to_elements;
use batch::{Corners, Interpolator, Layout, Octet, VisiblePiece};
use fragments::{Fragments, Span};
use interpolate::interpolate;
use probe::Probe;

const _: () = assert!(BATCH == MAX_VERTICES, "a piece's vertices must fit one batch, and a byte must name a lane");

/// Where the pixel program's results go.
pub(crate) enum Destination<'a> {
    Store(&'a mut Colors),
    Blend(&'a mut Colors),
    /// With the light beside its bytes, for what is blended over it.
    StoreWithLight(&'a mut Colors, &'a mut Accumulator),
    StoreFloats(&'a mut Accumulator),
    BlendFloats(&'a mut Accumulator),
    /// Whether each fragment is there at all.
    Coverage(&'a mut Waiting),
    /// The alpha of each fragment, in turn.
    Alphas(&'a mut Vec<f32>),
}

/// Some fragments of one surface.
pub(crate) struct Job<'a> {
    pub resources: DrawResources<'a>,
    pub stages: &'a Stages,
    pub bins: &'a Bins,
    pub slots: &'a Slots,
    pub fragments: &'a Fragments,
    /// Present if the fragments are of these.
    pub splats: Option<&'a Splats>,
    pub pass: &'a Pass,
    /// Whether the pixel program gives a fault.
    pub has_faults: bool,
    pub probe: Option<&'a RefCell<Probe>>,
}

#[derive(Default)]
pub(crate) struct Shader {
    vertices: VertexBatch,
    gathered: Gathered,
    /// The vertex program's results, a vertex at a time.
    varyings: Vec<Octet>,
    interpolator: Box<Interpolator>,
    pub pixels: Machine,
}

/// The triangles and pieces whose vertices are in the batch.
struct Gathered {
    corners: Vec<Corners>,
    pieces: Vec<GatheredPiece>,
    /// Those of a piece's vertices that some fragment needs, ascending; and the lane that each of them gets.
    used: [u8; MAX_VERTICES],
    lane_of: [u8; MAX_VERTICES],
}

struct GatheredPiece {
    span_count: usize,
    /// The flat inputs that the pixel program reads.
    flats: [Octet; FLATS.div_ceil(8)],
}

impl Default for Gathered {
    fn default() -> Self {
        Self { corners: Vec::new(), pieces: Vec::new(), used: [0; _], lane_of: [0; _] }
    }
}

#[simd]
pub(crate) fn shade<S: Simd>(
    simd: S,
    shader: &mut Shader,
    job: &Job<'_>,
    mut destination: Destination<'_>,
    counts: &mut Counts,
) -> Result<(), Error> {
    let Job { resources, stages, fragments, .. } = job;
    if fragments.len() == 0 {
        return Ok(());
    }
    let Shader { vertices, gathered, varyings, interpolator, pixels } = shader;
    vertices.prepare(&stages.vertex, resources);
    pixels.prepare(&stages.pixel, resources);
    interpolator.prepare(stages);
    counts.pixels_shaded += fragments.len() as u64;
    if let Some(splats) = job.splats {
        return points::shade(simd, shader, job, splats, &mut destination);
    }

    let front_flat = stages.flats.iter().position(|&flat| flat == INSTANCE);
    let mut spans = fragments.spans();
    let mut next = 0;
    while !spans.is_empty() {
        gather(simd, gathered, vertices, job, spans);
        let vertex_count = vertices.len();
        counts.vertices_shaded += vertex_count as u64;
        let rows = vertices.run(simd, &stages.vertex, resources);
        let rows = rows.map_err(|fault| Error::in_hook(resources.surface, fault, job.place(next)))?;
        transpose_varyings(simd, rows, stages, vertex_count, varyings);

        let mut corners = &gathered.corners[..];
        for GatheredPiece { span_count, flats } in &gathered.pieces {
            let points = job.slots.points(job.slots.of(spans[0].id));
            let mut piece = VisiblePiece { spans: &spans[..*span_count], corners, points, varyings, flats, front_flat };
            spans = &spans[*span_count..];
            corners = &corners[*span_count..];
            while !piece.spans.is_empty() {
                interpolator.add(simd, &mut piece, &mut next);
                if interpolator.lane_count() == BATCH {
                    run_pixels(simd, interpolator, pixels, job, next, &mut destination)?;
                }
            }
        }
    }
    if interpolator.lane_count() > 0 {
        run_pixels(simd, interpolator, pixels, job, next, &mut destination)?;
    }
    Ok(())
}

impl Job<'_> {
    pub fn place(&self, fragment: usize) -> Place {
        let pixel = self.fragments.pixel(fragment);
        if self.pass.is_depth_only() { Place::ShadowTexel(pixel) } else { Place::Pixel(pixel) }
    }

    /// How many samples a fragment covers: none if it is there only for its neighbours' derivatives.
    pub fn samples(&self, fragment: usize) -> u32 {
        self.pass.samples - self.fragments.misses(fragment).count_ones()
    }

    /// A fragment's draw, and its triangle's number in the mesh.
    pub fn origin(&self, fragment: usize) -> (usize, u32) {
        let id = self.fragments.triangle(fragment);
        let item = &self.slots.of(id).item;
        (item.draw as usize, self.bins.piece(self.resources.frame, item).numbers[id.triangle()])
    }

    /// Runs the pixel program on a batch of fragments whose inputs are ready.
    #[inline(always)]
    pub fn run(&self, machine: &mut Machine, batch: Range<usize>) -> Result<(), Error> {
        let ran = machine.run(self.resources.level, &self.stages.pixel, &self.resources, batch.len());
        ran.map_err(|fault| {
            let place = self.place(batch.start + fault.lane);
            Error::in_hook(self.resources.surface, fault, place)
        })
    }

    #[inline(always)]
    pub fn result<'m>(&self, machine: &'m Machine, scalar: usize) -> &'m [u32] {
        &machine.rows()[self.stages.pixel.output_row(scalar)].0
    }

    #[inline(never)]
    fn check_faults(&self, machine: &Machine, batch: Range<usize>) -> Result<(), Error> {
        let codes = &self.result(machine, FAULT)[..batch.len()];
        if codes.iter().fold(0, |any, code| any | code) == 0 {
            return Ok(());
        }
        let first = batch.zip(codes).find(|&(fragment, &code)| code != 0 && self.samples(fragment) > 0);
        first.map_or(Ok(()), |(at, &code)| Err(Error::raised(self.resources.surface, code, self.place(at))))
    }
}

/// Puts the corners of the first spans into the vertex batch, a piece at a time, while they fit.
#[simd]
fn gather<S: Simd>(simd: S, gathered: &mut Gathered, batch: &mut VertexBatch, job: &Job<'_>, spans: &[Span]) {
    let Gathered { corners, pieces, used, lane_of } = gathered;
    pieces.clear();
    corners.resize(corners.len().max(spans.len()), Corners::default());
    let mut first_span = 0;
    while let Some(&Span { id: first_id, .. }) = spans.get(first_span) {
        let piece = job.bins.piece(job.resources.frame, &job.slots.of(first_id).item);
        let first_lane = batch.len();
        if first_lane + piece.vertex_numbers.len() > BATCH {
            break;
        }
        // Marking first and numbering afterwards leaves no triangle waiting for the one before it.
        let mut is_used = [0; MAX_VERTICES];
        let mut span_count = 0;
        for (span, corners) in spans[first_span..].iter().zip(&mut corners[first_span..]) {
            if span.id.slot() != first_id.slot() {
                break;
            }
            let vertices = piece.vertex_indices[span.id.triangle()];
            *corners = Corners { points: piece.point_indices[span.id.triangle()], lanes: vertices };
            vertices[..3].iter().for_each(|&vertex| is_used[usize::from(vertex)] = u8::MAX);
            span_count += 1;
        }
        let mut used_count = 0;
        for (group, marks) in is_used.as_chunks().0.iter().enumerate().take(piece.vertex_numbers.len().div_ceil(64)) {
            let mut marks = u8x64::load_array_ref(simd, marks).simd_eq(u8::MAX).to_bitmask();
            while marks != 0 {
                let vertex = (64 * group as u32 + marks.trailing_zeros()) as u8;
                lane_of[usize::from(vertex)] = (first_lane + used_count) as u8;
                used[used_count % MAX_VERTICES] = vertex;
                used_count += 1;
                marks &= marks - 1;
            }
        }
        for corners in &mut corners[first_span..first_span + span_count] {
            let [a, b, c, _] = corners.lanes;
            corners.lanes = [lane_of[usize::from(a)], lane_of[usize::from(b)], lane_of[usize::from(c)], 0];
        }
        first_span += span_count;

        let used = &used[..used_count];
        let instance = piece.instance().for_pass(job.pass, job.slots.of(first_id).item.instance);
        let number = |lane: usize| piece.vertex_numbers[usize::from(used[lane])];
        let vertices = batch.push(&job.stages.vertex, &piece.draw.mesh, used.len(), number, &instance);
        if piece.is_displaced {
            use_moved(&piece, used, vertices);
        }
        let words = bytemuck::cast_ref::<_, [f32; INSTANCE]>(&instance);
        let GatheredPiece { flats, .. } = pieces.push_mut(GatheredPiece { span_count, flats: Default::default() });
        for (flat, &word) in flats.as_flattened_mut().iter_mut().zip(&job.stages.flats) {
            *flat = words[word.min(INSTANCE - 1)];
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

#[inline(always)]
fn transpose_varyings<S: Simd>(simd: S, rows: &[Row], stages: &Stages, count: usize, varyings: &mut Vec<Octet>) {
    let width = Layout::of(stages).varying_octets;
    varyings.resize(varyings.len().max(BATCH * width), [0.0; 8]);
    let quarters = varyings.as_flattened_mut().as_chunks_mut::<4>().0;
    for (quarter, sources) in stages.varying_rows.chunks(4).enumerate() {
        let lanes = |field: usize| bytemuck::cast_slice::<_, Octet>(&rows[sources[field % sources.len()]].0);
        let lanes = [lanes(0), lanes(1), lanes(2), lanes(3)];
        for (group, vertices) in
            quarters.chunks_exact_mut(16 * width).enumerate().take(count.div_ceil(8).min(BATCH / 8))
        {
            let mut fields = [f32x8::splat(simd, 0.0); 4];
            for (field, lanes) in fields.iter_mut().zip(lanes) {
                *field = f32x8::load_array_ref(simd, &lanes[group]);
            }
            to_elements(fields, |vertex, element| vertices[2 * width * vertex + quarter] = element);
        }
    }
}

/// Shades the batch, whose fragments end at `end`.
#[inline(always)]
fn run_pixels<S: Simd>(
    simd: S,
    interpolator: &mut Interpolator,
    machine: &mut Machine,
    job: &Job<'_>,
    end: usize,
    destination: &mut Destination<'_>,
) -> Result<(), Error> {
    let batch = end - interpolator.lane_count()..end;
    interpolate(simd, interpolator, job.stages, job.fragments, batch.start, job.pass.view.size, machine.rows_mut());
    run_and_deliver(simd, machine, job, batch, destination)
}

/// Takes a batch whose inputs are ready.
#[simd]
fn run_and_deliver<S: Simd>(
    simd: S,
    machine: &mut Machine,
    job: &Job<'_>,
    batch: Range<usize>,
    destination: &mut Destination<'_>,
) -> Result<(), Error> {
    if let Some(probe) = job.probe {
        probe.borrow_mut().watch(machine, job, batch.clone(), destination)?;
    }
    job.run(machine, batch.clone())?;
    if job.has_faults {
        job.check_faults(machine, batch.clone())?;
    }
    let result = |scalar: usize| job.result(machine, scalar);
    let channel = |channel: usize| bytemuck::cast_slice::<_, f32>(result(COLOR + channel));
    let channels = || [channel(0), channel(1), channel(2), channel(3)];
    let fragments = &job.fragments.padded()[batch.clone()];
    match destination {
        Destination::Store(colors) => colors.store(simd, fragments, result(PACKED_COLOR)),
        Destination::Blend(colors) => {
            let [red, green, blue, alpha] = channels();
            for run in job.fragments.runs(batch.clone()) {
                let lane = run.start - batch.start;
                let channels = [&red[lane..], &green[lane..], &blue[lane..], &alpha[lane..]];
                colors.blend(simd, &job.fragments.padded()[run], channels);
            }
        }
        Destination::StoreWithLight(colors, accumulator) => {
            colors.store(simd, fragments, result(PACKED_COLOR));
            accumulator.store(simd, fragments, channels());
        }
        Destination::StoreFloats(accumulator) => accumulator.store(simd, fragments, channels()),
        Destination::BlendFloats(accumulator) => accumulator.blend(simd, fragments, channels()),
        Destination::Alphas(alphas) => alphas.extend_from_slice(&channel(3)[..batch.len()]),
        Destination::Coverage(waiting) if waiting.is_by_sample => {
            waiting.answer_shares(simd, batch.start, &channel(3).as_chunks().0[..batch.len().div_ceil(8)]);
        }
        Destination::Coverage(waiting) => {
            waiting.answer(simd, batch.start, &bytemuck::cast_slice(result(IS_KEPT))[..batch.len().div_ceil(8)]);
        }
    }
    Ok(())
}
