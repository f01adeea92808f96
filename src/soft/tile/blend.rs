//! Draws a tile's blended pieces: as they come where their order is proven, and else far to near at each sample.

use core::ops::Range;
use core::slice::Iter;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::{Context, TileWorker};
use crate::frame::Surface;
use crate::soft::Error;
use crate::soft::bin::piece::Item;
use crate::soft::canvas::{Canvas, Purpose};
use crate::soft::raster::layers::{self, Collector, Comparison, Sweep};
use crate::soft::shade::fragments::Passing;

/// Blended fragments are shaded once this many wait, so that their list stays in the cache.
const MOST_WAITING_FRAGMENTS: usize = 4096;
/// A tile with more patches or pieces than this is rasterised in parts, and more than once.
const MOST_PATCHES: usize = 1 << 15;
const MOST_PIECES: usize = 1 << 11;

#[inline(always)]
fn surface_of<'a>(context: &Context<'a>, draw: usize) -> &'a Surface {
    &context.frame.draws[draw].surface
}

#[inline(always)]
fn in_order(items: &mut [Item]) -> &[Item] {
    items.sort_unstable_by_key(|item| (item.draw, item.meshlet));
    items
}

#[simd]
pub(super) fn draw_in_order<S: Simd, const N: usize>(
    simd: S,
    worker: &mut TileWorker,
    context: &Context<'_>,
    items: Range<usize>,
) -> Result<(), Error> {
    let canvas = &mut worker.canvas;
    let surface_of = |item: &Item| surface_of(context, item.draw as usize);
    for run in in_order(&mut worker.items[items]).chunk_by(|a, b| surface_of(a).id == surface_of(b).id) {
        let surface = surface_of(&run[0]);
        let stages = context.stages(surface)?;
        let mut rest = run.iter();
        while rest.len() > 0 {
            let slot_count = canvas.slots.list.len();
            canvas.fragments.begin(canvas.tile, stages.pixel.takes_derivatives());
            while canvas.fragments.len() < MOST_WAITING_FRAGMENTS
                && let Some(item) = rest.next()
            {
                let Some(opened) = canvas.open(simd, context, item, N) else { continue };
                let fragment_count = canvas.fragments.len();
                let mut passing = Passing { depth: &canvas.depth.0, list: &mut canvas.fragments };
                opened.rasterise::<S, N>(simd, &canvas.slots, &mut canvas.raster, &mut passing, &mut canvas.counts);
                if canvas.fragments.len() > fragment_count {
                    opened.refine(simd, &mut canvas.slots);
                } else {
                    canvas.slots.pop();
                }
            }
            canvas.shade(simd, context, surface, stages, Purpose::Blend)?;
            canvas.slots.truncate(slot_count);
        }
    }
    Ok(())
}

/// At each sample, what lies behind the layers that are sorted goes first, in the order of drawing. So the bytes are
/// the same whether or not the tile is rasterised in parts.
#[simd]
pub(super) fn draw_sorted<S: Simd, const N: usize>(
    simd: S,
    worker: &mut TileWorker,
    context: &Context<'_>,
    items: Range<usize>,
) -> Result<(), Error> {
    let canvas = &mut worker.canvas;
    let items = in_order(&mut worker.items[items]);
    let slot_count = canvas.slots.list.len();
    let mut rest = items.iter();
    canvas.layers.clear();
    collect::<S, N>(simd, canvas, context, slot_count, &mut rest);
    if rest.len() > 0 {
        blend_deep_in_parts::<S, N>(simd, canvas, context, slot_count, items, rest)?;
    }
    let rounded =
        if context.pass.view.has_float_depth { Comparison::RoundedFloats } else { Comparison::RoundedIntegers };
    while canvas.layers.len() > 0 {
        let is_too_deep = canvas.layers.find_farthest::<S, N>(simd, &canvas.depth);
        if is_too_deep {
            canvas.layers.begin_nearest(&canvas.depth);
            canvas.layers.note_nearest::<S, N>(simd);
        }
        blend_to_limit::<S, N>(simd, canvas, context, if is_too_deep { Comparison::Exact } else { rounded })?;
    }
    canvas.slots.truncate(slot_count);
    Ok(())
}

