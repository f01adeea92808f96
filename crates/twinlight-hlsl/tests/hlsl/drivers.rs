//! What is written for the sake of one driver. `harness::run_compiled` holds every program's results to be the same
//! after `fxc::adapt`.

use twinlight_hlsl::{Options, Request, fxc, to_wgsl};

use crate::harness::*;

fn adapted(text: &str) -> String {
    let mut module = compile(text).expect("the test's shader compiles").module;
    fxc::adapt(&mut module).expect("the test's shader compiles");
    to_wgsl(&module).expect("the test's shader compiles")
}

#[test]
fn only_a_loop_with_a_derivative_has_its_exits_hidden_from_fxc() {
    let is_hidden = |step: &str| {
        let text = format!(
            "float Slope(float x) {{ return ddx(x); }}
             float4 F() {{ float x = fwidth(uTime); while (x < uTime) x += 1 + {step}; return x; }}"
        );
        adapted(&text).contains("vec2<bool>(true, false)[")
    };
    assert!(["ddy(x)", "Slope(x)", "uDepth.Sample(uDepthSampler, x).r"].into_iter().all(is_hidden));
    assert!(!["x", "uDepth.SampleLevel(uDepthSampler, x, 0).r"].into_iter().any(is_hidden));
}

#[test]
fn hidden_exits_are_taken_as_before() {
    body_gives(
        "float4 sum = 0; int i = 0;
         do {
             switch (V(i)) { case 0: continue; case 2: sum.y++; break; case 5: return sum; default: sum.z++; }
             sum.x += 1 + ddx(uTime);
         } while (++i < 9);
         return -1;",
        [4.0, 1.0, 3.0, 0.0],
    );
}

#[test]
fn fxc_gets_no_store_at_a_computed_index_but_in_a_plain_array() {
    let text = "struct S { float2 a[3]; };
        float4 F() {
            int i = Hidden(1);
            float4 v = 0; float2x2 m = 0; S s = (S)0; float plain[2] = { 0, 0 };
            v[i] = 1; m[i] = 2; m[i][i] = 3; s.a[i][i] = 4; plain[i] = 5;
            return float4(v.y + plain[1], m[1], s.a[1].y);
        }";
    gives(text, [6.0, 2.0, 3.0, 4.0]);
    let wgsl = adapted(text);
    let places = wgsl.lines().filter_map(|line| Some(line.trim().split_once(" = ")?.0));
    let is_computed = |place: &&str| place.split('[').skip(1).any(|index| !index.starts_with(char::is_numeric));
    let arrays = Vec::from_iter(places.filter(is_computed).filter_map(|place| place.split('[').next()));
    assert!(arrays.len() == 3 && arrays.iter().all(|name| name.contains("local") || name.contains("plain")), "{wgsl}");
}

#[test]
fn a_bounded_tanh_has_the_same_values() {
    let options = Options { bounded_tanh: true, ..Options::default() };
    let compile = |text: &str| compile_among(text, Request { options, ..Request::default() });
    gives_when(compile, "float4 F() { return tanh(V(float4(-1e30, -0.5, 3, 100))); }", [-1.0, -0.46212, 0.99505, 1.0]);
    assert!(to_wgsl(&compile("float4 F() { return tanh(uTime); }").unwrap().module).unwrap().contains("tanh(min(max("));
}
