//! Draws one tile of a pass.
//!
//! Solid pieces go near to far into a visibility buffer, which has only a triangle's id at each sample; then what is
//! still visible is shaded, a surface at a time. Blended pieces come after them, in `blend`.

mod blend;
mod context;
#[cfg(feature = "std")]
mod effect;
mod opacity;
mod phases;
mod points;

use alloc::vec::Vec;
use core::ops::Range;

use fearless_simd::mask32x16;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::Error;
use super::bin::grid::{Cells, Tile};
use super::bin::piece::Item;
use super::output::render_target::TilePixels;
use super::raster::alpha_test;
use super::raster::blocks::{copy_to_rows, samples_of};
use super::raster::visibility::Nearest;
use super::shade::facets;
use super::stats::Counts;
use super::tile_buffers::{Purpose, TileBuffers, Visible};
use crate::frame::{Stages, Surface};
use crate::hints::{align_stack, prefetch};
pub(super) use context::{Context, OutputMerge};
#[cfg(feature = "std")]
pub(super) use effect::draw_effect;
pub(super) use opacity::draw_opacities;
pub(super) use phases::{draw_bytes, draw_floats, map};

/// One thread's memory for drawing tiles.
#[repr(align(128))]
#[derive(Default)]
pub(crate) struct TileWorker {
    pub number: usize,
    items: Vec<Item>,
    /// The order of some solid items: a key in the high half of each, and an index in the low half.
    queue: Vec<u64>,
    buffers: TileBuffers,
}

impl TileWorker {
    pub fn new(number: usize) -> Self {
        Self { number, ..Self::default() }
    }

    pub fn take_counts(&mut self) -> Counts {
        core::mem::take(&mut self.buffers.counts)
    }

    /// Gives it a probe or takes that away, and returns the one that it had.
    #[cfg(feature = "std")]
    pub fn swap_probe(&mut self, probe: Option<super::Probe>) -> Option<super::Probe> {
        core::mem::replace(&mut self.buffers.probe, probe.map(Into::into)).map(core::cell::RefCell::into_inner)
    }

    pub fn reset_probe(&mut self) {
        self.buffers.probe.iter_mut().for_each(|probe| *probe = probe.get_mut().fresh().into());
    }

    /// Fetches a tile's items, and says whether there are any.
    pub fn load(&mut self, context: &Context<'_>, tile: &Tile) -> bool {
        self.items.clear();
        context.bins.list(context.tiling.first_bin + tile.index, &mut self.items);
        !self.items.is_empty()
    }

    fn reached_cells(&self, tile: &Tile) -> Cells {
        self.items.iter().fold(0, |cells, item| cells | tile.cells_under(item.footprint.rect))
    }

    /// Puts some solid items near to far. Holes cost a shader run for each candidate pixel, so surfaces with them wait
    /// until the others have hidden what they can.
    fn enqueue(&mut self, context: &Context<'_>, items: Range<usize>) {
        self.queue.clear();
        self.queue.extend(items.map(|index| {
            let Item { draw, footprint, .. } = self.items[index];
            let has_holes = context.frame.draws[draw as usize].surface.shader.programs.coverage.is_some();
            u64::from(has_holes) << 63 | ((i32::MAX - footprint.nearest) as u64) << 32 | index as u64
        }));
        self.queue.sort_unstable();
    }
}

/// The queued item at a place, and meanwhile the next one's data.
#[inline(always)]
fn dequeue<'a>(items: &'a [Item], queue: &[u64], place: usize, context: &Context<'_>) -> &'a Item {
    if let Some(&later) = queue.get(place + 3) {
        prefetch(&items[later as u32 as usize..][..1]);
    }
    if let Some(&next) = queue.get(place + 1) {
        let next = &items[next as u32 as usize];
        prefetch(&context.frame.transforms[next.instance as usize..][..1]);
        // A mesh of one meshlet is not worth the trouble.
        if next.meshlet > 0 {
            context.bins.piece(context.frame, next).prefetch_shape();
        }
    }
    &items[queue[place] as u32 as usize]
}

/// Draws the loaded items into a tile of a shadow map that is 0 but for the `stale` cells, and gives the cells drawn in.
#[simd]
pub(super) fn draw_depths<S: Simd>(
    simd: S,
    worker: &mut TileWorker,
    context: &Context<'_>,
    render_target: &mut TilePixels<'_>,
    stale: Cells,
) -> Result<Cells, Error> {
    align_stack();
    let reached = worker.reached_cells(&render_target.tile());
    worker.buffers.begin(simd, render_target.tile(), 1, reached | stale);
    worker.enqueue(context, 0..worker.items.len());
    let buffers = &mut worker.buffers;
    let mut upcoming = render_target.upcoming(stale);
    let rows_per_item = buffers.tile.side().div_ceil(worker.queue.len().max(1));
    for place in 0..worker.queue.len() {
        upcoming.prefetch_rows(rows_per_item);
        let item = dequeue(&worker.items, &worker.queue, place, context);
        let Some(opened) = buffers.open(simd, context, item, 1) else { continue };
        if buffers.find_holes::<S, 1>(simd, context, &opened)? {
            alpha_test::release::<S, 1>(simd, &buffers.waiting, &mut buffers.depth);
        } else {
            opened.rasterise::<S, 1>(
                simd,
                &buffers.slots,
                &mut buffers.raster,
                &mut buffers.depth,
                &mut buffers.counts,
            );
        }
        buffers.slots.pop();
    }
    let drawn = buffers.depth.drawn_cells(simd, &buffers.tile, reached);
    copy_to_rows(simd, &buffers.depth.0, render_target, drawn | stale);
    Ok(drawn)
}

