// A soap bubble. Light that bounces off the two sides of the film interferes, so colour follows its thickness.
// Use it with `alpha = "blend"`.

#include "noise.hlsli"

// In nanometres.
static const float3 Wavelengths = float3(650, 540, 450);

float3 Displace(float3 position, float3 normal)
{
    return position * (1 + 0.02 * sin(position.yzx * 7 + uTime * 3));
}

float4 Shade(Fragment f)
{
    float3 view = normalize(uCameraPosition - f.position);
    float facing = saturate(dot(f.normal, view));
    float thickness = 330 - 90 * f.normal.y + 260 * Fractal(f.position * 2.5 + uTime * 0.2);
    float path = 2 * thickness * sqrt(0.77 + facing * facing);
    float3 film = 0.62 - 0.38 * cos(6.2832 * path / Wavelengths);

    float lamp = abs(dot(reflect(-view, f.normal), uLightDirection[0].xyz));
    float glint = smoothstep(0.95, 0.985, lamp);
    return float4(film + glint, saturate(0.16 + pow(1 - facing, 1.6) + 0.7 * glint));
}
