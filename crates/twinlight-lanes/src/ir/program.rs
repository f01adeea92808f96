//! A lowered function: steps over slots and rows.

use alloc::vec::Vec;
use core::ops::Range;

use bytemuck::CheckedBitPattern;
use serde::{Deserialize, Serialize};

use super::code::Code;
#[cfg(feature = "std")]
use super::lookup::TextureUse;
use super::op::{Division, Op};
use crate::host::{BATCH, Binding, Resources, Row};
use crate::jit::{CodeCache, Native};

/// How many lanes are skipped or run together.
pub(crate) const VECTOR: usize = 8;

/// One bit for each vector of a batch, set if it has to run.
pub(crate) type Active = u32;

const _: () = assert!(BATCH <= VECTOR * Active::BITS as usize);

/// Ranges that cover the set bits, and the gaps of up to `max_gap` between them.
#[inline]
pub(crate) fn stretches(bits: Active, max_gap: u32) -> impl Iterator<Item = Range<usize>> {
    let mut left = u64::from(bits);
    core::iter::from_fn(move || {
        let start = (left != 0).then(|| left.trailing_zeros())?;
        let mut end = start;
        while (left >> end).trailing_zeros() <= max_gap {
            end += (left >> end).trailing_zeros();
            end += (left >> end).trailing_ones();
        }
        left &= u64::MAX << end;
        Some(start as usize..end as usize)
    })
}

/// Where a value is kept.
#[repr(u32)]
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Serialize, CheckedBitPattern)]
pub(crate) enum Place {
    /// One word that serves all lanes.
    Slot(u32),
    Row(u32),
}

/// One operation of a kernel.
#[repr(C)]
#[derive(Clone, Copy, PartialEq, Debug, Serialize, CheckedBitPattern)]
pub(crate) struct RowOp {
    pub row: u32,
    /// The slots and rows that it reads. Only the first `op.arity()` mean anything.
    pub indices: [u32; 3],
    /// A bit for each of those that is a row.
    pub row_bits: u32,
    /// Where in the kernel the result is read for the last time; past its end if a later step reads it.
    pub last_read: u32,
    /// Whether the JIT starts a new loop here.
    pub follows_cut: bool,
    pub op: Op,
}

impl RowOp {
    #[inline(always)]
    pub fn operand(&self, number: usize) -> Place {
        let index = self.indices[number];
        if self.row_bits >> number & 1 != 0 { Place::Row(index) } else { Place::Slot(index) }
    }

    #[inline(always)]
    pub fn operands(&self) -> [Place; 3] {
        [self.operand(0), self.operand(1), self.operand(2)]
    }
}

/// Words that a program reads by index. A table is some of those in its code.
#[derive(Clone, PartialEq, Eq, Hash, Debug, Serialize, Deserialize)]
pub(crate) enum Source<T = Range<u32>> {
    Buffer(Binding),
    Table(T),
}

/// Reads `source[index + offset]` into `to`. `index` and `to` are both slots or both rows.
#[repr(C)]
#[derive(Clone, Copy, PartialEq, Debug, Serialize, CheckedBitPattern)]
pub(crate) struct Read {
    pub to: u32,
    pub source: u32,
    pub index: u32,
    pub offset: u32,
}

/// What the machine does once for a whole batch. A `destination` is the index of a step.
#[repr(u32)]
#[derive(Clone, Copy, PartialEq, Debug, Serialize, CheckedBitPattern)]
pub(crate) enum Step {
    Scalar {
        slot: u32,
        operands: [u32; 3],
        op: Op,
    },
    Load(Read),
    TextureSize {
        slot: u32,
        texture: Binding,
        axis: u8,
    },
    /// Some of the operations.
    Kernel {
        start: u32,
        end: u32,
    },
    Gather(Read),
    Divide {
        division: Division,
        row: u32,
        operands: [u32; 2],
    },
    /// One of the lookups.
    Lookup(u32),
    /// Jumps if the slot is false. For a row, drops the vectors where it is all false, and jumps if none is left.
    SkipUnless {
        condition: Place,
        destination: u32,
    },
    /// Ends an iteration of a loop: tests as `SkipUnless` does, but jumps in the other case.
    RepeatIf {
        condition: Place,
        destination: u32,
        iterations: u32,
        span: [u32; 2],
    },
    SaveActive {
        slot: u32,
    },
    RestoreActive {
        slot: u32,
    },
}

