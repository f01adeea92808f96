// Depth of field, gathered over a spiral of taps. As a `[[post]]` with `stage = "light"`, lamps become bright discs.

float uFocus = 4;     // the distance that is sharp
float uBlur = 0.035;  // the blur's radius far away, as a share of the picture's height

SamplerState clampEdges;

static const int TAPS = 64;

// The radius of the circle of confusion.
float Confusion(float depth)
{
    return uBlur * saturate(abs(1 - uFocus / depth));
}

float4 Shade(Fragment f)
{
    float own = uSceneDepth.Sample(clampEdges, f.screen).x;
    float2 aspect = float2(uViewport.y / uViewport.x, 1);
    // The taps lie this far apart, so each reads a mip level whose texels fill the gaps.
    float spacing = uBlur * sqrt(3.14 / TAPS);
    float4 sum = float4(f.base.rgb, 1);
    for (int i = 0; i < TAPS; i++)
    {
        float radius = uBlur * sqrt((i + 0.5) / TAPS);
        float2 place = f.screen + radius * aspect * float2(cos(i * 2.39996), sin(i * 2.39996));
        float depth = uSceneDepth.SampleLevel(clampEdges, place, 0).x;
        // What lies behind may not spread over what is sharp.
        float reach = depth > own ? min(Confusion(depth), Confusion(own)) : Confusion(depth);
        float3 color = uSceneColor.SampleLevel(clampEdges, place, log2(min(spacing, reach) * uViewport.y + 1e-3)).rgb;
        sum += float4(color, 1) * smoothstep(radius - spacing / 2, radius + spacing / 2, reach);
    }
    return float4(sum.rgb / sum.a, 1);
}
