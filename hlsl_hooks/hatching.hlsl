// Pen and ink: the darker the light, the thicker the strokes, and in shadow a second set crosses the first.

float3 uPaper = float3(0.96, 0.92, 0.83);
float3 uInk = float3(0.12, 0.14, 0.3);
// Strokes from the bottom of the picture to its top.
float uStrokes = 60;

// How much of this pixel is covered by lines that fill `weight` of their spacing.
float Strokes(float across, float weight)
{
    float pixel = 2 * fwidth(across);
    return saturate((weight * (1 + pixel) - abs(frac(across) * 2 - 1)) / pixel);
}

float4 Shade(Fragment f)
{
    float dark = 1 - saturate(dot(f.base.rgb, float3(0.3, 0.6, 0.1)));
    // Bending the strokes by the normal makes them follow the form.
    float2 p = f.pixel / uViewport.y * uStrokes + f.normal.xy * 3;
    float ink = max(Strokes(p.x * 0.6 + p.y * 0.8, dark * 0.7 - 0.08), Strokes(p.x * 0.8 - p.y * 0.6, dark - 0.5));
    float facing = dot(f.normal, normalize(uCameraPosition - f.position));
    float outline = smoothstep(0.24, 0.16, facing) * any(fwidth(f.normal) > 1e-4);
    return float4(lerp(uPaper, uInk, max(ink, outline)), 1);
}