/// Blends all but the sorted layers, and leaves those collected. The items before `rest` are collected already.
#[simd]
fn blend_deep_in_parts<S: Simd, const N: usize>(
    simd: S,
    canvas: &mut Canvas,
    context: &Context<'_>,
    slot_count: usize,
    items: &[Item],
    mut rest: Iter<'_, Item>,
) -> Result<(), Error> {
    let forget = |canvas: &mut Canvas| {
        canvas.layers.clear();
        canvas.slots.truncate(slot_count);
    };
    canvas.layers.begin_nearest(&canvas.depth);
    while canvas.layers.len() > 0 {
        canvas.layers.note_nearest::<S, N>(simd);
        forget(canvas);
        collect::<S, N>(simd, canvas, context, slot_count, &mut rest);
    }
    // A dense mesh may fill the list with few layers.
    let is_deep = canvas.layers.limit.0.iter().zip(&canvas.depth.0).any(|(limit, solid)| limit.0 != solid.0);
    rest = items.iter();
    while is_deep && rest.len() > 0 {
        collect::<S, N>(simd, canvas, context, slot_count, &mut rest);
        blend_to_limit::<S, N>(simd, canvas, context, Comparison::Exact)?;
        forget(canvas);
    }
    core::mem::swap(&mut canvas.depth, &mut canvas.layers.limit);
    let mut run = Run::default();
    for item in items {
        collect_item::<S, N>(simd, canvas, context, item, &mut run);
    }
    core::mem::swap(&mut canvas.depth, &mut canvas.layers.limit);
    Ok(())
}

/// Takes items while there is room. The slots from `first_slot` on are theirs.
#[inline(always)]
fn collect<S: Simd, const N: usize>(
    simd: S,
    canvas: &mut Canvas,
    context: &Context<'_>,
    first_slot: usize,
    items: &mut Iter<'_, Item>,
) {
    let mut run = Run::default();
    while canvas.layers.len() < MOST_PATCHES
        && canvas.slots.list.len() - first_slot < MOST_PIECES
        && let Some(item) = items.next()
    {
        collect_item::<S, N>(simd, canvas, context, item, &mut run);
    }
}

/// The first of the latest draws that share a surface.
type Run = Option<u32>;

#[simd]
fn collect_item<S: Simd, const N: usize>(
    simd: S,
    canvas: &mut Canvas,
    context: &Context<'_>,
    item: &Item,
    run: &mut Run,
) {
    let Some(opened) = canvas.open(simd, context, item, N) else { return };
    run.take_if(|first| surface_of(context, *first as usize).id != opened.piece.draw.surface.id);
    let patch_count = canvas.layers.len();
    let draw = *run.get_or_insert(item.draw);
    let mut collector = Collector { depth: &canvas.depth.0, layers: &mut canvas.layers, draw };
    opened.rasterise::<S, N>(simd, &canvas.slots, &mut canvas.raster, &mut collector, &mut canvas.counts);
    if canvas.layers.len() > patch_count {
        opened.refine(simd, &mut canvas.slots);
    } else {
        canvas.slots.pop();
    }
}

#[inline(always)]
fn blend_to_limit<S: Simd, const N: usize>(
    simd: S,
    canvas: &mut Canvas,
    context: &Context<'_>,
    comparison: Comparison,
) -> Result<(), Error> {
    let mut sweep = Sweep::new(comparison);
    while let Some(draw) = canvas.layers.next_draw(&sweep) {
        let surface = surface_of(context, draw);
        let stages = context.stages(surface)?;
        canvas.fragments.begin(canvas.tile, stages.pixel.takes_derivatives());
        layers::peel::<S, N>(simd, &mut canvas.layers, &mut sweep, &mut canvas.fragments);
        canvas.shade(simd, context, surface, stages, Purpose::Blend)?;
    }
    Ok(())
}
