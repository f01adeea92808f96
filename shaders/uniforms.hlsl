// What the built-in shader knows of the frame and the material. src/frame fills these blocks.

// What OUTPUT may be. src/frame/pass.rs has the same numbers.
#define OUTPUT_COLOR 0
#define OUTPUT_LIGHT 1
#define OUTPUT_DATA 2
#define OUTPUT_DISTANCE 3
#define OUTPUT_NORMAL 4
#define OUTPUT_RECEIVER 5
#define OUTPUT_LOBE 6
#define OUTPUT_COPY 7
#define OUTPUT_OVERDRAW 8
#define OUTPUT_SHOWN_EDGES 9
#define OUTPUT_SHOWN_NORMALS 10
#define OUTPUT_SHOWN_UVS 11
#define OUTPUT_SHOWN_DEPTH 12
#define OUTPUT_COVERAGE 13
#define OUTPUT_DEPTH 14
#define OUTPUT_OPACITY 15

// Whether the render target holds floats.
#define OUTPUTS_FLOATS (OUTPUT >= OUTPUT_LIGHT && OUTPUT <= OUTPUT_OVERDRAW)

static const float DirectionalLight = 0;
static const float SpotLight = 2;
static const int MaxCascades = 8;
static const int SkyMapCount = 8;
static const int ClipPlaneCount = 6;

struct LightSource
{
    float3 position;
    float inverseRangeSquared;
    float3 direction;
    float cosOuter;
    float3 color;
    float kind;
    float4 cone;  // x is 1 / (cos inner - cos outer); y is 1 if it fades with the square of the distance
};

struct ShadowMap
{
    float4x4 texelFromWorld;  // to texels from the top left, and depth; a cube does without, and see `Cascade`
    float firstLayer;
    float size;
    float texelWidth;           // in the world; at distance 1 unless the map is parallel
    float faceScale;            // a cube's texels for each unit of slope
    float depthOffset;          // a cube's depth is depthOffset + depthScale / distance along the face's axis
    float depthScale;           // for a parallel map, the distance from depth 0 to 1
    float inverseReachSquared;  // of the distance from the camera at which shadows end
};

// One of a directional light's maps. Its texel is what texelFromWorld gives, over texelWidth, plus the offset.
// Its depth is what that gives, over `DepthSpan`, plus a half.
struct Cascade
{
    float2 offset;
    float texelWidth;
    float end;  // the view depth from which the next one serves
};

// What a board does without.
struct ShadowDetail
{
    Cascade cascades[MaxCascades];  // from near to far
    float4 viewDepth;     // a plane
    float4 blendedBox;    // around the blended casters, in what texelFromWorld gives: the least x and y, and the most
    float cascadeCount;   // 0 for a plain map
    float blendedOffset;  // from a layer to that of its blended casters; 0 if there are none
    float radius;         // of the light; for a directional one, at distance 1
    float leastDepthSpan; // the least distance from a cascade's depth 0 to 1; depthScale is the most
    float hasEndLayers;   // whether the nearest and the farthest blended casters have layers of their own
    float detailPadding;
    float2 moreDetailPadding;
};

// A shadow map from one direction of the sky, in the space of `eyeFromWorld`.
struct SkyMap
{
    float4 rows[3];  // to texels from the top left, and depth
    float3 toward;
    float texelWidth;
    float light;      // what it adds to a surface that faces it
    float share;      // the same for an even white sky
    float2 inverseSlice;  // one over the distances at which the part of the view that it serves starts and ends
};

[[vk::binding(1, 0)]] cbuffer EngineUniforms
{
    float4x4 cameraClipFromWorld;  // with depth reversed: 1 is near
    float exposure;
    float debugFocus;  // the distance that the depth view shows as mid grey
    float hasBackdrop;
    float enginePadding;
    ShadowMap shadowMaps[4];
    LightSource lights[32];  // the first SHADOW_COUNT have shadow maps; then SUN_COUNT directional ones, points and spots
    float3 worldOrigin;  // the built-in shader's positions count from here, and hooks' from the world's own origin
    float originPadding;
    float3 eyePosition;
    float eyePadding;
    ShadowDetail shadowDetails[4];
    float4x4 eyeFromWorld;  // to right, down and ahead of the camera, before any jitter; all that is seen is ahead
    float2 viewHalfSize;    // at distance 1 with perspective, else everywhere
    float isPerspective;
    float occlusionKind;    // 0 for none, 1 for that of one frame, and 2 for a refined one
    float2 occlusionSize;
    float sharpening;       // the share of a texture's blur that jitter brings by itself
    float bloomStrength;
    float stepNumber;       // among the steps of its kind
    float keptShare;        // of what the steps before have gathered
    float narrowestLobe;    // one less the cosine of the angle that the sky's directions can resolve
    float skyMapSize;
    float skyHasBlended;    // whether each of its maps has a layer of blended casters
    float isButtonHeld;
    float2 draggedTo;       // where the pointer last was while it was
    float4 backdropBox;     // the least and the most place at which glass may look it up
    float4 backdropClear;   // what it holds where there is only the background
    float4 skySliceEnds;    // the distance at which each slice of the view ends,
    float4 skyTexelWidths;  // and about how fine its maps are
    SkyMap skyMaps[SkyMapCount];
    float3 frameFogColor;  // with HAS_FRAME_FOG, these take the place of the material's
    float frameFogDensity;
    float frameFogStart;
    float frameFogHeight;
    float frameFogThinning;
    float frameFogPadding;
    float4 clipPlanes[ClipPlaneCount];  // positive on the side that is cut away
};

[[vk::binding(3, 0)]] Texture2DArray<float> shadowTexture;
[[vk::binding(4, 0)]] SamplerComparisonState shadowSampler;  // passes where the given depth is greater or equal

[[vk::binding(0, 1)]] cbuffer MaterialUniforms
{
    float4 materialColor;
    float3 emissiveColor;  // this and most after the cutoff are for PBR
    float alphaCutoff;
    float3 dielectricReflectance;
    float metallicFactor;
    float3 sheenColor;
    float sheenRoughness;
    float roughnessFactor;
    float normalScale;
    float occlusionStrength;
    float ditheredLevel;     // for KEEPS_COVERAGE: the first mip level whose alpha is a share to be dithered
    float2 environmentTurn;  // the cosine and the sine
    float environmentUnit;   // the light of a white texel with no alpha
    float environmentLastLevel;
    float4 harmonics[9];
    float4 towardSun;  // the environment's own, before it is turned
    float4 sunColor;
    float3 absorption;  // how many times light halves in a unit of the world
    float transmissionFactor;
    float thicknessFactor;
    float ior;
    float dispersion;
    float specularFactor;
    float clearcoatFactor;
    float clearcoatRoughnessFactor;
    float clearcoatNormalScale;
    float anisotropyFactor;
    float2 anisotropyTurn;      // the cosine and the sine
    float2 filmThicknessRange;  // in nanometres
    float filmIor;
    float iridescenceFactor;
    float strokePixels;  // the width of points and lines is the sum of these two
    float strokeInWorld;
    float3 fogColor;
    float fogDensity;
    float fogStart;
    float fogHeight;
    float fogThinning;  // 1 / the rise over which its density falls by a factor of e
    float fogPadding;
#if LOOKUP_COUNT
    float4 mapRows[2 * LOOKUP_COUNT];  // two for each lookup, which take (u, v, 1) to its own uv
#endif
};

#if HAS_FRAME_FOG
#define fogColor frameFogColor
#define fogDensity frameFogDensity
#define fogStart frameFogStart
#define fogHeight frameFogHeight
#define fogThinning frameFogThinning
#endif
