//! Errors say where and why, in HLSL's words.

use crate::harness::error;

#[track_caller]
fn says(text: &str, expected: &str) {
    assert_eq!(error(text), expected.trim_start_matches('\n'));
}

#[test]
fn one_run_reports_each_fault_once_with_a_suggestion() {
    says(
        "float4 F() {\n    vec3 tone = 1;\n    float gain = smoothstpe(0, 1, tone.x);\n    return gain * uTmie;\n}\n\
         float G(Fragment f) { return f.vu; }",
        "
error: unknown type `vec3`
  --> hook.hlsl:2:5
  |
2 |     vec3 tone = 1;
  |     ^^^^
  |
  = help: `vec3` is GLSL; in HLSL, write `float3`

error: unknown function `smoothstpe`
  --> hook.hlsl:3:18
  |
3 |     float gain = smoothstpe(0, 1, tone.x);
  |                  ^^^^^^^^^^
  |
  = help: did you mean `smoothstep`?

error: `Fragment` has no field `vu`
  --> hook.hlsl:6:32
  |
6 | float G(Fragment f) { return f.vu; }
  |                                ^^
  |
  = its fields are: uv",
    );
}

#[test]
fn the_parser_carries_on_after_an_error() {
    says(
        "float4 F() {\n    float a = 1\n    float b = (a + ;\n    return a;\n}",
        "
error: expected `;` after this
  --> hook.hlsl:2:15
  |
2 |     float a = 1
  |               ^

error: expected an expression, found `;`
  --> hook.hlsl:3:20
  |
3 |     float b = (a + ;
  |                    ^",
    );
}

#[test]
fn an_error_in_a_macro_shows_its_use_and_its_body() {
    says(
        "#include \"wrong.hlsli\"\nfloat4 F() { return HALVE(1); }",
        "
error: unknown name `tow`
  --> hook.hlsl:2:21
  |
2 | float4 F() { return HALVE(1); }
  |                     ^^^^^^^^
  |
  --> wrong.hlsli:1:25
  |
1 | #define HALVE(x) ((x) / tow)
  |                         --- in this macro
  |
  = help: did you mean `two`?",
    );
}

#[test]
fn a_call_that_fits_nothing_lists_the_overloads() {
    says(
        "float A(float3 v); float A(float2 a, out int b);\nfloat4 F() { return A(float2(1, 2)); }",
        "
error: no overload of `A` takes `(float2)`
  --> hook.hlsl:2:21
  |
2 | float4 F() { return A(float2(1, 2)); }
  |                     ^^^^^^^^^^^^^^^
  |
  = there is `float A(float3)`
  = there is `float A(float2, out int)`",
    );
}

#[test]
fn what_is_not_supported_is_named_where_it_is_reached() {
    says(
        "StructuredBuffer<float4> items;\nfloat4 F() { return items[0]; }",
        "
error: `StructuredBuffer` is not supported
  --> hook.hlsl:2:21
  |
2 | float4 F() { return items[0]; }
  |                     ^^^^^",
    );
}

#[test]
fn each_fault_has_its_own_words() {
    let faults = [
        ("float3 v = float2(1, 2);", "cannot convert `float2` to `float3`"),
        ("float3 v = float3(1);", "`float3` has 3 components, but this gives 1"),
        ("float a[2] = { 1, 2, 3 };", "`float[2]` has 2 components, but this gives 3"),
        ("float a[2]; a[-1] = 0;", "index -1 is out of range for `float[2]`"),
        ("int n = 2; float a[n];", "this must be a constant"),
        ("float2 v; v.xx = 1;", "cannot assign to this: the swizzle names a component twice"),
        ("float2 v; v.xg;", "`float2` has no swizzle `xg`"),
        ("const int n = 1; n++;", "cannot assign to `n`: it is `const`"),
        ("uTime << 1;", "cannot apply `<<` to `float` and `int`"),
        ("(float3x3)1 * (float3)1;", "cannot apply `*` to `float3x3` and `float3`"),
        ("if (float2(1, 2) > 0) {}", "a condition must be a scalar, not `bool2`"),
        ("switch (1) { case 1: case 2 - 1: break; }", "this label is repeated"),
        ("switch (1) { default: continue; }", "`continue` must be inside a loop"),
        ("float s; sincos(1, s, 2);", "an `out` argument must be a variable that can be assigned to"),
        ("atan(1, 2);", "`atan` takes 1 argument, but 2 are given"),
        ("int a, a;", "`a` is already defined"),
        ("return;", "this function must return a `float4`"),
        ("F();", "`F` is recursive, which HLSL does not allow"),
        ("Later();", "unknown function `Later`"),
        ("Declared();", "`Declared` is declared, but never defined"),
        ("WaveActiveSum(1);", "the intrinsic `WaveActiveSum` is not supported"),
        ("1 × 2;", "unexpected character '×' (U+00D7)"),
        ("09;", "`09` is not a number that HLSL can hold"),
        ("\n#else\n", "`#else` has no `#if` before it"),
        ("\n#include \"absent.hlsli\"\n", "cannot read `absent.hlsli`: entity not found"),
    ];
    for (statement, cause) in faults {
        let message = error(&format!("void Declared(); float4 F() {{ {statement} return 0; }} void Later() {{}}"));
        assert_eq!(message.lines().next(), Some(&*format!("error: {cause}")), "for {statement}");
    }
}

#[test]
fn likely_mistakes_are_warned_of_and_still_compile() {
    let warnings = |body: &str| crate::harness::compile(&format!("float4 F() {{\n{body} }}")).unwrap().warnings;
    let mistakes = [
        ("if (Hidden(1) > 2) return 1;", "without a `return`"),
        ("float3 c = (1, 0.5, 0.2); return c.x;", "only the last"),
        ("float2 c = float3(1, 2, 3); return c.x;", "`float3` is cut down to a `float2`"),
    ];
    for (body, words) in mistakes {
        assert!(matches!(&warnings(body)[..], [only] if only.contains(words) && only.contains(".hlsl:")), "{body}");
    }
    let sound =
        "int i, j; for (i = 0, j = 0; i < 2; i++, j++) {} if (j > 1) { return 1; } else return (float)float2(1, 2);";
    assert_eq!(warnings(sound), [""; 0]);
}

#[test]
fn code_for_unity_and_direct3d_9_is_told_what_to_change() {
    let cases = [
        ("Shader \"A\" { SubShader { } }", "ShaderLab"),
        ("SamplerState s; float4 F() { return tex2D(s, 0); }", "declare a `sampler2D`"),
    ];
    for (text, words) in cases {
        assert!(crate::harness::error(text).contains(words), "{text}");
    }
}
