// Value noise for the hooks beside this file. The hash is in integers, so every back end gets the same pattern.
#pragma once

float Hash(int3 cell)
{
    uint h = dot(asuint(cell), uint3(0x8da6b343u, 0xd8163841u, 0xcb1ab31fu));
    h = (h ^ (h >> 15)) * 0x2c1b3c6du;
    return (h >> 8) / 16777216.0;
}

// From 0 to 1, with about one feature in each unit cube.
float Noise(float3 p)
{
    int3 cell = (int3)floor(p);
    float3 t = smoothstep(0, 1, frac(p));
    float4 near = float4(Hash(cell), Hash(cell + int3(1, 0, 0)), Hash(cell + int3(0, 1, 0)), Hash(cell + int3(1, 1, 0)));
    cell.z += 1;
    float4 far = float4(Hash(cell), Hash(cell + int3(1, 0, 0)), Hash(cell + int3(0, 1, 0)), Hash(cell + int3(1, 1, 0)));
    float4 square = lerp(near, far, t.z);
    float2 edge = lerp(square.xy, square.zw, t.y);
    return lerp(edge.x, edge.y, t.x);
}

// Four layers of noise, each twice as fine and half as strong as the last.
float Fractal(float3 p)
{
    return (8 * Noise(p) + 4 * Noise(p * 2.03 + 7) + 2 * Noise(p * 4.11 + 13) + Noise(p * 8.17 + 29)) / 15;
}
