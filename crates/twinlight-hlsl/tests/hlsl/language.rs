//! Types, operators, statements and declarations mean what they mean in HLSL.

use crate::harness::{are, body_gives, gives};

#[test]
fn integers_wrap_and_cut_toward_zero() {
    are("V(-7) / V(2), V(-7) % V(2), V(7) % V(-2), V(0x7fffffff) + V(1) < 0", [-3.0, -1.0, 1.0, 1.0]);
    are("V(1) << V(33), V(-8) >> V(1), V(0xf0000000u) >> V(28), V(-1) < V(1u)", [2.0, -4.0, 15.0, 0.0]);
    are("~V(5), V(6) ^ V(3), -V(1u) == 0xffffffff, V(true) + V(true)", [-6.0, 5.0, 1.0, 2.0]);
}

#[test]
fn division_that_has_no_result_gives_the_same_one_everywhere() {
    are("V(7) / V(0), V(7) % V(0), V(7u) / 0, V(-2147483647 - 1) / V(-1) < 0", [7.0, 0.0, 7.0, 1.0]);
    are("int2(8, 9) / int2(V(2), 0), 1 / V(0.0), isnan(V(0.0) / 0)", [4.0, 9.0, f32::INFINITY, 1.0]);
}

#[test]
fn floats_saturate_as_they_become_integers() {
    are("(int)V(-2.7), (uint)V(-5.0), (int)V(3e10), (bool)V(0.25)", [-2.0, 0.0, 2_147_483_520.0, 1.0]);
}

#[test]
fn a_literal_takes_the_signedness_of_the_other_operand() {
    are(
        "((int)V(1) * 0x80000000) >> 31, (V(1u) * 0x80000000) >> 31, 0x80000000 >> 31, -2147483648 < 0",
        [-1.0, 1.0, 1.0, 1.0],
    );
    are("1 << 31 > 0.0, 4294967296 / V(1073741824.0), 010 + 0b11 + 'a', .5e1f + 1.h", [1.0, 4.0, 108.0, 6.0]);
}

#[test]
fn scalars_spread_and_longer_values_are_cut() {
    body_gives(
        "float3 a = V(2); float2 b = V(float4(5, 6, 7, 8)); float c = b; return float4(a.z, b, c);",
        [2.0, 5.0, 6.0, 5.0],
    );
    are("V(float3(1, 2, 3)) * V(int2(2, 3)), (float2)V(float2x2(4, 5, 6, 7))._m10_m11", [2.0, 6.0, 6.0, 7.0]);
    are("(float2x2)V(float3x3(1, 2, 3, 4, 5, 6, 7, 8, 9))", [1.0, 2.0, 4.0, 5.0]);
}

#[test]
fn matrices_of_any_shape_and_kind_work_on_each_element() {
    are("V(int2x2(1, 2, 3, 4)) * V(int2x2(2, 2, 3, 3)) / 2", [1.0, 2.0, 4.0, 6.0]);
    are("-V(float4x1(1, 2, 3, 4)) + 1", [0.0, -1.0, -2.0, -3.0]);
    are("V(float1x4(1, 5, 2, 6)) > 3 ? V(float1x4(1, 2, 3, 4)) : 0", [0.0, 2.0, 0.0, 4.0]);
    body_gives("bool2x2 m = V(false); m[V(1)][V(0)] = 3; m._12 = true; return (float4)m;", [0.0, 1.0, 1.0, 0.0]);
}

#[test]
fn swizzles_can_be_written_through() {
    body_gives(
        "float4 v = V(float4(1, 2, 3, 4)); v.wzx.yx = v.xy; v.g *= 5; v[V(0)]--; return v;",
        [0.0, 10.0, 1.0, 2.0],
    );
    body_gives("float2x2 m = V(0); m._m10_m01 = float2(1, 2); m[1].y += 3; return (float4)m;", [0.0, 2.0, 1.0, 3.0]);
}

#[test]
fn an_index_that_is_out_of_range_reads_the_last_element() {
    body_gives(
        "static const int table[][2] = { 1, 2, 3, 4 }; float a[3] = { 5, 6, 7 }; int far = 9, before = -1;
         return float4(table[far][0], table[0][far], a[before], float2(8, 9)[far]);",
        [3.0, 2.0, 7.0, 9.0],
    );
}

#[test]
fn scalar_conditions_skip_a_side_and_vector_conditions_do_not() {
    body_gives(
        "int a = 0, b = 0, c = 0, d = 0; V(false) && ++a; V(false) || ++b; V(true) ? c++ : (c = 9);
         V(bool2(true, true)) ? d++ : d++; return float4(a, b, c, d);",
        [0.0, 1.0, 1.0, 2.0],
    );
}

#[test]
fn arguments_are_read_in_order_and_outputs_are_copied_back() {
    gives(
        "static int n = 1; int Bump() { return n *= 2; }
         void Swap(inout float2 v, out int whole, float scale = 2.5) { v = v.yx; whole = scale; }
         float4 F() { float3 v = float3(n, Bump(), n); float w; Swap(v.xz, w); return float4(v, w); }",
        [2.0, 2.0, 1.0, 2.0],
    );
}

