// A projection made of light: bright at the rim, ruled with scan lines, and torn by a band that sweeps upward.
// Use it with `alpha = "blend"`.

float3 uBeam = float3(0.2, 0.85, 1);

float Sweep(float height)
{
    return pow(0.5 + 0.5 * sin(height * 4 - uTime * 2), 40);
}

float3 Displace(float3 position, float3 normal)
{
    float height = mul(uModel, float4(position, 1)).y;
    return position + normal * 0.02 * Sweep(height);
}

float4 Shade(Fragment f)
{
    float3 view = normalize(uCameraPosition - f.position);
    float rim = pow(1 - saturate(dot(f.normal, view)), 2);
    float lines = smoothstep(0.2, 0.9, sin(f.position.y * 130 + uTime * 6));
    float glow = 0.12 + 0.25 * lines + rim + 0.5 * Sweep(f.position.y);
    return float4(uBeam + 0.45 * glow * glow, saturate(glow));
}
