// Bumps that travel over the surface. Use it with `displace_normals = true`, so that light follows them.

float uHeight = 0.085;

float Bumps(float3 direction)
{
    float3 wave = sin(direction * 7.5 + uTime * float3(1.1, 0.7, 0.9));
    return wave.x * wave.y * wave.z;
}

float3 Displace(float3 position, float3 normal)
{
    return position + normal * uHeight * Bumps(position * 2);
}

float4 Shade(Fragment f)
{
    // The distance from the object's centre, in its own units, tells peaks from valleys.
    float radius = distance(f.position, uModel._m03_m13_m23) / length(uModel._m00_m10_m20);
    float3 paint = lerp(float3(0.3, 0.1, 0.55), float3(1, 0.55, 0.45), smoothstep(0.45, 0.56, radius));
    float3 halfway = normalize(normalize(uCameraPosition - f.position) - uLightDirection[0].xyz);
    return float4(paint * (f.light + 0.15) + 0.4 * pow(saturate(dot(f.normal, halfway)), 50) * f.light, 1);
}
