//! Works out a pixel program's inputs for a batch of fragments.
//!
//! Triangles are first only noted, and their fragments cut into chunks of 8 and 16 lanes. Each step is then one short
//! loop over all the chunks, which has no branch that depends on a triangle and overlaps one turn with the next.

use alloc::vec::Vec;

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, f32x16, i32x16};
use fearless_simd_macros::simd;

use super::fragments::{Fragments, PLACE_MASK, Span};
use super::project::{Point, SUBPIXELS};
use crate::frame::Stages;
use crate::lanes::{BATCH, Row};
use crate::model::cluster::{self, MAX_VERTICES};

/// Eight varyings of one vertex, or eight values of one instance.
pub(super) type Octet = [f32; 8];

/// How many octets a surface's inputs take.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Layout {
    pub varying_octets: usize,
    flat_octets: usize,
}

impl Layout {
    pub fn of(stages: &Stages) -> Self {
        let octets = |values: &[usize]| values.len().div_ceil(8).max(1);
        Self { varying_octets: octets(&stages.varying_rows), flat_octets: octets(&stages.flats) }
    }

    fn stride(self) -> usize {
        3 * self.varying_octets + self.flat_octets
    }
}

/// Where a triangle's corners are among its piece's points, and among the vertex program's results.
#[derive(Clone, Copy, Default)]
pub(super) struct Corners {
    pub points: cluster::Corners,
    pub lanes: cluster::Corners,
}

/// Those of a piece's triangles that have fragments still to shade.
pub(super) struct VisiblePiece<'a> {
    pub spans: &'a [Span],
    pub corners: &'a [Corners],
    pub points: &'a [Point; MAX_VERTICES],
    /// The vertex program's results, a vertex at a time.
    pub varyings: &'a [Octet],
    pub flats: &'a [Octet],
    /// Which of the flat values says whether a face is a front one.
    pub front_flat: Option<usize>,
}

/// Some lanes that all belong to one triangle. A narrow chunk's last lanes may not, and are written again later.
#[derive(Clone, Copy, Default)]
struct Chunk {
    triangle: u8,
    lane: u8,
}

/// The triangles of the batch that is being filled.
pub(super) struct Interpolator {
    /// The centres of the fragments' pixels, in subpixels.
    centres: [Row; 2],
    /// The second and third corners' weights, and what their terms were scaled by to get them.
    weights: [Row; 3],
    corners: [[Point; 3]; BATCH],
    /// For each triangle: each octet of varyings at the first corner and how it differs at the other two; then the
    /// flat values.
    octets: Vec<Octet>,
    layout: Layout,
    narrow: [Chunk; BATCH + 2],
    wide: [Chunk; BATCH / 16],
    counts: Counts,
}

#[derive(Clone, Copy, Default)]
struct Counts {
    triangles: usize,
    lanes: usize,
    narrow: usize,
    wide: usize,
}

impl Default for Interpolator {
    fn default() -> Self {
        Self {
            centres: bytemuck::Zeroable::zeroed(),
            weights: bytemuck::Zeroable::zeroed(),
            corners: bytemuck::Zeroable::zeroed(),
            octets: Vec::new(),
            layout: Layout::default(),
            narrow: [Chunk::default(); BATCH + 2],
            wide: Default::default(),
            counts: Counts::default(),
        }
    }
}

impl Interpolator {
    pub fn prepare(&mut self, stages: &Stages) {
        self.layout = Layout::of(stages);
        self.octets.resize(self.octets.len().max(BATCH * self.layout.stride()), [0.0; 8]);
        self.counts = Counts::default();
    }

    pub fn lane_count(&self) -> usize {
        self.counts.lanes
    }

    /// Gives lanes to a piece's fragments from `next` on, until the batch is full. Moves both `next` and the piece's
    /// spans past what was added.
    #[inline(always)]
    pub fn add<S: Simd>(&mut self, simd: S, piece: &mut VisiblePiece<'_>, next: &mut usize) {
        // Nearly all surfaces have this layout, for which the inner loops vanish.
        const SMALLEST: Layout = Layout { varying_octets: 1, flat_octets: 1 };
        match self.layout {
            SMALLEST => self.add_laid_out(simd, SMALLEST, piece, next),
            layout => self.add_laid_out(simd, layout, piece, next),
        }
    }

