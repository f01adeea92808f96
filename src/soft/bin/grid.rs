//! Rectangles of pixels, and their division into tiles.

use core::ops::Range;

/// The side of a block: the pixels that the rasteriser tests at once.
pub(crate) const BLOCK: i32 = 4;

/// The side of a cell, each of whose rows fills a cache line.
pub(crate) const CELL: usize = 16;
/// A set of a tile's cells: a byte for each row of them.
pub(crate) type Cells = u64;

/// The columns of the cells that a row of pixels passes through.
#[inline(always)]
pub(crate) fn cells_in_row(cells: Cells, y: usize) -> impl Iterator<Item = usize> {
    let mut left = (cells >> (y / CELL % 8 * 8)) as u8;
    core::iter::from_fn(move || {
        let column = (left != 0).then(|| left.trailing_zeros() as usize);
        left &= left.wrapping_sub(1);
        column
    })
}

/// Pixels from `left` and `top` up to, but without, `right` and `bottom`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Rect {
    pub left: i32,
    pub top: i32,
    pub right: i32,
    pub bottom: i32,
}

impl Rect {
    pub fn of_size([width, height]: [u32; 2]) -> Self {
        Self { left: 0, top: 0, right: width as i32, bottom: height as i32 }
    }

    #[inline]
    pub fn intersection(self, other: Self) -> Self {
        Self {
            left: self.left.max(other.left),
            top: self.top.max(other.top),
            right: self.right.min(other.right),
            bottom: self.bottom.min(other.bottom),
        }
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.left >= self.right || self.top >= self.bottom
    }

    pub fn width(self) -> usize {
        (self.right - self.left) as usize
    }

    pub fn height(self) -> usize {
        (self.bottom - self.top) as usize
    }
}

/// Square tiles that cover an area without overlap, numbered in rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Grid {
    area: Rect,
    /// A tile's side is `1 << shift`.
    shift: u32,
    columns: usize,
}

/// One tile of a grid. Its top left lies on a block's corner.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Tile {
    pub index: usize,
    /// Less than the full square at the area's right and bottom.
    pub area: Rect,
    pub shift: u32,
}

impl Grid {
    const LEAST_SIDE: u32 = 8;
    const MOST_SIDE: u32 = crate::soft::geometry::shape::WIDEST_WINDOW as u32;

    /// With no `side`, takes the largest that gives each thread several tiles.
    pub fn new(area: Rect, side: Option<u32>, threads: usize) -> Self {
        let with_side = |side: u32| {
            let side = side.clamp(Self::LEAST_SIDE, Self::MOST_SIDE).next_power_of_two();
            Self { area, shift: side.ilog2(), columns: area.width().div_ceil(side as usize) }
        };
        let is_shared_well = |grid: &Self| grid.tile_count() >= 8 * (threads - 1);
        side.map(with_side)
            .or_else(|| [128, 64].map(with_side).into_iter().find(is_shared_well))
            .unwrap_or(with_side(32))
    }

    pub fn area(&self) -> Rect {
        self.area
    }

    pub fn tile_count(&self) -> usize {
        self.columns * self.area.height().div_ceil(1 << self.shift)
    }

    pub fn tile(&self, index: usize) -> Tile {
        let left = self.area.left + (((index % self.columns) as i32) << self.shift);
        let top = self.area.top + (((index / self.columns) as i32) << self.shift);
        let square = Rect { left, top, right: left + (1 << self.shift), bottom: top + (1 << self.shift) };
        Tile { index, area: square.intersection(self.area), shift: self.shift }
    }

    /// Calls `visit` with each tile that a rectangle within the area touches.
    #[inline(always)]
    pub fn for_tiles_under(&self, rect: Rect, mut visit: impl FnMut(usize)) {
        let cell = |offset: i32| (offset >> self.shift) as usize;
        for row in cell(rect.top - self.area.top)..cell(rect.bottom - 1 - self.area.top) + 1 {
            for column in cell(rect.left - self.area.left)..cell(rect.right - 1 - self.area.left) + 1 {
                visit(row * self.columns + column);
            }
        }
    }
}

impl Tile {
    /// The side of the full square, which is what the tile's buffers hold.
    #[inline]
    pub fn side(&self) -> usize {
        1 << self.shift
    }

    /// How many blocks make a row of those buffers.
    #[inline]
    pub fn block_columns(&self) -> usize {
        self.side() / BLOCK as usize
    }

    /// The cells that a rectangle touches. It must reach the tile.
    #[inline]
    pub fn cells_under(&self, rect: Rect) -> Cells {
        let Rect { left, top, right, bottom } = rect.intersection(self.area);
        let span = |first: i32, end: i32, bits: usize| {
            let [first, last] = [first, end - 1].map(|offset| offset as usize / CELL * bits);
            Cells::MAX << first & Cells::MAX >> (Cells::BITS as usize - last - bits)
        };
        let columns = span(left - self.area.left, right - self.area.left, 1) * (Cells::MAX / 255);
        columns & span(top - self.area.top, bottom - self.area.top, 8)
    }

    /// The runs of blocks that some cells hold, in a buffer with so many for each block of pixels.
    #[inline(always)]
    pub fn blocks_in(self, cells: Cells, samples: usize) -> impl Iterator<Item = Range<usize>> {
        const ACROSS: usize = CELL / BLOCK as usize;
        let columns = self.block_columns();
        (0..self.area.height().div_ceil(BLOCK as usize)).flat_map(move |row| {
            let place = move |column: usize| (row * columns + column.min(columns)) * samples;
            cells_in_row(cells, row * BLOCK as usize).map(move |cell| place(cell * ACROSS)..place((cell + 1) * ACROSS))
        })
    }

    /// A block's top left pixel, from the tile's.
    #[inline]
    pub fn corner_of(&self, block: u32) -> [u32; 2] {
        [block & (self.block_columns() as u32 - 1), block >> (self.shift - 2)].map(|blocks| blocks * BLOCK as u32)
    }
}
