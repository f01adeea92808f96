// From a surface's colour to the framebuffer's.

#define TONE_MAP_NEUTRAL 1
#define TONE_MAP_ACES 2

// The greatest half float.
static const float MostLight = 65504.0;
// Of each face in the overdraw view.
static const float OverdrawAlpha = 0.125;

// Khronos PBR Neutral: colours below the knee keep their hue and brightness, and those above go toward white.
float3 NeutralToneMap(float3 color)
{
    const float knee = 0.76;
    const float room = 1.0 - knee;
    float darkest = min(color.r, min(color.g, color.b));
    color -= darkest < 0.08 ? darkest * (1.0 - 6.25 * darkest) : 0.04;
    float peak = max(max(color.r, knee), max(color.g, color.b));
    float squeezed = 1.0 - room * room / (peak + room - knee);
    float kept = 1.0 / (1.0 + 0.15 * (peak - squeezed));
    return lerp(squeezed, color * (squeezed / peak), kept);
}

// Narkowicz's rational fit to the ACES film curve.
float3 AcesToneMap(float3 color)
{
    color *= 0.6;
    return color * (2.51 * color + 0.03) / (color * (2.43 * color + 0.59) + 0.14);
}

float3 ToneMap(float3 color, float scale)
{
    color = clamp(color * scale, 0.0, MostLight);
    if (TONE_MAP == TONE_MAP_NEUTRAL)
        return NeutralToneMap(color);
    if (TONE_MAP == TONE_MAP_ACES)
        return AcesToneMap(color);
    return color;
}

float3 EncodeSrgb(float3 color)
{
    return select(color <= 0.0031308, color * 12.92, 1.055 * pow(color, 1.0 / 2.4) - 0.055);
}

float3 DecodeSrgb(float3 color)
{
    return select(color <= 0.04045, color / 12.92, pow((color + 0.055) / 1.055, 2.4));
}