    #[inline(always)]
    fn add_laid_out<S: Simd>(&mut self, simd: S, layout: Layout, piece: &mut VisiblePiece<'_>, next: &mut usize) {
        let Counts { mut triangles, mut lanes, mut narrow, mut wide } = self.counts;
        let (width, batch_start, mut finished) = (layout.varying_octets, *next - lanes, 0);
        let (varyings, octets) = (&piece.varyings[..BATCH * width], &mut self.octets[..BATCH * layout.stride()]);
        for (span, corners) in piece.spans.iter().zip(piece.corners) {
            let triangle = triangles % BATCH;
            for corner in 0..3 {
                self.corners[triangle][corner] = piece.points[usize::from(corners.points[corner])];
            }
            let own = &mut octets[triangle * layout.stride()..][..layout.stride()];
            for octet in 0..width {
                let at = |corner: usize| &varyings[usize::from(corners.lanes[corner]) * width + octet];
                let (a, b, c) = (
                    f32x8::load_array_ref(simd, at(0)),
                    f32x8::load_array_ref(simd, at(1)),
                    f32x8::load_array_ref(simd, at(2)),
                );
                own[3 * octet..][..3].copy_from_slice(&[a.to_array(), (b - a).to_array(), (c - a).to_array()]);
            }
            own[3 * width..].copy_from_slice(&piece.flats[..layout.flat_octets]);
            if let Some(flat) = piece.front_flat {
                own[3 * width..].as_flattened_mut()[flat] = f32::from_bits(if span.id.is_back() { 0 } else { !0 });
            }

            let end = span.end as usize - batch_start;
            let (count, chunk) =
                (end.min(BATCH) - lanes, |lane: usize| Chunk { triangle: triangle as u8, lane: lane as u8 });
            let rest = lanes + count / 16 * 16;
            while lanes < rest {
                self.wide[wide % (BATCH / 16)] = chunk(lanes);
                (lanes, wide) = (lanes + 16, wide + 1);
            }
            self.narrow[narrow % BATCH] = chunk(rest);
            self.narrow[narrow % BATCH + 1] = chunk(rest + 8);
            (triangles, lanes, narrow) = (triangles + 1, end.min(BATCH), narrow + (count % 16).div_ceil(8));
            finished += usize::from(end <= BATCH);
            if end >= BATCH {
                break;
            }
        }
        (self.counts, *next) = (Counts { triangles, lanes, narrow, wide }, batch_start + lanes);
        (piece.spans, piece.corners) = (&piece.spans[finished..], &piece.corners[finished..]);
    }
}

/// Fills the input rows for the batch, whose fragments start at `first`, and empties it. `height` is the picture's,
/// since hooks count rows from the bottom.
#[simd]
pub(super) fn interpolate<S: Simd>(
    simd: S,
    batch: &mut Interpolator,
    stages: &Stages,
    (fragments, first): (&Fragments, usize),
    height: u32,
    rows: &mut [Row],
) {
    let Interpolator { centres, weights, corners, octets, layout, narrow, wide, counts } = batch;
    let (tile, counts) = (fragments.tile, core::mem::take(counts));
    for (index, places) in fragments.padded()[first..].as_chunks().0[..counts.lanes.div_ceil(16)].iter().enumerate() {
        let (places, lane) = (i32x16::load_array_ref(simd, places) & PLACE_MASK, (16 * index) as u8);
        let x = ((places & (tile.side() as i32 - 1)) + tile.area.left).to_float::<f32x16<S>>() + 0.5;
        let y = ((places >> tile.shift) + tile.area.top).to_float::<f32x16<S>>() + 0.5;
        write(x * SUBPIXELS as f32, &mut centres[0], lane);
        write(y * SUBPIXELS as f32, &mut centres[1], lane);
        for (value, row) in [x, -y + height as f32].into_iter().zip(stages.pixel_rows) {
            if let Some(row) = row {
                write(value, &mut rows[row], lane);
            }
        }
    }

    // Narrow chunks go first, so that wide ones overwrite what they spill.
    let (narrow, wide) = (&narrow[..counts.narrow], &wide[..counts.wide]);
    if !stages.varying_rows.is_empty() {
        weigh::<S, f32x8<S>>(simd, narrow, corners, centres, weights);
        weigh::<S, f32x16<S>>(simd, wide, corners, centres, weights);
    }
    let triangles = Triangles { corners, octets, stride: layout.stride(), weights };
    mix::<S, f32x8<S>>(simd, narrow, &triangles, stages, rows);
    mix::<S, f32x16<S>>(simd, wide, &triangles, stages, rows);
    if stages.slopes.iter().any(|slopes| !slopes.is_empty()) {
        mix_slopes::<S, f32x8<S>>(simd, narrow, &triangles, stages, rows);
        mix_slopes::<S, f32x16<S>>(simd, wide, &triangles, stages, rows);
    }
}

struct Triangles<'a> {
    corners: &'a [[Point; 3]; BATCH],
    octets: &'a [Octet],
    stride: usize,
    weights: &'a [Row; 3],
}

#[inline(always)]
fn read<S: Simd, V: SimdFloat<S, Element = f32>>(simd: S, row: &Row, lane: u8) -> V {
    V::from_slice(simd, &bytemuck::cast_slice(&row.0)[usize::from(lane)..][..V::LEN])
}

