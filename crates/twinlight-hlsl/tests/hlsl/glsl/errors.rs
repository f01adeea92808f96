//! What GLSL forbids, and the words for it.

use super::compile;
use crate::limits::{mangle, nest};

#[track_caller]
fn refuses(text: &str, expected: &str) {
    let message = compile(text).expect_err(text).to_string();
    assert!(message.contains(expected), "`{expected}` is not in\n{message}");
}

#[test]
fn mistakes_are_told_in_glsls_words() {
    let cases = [
        ("vec3 v = 1.;", "cannot convert `float` to `vec3`"),
        ("vec2 v = vec3(1);", "cannot convert `vec3` to `vec2`"),
        ("int i = 1.5;", "cannot convert `float` to `int`"),
        ("int i; i *= 1.5;", "cannot convert `float` to `int`"),
        ("if (1) {}", "cannot convert `int` to `bool`"),
        ("float a[2] = float[](1., 2., 3.);", "cannot convert `float[3]` to `float[2]`"),
        ("vec2(1) + vec3(1);", "cannot apply `+` to `vec2` and `vec3`"),
        ("mat2x3(1) * vec3(1);", "cannot apply `*` to `mat2x3` and `vec3`"),
        ("vec2(1) < vec2(2);", "lessThan"),
        ("1. % 2.;", "mod(x, y)"),
        ("!bvec2(1);", "not(x)"),
        ("true + 1;", "cannot apply `+` to `bool` and `int`"),
        ("true ? vec2(1) : 1.;", "between `vec2` and `float`"),
        ("vec3(1, 2);", "`vec3` has 3 components, but this gives 2"),
        ("vec2(1, 2, 3);", "`vec2` has 2 components, but this gives 3"),
        ("int[2](1);", "`int[2]` takes 2 arguments"),
        ("vec2(1).z;", "`vec2` has no swizzle `z`"),
        ("vec2(1).xg;", "`stpq`"),
        ("mat2(1)._11;", "m[column][row]"),
        ("max(1., vec2(1), 2.);", "takes 2 arguments"),
        ("pow(vec3(1), 2.);", "`pow` cannot take `(vec3, float)`"),
        ("texture(1., vec2(0));", "it is `texture(sampler2D s, vec2 p)`"),
        ("float3 v;", "`float3` is HLSL; in GLSL, write `vec3`"),
        ("lerp(1., 2., 3.);", "in GLSL, write `mix`"),
        ("gl_FragColor = vec4(1);", "`gl_FragColor` is from older GLSL; use the first parameter of `void mainImage"),
        ("textureCube(1., 2.);", "`textureCube` is from older GLSL; use `texture`"),
        ("smothstep(1., 2., 3.);", "did you mean `smoothstep`?"),
        ("const float k;", "needs a value"),
        ("int n = 2; float a[n];", "must be a constant"),
        ("uniform float u;", "outside any function"),
        ("switch (1.) {}", "needs an integer, not `float`"),
        ("uTime = 1.;", "it is a uniform"),
        ("F();", "which GLSL does not allow"),
    ];
    for (statement, expected) in cases {
        let text = format!("vec4 F() {{\n{statement}\nreturn vec4(0); }}");
        refuses(&text, expected);
        refuses(&text, "hook.hlsl:2:");
    }
    refuses("void G(vec3 a) {} vec4 F() { G(1.); return vec4(0); }", "there is `void G(vec3)`");
}

#[test]
fn errors_are_also_given_as_data() {
    let text = "vec4 F() { int i = 1.5; return nothing; }";
    let error = compile(text).expect_err("two mistakes");
    let places = error.messages().iter().filter_map(|message| message.place.as_ref());
    assert_eq!(Vec::from_iter(places.map(|place| &text[place.range.clone()])), ["1.5", "nothing"]);
    assert_eq!(error.messages()[1].text, "unknown name `nothing`");
}

#[test]
fn the_limits_are_hlsls() {
    for (open, close) in [("(", ")"), ("vec2(", ")"), ("int[](", ")"), ("int[", "](1)"), ("x ^^ !(", ")")] {
        refuses(&format!("vec4 F() {{ return {}; }}", nest(open, "x", close, 10_000)), "nested more than");
    }
    for (open, close) in [("{", "}"), ("while (bool b = true) ", ""), ("struct S {", "};")] {
        refuses(&format!("vec4 F() {{ {} }}", nest(open, ";", close, 10_000)), "nested more than");
    }
    refuses("vec4[20000] a;", "at most 65536 scalars");
    refuses(&format!("int a[60000]; vec4 F() {{ {} }}", "a == a;".repeat(100)), "too large");
}

#[test]
fn mangled_programs_are_compiled_or_refused() {
    mangle(include_str!("../../../../../fuzz/seeds/tour.glsl"), compile);
}
