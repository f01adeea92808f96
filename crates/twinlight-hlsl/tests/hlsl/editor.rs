//! The analysis for editors. In each text, `$` marks the cursor.

use std::path::Path;

use twinlight_hlsl::Dialect::{self, Glsl, Hlsl};
use twinlight_hlsl::editor::{Analysis, SymbolKind};
use twinlight_hlsl::{Request, Source};

const PRELUDE: &str = "
#define PRIVATE 1
struct Fragment {
    float2 uv; // across the surface
    float3 normal;
};
[[vk::binding(0, 0)]] cbuffer Frame {
    // Seconds since
    // the start.
    float uTime;
    float4 uLights[4];
};
/* The object's image. */
[[vk::binding(1, 0)]] Texture2D uTexture;
static float3 uParams;
namespace engine { float Secret(); }
float3 LightAt(float3 position, float3 normal) { float inner; return inner; }";

fn analyse(dialect: Dialect, marked: &str) -> (Analysis, usize) {
    let read_include = |path: &Path| match path.to_str() {
        Some("dir/lib/noise.h") => Ok("#include \"noise.h\"\n#include \"hash.h\"\nfloat Noise(float x);".into()),
        Some("dir/lib/hash.h") => Ok("#define SEED 7\nfloat Hash(float x) { return x; }".into()),
        _ => Err(std::io::ErrorKind::NotFound.into()),
    };
    let analysis = Analysis::new(&Request {
        prelude: &[Source::new("api.hlsl", PRELUDE)],
        dialect,
        user_common: &[Source::new("dir/Common", "float Shared;")],
        user: Some(&Source::new("dir/user", &marked.replace('$', ""))),
        read_include: &read_include,
        ..Request::default()
    });
    (analysis, marked.find('$').unwrap_or(0))
}

fn offered(dialect: Dialect, marked: &str) -> Vec<String> {
    let (analysis, offset) = analyse(dialect, marked);
    analysis.completions(offset).symbols.into_iter().map(|symbol| symbol.name).collect()
}

#[track_caller]
fn offers(dialect: Dialect, marked: &str, present: &str, absent: &str) {
    let names = offered(dialect, marked);
    for (list, is_expected) in [(present, true), (absent, false)] {
        for name in list.split_whitespace() {
            assert_eq!(names.iter().any(|other| other == name), is_expected, "`{name}` in\n{marked}");
        }
    }
}

fn hovered(dialect: Dialect, marked: &str) -> (String, String) {
    let (analysis, offset) = analyse(dialect, marked);
    let symbol = analysis.hover(offset).expect(marked).symbols.swap_remove(0);
    (symbol.detail, symbol.help)
}

#[test]
fn each_dialect_offers_its_own_words_and_the_hosts_names() {
    let host = "uTime uTexture LightAt Fragment Shared return printf";
    offers(
        Hlsl,
        "$",
        &format!("{host} lerp float3 cbuffer"),
        "mix vec3 engine Secret PRIVATE inner uv position __kill",
    );
    offers(Glsl, "$", &format!("{host} mix vec3 texelFetch GL_ES"), "lerp float3 cbuffer");
}

#[test]
fn only_names_in_scope_are_offered() {
    let text = "#define STEPS 9\nconst float a = f(1, z), b[2] = { 1, y }, c; struct S { int field; } s;
        float Other(float old) { float gone; return gone; }
        void Main(in float p, out float q[2]) { for (int i = 0, j = 1; i < j; i++) { int done; }
            for (int k = 0; k < 3; k++) if (p > 0) p = 1; else { float u, v; $ float later; } } float After;";
    for dialect in [Hlsl, Glsl] {
        offers(dialect, text, "STEPS a b c S s Other Main p q k u v", "z y field old gone i j done later After");
    }
    offers(
        Hlsl,
        "cbuffer B : register(b0) { float inside; }; enum E { One, Two = 2 }; typedef float T; $",
        "inside One Two T E",
        "B",
    );
}

