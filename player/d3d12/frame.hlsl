// Follows shaders/yuvfuse.hlsl. Four vertices, as a strip, cover the viewport.

struct corner {
    float4 position : SV_Position;
    float2 at : TEXCOORD;
};

corner vertex(uint index : SV_VertexID)
{
    float down = floor(index * 0.5);
    corner made;
    made.at = float2(index - 2.0 * down, down);
    made.position = float4(2.0 * made.at.x - 1.0, 1.0 - 2.0 * down, 0.0, 1.0);
    return made;
}

float4 pixel(corner given) : SV_Target
{
    float3 rgb;
    YF_SAMPLE(rgb, given.at)
    return float4(rgb, 1.0);
}
