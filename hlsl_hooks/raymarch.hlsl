// A ray marcher: drops that melt into each other, over a floor. Use it as a `[[post]]`, or with `--on screen`.

float Melt(float a, float b, float width)
{
    float overlap = max(width - abs(a - b), 0) / width;
    return min(a, b) - overlap * overlap * width / 4;
}

float Distance(float3 p)
{
    float nearest = p.y + 0.9;
    for (int i = 0; i < 5; i++)
    {
        float3 centre = sin(uTime * float3(0.7, 0.9, 0.5) + i * float3(1.3, 2.3, 4.1)) * float3(1, 0.6, 0.5);
        nearest = Melt(nearest, length(p - centre) - 0.36, 0.55);
    }
    return nearest;
}

float3 Normal(float3 p)
{
    float2 e = float2(0.003, 0);
    return normalize(float3(Distance(p + e.xyy), Distance(p + e.yxy), Distance(p + e.yyx)) - Distance(p));
}

float4 Shade(Fragment f)
{
    float2 screen = (f.pixel - uViewport / 2) / uViewport.y;
    float3 eye = float3(0, 0.75, 4), ray = normalize(float3(screen.x, screen.y - 0.3, -1.4));
    float travelled = 0;
    for (int i = 0; i < 64 && travelled < 12; i++)
    {
        float gap = Distance(eye + ray * travelled);
        travelled += gap;
        if (gap < 0.002)
            break;
    }

    float3 p = eye + ray * travelled, normal = Normal(p), sun = normalize(float3(-0.5, 0.8, 0.5));
    float3 paint = 0.6 + 0.4 * cos(p.x * 1.1 + p.y + float3(0.2, 2.2, 4));
    paint = lerp(float3(0.2, 0.17, 0.34), paint, smoothstep(-0.9, -0.55, p.y));
    float open = saturate(0.3 + Distance(p + normal * 0.4) * 1.8);
    float3 color = paint * open * (0.45 + 0.6 * saturate(dot(normal, sun)));
    color += pow(saturate(dot(reflect(ray, normal), sun)), 40) * 0.7 + pow(1 - saturate(-dot(ray, normal)), 3) * 0.25;
    return float4(lerp(color, float3(0.08, 0.07, 0.16), smoothstep(4.5, 10, travelled)), 1);
}