#[test]
fn cases_fall_through_and_continue_leaves_the_switch() {
    gives(
        "int Walk(int from) { int sum = 0;
             for (int i = 0; i < 2; i++) {
                 switch (from) { case 0: sum += 1; default: sum += 10; if (from == 7) break; case 2: continue; case 3:; }
                 sum += 100;
             }
             return sum; }
         float4 F() { return float4(Walk(V(0)), Walk(V(7)), Walk(V(2)), Walk(V(3))); }",
        [22.0, 220.0, 0.0, 200.0],
    );
}

#[test]
fn a_long_else_if_chain_takes_one_branch() {
    let arms: String = (0..300).map(|limit| format!("if (x <= {limit}) r += {limit}; else ")).collect();
    let text = format!("int Find(int x) {{ int r = 0; {arms} r = -1; return r; }}");
    gives(
        &format!("{text} float4 F() {{ return float4(Find(0), Find(8), Find(299), Find(300)); }}"),
        [0.0, 8.0, 299.0, -1.0],
    );
}

#[test]
fn loops_test_and_step_where_c_does() {
    body_gives(
        "int a = 0, b = V(3), c = 0, i = 9; do { if (++a < 3) continue; } while (a < 4); while (b--) c += 2;
         for (int i = 0; ; i++) if (i == 2) break; return float4(a, b, c, i);",
        [4.0, -1.0, 6.0, 9.0],
    );
}

#[test]
fn a_discarded_pixel_leaves_the_loop_that_it_discarded_in() {
    body_gives("for (int i = 0; ; i++) clip(V(3) - i); return 1;", [-1.0; 4]);
    body_gives("while (V(true)) discard; return ddx(uTime);", [-1.0; 4]);
    body_gives("clip(V(float2(0, 1))); return 1;", [1.0; 4]);
}

#[test]
fn overloads_rank_conversions() {
    gives(
        "int K(half x) { return 1; } int K(float x) { return 2; } int K(uint x) { return 3; } int K(float3 x) { return 4; }
         float4 F() { return float4(K(V(1.0h)), K(V(1.0)), K(V(1)), K(V(int4(1, 2, 3, 4)))); }",
        [1.0, 2.0, 3.0, 4.0],
    );
    gives(
        "float saturate(float x) { return 9; }
         float4 F() { float step = step(1, 2); return float4(saturate(V(0.5)), saturate(V(float2(2, -2))), step); }",
        [9.0, 1.0, 0.0, 1.0],
    );
}

#[test]
fn structs_have_methods_operators_and_bases() {
    gives(
        "struct Counter { int n; int Next() { return ++n; } int Plus(int more) { return n += more; } static const int Start = 10; };
         struct Pair : Counter { float w[2];
             float operator[](int i) { return w[i]; }
             Pair operator*(float k) { Pair p = this; p.n *= k; return p; }
             float operator()(float x); };
         float Pair::operator()(float x) { return x + Next(); }
         void Reset(inout Counter c) { c.n = Counter::Start; }
         float4 F() { Pair p = { 1, V(2), 3 }; p.Plus(p.Next()); int n = p.n; Reset(p); return float4(n, p[1], (p * 2).n, p(0.5)); }",
        [4.0, 3.0, 20.0, 11.5],
    );
}

#[test]
fn a_cast_fills_or_flattens_an_aggregate() {
    gives(
        "struct Empty {}; struct S { int a; Empty e; float2 b[1]; bool c; };
         float4 F() { S s = (S)V(2.5); float flat[4] = (float[4])s; return (float4)flat; }",
        [2.0, 2.5, 2.5, 1.0],
    );
}

#[test]
fn bit_fields_keep_their_width() {
    gives(
        "struct Bits { uint low : 3; int signed_ : 4; };
         float4 F() { const Bits a = { V(9), V(15) }; Bits b = a; b.low += 7; b.signed_ = 8; return float4(a.low, a.signed_, b.low, b.signed_); }",
        [1.0, -1.0, 0.0, -8.0],
    );
}

#[test]
fn templates_deduce_default_and_specialise() {
    gives(
        "namespace lib {
             template <typename T, int N = 2> struct Row { T items[N]; T Last() { return items[N - 1]; } };
             template <int N> struct Row<bool, N> { int Last() { return -N; } };
             template <typename T, int N> T Scaled(Row<T, N> row, T by) { return row.Last() * by; }
             template <typename T> using Triple = Row<T, 3>;
         }
         template <int N> int Factorial() { return N * Factorial<N - 1>(); }
         template <> int Factorial<0>() { return 1; }
         float4 F() { lib::Triple<int> a = { 1, 2, 3 }; lib::Row<bool> b; lib::Row<vector<float, 2>> c = { 1, 2, 3, 4 };
             return float4(Scaled(a, V(2.5)), b.Last(), c.Last().y, Factorial<4>()); }",
        [6.0, -2.0, 4.0, 24.0],
    );
}

