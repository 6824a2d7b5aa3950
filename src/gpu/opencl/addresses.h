/* The addresses that the host gives an OpenCL kernel. Memory objects have none of their own, so the
 * top byte selects an object and the rest is an offset. Buffers are numbered from 1, and the images
 * of each side from YF_FIRST_IMAGE. An image is addressed as rows that lie YF_IMAGE_PITCH bytes
 * apart. */
#ifndef YF_OPENCL_ADDRESSES_H
#define YF_OPENCL_ADDRESSES_H

enum { YF_OBJECT_SHIFT = 56, YF_BUFFERS = 18, YF_FIRST_IMAGE = 32, YF_IMAGES = 3 };
enum { YF_IMAGE_PITCH = 1 << 17 };

/* The bits of a byte that describes an image's texels. YF_SRC_TEXELS and YF_DST_TEXELS hold one
 * such byte for each image of their side. */
enum {
    YF_TEXEL_CHANNELS = 7,
    YF_TEXEL_DEEP = 8, /* 16 bits a channel, not 8 */
    YF_TEXEL_NORMALIZED = 16,
    YF_TEXEL_BGRA = 32,
};

#define YF_CHANNEL_BYTES(kind) ((kind)&YF_TEXEL_DEEP ? 2 : 1)
#define YF_TEXEL_BYTES(kind) (((kind)&YF_TEXEL_CHANNELS) * YF_CHANNEL_BYTES(kind))

#endif
