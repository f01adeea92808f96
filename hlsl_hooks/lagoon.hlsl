// Shallow water: what lies below is bent by the ripples and fades with its depth, and foam gathers at the shore.
// It reads the scene behind it, so its object is blended.

#include "noise.hlsli"

float3 uAbsorption = float3(2.6, 0.75, 0.5);  // for each unit of water that light passes through
float3 uDeepColor = float3(0.0, 0.1, 0.2);
float uRefraction = 0.1;

SamplerState linearClamp;

float Height(float2 p)
{
    return Noise(float3(p * 2.5, uTime * 0.7)) + 0.4 * Noise(float3(p * 6, uTime));
}

// How much water lies between this surface and the solid one that shows at a place in the picture.
float Thickness(Fragment f, float2 screen)
{
    float own = mul(uViewProjection, float4(f.position, 1)).w;
    return uSceneDepth.Sample(linearClamp, screen).x - own;
}

float4 Shade(Fragment f)
{
    float2 p = f.position.xz;
    float2 slope = (float2(Height(p + float2(0.02, 0)), Height(p + float2(0, 0.02))) - Height(p)) * 3;
    float3 normal = normalize(f.normal - float3(slope.x, 0, slope.y));
    float3 view = normalize(uCameraPosition - f.position);

    float straight = Thickness(f, f.screen);
    float2 bent = f.screen + slope * uRefraction * saturate(straight * 3);
    // What stands in front of the water must not show in it.
    bent = Thickness(f, bent) > 0 ? bent : f.screen;
    // Beer's law.
    float3 clarity = exp(-uAbsorption * clamp(Thickness(f, bent), 0, 50));
    float3 color = lerp(uDeepColor, uSceneColor.Sample(linearClamp, bent).rgb, clarity);

    float fresnel = 0.02 + 0.98 * pow(1 - saturate(dot(normal, view)), 5);
    float glint = pow(saturate(dot(reflect(-view, normal), -uLightDirection[0].xyz)), 200);
    color = lerp(color, float3(0.5, 0.7, 1), fresnel) + 2 * glint;
    float foam = smoothstep(0.07, 0.02, abs(straight) * (0.5 + Height(p * 3)));
    return float4(lerp(color, f.light, 0.8 * foam), 1);
}
