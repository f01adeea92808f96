//! Steps through a program for one batch.

use alloc::borrow::ToOwned;
use alloc::vec::Vec;
use core::ops::Range;

use bytemuck::Zeroable;
use fearless_simd::{Level, dispatch, i32x8, mask32x8, prelude::*};

use super::{kernel, lookup};
use crate::host::{BATCH, Fault, LOOP_BUDGET, Resources, Row};
use crate::ir::program::{Active, Place, Program, Read, Room, Step, VECTOR};
use crate::jit::Native;

/// The caller's scratch memory, one for each thread and stage. It grows to fit a program and then never allocates.
#[derive(Default)]
pub struct Machine {
    rows: Vec<Row>,
    slots: Vec<u32>,
}

/// What stays the same through a run.
#[derive(Clone, Copy)]
struct Context<'a> {
    level: Level,
    program: &'a Program,
    resources: &'a dyn Resources,
}

/// How far a run has come.
pub(crate) struct Progress {
    /// The index of a step.
    pub next: usize,
    pub active: Active,
    pub iterations: u32,
}

impl Machine {
    /// Sizes the rows and runs the work that depends only on uniforms.
    pub fn prepare(&mut self, program: &Program, resources: &dyn Resources) {
        self.make_room(program.room());
        program.code.slots[..].clone_into(&mut self.slots);
        let mut sources = Sources::new(program, resources);
        program.code.uniform_steps.iter().for_each(|step| take_on_slots(step, &mut self.slots, &mut sources));
    }

    /// Grows to just this size, so that a board's memory can be counted.
    #[inline]
    pub fn make_room(&mut self, room: Room) {
        if self.rows.len() < room.rows {
            self.rows.reserve_exact(room.rows - self.rows.len());
            self.rows.resize(room.rows, Row::zeroed());
        }
        self.slots.reserve_exact(room.slots.saturating_sub(self.slots.len()));
    }

    /// The bytes that it holds.
    #[inline]
    pub fn heap_size(&self) -> usize {
        Room { rows: self.rows.capacity(), slots: self.slots.capacity() }.heap_size()
    }

    /// The rows: inputs before a run, results after it.
    #[inline]
    pub fn rows(&self) -> &[Row] {
        &self.rows
    }

    /// The rows, for filling in the inputs.
    #[inline]
    pub fn rows_mut(&mut self) -> &mut [Row] {
        &mut self.rows
    }

    /// Runs the first `count` lanes of the program that was last prepared. It may overwrite the inputs.
    ///
    /// # Errors
    ///
    /// Names the first lane whose loops passed [`LOOP_BUDGET`]. With derivatives, a 2x2 block counts as one lane.
    ///
    /// # Panics
    ///
    /// If `count` is above [`BATCH`].
    pub fn run(
        &mut self,
        level: Level,
        program: &Program,
        resources: &dyn Resources,
        count: usize,
    ) -> Result<(), Fault> {
        assert!(count <= BATCH, "a batch has at most {BATCH} lanes");
        if count == 0 {
            return Ok(());
        }
        let context = Context { level, program, resources };
        let count = count.next_multiple_of(block_size(program));
        self.run_together(context, count).or_else(|_| self.run_apart(context, count))
    }

    /// Counts an iteration whenever any lane takes it, so it may stop although no lane has passed the budget.
    fn run_together(&mut self, context: Context, count: usize) -> Result<(), Range<u32>> {
        let Context { level, program, resources } = context;
        self.pad_inputs(program, count);
        let active = Active::MAX >> (Active::BITS as usize - count.div_ceil(VECTOR));
        let mut progress = Progress { next: 0, active, iterations: 0 };
        let mut sources = Sources::new(program, resources);
        let mut native = Native::new(level, program, resources);
        loop {
            if let Some(native) = &mut native {
                native.advance(&mut self.rows, &mut self.slots, &mut progress);
            }
            let Some(step) = program.code.steps.get(progress.next) else { return Ok(()) };
            self.take(step, level, &mut sources, &mut progress)?;
        }
    }

    /// Runs each lane alone, which counts its iterations exactly.
    #[cold]
    fn run_apart(&mut self, context: Context, count: usize) -> Result<(), Fault> {
        let program = context.program;
        let block = block_size(program);
        let inputs = (0..program.inputs.len()).zip(program.row_count..);
        let outputs = program.outputs.iter().flatten().map(|&row| row as usize);
        let outputs = outputs.zip(program.row_count + program.inputs.len()..);
        for (row, spare) in inputs.clone() {
            self.rows[spare] = self.rows[row];
        }
        for lane in (0..count).step_by(block) {
            for (row, spare) in inputs.clone() {
                (0..block).for_each(|i| self.rows[row].0[i] = self.rows[spare].0[lane + i]);
            }
            self.run_together(context, block).map_err(|span| Fault { lane, span })?;
            for (row, spare) in outputs.clone() {
                (0..block).for_each(|i| self.rows[spare].0[lane + i] = self.rows[row].0[i]);
            }
        }
        for (row, spare) in outputs {
            self.rows[row] = self.rows[spare];
        }
        Ok(())
    }

