// What a pass takes from a shaded fragment.

// NaN gives 0, which `clamp` need not do on a GPU. It goes by the bits, as fast maths lets a compiler assume that no float is NaN.
float4 Limited(float4 color, float most)
{
    return min(select(asuint(color) <= 0x7f800000u, color, 0.0), float4(most, most, most, 1.0));
}

// The colour for a render target of bytes, before it is clamped or dithered. It has straight alpha, and is linear with LINEAR.
float4 Displayed(Shaded shaded)
{
    Fragment f = shaded.given;
#if OUTPUT == OUTPUT_SHOWN_EDGES
    float3 barycentric = float3(f.uv, 1.0 - f.uv.x - f.uv.y);
    float3 pixels = barycentric / max(fwidth(barycentric), 1e-6);
    float ink = saturate(1.0 - min(pixels.x, min(pixels.y, pixels.z)));
    float facing = abs(dot(f.normal, normalize(eyePosition - f.position)));
    return float4(lerp(float3(0.13, 0.15, 0.2) * (0.7 + 0.6 * facing), float3(0.56, 0.74, 1.0), ink * 0.8), 1.0);
#elif OUTPUT == OUTPUT_SHOWN_NORMALS
    return float4(f.normal * 0.5 + 0.5, 1.0);
#elif OUTPUT == OUTPUT_SHOWN_UVS
    float2 square = floor(f.uv * 8.0);
    return float4(float3(frac(f.uv), 0.35) * (1.0 - 0.4 * frac((square.x + square.y) / 2.0)), 1.0);
#elif OUTPUT == OUTPUT_SHOWN_DEPTH
    return float4((float3)(1.0 / (1.0 + pow(distance(eyePosition, f.position) / debugFocus, 6.0))), 1.0);
#else
    return TONE_MAPPED ? float4(ToneMap(shaded.color.rgb, exposure), shaded.color.a) : shaded.color;
#endif
}

// What a render target of floats gets.
float4 Floats(Shaded shaded)
{
#if OUTPUT == OUTPUT_LIGHT
    return Limited(shaded.color, MostLight);
#elif OUTPUT == OUTPUT_DISTANCE || OUTPUT == OUTPUT_COPY
    return float4(dot(shaded.given.position - eyePosition, Ahead()), OUTPUT == OUTPUT_COPY ? shaded.copy : 0.0, 0.0, 1.0);
#elif OUTPUT == OUTPUT_RECEIVER
    return float4(mul((float3x3)eyeFromWorld, shaded.faceNormal), dot(eyeFromWorld[2], float4(shaded.given.position, 1.0)));
#elif OUTPUT == OUTPUT_LOBE
    return float4(mul((float3x3)eyeFromWorld, shaded.given.normal), shaded.roughness);
#elif OUTPUT == OUTPUT_NORMAL
    return float4(shaded.given.normal, 1.0);
#elif OUTPUT == OUTPUT_OVERDRAW
    return float4(1.0, 1.0, 1.0, OverdrawAlpha);
#else
    return shaded.color;
#endif
}
