//! A frame's list of draws.

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::ops::{Deref, Range};

use super::order::stage_of;
use super::{Draw, Object, PhaseKind, Role, Surface};
use crate::model::{Mesh, Topology};

/// Each draw is written over the last frame's at the same place, which mostly has the same mesh and surface. That
/// saves four atomic counts, each of which waits for the memory that other threads read while drawing.
#[derive(Default)]
pub(crate) struct Draws {
    /// From `count` on, what is left of the last frame.
    list: Vec<Draw>,
    count: usize,
    needs_sorting: bool,
    pub has_points: bool,
}

impl Draws {
    pub fn begin(&mut self) {
        self.count = 0;
        self.needs_sorting = false;
        self.has_points = false;
    }

    /// Also lets go of every mesh and surface.
    pub fn clear(&mut self) {
        self.begin();
        self.list.clear();
    }

    pub fn reserve_exact(&mut self, count: usize) {
        self.list.reserve_exact(count);
    }

    pub fn heap_size(&self) -> usize {
        super::held(&self.list)
    }

    #[inline]
    pub fn add(&mut self, role: Role, object: &Object<'_>, part: &(Arc<Mesh>, Arc<Surface>), instances: Range<u32>) {
        let before = self.last().map(stage_of);
        if self.count == self.list.len() {
            self.list.push(Draw::blank(part));
        }
        let draw = &mut self.list[self.count];
        draw.set(role, object, part, instances, self.count as u32);
        self.needs_sorting |= draw.kind == PhaseKind::Blended || before > Some(stage_of(draw));
        self.has_points |= part.0.topology() == Topology::Points;
        self.count += 1;
    }

    /// Says which node of their model the draws from `first` on belong to.
    #[cfg(feature = "std")]
    #[inline]
    pub fn set_node(&mut self, first: usize, node: usize) {
        self.list[first..self.count].iter_mut().for_each(|draw| draw.node = (node as u32 + 1).try_into().ok());
    }

    pub fn slice_mut(&mut self, range: Range<usize>) -> &mut [Draw] {
        &mut self.list[range]
    }

    /// Lets go of the last frame's draws. Unless they were added in order, `sort` gets them, and may add more.
    pub fn finish(&mut self, sort: impl FnOnce(&mut Vec<Draw>)) {
        self.list.truncate(self.count);
        if self.needs_sorting {
            sort(&mut self.list);
            self.count = self.list.len();
        }
    }
}

impl Deref for Draws {
    type Target = [Draw];

    #[inline(always)]
    fn deref(&self) -> &[Draw] {
        &self.list[..self.count]
    }
}
