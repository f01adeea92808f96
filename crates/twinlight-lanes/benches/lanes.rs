//! How fast shaders are lowered, and how fast they run as machine code and interpreted.

#[expect(dead_code, reason = "the tests use the rest")]
#[path = "../tests/lanes/harness.rs"]
mod harness;

use divan::Bencher;
use divan::counter::ItemsCount;
use fearless_simd::Level;
use harness::Shader;
use twinlight_lanes::{BATCH, Machine};

/// Little but the cost of a run.
const PACK: &str = "fn f(p: vec2f) -> u32 { return pack4x8unorm(vec4(p, p.x * p.y, 1.0)); }";

/// Long straight arithmetic.
const WAVES: &str = "fn f(p: vec2f) -> f32 {
    var q = p;
    for (var i = 1; i < 5; i++) { q += sin(q.yx * f32(i)) * exp(-dot(q, q)); }
    return length(q);
}";

/// A loop that lanes leave at different times.
const ESCAPE: &str = "fn f(p: vec2f) -> i32 {
    var z = p;
    var turns = 0;
    for (; turns < 100 && dot(z, z) < 4.0; turns++) { z = vec2(z.x * z.x - z.y * z.y, 2.0 * z.x * z.y) + p; }
    return turns;
}";

const NAMES: [&str; 3] = ["pack", "waves", "escape"];

fn shader(name: &str) -> Shader {
    let source = NAMES.into_iter().zip([PACK, WAVES, ESCAPE]).find(|&(known, _)| known == name);
    Shader::new(source.expect("one of the names").1, 1)
}

fn run(bencher: Bencher, name: &str, level: Level) {
    let shader = shader(name);
    let mut machine = Machine::default();
    machine.prepare(&shader.program, &shader);
    let ramp: [u32; BATCH] = std::array::from_fn(|lane| (lane as f32 / BATCH as f32 - 0.5).to_bits());
    bencher.counter(ItemsCount::new(BATCH)).bench_local(|| {
        machine.rows_mut()[..2].iter_mut().for_each(|row| row.0[..BATCH].copy_from_slice(&ramp));
        machine.run(level, &shader.program, &shader, BATCH)
    });
}

#[divan::bench(args = NAMES)]
fn parse_and_lower(name: &str) -> Shader {
    shader(name)
}

#[divan::bench(args = NAMES)]
fn run_at_the_best_level(bencher: Bencher, name: &str) {
    run(bencher, name, Level::new());
}

#[divan::bench(args = NAMES)]
fn run_at_the_baseline(bencher: Bencher, name: &str) {
    run(bencher, name, twinlight_lanes::lowest_level());
}

fn main() {
    divan::main();
}
