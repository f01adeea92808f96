// The surface swells and sinks, and glows from within as it fills. Its shadow breathes with it.

float uDepth = 0.05;
float uRate = 2;
float3 uGlow = float3(1, 0.45, 0.12);

float Breath()
{
    return 0.5 + 0.5 * sin(uTime * uRate);
}

float3 Displace(float3 position, float3 normal)
{
    return position + normal * uDepth * Breath();
}

float4 Shade(Fragment f)
{
    float3 view = normalize(uCameraPosition - f.position);
    float rim = pow(1 - saturate(dot(f.normal, view)), 2);
    return float4(f.base.rgb + uGlow * (0.1 + 1.5 * rim) * Breath(), f.base.a);
}
