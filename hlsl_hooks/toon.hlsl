// Cel shading: light in three flat bands, a hard highlight, and an ink line where the surface turns away.

float3 uShadow = float3(0.42, 0.36, 0.62);
float uInk = 0.27;

// A step that is one pixel wide, so its edge is smooth.
float Edge(float threshold, float value)
{
    return saturate((value - threshold) / max(fwidth(value), 1e-4) + 0.5);
}

float4 Shade(Fragment f)
{
    float3 view = normalize(uCameraPosition - f.position);
    float light = (f.light.g - uAmbient.g) / max(uLightColor[0].g, 1e-4);
    float bands = 0.6 * Edge(0.12, light) + 0.4 * Edge(0.55, light);
    float3 color = f.albedo.rgb * lerp(uShadow, 1, bands);

    float3 halfway = normalize(view - uLightDirection[0].xyz);
    color = lerp(color, 1, 0.85 * Edge(0.985, dot(f.normal, halfway)) * bands);
    return float4(lerp(float3(0.1, 0.06, 0.14), color, Edge(uInk, dot(f.normal, view))), 1);
}
