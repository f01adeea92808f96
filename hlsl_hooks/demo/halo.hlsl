// A warm halo round the heart, which the camera always looks at, and darker corners.

float4 Shade(Fragment f)
{
    float2 offset = (f.uv - float2(0.5, 0.39)) * float2(uViewport.x / uViewport.y, 1);
    float squared = dot(offset, offset);
    float ring = exp(-squared * 26) * smoothstep(0.004, 0.026, squared);
    float3 halo = float3(1, 0.28, 0.06) * ring * (0.26 + 0.07 * cos(uTime * 1.6));
    return float4(f.base.rgb / (1 + 0.6 * squared) + halo, 1);
}
