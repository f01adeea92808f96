//! Works out a pixel program's inputs for a batch of fragments.
//!
//! Triangles are first only noted, and their fragments cut into chunks of 8 and 16 lanes. Each step is then one short
//! loop over all the chunks, which has no branch that depends on a triangle and overlaps one turn with the next.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, f32x16, i32x16};
use fearless_simd_macros::simd;

use super::batch::{Chunk, Interpolator, Layout, Octet, Planes};
use super::fragments::{Fragments, PLACE_MASK};
use super::grid::Tile;
use super::project::{Point, SUBPIXELS, load_points};
use crate::frame::Stages;
use crate::lanes::{BATCH, Row};

/// Fills the input rows for the batch, whose fragments start at `first`, and empties it. `size` is the picture's.
#[simd]
pub(super) fn interpolate<S: Simd>(
    simd: S,
    batch: &mut Interpolator,
    stages: &Stages,
    (fragments, first): (&Fragments, usize),
    size: [u32; 2],
    rows: &mut [Row],
) {
    let Interpolator { centres, weights, corners, planes, octets, layout, narrow, wide, counts } = batch;
    let counts = core::mem::take(counts);
    let places = &fragments.padded()[first..].as_chunks().0[..counts.lanes.div_ceil(16)];
    find_centres(simd, &fragments.tile, places, centres);
    for lane in (0..places.len()).map(|index| (16 * index) as u8) {
        if let Some(row) = stages.pixel_rows[0] {
            write(read::<S, f32x16<S>>(simd, &centres[0], lane), &mut rows[row], lane);
        }
        // Hooks count rows from the bottom.
        if let Some(row) = stages.pixel_rows[1] {
            write(-read::<S, f32x16<S>>(simd, &centres[1], lane) + size[1] as f32, &mut rows[row], lane);
        }
    }

    // Narrow chunks go first, so that wide ones overwrite what they spill.
    let (narrow, wide) = (&narrow[..counts.narrow], &wide[..counts.wide]);
    if !stages.varying_rows.is_empty() {
        find_planes(simd, &corners.as_chunks().0[..counts.triangles.div_ceil(8)], size, planes);
        weigh::<S, f32x8<S>>(simd, narrow, planes, centres, weights);
        weigh::<S, f32x16<S>>(simd, wide, planes, centres, weights);
    }
    let triangles = Triangles { planes, octets, stride: layout.stride(), weights };
    mix::<S, f32x8<S>>(simd, narrow, &triangles, stages, rows);
    mix::<S, f32x16<S>>(simd, wide, &triangles, stages, rows);
    let mut first_row = stages.value_count;
    for (axis, varyings) in stages.slopes.iter().enumerate().filter(|(_, varyings)| !varyings.is_empty()) {
        mix_slopes::<S, f32x8<S>>(simd, narrow, &triangles, (axis, varyings), &mut rows[first_row..]);
        mix_slopes::<S, f32x16<S>>(simd, wide, &triangles, (axis, varyings), &mut rows[first_row..]);
        first_row += varyings.len();
    }
}

struct Triangles<'a> {
    planes: &'a Planes,
    octets: &'a [Octet],
    stride: usize,
    weights: &'a [Row; 3],
}

#[inline(always)]
fn find_centres<S: Simd>(simd: S, tile: &Tile, places: &[[i32; 16]], centres: &mut [Row; 2]) {
    // Bits that are put into the mantissa of a large power of two are added to it, which saves converting them.
    let (x_base, y_base) = ((1 << 22) as f32, (1 << (23 - tile.shift)) as f32);
    let (x_mask, y_mask) = (tile.side() as i32 - 1, PLACE_MASK & -(tile.side() as i32));
    let (x_shift, y_shift) = (tile.area.left as f32 + 0.5 - x_base, tile.area.top as f32 + 0.5 - y_base);
    for (index, places) in places.iter().enumerate() {
        let (places, lane) = (i32x16::load_array_ref(simd, places), (16 * index) as u8);
        let x = ((places & x_mask) << 1 | x_base.to_bits().cast_signed()).bitcast::<f32x16<S>>();
        let y = (places & y_mask | y_base.to_bits().cast_signed()).bitcast::<f32x16<S>>();
        write(x + x_shift, &mut centres[0], lane);
        write(y + y_shift, &mut centres[1], lane);
    }
}

