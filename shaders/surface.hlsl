// A surface from its vertices to its pixels, with the hook joined in. Both back ends wrap these functions.
// The upper-case names are a variant's switches; src/shader/variant.rs sets them.

#define UNLIT 0
#define VERTEX_LIT 1
#define FLAT 2
#define PBR 4

// What the alpha of GLASS does.
#define SOLID_GLASS 1
#define CUTOUT_GLASS 2

struct MeshVertex
{
    float3 position;
    float3 normal;
    float2 uv;
    float4 color;
    float4 tangent;  // these two are for HAS_DETAILS
    float2 secondUv;
};

struct Instance
{
    float4 row0;  // of the model matrix
    float4 row1;
    float4 row2;
    float4 tint;
    float4 params;  // w is the step over which displaced normals are measured; for OUTPUT_COPY, its number
    float4 color;
};

struct Varyings
{
    float3 position;
    float3 normal;
    float3 uv;  // with AFFINE_UV, uv times clip-space w, and w
    float4 color;
    float4 tangent;
    float2 secondUv;
    float3 frontLight;  // the rest are for VERTEX_LIT
    float3 backLight;
    float4 frontStrengths;
    float4 backStrengths;
};

// What a back end knows of a pixel besides the varyings.
struct Pixel
{
    float2 position;  // from the bottom left
    bool isFront;
    float3 uvRight;  // how the varyings change from one pixel to the next
    float3 uvDown;
    float3 positionRight;
    float3 positionDown;
    float2 secondUvRight;
    float2 secondUvDown;
};

struct Shaded
{
    float4 color;  // neither tone-mapped nor clamped yet, with straight alpha; linear with LINEAR
    bool isKept;
    float coverage;  // of the pixel, with ALPHA_TO_COVERAGE
    bool hasNan;
    Fragment given;
    float3 faceNormal;  // on the side that is seen
    float roughness;
    float copy;
};

// Of the surface that is being lit. `LightPbr` sets this.
static float ownRoughness = 1.0;

// In pbr.hlsl.
#if SHADING == PBR
void LightPbr(inout Fragment f, Varyings v, Instance instance, Pixel pixel, bool isFront);
#elif BACKGROUND
float3 Background(float2 uv);
#endif

// In shaders/effects.
#if IS_EFFECT
float4 Effect(int2 texel);
#endif

// In pair.hlsl.
#if PAIR
Varyings ShadePairVertex(inout MeshVertex vertex, Instance instance);
Shaded ShadePairPixel(Varyings v, Instance instance, Pixel pixel);
#endif

// The inverse transpose of the model matrix, times its determinant.
float3x3 Cofactors(Instance instance)
{
    float3 x = instance.row0.xyz, y = instance.row1.xyz, z = instance.row2.xyz;
    return float3x3(cross(y, z), cross(z, x), cross(x, y));
}

float3 Unit(float3 direction)
{
    return direction * rsqrt(max(dot(direction, direction), 1e-36));
}

// The way that the camera looks.
float3 Ahead()
{
    bool isParallel = all(cameraClipFromWorld[3].xyz == 0.0);
    return isParallel ? cross(Unit(cameraClipFromWorld[1].xyz), Unit(cameraClipFromWorld[0].xyz)) : cameraClipFromWorld[3].xyz;
}

// What a hook's positions lack. 2D content counts in pixels.
float3 HookOrigin()
{
    return IS_OBJECT ? worldOrigin : 0.0;
}

// In hook.hlsl.
void EnterHook(Instance instance);
MeshVertex Displaced(MeshVertex vertex, Instance instance);
#if HAS_SURFACE
void CallSurface(inout Fragment f, inout Material m, Instance instance);
#endif
#if HAS_SHADE
float4 CallShade(Fragment f, Instance instance);
#endif

// What the light's formulas need to know of the surface.
void NoteAlbedo(float4 albedo)
{
    // A square is near enough to the sRGB curve for an estimate.
    ownAlbedo = saturate(LINEAR ? albedo.rgb : albedo.rgb * albedo.rgb);
    if (BLEND)
        ownAlpha = saturate(albedo.a);
}

