// What `twinlight inspect` is told of a pixel. src/testing/inspect.rs knows these keys.

void TellLight(int slot, float strength, float lit)
{
    printf("light", lights[slot].color * (strength * lit), strength > 0.0 ? 1.0 - lit : 0.0);
}

void TellLights(Fragment f, float4 strengthsAtVertices)
{
#if HAS_ENVIRONMENT || LIT_BY_ENVIRONMENT
    printf("ambient", uAmbient + Irradiance(f.normal) + Sunlight(f.normal));
#else
    printf("ambient", uAmbient);
#endif
    float4 strengths = SHADING == VERTEX_LIT ? strengthsAtVertices : ShadowedStrengths(f.position, f.normal);
    if (SHADING != PBR && SkipsSun)
        strengths[max(SHADOW_COUNT - 1, 0)] = 0.0;
    [unroll] for (int map = 0; map < SHADOW_COUNT; map++)
        TellLight(map, strengths[map], Shadow(map, f.position, f.normal, strengths[map] > 0.0));
    for (int slot = SHADOW_COUNT; slot < uLightCount; slot++)
        TellLight(slot, Strength(slot, f.position, f.normal), 1.0);
}

void Tell(Shaded shaded, Varyings v, bool isFront)
{
    Fragment f = shaded.given;
    printf("result", shaded.color);
    printf("f.base", f.base);
    printf("f.albedo", f.albedo);
    printf("f.uv", f.uv);
    printf("f.normal", f.normal);
    printf("f.light", f.light);
    printf("f.position", f.position + HookOrigin());
    printf("f.pixel", f.pixel);
    if (SHADING != UNLIT)
        TellLights(f, isFront ? v.frontStrengths : v.backStrengths);
}
