//! Turns vectors of one field into vectors of one element, and back.

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x8};

/// Interleaves the low quarters of each half of two vectors, and the high ones. Each result is one instruction.
#[inline(always)]
fn zip_halves<S: Simd>(a: f32x8<S>, b: f32x8<S>) -> (f32x8<S>, f32x8<S>) {
    let (low, high) = a.interleave(b);
    let low = low.split();
    let high = high.split();
    (low.0.combine(high.0), low.1.combine(high.1))
}

/// Transposes the 4x4 in the vectors' low halves, and the one in their high halves.
#[inline(always)]
pub(crate) fn transpose_halves<S: Simd>([a, b, c, d]: [f32x8<S>; 4]) -> [f32x8<S>; 4] {
    let ac = zip_halves(a, c);
    let bd = zip_halves(b, d);
    let low = zip_halves(ac.0, bd.0);
    let high = zip_halves(ac.1, bd.1);
    [low.0, low.1, high.0, high.1]
}

/// From eight elements of four fields to four fields of eight elements.
#[inline(always)]
pub(crate) fn to_fields<'a, S: Simd>(simd: S, element: impl Fn(usize) -> &'a [f32; 4]) -> [f32x8<S>; 4] {
    let mut pairs = [f32x8::splat(simd, 0.0); 4];
    for (index, pair) in pairs.iter_mut().enumerate() {
        *pair = f32x4::load_array_ref(simd, element(index)).combine(f32x4::load_array_ref(simd, element(index + 4)));
    }
    transpose_halves(pairs)
}

/// From four fields of eight elements to eight elements of four fields.
#[inline(always)]
pub(crate) fn to_elements<S: Simd>(fields: [f32x8<S>; 4], mut put: impl FnMut(usize, [f32; 4])) {
    let pairs = transpose_halves(fields);
    for (index, pair) in pairs.iter().enumerate() {
        let (low, high) = pair.split();
        put(index, low.to_array());
        put(index + 4, high.to_array());
    }
}
