float uGlow;
float3 uPaint;

// Swells the surface, and adds paint.
float3 Displace(float3 position, float3 normal)
{
    return position + normal * uGlow;
}

float4 Shade(Fragment f)
{
    return f.base + float4(uPaint * uGlow, 0);
}
