//! The preprocessor is C's.

use crate::harness::gives;

#[track_caller]
fn expands(directives: &str, four_values: &str, expected: [f32; 4]) {
    gives(&format!("{directives}\nfloat4 F() {{ return float4({four_values}); }}"), expected);
}

#[test]
fn a_macro_is_never_expanded_inside_itself() {
    expands(
        "static const int a = 1, b = 10;\n#define a (b + 1)\n#define b (a * 2)\n#define ID(x) x\n#define CALL ID",
        "a, b, ID(ID(a)), CALL(5)",
        [3.0, 22.0, 3.0, 5.0],
    );
}

#[test]
fn pasting_takes_its_sides_as_written() {
    expands(
        "#define N 2\n#define GLUE(a, b) a ## b\n#define LATE(a, b) GLUE(a, b)\n#define THREE(a, b, c) a##b##c
         static const int xN = 1, x2 = 2;",
        "GLUE(x, N), LATE(x, N), THREE(3, , 4), 5 + THREE(, , 6)",
        [1.0, 2.0, 34.0, 11.0],
    );
}

#[test]
fn variadic_macros_take_the_rest() {
    expands(
        "#define APPLY(f, ...) f(__VA_ARGS__)\n#define VEC(n, first, rest...) float##n(first, ## rest)",
        "APPLY(clamp, (1, 9), 2, 3), VEC(1, 4), VEC(2, 5, 6)",
        [3.0, 4.0, 5.0, 6.0],
    );
}

#[test]
fn conditions_are_64_bit_arithmetic() {
    expands(
        "#define HAS_V defined(V)
         #if HAS_V && 1 << 40 > 0 && -1 > 0u && (1 || 1 / 0) && !UNKNOWN && __HLSL_VERSION == 2021
         #  define A 1
         #elif 1 / 0
         #else
         it's not \"HLSL
         #endif",
        "A, __LINE__, max(1,\n#ifdef A\n 3\n#else\n 4\n#endif\n), 0",
        [1.0, 9.0, 3.0, 0.0],
    );
}

#[test]
fn includes_are_found_from_the_including_file_and_read_once() {
    expands(
        "#include \"lib/outer.hlsli\"\n#define NAME \"lib/once.hlsli\"\n#include NAME\n#include <./lib/once.hlsli>",
        "Once(), OUTER, 0, 0",
        [1.0, 2.0, 0.0, 0.0],
    );
}

#[test]
fn lines_continue_and_comments_are_space() {
    expands(
        "#define A 1 + \\\r\n 2 /* over\n lines */ + 3 // and \\\n not this",
        "A, 2/**/+1, 0, 0",
        [6.0, 3.0, 0.0, 0.0],
    );
}
