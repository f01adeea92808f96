//! Finds the parts of the interface that differ from the last frame's, by a hash of the triangles in each cell.

use std::hash::{BuildHasher, Hash};

/// The side of a cell, in pixels.
const CELL: u32 = 32;
/// Each region is a frame of its own, which has a cost even when it is small.
const MOST_REGIONS: usize = 6;

/// The first and the last column and row.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Cells([u16; 4]);

#[derive(Default)]
pub(super) struct Damage {
    size: [u32; 2],
    /// 0 for an empty cell.
    hashes: Vec<u64>,
    painted: Vec<u64>,
}

impl Damage {
    /// Gives `true` for a new size, at which the picture must start empty.
    pub fn begin(&mut self, size: [u32; 2]) -> bool {
        let is_new = std::mem::replace(&mut self.size, size) != size;
        let count = (size[0].div_ceil(CELL) * size[1].div_ceil(CELL)) as usize;
        std::mem::swap(&mut self.hashes, &mut self.painted);
        self.hashes.clear();
        self.hashes.resize(count, 0);
        if is_new {
            self.painted.clone_from(&self.hashes);
        }
        is_new
    }

    /// Notes a triangle with this box, which lies within the picture.
    #[inline]
    pub fn add(&mut self, bounds: egui::Rect, content: &[u8], seed: u64) {
        let cells = [bounds.min.x, bounds.min.y, bounds.max.x, bounds.max.y];
        let [last_column, last_row] = self.size.map(|side| (side - 1) / CELL);
        let [left, top, right, bottom] = cells.map(|edge| edge as u32 / CELL);
        let right = right.min(last_column);
        let bottom = bottom.min(last_row);
        let hash = xxhash_rust::xxh3::xxh3_64(content) ^ seed;
        for row in top..=bottom {
            for column in left..=right {
                let cell = &mut self.hashes[(row * (last_column + 1) + column) as usize];
                *cell = (cell.rotate_left(23) ^ hash).wrapping_mul(0x9e37_79b9_7f4a_7c15) | 1;
            }
        }
    }

    /// A few rectangles that hold every cell that has changed.
    pub fn regions(&self) -> Vec<Cells> {
        let columns = self.size[0].div_ceil(CELL) as usize;
        let mut regions = Vec::<Cells>::new();
        for index in (0..self.hashes.len()).filter(|&index| self.hashes[index] != self.painted[index]) {
            let column = (index % columns) as u16;
            let row = (index / columns) as u16;
            let cell = Cells([column, row, column, row]);
            let growth = |region: &Cells| region.with(cell).count() - region.count();
            let is_full = regions.len() == MOST_REGIONS;
            // A region grows by a row only for a cell beneath it, so panels that meet at a corner stay apart.
            let is_near = |region: &Cells| {
                let [left, _, right, bottom] = region.0;
                let is_beside = row <= bottom && column == right + 1;
                is_full
                    || is_beside
                    || (left..=right).contains(&column) && row <= bottom + 1 && self.follows(region, cell)
            };
            match regions.iter_mut().filter(|region| is_near(region)).min_by_key(|region| growth(region)) {
                Some(region) => *region = region.with(cell),
                None => regions.push(cell),
            }
        }
        regions
    }

    /// Whether the cell's row is in the region already, or at least half of the region's width changes in it.
    fn follows(&self, &Cells([left, _, right, bottom]): &Cells, Cells([_, row, ..]): Cells) -> bool {
        let first = usize::from(row) * self.size[0].div_ceil(CELL) as usize;
        let cells = (left..=right).map(|column| first + usize::from(column));
        row <= bottom || 2 * cells.filter(|&at| self.hashes[at] != self.painted[at]).count() > usize::from(right - left)
    }

    pub fn pixels(&self, cells: Cells) -> egui::Rect {
        let [left, top, right, bottom] = cells.0.map(|edge| u32::from(edge) * CELL);
        let corners = [[left, top], [(right + CELL).min(self.size[0]), (bottom + CELL).min(self.size[1])]];
        corners.map(|corner| egui::Pos2::from(corner.map(|edge| edge as f32))).into()
    }
}

impl Cells {
    fn with(self, Self(other): Self) -> Self {
        Self(std::array::from_fn(|edge| if edge < 2 { u16::min } else { u16::max }(self.0[edge], other[edge])))
    }

    fn count(self) -> u32 {
        u32::from(self.0[2] - self.0[0] + 1) * u32::from(self.0[3] - self.0[1] + 1)
    }
}

/// The same in every run.
pub(super) fn seed(of: impl Hash) -> u64 {
    std::hash::BuildHasherDefault::<std::hash::DefaultHasher>::default().hash_one(of)
}
