// A flag in the wind, as a whole vertex and pixel shader with varyings of its own.

float3 hoist = float3(0.1, 0.35, 0.8);
float3 fly = float3(1.0, 0.8, 0.2);

struct Varyings
{
    float4 clip : SV_Position;
    float3 normal : NORMAL;
    float2 cloth : TEXCOORD0;
    float fold : TEXCOORD1;
};

Varyings VSMain(float3 position : POSITION, float2 uv : TEXCOORD0)
{
    float phase = uv.x * 9 + uv.y * 3 - uTime * 4;
    float reach = 0.16 * uv.x;
    position.z += reach * sin(phase);

    Varyings v;
    v.clip = mul(uMvp, float4(position, 1));
    v.normal = float3(-reach * 4.5 * cos(phase), reach * 2.5 * cos(phase), 1);
    v.cloth = uv;
    v.fold = uv.x * sin(phase);
    return v;
}

float4 PSMain(Varyings v) : SV_Target
{
    // A swallowtail, and a disc.
    clip(0.8 + 0.4 * abs(v.cloth.y - 0.5) - v.cloth.x);
    float disc = length((v.cloth - float2(0.35, 0.5)) * float2(2, 1.2));
    float3 color = lerp(fly, hoist, smoothstep(0.3, 0.3 + fwidth(disc), disc));
    float light = saturate(dot(normalize(v.normal), normalize(float3(-1, 1, 2))));
    return float4(color * (0.3 + 0.8 * light + 0.1 * v.fold), 1);
}