// Takes a vertex that is displaced already, unless it is for a PAIR.
Varyings ShadeVertex(MeshVertex vertex, Instance instance)
{
#if PAIR
    return ShadePairVertex(vertex, instance);
#else
    Varyings v = (Varyings)0;
    float4 local = float4(vertex.position, 1.0);
    v.position = float3(dot(instance.row0, local), dot(instance.row1, local), dot(instance.row2, local));

    // Dividing by the scale keeps very small and very large objects' normals within a float's range.
    float3x3 cofactors = Cofactors(instance);
    float3 normal = mul(cofactors, vertex.normal);
    float longest = max(max(abs(normal.x), abs(normal.y)), max(abs(normal.z), 1e-36));
    v.normal = Unit(normal * ((dot(instance.row0.xyz, cofactors[0]) < 0.0 ? -1.0 : 1.0) / longest));

    // Perspective correction divides by w again, which leaves uv linear across the screen.
    // Behind the eye w is negative, which would carry uv far outside its corners' values.
    float w = AFFINE_UV ? abs(dot(cameraClipFromWorld[3], float4(v.position, 1.0))) : 1.0;
    v.uv = float3(vertex.uv * w, w);
    v.color = vertex.color;
#if HAS_DETAILS
    float3 tangent = mul(float3x3(instance.row0.xyz, instance.row1.xyz, instance.row2.xyz), vertex.tangent.xyz);
    v.tangent = float4(Unit(tangent), dot(instance.row0.xyz, cofactors[0]) < 0.0 ? -vertex.tangent.w : vertex.tangent.w);
    v.secondUv = vertex.secondUv;
#endif
    if (SHADING == VERTEX_LIT)
    {
        v.frontLight = UnshadowedLight(v.position, v.normal);
        v.frontStrengths = ShadowedStrengths(v.position, v.normal);
    }
    if (SHADING == VERTEX_LIT && DOUBLE_SIDED)
    {
        v.backLight = UnshadowedLight(v.position, -v.normal);
        v.backStrengths = ShadowedStrengths(v.position, -v.normal);
    }
    return v;
#endif
}

float2 Uv(float3 interpolated)
{
    return AFFINE_UV ? interpolated.xy / interpolated.z : interpolated.xy;
}

float4 Texel(Varyings v, Instance instance, Pixel pixel)
{
    float2 uv = Uv(v.uv);
    if (!HAS_TEXTURE)
        return 1.0;
    if (!HAS_MIP_LEVELS)
        return uTexture.SampleLevel(uTextureSampler, uv, 0.0);
    float2 right = AFFINE_UV ? Uv(v.uv + pixel.uvRight) - uv : pixel.uvRight.xy;
    float2 down = AFFINE_UV ? Uv(v.uv + pixel.uvDown) - uv : pixel.uvDown.xy;
    float4 texel = Filtered(0, uTexture, uTextureSampler, uv, right, down);
#if KEEPS_COVERAGE
    texel.a = CutoutAlpha(uv, right, down, pixel.position, materialColor.a * instance.tint.a);
#endif
    return texel;
}

float3 FaceNormal(Pixel pixel)
{
    return Unit(cross(Unit(pixel.positionDown), Unit(pixel.positionRight)));
}

// The alpha test. With ALPHA_TO_COVERAGE the edge is a ramp one pixel wide around the cutoff, so as much is covered.
void TestAlpha(inout Shaded shaded, float alpha)
{
    shaded.isKept = !CUTOUT || alpha >= alphaCutoff;
    shaded.coverage = 1.0;
#if ALPHA_TO_COVERAGE
    // The ramp must fit between no alpha and full alpha.
    float width = min(max(abs(ddx(alpha)), abs(ddy(alpha))), 2.0 * min(alphaCutoff, 1.0 - alphaCutoff));
    float share = width > 1e-4 ? saturate((alpha - alphaCutoff) / width + 0.5) : float(shaded.isKept);
    // Whole samples leave a GPU nothing to dither.
    shaded.coverage = round(share * ditheredCoverage * 4.0) / 4.0;
    shaded.isKept = shaded.coverage > 0.0;
#endif
}

