// Ripples that run down a surface. Save this file while the `sliders` example runs, and it shows the change.

float height = 0.04;
int ripples = 6;
float3 crest = float3(1.0, 0.6, 0.2);

float Wave(float y)
{
    return sin(y * ripples * 6.2832 + uTime * 2);
}

float3 Displace(float3 position, float3 normal)
{
    return position + normal * height * Wave(position.y);
}

float4 Shade(Fragment f)
{
    float3 color = lerp(float3(0.1, 0.25, 0.6), crest, smoothstep(0.5 - height, 0.5 + height, length(f.position)));
    return float4(color * f.light, 1);
}
