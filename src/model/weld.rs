//! Vertex welding: finds which of many items are equal.

use std::hash::{BuildHasher, RandomState};

use bytemuck::Pod;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::hints;

/// How many slots are prefetched at once. A large model's table fits no cache, and this overlaps the misses.
const BATCH: usize = 32;

/// Items in groups of equal ones. The groups are numbered in the order of their first items.
#[derive(Default)]
pub(crate) struct Weld {
    /// For each item.
    pub groups: Vec<u32>,
    /// For each group.
    pub firsts: Vec<u32>,
}

impl Weld {
    /// Items are equal if their keys have the same bits. There must be fewer than `u32::MAX`.
    pub fn new<K: Pod>(count: usize, key: impl Fn(usize) -> K) -> Self {
        // Linear probing. A slot is 0 or a group's number plus 1, and its spare high bits hold some of the hash, so
        // that few keys are fetched in vain.
        let mut slots = hints::zeroed_on_large_pages(count + count / 2 + 1);
        let number_mask = u32::MAX >> (count as u32 | 1).leading_zeros();
        // No file can aim at collisions under a random seed, and the result does not depend on it.
        let seed = RandomState::new().hash_one(count);
        let mut groups = hints::zeroed_on_large_pages(count);
        let mut firsts = Vec::new();
        for (start, batch) in (0..).step_by(BATCH).zip(groups.chunks_mut(BATCH)) {
            let mut probes = [(0, 0); BATCH];
            for (item, probe) in (start..count).zip(&mut probes) {
                let hash = xxh3_64_with_seed(bytemuck::bytes_of(&key(item)), seed);
                let place = ((u128::from(hash) * slots.len() as u128) >> 64) as usize;
                hints::prefetch(&slots[place..=place]);
                *probe = (place, hash as u32 & !number_mask);
            }
            for ((item, group), (mut place, tag)) in (start..).zip(batch).zip(probes) {
                let is_equal = |first: u32| bytemuck::bytes_of(&key(first as usize)) == bytemuck::bytes_of(&key(item));
                *group = loop {
                    let slot = slots[place];
                    if slot == 0 {
                        firsts.push(item as u32);
                        slots[place] = tag | firsts.len() as u32;
                        break firsts.len() as u32 - 1;
                    }
                    let known = (slot & number_mask) - 1;
                    if slot & !number_mask == tag && is_equal(firsts[known as usize]) {
                        break known;
                    }
                    place = if place + 1 == slots.len() { 0 } else { place + 1 };
                };
            }
        }
        Self { groups, firsts }
    }

    /// The first item that equals this one.
    pub fn first_equal(&self, item: usize) -> u32 {
        self.firsts[self.groups[item] as usize]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_item_is_welded_to_the_first_that_equals_it() {
        let mut random = fastrand::Rng::with_seed(1);
        for count in [0, 1, 2, 31, 32, 33, 255, 256, 1000] {
            for range in [3, 300, u32::MAX] {
                let keys = Vec::from_iter((0..count).map(|_| random.u32(..range)));
                let weld = Weld::new(count, |item| keys[item]);
                for (item, key) in keys.iter().enumerate() {
                    let first = keys.iter().position(|other| other == key);
                    assert_eq!(Some(weld.first_equal(item) as usize), first, "{count} keys below {range}");
                }
                assert!(weld.firsts.is_sorted());
            }
        }
    }
}
