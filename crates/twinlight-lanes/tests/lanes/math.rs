//! The built-in functions against values worked out another way.

use fastrand::Rng;
use twinlight_lanes::BATCH;

use crate::harness::Shader;

fn float_function(formula: &str) -> Shader {
    Shader::new(&format!("fn f(x: f32, y: f32) -> f32 {{ return {formula}; }}"), 1)
}

#[test]
fn transcendentals_are_within_a_few_last_places() {
    type Reference = fn(f64, f64) -> f64;
    // The error is relative for results above the last number, and absolute below it.
    let cases: [(&str, Reference, f32, f32, f64); 20] = [
        ("sin(x)", |x, _| x.sin(), -3.0, 3.0, 0.0),
        ("sin(x)", |x, _| x.sin(), -10000.0, 10000.0, 1.0),
        ("cos(x)", |x, _| x.cos(), -10000.0, 10000.0, 1.0),
        ("tan(x)", |x, _| x.tan(), -1.5, 1.5, 0.0),
        ("asin(x)", |x, _| x.asin(), -1.0, 1.0, 0.0),
        ("acos(x)", |x, _| x.acos(), -1.0, 1.0, 0.0),
        ("atan(x)", |x, _| x.atan(), -30.0, 30.0, 0.0),
        ("atan2(x, y)", f64::atan2, -3.0, 3.0, 0.0),
        ("exp2(x)", |x, _| x.exp2(), -120.0, 120.0, 0.0),
        ("exp(x)", |x, _| x.exp(), -5.0, 5.0, 0.0),
        ("log2(x)", |x, _| x.log2(), 0.001, 3.0, 0.0),
        ("log(x)", |x, _| x.ln(), 1.0, 1e30, 0.0),
        ("pow(x, y)", f64::powf, 0.1, 2.5, 0.0),
        ("pow(x, 5.0)", |x, _| x.powi(5), 0.0, 3.0, 0.0),
        ("sinh(x)", |x, _| x.sinh(), -3.0, 3.0, 0.0),
        ("cosh(x)", |x, _| x.cosh(), -3.0, 3.0, 0.0),
        ("tanh(x)", |x, _| x.tanh(), -3.0, 3.0, 1.0),
        ("asinh(x)", |x, _| x.asinh(), -3.0, 3.0, 1.0),
        ("acosh(x)", |x, _| x.acosh(), 1.0, 30.0, 1.0),
        ("atanh(x)", |x, _| x.atanh(), -0.99, 0.99, 1.0),
    ];
    let mut random = Rng::with_seed(1);
    for (formula, reference, low, high, floor) in cases {
        let lanes: Vec<_> = (0..BATCH).map(|_| [0; 2].map(|_| low + (high - low) * random.f32())).collect();
        for (&[x, y], actual) in lanes.iter().zip(float_function(formula).run_floats(&lanes)) {
            let expected = reference(x.into(), y.into());
            let error = (f64::from(actual[0]) - expected).abs() / expected.abs().max(floor);
            assert!(error < 8e-7, "{formula} of {x}, {y} is {actual:?}, not {expected}");
        }
    }
}

