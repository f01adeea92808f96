//! Draws one tile of a pass.
//!
//! Solid pieces go near to far into the depth buffer, leaving only a triangle's id at each sample; then what is still
//! visible is shaded, a surface at a time. Blended pieces are shaded as they come.

use alloc::vec::Vec;
use core::cell::RefCell;
use core::ops::Range;

use fearless_simd::mask32x16;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::Error;
use super::bin::Bins;
use super::bin::grid::{Cells, Tile};
use super::bin::piece::{Item, TriangleId};
use super::canvas::{Canvas, Purpose, Visible};
use super::output::render_target::TilePixels;
use super::pass::{Pass, PassKind};
use super::raster::alpha_test;
use super::raster::blocks::{copy_to_rows, samples_of};
use super::raster::slots::Slots;
use super::raster::visibility::Nearest;
use super::shade::facets::{self, Easel};
use super::shade::fragments::Passing;
use super::stats::Counts;
use crate::frame::resources::DrawResources;
use crate::frame::{Frame, StepKind, Surface};
use crate::hints::{align_stack, prefetch};
use crate::model::Texture;
use crate::sample::{Scratch, ShadowMaps};

/// Blended fragments are shaded once this many wait, so that their list stays in the cache.
const MOST_WAITING_FRAGMENTS: usize = 4096;

/// What all the tiles of a pass share.
#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    pub frame: &'a Frame,
    pub pass: &'a Pass,
    pub bins: &'a Bins,
    pub shadow_maps: Option<&'a ShadowMaps>,
    /// The picture so far, in a post pass.
    pub picture: Option<&'a Texture>,
}

/// One thread's memory for drawing tiles.
#[repr(align(128))]
#[derive(Default)]
pub(super) struct Painter {
    pub number: usize,
    items: Vec<Item>,
    /// The order of some solid items: a key in the high half of each, and an index in the low half.
    queue: Vec<u64>,
    canvas: Canvas,
}

impl Painter {
    pub fn new(number: usize) -> Self {
        Self { number, ..Self::default() }
    }

    pub fn take_counts(&mut self) -> Counts {
        core::mem::take(&mut self.canvas.counts)
    }

    /// Gives it a probe or takes that away, and returns the one that it had.
    #[cfg(feature = "std")]
    pub fn swap_probe(&mut self, probe: Option<super::Probe>) -> Option<super::Probe> {
        core::mem::replace(&mut self.canvas.probe, probe.map(Into::into)).map(core::cell::RefCell::into_inner)
    }

    /// Fetches a tile's items, and says whether there are any.
    pub fn load(&mut self, context: &Context<'_>, tile: &Tile) -> bool {
        self.items.clear();
        context.bins.list(context.pass.first_bin + tile.index, &mut self.items);
        !self.items.is_empty()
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
        // A mesh of one cluster is not worth the trouble.
        if next.cluster > 0 {
            context.bins.piece(context.frame, next).prefetch_shape();
        }
    }
    &items[queue[place] as u32 as usize]
}

/// Draws the loaded items into a tile of a shadow map that is 0 but for the `stale` cells, and gives the cells drawn in.
#[simd]
pub(super) fn draw_shadow<S: Simd>(
    simd: S,
    painter: &mut Painter,
    context: &Context<'_>,
    target: &mut TilePixels<'_>,
    stale: Cells,
) -> Result<Cells, Error> {
    align_stack();
    painter.canvas.begin(simd, target.tile(), 1);
    painter.enqueue(context, 0..painter.items.len());
    let canvas = &mut painter.canvas;
    let (mut upcoming, rows_per_item) =
        (target.upcoming(stale), canvas.tile.side().div_ceil(painter.queue.len().max(1)));
    for place in 0..painter.queue.len() {
        upcoming.prefetch_rows(rows_per_item);
        let item = dequeue(&painter.items, &painter.queue, place, context);
        let Some(opened) = canvas.open(simd, context, item, 1) else { continue };
        if canvas.find_holes::<S, 1>(simd, context, &opened)? {
            alpha_test::release::<S, 1>(simd, &canvas.waiting, &mut canvas.depth);
        } else {
            opened.rasterise::<S, 1>(simd, &canvas.slots, &mut canvas.raster, &mut canvas.depth, &mut canvas.counts);
        }
        canvas.slots.pop();
    }
    let drawn = canvas.depth.drawn_cells(simd, &canvas.tile);
    copy_to_rows(simd, &canvas.depth.0, target, drawn | stale);
    Ok(drawn)
}

