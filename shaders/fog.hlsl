// Exponential fog, which may thin with height.

#if HAS_FOG
// In surface.hlsl.
float3 Ahead();

// The share of light that comes through, from a point to the camera.
float FogTransmittance(float3 position)
{
    float3 ray = position - eyePosition;
    if (all(cameraClipFromWorld[3].xyz == 0.0))
        ray = Ahead() * dot(ray, Ahead());
    float away = length(ray), fogged = max(away - fogStart, 0.0);
    // Heights count from where the density is as given, in units of thinning. The integral of an exponential between them.
    float end = (position.y + worldOrigin.y - fogHeight) * fogThinning;
    float rise = ray.y * fogThinning * fogged / max(away, 1e-20);
    float span = max(abs(rise), 0.01);
    float mean = fogThinning > 0.0 ? exp(min(-min(end, end - rise), 60.0)) * (1.0 - exp(-span)) / span : 1.0;
    return exp(-min(fogDensity * fogged * mean, 60.0));
}

// A tone map shows only a very bright light as a pale colour, and pales it on the way. So thin fog takes the colour that is
// shown, or it would outshine all that it covers, and be too saturated.
float3 MixFog(float3 color, float transmittance)
{
    float peak = max(fogColor.r, max(fogColor.g, fogColor.b)) * (TONE_MAPPED ? exposure : 1.0);
    float3 thin = fogColor / max(peak, 1.0);
    if (TONE_MAPPED && TONE_MAP != 0)
        thin = lerp(thin, ToneMap(fogColor, exposure) / max(exposure, 1e-20), saturate(peak - 1.0));
    float share = 1.0 - transmittance, fourthPower = share * share * share * share;
    float thickness = fourthPower * fourthPower * fourthPower * fourthPower;
    return lerp(color, lerp(thin, fogColor, thickness), share);
}

float3 Fogged(float3 color, float3 position)
{
    return MixFog(color, FogTransmittance(position));
}

// Only fog that thins leaves any sky to be seen, so an even one is not laid over it.
float3 FoggedSky(float3 color, float3 direction)
{
    float3 start = eyePosition + direction * fogStart;
    float density = fogDensity * exp(min((fogHeight - start.y - worldOrigin.y) * fogThinning, 60.0));
    return fogThinning > 0.0 ? MixFog(color, exp(-min(density / (fogThinning * max(direction.y, 1e-6)), 60.0))) : color;
}
#endif
