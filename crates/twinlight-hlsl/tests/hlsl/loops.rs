//! Loops: their budget, their proven bounds, and unrolling.

use naga::ShaderStage;
use twinlight_hlsl::{Options, Request, to_wgsl};

use crate::harness::{compile_as, compile_with, run_compiled};

/// Runs a body with `n` at 0, and gives `n` and whether the budget was passed.
fn run_within(budget: u32, body: &str) -> (u32, bool) {
    let main = "float4 Run() { float n = user::F(); return float4(n, __passed_budget(), 0, 0); }
        float4 Pixel() : SV_Target { return Run(); }";
    let request = Request {
        entry_points: &[("Pixel", ShaderStage::Fragment)],
        exports: &["Run"],
        options: Options { loop_budget: Some(budget), ..Options::default() },
        ..Request::default()
    };
    let compiled = compile_as(&format!("float F() {{ int n = 0; {body} return n; }}"), main, request);
    let [count, passed, ..] = run_compiled(&compiled.unwrap_or_else(|error| panic!("{error}")));
    (count as u32, passed != 0.0)
}

fn bound(text: &str) -> Option<u32> {
    let options = Options { iterations_per_host_call: 1000, ..Options::default() };
    let compiled = compile_as(text, "", Request { options, ..Request::default() });
    let functions = compiled.unwrap_or_else(|error| panic!("{error}")).user.functions;
    functions.iter().find(|function| function.name == "F").expect("F").max_iterations
}

#[test]
fn loops_may_spend_the_whole_budget_and_no_more() {
    let nested = "for (int i = 0; i < 10; i++) for (int j = 0; j < 9; j++) n++;";
    assert_eq!(run_within(100, nested), (90, false));
    assert_eq!(run_within(99, nested), (89, true));
    assert_eq!(run_within(100, "do n++; while (n < 100);"), (100, false));
    assert_eq!(run_within(100, "while (true) n++;"), (100, true));
}

#[test]
fn very_many_starts_of_loops_count_against_the_budget() {
    let starts = |count| format!("for (int i = 0; i < {count}; i++) for (int j = 0; j < 0; j++) n++;");
    assert!(!run_within(7000, &starts(5900)).1);
    assert!(run_within(7000, &starts(6100)).1);
}

#[test]
fn counted_loops_have_a_bound_that_the_budget_never_passes() {
    let cases = [
        ("", 0),
        ("for (int i = 0; i < 50; i++) n++;", 50),
        ("for (int i = 50; i > 0; i -= 2) n++;", 25),
        ("for (float t = 0; t < 1; t += 0.125) n++;", 8),
        ("for (uint i = 1; i < 256; i <<= 1) n++;", 8),
        ("int steps = 40, i = 0; while (i < steps) { i++; n++; }", 40),
        ("int i = 0; do n++; while (++i < 7);", 7),
        ("for (int i = 0; i < 64 && uTime > i; i++) n++;", 64),
        ("for (int i = 0; uTime > i && i < 64; i++) n++;", 64),
        ("for (int i = 0; ; i++) { if (i == 9) break; if (uTime > i) continue; n++; }", 9),
        ("for (int i = 0; i < 9; i++) switch (int(uTime)) { case 1: break; case 2: continue; default: n++; }", 9),
        ("for (int i = 0; i < 30; i++) for (int j = 0; j < i + 30; j++) n++;", 1365),
    ];
    for (body, iterations) in cases {
        let bound = bound(&format!("float F() {{ int n = 0; {body} return n; }}")).unwrap_or_else(|| panic!("{body}"));
        assert!((iterations..=iterations + iterations / 10 + 2).contains(&bound), "{body}: {bound}");
        assert!(!run_within(bound, body).1, "{body}");
    }
}

#[test]
fn a_bound_follows_calls_and_the_initializers_of_statics() {
    let sum = "float Sum(int count) { float sum = 0; for (int i = 0; i < count; i++) sum += uTime; return sum; }";
    assert_eq!(bound(&format!("{sum} static float s = Sum(98); float F() {{ return Sum(8) + Sum(8); }}")), Some(120));
    assert_eq!(bound(&format!("{sum} float F() {{ return Sum(uTime); }}")), None);
    assert_eq!(bound("float F() { float s = 0; for (int i = 0; i < 3; i++) s += Light(); return s; }"), Some(3005));
}

#[test]
fn a_loop_that_constants_do_not_end_has_no_bound() {
    let cases = [
        "for (int i = 0; i < count; i++) {}",
        "for (int i = 0; i < 9 + uTime; i++) {}",
        "for (int i = 0; i < 9; i++) if (uTime > 0) i--;",
        "for (int i = 0; i < 9; i++) Lower(i);",
        "for (int i = 0; i < 9; i++) i.x = 0;",
        "for (int i = 0; i < 9 || uTime > 0; i++) {}",
        "for (int i = 0; i < 9; ) { if (uTime > 0) continue; i++; }",
        "for (int i = 0; i < 9; i++) switch (count) { case 1: i = 0; }",
        "for (uint i = 9; i >= 0; i--) {}",
        "for (float t = 0; t != 1; t += 0.25) {}",
        "while (true) {}",
    ];
    for body in cases {
        let text = format!("int count = 3; void Lower(inout int i) {{ i--; }} float F() {{ {body} return 0; }}");
        assert_eq!(bound(&text), None, "{body}");
    }
}

#[test]
fn a_hosts_unrolled_loop_is_the_code_written_out_by_hand() {
    let wgsl = |body: &str| {
        let main = format!(
            "[[vk::binding(0, 0)]] cbuffer Maps {{ float4 places[4]; }};
             [[vk::binding(1, 0)]] Texture2DArray<float> maps; [[vk::binding(2, 0)]] SamplerComparisonState test;
             #define SLOT(i) if (i != 1) lit[i] = maps.SampleCmpLevelZero(test, float3(places[i].xy, i), places[i].z);
             float4 Pixel() : SV_Target {{ float4 lit = 0; {body} return lit; }}"
        );
        let compiled = compile_with("", &main, ("Pixel", ShaderStage::Fragment), &[]);
        compiled.map(|compiled| to_wgsl(&compiled.module).expect("WGSL")).map_err(|error| error.to_string())
    };
    let by_hand = wgsl("SLOT(0) SLOT(1) SLOT(2)").unwrap();
    assert_eq!(wgsl("[unroll] for (int slot = 0; slot < -LEVEL; slot++) SLOT(slot)").unwrap(), by_hand);
    for stays in ["i < places[0].x; i++) SLOT(i)", "i < 3; i++) { if (lit.x > 0) break; SLOT(i) }", "i < 999; i++) {}"]
    {
        assert!(wgsl(&format!("[unroll] for (int i = 0; {stays}")).unwrap().contains("loop {"), "{stays}");
    }
}
