// Adds some directions of the sky to what each receiver has seen of it, by their shadow maps. From the receivers, their lobes
// and the sums so far: the light that arrives, the share of the hemisphere that is hidden, and in the specular lobe the light
// that arrives and all that there is.

float4 Effect(int2 texel)
{
    Receiver own = ReceiverAt(source0, texel);
    float4 sums = 0.0;
    if (own.exists)
    {
        float4 lobe = source1.Load(int3(texel, 0));
        float alpha = lobe.w * lobe.w;
        float3 mirrored = Unit(lerp(reflect(-ToViewer(own.position), lobe.xyz), lobe.xyz, alpha * alpha));
        float sharpness = 1.0 / max(6.0 * alpha * alpha, narrowestLobe);
        if (keptShare > 0.0)
            sums = source2.Load(int3(texel, 0));
        [unroll] for (int layer = 0; layer < SkyMapCount; layer++)
        {
            SkyMap map = skyMaps[layer];
            // Each slice fades into the next over the last fifth of its distance.
            float2 passed = saturate(max(own.position.z, 1e-10) * map.inverseSlice * 5.0 - 4.0);
            map.light *= passed.x - passed.y;
            map.share *= passed.x - passed.y;
            float facing = saturate(dot(lobe.xyz, map.toward));
            float4 lifted = float4(own.position + own.normal * (map.texelWidth * NormalOffsetTexels), 1.0);
            float3 place = float3(dot(map.rows[0], lifted), dot(map.rows[1], lifted), dot(map.rows[2], lifted));
            bool isNeeded = facing > 0.0 && all(abs(place.xy - 0.5 * skyMapSize) < 0.5 * skyMapSize - 0.5);
            float open = isNeeded ? CompareDepth(isNeeded ? place.xy : 0.0, layer, max(place.z, 0.0)) : 1.0;
            if (skyHasBlended > 0.0 && isNeeded)
                open *= saturate(1.0 - (1.0 - Transmittance(place.xy, layer, SkyMapCount, max(place.z, 0.0))) * (1.0 / MostOpacity));
            float falloff = 1.0 / (1.0 + (1.0 - dot(mirrored, map.toward)) * sharpness);
            float inLobe = falloff * falloff * falloff * falloff * saturate(4.0 * min(facing, dot(own.normal, map.toward))) * map.light;
            sums += float4(open * facing * map.light, (1.0 - open) * facing * map.share, open * inLobe, inLobe);
        }
    }
    return sums;
}
