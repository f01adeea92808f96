// Shows the green of a buffer as lit ridges. coral.toml uses it.

Texture2D uHeight;
SamplerState linearClamp;

float Height(float2 uv)
{
    return uHeight.Sample(linearClamp, uv).g;
}

float4 Shade(Fragment f)
{
    float2 size;
    uHeight.GetDimensions(size.x, size.y);
    float2 x = float2(1 / size.x, 0);
    float2 y = float2(0, 1 / size.y);
    float2 slope = float2(Height(f.uv + x) - Height(f.uv - x), Height(f.uv + y) - Height(f.uv - y));
    float light = dot(normalize(float3(-slope * 3, 1)), normalize(float3(-1, -1, 1.5)));
    float3 color = lerp(float3(0.03, 0.16, 0.25), float3(1, 0.5, 0.4), smoothstep(0.08, 0.25, Height(f.uv)));
    return float4(color * (0.45 + 0.7 * saturate(light)), 1);
}
