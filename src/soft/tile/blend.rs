//! Draws a tile's blended pieces: as they come where their order is proven, and else far to near at each sample.

use core::ops::Range;
use core::slice::Iter;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::{Context, TileWorker};
use crate::frame::Surface;
use crate::soft::Error;
use crate::soft::bin::piece::Item;
use crate::soft::raster::layers::{self, Collector, Comparison, Sweep};
use crate::soft::shade::fragments::Passing;
use crate::soft::tile_buffers::{Purpose, TileBuffers};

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
    let buffers = &mut worker.buffers;
    let surface_of = |item: &Item| surface_of(context, item.draw as usize);
    for run in in_order(&mut worker.items[items]).chunk_by(|a, b| surface_of(a).id == surface_of(b).id) {
        let surface = surface_of(&run[0]);
        let stages = context.stages(surface)?;
        let mut rest = run.iter();
        while rest.len() > 0 {
            let slot_count = buffers.slots.list.len();
            buffers.fragments.begin(buffers.tile, stages.pixel.takes_derivatives());
            while buffers.fragments.len() < MOST_WAITING_FRAGMENTS
                && let Some(item) = rest.next()
            {
                let Some(opened) = buffers.open(simd, context, item, N) else { continue };
                let fragment_count = buffers.fragments.len();
                let mut passing = Passing { depth: &buffers.depth.0, list: &mut buffers.fragments };
                opened.rasterise::<S, N>(simd, &buffers.slots, &mut buffers.raster, &mut passing, &mut buffers.counts);
                if buffers.fragments.len() > fragment_count {
                    opened.refine(simd, &mut buffers.slots);
                } else {
                    buffers.slots.pop();
                }
            }
            buffers.shade(simd, context, surface, stages, Purpose::Blend)?;
            buffers.slots.truncate(slot_count);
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
    let buffers = &mut worker.buffers;
    let items = in_order(&mut worker.items[items]);
    let slot_count = buffers.slots.list.len();
    let mut rest = items.iter();
    buffers.layers.clear();
    collect::<S, N>(simd, buffers, context, slot_count, &mut rest);
    if rest.len() > 0 {
        blend_deep_in_parts::<S, N>(simd, buffers, context, slot_count, items, rest)?;
    }
    let rounded =
        if context.pass.view.has_float_depth { Comparison::RoundedFloats } else { Comparison::RoundedIntegers };
    while buffers.layers.len() > 0 {
        let is_too_deep = buffers.layers.find_farthest::<S, N>(simd, &buffers.depth);
        if is_too_deep {
            buffers.layers.begin_nearest(&buffers.depth);
            buffers.layers.note_nearest::<S, N>(simd);
        }
        blend_to_limit::<S, N>(simd, buffers, context, if is_too_deep { Comparison::Exact } else { rounded })?;
    }
    buffers.slots.truncate(slot_count);
    Ok(())
}

/// Blends all but the sorted layers, and leaves those collected. The items before `rest` are collected already.
#[simd]
fn blend_deep_in_parts<S: Simd, const N: usize>(
    simd: S,
    buffers: &mut TileBuffers,
    context: &Context<'_>,
    slot_count: usize,
    items: &[Item],
    mut rest: Iter<'_, Item>,
) -> Result<(), Error> {
    let forget = |buffers: &mut TileBuffers| {
        buffers.layers.clear();
        buffers.slots.truncate(slot_count);
    };
    buffers.layers.begin_nearest(&buffers.depth);
    while buffers.layers.len() > 0 {
        buffers.layers.note_nearest::<S, N>(simd);
        forget(buffers);
        collect::<S, N>(simd, buffers, context, slot_count, &mut rest);
    }
    // A dense mesh may fill the list with few layers.
    let is_deep = buffers.layers.limit.0.iter().zip(&buffers.depth.0).any(|(limit, solid)| limit.0 != solid.0);
    rest = items.iter();
    while is_deep && rest.len() > 0 {
        collect::<S, N>(simd, buffers, context, slot_count, &mut rest);
        blend_to_limit::<S, N>(simd, buffers, context, Comparison::Exact)?;
        forget(buffers);
    }
    core::mem::swap(&mut buffers.depth, &mut buffers.layers.limit);
    let mut run = Run::default();
    for item in items {
        collect_item::<S, N>(simd, buffers, context, item, &mut run);
    }
    core::mem::swap(&mut buffers.depth, &mut buffers.layers.limit);
    Ok(())
}

/// Takes items while there is room. The slots from `first_slot` on are theirs.
#[inline(always)]
fn collect<S: Simd, const N: usize>(
    simd: S,
    buffers: &mut TileBuffers,
    context: &Context<'_>,
    first_slot: usize,
    items: &mut Iter<'_, Item>,
) {
    let mut run = Run::default();
    while buffers.layers.len() < MOST_PATCHES
        && buffers.slots.list.len() - first_slot < MOST_PIECES
        && let Some(item) = items.next()
    {
        collect_item::<S, N>(simd, buffers, context, item, &mut run);
    }
}

/// The first of the latest draws that share a surface.
type Run = Option<u32>;

#[simd]
fn collect_item<S: Simd, const N: usize>(
    simd: S,
    buffers: &mut TileBuffers,
    context: &Context<'_>,
    item: &Item,
    run: &mut Run,
) {
    let Some(opened) = buffers.open(simd, context, item, N) else { return };
    run.take_if(|first| surface_of(context, *first as usize).id != opened.piece.draw.surface.id);
    let patch_count = buffers.layers.len();
    let draw = *run.get_or_insert(item.draw);
    let mut collector = Collector { depth: &buffers.depth.0, layers: &mut buffers.layers, draw };
    opened.rasterise::<S, N>(simd, &buffers.slots, &mut buffers.raster, &mut collector, &mut buffers.counts);
    if buffers.layers.len() > patch_count {
        opened.refine(simd, &mut buffers.slots);
    } else {
        buffers.slots.pop();
    }
}

#[inline(always)]
fn blend_to_limit<S: Simd, const N: usize>(
    simd: S,
    buffers: &mut TileBuffers,
    context: &Context<'_>,
    comparison: Comparison,
) -> Result<(), Error> {
    let mut sweep = Sweep::new(comparison);
    while let Some(draw) = buffers.layers.next_draw(&sweep) {
        let surface = surface_of(context, draw);
        let stages = context.stages(surface)?;
        buffers.fragments.begin(buffers.tile, stages.pixel.takes_derivatives());
        layers::peel::<S, N>(simd, &mut buffers.layers, &mut sweep, &mut buffers.fragments);
        buffers.shade(simd, context, surface, stages, Purpose::Blend)?;
    }
    Ok(())
}
