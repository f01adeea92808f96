//! `--shard I/N`.

use std::ops::Range;
use std::str::FromStr;

/// One of some disjoint parts, which together are the whole.
#[derive(Clone, Copy)]
pub struct Shard {
    /// From 0.
    index: u32,
    count: u32,
}

impl Shard {
    /// Its part of a sequence: neighbours stay together.
    pub fn run_of(self, length: usize) -> Range<usize> {
        let start_of = |index: u32| (length as u64 * u64::from(index) / u64::from(self.count)) as usize;
        start_of(self.index)..start_of(self.index + 1)
    }

    /// Its part of a list, dealt like cards, so that a folder of slow scenes is shared out.
    pub fn deal<T>(self, all: impl IntoIterator<Item = T>) -> Vec<T> {
        all.into_iter().skip(self.index as usize).step_by(self.count as usize).collect()
    }
}

impl Default for Shard {
    fn default() -> Self {
        Self { index: 0, count: 1 }
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers = text.split_once('/').and_then(|(part, count)| Some((part.parse().ok()?, count.parse().ok()?)));
        let numbers = numbers.filter(|(part, count): &(u32, u32)| (1..=*count).contains(part));
        numbers
            .map(|(part, count)| Self { index: part - 1, count })
            .ok_or("expected I/N, such as 2/5, with I from 1 to N")
    }
}
