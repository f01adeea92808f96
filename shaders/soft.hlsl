// What the software back end calls. src/frame/signature.rs counts these functions' scalars.

float CompareDepth(float2 texel, float layer, float depth)
{
    return shadowTexture.SampleCmpLevelZero(shadowSampler, float3(texel, layer), depth);
}

Vertex DisplaceMain(Vertex vertex, Instance instance)
{
    return Displaced(vertex, instance);
}

Varyings VertexMain(Vertex vertex, Instance instance)
{
    return ShadeVertex(vertex, instance);
}

struct PixelResult
{
    uint packedColor;  // the framebuffer's bytes, red lowest
    float4 color;      // for blending
    bool isKept;
};

// `right` and `down` are the varyings' slopes on the triangle itself, so no neighbouring pixel is needed.
PixelResult PixelMain(Varyings v, Varyings right, Varyings down, Instance instance, bool isFront, float2 position)
{
    Pixel pixel = { position, isFront, right.uv, down.uv, right.position, down.position };
    hasShadowMaps = true;
    Shaded shaded = ShadePixel(v, instance, pixel);
    shaded.color = saturate(shaded.color);
    float4 bytes = round(float4(LINEAR ? EncodeSrgb(shaded.color.rgb) : shaded.color.rgb, shaded.color.a) * 255.0);
    PixelResult result;
    // Three bytes are exact in a float, so one conversion serves them.
    result.packedColor = int(bytes.r + bytes.g * 256.0 + bytes.b * 65536.0) | int(bytes.a) << 24;
    result.color = float4(shaded.color.rgb, shaded.isKept ? shaded.color.a : 0.0);
    result.isKept = shaded.isKept;
    return result;
}
