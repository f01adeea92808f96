// A cutout's alpha, from mip levels that keep its coverage. src/model/alpha makes them.

#if KEEPS_COVERAGE
// Roberts's R2 dither, from 0 to 1. It is in whole numbers, so every back end has the same.
float Dither(float2 pixel)
{
    int2 at = int2(pixel);
    return ((at.x * 49471 + at.y * 37345) & 65535) * (1.0 / 65536.0);
}

// The lookup is never anisotropic: a mean of several taps would thin the cutout out again.
float CutoutAlpha(float2 uv, float2 right, float2 down, float2 pixel)
{
    float2 size;
    uTexture.GetDimensions(size.x, size.y);
    right *= size;
    down *= size;
    // A float's bits are its logarithm, as for any other lookup.
    float level = asint(max(dot(right, right), dot(down, down))) * (0.5 / 8388608) - 63.5;

    // Hashed alpha testing (Wyman and McGuire) takes over where the shapes are finer than a pixel, at more and more
    // pixels over one level. With uv in the noise, leaves that overlap do not all cover the same pixels.
    float noise = frac(Dither(pixel) + uv.x + uv.y);
    float ditheredShare = saturate(level - (ditheredLevel - 1.0));
    bool isDithered = noise < ditheredShare;
    level = isDithered ? max(level, ditheredLevel) : min(level, ditheredLevel - 1.0);
    float alpha = uTexture.SampleLevel(uTextureSampler, uv, level).a;
    if (isDithered)
        return noise < alpha * ditheredShare ? 1.0 : 0.0;
    // The smaller levels are made to be cut at one half.
    return saturate(alpha + saturate(level) * (alphaCutoff / materialColor.a - 0.5));
}
#endif
