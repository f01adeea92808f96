//! Random arithmetic on awkward values gives the same bits in machine code, interpreted, and on slots.

use fastrand::Rng;
use twinlight_lanes::{BATCH, Code};

use crate::harness::{Shader, levels, lower_with};

/// `F`, `I` and `U` stand for an earlier float, int and uint; the first letter is the type of the result.
const FORMULAS: &str = "F:F + F; F:F - F; F:F * F; F:F / F; F:F % F; F:-F; F:F * 0.37; F:2.5 - F; F:F / 4.0; F:abs(F);
    F:F * F + F; F:F - F * F; F:F * F + F * F; F:F * 3.1 - 0.7; F:mix(F, F, F);
    F:min(F, F); F:max(F, F); F:max(0.0, F); F:saturate(F); F:sqrt(F); F:floor(F); F:ceil(F); F:trunc(F); F:round(F);
    F:fract(F); F:sign(F); F:step(F, F); F:smoothstep(F, F, F); F:sin(F); F:cos(F); F:atan2(F, F); F:exp2(F); F:log2(F);
    F:pow(F, F); F:pow(F, 24.0); F:tanh(F); F:ldexp(F, I); F:frexp(F).fract; F:quantizeToF16(F); F:f32(I); F:f32(U);
    F:bitcast<f32>(U); F:select(F, F, F < F); F:select(F, F, F <= F); F:select(F, 1.5, F == F); F:select(0.5, F, F != F);
    F:select(F, F, I < I && U >= U); F:select(F, F, I == I || !(F > F));
    I:I + I; I:I - I; I:I * I; I:I / I; I:I % I; I:I / 7; I:I % 8; I:-I; I:abs(I); I:min(I, I); I:max(I, I); I:I >> U;
    I:I >> 3u; I:i32(F); I:i32(U); I:frexp(F).exp; I:firstLeadingBit(I); I:extractBits(I, U & 31u, U & 31u);
    U:U & U; U:U | U; U:U ^ U; U:U & ~U; U:U << U; U:U >> U; U:U << 9u; U:U >> 17u; U:U / U; U:U % 10u; U:min(U, U);
    U:max(U, U); U:u32(F); U:u32(I); U:bitcast<u32>(F); U:(U + 5u) * 0x9e3779b9u; U:pack2x16float(vec2(F, F));
    U:pack4x8snorm(vec4(F, F, F, F)); U:u32(saturate(F) * 255.0 + 0.5)";

const RESULTS: usize = 24;

fn awkward_word(random: &mut Rng) -> u32 {
    const FLOATS: [f32; 14] = [
        0.0,
        0.5,
        1.0,
        1.5,
        2.5,
        1e-40,
        1e-20,
        8388607.5,
        2147483648.0,
        4294967296.0,
        1e20,
        f32::MAX,
        f32::INFINITY,
        f32::NAN,
    ];
    let sign = u32::from(random.bool()) << 31;
    match random.u32(..6) {
        0 | 1 => FLOATS[random.usize(..FLOATS.len())].to_bits() | sign,
        2 => random.i32(-2..34).cast_unsigned(),
        3 => random.u32(..),
        _ => (random.f32() * 8.0).to_bits() | sign,
    }
}

/// A function `g` of four words.
fn random_function(random: &mut Rng) -> String {
    let formulas: Vec<_> = FORMULAS.split(';').filter_map(|formula| formula.trim().split_once(':')).collect();
    let mut names = [["bitcast<f32>(x.x)", "bitcast<f32>(x.y)"], ["i32(x.z)", "i32(x.x)"], ["x.w", "x.z"]]
        .map(|names| names.map(String::from).to_vec());
    let mut text = format!("fn g(x: vec4u) -> array<u32, {RESULTS}> {{\n");
    let mut results = Vec::new();
    for index in 0..random.usize(RESULTS..150) {
        let (kind, formula) = formulas[random.usize(..formulas.len())];
        text += &format!("let t{index} = ");
        for (place, letter) in formula.char_indices() {
            let is_alone = !formula[place + 1..].starts_with(char::is_alphanumeric);
            match "FIU".find(letter).filter(|_| is_alone) {
                Some(kind) => text += &names[kind][random.usize(..names[kind].len())],
                None => text.push(letter),
            }
        }
        text += ";\n";
        names["FIU".find(kind).expect("a known type")].push(format!("t{index}"));
        results.push(format!("bitcast<u32>(t{index})"));
    }
    random.shuffle(&mut results);
    text + &format!("return array({});\n}}\n", results[..RESULTS].join(", "))
}

