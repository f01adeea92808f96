//! Shares out the tiles of one pass among the threads.

use alloc::vec::Vec;
use core::sync::atomic::{AtomicBool, Ordering};

use fearless_simd::{Level, dispatch};

use super::Error;
use super::bin::grid::Rect;
use super::images::SharedCells;
use super::output::render_target::{TilePixels, Tiles};
use super::tile::{self, Context, TileWorker};
use super::workers::Workers;
use crate::frame::{ImageId, Load, Output, Pass};
use crate::sample::ShadowMaps;

/// The threads, each with its memory.
pub(super) struct Threads {
    pub level: Level,
    pub workers: Workers,
    pub memories: Vec<TileWorker>,
    /// Set when an interrupt leaves a tile undrawn.
    pub was_cut_short: AtomicBool,
}

impl Threads {
    pub fn new(count: Option<usize>, level: Level) -> Result<Self, Error> {
        let workers = Workers::new(count)?;
        Ok(Self {
            level,
            memories: (0..workers.count()).map(TileWorker::new).collect(),
            workers,
            was_cut_short: AtomicBool::new(false),
        })
    }

    /// Draws one layer.
    pub fn draw_depths(
        &mut self,
        context: &Context<'_>,
        maps: &mut ShadowMaps,
        used_cells: &[SharedCells],
    ) -> Result<(), Error> {
        let level = self.level;
        let Pass { layer, output, .. } = *context.pass;
        let pitch = maps.pitch;
        let start_of = |layer: usize| maps.layers[layer].first_row as usize * pitch;
        let (before, depths) = maps.depths.split_at_mut(start_of(layer as usize));
        let solid =
            (output == Output::Opacity).then(|| (&before[start_of(context.frame.solid_layer_of(layer))..], pitch));
        self.for_each_tile(context, depths, pitch, |worker, render_target, has_items| {
            let used = &used_cells[context.tiling.first_bin + render_target.tile().index];
            let stale = used.get();
            if has_items && let Some(solid) = solid {
                used.set(
                    dispatch!(level, simd => tile::draw_opacities(simd, worker, context, solid, render_target, stale))?,
                );
            } else if has_items {
                used.set(dispatch!(level, simd => tile::draw_depths(simd, worker, context, render_target, stale))?);
            } else if stale != 0 {
                render_target.fill(0);
                used.set(0);
            }
            Ok(())
        })
    }

    pub fn draw_bytes(&mut self, context: &Context<'_>, pixels: &mut [u32]) -> Result<(), Error> {
        let level = self.level;
        let pass = context.pass;
        self.for_each_tile(context, pixels, pass.view.size[0] as usize, |worker, render_target, has_items| {
            if let Load::Map(source, curve) = pass.load {
                dispatch!(level, simd => tile::map(simd, worker, context, source, curve, render_target));
            }
            if has_items && pass.samples > 1 {
                dispatch!(level, simd => tile::draw_bytes::<_, 4>(simd, worker, context, render_target))?;
            } else if has_items {
                dispatch!(level, simd => tile::draw_bytes::<_, 1>(simd, worker, context, render_target))?;
            } else if pass.load == Load::Background {
                render_target.fill(u32::from_le_bytes(context.frame.settings.background));
            }
            Ok(())
        })
    }

    pub fn draw_floats(&mut self, context: &Context<'_>, pixels: &mut [[f32; 4]]) -> Result<(), Error> {
        let level = self.level;
        let pass = context.pass;
        let has_levels = context.frame.images[pass.render_target].has_levels;
        let is_unread = |area: &Rect| !has_levels && area.intersection(context.tiling.scissor).is_empty();
        self.for_each_tile(context, pixels, pass.view.size[0] as usize, |worker, render_target, has_items| {
            match pass.clear_color(context.frame) {
                #[cfg(feature = "std")]
                _ if pass.filter == crate::frame::DrawFilter::Effect => {
                    dispatch!(level, simd => tile::draw_effect(simd, worker, context, render_target))?;
                }
                _ if has_items && pass.samples > 1 => {
                    dispatch!(level, simd => tile::draw_floats::<_, 4>(simd, worker, context, render_target))?;
                }
                _ if has_items => {
                    dispatch!(level, simd => tile::draw_floats::<_, 1>(simd, worker, context, render_target))?
                }
                Some(_) if is_unread(&render_target.tile().area) => {}
                Some(color) => render_target.fill(color.to_array()),
                None => {
                    let before = context.loaded_rows(render_target.tile());
                    render_target.rows().zip(before).for_each(|(row, before)| row.copy_from_slice(before));
                }
            }
            Ok(())
        })
    }

    /// `draw` gets a worker that has loaded the tile's items, and whether there are any.
    fn for_each_tile<T: Copy + Send>(
        &mut self,
        context: &Context<'_>,
        pixels: &mut [T],
        pitch: usize,
        draw: impl Fn(&mut TileWorker, &mut TilePixels<'_, T>, bool) -> Result<(), Error> + Sync,
    ) -> Result<(), Error> {
        let grid = context.tiling.grid;
        let tiles = Tiles::new(grid, pixels, pitch, self.memories.len());
        // A step that is cut short would spoil all later ones.
        let may_stop = matches!(context.pass.render_target, ImageId::Transient(_));
        self.workers.run(&mut self.memories, grid.tile_count(), |worker| {
            while let Some(mut render_target) = tiles.claim(worker.number) {
                if may_stop && context.frame.is_interrupted() {
                    self.was_cut_short.store(true, Ordering::Relaxed);
                    break;
                }
                let has_items = worker.load(context, &render_target.tile());
                draw(worker, &mut render_target, has_items).inspect_err(|_| tiles.abandon())?;
            }
            Ok(())
        })
    }
}
