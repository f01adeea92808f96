// Ink lines wherever the scene's depth or its normals jump. Use it as a `[[post]]`.

float3 uInk = float3(0.08, 0.06, 0.12);
float uLines = 360;  // how many would fit in the picture's height, side by side

SamplerState pointClamp;

// A plane's inverse depth is linear across the picture, so only a step or a fold has a second difference.
float Edge(float2 screen, float2 reach)
{
    float3 inverse = 1 / float3(
        uSceneDepth.Sample(pointClamp, screen - reach).x,
        uSceneDepth.Sample(pointClamp, screen).x,
        uSceneDepth.Sample(pointClamp, screen + reach).x);
    float step = abs(inverse.x - 2 * inverse.y + inverse.z) / max(max(inverse.x, inverse.y), inverse.z);
    float fold = distance(uSceneNormal.Sample(pointClamp, screen).xyz, uSceneNormal.Sample(pointClamp, screen + reach).xyz);
    return max(smoothstep(0.02, 0.06, step), smoothstep(0.5, 0.9, fold));
}

float4 Shade(Fragment f)
{
    float2 reach = max(1, round(uViewport.y / uLines)) / uViewport;
    float ink = max(Edge(f.screen, float2(reach.x, 0)), Edge(f.screen, float2(0, reach.y)));
    return float4(lerp(f.base.rgb, uInk, ink), 1);
}
