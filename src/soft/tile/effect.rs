//! Runs an effect on one tile of floats, as a compute shader would: nothing is rasterised or interpolated.
//!
//! A batch is a square of texels in rows, so a lookup at a fixed offset reads runs of neighbours, and empty parts of the
//! picture branch together.

use fearless_simd::f32x16;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::{Context, TileWorker};
use crate::frame::signature::COLOR;
use crate::lanes::{BATCH, Row};
use crate::soft::Error;
use crate::soft::error::Place;
use crate::soft::output::accumulation::Sample;
use crate::soft::output::render_target::TilePixels;
use crate::transpose::interleaved;

const SIDE: usize = BATCH.isqrt();

#[simd]
pub(crate) fn draw_effect<S: Simd>(
    simd: S,
    worker: &mut TileWorker,
    context: &Context<'_>,
    render_target: &mut TilePixels<'_, Sample>,
) -> Result<(), Error> {
    let surface = &context.frame.draws[context.pass.draws.start].surface;
    let program = &context.stages(surface)?.pixel;
    let resources = context.resources(simd, surface, &worker.buffers.scratch);
    let machine = &mut worker.buffers.shader.pixels;
    machine.prepare(program, &resources);
    let area = render_target.tile().area;
    worker.buffers.counts.pixels_shaded += (area.width() * area.height()) as u64;
    for top in (0..area.height()).step_by(SIDE) {
        for left in (0..area.width()).step_by(SIDE) {
            let corner = [area.left as u32 + left as u32, area.top as u32 + top as u32];
            let row_count = SIDE.min(area.height() - top);
            write_places(simd, corner, machine.rows_mut());
            if let Err(fault) = machine.run(resources.level, program, &resources, row_count * SIDE) {
                return Err(Error::in_hook(surface, fault, Place::Pixel(corner)));
            }
            let channels = [0, 1, 2, 3].map(|channel| &machine.rows()[program.output_row(COLOR + channel)]);
            for (y, row) in render_target.rows().skip(top).take(row_count).enumerate() {
                store_run(simd, channels, y, &mut row[left..]);
            }
        }
    }
    Ok(())
}

/// An effect's only inputs are the x and the y of its texel's centre.
#[inline(always)]
fn write_places<S: Simd>(simd: S, [left, top]: [u32; 2], rows: &mut [Row]) {
    let across = f32x16::from_fn(simd, |lane| lane as f32 + 0.5) + left as f32;
    for y in 0..SIDE {
        let down = f32x16::splat(simd, (top as usize + y) as f32 + 0.5);
        across.store_slice(bytemuck::cast_slice_mut(&mut rows[0].0[y * SIDE..][..SIDE]));
        down.store_slice(bytemuck::cast_slice_mut(&mut rows[1].0[y * SIDE..][..SIDE]));
    }
}

/// As much of one row of the square as there is room for.
#[inline(always)]
fn store_run<S: Simd>(simd: S, channels: [&Row; 4], y: usize, room: &mut [Sample]) {
    let mut fields = [f32x16::splat(simd, 0.0); 4];
    for (field, channel) in fields.iter_mut().zip(channels) {
        *field = f32x16::from_slice(simd, bytemuck::cast_slice(&channel.0[y * SIDE..][..SIDE]));
    }
    let [a, b, c, d] = interleaved(fields);
    let run: [Sample; SIDE] = bytemuck::cast([a.to_array(), b.to_array(), c.to_array(), d.to_array()]);
    match room.first_chunk_mut() {
        Some(whole) => *whole = run,
        None => room.copy_from_slice(&run[..room.len()]),
    }
}
