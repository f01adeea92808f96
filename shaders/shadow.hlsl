// Shadow map lookups, with 2x2 percentage-closer filtering (PCF) and a normal offset; in cascades, and through
// blended casters. A BOARD has neither of those.

// Each back end addresses the shadow texture in its own way.
float CompareDepth(float2 texel, float layer, float depth);
// The depth at or around a texel.
float StoredDepth(float2 texel, float layer);
// What the blended casters of a solid layer leave of the light: all of it, before the nearest of them.
float Transmittance(float2 texel, float layer, float blendedOffset, float depth);

// What is known of each light with a shadow map when the shader is compiled.
static const int IsParallel = 1;
static const int IsSpot = 2;
static const int HasCube = 4;
static const int Fades = 8;
static const int IsSoft = 16;
#define HAS_SOFT_SHADOWS (!BOARD && (SHADOW_TRAITS & 0x84210) != 0)

bool Has(int slot, int trait)
{
    return (SHADOW_TRAITS >> 5 * slot & trait) != 0;
}

// The filter reads up to sqrt(2) texels away. Lifting the point this far off its surface, with the slope bias that
// casters get, keeps the surface from shadowing itself at any angle.
static const float NormalOffsetTexels = 1.25;

// From this share of its end on, a cascade fades into the next.
static const float CascadeBlendStart = 0.85;

// From a cascade's depth 0 to 1, in widths of its texel. As in src/frame/shadow_depths.rs.
static const float DeepestTexels = 2097152.0;

// A blended caster is stored as a little short of opaque, so that it can take its own share out again when it is lit.
// src/soft/raster/opacity.rs has the same numbers.
static const float MostOpacity = 31.0 / 32.0;
static const float LeastAlpha = 1.0 / 255.0;

// The alpha of the surface that is being lit, if it is blended. The pixel stage sets this.
static float ownAlpha = 0.0;

// The pixel that is being lit. The pixel stage sets this.
static float2 ownPixel = 0.0;

// Which of a light's maps is looked up. A cube counts as one.
struct MapChoice
{
    bool isCascade;
    Cascade cascade;
    float layer;
};

// The texel, depth and layer that a ray from the light lands on. Faces go +X, -X, +Y, -Y, +Z, -Z.
float4 CubeTexel(int slot, float3 ray)
{
    float3 size = abs(ray);
    bool isX = size.x >= max(size.y, size.z);
    bool isY = !isX && size.y >= size.z;
    float along = isX ? ray.x : isY ? ray.y : ray.z;
    float right = isX ? ray.z : isY ? ray.x : -ray.x;
    float up = isY ? ray.z : ray.y;
    float inverse = 1.0 / along;
    float2 texel = float2(right * inverse, -up * abs(inverse)) * shadowMaps[slot].faceScale;
    float depth = shadowMaps[slot].depthOffset + shadowMaps[slot].depthScale * abs(inverse);
    float face = (isX ? 0.0 : isY ? 2.0 : 4.0) + (along < 0.0 ? 1.0 : 0.0);
    return float4(texel + shadowMaps[slot].size * 0.5, depth, face);
}

// The distance from a parallel map's depth 0 to 1.
float DepthSpan(int slot, MapChoice map)
{
    float own = max(map.cascade.texelWidth * DeepestTexels, shadowDetails[slot].leastDepthSpan);
    return map.isCascade ? min(own, shadowMaps[slot].depthScale) : shadowMaps[slot].depthScale;
}

// The texel, depth and layer that a point lands on.
float4 PlaceOnMap(int slot, MapChoice map, float3 position)
{
    if (Has(slot, HasCube))
        return CubeTexel(slot, position - lights[slot].position);
    float4 projected = mul(shadowMaps[slot].texelFromWorld, float4(position, 1.0));
    if (!Has(slot, IsParallel))
        return float4(projected.xyz * (1.0 / projected.w), 0.0);
    if (map.isCascade)
    {
        float2 texel = projected.xy * (1.0 / map.cascade.texelWidth) + map.cascade.offset;
        return float4(texel, projected.z * (1.0 / DepthSpan(slot, map)) + 0.5, map.layer);
    }
    return float4(projected.xyz, 0.0);
}

// In the world; at distance 1 unless the map is parallel.
float TexelWidth(int slot, MapChoice map)
{
    return map.isCascade ? max(map.cascade.texelWidth, shadowMaps[slot].texelWidth) : shadowMaps[slot].texelWidth;
}

// Nothing casts a shadow outside the map.
bool IsOnMap(int slot, float4 place)
{
    float halfSize = shadowMaps[slot].size * 0.5;
    float2 offCentre = abs(place.xy - halfSize);
    return max(offCentre.x, offCentre.y) < halfSize - 0.5;
}

// What the solid casters, or the blended ones, leave of the light at a place.
float HardShadow(int slot, float4 place, bool isBlended, bool isNeeded)
{
    bool isInside = IsOnMap(slot, place);
    // A lookup that does not matter reads a corner, which stays in the cache.
    float2 texel = isInside && isNeeded ? place.xy : 0.0;
    float layer = shadowMaps[slot].firstLayer + place.w;
    float lit;
    if (isBlended)
        lit = Transmittance(texel, layer, shadowDetails[slot].blendedOffset, max(place.z, 0.0));
    else
        lit = CompareDepth(texel, layer, max(place.z, 0.0));
    return isInside ? lit : 1.0;
}

