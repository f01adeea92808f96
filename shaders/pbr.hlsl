// The glTF 2.0 metallic-roughness model, and light from an environment. Only variants that need it include this file.
// Lights are scaled by pi, so that a matt surface is as bright here as with the other shading models.

#define SECOND_UV 2

static const float Pi = 3.14159265;
// Below this a highlight is smaller than a pixel, and flickers.
static const float LeastRoughness = 0.06;

// Glass that is clearer than this is fading out, and its highlights with it.
static const float ClearestGlass = 0.05;

// src/shader/maps.rs binds those that a variant reads.
[[vk::binding(500, 2)]] Texture2D metalRoughMap;
[[vk::binding(501, 2)]] SamplerState metalRoughSampler;
[[vk::binding(502, 2)]] Texture2D normalMap;
[[vk::binding(503, 2)]] SamplerState normalSampler;
[[vk::binding(504, 2)]] Texture2D occlusionMap;
[[vk::binding(505, 2)]] SamplerState occlusionSampler;
[[vk::binding(506, 2)]] Texture2D emissiveMap;
[[vk::binding(507, 2)]] SamplerState emissiveSampler;
[[vk::binding(508, 2)]] Texture2D environmentMap;
[[vk::binding(509, 2)]] SamplerState environmentSampler;

#if HAS_ENVIRONMENT
// The light that comes from a unit direction. src/model/environment.rs describes the texture.
float3 Radiance(float3 direction, float level)
{
    float3 d = IntoEnvironment(direction);
    float2 uv = float2(0.5 + atan2(d.x, 1e-12 - d.z) * (0.5 / Pi), acos(clamp(d.y, -1.0, 1.0)) * (1.0 / Pi));
    float4 texel = environmentMap.SampleLevel(environmentSampler, uv, level);
    float3 root = texel.rgb * (1.0 + 15.0 * texel.a * texel.a);
    return root * root * environmentUnit;
}
#endif

float3 FromLinear(float3 color)
{
    return LINEAR ? color : EncodeSrgb(color);
}

#if BACKGROUND
float3 Background(float2 uv)
{
    // The pixel's ray is where the planes of its column and its row meet.
    float3 column = cameraClipFromWorld[0].xyz - (uv.x * 2.0 - 1.0) * cameraClipFromWorld[3].xyz;
    float3 row = cameraClipFromWorld[1].xyz - (1.0 - uv.y * 2.0) * cameraClipFromWorld[3].xyz;
    return FromLinear(Radiance(Unit(cross(row, column)), 0.0));
}
#endif

#if SHADING == PBR
// Where a map is read, and how that changes from one pixel to the next.
struct Place
{
    float2 uv;
    float2 right;
    float2 down;
};

Place PlaceOn(int map, int uvSet, Varyings v, Pixel pixel)
{
    float2 uv = Uv(v.uv), right = pixel.uvRight.xy, down = pixel.uvDown.xy;
    if (uvSet == SECOND_UV)
    {
        uv = v.secondUv;
        right = pixel.secondUvRight;
        down = pixel.secondUvDown;
    }
    else if (AFFINE_UV)
    {
        right = Uv(v.uv + pixel.uvRight) - uv;
        down = Uv(v.uv + pixel.uvDown) - uv;
    }
    float3 a = mapRows[map * 2].xyz, b = mapRows[map * 2 + 1].xyz;
    Place place;
    place.uv = float2(dot(a.xy, uv) + a.z, dot(b.xy, uv) + b.z);
    place.right = float2(dot(a.xy, right), dot(b.xy, right));
    place.down = float2(dot(a.xy, down), dot(b.xy, down));
    return place;
}

#if NORMAL_MAP
float3 MappedNormal(Varyings v, Pixel pixel)
{
    Place place = PlaceOn(1, NORMAL_MAP, v, pixel);
    float3 bent = Filtered(2, normalMap, normalSampler, place.uv, place.right, place.down).xyz * 2.0 - 1.0;
    float3 normal = Unit(v.normal);
    float3 along = v.tangent.xyz;
    float handedness = v.tangent.w;
    if (!HAS_TANGENTS)
    {
        // The ways in which u grows and v falls on this triangle.
        float turn = place.right.x * place.down.y - place.right.y * place.down.x < 0.0 ? -1.0 : 1.0;
        along = Unit((pixel.positionRight * place.down.y - pixel.positionDown * place.right.y) * turn);
        float3 up = (pixel.positionRight * place.down.x - pixel.positionDown * place.right.x) * turn;
        handedness = dot(cross(normal, along), up);
    }
    float3 tangent = Unit(along - normal * dot(normal, along));
    float3 bitangent = cross(normal, tangent) * (handedness < 0.0 ? -1.0 : 1.0);
    return Unit((tangent * bent.x + bitangent * bent.y) * normalScale + normal * bent.z);
}
#endif

