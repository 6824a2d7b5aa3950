#include <d3dcompiler.h>
#include <stdio.h>

#include "com.h"

/* The build makes strings of the two files. */
extern const char yuvfuse_hlsl[], frame_hlsl[];

ID3DBlob *compile_shader(const char *function, const char *profile)
{
    char text[8192];
    ID3DBlob *code, *log = NULL;
    snprintf(text, sizeof text, "%s%s", yuvfuse_hlsl, frame_hlsl);
    if (FAILED(D3DCompile(text, strlen(text), "frame.hlsl", NULL, NULL, function, profile, 0, 0,
                          &code, &log)))
        die("%s does not compile: %.*s", function, log ? (int)COM(log, GetBufferSize) : 0,
            log ? (char *)COM(log, GetBufferPointer) : "");
    return code;
}