#if HAS_SOFT_SHADOWS
// In penumbra.hlsl.
float SoftShadow(int slot, MapChoice map, float3 position, float3 normal, bool isBlended, bool isNeeded);
#endif

float FilteredShadow(int slot, MapChoice map, float3 position, float3 normal, bool isBlended, bool isNeeded)
{
#if HAS_SOFT_SHADOWS
    if (Has(slot, IsSoft))
        return SoftShadow(slot, map, position, normal, isBlended, isNeeded);
#endif
    return HardShadow(slot, PlaceOnMap(slot, map, position), isBlended, isNeeded);
}

bool MayLieBehindBlended(int slot, MapChoice map, float3 position)
{
    if (!Has(slot, IsParallel) || Has(slot, IsSoft))
        return true;
    float2 across = mul(shadowMaps[slot].texelFromWorld, float4(position, 1.0)).xy;
    float2 outside = max(shadowDetails[slot].blendedBox.xy - across, across - shadowDetails[slot].blendedBox.zw);
    return max(outside.x, outside.y) < (map.isCascade ? 2.0 * map.cascade.texelWidth : 2.0);
}

// The least light that a blended surface gets. With another behind it, only the nearest is sure to lie before it.
float LeastTransmittance(int slot, MapChoice map, float3 above, float3 below)
{
    float4 front = PlaceOnMap(slot, map, above);
    float4 back = PlaceOnMap(slot, map, below);
    float offset = shadowDetails[slot].blendedOffset;
    float layer = shadowMaps[slot].firstLayer + offset;
    float isNearest = CompareDepth(front.xy, layer + front.w, front.z);
    float isFarthest = CompareDepth(back.xy, layer + 2.0 * offset + back.w, 1.0 - back.z);
    float nearest = Transmittance(front.xy, layer + front.w, offset, 0.0);
    return saturate(nearest + isNearest) * saturate(2.0 - 2.0 * isFarthest);
}

float ShadowOnMap(int slot, MapChoice map, float3 position, float3 normal, bool isNeeded)
{
    float lift = TexelWidth(slot, map) * NormalOffsetTexels;
    if (!Has(slot, IsParallel))
        lift *= distance(position, lights[slot].position);
    float3 lifted = position + normal * lift;
    float lit = FilteredShadow(slot, map, lifted, normal, false, isNeeded);
    if (!BOARD && shadowDetails[slot].blendedOffset > 0.0)
    {
        bool isBehind = isNeeded && lit > 0.0 && MayLieBehindBlended(slot, map, lifted);
        if (isBehind)
        {
            float others = FilteredShadow(slot, map, lifted, normal, true, isBehind) / (1.0 - MostOpacity * ownAlpha);
            if (BLEND && shadowDetails[slot].hasEndLayers > 0.0)
                others = max(others, LeastTransmittance(slot, map, lifted, position - normal * lift));
            lit *= saturate(1.0 - (1.0 - others) * (1.0 / MostOpacity));
        }
    }
    return lit;
}

MapChoice CascadeAt(int slot, float viewDepth)
{
    MapChoice map = { true, shadowDetails[slot].cascades[0], 0.0 };
    [unroll] for (int index = 1; index < MaxCascades; index++)
    {
        if (viewDepth > shadowDetails[slot].cascades[index - 1].end)
        {
            map.cascade = shadowDetails[slot].cascades[index];
            map.layer = index;
        }
    }
    return map;
}

float CascadedShadow(int slot, float3 position, float3 normal, bool isNeeded)
{
    float viewDepth = dot(shadowDetails[slot].viewDepth, float4(position, 1.0));
    MapChoice map = CascadeAt(slot, viewDepth);
    float lit = ShadowOnMap(slot, map, position, normal, isNeeded);
    bool isFading = isNeeded && viewDepth > map.cascade.end * CascadeBlendStart;
    if (isFading)
    {
        MapChoice next = CascadeAt(slot, map.cascade.end * 1.01);
        float share = (viewDepth / map.cascade.end - CascadeBlendStart) * (1.0 / (1.0 - CascadeBlendStart));
        lit = lerp(lit, ShadowOnMap(slot, next, position, normal, isFading), share);
    }
    return lit;
}

// How much of a light reaches a point, from 0 to 1.
float Shadow(int slot, float3 position, float3 normal, bool isNeeded)
{
    float lit;
    if (!BOARD && Has(slot, IsParallel) && shadowDetails[slot].cascadeCount > 0.0)
        lit = CascadedShadow(slot, position, normal, isNeeded);
    else
        lit = ShadowOnMap(slot, (MapChoice)0, position, normal, isNeeded);

    if (Has(slot, Fades))
    {
        float3 fromCamera = position - eyePosition;
        float share = dot(fromCamera, fromCamera) * shadowMaps[slot].inverseReachSquared;
        lit = max(lit, saturate(share * 5.0 - 4.0));  // fades over the last tenth of the distance
    }
    return lit;
}
