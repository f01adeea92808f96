// Ripples that climb a surface, and glow.

// Each uniform gets a slider in the studio.
float uRipples = 18;
float uHeight = 0.005;
float uGlow = 0.9;

float Wave(float fromTop)
{
    return sin(fromTop * uRipples + uTime * 2);
}

// Moves each vertex, in the object's own space.
float3 Displace(float3 position, float3 normal)
{
    float wave = Wave(acos(clamp(normal.y, -1, 1)));
    return position + normal * wave * uHeight;
}

// Colours each pixel. f.base is the lit surface.
float4 Shade(Fragment f)
{
    float3 view = normalize(uCameraPosition - f.position);
    float rim = 1 - saturate(dot(f.normal, view));
    float crest = smoothstep(0.85, 1, Wave(f.uv.y * 3.1416));
    float glow = saturate((crest + pow(rim, 4)) * uGlow);
    return lerp(f.base, uColor, glow);
}
