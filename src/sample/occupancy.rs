//! Which parts of a shadow map hold a caster. Most of a floor lies under none, and need not read the map.

use core::ops::RangeInclusive;

const SIDE: u32 = u64::BITS;

/// The texels from a first to a last, across and down.
pub(crate) type Texels = [RangeInclusive<u32>; 2];

/// A bit for each square of a grid over the map.
#[derive(Clone)]
pub(crate) struct Occupancy {
    rows: [u64; SIDE as usize],
    /// A square is `1 << shift` texels wide.
    shift: u32,
}

impl Occupancy {
    pub fn empty(map_size: u32) -> Self {
        Self { rows: [0; _], shift: map_size.div_ceil(SIDE).next_power_of_two().ilog2() }
    }

    pub fn mark(&mut self, texels: &Texels) {
        let (columns, rows) = self.squares_under(texels);
        self.rows[rows].iter_mut().for_each(|row| *row |= columns);
    }

    /// If so, none of them was marked.
    pub fn is_free(&self, texels: &Texels) -> bool {
        let (columns, rows) = self.squares_under(texels);
        self.rows[rows].iter().all(|row| row & columns == 0)
    }

    fn squares_under(&self, [across, down]: &Texels) -> (u64, RangeInclusive<usize>) {
        let square = |texel: &u32| (texel >> self.shift).min(SIDE - 1);
        let columns = u64::MAX << square(across.start()) & u64::MAX >> (SIDE - 1 - square(across.end()));
        (columns, square(down.start()) as usize..=square(down.end()) as usize)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_touches_a_mark_is_never_free_and_what_is_far_from_it_is() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..2000 {
            let size = random.u32(1..5000);
            let mut span = || {
                let first = random.u32(..size);
                first..=random.u32(first..size.min(first + size / 2 + 1))
            };
            let marked = [span(), span()];
            let asked = [span(), span()];
            let gap = |axis: usize| {
                let before = marked[axis].start().saturating_sub(*asked[axis].end());
                before.max(asked[axis].start().saturating_sub(*marked[axis].end()))
            };
            let mut occupancy = Occupancy::empty(size);
            occupancy.mark(&marked);
            match gap(0).max(gap(1)) {
                0 => assert!(!occupancy.is_free(&asked), "{marked:?} and {asked:?} of {size}"),
                gap if gap > size / 32 + 1 => assert!(occupancy.is_free(&asked), "{marked:?} and {asked:?} of {size}"),
                _ => {}
            }
        }
    }
}
