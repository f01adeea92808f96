//! Draws solid points without making triangles of them: all of one copy are splatted, and the pixels that show are shaded.

use core::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x8, i32x16, mask32x16};
use fearless_simd_macros::simd;

use super::{Context, TileWorker};
use crate::frame::Draw;
use crate::hints::prefetch;
use crate::model::Topology;
use crate::model::meshlet::{GROUP, MAX_TRIANGLES};
use crate::soft::Error;
use crate::soft::bin::grid::Cells;
use crate::soft::bin::piece::Item;
use crate::soft::geometry::project::Projector;
use crate::soft::geometry::stroke::{Squares, Stroker, point_positions};
use crate::soft::raster::blocks::samples_of_mut;
use crate::soft::tile_buffers::{Purpose, TileBuffers};

/// Moves those of some solid items that can be splatted to the end, and says where they start.
pub(super) fn set_aside(worker: &mut TileWorker, context: &Context<'_>, items: Range<usize>) -> usize {
    if !context.frame.draws.has_points || worker.buffers.probe.is_some() {
        return items.end;
    }
    let is_splatted = |item: &Item| {
        let Draw { mesh, surface, .. } = &context.frame.draws[item.draw as usize];
        let programs = &surface.shader.programs;
        mesh.topology() == Topology::Points
            && (programs.coverage.is_none() || surface.shader.is_only_clipped())
            && programs.displace.is_none()
            && context.stages(surface).is_ok_and(|stages| !stages.pixel.takes_derivatives())
    };
    let own = &mut worker.items[items.clone()];
    own.sort_unstable_by_key(|item| (item.draw, item.instance, item.meshlet));
    // Stable for the splatted ones, which is the order that settles their ties.
    let mut first = own.len();
    for index in (0..own.len()).rev() {
        if is_splatted(&own[index]) {
            first -= 1;
            own.swap(index, first);
        }
    }
    items.start + first
}

#[simd]
pub(super) fn draw<S: Simd, const N: usize>(
    simd: S,
    worker: &mut TileWorker,
    context: &Context<'_>,
    items: Range<usize>,
) -> Result<(), Error> {
    let buffers = &mut worker.buffers;
    for copy in worker.items[items].chunk_by(|a, b| (a.draw, a.instance) == (b.draw, b.instance)) {
        let cells = splat(simd, buffers, context, copy, N);
        list_visible::<S, N>(simd, buffers, copy[0], cells);
        let surface = &context.frame.draws[copy[0].draw as usize].surface;
        let shaded = context
            .stages(surface)
            .and_then(|stages| buffers.shade(simd, context, surface, stages, Purpose::StorePoints));
        buffers.splats.clear(buffers.tile, cells);
        shaded?;
    }
    Ok(())
}

/// Gives the cells that may have been drawn in.
#[simd]
fn splat<S: Simd>(simd: S, buffers: &mut TileBuffers, context: &Context<'_>, copy: &[Item], samples: usize) -> Cells {
    let Context { frame, pass, bins, .. } = *context;
    let TileBuffers { tile, depth, splats, .. } = buffers;
    let draw = &frame.draws[copy[0].draw as usize];
    let projector = Projector::new(simd, &pass.view, &frame.transforms[copy[0].instance as usize]);
    let stroker = Stroker::new(&pass.view, draw);
    let depth_scale = pass.depth_bias(draw).scale();
    let (planes, plane_count) = frame.clip_planes_for(draw, &frame.transforms[copy[0].instance as usize]);
    let mut cells = 0;
    let zero = i32x8::splat(simd, 0);
    let mut shown = [([zero; 4], zero, 0); MAX_TRIANGLES / GROUP];
    splats.begin();
    for (index, item) in copy.iter().enumerate() {
        if depth.hides(simd, tile, samples, &item.footprint) {
            continue;
        }
        cells |= tile.cells_under(item.footprint.rect);
        let area = item.footprint.rect.intersection(tile.area);
        let piece = bins.piece(frame, item);
        let next = copy.get(index + 1).map(|next| bins.piece(frame, next));
        let mut upcoming = next.iter().flat_map(|next| next.points().chunks(GROUP));
        // Projecting has a long latency, which a loop with no branch on its results overlaps.
        let mut count = 0;
        // The spare lanes of a last group repeat a point, whose own number wins the tie.
        for first in (0..piece.numbers.len()).step_by(GROUP) {
            upcoming.next().inspect(|points| prefetch(points));
            let first_number = piece.numbers[0] + first as u32;
            let group = point_positions(simd, &piece, first);
            let Squares { sides, depth, mut is_shown } = stroker.squares(simd, &projector, group, area);
            for plane in &planes[..plane_count] {
                let beyond: f32x8<S> = group[0] * plane.x + group[1] * plane.y + group[2] * plane.z + plane.w;
                is_shown &= beyond.simd_le(0.0);
            }
            let depth = depth * depth_scale;
            let depth: i32x8<S> = if projector.has_float_depth() { depth.bitcast() } else { depth.to_int() };
            shown[count] = (sides, is_shown.select(depth.min(item.footprint.nearest), zero), first_number);
            count += usize::from(is_shown.any_true());
        }
        for &(sides, depths, first_number) in &shown[..count] {
            splats.add(tile, sides, depths, first_number);
        }
    }
    cells
}

/// Tests the splats against the depth buffer, and lists the fragments that pass. They all get one item's id.
#[inline(always)]
fn list_visible<S: Simd, const N: usize>(simd: S, buffers: &mut TileBuffers, item: Item, cells: Cells) {
    let TileBuffers { tile, depth, visibility, slots, splats, fragments, .. } = buffers;
    slots.push(item, 0);
    let id = slots.last_id();
    fragments.begin(*tile, false);
    for blocks in tile.blocks_in(cells, 1) {
        let mut lister = fragments.lister(blocks.len());
        for block in blocks {
            let own = splats.depths(simd, block);
            let depths = samples_of_mut::<N>(&mut depth.0, block as u32);
            let ids = samples_of_mut::<N>(&mut visibility.ids, block as u32);
            let mut wins = [mask32x16::splat(simd, false); N];
            for sample in 0..N {
                wins[sample] = own.simd_gt(depths[sample].load(simd));
                depths[sample].0 = own.max(depths[sample].load(simd)).to_array();
                ids[sample].0 = wins[sample].select(i32x16::splat(simd, id.bits()), ids[sample].load(simd)).to_array();
            }
            lister.push(simd, id, block as u32, wins);
        }
    }
}
