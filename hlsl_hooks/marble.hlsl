// Polished stone: stripes through the solid, bent by noise, under a highlight from every directional light.

#include "noise.hlsli"

float3 uVein = float3(0.1, 0.26, 0.28);

float4 Shade(Fragment f)
{
    float3 p = f.position * 2.6;
    float stripe = abs(sin(p.x * 1.5 + p.y * 2 + Fractal(p) * 9));
    float3 stone = lerp(uVein, f.albedo.rgb, pow(stripe, 0.45)) * (0.85 + 0.2 * Noise(p * 3));

    float3 view = normalize(uCameraPosition - f.position);
    float3 shine = 0.25 * pow(1 - saturate(dot(f.normal, view)), 4);
    for (int i = 0; i < uLightCount; i++)
    {
        float3 halfway = normalize(view - uLightDirection[i].xyz);
        shine += uLightColor[i].rgb * pow(saturate(dot(f.normal, halfway)), 200) * (uLightPosition[i].w == 0);
    }
    return float4(stone * f.light + shine, 1);
}
