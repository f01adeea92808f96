//! Each intrinsic gives HLSL's result, folded or at run time.

use std::f32::consts::{E, FRAC_PI_2, FRAC_PI_4, PI};

use crate::harness::{are, body_gives, gives};

#[test]
fn rounding_and_remainders() {
    are("round(V(float2(2.5, -3.5))), trunc(V(-1.7)), frac(V(-1.25))", [2.0, -4.0, -1.0, 0.75]);
    are("floor(V(-0.5)), ceil(V(0.5)), fmod(V(-5.5), 2), sign(V(-3.0)) / 2", [-1.0, 1.0, -1.5, 0.0]);
    body_gives("float w, e; return float4(modf(V(-2.25), w), w, frexp(V(12.0), e), e);", [-0.25, -2.0, 0.75, 4.0]);
}

#[test]
fn powers_and_angles() {
    are("pow(V(-3), 2), pow(V(4), 1.5), rsqrt(V(16)), rcp(V(4))", [9.0, 8.0, 0.25, 0.25]);
    are("exp(V(1)), exp2(V(3)), log(V(1)) + log2(V(8)), log10(V(1000))", [E, 8.0, 3.0, 3.0]);
    are("asin(V(1)), acos(V(-1)), atan(V(1)), atan2(V(1), V(-1))", [FRAC_PI_2, PI, FRAC_PI_4, 3.0 * FRAC_PI_4]);
    are("cosh(V(1)) + sinh(V(1)), tanh(V(0)), tan(radians(V(45))), degrees(V(3.14159265))", [E, 0.0, 1.0, 180.0]);
    body_gives("float2 s, c; sincos(V(float2(0, 1.57079633)), s, c); return float4(s, c);", [0.0, 1.0, 1.0, 0.0]);
}

#[test]
fn ranges_and_blends() {
    are("clamp(V(5), 3, 1), saturate(V(7)), min(V(-1), 2u), max(V(1), 1.5)", [1.0, 1.0, 2.0, 1.5]);
    are("lerp(V(2), 4, 1.5), step(V(1), 1), smoothstep(1, 0, V(0.25)), mad(V(2), 3, 4)", [5.0, 1.0, 0.84375, 10.0]);
    are("abs(V(int2(-3, 3))), abs(V(3u)), ldexp(V(3), 2)", [3.0, 3.0, 3.0, 12.0]);
    are("select(V(bool2(1, 0)), 5, float2(6, 7)), and(V(1), 0), or(V(1), 0)", [5.0, 7.0, 0.0, 1.0]);
    are(
        "any(V(int2x2(0, 0, 0, 1))), all(V(int2x2(1, 1, 0, 1))), all(V(0.5)), any(V(float3(0, 0, 0)))",
        [1.0, 0.0, 1.0, 0.0],
    );
}

#[test]
fn geometry() {
    are("cross(V(float3(1, 0, 0)), float3(0, 2, 0)), dot(V(int2(1, 2)), 3)", [0.0, 0.0, 2.0, 9.0]);
    are("normalize(V(float2(3, 4))), length(V(-2)), distance(V(float2(1, 1)), float2(4, 5))", [0.6, 0.8, 2.0, 5.0]);
    are(
        "reflect(V(float2(1, -1)), float2(0, 1)), refract(V(float2(0.6, -0.8)), float2(0, 1), 1.0 / 0.75)",
        [1.0, 1.0, 0.8, -0.6],
    );
    are("refract(V(float2(0.8, -0.6)), float2(0, 1), 2), faceforward(V(float2(1, 2)), 1, 1)", [0.0, 0.0, -1.0, -2.0]);
    are("lit(V(0.5), 0.5, 3)", [1.0, 0.5, 0.125, 1.0]);
    are("dst(V(float4(1, 2, 3, 4)), float4(5, 6, 7, 8))", [1.0, 12.0, 3.0, 8.0]);
}

#[test]
fn matrix_products_follow_rows() {
    are(
        "mul(V(float2x3(1, 2, 3, 4, 5, 6)), float3(1, 0, -1)), mul(V(int2(1, 2)), int2x2(1, 2, 3, 4))",
        [-2.0, -2.0, 7.0, 10.0],
    );
    are("mul(V(float2x1(1, 2)), float1x2(3, 4))", [3.0, 4.0, 6.0, 8.0]);
    are("transpose(V(int2x2(1, 2, 3, 4)))", [1.0, 3.0, 2.0, 4.0]);
    are(
        "determinant(V(float1x1(5))), determinant(V(float2x2(1, 2, 3, 4))), determinant(V(float3x3(2, 0, 1, 1, 3, 2, 1, 1, 4))),
         determinant(V(float4x4(1, 0, 2, -1, 3, 0, 0, 5, 2, 1, 4, -3, 1, 0, 5, 0)))",
        [5.0, -2.0, 18.0, 30.0],
    );
}

