// The hook of egui's meshes, whose colours and textures have their alpha multiplied in.
// uColor is the clip rectangle: its least and its greatest corner, from the bottom left.

float4 Shade(Fragment f)
{
    bool isInside = all(f.pixel > uColor.xy) && all(f.pixel < uColor.zw);
    return float4(f.base.rgb * (1.0 / max(f.base.a, 1e-6)), isInside ? f.base.a : 0.0);
}
