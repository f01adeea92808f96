//! Roberts's low-discrepancy sequences, whose points cover a square or a cube evenly and keep step with no pattern.

/// A point of the unit square: R2.
pub(crate) fn point(number: u32) -> [f32; 2] {
    [0xc13f_a9a9, 0x91e1_0da5].map(|step| fraction(number, step))
}

fn fraction(number: u32, step: u32) -> f32 {
    (number.wrapping_mul(step).wrapping_add(1 << 31) >> 8) as f32 / (1 << 24) as f32
}
