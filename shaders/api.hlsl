// What a hook can see: the Fragment, the built-in uniforms and LightAt. Names in `engine` are not the hook's.

struct Fragment
{
    float4 base;
    float4 albedo;
    float2 uv;
    float3 normal;
    float3 light;
    float3 position;
    float2 pixel;
    float2 screen;
};

[[vk::binding(0, 0)]] cbuffer FrameUniforms
{
    float3 uCameraPosition;
    float uTime;
    float3 uAmbient;
    int uLightCount;
    float4 uMouse;
    float2 uViewport;
    int uFrame;
    float uTimeDelta;
    float4 uLightPosition[32];
    float4 uLightDirection[32];
    float4 uLightColor[32];
    float4 uLightCone[32];
};

[[vk::binding(1, 1)]] Texture2D uTexture;
[[vk::binding(2, 1)]] SamplerState uTextureSampler;

[[vk::binding(400, 2)]] Texture2D uSceneColor;
[[vk::binding(401, 2)]] Texture2D uSceneDepth;
[[vk::binding(402, 2)]] Texture2D uSceneNormal;

// These differ from one instance of a draw to the next, so the entry points set them.
static float4x4 uModel;
static float4x4 uMvp;
static float4x4 uViewProjection;
static float4x4 uNormalMatrix;
static float4 uTint;
static float3 uParams;
static float4 uColor;

namespace engine
{
float3 LightInWorld(float3 position, float3 normal);
}

float3 LightAt(float3 position, float3 normal)
{
    return engine::LightInWorld(position, normal);
}
