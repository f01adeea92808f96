#define MIX(a, b, ...) lerp(a, b, __VA_ARGS__)
#if defined(MIX) && 1 << 2 > 3
#define NAME(x) x ## 3
#endif

cbuffer Look { float3 tint = { 1, 0.5, 0 }; int2x2 steps; bool flags[2]; };
Texture2D image; SamplerState wrap; sampler2D old;
enum Mode { Plain, Fancy = 4 };
static const float table[][2] = { 1, 2, 3, 4 };
static uint seed = asuint(uTime);

namespace shapes {
    struct Base { uint id : 4; };
    struct Ball : Base {
        NAME(float) centre;
        float Distance(float3 p) { return length(p - centre) - id; }
        Ball operator+(float by) { Ball moved = this; moved.centre += by; return moved; }
    };
    template <typename T, int N> T Sum(vector<T, N> v) { T sum = 0; for (int i = 0; i < N; i++) sum += v[i]; return sum; }
}

float Random(inout uint state, out int2 cell, float scale = 1.0 / 0xffffffff) {
    static int calls = state;
    state = state * 747796405u + countbits(calls++) >> 3;
    cell = int2(state % 7, state / calls);
    return state * scale;
}

float4 F() {
    shapes::Ball ball = (shapes::Ball)0;
    float3x3 turn = { tint, 0, 1, 0, cross(tint, uTime) };
    float4 colour = image.SampleLevel(wrap, tint.xy, 0, int2(1, 0)) + tex2D(old, uTime) + image[steps[0]];
    int2 cell;
    do {
        colour.zx += Random(seed, cell.yx) * table[cell.x][1];
        switch (cell.y) {
            case Plain: colour.a = fwidth(colour.r);
            case Fancy: if (flags[cell.x] && !any(steps)) continue; else break;
            default: clip(colour - 0.5);
        }
        turn._m01_m22 = smoothstep(0, 1, mul(turn, colour.rgb).xy);
    } while ((ball + uTime).Distance(turn[1]) > 0 || f16tof32(seed) < 0);
    return colour > 0.5 ? MIX(colour, shapes::Sum(cell), determinant(turn)) : pow(colour, 2.2);
}
