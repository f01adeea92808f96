// Gray-Scott reaction-diffusion, as a `[[buffer]]`: red is the food, and green the chemical that lives on it.

#include "noise.hlsli"

float uFeed = 0.0545;
float uKill = 0.062;

float2 Cell(int2 cell)
{
    int2 size = (int2)uViewport;
    return uTexture.Load(int3((cell + size) % size, 0)).rg;
}

float4 Shade(Fragment f)
{
    int2 cell = (int2)(f.uv * uViewport);
    if (uFrame == 0)
        return float4(1, Hash(int3(cell / 4, 1)) < 0.04, 0, 1);

    float2 own = f.base.rg;
    float2 sides = Cell(cell + int2(1, 0)) + Cell(cell - int2(1, 0)) + Cell(cell + int2(0, 1)) + Cell(cell - int2(0, 1));
    float2 corners = Cell(cell + 1) + Cell(cell - 1) + Cell(cell + int2(1, -1)) + Cell(cell + int2(-1, 1));
    float2 laplacian = 0.2 * sides + 0.05 * corners - own;
    float reaction = own.r * own.g * own.g;
    float2 change = float2(uFeed * (1 - own.r) - reaction, reaction - (uFeed + uKill) * own.g);
    return float4(own + float2(0.8, 0.4) * laplacian + change, 0, 1);
}
