// The textures of a `pbr` surface. Maps that lie in one image share a lookup. Each X_MAP is the number of its lookup, or 0.
// src/shader/maps.rs binds them.

[[vk::binding(500, 2)]] Texture2D environmentMap;
[[vk::binding(501, 2)]] SamplerState environmentSampler;

#if SHADING == PBR
// An X macro: `each` gets a lookup's number and its two bindings.
#define LOOKUPS_0(each)
#define LOOKUPS_1(each) LOOKUPS_0(each) each(1, 502, 503)
#define LOOKUPS_2(each) LOOKUPS_1(each) each(2, 504, 505)
#define LOOKUPS_3(each) LOOKUPS_2(each) each(3, 506, 507)
#define LOOKUPS_4(each) LOOKUPS_3(each) each(4, 508, 509)
#define LOOKUPS_5(each) LOOKUPS_4(each) each(5, 510, 511)
#define LOOKUPS_6(each) LOOKUPS_5(each) each(6, 512, 513)
#define LOOKUPS_7(each) LOOKUPS_6(each) each(7, 514, 515)
#define LOOKUPS_8(each) LOOKUPS_7(each) each(8, 516, 517)
#define LOOKUPS_9(each) LOOKUPS_8(each) each(9, 518, 519)
#define LOOKUPS_10(each) LOOKUPS_9(each) each(10, 520, 521)
#define LOOKUPS_11(each) LOOKUPS_10(each) each(11, 522, 523)
#define LOOKUPS_12(each) LOOKUPS_11(each) each(12, 524, 525)
#define LOOKUPS_13(each) LOOKUPS_12(each) each(13, 526, 527)
#define LOOKUPS_14(each) LOOKUPS_13(each) each(14, 528, 529)
#define LOOKUPS_15(each) LOOKUPS_14(each) each(15, 530, 531)
#define LOOKUPS_16(each) LOOKUPS_15(each) each(16, 532, 533)
#define LOOKUPS_17(each) LOOKUPS_16(each) each(17, 534, 535)
#define LOOKUPS_OF(count, each) LOOKUPS_##count(each)
#define LOOKUPS_UP_TO(count, each) LOOKUPS_OF(count, each)

#define DECLARE_LOOKUP(number, image, how) \
    [[vk::binding(image, 2)]] Texture2D map##number; \
    [[vk::binding(how, 2)]] SamplerState mapSampler##number;
LOOKUPS_UP_TO(LOOKUP_COUNT, DECLARE_LOOKUP)

// Where a map is read, and how that changes from one pixel to the next.
struct Place
{
    float2 uv;
    float2 right;
    float2 down;
};

// For 0, the vertices' own uv.
Place PlaceOf(int lookup, Varyings v, Pixel pixel)
{
    Place place = { Uv(v.uv), pixel.uvRight.xy, pixel.uvDown.xy };
    if ((ON_SECOND_UV >> lookup & 1) != 0)
    {
        place.uv = v.secondUv;
        place.right = pixel.secondUvRight;
        place.down = pixel.secondUvDown;
    }
    else if (AFFINE_UV)
    {
        place.right = Uv(v.uv + pixel.uvRight) - place.uv;
        place.down = Uv(v.uv + pixel.uvDown) - place.uv;
    }
#if LOOKUP_COUNT
    if (lookup > 0)
    {
        float3 a = mapRows[max(lookup - 1, 0) * 2].xyz, b = mapRows[max(lookup - 1, 0) * 2 + 1].xyz;
        place.uv = float2(dot(a.xy, place.uv) + a.z, dot(b.xy, place.uv) + b.z);
        place.right = float2(dot(a.xy, place.right), dot(b.xy, place.right));
        place.down = float2(dot(a.xy, place.down), dot(b.xy, place.down));
    }
#endif
    return place;
}

// By the number of the lookup. The first is white, for the maps that are absent.
struct Texels
{
    float4 of[LOOKUP_COUNT + 1];
};

#define LOOK_UP(number, image, how) \
    place = PlaceOf(number, v, pixel); \
    texels.of[number] = Filtered(number, map##number, mapSampler##number, place.uv, place.right, place.down);

Texels LookUpMaps(Varyings v, Pixel pixel)
{
    Texels texels;
    Place place;
    texels.of[0] = 1.0;
    LOOKUPS_UP_TO(LOOKUP_COUNT, LOOK_UP)
    return texels;
}

// Rows: the tangent, the bitangent and the normal, all of the front. They follow the first map that needs them.
float3x3 TangentSpace(Varyings v, Pixel pixel)
{
    float3 normal = Unit(v.normal);
    float3 along = v.tangent.xyz;
    float handedness = v.tangent.w;
    if (!HAS_TANGENTS)
    {
        // The ways in which u grows and v falls on this triangle.
        Place place = PlaceOf(NORMAL_MAP ? NORMAL_MAP : CLEARCOAT_NORMAL_MAP ? CLEARCOAT_NORMAL_MAP : ANISOTROPY_MAP, v, pixel);
        float turn = place.right.x * place.down.y - place.right.y * place.down.x < 0.0 ? -1.0 : 1.0;
        along = Unit((pixel.positionRight * place.down.y - pixel.positionDown * place.right.y) * turn);
        float3 up = (pixel.positionRight * place.down.x - pixel.positionDown * place.right.x) * turn;
        handedness = dot(cross(normal, along), up);
    }
    float3 tangent = Unit(along - normal * dot(normal, along));
    return float3x3(tangent, cross(normal, tangent) * (handedness < 0.0 ? -1.0 : 1.0), normal);
}

float3 MappedNormal(float3x3 tangentSpace, float4 texel, float scale)
{
    float3 bent = texel.xyz * 2.0 - 1.0;
    return Unit((tangentSpace[0] * bent.x + tangentSpace[1] * bent.y) * scale + tangentSpace[2] * bent.z);
}
#endif
