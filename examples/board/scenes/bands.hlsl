// A rippling surface, lit in a few flat bands.

uniform float uBands = 5;

float3 Displace(float3 position, float3 normal)
{
    return position + normal * 0.03 * sin(position.y * 22 + uTime * 3);
}

float4 Shade(Fragment f)
{
    return float4(uColor.rgb * ceil(f.light * uBands) / uBands, 1);
}
