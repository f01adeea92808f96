//! Fixed-point arithmetic that a 32-bit core does in a few instructions.

/// The sum of two products.
#[inline(always)]
pub(super) fn mix(values: [i32; 2], weights: [i32; 2]) -> i64 {
    (i64::from(values[0]) * i64::from(weights[0])).wrapping_add(i64::from(values[1]) * i64::from(weights[1]))
}

/// The upper 32 bits of a product.
#[inline(always)]
pub(super) fn multiply_high(a: i32, b: i32) -> i32 {
    ((i64::from(a) * i64::from(b)) >> 32) as i32
}

/// The absolute value, or one less, in one instruction.
#[inline(always)]
pub(super) fn rough_size(number: i32) -> u32 {
    (number ^ number >> 31) as u32
}

/// Nearly 2^62 over a number whose highest bit is set: a quotient of 16 bits, and one step of Newton's method.
/// It is below 2^31.
#[inline(always)]
pub(super) fn reciprocal(number: u32) -> u32 {
    let rough = u32::MAX / ((number >> 16) + 1);
    let shortfall = (((1 << 48) - u64::from(number) * u64::from(rough)) >> 2) as u32;
    (rough << 14) + ((u64::from(rough) * u64::from(shortfall)) >> 32) as u32
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_reciprocal_is_good_to_28_bits_and_never_too_large() {
        let mut random = fastrand::Rng::with_seed(1);
        for number in [1 << 31, u32::MAX].into_iter().chain((0..100_000).map(|_| random.u32(1 << 31..))) {
            let error = (1 << 62) / i64::from(number) - i64::from(super::reciprocal(number));
            assert!(super::reciprocal(number) < 1 << 31);
            assert!((0..8).contains(&error), "{number}: {error}");
        }
    }
}
