// Ripples that climb a surface, and glow.

// Each uniform gets a slider in the studio.
float uRipples = 22;
float uHeight = 0.012;
float uGlow = 0.8;

float Wave(float height)
{
    return sin(height * uRipples - uTime * 2);
}

// Moves each vertex, in the object's own space.
float3 Displace(float3 position, float3 normal)
{
    return position + normal * Wave(position.y) * uHeight;
}

// Colours each pixel. f.base is the lit surface.
float4 Shade(Fragment f)
{
    float3 view = normalize(uCameraPosition - f.position);
    float rim = 1 - saturate(dot(f.normal, view));
    float crest = smoothstep(0.8, 1, Wave(cos(f.uv.y * 3.14) / 2));

    float glow = saturate((rim * rim + crest) * uGlow);
    return lerp(f.base, uColor, glow);
}
