//! Works out a pixel program's inputs for a batch of fragments.
//!
//! Triangles are first only noted, and their fragments cut into chunks of 8 and 16 lanes, or a whole batch. Each step
//! is then one short loop over all the chunks, which has no branch that depends on a triangle and overlaps one turn
//! with the next.

use core::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, f32x16};
use fearless_simd_macros::simd;

use super::batch::{Chunk, Interpolator, Layout, Octet, Planes};
use super::fragments::{Fragments, X_SHIFT, Y_SHIFT};
use crate::frame::Stages;
use crate::lanes::{BATCH, Row};
use crate::soft::geometry::project::{Point, SUBPIXELS, load_points};
use crate::soft::geometry::shape::weight_terms;

/// Fills the input rows for the batch, whose fragments start at `first`, and empties it. `size` is the picture's.
#[simd]
pub(crate) fn interpolate<S: Simd>(
    simd: S,
    batch: &mut Interpolator,
    stages: &Stages,
    fragments: &Fragments,
    first: usize,
    size: [u32; 2],
    rows: &mut [Row],
) {
    let Interpolator { weights, corners, planes, octets, layout, narrow, wide, counts } = batch;
    let counts = core::mem::take(counts);
    write_positions(simd, stages, fragments, first..first + counts.lanes, size, rows);
    let origin = origin_of(fragments);
    let fragments = &fragments.padded()[first..].as_chunks().0[0];

    let has_varyings = !stages.varying_rows.is_empty();
    if has_varyings {
        find_planes(simd, &corners.as_chunks().0[..counts.triangles.div_ceil(8)], size, origin, planes);
    }
    let triangles = Triangles { planes, octets, stride: layout.stride(), stages };
    if counts.triangles == 1 && counts.lanes == BATCH {
        let whole = &[Chunk::default()];
        weigh::<S, f32x16<S>, BATCH>(simd, whole, planes, fragments, weights);
        return mix::<S, f32x16<S>, BATCH>(simd, whole, &triangles, weights, rows);
    }
    // Narrow chunks go first, so that wide ones overwrite what they spill.
    let narrow = &narrow[..counts.narrow];
    let wide = &wide[..counts.wide];
    if has_varyings {
        weigh::<S, f32x8<S>, 8>(simd, narrow, planes, fragments, weights);
        weigh::<S, f32x16<S>, 16>(simd, wide, planes, fragments, weights);
    }
    mix::<S, f32x8<S>, 8>(simd, narrow, &triangles, weights, rows);
    mix::<S, f32x16<S>, 16>(simd, wide, &triangles, weights, rows);
}

/// Fills the rows of the pixels' x and y, if the program reads them.
#[inline(always)]
pub(super) fn write_positions<S: Simd>(
    simd: S,
    stages: &Stages,
    fragments: &Fragments,
    batch: Range<usize>,
    size: [u32; 2],
    rows: &mut [Row],
) {
    let origin = origin_of(fragments);
    let fragments = &fragments.padded()[batch.start..].as_chunks().0[0];
    for lane in (0..batch.len()).step_by(16).filter(|_| stages.pixel_rows != [None; 2]) {
        let [x, y] = in_tile::<S, f32x16<S>>(simd, fragments, lane);
        // Hooks count rows from the bottom.
        for (row, value) in stages.pixel_rows.into_iter().zip([x + origin[0], -y + (size[1] as f32 - origin[1])]) {
            row.inspect(|&row| write(value, &mut rows[row], lane));
        }
    }
}

/// The centre of the tile's first pixel.
#[inline(always)]
fn origin_of(fragments: &Fragments) -> [f32; 2] {
    [fragments.tile.area.left as f32 + 0.5, fragments.tile.area.top as f32 + 0.5]
}

/// A batch's fragments, and some that mean nothing.
type Padded = [i32; BATCH + 16];

struct Triangles<'a> {
    planes: &'a Planes,
    octets: &'a [Octet],
    stride: usize,
    stages: &'a Stages,
}

