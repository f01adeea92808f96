// A world from noise, for a sphere: seas, land, ice, drifting cloud, and air that glows at the limb.

#include "noise.hlsli"

float uSeaLevel = 0.52;

float4 Shade(Fragment f)
{
    // In the sphere's own space, so that the land turns with it.
    float3 p = normalize(mul(f.normal, (float3x3)uModel));
    float height = Fractal(p * 2.4 + 3) - uSeaLevel;
    float3 sea = lerp(float3(0.02, 0.12, 0.36), float3(0.06, 0.48, 0.62), smoothstep(-0.09, 0, height));
    float3 land = lerp(float3(0.2, 0.5, 0.2), float3(0.72, 0.6, 0.38), smoothstep(0.02, 0.17, height));
    float3 ground = lerp(sea, land, smoothstep(0, 0.008, height));
    ground = lerp(ground, 0.95, smoothstep(0.86, 0.89, abs(p.y) + height * 0.5));
    float cloud = smoothstep(0.52, 0.72, Fractal(p * float3(3, 7, 3) + uTime * 0.05));

    float3 view = normalize(uCameraPosition - f.position);
    float day = saturate(0.35 - dot(f.normal, uLightDirection[0].xyz));
    float3 air = float3(0.3, 0.6, 1) * pow(1 - saturate(dot(f.normal, view)), 2.5) * (0.15 + day);
    return float4(lerp(ground, 1, cloud * 0.9) * f.light + air, 1);
}
