//! Draws one tile of a shadow map's layer of blended casters.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::{Context, TileWorker};
use crate::hints::align_stack;
use crate::soft::Error;
use crate::soft::bin::grid::Cells;
use crate::soft::output::render_target::TilePixels;
use crate::soft::raster::blocks::{Block, copy_from_rows, copy_to_rows};
use crate::soft::raster::opacity::accumulate;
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
    let TileWorker { items, buffers, .. } = worker;
    buffers.begin(simd, tile, 1);
    let rows = solid.0.chunks(solid.1).skip(tile.area.top as usize).take(tile.area.height());
    let rows = rows.map(|row| &row[tile.area.left as usize..tile.area.right as usize]);
    copy_from_rows(&mut buffers.depth.0, tile.block_columns(), rows);
    buffers.opacity.texels.0.clear();
    buffers.opacity.texels.0.resize(buffers.depth.0.len(), Block::default());
    buffers.opacity.alphas.clear();

    // Each step is rounded, so the order must not depend on the threads.
    items.sort_unstable_by_key(|item| (item.draw, item.instance, item.meshlet));
    for item in items.iter() {
        let Some(opened) = buffers.open(simd, context, item, 1) else { continue };
        let stages = context.stages(&opened.piece.draw.surface)?;
        buffers.ask_shader::<S, 1>(simd, context, &opened, stages, Purpose::Opacity)?;
        accumulate(simd, &mut buffers.opacity, &buffers.waiting, &buffers.depth.0);
        buffers.slots.pop();
    }
    let drawn = buffers.opacity.texels.drawn_cells(simd, &tile);
    copy_to_rows(simd, &buffers.opacity.texels.0, render_target, drawn | stale);
    Ok(drawn)
}