#[test]
fn floats_at_the_edges_are_exact() {
    use std::f32::consts::{FRAC_PI_2, PI};
    const INFINITY: f32 = f32::INFINITY;
    let cases = [
        ("sin(x)", [0.0, 0.0], 0.0),
        ("sin(x)", [FRAC_PI_2, 0.0], 1.0),
        ("cos(x)", [0.0, 0.0], 1.0),
        ("cos(x)", [PI, 0.0], -1.0),
        ("step(abs(sin(x)), 1.0)", [1e30, 0.0], 1.0),
        ("atan2(x, y)", [0.0, 0.0], 0.0),
        ("atan2(x, y)", [0.0, -1.0], PI),
        ("exp2(x)", [10.0, 0.0], 1024.0),
        ("exp2(x)", [-INFINITY, 0.0], 0.0),
        ("exp2(x)", [200.0, 0.0], INFINITY),
        ("log2(x)", [8.0, 0.0], 3.0),
        ("log2(x)", [0.0, 0.0], -INFINITY),
        ("log2(x)", [INFINITY, 0.0], INFINITY),
        ("f32(log2(x) != log2(x))", [-1.0, 0.0], 1.0),
        ("pow(x, y)", [0.0, 2.2], 0.0),
        ("pow(x, y)", [0.0, 0.0], 0.0),
        ("pow(x, y)", [3.0, 0.0], 1.0),
        ("tanh(x)", [-500.0, 0.0], -1.0),
        ("round(x) + round(y)", [2.5, 3.5], 6.0),
        ("x % y", [-7.0, 3.0], -1.0),
        ("saturate(x) + max(0.0, x) + min(y, x)", [f32::NAN, 0.0], 0.0),
        ("smoothstep(x, y, 0.25)", [1.0, 0.0], 0.84375),
        ("f32(i32(x))", [3e10, 0.0], 2147483520.0),
        ("f32(u32(x)) + f32(u32(y))", [-5.0, 3e9], 3e9),
        ("ldexp(frexp(x).fract, frexp(x).exp) + frexp(y).fract", [-20.0, 6.0], -19.25),
        ("modf(x).fract * modf(y).whole", [-1.25, 4.5], -1.0),
        ("quantizeToF16(x) + quantizeToF16(y)", [2049.0, 2051.0], 4100.0),
        ("quantizeToF16(x)", [1e-7, 0.0], 2.0 / 16777216.0),
        ("quantizeToF16(x)", [-65520.0, 0.0], -INFINITY),
        ("determinant(mat3x3(x, 0, 1, 1, y, 0, 4, 1, 2))", [2.0, 3.0], 1.0),
        ("(mat3x2(x, 2, 3, 4, 5, 6) * vec3(1, 10, y)).y", [1.0, 100.0], 642.0),
        ("(vec2(1, y) * mat3x2(x, 2, 3, 4, 5, 6)).z", [1.0, 10.0], 65.0),
        ("(mat3x2(x, 2, 3, 4, 5, 6) * transpose(mat3x2(1, 0, 10, 0, y, 0)))[0].x", [1.0, 100.0], 531.0),
        ("cross(vec3(x, 0, 0), vec3(0, y, 0)).z + distance(vec2(x, y), vec2(5, 7))", [2.0, 3.0], 11.0),
        ("reflect(vec2(x, y), vec2(0, 1)).y + refract(vec2(0, y), vec2(0, 1), x).y", [0.5, -1.0], 0.0),
        ("unpack4x8snorm(pack4x8snorm(vec4(0, x, y, 0))).y + unpack2x16unorm(0xffffu * u32(y)).x", [-3.0, 1.0], 0.0),
    ];
    for (formula, arguments, expected) in cases {
        assert_eq!(float_function(formula).run_floats(&[arguments])[0], [expected], "{formula} of {arguments:?}");
    }
}

#[test]
fn integer_functions_match_rust() {
    type Reference = fn(u32, u32) -> u32;
    let cases: [(&str, Reference); 16] = [
        ("countOneBits(x)", |x, _| x.count_ones()),
        ("countLeadingZeros(x)", |x, _| x.leading_zeros()),
        ("countTrailingZeros(x)", |x, _| x.trailing_zeros()),
        ("firstLeadingBit(x)", |x, _| x.checked_ilog2().unwrap_or(!0)),
        ("reverseBits(x)", |x, _| x.reverse_bits()),
        ("extractBits(x, 3u, y % 40u)", |x, y| (u64::from(x) >> 3 & ((1 << (y % 40)) - 1)) as u32),
        ("insertBits(x, y, 8u, 12u)", |x, y| x & !0xfff00 | (y & 0xfff) << 8),
        ("x / 7u + x % 1000u + x / 0x7fffffffu", |x, _| x / 7 + x % 1000 + x / 0x7fff_ffff),
        ("u32(i32(x) / 3)", |x, _| (x as i32 / 3) as u32),
        ("u32(i32(x) % 16)", |x, _| (x as i32 % 16) as u32),
        ("u32(i32(x) / i32(y))", |x, y| (x as i32).checked_div(y as i32).map_or(x, |quotient| quotient as u32)),
        ("u32(i32(x) % i32(y))", |x, y| (x as i32).checked_rem(y as i32).unwrap_or(0) as u32),
        ("u32(x < y) + 2u * u32(i32(x) >= i32(y))", |x, y| u32::from(x < y) + 2 * u32::from(x as i32 >= y as i32)),
        ("bitcast<u32>(f32(x))", |x, _| (x as f32).to_bits()),
        ("pack4xU8(unpack4xU8(x).wzyx)", |x, _| x.swap_bytes()),
        ("pack2x16float(unpack2x16float(x & 0xbffffbffu))", |x, _| x & 0xbfff_fbff),
    ];
    let mut random = Rng::with_seed(2);
    let edges = [0, 1, !0, 1 << 31, !0 >> 1];
    let mut lanes: Vec<_> = edges.iter().flat_map(|&x| edges.map(|y| vec![x, y])).collect();
    lanes.resize_with(BATCH, || (0..2).map(|_| random.u32(..) >> (random.u32(..4) * 9)).collect());
    for (formula, reference) in cases {
        let shader = Shader::new(&format!("fn f(x: u32, y: u32) -> u32 {{ return {formula}; }}"), 1);
        for (arguments, actual) in lanes.iter().zip(shader.run(&lanes)) {
            assert_eq!(actual, [reference(arguments[0], arguments[1])], "{formula} of {arguments:x?}");
        }
    }
}