/// A corner's term is the area that a point makes with the other two, over its own w. That holds for corners behind
/// the eye too, so clipping has no part in it.
#[inline(always)]
fn find_planes<S: Simd>(simd: S, groups: &[[[Point; 3]; 8]], size: [u32; 2], planes: &mut Planes) {
    for (group, triangles) in groups.iter().enumerate() {
        let [ax, ay, _, a_scale] = load_points(simd, |lane| &triangles[lane][0]);
        let [bx, by, _, b_scale] = load_points(simd, |lane| &triangles[lane][1]);
        let [cx, cy, _, c_scale] = load_points(simd, |lane| &triangles[lane][2]);
        let x = ax.max(0.0).min((size[0] * SUBPIXELS as u32) as f32);
        let y = ay.max(0.0).min((size[1] * SUBPIXELS as u32) as f32);
        let (a, b, c) = ([x - ax, y - ay], [x - bx, y - by], [x - cx, y - cy]);
        let terms = [term(b, c, a_scale), term(c, a, b_scale), term(a, b, c_scale)];

        let lanes = 8 * (group % (BATCH / 8))..8 * (group % (BATCH / 8)) + 8;
        (x * (1.0 / SUBPIXELS as f32)).store_slice(&mut planes.anchor[0][lanes.clone()]);
        (y * (1.0 / SUBPIXELS as f32)).store_slice(&mut planes.anchor[1][lanes.clone()]);
        #[expect(clippy::needless_range_loop, reason = "zipped arrays are not unrolled")]
        for part in 0..3 {
            terms[1][part].store_slice(&mut planes.terms[0][part][lanes.clone()]);
            terms[2][part].store_slice(&mut planes.terms[1][part][lanes.clone()]);
            (terms[0][part] + terms[1][part] + terms[2][part]).store_slice(&mut planes.terms[2][part][lanes.clone()]);
        }
    }
}

/// From the vectors that lead to the anchor from the other two corners.
#[inline(always)]
fn term<S: Simd>(from: [f32x8<S>; 2], to: [f32x8<S>; 2], scale: f32x8<S>) -> [f32x8<S>; 3] {
    let per_pixel = scale * SUBPIXELS as f32;
    [(from[0] * to[1] - from[1] * to[0]) * scale, (to[1] - from[1]) * per_pixel, (from[0] - to[0]) * per_pixel]
}

#[inline(always)]
fn read<S: Simd, V: SimdFloat<S, Element = f32>>(simd: S, row: &Row, lane: u8) -> V {
    V::from_slice(simd, &bytemuck::cast_slice(&row.0)[usize::from(lane)..][..V::LEN])
}

#[inline(always)]
fn write<S: Simd, V: SimdFloat<S, Element = f32>>(value: V, row: &mut Row, lane: u8) {
    value.store_slice(&mut bytemuck::cast_slice_mut(&mut row.0)[usize::from(lane)..][..V::LEN]);
}

#[inline(always)]
fn weigh<S: Simd, V: SimdFloat<S, Element = f32>>(
    simd: S,
    chunks: &[Chunk],
    planes: &Planes,
    centres: &[Row; 2],
    weights: &mut [Row; 3],
) {
    for &Chunk { triangle, lane } in chunks {
        let triangle = usize::from(triangle);
        let x = read::<S, V>(simd, &centres[0], lane) - planes.anchor[0][triangle];
        let y = read::<S, V>(simd, &centres[1], lane) - planes.anchor[1][triangle];
        let mut terms = [x; 3];
        #[expect(clippy::needless_range_loop, reason = "zipped arrays are not unrolled")]
        for index in 0..3 {
            let [start, right, down] = &planes.terms[index];
            terms[index] = x * right[triangle] + y * down[triangle] + start[triangle];
        }
        let scale = terms[2].recip();
        write(terms[0] * scale, &mut weights[0], lane);
        write(terms[1] * scale, &mut weights[1], lane);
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

/// How some varyings change from one pixel to the next along an axis.
#[inline(always)]
fn mix_slopes<S: Simd, V: SimdFloat<S, Element = f32>>(
    simd: S,
    chunks: &[Chunk],
    triangles: &Triangles<'_>,
    (axis, varyings): (usize, &[usize]),
    rows: &mut [Row],
) {
    let [of_second, of_third, of_all] = &triangles.planes.terms;
    let (of_second, of_third, of_all) = (&of_second[1 + axis], &of_third[1 + axis], &of_all[1 + axis]);
    let values = triangles.octets.as_flattened();
    // Two at a time, which is what a texture needs; an odd one out is done twice.
    for (pair, varyings) in varyings.chunks(2).enumerate() {
        let last = varyings.len() - 1;
        let differences =
            [varyings[0] / 8 * 24 + 8 + varyings[0] % 8, varyings[last] / 8 * 24 + 8 + varyings[last] % 8];
        let rows = &mut rows[2 * pair..=2 * pair + last];
        for &Chunk { triangle, lane } in chunks {
            let (triangle, scale) = (usize::from(triangle), read::<S, V>(simd, &triangles.weights[2], lane));
            let second =
                (read::<S, V>(simd, &triangles.weights[0], lane) * -of_all[triangle] + of_second[triangle]) * scale;
            let third =
                (read::<S, V>(simd, &triangles.weights[1], lane) * -of_all[triangle] + of_third[triangle]) * scale;
            for (difference, row) in [(differences[0], 0), (differences[1], last)] {
                let to_others = &values[8 * triangle * triangles.stride + difference..][..9];
                write(second * to_others[0] + third * to_others[8], &mut rows[row], lane);
            }
        }
    }
}