/// The x and y of a vector's fragments.
#[inline(always)]
fn in_tile<S: Simd, V: SimdFloat<S, Element = f32>>(simd: S, fragments: &Padded, lane: usize) -> [V; 2] {
    let fragments = &fragments[lane..lane + V::LEN];
    let x = V::from_fn(simd, |lane| (fragments[lane] >> X_SHIFT & 127) as f32);
    [x, V::from_fn(simd, |lane| (fragments[lane].cast_unsigned() >> Y_SHIFT).cast_signed() as f32)]
}

#[inline(always)]
fn find_planes<S: Simd>(simd: S, groups: &[[[Point; 3]; 8]], size: [u32; 2], origin: [f32; 2], planes: &mut Planes) {
    for (group, triangles) in groups.iter().enumerate() {
        let [ax, ay, _, a_scale] = load_points(simd, |lane| &triangles[lane][0]);
        let [bx, by, _, b_scale] = load_points(simd, |lane| &triangles[lane][1]);
        let [cx, cy, _, c_scale] = load_points(simd, |lane| &triangles[lane][2]);
        let x = ax.max(0.0).min((size[0] * SUBPIXELS as u32) as f32);
        let y = ay.max(0.0).min((size[1] * SUBPIXELS as u32) as f32);
        let terms = weight_terms([[ax, ay, a_scale], [bx, by, b_scale], [cx, cy, c_scale]], [x, y]);

        let lanes = 8 * (group % (BATCH / 8))..8 * (group % (BATCH / 8)) + 8;
        // These are exact, so the tile has no part in any result.
        (x * (1.0 / SUBPIXELS as f32) - origin[0]).store_slice(&mut planes.anchor[0][lanes.clone()]);
        (y * (1.0 / SUBPIXELS as f32) - origin[1]).store_slice(&mut planes.anchor[1][lanes.clone()]);
        #[expect(clippy::needless_range_loop, reason = "zipped arrays are not unrolled")]
        for part in 0..3 {
            terms[0][part].store_slice(&mut planes.terms[0][part][lanes.clone()]);
            terms[1][part].store_slice(&mut planes.terms[1][part][lanes.clone()]);
            terms[2][part].store_slice(&mut planes.terms[2][part][lanes.clone()]);
        }
    }
}

#[inline(always)]
fn read<S: Simd, V: SimdFloat<S, Element = f32>>(simd: S, row: &Row, lane: usize) -> V {
    V::from_slice(simd, &bytemuck::cast_slice(&row.0)[lane..][..V::LEN])
}

#[inline(always)]
fn write<S: Simd, V: SimdFloat<S, Element = f32>>(value: V, row: &mut Row, lane: usize) {
    value.store_slice(&mut bytemuck::cast_slice_mut(&mut row.0)[lane..][..V::LEN]);
}

/// Where the vectors of a chunk of `LANES` start.
#[inline(always)]
fn vectors<S: Simd, V: SimdBase<S>, const LANES: usize>(first: u8) -> impl Iterator<Item = usize> {
    (0..LANES / V::LEN).map(move |index| usize::from(first) + index * V::LEN)
}

