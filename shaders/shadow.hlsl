// Shadow map lookups, with 2x2 percentage-closer filtering (PCF) and a normal offset.

// Each back end addresses the shadow texture in its own way.
float CompareDepth(float2 texel, float layer, float depth);

// What is known of each light with a shadow map when the shader is compiled.
static const int IsParallel = 1;
static const int IsSpot = 2;
static const int HasCube = 4;
static const int Fades = 8;

bool Has(int slot, int trait)
{
    return (SHADOW_TRAITS >> 4 * slot & trait) != 0;
}

// The filter reads up to sqrt(2) texels away. Lifting the point this far off its surface, with the slope bias that
// casters get, keeps the surface from shadowing itself at any angle.
static const float NormalOffsetTexels = 1.25;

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

// How much of a light reaches a point, from 0 to 1.
float Shadow(int slot, float3 position, float3 normal, bool isNeeded)
{
    float lift = shadowMaps[slot].texelWidth * NormalOffsetTexels;
    float4 place;
    if (Has(slot, IsParallel))
    {
        place = float4(mul(shadowMaps[slot].texelFromWorld, float4(position + normal * lift, 1.0)).xyz, 0.0);
    }
    else
    {
        float3 lifted = position + normal * (lift * distance(position, lights[slot].position));
        if (Has(slot, HasCube))
        {
            place = CubeTexel(slot, lifted - lights[slot].position);
        }
        else
        {
            float4 projected = mul(shadowMaps[slot].texelFromWorld, float4(lifted, 1.0));
            place = float4(projected.xyz * (1.0 / projected.w), 0.0);
        }
    }

    // Nothing casts a shadow outside the map.
    float halfSize = shadowMaps[slot].size * 0.5;
    float2 offCentre = abs(place.xy - halfSize);
    bool isInside = max(offCentre.x, offCentre.y) < halfSize - 0.5;
    // A lookup that does not matter reads a corner, which stays in the cache.
    float2 texel = isInside && isNeeded ? place.xy : 0.0;
    float lit = CompareDepth(texel, shadowMaps[slot].firstLayer + place.w, max(place.z, 0.0));
    lit = isInside ? lit : 1.0;

    if (Has(slot, Fades))
    {
        float3 fromCamera = position - eyePosition;
        float share = dot(fromCamera, fromCamera) * shadowMaps[slot].inverseReachSquared;
        lit = max(lit, saturate(share * 5.0 - 4.0));  // fades over the last tenth of the distance
    }
    return lit;
}
