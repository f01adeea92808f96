//! Cuts a mesh into meshlets with small boxes.
//!
//! A board shades as it goes and projects a meshlet again for each strip. So it gains more from meshlets that sort
//! and hide well than from full ones, which the desktop's vectors want.

use glam::Vec3;

use super::{Loose, MAX_TRIANGLES};
use crate::model::{Bounds, Mesh};

/// How many places along each axis are tried.
const BINS: usize = 16;
/// So many triangles always stay together.
const FEW: usize = 32;
/// Triangles that would fit one meshlet are parted if that leaves less than this share of the cost.
const WORTHWHILE: f32 = 0.35;

#[derive(Clone, Copy)]
struct Heap {
    bounds: Bounds,
    count: usize,
}

impl Heap {
    const EMPTY: Self = Self { bounds: Bounds::EMPTY, count: 0 };

    fn with(self, other: &Self) -> Self {
        Self { bounds: self.bounds.union(other.bounds), count: self.count + other.count }
    }

    /// The square of its diagonal for each triangle.
    fn cost(&self) -> f32 {
        self.bounds.half_size().length_squared() * self.count as f32
    }
}

/// Puts some triangles in two groups, and says where the second starts; `None` if they should stay together.
pub(super) fn cut(mesh: &Mesh, loose: &mut [Loose]) -> Option<usize> {
    if loose.len() <= FEW {
        return None;
    }
    let centres = Bounds::around(loose.iter().map(|triangle| triangle.centre));
    let scale = Vec3::splat(BINS as f32) / (centres.max - centres.min);
    let bin =
        |triangle: &Loose, axis: usize| (((triangle.centre - centres.min)[axis] * scale[axis]) as usize).min(BINS - 1);
    let mut bins = [[Heap::EMPTY; BINS]; 3];
    for triangle in &*loose {
        let own = Heap { bounds: Bounds::around(super::corners(mesh, triangle.number)), count: 1 };
        (0..3).for_each(|axis| bins[axis][bin(triangle, axis)] = bins[axis][bin(triangle, axis)].with(&own));
    }
    let sum = |bins: &[Heap]| bins.iter().fold(Heap::EMPTY, Heap::with);
    // A sixteenth on each side keeps the depth of the cutting low.
    let fewest = (loose.len() / 16).max(FEW / 4);
    let cuts = (0..3).flat_map(|axis| (1..BINS).map(move |at| (axis, at))).filter_map(|(axis, at)| {
        let low = sum(&bins[axis][..at]);
        let high = sum(&bins[axis][at..]);
        (low.count.min(high.count) >= fewest).then(|| (low.cost() + high.cost(), axis, at, low.count))
    });
    let best = cuts.min_by(|a, b| a.0.total_cmp(&b.0));
    if loose.len() <= MAX_TRIANGLES && !best.is_some_and(|(cost, ..)| cost < WORTHWHILE * sum(&bins[0]).cost()) {
        return None;
    }
    let Some((_, axis, at, count)) = best else { return Some(super::halve(loose, super::Grouping::Spatial)) };
    loose.sort_by_key(|triangle| bin(triangle, axis) >= at);
    Some(count)
}