#[test]
fn namespaces_enums_and_aliases_name_things() {
    gives(
        "static const int x = 1; namespace a::b { static const int x = 2; enum Size { Small = x, Large }; }
         enum class Bit : uint { Top = 1u << 31 }; typedef float Two[2]; using namespace a;
         float2 Halves()[2] { float2 both[2] = { 1, 2, 3, 4 }; return both; }
         float4 F() { Two x = { ::x, b::Large }; return float4(x[0] + x[1], (uint)Bit::Top >> 31, Halves()[1].x, sizeof(Two)); }",
        [4.0, 1.0, 3.0, 8.0],
    );
}

#[test]
fn a_static_local_is_initialised_once() {
    gives(
        "float First(float x) { static float first = x; static int calls; return first + calls++; }
         static const float Late = First(uTime);
         float4 F() { return float4(Late, First(50), First(60), 0); }",
        [2.0, 3.0, 4.0, 0.0],
    );
}

#[test]
fn uniforms_of_any_type_have_their_defaults() {
    gives(
        "const float Pi = 3; float Tau = 2 * Pi; struct Lamp { bool on; int2x2 m; };
         cbuffer Block { Lamp lamps[2] = { 0, 1, 2, 3, 4, 1, 5, 6, 7, 8 }; }
         float Twice(float x) { return 2 * x; } const float Computed = Twice(Tau);
         float4 F() { return float4(Tau, lamps[V(1)].on, lamps[V(1)].m[V(1)][V(0)], Computed); }",
        [6.0, 1.0, 7.0, 12.0],
    );
}

#[test]
fn a_library_may_hold_what_cannot_run_here() {
    gives(
        "RWTexture2D<float4> target; TextureCube sky; SamplerState plain; groupshared float cache[8]; Texture2D table[];
         struct Bundle { Texture2D image; SamplerState state; };
         float4 Read(Bundle b) { return b.image.Sample(b.state, 0); }
         float4 Sky(float3 v) { return sky.Sample(plain, v) + WaveActiveSum(v.x); }
         [numthreads(8, 8, 1)] void Compute(uint2 at : SV_DispatchThreadID) { uint64_t big = 1; target[at] = Sky(big); }
         technique Old { pass { PixelShader = compile ps_2_0 Read(); } }
         float4 F() { return 1; }",
        [1.0; 4],
    );
}

#[test]
fn a_long_table_is_read_from_the_uniform_block_and_cannot_be_set() {
    let numbers = Vec::from_iter((0..64).map(|index| (index * 3).to_string())).join(", ");
    let text = format!(
        "float uFirst = 7; static const int table[64] = {{ {numbers} }}; float uLast = 9;
        float4 F() {{ return float4(table[(int)V(5)], table[(int)V(63)], uFirst, uLast); }}"
    );
    gives(&text, [15.0, 189.0, 7.0, 9.0]);
    let user = crate::harness::compile(&format!("#define V Hidden\n{text}")).unwrap().user;
    assert_eq!((user.uniforms.len(), user.uniform_defaults.len()), (2, 4 * 66));
}

#[test]
fn an_array_may_be_longer_than_a_wgsl_constructor() {
    let numbers = (0..2100).map(|number| number.to_string()).collect::<Vec<_>>().join(", ");
    let expected = [0.0, 255.0, 256.0, 2099.0];
    let read = "return float4(t[V(0)], t[V(255)], t[V(256)], t[V(2099)]);";
    gives(&format!("static const float t[] = {{ {numbers} }}; float4 F() {{ {read} }}"), expected);
    gives(&format!("float4 F() {{ float t[] = {{ {numbers} }}; t[0] = V(0); {read} }}"), expected);
    gives(&format!("float u[] = {{ {numbers} }}; float4 F() {{ float t[2100] = u; {read} }}"), expected);
    gives(
        &format!(
            "struct S {{ int t[2100]; float4 G() {{ {read} }} }}; static S s = {{ {numbers} }}; float4 F() {{ return s.G(); }}"
        ),
        expected,
    );
}

#[test]
fn a_plain_sampler_is_direct3d_9s_for_tex2d_and_direct3d_10s_for_a_texture() {
    let at = "float4(V(1), 2, 0, 0)";
    let cases = [
        format!("sampler s : register(s0); float4 F() {{ return tex2Dlod(s, {at}); }}"),
        format!("sampler s; float4 G(sampler t) {{ return tex2Dlod(t, {at}); }} float4 F() {{ return G(s); }}"),
        format!(
            "uniform extern texture T < string file = \"t.png\"; >; texture2D U {{ Width = 4; }};
             sampler s = sampler_state {{ Texture = <T>; MinFilter = Point; }};
             float4 F() {{ return tex2Dlod(s, {at}); }}"
        ),
        format!("Texture2D t; sampler s; float4 F() {{ return t.SampleLevel(s, {at}.xy, 0); }}"),
        format!(
            "Texture2D t; sampler s; float4 Old(sampler o) {{ return tex2D(o, 0); }}
             float4 New(sampler n) {{ return t.SampleLevel(n, {at}.xy, 0); }} float4 F() {{ return New(s); }}"
        ),
    ];
    for text in cases {
        gives(&text, [1.0, 2.0, 0.0, 1.0]);
    }
}
