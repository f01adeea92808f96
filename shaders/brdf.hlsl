// The lobes of glTF's materials. Lights are scaled by pi, so that a matt surface is as bright here as with the other
// shading models, and each lobe here is scaled likewise.

static const float Pi = 3.14159265;

#if SHADING == PBR
// Below this a highlight is smaller than a pixel, and flickers.
static const float LeastRoughness = 0.06;

float Greatest(float3 color)
{
    return max(color.r, max(color.g, color.b));
}

// Schlick's Fresnel runs from the reflectance head on to that at the rim by this.
float Grazing(float cosine)
{
    float rest = 1.0 - cosine;
    return rest * rest * rest * rest * rest;
}

// A field of microfacets.
struct Lobe
{
    float3 normal;
    float facing;  // n.v
    float roughness;
};

Lobe MakeLobe(float3 normal, float3 toEye, float roughness)
{
    Lobe lobe = { normal, clamp(dot(normal, toEye), 1e-3, 1.0), clamp(roughness, LeastRoughness, 1.0) };
    return lobe;
}

// GGX with height-correlated Smith visibility.
float Ggx(Lobe lobe, float3 toLight, float3 halfway)
{
    float nl = saturate(dot(lobe.normal, toLight)), nh = saturate(dot(lobe.normal, halfway));
    float alpha = lobe.roughness * lobe.roughness, alphaSquared = alpha * alpha;
    float spread = (1.0 - nh * nh) + nh * nh * alphaSquared;
    float masking = nl * sqrt(lerp(lobe.facing * lobe.facing, 1.0, alphaSquared))
                  + lobe.facing * sqrt(lerp(nl * nl, 1.0, alphaSquared));
    return 0.5 * alphaSquared / (spread * spread * masking);
}

// The same, rougher along a unit direction in the surface.
float StretchedGgx(Lobe lobe, float3 along, float anisotropy, float3 toEye, float3 toLight, float3 halfway)
{
    float narrow = lobe.roughness * lobe.roughness, wide = lerp(narrow, 1.0, anisotropy * anisotropy);
    float3x3 axes = float3x3(along, cross(lobe.normal, along), lobe.normal);
    float3 alphas = float3(wide, narrow, 1.0);
    float3 facet = mul(axes, halfway) / alphas, eye = mul(axes, toEye), light = mul(axes, toLight);
    float masking = saturate(light.z) * length(eye * alphas) + lobe.facing * length(light * alphas);
    float spread = max(dot(facet, facet), 1.0);
    return 0.5 / (wide * narrow * spread * spread * max(masking, 1e-6));
}

// The split sum: the share of even light that GGX returns, and the part of that which is `Grazing`'s. They are rational
// fits to the integrals, with errors of 0.012 and 0.004 in the root mean square.
float2 GgxAlbedo(Lobe lobe)
{
    float a = lobe.roughness * lobe.roughness, n = lobe.facing, rim = 1.0 - n, grazing = Grazing(n);
    float lost = a * (n * (0.3481 + 4.192 * a - 0.7663 * n) - 0.0341 * a)
               / (n * n + a * (n * (5.7817 - 0.1633 * a - 3.0439 * n) + 1.5112 * a));
    float atRim = (grazing + a * rim * (0.9323 + 3.8639 * rim * rim - 1.6207 * a))
                / (1.0 + a * (102.0823 * a + 69.1405 * n + 38.2096 * grazing - 19.0044));
    return float2(clamp(1.0 - lost, 0.25, 1.0), saturate(atRim));
}

// Estevez and Kulla's distribution, with Neubelt and Pettineo's visibility.
float Sheen(Lobe lobe, float3 toLight, float3 halfway)
{
    float nl = saturate(dot(lobe.normal, toLight)), nh = saturate(dot(lobe.normal, halfway));
    float sharpness = 1.0 / (lobe.roughness * lobe.roughness);
    float fibres = (2.0 + sharpness) * pow(max(1.0 - nh * nh, 1e-4), sharpness * 0.5);
    return fibres / (8.0 * (nl + lobe.facing - nl * lobe.facing));
}

// The share of even light that it returns: a rational fit to the integral, with Estevez and Kulla's own visibility.
float SheenAlbedo(Lobe lobe)
{
    float r = lobe.roughness, n = lobe.facing;
    return saturate((1.0 + 0.31 * r) * (1.0 + 13.2 * n) / (1.0 + 33.3 * n + n * (102.2 * n * n - 0.74) / (r * (r + 0.33))));
}

#if HAS_IRIDESCENCE
// The colour of light that interferes over a difference of path, in micrometres: Belcour and Barla's Gaussians for the
// Fourier transforms of the eye's curves.
float3 Fringe(float path, float3 phase)
{
    const float4 weight = float4(0.84659, 1.00023, 1.00112, 0.15387);
    const float4 frequency = float4(10.5620, 11.2802, 13.8758, 14.0737);
    const float4 fading = float4(0.17085, 0.36733, 0.26104, 0.17877);
    float4 waves = weight * cos(frequency * path + phase.xyzx) * exp(-fading * (path * path));
    const float3x3 rgbFromXyz = float3x3(3.2405, -1.5371, -0.4985, -0.9693, 1.8760, 0.0416, 0.0556, -0.2040, 1.0572);
    return mul(rgbFromXyz, float3(waves.x + waves.w, waves.yz));
}

// What a surface reflects under a thin film: Airy's sum, to its second order.
float3 FilmFresnel(float3 reflectance, float facing, float nanometres)
{
    // A film of no thickness is no film.
    float film = lerp(1.0, filmIor, saturate(nanometres * 30.0));
    float inside = sqrt(max(1.0 - (1.0 - facing * facing) / (film * film), 0.0));
    float3 root = sqrt(min(reflectance, 0.9999)), base = (1.0 + root) / (1.0 - root);
    float topRoot = (film - 1.0) / (film + 1.0);
    float3 bottomRoot = (base - film) / (base + film);
    float top = lerp(topRoot * topRoot, 1.0, Grazing(facing)), entering = 1.0 - top;
    float3 bottom = lerp(bottomRoot * bottomRoot, 1.0, Grazing(inside));

    float3 roundTrip = clamp(top * bottom, 1e-5, 0.9999), amplitude = sqrt(roundTrip);
    float3 returned = entering * entering * bottom / (1.0 - roundTrip);
    float path = 0.002 * film * nanometres * inside;
    float3 phase = select(base < film, 0.0, Pi);
    float3 fringes = amplitude * Fringe(path, phase) + roundTrip * Fringe(2.0 * path, 0.0);
    return saturate(top + returned + 2.0 * (returned - entering) * fringes);
}
#endif
#endif