/// A function that is ready to run on a [`Machine`](crate::Machine).
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Program {
    pub(crate) inputs: Vec<usize>,
    /// The row of each result scalar that was wanted.
    pub(crate) outputs: Vec<Option<u32>>,
    pub(crate) takes_derivatives: bool,
    /// If so, no step overwrites an input.
    pub(crate) has_loops: bool,
    pub(crate) row_count: usize,
    pub(crate) sources: Vec<Source>,
    #[serde(skip)]
    pub(crate) code: Code,
    /// Whether each of the lookups names a mip level. Empty for a program from a file.
    #[cfg(feature = "std")]
    #[serde(skip)]
    pub(crate) names_level: Vec<bool>,
    #[serde(skip)]
    pub(crate) compiled: CodeCache,
}

/// The size of a machine.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Room {
    /// How many rows it has.
    pub rows: usize,
    /// How many slots it has.
    pub slots: usize,
}

impl Room {
    /// Enough for both.
    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self { rows: self.rows.max(other.rows), slots: self.slots.max(other.slots) }
    }

    /// The bytes that such a machine holds.
    #[inline]
    pub fn heap_size(self) -> usize {
        self.rows * size_of::<Row>() + self.slots * size_of::<u32>()
    }
}

impl Program {
    /// The argument scalars really read, ascending; the k-th of them is row k.
    #[inline]
    pub fn inputs(&self) -> &[usize] {
        &self.inputs
    }

    /// Where a result is after [`Machine::run`](crate::Machine::run). Results may share a row.
    ///
    /// # Panics
    ///
    /// If that result was not wanted.
    #[inline]
    pub fn output_row(&self, result_scalar: usize) -> usize {
        self.outputs[result_scalar].expect("only wanted results have a row") as usize
    }

    /// Whether the caller must fill lanes in 2x2 blocks: top left, top right, bottom left, bottom right.
    #[inline]
    pub fn takes_derivatives(&self) -> bool {
        self.takes_derivatives
    }

    /// Each texture whose texels or size it really reads, once.
    #[cfg(feature = "std")]
    pub fn lookups(&self) -> Vec<TextureUse> {
        let lookups = self.code.lookups.iter().enumerate().map(|(index, lookup)| TextureUse {
            texture: lookup.texture,
            names_level: self.names_level.get(index) != Some(&false),
        });
        let sizes = self.code.uniform_steps.iter().chain(self.code.steps.iter()).filter_map(|step| match *step {
            Step::TextureSize { texture, .. } => Some(TextureUse { texture, names_level: false }),
            _ => None,
        });
        let mut uses = Vec::<TextureUse>::new();
        for new in lookups.chain(sizes) {
            match uses.iter_mut().find(|old| old.texture == new.texture) {
                Some(old) => old.names_level |= new.names_level,
                None => uses.push(new),
            }
        }
        uses
    }

    /// Whether it reads a texture's texels.
    pub fn looks_up(&self, texture: crate::Binding) -> bool {
        self.code.lookups.iter().any(|lookup| lookup.texture == texture)
    }

    /// Its instructions. Serde leaves them out, so that a file can hold them as words to be run in place.
    pub fn code(&self) -> &Code {
        &self.code
    }

    /// Gives a deserialised program its instructions, and compiles them if this CPU has a JIT.
    pub fn set_code(&mut self, code: Code) {
        self.code = code;
        self.compiled = CodeCache::default();
        Native::prepare(self);
    }

    /// What a machine needs to run it.
    #[inline]
    pub fn room(&self) -> Room {
        let spare_rows = if self.has_loops { self.inputs.len() + self.outputs.len() } else { 0 };
        Room { rows: self.row_count + spare_rows, slots: self.code.slots.len() }
    }

    /// The words of one of its sources.
    #[inline]
    pub(crate) fn words<'a>(&'a self, source: u32, resources: &'a dyn Resources) -> &'a [u32] {
        match &self.sources[source as usize] {
            Source::Buffer(binding) => resources.buffer(*binding),
            Source::Table(range) => &self.code.tables[range.start as usize..range.end as usize],
        }
    }

    /// The bytes that it holds on the heap, besides its code.
    #[inline]
    pub fn heap_size(&self) -> usize {
        size_of_val(&*self.inputs) + size_of_val(&*self.outputs) + size_of_val(&*self.sources)
    }
}
