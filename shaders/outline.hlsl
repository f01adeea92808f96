// The hook of an outline: dilates a mask by uParams.x pixels along eight directions, and leaves out the mask itself.

// The distance to the outlined objects, which is vast where there are none.
Texture2D mask;

float Distance(float2 place)
{
    return mask.Load(int3(clamp(place, 0.5, uViewport - 0.5), 0)).x;
}

float Nearest(float2 place, float2 reach)
{
    float2 turned = float2(-reach.y, reach.x);
    return min(min(Distance(place + reach), Distance(place - reach)), min(Distance(place + turned), Distance(place - turned)));
}

float4 Shade(Fragment f)
{
    const float Nothing = 1e29;
    const int MostRings = 8;
    float2 place = f.screen * uViewport;
    float nearest = Nothing;
    if (Distance(place) >= Nothing)
    {
        float stride = max(uParams.x / MostRings, 1.0);
        for (int ring = 0; ring < MostRings; ring++)
        {
            float radius = round(uParams.x - ring * stride);
            if (radius < 1.0)
                break;
            nearest = min(nearest, min(Nearest(place, float2(radius, 0.0)), Nearest(place, round(radius * 0.7071))));
        }
    }
    return float4(f.base.rgb, nearest < Nothing ? f.base.a : 0.0);
}
