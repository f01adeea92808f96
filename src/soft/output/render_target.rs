//! Lets threads write different tiles of one image at once.

#![expect(unsafe_code, reason = "a tile's rows are not one slice, so the borrow checker cannot split them off")]

use core::marker::PhantomData;
use core::ops::Range;
use core::ptr::NonNull;
use core::sync::atomic::{AtomicUsize, Ordering};

use crate::hints::{CACHE_LINE, prefetch_line};
use crate::soft::bin::grid::{CELL, Cells, Grid, Tile, cells_in_row};

const MOST_RUNS: usize = 16;

/// Hands out each tile of an image once.
pub(crate) struct Tiles<'a, T> {
    grid: Grid,
    pixels: NonNull<T>,
    pitch: usize,
    /// The tiles are cut into runs, one for each thread up to a limit. These count what is taken of each.
    taken: [AtomicUsize; MOST_RUNS],
    run_count: usize,
    borrow: PhantomData<&'a mut [T]>,
}

// SAFETY: the pixels are reached only through a `TilePixels`, and no two of those overlap.
unsafe impl<T: Send> Sync for Tiles<'_, T> {}

/// The sole access to one tile's pixels.
pub(crate) struct TilePixels<'a, T = u32> {
    tiles: &'a Tiles<'a, T>,
    tile: Tile,
}

impl<'a, T> Tiles<'a, T> {
    /// `pixels` are the rows of the grid's area, each `pitch` after the one before.
    pub fn new(grid: Grid, pixels: &'a mut [T], pitch: usize, threads: usize) -> Self {
        assert!(pitch >= grid.area().width() && pixels.len() >= pitch * grid.area().height());
        let pixels = NonNull::from(pixels).cast();
        let run_count = threads.clamp(1, MOST_RUNS);
        Self { grid, pixels, pitch, taken: Default::default(), run_count, borrow: PhantomData }
    }

    /// A tile that nobody has had yet. A thread starts with its own run, so that from frame to frame it mostly finds
    /// the same pixels, textures and meshes in its caches.
    pub fn claim(&self, thread: usize) -> Option<TilePixels<'_, T>> {
        let start_of = |run: usize| run * self.grid.tile_count() / self.run_count;
        let index = (thread..thread + self.run_count).map(|run| run % self.run_count).find_map(|run| {
            let index = start_of(run) + self.taken[run].fetch_add(1, Ordering::Relaxed);
            (index < start_of(run + 1)).then_some(index)
        })?;
        Some(TilePixels { tiles: self, tile: self.grid.tile(index) })
    }

    /// Makes the tiles that are left go undrawn.
    pub fn abandon(&self) {
        for taken in &self.taken {
            taken.fetch_max(self.grid.tile_count(), Ordering::Relaxed);
        }
    }
}

impl<T: Copy> TilePixels<'_, T> {
    pub fn tile(&self) -> Tile {
        self.tile
    }

    /// The tile's rows, from its top.
    #[inline]
    pub fn rows(&mut self) -> impl Iterator<Item = &mut [T]> {
        let whole = self.tiles.grid.area();
        let area = self.tile.area;
        let &Tiles { pixels, pitch, .. } = self.tiles;
        (area.top..area.bottom).map(move |y| {
            let first = (y - whole.top) as usize * pitch + (area.left - whole.left) as usize;
            // SAFETY: a grid's tiles lie within its area, whose pixels `Tiles` borrows mutably, and do not overlap.
            // `claim` gives out each tile once, and this iterator borrows that claim and yields each row once.
            unsafe { core::slice::from_raw_parts_mut(pixels.add(first).as_ptr(), area.width()) }
        })
    }

    /// For fetching these cells of the tile ahead of writing them.
    #[inline]
    pub fn upcoming(&mut self, cells: Cells) -> Upcoming {
        let area = self.tile.area;
        let address = self.rows().next().map_or(0, |row| row.as_ptr().addr());
        let columns = ((1 << area.width().div_ceil(CELL)) - 1) * (Cells::MAX / 255);
        Upcoming { address, pitch: self.tiles.pitch * size_of::<T>(), cells: cells & columns, rows: 0..area.height() }
    }

    pub fn fill(&mut self, value: T) {
        self.rows().for_each(|row| row.fill(value));
    }
}

/// A tile's rows are short and far apart, so writing them would wait for one after another. They are fetched a few at
/// a time instead, while the tile is drawn.
#[derive(Default)]
pub(crate) struct Upcoming {
    address: usize,
    pitch: usize,
    cells: Cells,
    rows: Range<usize>,
}

impl Upcoming {
    #[inline(always)]
    pub fn prefetch_rows(&mut self, count: usize) {
        for y in self.rows.by_ref().take(count) {
            let row = self.address + y * self.pitch;
            let fetch = |column: usize| prefetch_line(row + column * CACHE_LINE);
            if self.cells == Cells::MAX { (0..8).for_each(fetch) } else { cells_in_row(self.cells, y).for_each(fetch) }
        }
    }
}
