//! HLSL's arithmetic on the bits of constant scalars. Where HLSL leaves a result open, it is WGSL's.

use crate::ast::BinaryOp;
use crate::types::Kind;

fn integer(kind: Kind, bits: u32) -> i128 {
    if kind == Kind::Int { (bits as i32).into() } else { bits.into() }
}

pub fn binary(op: BinaryOp, kind: Kind, left: u32, right: u32) -> u32 {
    if kind != Kind::Float {
        let by_zero = if op == BinaryOp::Divide { left } else { 0 };
        return op.on_integers(integer(kind, left), integer(kind, right), 32).map_or(by_zero, |result| result as u32);
    }
    let a = f32::from_bits(left);
    let b = f32::from_bits(right);
    let result = match op {
        BinaryOp::Add => a + b,
        BinaryOp::Subtract => a - b,
        BinaryOp::Multiply => a * b,
        BinaryOp::Divide => a / b,
        BinaryOp::Remainder => a - b * (a / b).trunc(),
        _ => return u32::from(op.compare(a, b) == Some(true)),
    };
    float_bits(result)
}

/// CPUs differ in the NaN they make.
pub fn float_bits(value: f32) -> u32 {
    if value.is_nan() { 0x7fc0_0000 } else { value.to_bits() }
}

/// The largest float that fits an integer of this kind.
pub fn largest_float(kind: Kind) -> f32 {
    (if kind == Kind::Int { i32::MAX as f32 } else { u32::MAX as f32 }).next_down()
}

pub fn convert(bits: u32, from: Kind, to: Kind) -> u32 {
    let float = f32::from_bits(bits);
    match (from, to) {
        (Kind::Float, Kind::Float) => bits,
        (Kind::Float, Kind::Bool) => u32::from(float != 0.0),
        (Kind::Float, Kind::Int) => float.clamp(f32::MIN, largest_float(to)) as i32 as u32,
        (Kind::Float, Kind::Uint) => float.clamp(0.0, largest_float(to)) as u32,
        (_, Kind::Float) => (integer(from, bits) as f32).to_bits(),
        (_, Kind::Bool) => u32::from(bits != 0),
        _ => bits,
    }
}
