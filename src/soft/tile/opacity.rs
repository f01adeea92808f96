//! Draws one tile of a shadow map's layer of blended casters.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::{Context, TileWorker};
use crate::frame::Varies;
use crate::hints::align_stack;
use crate::soft::Error;
use crate::soft::bin::grid::Cells;
use crate::soft::output::render_target::TilePixels;
use crate::soft::raster::blocks::{copy_from_rows, copy_to_rows};
use crate::soft::raster::opacity::{EvenOpacity, accumulate};
use crate::soft::shade::facets;
use crate::soft::tile_buffers::Purpose;

/// As `draw_depths`. `solid` is the layer of the solid casters, with the length of its rows.
#[simd]
pub(crate) fn draw_opacities<S: Simd>(
    simd: S,
    worker: &mut TileWorker,
    context: &Context<'_>,
    solid: (&[u32], usize),
    render_target: &mut TilePixels<'_>,
    stale: Cells,
) -> Result<Cells, Error> {
    align_stack();
    let tile = render_target.tile();
    let reached = worker.reached_cells(&tile);
    let TileWorker { items, buffers, .. } = worker;
    buffers.begin(simd, tile, 1, 0);
    let rows = solid.0.chunks(solid.1).skip(tile.area.top as usize).take(tile.area.height());
    let rows = rows.map(|row| &row[tile.area.left as usize..tile.area.right as usize]);
    copy_from_rows(&mut buffers.depth.0, tile.block_columns(), rows, reached);
    buffers.opacity.texels.clear_cells(simd, &tile, 1, reached | stale);
    buffers.opacity.alphas.clear();

    // Each step is rounded, so the order must not depend on the threads.
    items.sort_unstable_by_key(|item| (item.draw, item.instance, item.meshlet));
    for pieces in items.chunk_by(|a, b| (a.draw, a.instance) == (b.draw, b.instance)) {
        let piece = context.bins.piece(context.frame, &pieces[0]);
        let stages = context.stages(&piece.draw.surface)?;
        let resources = context.resources(simd, &piece.draw.surface, &buffers.scratch);
        let even_alphas = match stages.varies {
            Varies::Never => facets::even_alphas(simd, &mut buffers.facets, &resources, stages, &piece).ok(),
            Varies::WithNormal | Varies::Anyhow => None,
        };
        for item in pieces {
            let Some(opened) = buffers.open(simd, context, item, 1) else { continue };
            if let Some(alphas) = even_alphas {
                let mut even = EvenOpacity { texels: &mut buffers.opacity.texels.0, solid: &buffers.depth.0, alphas };
                opened.rasterise::<S, 1>(simd, &buffers.slots, &mut buffers.raster, &mut even, &mut buffers.counts);
            } else {
                buffers.ask_shader::<S, 1>(simd, context, &opened, stages, Purpose::Opacity)?;
                accumulate(simd, &mut buffers.opacity, &buffers.waiting, &buffers.depth.0);
            }
            buffers.slots.pop();
        }
    }
    let drawn = buffers.opacity.texels.drawn_cells(simd, &tile, reached);
    copy_to_rows(simd, &buffers.opacity.texels.0, render_target, drawn | stale);
    Ok(drawn)
}