// A point of a surface, and the light that it has gathered so far.
struct Point
{
    float3 position;
    float3 normal;
    float3 meshNormal;  // shadows are looked up with this one, which no map bends
    float3 toEye;
    float facing;       // n.v
    float roughness;
    float3 reflectance; // head on
    float3 diffuse;
    float3 specular;
    float3 sheen;
};

float Grazing(float cosine)
{
    float rest = 1.0 - cosine;
    return rest * rest * rest * rest * rest;
}

// The BRDF: GGX with height-correlated Smith visibility and Schlick's Fresnel. `light` has n.l in it already.
void Gather(inout Point p, float3 toLight, float3 light)
{
    float3 halfway = Unit(toLight + p.toEye);
    float nl = saturate(dot(p.normal, toLight)), nh = saturate(dot(p.normal, halfway));
    float alpha = p.roughness * p.roughness, alphaSquared = alpha * alpha;
    float spread = (1.0 - nh * nh) + nh * nh * alphaSquared;
    float masking = nl * sqrt(lerp(p.facing * p.facing, 1.0, alphaSquared))
                  + p.facing * sqrt(lerp(nl * nl, 1.0, alphaSquared));
    float3 fresnel = lerp(p.reflectance, 1.0, Grazing(saturate(dot(p.toEye, halfway))));
    p.diffuse += light;
    p.specular += light * fresnel * (0.5 * alphaSquared / (spread * spread * masking));
    if (HAS_SHEEN)
    {
        // Estevez and Kulla's distribution, with Neubelt and Pettineo's visibility.
        float sharpness = 1.0 / max(sheenRoughness * sheenRoughness, 0.01);
        float fibres = (2.0 + sharpness) * pow(max(1.0 - nh * nh, 1e-4), sharpness * 0.5);
        p.sheen += light * (fibres / (8.0 * (nl + p.facing - nl * p.facing)));
    }
}

void GatherLight(inout Point p, int index, float share)
{
    bool isSun = lights[index].kind == DirectionalLight;
    float3 toLight = isSun ? -lights[index].direction : Unit(lights[index].position - p.position);
    Gather(p, toLight, lights[index].color * (Strength(index, p.position, p.normal) * share));
}

void GatherLights(inout Point p)
{
    [unroll] for (int slot = 0; slot < SHADOW_COUNT; slot++)
        GatherLight(p, slot, hasShadowMaps ? Shadow(slot, p.position, p.meshNormal, true) : 1.0);
    for (int sun = SHADOW_COUNT; sun < SHADOW_COUNT + SUN_COUNT; sun++)
        Gather(p, -lights[sun].direction, lights[sun].color * SunStrength(sun, p.normal));
    if (HAS_OTHER_LIGHTS)
    {
        for (int index = SHADOW_COUNT + SUN_COUNT; index < uLightCount; index++)
            GatherLight(p, index, 1.0);
    }
}

// The share of even light that the specular lobe returns: Karis's fit, with what scatters more than once put back.
float3 SpecularAlbedo(Point p)
{
    float4 r = p.roughness * float4(-1.0, -0.0275, -0.572, 0.022) + float4(1.0, 0.0425, 1.04, -0.04);
    float edge = min(r.x * r.x, exp2(-9.28 * p.facing)) * r.x + r.y;
    float2 split = float2(-1.04, 1.04) * edge + r.zw;
    return saturate((p.reflectance * split.x + split.y) * (1.0 + p.reflectance * (1.0 / (split.x + split.y) - 1.0)));
}

