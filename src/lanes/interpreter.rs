//! Runs kernels on any CPU. A group of lanes goes through a whole kernel, with the last result held in registers.

use fearless_simd::{Level, dispatch, f32x8, i32x8, mask32x8, prelude::*, u32x8};

use super::host::{BATCH, Row};
use super::op::{INT_LIMIT, Op, Shift};
use super::program::{Active, Place, VECTOR};

/// The vectors in a group. They fill half of the 128-bit registers.
const WIDTH: usize = if cfg!(target_arch = "aarch64") { 8 } else { 4 };

/// The lanes in a group.
pub(super) const GROUP: usize = WIDTH * VECTOR;

/// An operation whose result, and one of whose operands, is the held value.
#[derive(Clone, Copy, Debug)]
pub(super) struct Instruction {
    /// What to hold first, unless the last result is the operand.
    load: Option<Place>,
    op: Op,
    /// Which operand is the held one.
    held: u8,
    /// The other operands, in order.
    others: [Place; 2],
    /// The row for the result, unless only the next instruction needs it.
    store: Option<u32>,
}

/// Picks the held operand of each operation, and drops the loads and stores that holding it saves.
#[cfg(feature = "std")]
pub(super) fn translate(kernel: &[super::program::RowOp]) -> Vec<Instruction> {
    let mut instructions: Vec<Instruction> = Vec::with_capacity(kernel.len());
    for (index, current) in kernel.iter().enumerate() {
        let last = index.checked_sub(1).map(|index| &kernel[index]);
        let result = last.map(|last| Place::Row(last.row));
        let found = current.reads().iter().position(|&place| Some(place) == result);
        let held = found.unwrap_or(0);
        let [a, b, c] = current.operands;
        let others = [[b, c], [a, c], [a, b]][held];
        let reads = current.reads().iter().filter(|&&place| Some(place) == result).count();
        if let (Some(last), Some(instruction)) = (last, instructions.last_mut())
            && last.last_read == index
            && reads == 1
        {
            instruction.store = None;
        }
        instructions.push(Instruction {
            load: found.is_none().then_some(a),
            op: current.op,
            held: if current.op.commutes() { 0 } else { held as u8 },
            others,
            store: Some(current.row),
        });
    }
    instructions
}

pub(super) fn run(level: Level, kernel: &[Instruction], rows: &mut [Row], slots: &[u32], active: Active) {
    dispatch!(level, simd => run_groups(simd, kernel, rows, slots, active));
}

#[inline(always)]
fn run_groups<S: Simd>(simd: S, kernel: &[Instruction], rows: &mut [Row], slots: &[u32], active: Active) {
    for index in 0..BATCH / GROUP {
        if (active >> (index * WIDTH)) & ((1 << WIDTH) - 1) != 0 {
            let mut group = Group { simd, rows, slots, index, held: [u32x8::splat(simd, 0); WIDTH] };
            for instruction in kernel {
                group.step(instruction);
            }
        }
    }
}

struct Group<'a, S: Simd> {
    simd: S,
    rows: &'a mut [Row],
    slots: &'a [u32],
    index: usize,
    held: [u32x8<S>; WIDTH],
}

/// Replaces each held vector by an expression of it, and of an operand that is read straight into the operation.
///
/// Closures would do, but one that is not inlined loses the target features.
macro_rules! update {
    ($group:ident, |$a:ident: $kind:ident| $result:expr) => {
        for held in &mut $group.held {
            let $a: $kind<S> = held.bitcast();
            *held = $result.bitcast();
        }
    };
    ($group:ident, $other:expr, |$a:ident, $b:ident: $kind:ident| $result:expr) => {
        match $other {
            Place::Slot(slot) => {
                let $b: $kind<S> = u32x8::splat($group.simd, $group.slots[slot as usize]).bitcast();
                update!($group, |$a: $kind| $result);
            }
            Place::Row(row) => {
                let vectors = vectors(&$group.rows[row as usize], $group.index);
                for (held, &other) in $group.held.iter_mut().zip(vectors) {
                    let $a: $kind<S> = held.bitcast();
                    let $b: $kind<S> = u32x8::load_array($group.simd, other).bitcast();
                    *held = $result.bitcast();
                }
            }
        }
    };
}

/// As `update`, for an operation that does not commute.
macro_rules! update_ordered {
    ($group:ident, $instruction:ident, |$a:ident, $b:ident: $kind:ident| $result:expr) => {
        if $instruction.held == 0 {
            update!($group, $instruction.others[0], |$a, $b: $kind| $result)
        } else {
            update!($group, $instruction.others[0], |$b, $a: $kind| $result)
        }
    };
}

