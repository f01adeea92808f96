// An old television: bulging glass, colours that miss each other, scan lines and dark corners.
// Use it as a `[[post]]`, or with `--on screen`.

float uBulge = 0.09;
float uLines = 72;

float4 Shade(Fragment f)
{
    float2 centred = f.uv * 2 - 1;
    centred *= 1.02 + uBulge * centred.yx * centred.yx;
    float2 uv = centred / 2 + 0.5;

    float2 miss = float2(0.004, 0);
    float3 color = float3(
        uTexture.Sample(uTextureSampler, uv + miss).r,
        uTexture.Sample(uTextureSampler, uv).g,
        uTexture.Sample(uTextureSampler, uv - miss).b);
    color *= 1.05 + 0.28 * sin(uv.y * uLines * 6.2832);

    float2 inside = saturate(1 - centred * centred);
    return float4(color * pow(inside.x * inside.y, 0.22), 1);
}
