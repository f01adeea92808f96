// Shows something of a surface in place of its colour. An object's own hook comes first, with its Shade renamed.

#define DEBUG_WIREFRAME 0
#define DEBUG_NORMALS 1
#define DEBUG_UVS 2
#define DEBUG_DEPTH 3
#define DEBUG_OVERDRAW 4
#define DEBUG_HEAT 5

static const float DebugLayerAlpha = 0.125;
float uDebugFocus;

float3 DebugColor(Fragment f)
{
#if DEBUG_VIEW == DEBUG_WIREFRAME
    float3 weights = float3(f.uv, 1 - f.uv.x - f.uv.y);
    float3 pixels = weights / max(fwidth(weights), 1e-6);
    float ink = saturate(1 - min(pixels.x, min(pixels.y, pixels.z)));
    float facing = abs(dot(f.normal, normalize(uCameraPosition - f.position)));
    return lerp(float3(0.13, 0.15, 0.2) * (0.7 + 0.6 * facing), float3(0.56, 0.74, 1), ink * 0.8);
#elif DEBUG_VIEW == DEBUG_NORMALS
    return f.normal * 0.5 + 0.5;
#elif DEBUG_VIEW == DEBUG_UVS
    float2 square = floor(f.uv * 8);
    return float3(frac(f.uv), 0.35) * (1 - 0.4 * frac((square.x + square.y) / 2));
#elif DEBUG_VIEW == DEBUG_DEPTH
    float share = distance(uCameraPosition, f.position) / uDebugFocus;
    return 1 / (1 + pow(share, 6));
#else
    // Over the finished picture, it works out how many layers were blended.
    int layers = round(log(max(1 - f.base.r, 1e-3)) / log(1 - DebugLayerAlpha));
    const float3 heat[7] = {
        float3(0.06, 0.07, 0.09), float3(0.16, 0.24, 0.52), float3(0.16, 0.58, 0.66), float3(0.5, 0.78, 0.36),
        float3(0.98, 0.78, 0.26), float3(0.94, 0.36, 0.24), float3(1, 1, 1)
    };
    return heat[layers >= 8 ? 6 : min(layers, 5)];
#endif
}

float4 Shade(Fragment f)
{
#if DEBUG_KEEPS_HOLES
    OwnShade(f);
#endif
    if (DEBUG_VIEW == DEBUG_OVERDRAW)
        return float4(1, 1, 1, DebugLayerAlpha);
    float3 color = DebugColor(f);
    if (DEBUG_LINEAR)
        color = select(color < 0.04045, color / 12.92, pow((color + 0.055) / 1.055, 2.4));
    return float4(color, 1);
}
