//! Tables that pack and unpack the lanes of a vector of eight. A set of lanes is a byte with a bit for each.

use fearless_simd::prelude::*;
use fearless_simd::{i32x8, u16x8};

type Table = [[u16; 8]; 256];

/// The numbers of a set's lanes, ascending.
pub(crate) static LANES_IN_SET: Table = tables().0;
/// For each lane of a set, the bit that it has once the set is packed; 0 for the other lanes.
pub(crate) static PACKED_BITS: Table = tables().1;

const fn tables() -> (Table, Table) {
    let mut lanes = [[0; 8]; 256];
    let mut bits = [[0; 8]; 256];
    let mut index = 0;
    while index < 256 * 8 {
        let set: usize = index / 8;
        let lane: usize = index % 8;
        if set >> lane & 1 != 0 {
            let rank = (set & ((1 << lane) - 1)).count_ones();
            lanes[set][rank as usize] = lane as u16;
            bits[set][lane] = 1 << rank;
        }
        index += 1;
    }
    (lanes, bits)
}

#[inline(always)]
pub(crate) fn widen<S: Simd>(simd: S, narrow: &[u16; 8]) -> i32x8<S> {
    let (low, high) = u16x8::load_array_ref(simd, narrow).widen();
    low.combine(high).cast_signed()
}