#[test]
fn bits() {
    are(
        "countbits(V(-1)), reversebits(V(0x30000000)), firstbitlow(V(40)), firstbithigh(V(40))",
        [32.0, 12.0, 3.0, 5.0],
    );
    are(
        "(int)firstbitlow(V(0)), (int)firstbithigh(V(0u)), firstbithigh(V(-9)), firstbithigh(V(~0u))",
        [-1.0, -1.0, 3.0, 31.0],
    );
    are(
        "asfloat(V(0x40400000)), asint(V(-0.0)) < 0, isinf(asfloat(V(0xff800000))), isfinite(sqrt(V(-1)))",
        [3.0, 1.0, 1.0, 0.0],
    );
    are("unpack_s8s32(pack_clamp_s8(V(int4(-200, -1, 5, 200))))", [-128.0, -1.0, 5.0, 127.0]);
    are(
        "dot4add_u8packed(V(0x01020304), 0x01010101, 5), AddUint64(V(uint2(~0u, 1)), uint2(2, 0)), 0",
        [15.0, 1.0, 2.0, 0.0],
    );
}

#[test]
fn halves_round_to_nearest_even() {
    are("f32tof16(V(float4(1, -2, 65520, 5.9604645e-8)))", [15360.0, 49152.0, 31744.0, 1.0]);
    are("f32tof16(V(float4(2049, 2051, 65504, 1e30)))", [26624.0, 26626.0, 31743.0, 31744.0]);
    are("f16tof32(V(uint4(0x3c00, 0xc000, 0x7c00, 0x0200))) * float4(1, 1, 1, 32768)", [1.0, -2.0, f32::INFINITY, 1.0]);
}

#[track_caller]
fn lookup_gives(body: &str, expected: [f32; 4]) {
    gives(&format!("Texture2D t; SamplerState s; sampler2D old; float4 F() {{ {body} }}"), expected);
}

#[test]
fn lookups_read_where_they_are_told() {
    lookup_gives("return t.SampleLevel(s, V(0.5), 1, int2(2, -1));", [0.75, 0.0, 1.0, 1.0]);
    lookup_gives("return tex2Dlod(old, V(float4(0.25, 0.5, 0, 2)));", [0.25, 0.5, 2.0, 3.0]);
    lookup_gives("return t.GatherGreen(s, V(0.5)) * 4;", [2.5, 2.5, 1.5, 1.5]);
    lookup_gives("return t.Load(V(int3(3, 0, 1)), int2(1, 1)) + t.mips[2][V(int2(1, 0))];", [5.0, 1.0, 3.0, 2.0]);
    lookup_gives("return t[V(int2(16, 1))] + t.Load(V(int3(-1, 1, 0)));", [0.0; 4]);
    lookup_gives("float4 r = 0; t.GetDimensions(V(1), r.x, r.y, r.z); return r;", [8.0, 2.0, 5.0, 0.0]);
    lookup_gives("return t.Load(V(int3(0, 0, 5))) + t.Load(V(int3(0, 0, -1))) + t.mips[V(33)][int2(1, 0)];", [0.0; 4]);
    lookup_gives("float4 r = 1; t.GetDimensions(V(5), r.x, r.y, r.z); return r;", [0.0, 0.0, 5.0, 1.0]);
}

#[test]
fn textures_and_samplers_can_be_passed() {
    gives(
        "Texture2D a, b; SamplerState s; sampler2D old;
         float Which(Texture2D<float4> t, SamplerState state) { Texture2D alias = t; return alias.Sample(state, 0).a; }
         float Which(sampler2D t) { return tex2D(t, 0).a; }
         float4 F() { return float4(Which(a, s), Which(b, s), Which(old), 0); }",
        [1.0, 2.0, 4.0, 0.0],
    );
}

#[test]
fn whole_powers_keep_the_sign_and_the_origin_has_no_angle() {
    are("pow(V(-2.0), 5), pow(V(-2.0), 6), pow(V(-2.0), 1), atan2(V(0.0), V(-0.0))", [-32.0, 64.0, -2.0, 0.0]);
}