Shaded Finished(Shaded shaded, Instance instance, Pixel pixel)
{
#if CLIPPED
    [unroll] for (int plane = 0; plane < ClipPlaneCount; plane++)
        shaded.isKept = shaded.isKept && dot(clipPlanes[plane], float4(shaded.given.position, 1.0)) <= 0.0;
#endif
#if HAS_FOG && IS_OBJECT
    // What lies behind added light has the fog's own colour already.
    if (ADDS)
        shaded.color.rgb = Fogged(shaded.color.rgb, shaded.given.position) - Fogged(0.0, shaded.given.position);
    else
        shaded.color.rgb = Fogged(shaded.color.rgb, shaded.given.position);
#endif
    shaded.faceNormal = FaceNormal(pixel);
    shaded.roughness = ownRoughness;
    shaded.copy = instance.params.w;
    shaded.hasNan = any(isnan(shaded.color));
#if ADDS
    // The same product with the least alpha that holds it, so that black hides nothing where alpha is kept.
    float3 added = max(shaded.color.rgb, 0.0) * saturate(shaded.color.a);
    float alpha = saturate(max(added.r, max(added.g, added.b)));
    shaded.color = float4(added / max(alpha, 1e-20), alpha);
#endif
    return shaded;
}

Shaded ShadePixel(Varyings v, Instance instance, Pixel pixel)
{
#if PAIR
    return ShadePairPixel(v, instance, pixel);
#elif IS_EFFECT
    Shaded shaded = (Shaded)0;
    shaded.color = Effect(int2(v.position.xy));
    shaded.isKept = true;
    return shaded;
#else
#if HAS_OCCLUSION
    openness = LookUpOpenness(v.position, Unit(v.normal));
#endif
#if MAY_REFINE
    pixel.uvRight *= 1.0 - sharpening;
    pixel.uvDown *= 1.0 - sharpening;
#endif
    bool isFront = !DOUBLE_SIDED || pixel.isFront;
    Fragment f;
    f.uv = Uv(v.uv);
    f.position = v.position;
    f.pixel = pixel.position;
    f.screen = float2(f.pixel.x, uViewport.y - f.pixel.y) * (1.0 / uViewport);
    f.albedo = Texel(v, instance, pixel) * materialColor * instance.tint;
    if (OVER_OPAQUE)
        f.albedo.a = 1.0;
    if (HAS_VERTEX_COLORS)
        f.albedo *= v.color;
    if (GLASS == SOLID_GLASS || GLASS == CUTOUT_GLASS)
        f.albedo.a = GLASS == SOLID_GLASS || f.albedo.a >= alphaCutoff ? 1.0 : 0.0;
    ownPixel = f.pixel;
    NoteAlbedo(f.albedo);

    if (SHADING == FLAT)
        f.normal = FaceNormal(pixel);
    else
        f.normal = Unit(isFront ? v.normal : -v.normal);

#if HAS_SURFACE && SHADING != PBR
    f.light = 1.0;
    f.base = f.albedo;
    Material m = { f.albedo.rgb, f.albedo.a, f.normal, 0.0, 1.0, (float3)0.0, 1.0 };
    CallSurface(f, m, instance);
    f.normal = m.normal;
    ownOcclusion = m.occlusion;
#endif

    if (SHADING == UNLIT || SHADING == PBR)
        f.light = 1.0;
    else if (SHADING == VERTEX_LIT)
        f.light = TotalLight(isFront ? v.frontLight : v.backLight, isFront ? v.frontStrengths : v.backStrengths,
                             f.position, f.normal);
    else
        f.light = engine::Light(f.position, f.normal);
    f.base = float4(f.albedo.rgb * f.light, BLEND || POST ? f.albedo.a : 1.0);
#if SHADING == PBR
    LightPbr(f, v, instance, pixel, isFront);
#elif BACKGROUND
    f.base.rgb = Background(f.uv);
#elif HAS_SURFACE
    f.base.rgb += m.emission;
#endif

    Shaded shaded;
    shaded.color = f.base;
    TestAlpha(shaded, f.albedo.a);
#if HAS_SHADE
    shaded.color = CallShade(f, instance);
#endif
#if HAS_PIXEL_HOOK
    shaded.isKept = shaded.isKept && !__discarded();
#endif
    if (!BLEND && !REPLACES_ALPHA)
        shaded.color.a = f.base.a;
    shaded.given = f;
    return Finished(shaded, instance, pixel);
#endif
}