#[test]
fn machine_code_interpreter_and_slots_give_equal_bits() {
    let programs = std::env::var("TWINLIGHT_RANDOM_PROGRAMS").map_or(60, |count| count.parse().unwrap());
    for seed in 0..programs {
        let random = &mut Rng::with_seed(seed);
        let text = random_function(random);
        let entry = |argument| {
            let header = "@group(0) @binding(0) var<uniform> u: vec4u;";
            Shader::new(
                &format!("{header} {text} fn f(x: vec4u) -> array<u32, {RESULTS}> {{ return g({argument}); }}"),
                RESULTS,
            )
        };
        let on_rows = entry("x");
        let mut on_slots = entry("u");
        let lanes: Vec<Vec<_>> =
            (0..random.usize(1..=BATCH)).map(|_| (0..4).map(|_| awkward_word(random)).collect()).collect();
        let results = levels().into_iter().map(|level| (level, on_rows.try_run(level, &lanes).unwrap()));
        let results: Vec<_> = results.collect();
        for (lane, arguments) in lanes.iter().enumerate() {
            on_slots.uniforms.clone_from(arguments);
            let expected = on_slots.try_run(levels()[0], &lanes[..1]).unwrap();
            for (level, results) in &results {
                assert_eq!(results[lane], expected[0], "seed {seed} at {level:?} on {arguments:x?}:\n{text}");
            }
        }
    }
}

/// More conditions than there are mask registers, and more rows and slots than an ARM instruction's offset reaches.
#[test]
fn a_program_may_outgrow_the_registers_and_the_short_addresses() {
    const CONDITIONS: u32 = 80;
    const ROUNDS: u32 = 2100;
    let mut text = String::from("fn f(x: i32) -> u32 { var a = u32(x);\n");
    text.extend((0..CONDITIONS).map(|i| format!("let c{i} = x > {i}; a = select(a, a + {i}u, c{i});\n")));
    text.extend((0..ROUNDS).map(|i| format!("a = (a ^ {}u) + {}u;\n", 1000 + i, 9000 + i)));
    text.extend((1..CONDITIONS).map(|i| format!("a = select(a * 3u, a, c{i} || !c{});\n", i - 1)));
    let shader = Shader::new(&(text + "return a; }"), 1);
    assert!(shader.program.room().rows > 64 && shader.program.room().slots > 4096);
    let expected = |x: u32| {
        let a = (0..ROUNDS).fold(x + (0..x.min(CONDITIONS)).sum::<u32>(), |a, i| (a ^ (1000 + i)) + 9000 + i);
        vec![if (1..CONDITIONS).contains(&x) { a * 3 } else { a }]
    };
    assert_eq!(shader.run(&Vec::from_iter((0..100).map(|x| vec![x]))), Vec::from_iter((0..100).map(expected)));
}

#[test]
fn a_sum_may_be_fused_and_a_difference_never_is() {
    let source =
        "fn f(a: f32, b: f32, c: f32) -> vec4f { let p = a * b; return vec4(p + c, -c - p, p - floor(p), p - 1.0); }";
    let lanes = [[1.0 + f32::EPSILON, 1.0 - f32::EPSILON, -1.0]];
    let tiny = f32::EPSILON * f32::EPSILON;
    let mut shader = Shader::new(source, 4);
    assert_eq!(shader.run_floats(&lanes), [[-tiny, 0.0, 0.0, 0.0]]);
    shader.program = lower_with(source, &[true; 4], |_| false).unwrap();
    assert_eq!(shader.run_floats(&lanes), [[0.0; 4]]);
}

/// It may panic, as the interpreter would, but machine code must never run astray.
#[test]
fn a_stored_program_gives_its_bits_and_a_forged_one_stays_in_its_memory() {
    let random = &mut Rng::with_seed(7);
    let text = random_function(random) + &format!("fn f(x: vec4u) -> array<u32, {RESULTS}> {{ return g(x); }}");
    let mut shader = Shader::new(&text, RESULTS);
    let lanes = Vec::from_iter((0..BATCH).map(|_| Vec::from_iter((0..4).map(|_| awkward_word(random)))));
    let expected = shader.run(&lanes);
    let words = shader.program.code().to_words();
    let mut stopped = 0;
    for forgery in 0..200 {
        let mut words = words.clone();
        let operations = &mut words[4];
        let place = random.usize(..operations.len());
        if forgery > 0 {
            operations[place] = [random.u32(..64), random.u32(..), 1 << random.u32(..32)][forgery % 3];
        }
        let Some(code) = Code::from_words(words.map(Into::into)) else { continue };
        shader.program.set_code(code);
        let run = std::panic::AssertUnwindSafe(|| shader.try_run(levels()[1], &lanes).unwrap());
        match std::panic::catch_unwind(run) {
            Ok(results) => assert!(forgery > 0 || results == expected),
            Err(_) => stopped += 1,
        }
    }
    assert!((10..150).contains(&stopped), "{stopped}");
}

#[test]
fn a_dome_and_a_remainder_never_go_below_zero() {
    let source = "fn f(x: f32, r: f32) -> vec3f {
            let near = min(x, r);
            return vec3(r * r - near * near, (x * 0.1) % 0.1, x * 0.1 - 0.1 * floor(x * 0.1 / 0.1));
        }";
    let lanes = Vec::from_iter((1..100).map(|step| [step as f32, step as f32 / 99.0]));
    let results = Shader::new(source, 3).run_floats(&lanes);
    assert!(results.concat().iter().all(|&result| result >= 0.0), "{results:?}");
}