#[test]
fn unfinished_code_above_does_not_spoil_what_follows() {
    let text = "void A() { float lost = sin(1.\n if (lost > \n void B(int n) { foo\n float x = 1.\n float y; $ /* open";
    offers(Glsl, text, "A B n x y", "lost foo");
}

#[test]
fn what_is_typed_filters_and_ranks() {
    let (analysis, offset) = analyse(Hlsl, "float outside, stepped; void F(float Steps) { ste$pX");
    let completions = analysis.completions(offset);
    assert_eq!(completions.replaces, offset - 3..offset + 2);
    assert_eq!(
        Vec::from_iter(completions.symbols.iter().map(|symbol| &*symbol.name)),
        ["Steps", "step", "stepped", "smoothstep"]
    );
    assert_eq!(offered(Hlsl, "#ifn$"), ["ifndef"]);
    for nothing in ["// a $", "/* a$ */", "float a = 1.$", "float a = 1$", "printf(\"a $", "float zebra$", "unknown.$"]
    {
        assert_eq!(offered(Hlsl, nothing), [""; 0], "{nothing}");
    }
}

#[test]
fn a_dot_offers_the_members_of_what_precedes_it() {
    let hlsl = "struct Base { int id; }; struct Hit : Base { float3 at[2]; float Far() { return 1; } };
        typedef Hit Same; Same Trace(); namespace paint { float4 red; } float4 Shade(Fragment f) { ";
    let cases = [
        ("f.", "uv normal", "x"),
        ("f.uv.", "x y xy r rg", "z xyz s"),
        ("Trace().", "at Far id", "uv"),
        ("Trace().at[f.uv.x].", "xyz", "w"),
        ("uLights[0].yz.", "xy", "z"),
        ("uTexture.", "Sample GetDimensions", "x"),
        ("uTexture.Sample(s, f.uv).", "rgba", ""),
        ("(2 * normalize(f.normal) + uTime).", "xyz", "w"),
        ("paint::", "red", "uTime"),
        ("paint::red.", "w", ""),
    ];
    for (expression, present, absent) in cases {
        offers(Hlsl, &format!("{hlsl}{expression}$"), present, absent);
    }
    let glsl =
        "#define R uParams.xy\n#define LOOP LOOP\n#define V vec3\nvoid F(mat3 m, vec2[3] list, V v) { vec2\nlate; ";
    let cases = [
        ("R.", "st length", "p"),
        ("m[0].", "stp", "q"),
        ("v.", "z", "w"),
        ("late.", "y", "z"),
        ("list.", "length", "x"),
        ("texture(s, R).", "a", ""),
        ("LOOP.", "", "x"),
    ];
    for (expression, present, absent) in cases {
        offers(Glsl, &format!("{glsl}{expression}$"), present, absent);
    }
}

#[test]
fn hover_gives_the_declaration_and_its_comment() {
    let cases = [
        (Hlsl, "uTi$me", "float uTime", "Seconds since\nthe start."),
        (Hlsl, "$uTexture", "Texture2D uTexture", "The object's image."),
        (Glsl, "uParams$", "vec3 uParams", ""),
        (Glsl, "void F(Fragment f) { f.u$v", "vec2 uv", "across the surface"),
        (Glsl, "void F(vec4 uTime) { uTime.zy$x", "vec3 zyx", ""),
        (Glsl, "// About F.\nvoid F(inout  vec4 uTime) { $uTime", "inout vec4 uTime", ""),
        (Glsl, "// Squares.\n#define SQ(x) ((x) * (x))\nS$Q", "#define SQ(x) ((x) * (x))", "Squares."),
        (Glsl, "const vec2 a, b$[2];", "const vec2 b[2]", ""),
        (Glsl, "cla$mp", "clamp(genType x, genType|float low, genType|float high)", ""),
    ];
    for (dialect, text, detail, help) in cases {
        assert_eq!(hovered(dialect, text), (detail.to_owned(), help.to_owned()), "{text}");
    }
    for nothing in ["// uTime$", "retu$rn", "nobody$", "1 +$ 2"] {
        let (analysis, offset) = analyse(Hlsl, nothing);
        assert_eq!(analysis.hover(offset), None, "{nothing}");
    }
}

#[test]
fn signature_help_follows_the_open_call() {
    let cases = [
        (Hlsl, "LightAt(max(1, 2), $", "float3 normal"),
        (Hlsl, "LightAt(1, lerp(a[0, 1], (2 + $", "y"),
        (Hlsl, "LightAt(float3(1, 2, $", "float3 position"),
        (Hlsl, "uTexture.SampleLevel(s, uv, $)", "float level"),
        (Glsl, "texture(s, uv, $", "float bias"),
        (Glsl, "struct Ray { vec3 a, b; }; void F() { Ray(vec3(0), $", "vec3 b"),
        (Glsl, "#define MIX(a, b) a\nMIX(1, x$", "b"),
        (Glsl, "void G(int a) {} void G(int a, out int b[2]) {} void F() { G(1,$", "out int b[2]"),
    ];
    for (dialect, text, parameter) in cases {
        let (analysis, offset) = analyse(dialect, text);
        let help = analysis.signature_help(offset).expect(text);
        let overload = &help.overloads[help.active_overload];
        assert_eq!(&overload.detail[overload.parameters()[help.active_parameter].clone()], parameter, "{text}");
    }
    for nothing in ["LightAt(1, 2)$", "LightAt(1; if ($"] {
        let (analysis, offset) = analyse(Hlsl, nothing);
        assert_eq!(analysis.signature_help(offset), None, "{nothing}");
    }
}

#[test]
fn definitions_are_found_through_scopes_prototypes_and_includes() {
    let cases = [
        ("float x; void F(int x) { { bool x; } x$ = 1; }", "dir/user", "x) {"),
        ("void G(); void F() { G$(); } void G() { }", "dir/user", "G() { }"),
        (
            "void G(int a) {} void G(int a, int b) {} void G() {} void F() { G$(max(1, 2), 3); }",
            "dir/user",
            "G(int a, int b)",
        ),
        ("struct A { int n; }; struct B { float n; } b; void F() { b.n$", "dir/user", "n; } b"),
        ("#include \"lib/noise.h\"\nHash$(1)", "dir/lib/hash.h", "Hash("),
        ("#include \"lib/noise.h\"\n$SEED", "dir/lib/hash.h", "SEED 7"),
        ("#include \"lib/no$ise.h\"", "dir/lib/noise.h", "#include"),
        ("Shared$", "dir/Common", "Shared"),
    ];
    for (text, path, there) in cases {
        let (analysis, offset) = analyse(Glsl, text);
        let location = analysis.definition(offset).expect(text);
        assert_eq!(location.source.path, Path::new(path), "{text}");
        assert!(location.source.text[location.range.start..].starts_with(there), "{text}");
    }
}

#[test]
fn every_truncation_of_a_program_is_analysed() {
    let tours = [
        (Hlsl, include_str!("../../../../fuzz/seeds/tour.hlsl")),
        (Glsl, include_str!("../../../../fuzz/seeds/tour.glsl")),
    ];
    for (dialect, tour) in tours {
        let mut field_count = 0;
        for (end, _) in tour.match_indices(['.', '(', '{', '[', ',']) {
            let (analysis, _) = analyse(dialect, &format!("{}é", &tour[..=end]));
            let symbols = analysis.completions(end + 2).symbols;
            field_count += symbols.iter().filter(|symbol| symbol.kind == SymbolKind::Field).count();
            let _ = (analysis.signature_help(end + 1), analysis.definition(end), analysis.hover(usize::MAX));
        }
        assert!(field_count > 20, "only {field_count} fields were offered in {dialect}");
    }
}

#[test]
fn nothing_is_offered_for_the_name_of_a_new_macro() {
    assert_eq!(offered(Glsl, "#define T$"), Vec::<String>::new());
    offers(Glsl, "#define T ta$", "tan", "");
}