#[simd]
fn draw_solid<S: Simd, const N: usize>(
    simd: S,
    worker: &mut TileWorker,
    context: &Context<'_>,
    items: Range<usize>,
) -> Result<(), Error> {
    align_stack();
    let first_splatted = points::set_aside(worker, context, items.clone());
    worker.enqueue(context, items.start..first_splatted);
    let buffers = &mut worker.buffers;
    buffers.visibility.patch_count = 0;
    buffers.by_surface.clear();
    let may_paint_facets = N == 1 && context.merge == OutputMerge::Bytes && buffers.probe.is_none();
    for place in 0..worker.queue.len() {
        let item = dequeue(&worker.items, &worker.queue, place, context);
        let Some(opened) = buffers.open(simd, context, item, N) else { continue };
        let has_holes = buffers.find_holes::<S, N>(simd, context, &opened)?;
        let first_patch = buffers.visibility.patch_count;
        let is_earlier = |a, b| context.rank(&buffers.slots, a) < context.rank(&buffers.slots, b);
        let mut nearest =
            Nearest { depth: &mut buffers.depth.0, visibility: &mut buffers.visibility, is_earlier: &is_earlier };
        if has_holes {
            alpha_test::release::<S, N>(simd, &buffers.waiting, &mut nearest);
        } else {
            opened.rasterise::<S, N>(simd, &buffers.slots, &mut buffers.raster, &mut nearest, &mut buffers.counts);
        }

        let patches = first_patch as u32..buffers.visibility.patch_count as u32;
        let slot = buffers.slots.list.len() - 1;
        if patches.is_empty() {
            buffers.slots.pop();
        } else {
            buffers.slots.list[slot].patches = patches;
            opened.refine(simd, &mut buffers.slots);
            if item.meshlet > 0 {
                opened.piece.prefetch_vertices();
            }
            let surface = &opened.piece.draw.surface;
            let is_even = may_paint_facets && opened.piece.is_even(context.stages(surface)?);
            buffers.by_surface.push(Visible { surface: surface.id, is_even, slot: slot as u32 });
        }
    }
    shade_visible::<S, N>(simd, buffers, context)?;
    points::draw::<S, N>(simd, worker, context, first_splatted..items.end)
}

#[simd]
fn shade_visible<S: Simd, const N: usize>(
    simd: S,
    buffers: &mut TileBuffers,
    context: &Context<'_>,
) -> Result<(), Error> {
    let mut visible = core::mem::take(&mut buffers.by_surface);
    visible.sort_unstable();
    for pieces in visible.chunk_by(|a, b| (a.surface, a.is_even) == (b.surface, b.is_even)) {
        let surface = &context.frame.draws[buffers.slots.list[pieces[0].slot as usize].item.draw as usize].surface;
        let stages = context.stages(surface)?;
        if pieces[0].is_even && paint_facets(simd, buffers, context, surface, stages, pieces).is_ok() {
            continue;
        }
        buffers.fragments.begin(buffers.tile, stages.pixel.takes_derivatives());
        for piece in pieces {
            let patches = buffers.visibility.patches_in(&buffers.slots.list[piece.slot as usize].patches);
            let ids = &buffers.visibility.ids[..];
            let mut lister = buffers.fragments.lister(patches.len());
            for patch in patches {
                let mut samples = [mask32x16::splat(simd, false); N];
                for (sample, ids) in samples_of::<N>(ids, patch.block).iter().enumerate() {
                    samples[sample] = ids.load(simd).simd_eq(patch.id.bits());
                }
                lister.push(simd, patch.id, patch.block, samples);
            }
        }
        buffers.shade(simd, context, surface, stages, Purpose::Store)?;
    }
    buffers.by_surface = visible;
    Ok(())
}

#[inline(always)]
fn paint_facets<S: Simd>(
    simd: S,
    buffers: &mut TileBuffers,
    context: &Context<'_>,
    surface: &Surface,
    stages: &Stages,
    pieces: &[Visible],
) -> Result<(), facets::Faulted> {
    let TileBuffers { visibility, colors, slots, facets, scratch, counts, .. } = buffers;
    let resources = context.resources(simd, surface, scratch);
    let has_faults = context.has_faults(surface);
    let pieces = pieces.iter().map(|piece| &slots.list[piece.slot as usize]);
    let pieces =
        pieces.map(|slot| (context.bins.piece(context.frame, &slot.item), visibility.patches_in(&slot.patches)));
    facets::paint(
        simd,
        facets,
        &mut facets::Job { resources, stages, has_faults, ids: &visibility.ids, colors, counts },
        pieces,
    )
}
