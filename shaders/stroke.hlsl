// The hook of lines and points. uParams.x is the pixels from the middle to the edge, and uParams.y is 1 for a point.

float4 Shade(Fragment f)
{
    float outward = uParams.y > 0.5 ? length(f.uv) : abs(f.uv.x / f.uv.y);
    return float4(f.base.rgb, f.base.a * saturate((1.0 - outward) * uParams.x));
}
