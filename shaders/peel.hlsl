// Depth peeling. A pass keeps the fragments of one slice: from a layer of depths up to the next nearer one.
// src/gpu/peel.rs draws the layers, which have one sample for each pixel.

#if PEELED
[[vk::binding(16, 0)]] cbuffer PeelUniforms
{
    uint hasNearer;
    uint hasFarther;
    uint parts;       // a bit each for the farther layer, and for the backs and the fronts in the gap before it
    float depthStep;  // how coarse depth is near 0
};

[[vk::binding(17, 0)]] Texture2D nearerLayer;
[[vk::binding(18, 0)]] Texture2D fartherLayer;

// Each fragment is in just one slice, whatever the layers hold.
bool IsInSlice(float4 clip, bool isFront)
{
    // Surfaces in one plane differ by the rounding of their corners, and must share a slice.
    float slope = fwidth(clip.z);
    float slack = slope / 128.0 + clip.z / 1048576.0 + (WRITES_DEPTH ? 0.0 : depthStep);
    float nearer = hasNearer != 0 ? nearerLayer.Load(int3(clip.xy, 0)).x : 1e9;
    float farther = hasFarther != 0 ? fartherLayer.Load(int3(clip.xy, 0)).x : 0.0;
    // With MSAA, a triangle that misses the pixel's centre is in no layer. It may go on from one, or lie between two.
    bool isOnFarther = clip.z - slack <= min(farther + slope, (farther + nearer) / 2.0);
    uint part = isOnFarther ? 1u : isFront ? 4u : 2u;
    return clip.z + slack < nearer && clip.z + slack >= farther && (parts & part) != 0;
}
#else
#define IsInSlice(clip, isFront) true
#endif
