// Transmission, by screen-space refraction. What passes straight through is left to blending, so that glass shows other
// glass. What is bent, blurred or tinted is looked up in the backdrop: the scene without its glass. A board and a baked
// file have none, and only blend.

[[vk::binding(403, 2)]] Texture2D backdrop;

// How wide the blur is, as a share of the picture's height, for each unit of the lobe's alpha. src/frame/backdrop.rs has the same.
static const float BlurWidth = 0.4;

// From the picture's top left, from 0 to 1.
float2 InPicture(float3 position)
{
    float4 projected = mul(cameraClipFromWorld, float4(position, 1.0));
    return projected.xy * float2(0.5, -0.5) / max(projected.w, 1e-12) + 0.5;
}

// The way through a volume, in the world. `thickness` is in the mesh's own units.
float3 Refracted(Point p, Instance instance, float index, float thickness)
{
    float3 way = Unit(refract(-p.toEye, p.base.normal, 1.0 / max(index, 1.0)));
    float3x3 cofactors = Cofactors(instance);
    float3 inMesh = mul(way, cofactors) / dot(instance.row0.xyz, cofactors[0]);
    return HAS_VOLUME ? way * (thickness * rsqrt(max(dot(inMesh, inMesh), 1e-36))) : 0.0;
}

// `blur` is in pixels. Four lookups hide the blocks of a small mip level.
float4 Backdrop(float2 place, float blur)
{
#if BOARD
    return 0.0;
#else
    // Light leaves a volume within its box, so only a thickness that is overstated looks further.
    place = clamp(place, backdropBox.xy, backdropBox.zw);
#if IS_FROSTED
    float level = log2(max(blur * 0.5, 1.0));
    float2 reach = blur * 0.25 / uViewport, turned = reach * float2(1.0, -1.0);
    return 0.25 * (backdrop.SampleLevel(uTextureSampler, place + reach, level)
                 + backdrop.SampleLevel(uTextureSampler, place - reach, level)
                 + backdrop.SampleLevel(uTextureSampler, place + turned, level)
                 + backdrop.SampleLevel(uTextureSampler, place - turned, level));
#else
    return backdrop.SampleLevel(uTextureSampler, place, 0.0);
#endif
#endif
}

float4 UnlikeBackground(float4 texel)
{
    return abs(float4(texel.rgb * texel.a - backdropClear.rgb * backdropClear.a, texel.a - backdropClear.a));
}

// Lamps behind frosted glass make it glow: each is mirrored to the front, and reflected there.
float3 LightFromBehind(Point p, float roughness)
{
    Lobe lobe = MakeLobe(p.base.normal, p.toEye, roughness);
    float3 sum = 0.0;
    for (int index = 0; IS_FROSTED && HAS_LIGHTS && index < uLightCount; index++)
    {
        float3 toLight = reflect(ToLight(index, p.position), lobe.normal);
        sum += lights[index].color * (Strength(index, p.position, -lobe.normal) * Ggx(lobe, toLight, Unit(toLight + p.toEye)));
    }
    return sum;
}

// `surface` is the light that the surface itself sends, and `passing` the share of what lies behind that enters it. The
// result has straight alpha.
float4 ThroughGlass(Point p, Instance instance, float3 surface, float3 passing, float thickness)
{
    float3 inside = Refracted(p, instance, ior, thickness);
    // Beer and Lambert's law.
    if (HAS_VOLUME)
        passing *= exp2(-absorption * length(inside));
    // Near an index of 1 even a rough surface scatters nothing.
    float roughness = IS_FROSTED ? p.base.roughness * sqrt(saturate(2.0 * ior - 2.0)) : 0.0;
    float blur = roughness * roughness * BlurWidth * uViewport.y;
    float2 place = InPicture(p.position + inside);
    float4 behind = Backdrop(place, blur);
#if HAS_DISPERSION
    // Half of the difference in index between blue and red, by the Abbe number.
    float spread = (ior - 1.0) * dispersion / 40.0;
    behind.r = Backdrop(InPicture(p.position + Refracted(p, instance, ior - spread, thickness)), blur).r;
    behind.b = Backdrop(InPicture(p.position + Refracted(p, instance, ior + spread, thickness)), blur).b;
#endif
    bool isKnown = !BOARD && hasBackdrop > 0.0;
    float3 around = Surroundings(HAS_VOLUME ? Unit(inside - p.toEye * 1e-9) : -p.toEye, roughness);
    float3 seen = isKnown ? lerp(around, LINEAR ? behind.rgb : DecodeSrgb(behind.rgb), behind.a) : around;
    surface += passing * LightFromBehind(p, roughness);

    // Light counts as straight until it strays by two pixels, and as bent from six.
    float strayed = blur + length((place - InPicture(p.position)) * uViewport);
    float straightness = isKnown ? saturate(1.5 - 0.25 * strayed) : 1.0;
#if !BOARD && (HAS_VOLUME || IS_FROSTED)
    // Over the bare background, bending changes nothing. Blending then keeps it exact, and its alpha too.
    float4 straight = backdrop.SampleLevel(uTextureSampler, InPicture(p.position), 0.0);
    float4 change = max(UnlikeBackground(straight), UnlikeBackground(behind));
    straightness = max(straightness, saturate(1.5 - 64.0 * (Greatest(change.rgb) / (0.1 + Greatest(behind.rgb)) + change.a)));
#endif
    // Bytes cannot hold a highlight that is brighter than its alpha.
    float blended = clamp(min(-Greatest(-passing) * straightness, 1.0 - Greatest(surface)), 0.0, 0.99);
    return float4((surface + max(passing - blended, 0.0) * seen) / (1.0 - blended), 1.0 - blended);
}