impl<S: Simd> Group<'_, S> {
    #[inline(always)]
    fn step(&mut self, instruction: &Instruction) {
        if let Some(place) = instruction.load {
            update!(self, place, |_held, loaded: u32x8| loaded);
        }
        self.compute(instruction);
        if let Some(row) = instruction.store {
            let lanes = &mut self.rows[row as usize].0.as_chunks_mut::<GROUP>().0[self.index];
            for (vector, held) in lanes.as_chunks_mut().0.iter_mut().zip(self.held) {
                held.store_array(vector);
            }
        }
    }

    #[inline(always)]
    fn compute(&mut self, instruction: &Instruction) {
        let other = instruction.others[0];
        match instruction.op {
            Op::Copy | Op::Divide(_) => {}
            Op::Add => update!(self, other, |a, b: f32x8| a + b),
            Op::Sub => update_ordered!(self, instruction, |a, b: f32x8| a - b),
            Op::Mul => update!(self, other, |a, b: f32x8| a * b),
            Op::Div => update_ordered!(self, instruction, |a, b: f32x8| a / b),
            Op::Min => update_ordered!(self, instruction, |a, b: f32x8| a.simd_lt(b).select(a, b)),
            Op::Max => update_ordered!(self, instruction, |a, b: f32x8| a.simd_gt(b).select(a, b)),
            Op::Sqrt => update!(self, |a: f32x8| a.sqrt()),
            Op::Floor => update!(self, |a: f32x8| a.floor()),
            Op::Ceil => update!(self, |a: f32x8| a.ceil()),
            Op::Trunc => update!(self, |a: f32x8| a.trunc()),
            Op::Round => update!(self, |a: f32x8| a.round_ties_even()),
            Op::Equal => update!(self, other, |a, b: f32x8| a.simd_eq(b).to_vector()),
            Op::NotEqual => update!(self, other, |a, b: f32x8| !a.simd_eq(b).to_vector()),
            Op::Less => update_ordered!(self, instruction, |a, b: f32x8| a.simd_lt(b).to_vector()),
            Op::LessEqual => update_ordered!(self, instruction, |a, b: f32x8| a.simd_le(b).to_vector()),
            Op::ToInt => update!(self, |a: f32x8| to_int(self.simd, a)),
            Op::ToFloat => update!(self, |a: i32x8| a.to_float::<f32x8<S>>()),
            Op::IntAdd => update!(self, other, |a, b: u32x8| a + b),
            Op::IntSub => update_ordered!(self, instruction, |a, b: u32x8| a - b),
            Op::IntMul => update!(self, other, |a, b: u32x8| a * b),
            Op::IntEqual => update!(self, other, |a, b: i32x8| a.simd_eq(b).to_vector()),
            Op::IntGreater => update_ordered!(self, instruction, |a, b: i32x8| a.simd_gt(b).to_vector()),
            Op::IntMin => update!(self, other, |a, b: i32x8| a.min(b)),
            Op::IntMax => update!(self, other, |a, b: i32x8| a.max(b)),
            Op::UintMin => update!(self, other, |a, b: u32x8| a.min(b)),
            Op::UintMax => update!(self, other, |a, b: u32x8| a.max(b)),
            Op::And => update!(self, other, |a, b: u32x8| a & b),
            Op::AndNot => update_ordered!(self, instruction, |a, b: u32x8| !a & b),
            Op::Or => update!(self, other, |a, b: u32x8| a | b),
            Op::Xor => update!(self, other, |a, b: u32x8| a ^ b),
            Op::Shift(Shift::Left) => update_ordered!(self, instruction, |a, b: u32x8| a << b),
            Op::Shift(Shift::Right) => update_ordered!(self, instruction, |a, b: u32x8| a >> b),
            Op::Shift(Shift::RightSigned) => update_ordered!(self, instruction, |a, b: i32x8| a >> b),
            Op::ShiftBy(Shift::Left, count) => update!(self, |a: u32x8| a << u32::from(count)),
            Op::ShiftBy(Shift::Right, count) => update!(self, |a: u32x8| a >> u32::from(count)),
            Op::ShiftBy(Shift::RightSigned, count) => update!(self, |a: i32x8| a >> u32::from(count)),
            Op::Select => self.select(instruction),
            Op::Quad(pattern) => update!(self, |a: u32x8| shuffle_quads(self.simd, a, pattern)),
        }
    }

    #[inline(always)]
    fn select(&mut self, instruction: &Instruction) {
        for vector in 0..WIDTH {
            let held = self.held[vector];
            let (x, y) = (self.read(instruction.others[0], vector), self.read(instruction.others[1], vector));
            let (condition, yes, no) = match instruction.held {
                0 => (held, x, y),
                1 => (x, held, y),
                _ => (x, y, held),
            };
            self.held[vector] = mask32x8::from_vector(condition.bitcast()).select(yes, no);
        }
    }

    #[inline(always)]
    fn read(&self, place: Place, vector: usize) -> u32x8<S> {
        match place {
            Place::Slot(slot) => u32x8::splat(self.simd, self.slots[slot as usize]),
            Place::Row(row) => u32x8::load_array(self.simd, vectors(&self.rows[row as usize], self.index)[vector]),
        }
    }
}

#[inline(always)]
fn vectors(row: &Row, group: usize) -> &[[u32; VECTOR]; WIDTH] {
    &row.0.as_chunks().0.as_chunks().0[group]
}

#[inline(always)]
fn to_int<S: Simd>(simd: S, x: f32x8<S>) -> i32x8<S> {
    // CPUs disagree about numbers out of range, so none is converted.
    x.abs().simd_lt(INT_LIMIT).select(x, f32x8::splat(simd, -INT_LIMIT)).to_int()
}

#[inline(always)]
fn shuffle_quads<S: Simd>(simd: S, lanes: u32x8<S>, pattern: u8) -> u32x8<S> {
    let lanes = lanes.to_array();
    u32x8::from_fn(simd, |lane| lanes[(lane & 4) | usize::from(pattern >> (lane % 4 * 2) & 3)])
}
