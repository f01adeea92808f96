// Burns the surface away along a noise pattern. `clip` also makes holes in the shadow.

#include "noise.hlsli"

float uGrain = 3;
float3 uEmber = float3(1, 0.32, 0.04);

float4 Shade(Fragment f)
{
    float burnt = 0.47 + 0.22 * sin(uTime * 0.8);
    float left = Fractal(f.position * uGrain) - burnt;
    clip(left);

    float3 charred = f.base.rgb * smoothstep(0.02, 0.09, left);
    float heat = 1 - smoothstep(0, 0.045, left);
    return float4(charred + uEmber * heat * 1.6 + heat * heat * heat * 0.5, 1);
}
