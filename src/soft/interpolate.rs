//! Works out a pixel program's inputs for a batch of fragments.
//!
//! Triangles are first only noted, and their fragments cut into chunks of 8 and 16 lanes. Each step is then one short
//! loop over all the chunks, which has no branch that depends on a triangle and overlaps one turn with the next.

use alloc::vec::Vec;

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, f32x16, i32x16};
use fearless_simd_macros::simd;

use super::fragments::{Fragments, PLACE_MASK};
use super::project::{Point, SUBPIXELS};
use crate::frame::Stages;
use crate::lanes::{BATCH, Row};

/// Eight varyings of one vertex, or eight values of one instance.
pub(super) type Octet = [f32; 8];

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
    stride: usize,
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
            stride: 0,
            narrow: [Chunk::default(); BATCH + 2],
            wide: Default::default(),
            counts: Counts::default(),
        }
    }
}

impl Interpolator {
    pub fn prepare(&mut self, stages: &Stages) {
        self.stride = 3 * stages.varying_rows.len().div_ceil(8) + stages.flats.len().div_ceil(8);
        self.octets.resize(self.octets.len().max(BATCH * self.stride), [0.0; 8]);
        self.counts = Counts::default();
    }

    pub fn lane_count(&self) -> usize {
        self.counts.lanes
    }

    /// Gives a triangle the next `count` lanes, which the batch must have room for.
    #[inline(always)]
    pub fn add<S: Simd>(
        &mut self,
        simd: S,
        corners: [&Point; 3],
        varyings: [&[Octet]; 3],
        flats: &[Octet],
        count: usize,
    ) {
        let Counts { triangles, lanes, narrow, wide } = self.counts;
        for (own, corner) in self.corners[triangles % BATCH].iter_mut().zip(corners) {
            *own = *corner;
        }
        let (own_varyings, own_flats) =
            self.octets[triangles * self.stride..][..self.stride].split_at_mut(3 * varyings[0].len());
        for (((own, a), b), c) in
            own_varyings.as_chunks_mut::<3>().0.iter_mut().zip(varyings[0]).zip(varyings[1]).zip(varyings[2])
        {
            let (a, b, c) =
                (f32x8::load_array_ref(simd, a), f32x8::load_array_ref(simd, b), f32x8::load_array_ref(simd, c));
            *own = [a.to_array(), (b - a).to_array(), (c - a).to_array()];
        }
        // Mostly one octet, which a call to copy would dwarf.
        if let ([own], [flat]) = (&mut *own_flats, flats) {
            *own = *flat;
        } else if !flats.is_empty() {
            own_flats.copy_from_slice(flats);
        }

        let chunk = |lane: usize| Chunk { triangle: triangles as u8, lane: lane as u8 };
        for index in 0..count / 16 {
            self.wide[(wide + index) % (BATCH / 16)] = chunk(lanes + 16 * index);
        }
        let rest = lanes + count / 16 * 16;
        self.narrow[narrow % BATCH] = chunk(rest);
        self.narrow[narrow % BATCH + 1] = chunk(rest + 8);
        let (narrow, wide) = (narrow + (count % 16).div_ceil(8), wide + count / 16);
        self.counts = Counts { triangles: triangles + 1, lanes: lanes + count, narrow, wide };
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
    let Interpolator { centres, weights, corners, octets, stride, narrow, wide, counts } = batch;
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
    let triangles = Triangles { corners, octets, stride: *stride, weights };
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
    let first_octet = 3 * stages.varying_rows.len().div_ceil(8);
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