    /// Repeats the last lane or block to the end of its vector, so that idle lanes do only what a real one does.
    fn pad_inputs(&mut self, program: &Program, count: usize) {
        if count.is_multiple_of(VECTOR) {
            return;
        }
        for Row(row) in &mut self.rows[..program.inputs.len()] {
            if program.takes_derivatives {
                row.copy_within(count - 4..count, count);
            } else {
                let last = row[count - 1];
                row[count..][..VECTOR].fill(last);
            }
        }
    }

    /// If the step passes the budget, gives the span of its loop.
    #[inline(always)]
    fn take(
        &mut self,
        step: &Step,
        level: Level,
        sources: &mut Sources,
        progress: &mut Progress,
    ) -> Result<(), Range<u32>> {
        let Sources { program, resources, .. } = *sources;
        let rows = &mut self.rows[..];
        let slots = &mut self.slots[..];
        let active = progress.active;
        progress.next += 1;
        match *step {
            Step::Scalar { .. } | Step::Load(_) | Step::TextureSize { .. } => take_on_slots(step, slots, sources),
            Step::Kernel { start, end } => {
                kernel::run(level, &program.code.operations[start as usize..end as usize], rows, slots, active)
            }
            Step::Gather(read) => {
                let words = sources.get(read);
                map_lanes(rows, active, read.to, [read.index; 2], |index, _| word(words, index));
            }
            Step::Divide { division, row, operands } => {
                map_lanes(rows, active, row, operands, |a, b| division.apply(a, b));
            }
            Step::Lookup(index) => lookup::run(&program.code.lookups[index as usize], resources, rows, active),
            Step::SkipUnless { condition, destination } => {
                if !holds(level, condition, rows, slots, &mut progress.active) {
                    progress.next = destination as usize;
                }
            }
            Step::RepeatIf { condition, destination, iterations, span: [start, end] } => {
                progress.iterations += iterations;
                if progress.iterations > LOOP_BUDGET {
                    return Err(start..end);
                }
                if holds(level, condition, rows, slots, &mut progress.active) {
                    progress.next = destination as usize;
                }
            }
            Step::SaveActive { slot } => slots[slot as usize] = active,
            Step::RestoreActive { slot } => progress.active = slots[slot as usize],
        }
        Ok(())
    }
}

#[inline]
fn take_on_slots(step: &Step, slots: &mut [u32], sources: &mut Sources) {
    match *step {
        Step::Scalar { op, slot, operands: [a, b, c] } => {
            slots[slot as usize] = op.apply([slots[a as usize], slots[b as usize], slots[c as usize]]);
        }
        Step::Load(read) => slots[read.to as usize] = word(sources.get(read), slots[read.index as usize]),
        Step::TextureSize { slot, texture, axis } => {
            slots[slot as usize] = sources.resources.texture_size(texture, 0)[usize::from(axis)];
        }
        _ => unreachable!("{step:?} works on rows"),
    }
}

/// How many neighbouring lanes depend on each other.
fn block_size(program: &Program) -> usize {
    if program.takes_derivatives { 4 } else { 1 }
}

/// Remembers the last source, since reads of one come in runs and asking the host is a call.
struct Sources<'a> {
    program: &'a Program,
    resources: &'a dyn Resources,
    last: (u32, &'a [u32]),
}

impl<'a> Sources<'a> {
    fn new(program: &'a Program, resources: &'a dyn Resources) -> Self {
        Self { program, resources, last: (u32::MAX, &[]) }
    }

    /// The words from the read's offset on.
    #[inline]
    fn get(&mut self, read: Read) -> &'a [u32] {
        if self.last.0 != read.source {
            self.last = (read.source, self.program.words(read.source, self.resources));
        }
        self.last.1.get(read.offset as usize..).unwrap_or_default()
    }
}

#[inline]
fn word(words: &[u32], index: u32) -> u32 {
    words.get(index as usize).copied().unwrap_or(0)
}

/// Does, a lane at a time, what vector units cannot.
fn map_lanes(rows: &mut [Row], mut active: Active, to: u32, operands: [u32; 2], apply: impl Fn(u32, u32) -> u32) {
    while active != 0 {
        let vector = active.trailing_zeros() as usize;
        let [a, b] = operands.map(|row| rows[row as usize].0.as_chunks::<VECTOR>().0[vector]);
        rows[to as usize].0.as_chunks_mut::<VECTOR>().0[vector] = core::array::from_fn(|i| apply(a[i], b[i]));
        active &= active - 1;
    }
}

/// Whether the condition is true for any lane. Drops from `active` the vectors where it is true for none.
#[inline]
fn holds(level: Level, condition: Place, rows: &[Row], slots: &[u32], active: &mut Active) -> bool {
    match condition {
        Place::Slot(slot) => slots[slot as usize] != 0,
        Place::Row(row) => {
            let row = &rows[row as usize];
            let before = *active;
            *active = dispatch!(level, simd => vectors_with_true(simd, row, before));
            *active != 0
        }
    }
}

#[inline(always)]
fn vectors_with_true<S: Simd>(simd: S, row: &Row, active: Active) -> Active {
    let vectors = row.0.as_chunks::<VECTOR>().0;
    let mut left = active;
    let mut found = 0;
    while left != 0 {
        let vector = left.trailing_zeros();
        let mask = mask32x8::from_vector(i32x8::load_array(simd, bytemuck::cast(vectors[vector as usize])));
        found |= Active::from(mask.any_true()) << vector;
        left &= left - 1;
    }
    found
}
