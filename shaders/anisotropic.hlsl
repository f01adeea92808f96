// Anisotropic filtering on a GPU, with the taps of src/sample/anisotropic.rs. Hardware takes others, and its pictures
// would differ from software's. TAPPED_MAPS has a bit for the colour texture, and then one for each lookup of maps.hlsl.

#if TAPPED_MAPS
static const float RoundRatio = 2.0;
static const float MostRatio = 16.0;
static const int MostTaps = 11;
static const float TapsPerWidth = 2.0 / 3.0;

// A float's bits are its logarithm, as for any other lookup.
float MipLevel(float widthSquared)
{
    return max(asint(widthSquared) * (0.5 / 8388608) - 63.5, 0.0);
}

float4 MeanOfTaps(Texture2D image, SamplerState how, float2 uv, float2 right, float2 down)
{
    float2 size;
    image.GetDimensions(size.x, size.y);
    float2 a = right * size, b = down * size;
    float2 axis = dot(a, a) > dot(b, b) ? right : down;
    float lengthSquared = max(dot(a, a), dot(b, b));
    float area = abs(a.x * b.y - a.y * b.x);
    float longest = MostRatio * max(size.x, size.y);
    if (!(lengthSquared > RoundRatio * max(area, RoundRatio) && lengthSquared < longest * longest))
        return image.SampleLevel(how, uv, MipLevel(lengthSquared));

    float whole = min(min(lengthSquared / area, sqrt(lengthSquared)), MostRatio);
    float ratio = max(min(whole, (whole - RoundRatio) * 2.0 + 1.0), 1.0);
    float count = max(ceil(ratio * TapsPerWidth), 2.0);
    float width = 1.0 / ratio;
    float2 step = axis * min(1.0 / count, (1.0 - width) / (count - 1.0));
    float level = MipLevel(lengthSquared * width * width);
    float4 sum = 0.0;
    for (int tap = 0; tap < MostTaps && tap < count; tap++)
        sum += image.SampleLevel(how, uv + step * (tap - (count - 1.0) * 0.5), floor(level + (tap + 0.5) / count));
    return sum / count;
}

#define Filtered(map, image, how, uv, right, down) \
    ((TAPPED_MAPS >> (map) & 1) != 0 ? MeanOfTaps(image, how, uv, right, down) : image.SampleGrad(how, uv, right, down))
#else
#define Filtered(map, image, how, uv, right, down) image.SampleGrad(how, uv, right, down)
#endif