/// Draws the loaded items into a tile of the picture, with `N` samples for each pixel.
#[simd]
pub(super) fn draw_color<S: Simd, const N: usize>(
    simd: S,
    painter: &mut Painter,
    context: &Context<'_>,
    target: &mut TilePixels<'_>,
) -> Result<(), Error> {
    let (tile, steps) = (target.tile(), &context.frame.steps);
    painter.canvas.begin(simd, tile, N);
    painter.canvas.colors.clear(target, &context.frame.settings, N);
    if context.pass.kind != PassKind::Picture {
        painter.canvas.colors.copy_from(target);
        draw_solid::<S, N>(simd, painter, context, 0..painter.items.len())?;
    } else {
        if steps.len() > 1 {
            painter.items.sort_unstable_by_key(|item| item.draw);
        }
        let (mut first, mut has_depth, mut must_clear) = (0, false, false);
        for step in steps {
            let end = first + painter.items[first..].partition_point(|item| (item.draw as usize) < step.draws.end);
            must_clear |= step.needs_empty_depth();
            if first == end {
                continue;
            }
            if core::mem::take(&mut must_clear) && core::mem::take(&mut has_depth) {
                painter.canvas.depth.clear(simd, &tile, N);
            }
            match step.kind {
                StepKind::Solid => draw_solid::<S, N>(simd, painter, context, first..end)?,
                StepKind::Blended | StepKind::Overlay => draw_blended::<S, N>(simd, painter, context, first..end)?,
            }
            (first, has_depth) = (end, has_depth || step.kind == StepKind::Solid);
        }
    }
    painter.canvas.colors.resolve_to(simd, target);
    Ok(())
}

#[simd]
fn draw_solid<S: Simd, const N: usize>(
    simd: S,
    painter: &mut Painter,
    context: &Context<'_>,
    items: Range<usize>,
) -> Result<(), Error> {
    align_stack();
    painter.enqueue(context, items);
    let canvas = &mut painter.canvas;
    canvas.visibility.patch_count = 0;
    canvas.by_surface.clear();
    for place in 0..painter.queue.len() {
        let item = dequeue(&painter.items, &painter.queue, place, context);
        let Some(opened) = canvas.open(simd, context, item, N) else { continue };
        let has_holes = canvas.find_holes::<S, N>(simd, context, &opened)?;
        let first_patch = canvas.visibility.patch_count;
        let is_earlier = |a, b| context.rank(&canvas.slots, a) < context.rank(&canvas.slots, b);
        let mut nearest =
            Nearest { depth: &mut canvas.depth.0, visibility: &mut canvas.visibility, is_earlier: &is_earlier };
        if has_holes {
            alpha_test::release::<S, N>(simd, &canvas.waiting, &mut nearest);
        } else {
            opened.rasterise::<S, N>(simd, &canvas.slots, &mut canvas.raster, &mut nearest, &mut canvas.counts);
        }

        let (patches, slot) = (first_patch as u32..canvas.visibility.patch_count as u32, canvas.slots.list.len() - 1);
        if patches.is_empty() {
            canvas.slots.pop();
        } else {
            canvas.slots.list[slot].patches = patches;
            opened.refine(simd, &mut canvas.slots);
            if item.cluster > 0 {
                opened.piece.prefetch_vertices();
            }
            let is_even = N == 1 && opened.piece.is_even() && canvas.probe.is_none();
            canvas.by_surface.push(Visible { surface: opened.piece.draw.surface.id, is_even, slot: slot as u32 });
        }
    }
    shade_visible::<S, N>(simd, canvas, context)
}

