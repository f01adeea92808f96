// Percentage-closer soft shadows (PCSS; Fernando, 2005): finds how far off the casters are, and filters over the
// penumbra that they make. Taps are placed in the world, so they cross a cube's edges.

#if HAS_SOFT_SHADOWS

static const int SearchTaps = 40;
static const int FilterTaps = 48;

// A caster lies between a point and the light's disc if its own penumbra reaches from the tap to the point. The filter
// counts no other, so a wall or a ceiling beside a point does not shade it. This share of the way is enough.
static const float LeastReach = 0.95;
// The search takes in more, since its few taps may miss the part of a thin caster that counts.
static const float LeastSearchReach = 0.3;
// Of the cone of taps.
static const float ConeSlope = 0.25;

// Each pixel turns its taps by interleaved gradient noise (Jimenez, 2014). Otherwise each tap would draw its own streak
// of a thin caster.
float2 FirstDirection()
{
    float turn = 6.2831853 * frac(52.982919 * frac(dot(ownPixel, float2(0.06711056, 0.00583715))));
    return float2(cos(turn), sin(turn));
}

// Turns by the golden angle, which spreads any number of taps evenly.
float2 NextDirection(float2 direction)
{
    const float2 turn = float2(-0.7373689, 0.6754903);
    return float2(direction.x * turn.x - direction.y * turn.y, direction.x * turn.y + direction.y * turn.x);
}

// Where the taps around a point lie: on a shallow cone over its tangent plane, so that it does not shadow itself.
struct TapCone
{
    float3 apex;
    float3 right;  // each is one unit across the light
    float3 up;
    float3 rise;
    float spread;  // the radius of the penumbra, for each unit of depth by which a caster is nearer
    float reach;   // how much of the way to a tap the penumbra of a caster on the cone would reach
    float depthRise;
};

TapCone ConeAround(float3 position, float3 normal, float3 toLight, float spread, float tangent)
{
    // Duff and others' orthonormal basis, about Y.
    float side = toLight.y < 0.0 ? -1.0 : 1.0;
    float a = -1.0 / (side + toLight.y);
    float b = toLight.x * toLight.z * a;
    float3 right = float3(1.0 + side * toLight.x * toLight.x * a, -side * toLight.x, side * b);
    float3 up = float3(b, -toLight.z, side + toLight.z * toLight.z * a);
    float3 slide = toLight / max(dot(toLight, normal), 0.05);
    right -= slide * dot(right, normal);
    up -= slide * dot(up, normal);
    TapCone cone = { position, right, up, toLight * ConeSlope, spread, ConeSlope * tangent, 0.0 };
    return cone;
}

float4 Tap(int slot, MapChoice map, TapCone cone, float2 direction, float radius)
{
    float3 offset = cone.right * direction.x + cone.up * direction.y + cone.rise;
    float4 place = PlaceOnMap(slot, map, cone.apex + offset * radius);
    place.z += radius * cone.depthRise;
    return place;
}

// The blocker search, on a spiral between two radii. It is dense in the middle, to serve narrow penumbras as well as
// wide ones. Gives the mean penumbra, or 0 for no caster, and the share of taps that met none, of which the outer ones
// count for more.
float2 FindPenumbra(int slot, MapChoice map, TapCone cone, float least, float most, bool isBlended)
{
    float firstLayer = shadowMaps[slot].firstLayer + (isBlended ? shadowDetails[slot].blendedOffset : 0.0);
    float2 direction = FirstDirection();
    float3 sums = 0.0;
    [loop] for (int tap = 0; tap < SearchTaps; tap++)
    {
        float share = tap / (SearchTaps - 1.0);
        float radius = lerp(least, most, share * share);
        float4 place = Tap(slot, map, cone, direction, radius);
        float stored = StoredDepth(place.xy, firstLayer + place.w);
        float penumbra = (stored - place.z) * cone.spread + radius * cone.reach;
        // A caster whose penumbra falls short of the point counts for little, unless it is in the middle. A near one
        // counts for more than a far one, which keeps a contact sharp.
        float reach = tap == 0 ? 1.0 : saturate((penumbra / radius - LeastSearchReach) / (1.0 - LeastSearchReach));
        float nearness = reach * reach * most / (penumbra + least);
        float weight = nearness * nearness;
        bool isCaster = IsOnMap(slot, place) && stored > max(place.z, 0.0);
        sums += isCaster ? float3(penumbra * weight, weight, 0.0) : float3(0.0, 0.0, tap + 0.5);
        direction = NextDirection(direction);
    }
    return float2(sums.y > 0.0 ? sums.x / sums.y : 0.0, sums.z * 2.0 / (SearchTaps * SearchTaps));
}

// PCF over a Vogel disc.
float FilterDisc(int slot, MapChoice map, TapCone cone, float radius, bool isBlended)
{
    float2 direction = FirstDirection();
    float sum = 0.0;
    [loop] for (int tap = 0; tap < FilterTaps; tap++)
    {
        float4 place = Tap(slot, map, cone, direction, radius * sqrt((tap + 0.5) / FilterTaps));
        sum += HardShadow(slot, place, isBlended, true);
        direction = NextDirection(direction);
    }
    return sum / FilterTaps;
}

float SoftShadow(int slot, MapChoice map, float3 position, float3 normal, bool isBlended, bool isNeeded)
{
    float4 place = PlaceOnMap(slot, map, position);
    float lit = HardShadow(slot, place, isBlended, isNeeded);
    float3 toLight = -lights[slot].direction;
    float texel = TexelWidth(slot, map);
    float spread = shadowDetails[slot].radius * DepthSpan(slot, map);
    float tangent = shadowDetails[slot].radius;
    // A cascade has only so much margin around its slice.
    float widest = texel * shadowMaps[slot].size * (map.isCascade ? 0.1 : 0.5);
    widest = min(widest, (1.0 - place.z) * spread);
    if (!Has(slot, IsParallel))
    {
        float away = distance(lights[slot].position, position);
        toLight = (lights[slot].position - position) / away;
        texel *= away;
        tangent /= away;
        spread = shadowDetails[slot].radius / (place.z - shadowMaps[slot].depthOffset);
        widest = min(3.0 * shadowDetails[slot].radius, 0.5 * away);
    }
    if (isNeeded && widest > 0.5 * texel)
    {
        TapCone cone = ConeAround(position, normal, toLight, spread, tangent);
        float2 found = FindPenumbra(slot, map, cone, 0.5 * texel, widest, isBlended);
        bool isUmbra = !isBlended && found.y == 0.0 && 3.0 * found.x < widest && found.x > 8.0 * texel;
        // In shadow, a far caster may hide a near one, which must then count for every tap. A thin caster with a wide
        // penumbra hides little.
        float thinness = saturate(3.0 * found.x / widest) * saturate(6.0 * found.y - 3.3);
        cone.depthRise = max(lit, thinness) * max(LeastReach - cone.reach, 0.0) / spread;
        if (found.x > 0.25 * texel && !isUmbra)
            lit = FilterDisc(slot, map, cone, min(found.x, widest), isBlended);
    }
    return lit;
}

#endif