#[inline(always)]
fn weigh<S: Simd, V: SimdFloat<S, Element = f32>, const LANES: usize>(
    simd: S,
    chunks: &[Chunk],
    planes: &Planes,
    fragments: &Padded,
    weights: &mut [Row; 3],
) {
    for &Chunk { triangle, lane } in chunks {
        let triangle = usize::from(triangle);
        for lane in vectors::<S, V, LANES>(lane) {
            let [x, y] = in_tile::<S, V>(simd, fragments, lane);
            let x = x - planes.anchor[0][triangle];
            let y = y - planes.anchor[1][triangle];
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
}

/// The varyings, as the first corner's value and two weighted differences, which keeps a constant exact. Then their
/// slopes, and the flat values.
#[inline(always)]
fn mix<S: Simd, V: SimdFloat<S, Element = f32>, const LANES: usize>(
    simd: S,
    chunks: &[Chunk],
    triangles: &Triangles<'_>,
    weights: &[Row; 3],
    rows: &mut [Row],
) {
    let Triangles { octets, stride, stages, .. } = *triangles;
    let (values, mut rows) = rows.split_at_mut(stages.value_count);
    for (octet, rows) in values.chunks_mut(8).enumerate() {
        for &Chunk { triangle, lane } in chunks {
            let [first, to_second, to_third] = &octets[usize::from(triangle) * stride + 3 * octet..].as_chunks().0[0];
            for (index, row) in rows.iter_mut().enumerate().take(8) {
                let first = first[index];
                let to_second = to_second[index];
                let to_third = to_third[index];
                for lane in vectors::<S, V, LANES>(lane) {
                    let second: V = read(simd, &weights[0], lane);
                    let third: V = read(simd, &weights[1], lane);
                    write(second * to_second + third * to_third + first, row, lane);
                }
            }
        }
    }
    for (axis, varyings) in stages.slopes.iter().enumerate().filter(|(_, varyings)| !varyings.is_empty()) {
        mix_slopes::<S, V, LANES>(simd, chunks, triangles, axis, weights, rows);
        rows = &mut rows[varyings.len()..];
    }
    let first_octet = 3 * Layout::of(stages).varying_octets;
    for (octet, rows) in rows[..stages.flats.len()].chunks_mut(8).enumerate() {
        for &Chunk { triangle, lane } in chunks {
            let flats = &octets[usize::from(triangle) * stride + first_octet + octet];
            for (index, row) in rows.iter_mut().enumerate().take(8) {
                let flat = V::splat(simd, flats[index]);
                for lane in vectors::<S, V, LANES>(lane) {
                    write(flat, row, lane);
                }
            }
        }
    }
}

/// How some varyings change from one pixel to the next along an axis.
#[inline(always)]
fn mix_slopes<S: Simd, V: SimdFloat<S, Element = f32>, const LANES: usize>(
    simd: S,
    chunks: &[Chunk],
    triangles: &Triangles<'_>,
    axis: usize,
    weights: &[Row; 3],
    rows: &mut [Row],
) {
    let [of_second, of_third, of_all] = &triangles.planes.terms;
    let of_second = &of_second[1 + axis];
    let of_third = &of_third[1 + axis];
    let of_all = &of_all[1 + axis];
    let values = triangles.octets.as_flattened();
    // Two at a time, which is what a texture needs; an odd one out is done twice.
    for (pair, varyings) in triangles.stages.slopes[axis].chunks(2).enumerate() {
        let last = varyings.len() - 1;
        let differences =
            [varyings[0] / 8 * 24 + 8 + varyings[0] % 8, varyings[last] / 8 * 24 + 8 + varyings[last] % 8];
        let rows = &mut rows[2 * pair..=2 * pair + last];
        for &Chunk { triangle, lane } in chunks {
            let triangle = usize::from(triangle);
            let of_second = of_second[triangle];
            let of_third = of_third[triangle];
            let of_all = of_all[triangle];
            let to_others = |difference: usize| {
                let values = &values[8 * triangle * triangles.stride + difference..][..9];
                (values[0], values[8])
            };
            let to_others = [(to_others(differences[0]), 0), (to_others(differences[1]), last)];
            for lane in vectors::<S, V, LANES>(lane) {
                let scale = read::<S, V>(simd, &weights[2], lane);
                let second = (V::splat(simd, of_second) - read::<S, V>(simd, &weights[0], lane) * of_all) * scale;
                let third = (V::splat(simd, of_third) - read::<S, V>(simd, &weights[1], lane) * of_all) * scale;
                for ((to_second, to_third), row) in to_others {
                    write(second * to_second + third * to_third, &mut rows[row], lane);
                }
            }
        }
    }
}
