//! Turns vectors of one field into vectors of one element, and back.

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x8, f32x16};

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

/// From four fields to their elements in turn.
#[inline(always)]
pub(crate) fn interleaved<S: Simd>([a, b, c, d]: [f32x16<S>; 4]) -> [f32x16<S>; 4] {
    let even = a.interleave(c);
    let odd = b.interleave(d);
    let low = even.0.interleave(odd.0);
    let high = even.1.interleave(odd.1);
    [low.0, low.1, high.0, high.1]
}

/// From elements in turn to their four fields.
#[inline(always)]
pub(crate) fn deinterleaved<S: Simd>(simd: S, elements: &[[f32; 4]; 16]) -> [f32x16<S>; 4] {
    let [a, b, c, d] = bytemuck::cast_ref::<_, [[f32; 16]; 4]>(elements);
    let low = f32x16::load_array_ref(simd, a).deinterleave(f32x16::load_array_ref(simd, b));
    let high = f32x16::load_array_ref(simd, c).deinterleave(f32x16::load_array_ref(simd, d));
    let even = low.0.deinterleave(high.0);
    let odd = low.1.deinterleave(high.1);
    [even.0, odd.0, even.1, odd.1]
}
