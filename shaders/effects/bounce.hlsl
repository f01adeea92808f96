// Screen-space global illumination (SSGI): gathers the light of the surfaces that hide the sky. From the coarse receivers,
// their light, the sky's sums and the mean so far. It gives the light that arrives, and the share of the hemisphere that is
// hidden by something too near for the sky's maps to tell.

static const int Rays = 4;
static const int RaySteps = 12;
// How far behind its face a surface is taken to reach, for each unit that a ray has gone.
static const float Thickness = 0.5;
// In the picture's mean light. A glint would leave a blotch.
static const float BrightestBounce = 64.0;

// Jarzynski and Olano's pcg3d: three unrelated numbers from 0 to 1.
float3 Hash(int2 texel)
{
    uint3 v = uint3(texel, 0) * 1664525u + 1013904223u;
    [unroll] for (int round = 0; round < 2; round++)
    {
        v.x += v.y * v.z;
        v.y += v.z * v.x;
        v.z += v.x * v.y;
        v ^= v >> 16u;
    }
    return float3(v >> 8u) * (1.0 / 16777216.0);
}

// Malley's method: a point of a disc, lifted to the hemisphere, is cosine-weighted.
float3 CosineRay(float3 normal, float2 place)
{
    float3 tangent = Unit(cross(normal, abs(normal.y) < 0.9 ? float3(0.0, 1.0, 0.0) : float3(1.0, 0.0, 0.0)));
    float2 way;
    sincos(place.x * WholeTurn, way.y, way.x);
    return (tangent * way.x + cross(normal, tangent) * way.y) * sqrt(place.y) + normal * sqrt(1.0 - place.y);
}

// What is nearer than this to a surface does not show in the sky's maps.
float Unresolved(float ahead)
{
    return 2.0 * (ahead < skySliceEnds.x ? skyTexelWidths.x : ahead < skySliceEnds.y ? skyTexelWidths.y : skyTexelWidths.z);
}

// Its places are among the receivers, and negative if there is none.
struct Hit
{
    float2 place;
    float distance;
    float2 passedBehind;  // the first surface that hid the ray
};

// Marches a ray through the picture, in steps that grow. Only what lies above the surface that it leaves counts.
Hit March(float3 start, float3 normal, float3 direction, float travelled, float growth)
{
    float2 size = SizeOf(source0);
    Hit hit = { (float2)-1.0, 0.0, (float2)-1.0 };
    [unroll] for (int step = 0; step < RaySteps; step++)
    {
        float3 end = start + direction * travelled;
        float2 place = TexelOf(end, size);
        bool isOpen = hit.place.x < 0.0 && end.z > 0.0 && all(place > 0.0) && all(place < size);
        Receiver other = ReceiverAt(source0, isOpen ? place : 0.0);
        float sunk = end.z - other.position.z;
        bool isAbove = dot(other.position - start, normal) > 0.0;
        if (isOpen && sunk > 0.0 && isAbove && hit.passedBehind.x < 0.0)
            hit.passedBehind = place;
        if (isOpen && sunk > 0.0 && sunk < travelled * Thickness && isAbove)
        {
            hit.place = place;
            hit.distance = travelled;
        }
        travelled *= growth;
    }
    return hit;
}

float4 Effect(int2 texel)
{
    Receiver own = ReceiverAt(source0, texel);
    float4 gathered = 0.0;
    if (own.exists)
    {
        float2 size = SizeOf(source0);
        float hidden = saturate(TexelAt(source2, (float2(texel) + 0.5) / size * SizeOf(source2)).y);
        float4 whole = source1.SampleLevel(uTextureSampler, 0.5, 16.0);
        float3 mean = whole.rgb / max(whole.a, 1e-6), behind = source1.Load(int3(texel, 0)).rgb;
        float3 scatter = Hash(texel);
        // In a closed room the sky is hidden from any other place too, which it is not for a mere crevice.
        float indoors = hidden * saturate(TexelAt(source2, frac(scatter.yz + stepNumber * 0.618034) * SizeOf(source2)).y);
        float4 guesses = float4(lerp(behind, mean, indoors), 1.0) * 0.25;
        float foundShare = 0.0;
        float width = TexelInWorld(own.position, size.y);
        float growth = pow(2.0 * max(size.x, size.y), 1.0 / RaySteps);
        float3 start = own.position + own.normal * (0.5 * width);
        [loop] for (int ray = 0; ray < Rays; ray++)
        {
            float3 choice = frac(scatter + (stepNumber * Rays + ray) * float3(0.8191725, 0.6710436, 0.5497005));
            float3 way = CosineRay(own.normal, choice.xy);
            Hit hit = March(start, own.normal, way, width * pow(growth, choice.z), growth);
            float2 found = hit.place, passed = hit.passedBehind;
            bool isFound = found.x >= 0.0;
            float3 light = min(TexelAt(source1, isFound ? found : passed).rgb, BrightestBounce * dot(mean, 1.0 / 3.0));
            // The far side of a surface is taken to lie between its near side and the place that it shades.
            if (!isFound || dot(ReceiverAt(source0, found).normal, way) > 0.0)
                light = sqrt(light * behind);
            if (isFound)
            {
                gathered += float4(light, hit.distance < Unresolved(start.z)) * (1.0 / Rays);
                foundShare += 1.0 / Rays;
            }
            if (passed.x >= 0.0)
                guesses += float4(light, 1.0);
        }
        // The rest of what hides the sky is out of sight. It is like what the rays passed behind; failing that, like this place,
        // or in a closed room like all that is seen.
        gathered.rgb += guesses.rgb / guesses.a * (max(hidden, gathered.w) - foundShare);
        if (keptShare > 0.0)
            gathered = lerp(gathered, source3.Load(int3(texel, 0)), keptShare);
    }
    return gathered;
}
