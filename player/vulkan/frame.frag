#version 450
#extension GL_GOOGLE_include_directive : require
#include "yuvfuse.glsl"

layout(binding = 0) uniform sampler2D planes[2];
layout(push_constant) uniform block { yf_constants constants; };
layout(location = 0) in vec2 at;
layout(location = 0) out vec4 color;

void main()
{
    color = vec4(yf_sample(planes[0], planes[1], constants, at), 1.0);
}
