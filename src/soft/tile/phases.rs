//! Takes one tile through a pass: loads it, draws its phases in order, and writes it to the render target.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::blend::{draw_in_order, draw_sorted};
use super::{Context, OutputMerge, TileWorker, draw_solid};
use crate::frame::{Accumulation, Curve, ImageId, Load, Output, Phase, PhaseKind};
use crate::soft::Error;
use crate::soft::bin::grid::{Cells, Tile};
use crate::soft::output::accumulation::{Sample, composite};
use crate::soft::output::composite::ToneMapping;
use crate::soft::output::format::Format;
use crate::soft::output::render_target::TilePixels;

/// No colour, and all of what lies below.
const CLEAR: Sample = [0.0, 0.0, 0.0, 1.0];

/// How far a tile has got through its phases.
#[derive(Default)]
struct Cursor {
    next_item: usize,
    has_depth: bool,
    must_clear_depth: bool,
}

/// Draws the loaded items into a tile of bytes, with `N` samples for each pixel.
#[simd]
pub(crate) fn draw_bytes<S: Simd, const N: usize>(
    simd: S,
    worker: &mut TileWorker,
    context: &Context<'_>,
    render_target: &mut TilePixels<'_>,
) -> Result<(), Error> {
    let Context { frame, pass, .. } = *context;
    let mut cursor = begin::<S, N>(simd, worker, context, render_target.tile());
    worker.buffers.colors.clear(render_target, frame, pass);
    if pass.load != Load::Background {
        worker.buffers.colors.copy_from(render_target);
    }
    for run in frame.phases[pass.phases.clone()].chunk_by(|a, b| pass.accumulation_of(a) == pass.accumulation_of(b)) {
        let accumulation = pass.accumulation_of(&run[0]);
        let cells = if accumulation == Accumulation::None { 0 } else { blended_cells(worker, &cursor, run) };
        if cells == 0 {
            draw_phases::<S, N>(simd, worker, context, &mut cursor, run)?;
            continue;
        }
        let is_light = accumulation == Accumulation::Light;
        let output = if is_light { Output::Light } else { pass.output };
        worker.buffers.accumulator.begin(render_target.tile(), N);
        worker.buffers.accumulator.fill(cells, CLEAR);
        draw_phases::<S, N>(
            simd,
            worker,
            &Context { output, merge: OutputMerge::BesideBytes, ..*context },
            &mut cursor,
            run,
        )?;
        let exposure = frame.settings.light_scale();
        let tone_mapping = is_light.then(|| ToneMapping { curve: frame.curve_of(&run[0]), exposure });
        composite(simd, &mut worker.buffers.accumulator, cells, &mut worker.buffers.colors, tone_mapping);
    }
    worker.buffers.colors.resolve_to(simd, render_target);
    Ok(())
}

/// The same for a tile of floats.
#[simd]
pub(crate) fn draw_floats<S: Simd, const N: usize>(
    simd: S,
    worker: &mut TileWorker,
    context: &Context<'_>,
    render_target: &mut TilePixels<'_, Sample>,
) -> Result<(), Error> {
    let Context { frame, pass, .. } = *context;
    let mut cursor = begin::<S, N>(simd, worker, context, render_target.tile());
    let accumulator = &mut worker.buffers.accumulator;
    accumulator.begin(render_target.tile(), N);
    match pass.clear_color(frame) {
        Some(color) if pass.output.is_light() => {
            accumulator.fill(Cells::MAX, (color * color.w).with_w(1.0 - color.w).to_array());
        }
        Some(color) => accumulator.fill(Cells::MAX, color.to_array()),
        None => accumulator.copy_from(context.loaded_rows(render_target.tile())),
    }
    draw_phases::<S, N>(simd, worker, context, &mut cursor, &frame.phases[pass.phases.clone()])?;
    if pass.output.is_light() {
        worker.buffers.accumulator.resolve_to::<N>(render_target, 1.0 / frame.settings.light_scale());
    } else {
        worker.buffers.accumulator.copy_to(render_target);
    }
    Ok(())
}

/// Fills a tile of bytes from an image of floats.
#[simd]
pub(crate) fn map<S: Simd>(
    simd: S,
    worker: &mut TileWorker,
    context: &Context<'_>,
    source: ImageId,
    curve: Curve,
    render_target: &mut TilePixels<'_>,
) {
    let tone_mapping = ToneMapping { curve, exposure: context.frame.settings.light_scale() };
    let format = Format::of(context.frame, context.pass);
    let room = worker.buffers.accumulator.composite_room();
    for (y, (from, to)) in context.rows_of(source, render_target.tile()).zip(render_target.rows()).enumerate() {
        room.map(simd, tone_mapping, format, y, from, to);
    }
}

#[inline(always)]
fn begin<S: Simd, const N: usize>(simd: S, worker: &mut TileWorker, context: &Context<'_>, tile: Tile) -> Cursor {
    worker.buffers.begin(simd, tile, N, Cells::MAX);
    if context.pass.phases.len() > 1 {
        worker.items.sort_unstable_by_key(|item| item.draw);
    }
    Cursor::default()
}

/// Where the items of a phase end, if they start at `first`.
fn end_of(worker: &TileWorker, first: usize, phase: &Phase) -> usize {
    first + worker.items[first..].partition_point(|item| (item.draw as usize) < phase.draws.end)
}

/// The cells in which the next phases may blend something.
fn blended_cells(worker: &TileWorker, cursor: &Cursor, phases: &[Phase]) -> Cells {
    let mut first = cursor.next_item;
    let mut cells = 0;
    for phase in phases {
        let end = end_of(worker, first, phase);
        for item in worker.items[first..end].iter().filter(|_| phase.kind.is_blended()) {
            cells |= worker.buffers.tile.cells_under(item.footprint.rect);
        }
        first = end;
    }
    cells
}

#[simd]
fn draw_phases<S: Simd, const N: usize>(
    simd: S,
    worker: &mut TileWorker,
    context: &Context<'_>,
    cursor: &mut Cursor,
    phases: &[Phase],
) -> Result<(), Error> {
    for (index, phase) in phases.iter().enumerate() {
        let items = cursor.next_item..end_of(worker, cursor.next_item, phase);
        cursor.must_clear_depth |= phase.needs_empty_depth();
        if phase.kind == PhaseKind::Fill && phases.get(index + 1).is_some_and(|next| next.kind == PhaseKind::Solid) {
            // A sky joins the solid objects over it, at the least depth, so that it is shaded only where it shows.
            worker.items[items].iter_mut().for_each(|item| item.footprint.nearest = 1);
            continue;
        }
        cursor.next_item = items.end;
        if items.is_empty() {
            continue;
        }
        if core::mem::take(&mut cursor.must_clear_depth) && core::mem::take(&mut cursor.has_depth) {
            worker.buffers.depth.clear(simd, &worker.buffers.tile, N);
        }
        match context.output.kind_of(phase.kind) {
            PhaseKind::Fill | PhaseKind::Solid => {
                draw_solid::<S, N>(simd, worker, context, items)?;
                cursor.has_depth = true;
            }
            _ if context.pass.sorts_pixels(phase) => draw_sorted::<S, N>(simd, worker, context, items)?,
            PhaseKind::Blended | PhaseKind::Overlay => draw_in_order::<S, N>(simd, worker, context, items)?,
        }
    }
    Ok(())
}
