// Thins the torus into a ring, and makes it mirror the lights like polished metal.

static const float3 Brass = float3(1, 0.62, 0.2);

float3 Displace(float3 position, float3 normal)
{
    float thickness = 0.055 / length(uModel._m00_m10_m20);
    return (position - normal * 0.15) * 1.35 + normal * thickness;
}

float4 Shade(Fragment f)
{
    float3 view = normalize(uCameraPosition - f.position);
    float3 ray = reflect(-view, f.normal);
    float3 sky = lerp(float3(0.03, 0.04, 0.1), float3(0.75, 0.8, 0.9), smoothstep(0.3, 0.95, ray.y));
    float3 moon = uLightColor[0].rgb * 3 * pow(saturate(-dot(ray, uLightDirection[0].xyz)), 14);
    float3 fire = uLightColor[1].rgb * pow(saturate(dot(ray, normalize(uLightPosition[1].xyz - f.position))), 4);
    return float4(Brass * (sky + moon + fire + 0.12 * f.light), 1);
}