#[simd]
fn shade_visible<S: Simd, const N: usize>(simd: S, canvas: &mut Canvas, context: &Context<'_>) -> Result<(), Error> {
    let mut visible = core::mem::take(&mut canvas.by_surface);
    visible.sort_unstable();
    for pieces in visible.chunk_by(|a, b| (a.surface, a.is_even) == (b.surface, b.is_even)) {
        let surface = &context.frame.draws[canvas.slots.list[pieces[0].slot as usize].item.draw as usize].surface;
        if pieces[0].is_even && paint_facets(simd, canvas, context, surface, pieces).is_ok() {
            continue;
        }
        canvas.fragments.begin(canvas.tile, surface.shader.programs.color.pixel.takes_derivatives());
        for piece in pieces {
            let patches = canvas.visibility.patches_in(&canvas.slots.list[piece.slot as usize].patches);
            let (ids, mut lister) = (&canvas.visibility.ids[..], canvas.fragments.lister(patches.len()));
            for patch in patches {
                let mut samples = [mask32x16::splat(simd, false); N];
                for (sample, ids) in samples_of::<N>(ids, patch.block).iter().enumerate() {
                    samples[sample] = ids.load(simd).simd_eq(patch.id.bits());
                }
                lister.push(simd, patch.id, patch.block, samples);
            }
        }
        canvas.shade(simd, context, surface, Purpose::Store)?;
    }
    canvas.by_surface = visible;
    Ok(())
}

#[inline(always)]
fn paint_facets<S: Simd>(
    simd: S,
    canvas: &mut Canvas,
    context: &Context<'_>,
    surface: &Surface,
    pieces: &[Visible],
) -> Result<(), facets::Faulted> {
    let Canvas { visibility, colors, slots, facets, scratch, counts, .. } = canvas;
    let (resources, stages) = (context.resources(simd, surface, scratch), &surface.shader.programs.color);
    let pieces = pieces.iter().map(|piece| &slots.list[piece.slot as usize]);
    let pieces =
        pieces.map(|slot| (context.bins.piece(context.frame, &slot.item), visibility.patches_in(&slot.patches)));
    facets::paint(simd, facets, &mut Easel { resources, stages, ids: &visibility.ids, colors, counts }, pieces)
}

#[simd]
fn draw_blended<S: Simd, const N: usize>(
    simd: S,
    painter: &mut Painter,
    context: &Context<'_>,
    items: Range<usize>,
) -> Result<(), Error> {
    let (canvas, items) = (&mut painter.canvas, &mut painter.items[items]);
    items.sort_unstable_by_key(|item| (item.draw, item.cluster));
    let surface_of = |item: &Item| &*context.frame.draws[item.draw as usize].surface;
    for run in items.chunk_by(|a, b| surface_of(a).id == surface_of(b).id) {
        let surface = surface_of(&run[0]);
        let mut rest = run.iter();
        while rest.len() > 0 {
            let slot_count = canvas.slots.list.len();
            canvas.fragments.begin(canvas.tile, surface.shader.programs.color.pixel.takes_derivatives());
            while canvas.fragments.len() < MOST_WAITING_FRAGMENTS
                && let Some(item) = rest.next()
            {
                let Some(opened) = canvas.open(simd, context, item, N) else { continue };
                let mut passing = Passing { depth: &canvas.depth.0, list: &mut canvas.fragments };
                opened.rasterise::<S, N>(simd, &canvas.slots, &mut canvas.raster, &mut passing, &mut canvas.counts);
                opened.refine(simd, &mut canvas.slots);
            }
            canvas.shade(simd, context, surface, Purpose::Blend)?;
            (slot_count..canvas.slots.list.len()).for_each(|_| canvas.slots.pop());
        }
    }
    Ok(())
}

impl<'a> Context<'a> {
    #[inline(always)]
    pub fn resources<S: Simd>(
        &self,
        simd: S,
        surface: &'a Surface,
        scratch: &'a RefCell<Scratch>,
    ) -> DrawResources<'a> {
        let Self { frame, shadow_maps, picture, .. } = *self;
        DrawResources { shadow_maps, picture, ..DrawResources::new(frame, surface, simd.level(), scratch) }
    }

    /// Of two triangles at one depth, the one with the lower rank shows.
    fn rank(&self, slots: &Slots, id: TriangleId) -> (u32, u32, u32) {
        let item = &slots.of(id).item;
        (item.draw, item.instance, self.bins.piece(self.frame, item).numbers[id.triangle()])
    }
}
