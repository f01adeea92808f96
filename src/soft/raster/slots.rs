//! The pieces that a tile has drawn and may still have to shade, with their projected vertices.

use alloc::vec::Vec;
use core::ops::Range;

use crate::model::meshlet::MAX_VERTICES;
use crate::soft::bin::piece::{Item, TriangleId};
use crate::soft::geometry::project::Point;

#[derive(Clone)]
pub(crate) struct Slot {
    pub item: Item,
    first_point: u32,
    /// Into the visibility buffer's patches.
    pub patches: Range<u32>,
}

#[derive(Default)]
pub(crate) struct Slots {
    /// The first slot's number. Numbers go on from tile to tile, so the buffer of ids needs no clearing.
    first_number: u32,
    pub list: Vec<Slot>,
    points: Vec<Point>,
    point_count: usize,
}

impl Slots {
    /// Forgets the slots. Returns true if numbering starts again, so that old ids must be wiped.
    #[must_use]
    pub fn clear(&mut self) -> bool {
        self.first_number += self.list.len() as u32;
        self.list.clear();
        self.point_count = 0;
        // No slot is numbered 0, which is what a wiped buffer holds.
        let restarts = !(1..TriangleId::SLOT_LIMIT / 2).contains(&self.first_number);
        if restarts {
            self.first_number = 1;
        }
        restarts
    }

    /// Adds a slot, and returns the room for its points.
    #[inline(always)]
    pub fn push(&mut self, item: Item, point_count: usize) -> &mut [Point] {
        let first = self.point_count;
        self.list.push(Slot { item, first_point: first as u32, patches: 0..0 });
        self.point_count += point_count;
        if self.points.len() < first + MAX_VERTICES {
            self.points.resize(2 * (first + MAX_VERTICES), Point::default());
        }
        &mut self.points[first..self.point_count]
    }

    /// Takes back the last slot, which must have left no id behind.
    #[inline(always)]
    pub fn pop(&mut self) {
        self.point_count = self.list.pop().map_or(0, |slot| slot.first_point as usize);
    }

    /// Takes back all but the first slots, likewise.
    #[inline(always)]
    pub fn truncate(&mut self, count: usize) {
        self.point_count = self.list.get(count).map_or(self.point_count, |slot| slot.first_point as usize);
        self.list.truncate(count);
    }

    /// The id of the last slot's first triangle.
    #[inline(always)]
    pub fn last_id(&self) -> TriangleId {
        TriangleId::first_of(self.first_number + self.list.len() as u32 - 1)
    }

    #[inline(always)]
    pub fn of(&self, id: TriangleId) -> &Slot {
        &self.list[(id.slot() - self.first_number) as usize]
    }

    #[inline(always)]
    pub fn last_points_mut(&mut self) -> &mut [Point] {
        &mut self.points[self.list.last().map_or(0, |slot| slot.first_point as usize)..]
    }

    /// A slot's points and some more, so that any byte is an index.
    #[inline(always)]
    pub fn points(&self, slot: &Slot) -> &[Point; MAX_VERTICES] {
        &self.points[slot.first_point as usize..].as_chunks().0[0]
    }
}