#[inline(always)]
fn write<S: Simd, V: SimdFloat<S, Element = f32>>(value: V, row: &mut Row, lane: u8) {
    value.store_slice(&mut bytemuck::cast_slice_mut(&mut row.0)[usize::from(lane)..][..V::LEN]);
}

/// Each corner's term is the area that the pixel makes with the other two, over its own w. That holds for corners
/// behind the eye too, so clipping has no part in it.
#[inline(always)]
fn weigh<S: Simd, V: SimdFloat<S, Element = f32>>(
    simd: S,
    chunks: &[Chunk],
    corners: &[[Point; 3]; BATCH],
    centres: &[Row; 2],
    weights: &mut [Row; 3],
) {
    for &Chunk { triangle, lane } in chunks {
        let [a, b, c] = &corners[usize::from(triangle)];
        let (x, y): (V, V) = (read(simd, &centres[0], lane), read(simd, &centres[1], lane));
        let (ax, bx, cx, ay, by, cy) = (x - a.x, x - b.x, x - c.x, y - a.y, y - b.y, y - c.y);
        let (of_b, of_c) = ((cx * ay - cy * ax) * b.inverse_w, (ax * by - ay * bx) * c.inverse_w);
        let scale = ((bx * cy - by * cx) * a.inverse_w + of_b + of_c).recip();
        write(of_b * scale, &mut weights[0], lane);
        write(of_c * scale, &mut weights[1], lane);
        write(scale, &mut weights[2], lane);
    }
}

/// The varyings, as the first corner's value and two weighted differences, which keeps a constant exact. Then the
/// flat values.
#[inline(always)]
fn mix<S: Simd, V: SimdFloat<S, Element = f32>>(
    simd: S,
    chunks: &[Chunk],
    triangles: &Triangles<'_>,
    stages: &Stages,
    rows: &mut [Row],
) {
    for (octet, rows) in rows[..stages.value_count].chunks_mut(8).enumerate() {
        for &Chunk { triangle, lane } in chunks {
            let [first, to_second, to_third] =
                &triangles.octets[usize::from(triangle) * triangles.stride + 3 * octet..].as_chunks().0[0];
            let (second, third): (V, V) =
                (read(simd, &triangles.weights[0], lane), read(simd, &triangles.weights[1], lane));
            for (index, row) in rows.iter_mut().enumerate().take(8) {
                write(second * to_second[index] + third * to_third[index] + first[index], row, lane);
            }
        }
    }
    let first_octet = 3 * Layout::of(stages).varying_octets;
    let first_row = stages.value_count + stages.slopes[0].len() + stages.slopes[1].len();
    for (octet, rows) in rows[first_row..][..stages.flats.len()].chunks_mut(8).enumerate() {
        for &Chunk { triangle, lane } in chunks {
            let flats = &triangles.octets[usize::from(triangle) * triangles.stride + first_octet + octet];
            for (row, &flat) in rows.iter_mut().zip(flats) {
                write(V::splat(simd, flat), row, lane);
            }
        }
    }
}

/// How varyings change from one pixel to the next, to the right and downward.
#[inline(always)]
fn mix_slopes<S: Simd, V: SimdFloat<S, Element = f32>>(
    simd: S,
    chunks: &[Chunk],
    triangles: &Triangles<'_>,
    stages: &Stages,
    rows: &mut [Row],
) {
    let (right_rows, down_rows) = rows[stages.value_count..].split_at_mut(stages.slopes[0].len());
    for &Chunk { triangle, lane } in chunks {
        let [a, b, c] = &triangles.corners[usize::from(triangle)];
        let octets = triangles.octets[usize::from(triangle) * triangles.stride..].as_chunks::<3>().0;
        let (second, third): (V, V) =
            (read(simd, &triangles.weights[0], lane), read(simd, &triangles.weights[1], lane));
        let scale = read::<S, V>(simd, &triangles.weights[2], lane) * -SUBPIXELS as f32;
        let right = [(b.y - c.y) * a.inverse_w, (c.y - a.y) * b.inverse_w, (a.y - b.y) * c.inverse_w];
        let down = [(c.x - b.x) * a.inverse_w, (a.x - c.x) * b.inverse_w, (b.x - a.x) * c.inverse_w];
        for (terms, varyings, rows) in
            [(right, &stages.slopes[0], &mut *right_rows), (down, &stages.slopes[1], &mut *down_rows)]
        {
            let total = terms[0] + terms[1] + terms[2];
            let (second, third) = ((second * total - terms[1]) * scale, (third * total - terms[2]) * scale);
            for (row, &varying) in rows.iter_mut().zip(varyings) {
                let [_, to_second, to_third] = &octets[varying / 8];
                write(second * to_second[varying % 8] + third * to_third[varying % 8], row, lane);
            }
        }
    }
}