// The ambient counts as an environment of one colour.
void GatherSurroundings(inout Point p, float3 specularAlbedo, float occlusion)
{
    float3 around = uAmbient, mirrored = uAmbient;
#if HAS_ENVIRONMENT
    // A rough lobe leans toward the normal.
    float3 ray = Unit(lerp(reflect(-p.toEye, p.normal), p.normal, p.roughness * p.roughness * p.roughness));
    around += Irradiance(p.normal);
    mirrored += Radiance(ray, environmentLastLevel * p.roughness * (2.0 - p.roughness));
    if (!HAS_ENVIRONMENT_SUN && any(sunColor > 0.0))
        Gather(p, TowardSun(), Sunlight(p.normal) * occlusion);
#endif
    p.diffuse += around * occlusion;
    p.specular += mirrored * specularAlbedo * occlusion;
    float rim = 1.0 - p.facing;
    p.sheen += around * (occlusion * (0.16 * sheenRoughness + 0.6 * rim * rim * rim));
}

float3 ToEye(float3 position)
{
    bool isParallel = all(cameraClipFromWorld[3].xyz == 0.0);
    return Unit(isParallel ? cross(Unit(cameraClipFromWorld[0].xyz), Unit(cameraClipFromWorld[1].xyz))
                           : eyePosition - position);
}

// Alpha thins what lies under a dielectric's surface, and not what that surface reflects. This puts back the reflection
// that blending would take, with as much more alpha as it needs. `opacity` is the part of alpha that no texel or vertex
// gives: on a rough surface those are taken to draw an outline, as of a leaf.
float4 KeepHighlights(float4 base, Point p, float metallic, float opacity)
{
    float asGlass = saturate(base.a / ClearestGlass);
    float asOutline = base.a / clamp(opacity, ClearestGlass, 1.0);
    float presence = min(lerp(asGlass, asOutline, saturate(p.roughness * 5.0 - 1.0)), 1.0);
    float3 lost = p.specular * (max(presence - base.a, 0.0) * (1.0 - metallic));
    float alpha = lerp(base.a, 1.0, saturate(max(lost.r, max(lost.g, lost.b))));
    return base.a > 0.0 && base.a < 1.0 ? float4((base.rgb * base.a + lost) / alpha, alpha) : base;
}

// Takes the fragment's albedo, position and normal, and sets its normal, its light and the colour of its base.
void LightPbr(inout Fragment f, Varyings v, Pixel pixel, bool isFront, float opacity)
{
    float3 albedo = LINEAR ? f.albedo.rgb : DecodeSrgb(f.albedo.rgb);
    float metallic = metallicFactor, roughness = roughnessFactor, occlusion = 1.0;
    float3 emitted = emissiveColor;
    Point p = (Point)0;
    p.meshNormal = f.normal;
    Place place;
#if METAL_ROUGH_MAP
    place = PlaceOn(0, METAL_ROUGH_MAP, v, pixel);
    float4 packed = Filtered(1, metalRoughMap, metalRoughSampler, place.uv, place.right, place.down);
    roughness *= packed.g;
    metallic *= packed.b;
#endif
#if NORMAL_MAP
    f.normal = MappedNormal(v, pixel) * (isFront ? 1.0 : -1.0);
#endif
#if HAS_PACKED_OCCLUSION
    occlusion = lerp(1.0, packed.r, occlusionStrength);
#elif OCCLUSION_MAP
    place = PlaceOn(2, OCCLUSION_MAP, v, pixel);
    occlusion = lerp(1.0, Filtered(3, occlusionMap, occlusionSampler, place.uv, place.right, place.down).r, occlusionStrength);
#endif
#if EMISSIVE_MAP
    place = PlaceOn(3, EMISSIVE_MAP, v, pixel);
    emitted *= Filtered(4, emissiveMap, emissiveSampler, place.uv, place.right, place.down).rgb;
#endif
    p.position = f.position;
    p.normal = f.normal;
    p.toEye = ToEye(f.position);
    p.facing = clamp(dot(p.normal, p.toEye), 1e-3, 1.0);
    p.roughness = clamp(roughness, LeastRoughness, 1.0);
    p.reflectance = lerp(dielectricReflectance, saturate(albedo), metallic);

    float3 specularAlbedo = SpecularAlbedo(p);
    GatherLights(p);
    GatherSurroundings(p, specularAlbedo, occlusion);
    float3 color = albedo * (1.0 - metallic) * (1.0 - specularAlbedo) * p.diffuse + p.specular + emitted;
    if (HAS_SHEEN)
        color += sheenColor * p.sheen;
    f.light = min(p.diffuse, LightLimit);
    f.base.rgb = FromLinear(color);
    if (BLEND && !BOARD && OUTPUT <= OUTPUT_LIGHT)
        f.base = KeepHighlights(f.base, p, metallic, opacity);
}
#endif
