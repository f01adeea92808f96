// A cutout's alpha, from mip levels that keep its coverage. src/model/alpha makes them.

// The share of a multisampled pixel that a dithered cutout covers, where its alpha is 1.
static float ditheredCoverage = 1.0;

#if KEEPS_COVERAGE
// Roberts's R2 dither, from 0 to 1. It is in whole numbers, so every back end has the same.
float Dither(float2 pixel)
{
    int2 at = int2(pixel);
    return ((at.x * 49471 + at.y * 37345) & 65535) * (1.0 / 65536.0);
}

// Hashed alpha testing (Wyman and McGuire), of the share that a level holds.
float DitheredAlpha(float share, float noise, float2 uv)
{
#if ALPHA_TO_COVERAGE
    // A tiled fence is smoother by the sample. Leaves are not dithered so, as all their layers would take the same samples.
    if (any(uv != saturate(uv)))
    {
        ditheredCoverage = ceil(share * 4.0 - noise) / 4.0;
        return ditheredCoverage > 0.0 ? 1.0 : 0.0;
    }
#endif
    return noise < share ? 1.0 : 0.0;
}

// `opacity` will multiply the result. The lookup is never anisotropic: a mean of taps would thin the cutout out again.
float CutoutAlpha(float2 uv, float2 right, float2 down, float2 pixel, float opacity)
{
    float2 size;
    uTexture.GetDimensions(size.x, size.y);
    right *= size;
    down *= size;
    // A float's bits are its logarithm, as for any other lookup.
    float level = asint(max(dot(right, right), dot(down, down))) * (0.5 / 8388608) - 63.5;

    // Dithering takes over where the shapes are finer than a pixel, at more and more pixels over one level. Layers that
    // overlap differ in their level or their place on a card, and so cover different pixels. Tiled uv would make moire.
    float noise = frac(Dither(pixel) + 2.0 * level + saturate(uv.x) + saturate(uv.y));
    float ditheredShare = saturate(level - (ditheredLevel - 1.0));
    bool isDithered = noise < ditheredShare;
    level = isDithered ? max(level, ditheredLevel) : min(level, ditheredLevel - 1.0);
    float alpha = uTexture.SampleLevel(uTextureSampler, uv, level).a;
    if (isDithered)
        return DitheredAlpha(alpha, noise / ditheredShare, uv);
    // The smaller levels are made to be cut at one half.
    return saturate(alpha + saturate(level) * (alphaCutoff / max(opacity, 1e-6) - 0.5));
}
#endif
