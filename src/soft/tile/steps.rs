//! Takes one tile through a pass: loads it, draws its steps in order, and writes it to the render target.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::blend::{draw_in_order, draw_sorted};
use super::{Context, OutputMerge, TileWorker, draw_solid};
use crate::frame::{Accumulation, Curve, ImageId, Load, Output, Step, StepKind};
use crate::soft::Error;
use crate::soft::bin::grid::{Cells, Tile};
use crate::soft::output::accumulation::{Sample, composite};
use crate::soft::output::composite::ToneMapping;
use crate::soft::output::format::Format;
use crate::soft::output::render_target::TilePixels;

/// No colour, and all of what lies below.
const CLEAR: Sample = [0.0, 0.0, 0.0, 1.0];

/// How far a tile has got through its steps.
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
    worker.canvas.colors.clear(render_target, frame, pass);
    if pass.load != Load::Background {
        worker.canvas.colors.copy_from(render_target);
    }
    for run in frame.steps[pass.steps.clone()].chunk_by(|a, b| pass.accumulation_of(a) == pass.accumulation_of(b)) {
        let accumulation = pass.accumulation_of(&run[0]);
        let cells = if accumulation == Accumulation::None { 0 } else { blended_cells(worker, &cursor, run) };
        if cells == 0 {
            draw_steps::<S, N>(simd, worker, context, &mut cursor, run)?;
            continue;
        }
        let is_light = accumulation == Accumulation::Light;
        let output = if is_light { Output::Light } else { pass.output };
        worker.canvas.accumulator.begin(render_target.tile(), N);
        worker.canvas.accumulator.fill(cells, CLEAR);
        draw_steps::<S, N>(
            simd,
            worker,
            &Context { output, merge: OutputMerge::BesideBytes, ..*context },
            &mut cursor,
            run,
        )?;
        let exposure = frame.settings.light_scale();
        let tone_mapping = is_light.then(|| ToneMapping { curve: frame.curve_of(&run[0]), exposure });
        composite(simd, &mut worker.canvas.accumulator, cells, &mut worker.canvas.colors, tone_mapping);
    }
    worker.canvas.colors.resolve_to(simd, render_target);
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
    let accumulator = &mut worker.canvas.accumulator;
    accumulator.begin(render_target.tile(), N);
    match pass.clear_color(frame) {
        Some(color) if pass.output.is_light() => {
            accumulator.fill(Cells::MAX, (color * color.w).with_w(1.0 - color.w).to_array());
        }
        Some(color) => accumulator.fill(Cells::MAX, color.to_array()),
        None => accumulator.copy_from(context.loaded_rows(render_target.tile())),
    }
    draw_steps::<S, N>(simd, worker, context, &mut cursor, &frame.steps[pass.steps.clone()])?;
    if pass.output.is_light() {
        worker.canvas.accumulator.resolve_to(render_target, 1.0 / frame.settings.light_scale());
    } else {
        worker.canvas.accumulator.copy_to(render_target);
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
    let room = worker.canvas.accumulator.composite_room();
    for (from, to) in context.rows_of(source, render_target.tile()).zip(render_target.rows()) {
        room.map(simd, tone_mapping, format, from, to);
    }
}

#[inline(always)]
fn begin<S: Simd, const N: usize>(simd: S, worker: &mut TileWorker, context: &Context<'_>, tile: Tile) -> Cursor {
    worker.canvas.begin(simd, tile, N);
    if context.pass.steps.len() > 1 {
        worker.items.sort_unstable_by_key(|item| item.draw);
    }
    Cursor::default()
}

/// Where the items of a step end, if they start at `first`.
fn end_of(worker: &TileWorker, first: usize, step: &Step) -> usize {
    first + worker.items[first..].partition_point(|item| (item.draw as usize) < step.draws.end)
}

/// The cells in which the next steps may blend something.
fn blended_cells(worker: &TileWorker, cursor: &Cursor, steps: &[Step]) -> Cells {
    let mut first = cursor.next_item;
    let mut cells = 0;
    for step in steps {
        let end = end_of(worker, first, step);
        for item in worker.items[first..end].iter().filter(|_| step.kind.is_blended()) {
            cells |= worker.canvas.tile.cells_under(item.footprint.rect);
        }
        first = end;
    }
    cells
}

#[simd]
fn draw_steps<S: Simd, const N: usize>(
    simd: S,
    worker: &mut TileWorker,
    context: &Context<'_>,
    cursor: &mut Cursor,
    steps: &[Step],
) -> Result<(), Error> {
    for (index, step) in steps.iter().enumerate() {
        let items = cursor.next_item..end_of(worker, cursor.next_item, step);
        cursor.must_clear_depth |= step.needs_empty_depth();
        if step.kind == StepKind::Fill && steps.get(index + 1).is_some_and(|next| next.kind == StepKind::Solid) {
            // A sky joins the solid objects over it, at the least depth, so that it is shaded only where it shows.
            worker.items[items].iter_mut().for_each(|item| item.footprint.nearest = 1);
            continue;
        }
        cursor.next_item = items.end;
        if items.is_empty() {
            continue;
        }
        if core::mem::take(&mut cursor.must_clear_depth) && core::mem::take(&mut cursor.has_depth) {
            worker.canvas.depth.clear(simd, &worker.canvas.tile, N);
        }
        match context.output.kind_of(step.kind) {
            StepKind::Fill | StepKind::Solid => {
                draw_solid::<S, N>(simd, worker, context, items)?;
                cursor.has_depth = true;
            }
            _ if context.pass.sorts_pixels(step) => draw_sorted::<S, N>(simd, worker, context, items)?,
            StepKind::Blended | StepKind::Overlay => draw_in_order::<S, N>(simd, worker, context, items)?,
        }
    }
    Ok(())
}
