//! Turns vectors of one field into vectors of one element, and back.

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x8};

/// Lanes 0 to 7 are `a`'s and 8 to 15 are `b`'s. With constant lanes this is one instruction.
#[inline(always)]
fn shuffle<S: Simd>(a: f32x8<S>, b: f32x8<S>, lanes: [usize; 8]) -> f32x8<S> {
    let both = a.combine(b).to_array();
    let [l0, l1, l2, l3, l4, l5, l6, l7] = lanes;
    f32x8::load_array(a.simd, [both[l0], both[l1], both[l2], both[l3], both[l4], both[l5], both[l6], both[l7]])
}

/// Transposes the 4x4 in the vectors' low halves, and the one in their high halves.
#[inline(always)]
fn transpose_halves<S: Simd>([a, b, c, d]: [f32x8<S>; 4]) -> [f32x8<S>; 4] {
    const LOW: [usize; 8] = [0, 8, 1, 9, 4, 12, 5, 13];
    const HIGH: [usize; 8] = [2, 10, 3, 11, 6, 14, 7, 15];
    let (ac, bd) = ((shuffle(a, c, LOW), shuffle(a, c, HIGH)), (shuffle(b, d, LOW), shuffle(b, d, HIGH)));
    [shuffle(ac.0, bd.0, LOW), shuffle(ac.0, bd.0, HIGH), shuffle(ac.1, bd.1, LOW), shuffle(ac.1, bd.1, HIGH)]
}

/// From eight elements of four fields to four fields of eight elements.
#[inline(always)]
pub(crate) fn to_fields<S: Simd>(simd: S, elements: [&[f32; 4]; 8]) -> [f32x8<S>; 4] {
    let mut pairs = [f32x8::splat(simd, 0.0); 4];
    for (index, pair) in pairs.iter_mut().enumerate() {
        *pair = f32x4::load_array_ref(simd, elements[index]).combine(f32x4::load_array_ref(simd, elements[index + 4]));
    }
    transpose_halves(pairs)
}

/// From four fields of eight elements to eight elements of four fields.
#[inline(always)]
pub(crate) fn to_elements<S: Simd>(fields: [f32x8<S>; 4]) -> [[f32; 4]; 8] {
    let mut elements = [[0.0; 4]; 8];
    for (index, pair) in transpose_halves(fields).into_iter().enumerate() {
        let (low, high) = pair.split();
        (elements[index], elements[index + 4]) = (low.to_array(), high.to_array());
    }
    elements
}
