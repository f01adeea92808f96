//! No input takes the compiler's stack, memory or patience.

use twinlight_hlsl::{Compiled, Diagnostics};

use crate::harness::{are, body_gives, check_output, compile, error};

#[track_caller]
fn refuses(text: &str, cause: &str) {
    let message = error(text);
    let first_line = message.lines().next().unwrap_or_default();
    assert!(first_line.contains(cause), "`{first_line}` does not say `{cause}`");
}

pub fn nest(open: &str, inner: &str, close: &str, depth: usize) -> String {
    [&open.repeat(depth), inner, &close.repeat(depth)].concat()
}

#[test]
fn deep_nesting_is_refused() {
    let expressions = [
        ("(", ")"),
        ("-", ""),
        ("abs(", ")"),
        ("(int)", ""),
        ("1 ? 2 : ", ""),
        ("", ".x"),
        ("x = ", ""),
        ("vector<", ">"),
    ];
    for (open, close) in expressions {
        let open = open.replace('-', "- ");
        refuses(&format!("float4 F() {{ int x; return {}; }}", nest(&open, "x", close, 10_000)), "nested more than");
    }
    for (open, close) in [("{", "}"), ("if (uTime) ", ""), ("for (;;) ", ""), ("struct S {", "};")] {
        refuses(&format!("float4 F() {{ {} }}", nest(open, ";", close, 10_000)), "nested more than");
    }
    refuses(&nest("namespace a {", "", "}", 10_000), "nested more than");
    refuses(&format!("float a{};", "[1]".repeat(100)), "nested more than");
    refuses(&format!("#define A(x) x\n{}", nest("A(", "1", ")", 500)), "nested more than");
    refuses(&format!("#if {}\n#endif", nest("(", "1", ")", 10_000)), "nested more than");
}

#[test]
fn nesting_within_the_limits_still_makes_wgsl() {
    are(&format!("{}, 0, 0, 0", nest("abs(", "uTime", ")", 110)), [2.0, 0.0, 0.0, 0.0]);
    body_gives(&format!("{} return 0;", nest("if (uTime) {", "return 1;", "}", 30)), [1.0; 4]);
    are(&format!("uTime{}, 0, 0, 0", " + 1".repeat(5000)), [5002.0, 0.0, 0.0, 0.0]);
}

#[test]
fn endless_expansion_is_refused() {
    let doublings: String = (0..40).map(|level| format!("#define M{} M{level} M{level}\n", level + 1)).collect();
    refuses(&format!("{doublings}M40"), "expand to more than");
    refuses("#include \"itself.hlsli\"", "includes are nested");
    refuses("template <int N> int A() { return A<N + 1>(); } float4 F() { return A<0>(); }", "instances");
    refuses("template <int N> struct S { S<N + 1> next; }; static S<0> s;", "nested more than");
    refuses("int A(int x = A()); float4 F() { return A(); }", "nested more than");
}

#[test]
fn huge_data_is_refused() {
    refuses("static float a[300][300];", "at most 65536 scalars");
    refuses("float4 a[5000];", "more than 4096 vectors");
    refuses(&format!("typedef int Big[60000]; float4 F() {{ {} return 0; }}", "(Big)0;".repeat(100)), "too large");
}

#[test]
fn mangled_programs_are_compiled_or_refused_in_hlsls_words() {
    mangle(include_str!("../../../../fuzz/seeds/tour.hlsl"), compile);
}

/// Swaps one word of a valid program for another, many times over.
pub fn mangle(program: &str, compile: fn(&str) -> Result<Compiled, Diagnostics>) {
    let pieces: Vec<_> = program.split_inclusive([' ', '(', ')', '.', ';', '\n']).collect();
    let mut random = fastrand::Rng::with_seed(7);
    let mut compiled_count = 0;
    for _ in 0..300 {
        let mut mangled = pieces.clone();
        mangled[random.usize(..pieces.len())] = pieces[random.usize(..pieces.len())];
        let text = mangled.concat();
        match compile(&text) {
            Ok(compiled) => {
                check_output(&compiled);
                compiled_count += 1;
            }
            Err(message) => assert!(!message.to_string().contains("internal"), "{message}\n{text}"),
        }
    }
    assert!(compiled_count > 20, "only {compiled_count} were valid");
}

#[test]
fn a_file_of_too_many_tokens_is_refused_and_its_long_line_is_not_quoted() {
    let message = error(&";".repeat(4_000_001));
    assert!(message.contains("more than 4000000 tokens") && message.contains(":1:4000001") && message.len() < 200);
}
