// Open water on a flat plane: the waves are only in the normal, which bends the reflection of an evening sky.

float3 uDeep = float3(0.0, 0.13, 0.22);
float3 uShallow = float3(0.02, 0.42, 0.46);

float3 Sky(float3 ray)
{
    float sun = saturate(dot(ray, -uLightDirection[0].xyz));
    float3 sky = lerp(float3(1, 0.72, 0.52), float3(0.25, 0.45, 0.75), saturate(ray.y * 2.2));
    return sky + float3(1, 0.8, 0.5) * (0.3 * pow(sun, 12) + 4 * pow(sun, 300));
}

// The slope of eight waves, each shorter than the last and turned by the golden angle.
float2 Slope(float2 p)
{
    float2 slope = 0;
    float frequency = 2.2;
    for (int i = 0; i < 8; i++)
    {
        float2 heading = float2(cos(i * 2.4), sin(i * 2.4));
        float phase = dot(p, heading) * frequency + uTime * sqrt(frequency);
        // Waves that are finer than a pixel would only sparkle.
        slope += heading * cos(phase) * 0.05 * saturate(1.5 - fwidth(phase));
        p += heading * sin(phase) * 0.3 / frequency;
        frequency *= 1.42;
    }
    return slope;
}

float4 Shade(Fragment f)
{
    float2 slope = Slope(f.position.xz);
    float3 normal = normalize(f.normal - float3(slope.x, 0, slope.y));
    float3 view = normalize(uCameraPosition - f.position);
    float fresnel = 0.04 + 0.96 * pow(1 - saturate(dot(normal, view)), 4);
    float3 body = lerp(uDeep, uShallow, LightAt(f.position, normal).g);
    return float4(lerp(body, Sky(reflect(-view, normal)), fresnel), 1);
}
