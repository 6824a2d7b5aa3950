/* What a kernel takes after its yf_launch. OpenCL lets these reach a function only as arguments,
 * so embed.cmake puts YF_PARAMETERS first in every function, and YF_ARGUMENTS in every call. */
#ifndef YF_OPENCL_ARGUMENTS_H
#define YF_OPENCL_ARGUMENTS_H

#define YF_EACH_ARRAY(X) X(1) X(2) X(3) X(4) X(5) X(6) X(7)
#define YF_EACH_PIXEL_BUFFER(X) X(8) X(9) X(10) X(11) X(12) X(13) X(14) X(15) X(16) X(17) X(18)
#define YF_EACH_BUFFER(X) YF_EACH_ARRAY(X) YF_EACH_PIXEL_BUFFER(X)
#define YF_BUFFER_PARAMETER(i) , __global uchar *buffer##i
#define YF_BUFFER_ARGUMENT(i) , buffer##i

#ifdef YF_SRC_TEXELS
#define YF_SRC_IMAGES(type) , type src_image0, type src_image1, type src_image2
#else
#define YF_SRC_IMAGES(type)
#endif

#ifdef YF_DST_TEXELS
#define YF_DST_IMAGES(type) , type dst_image0, type dst_image1, type dst_image2
#else
#define YF_DST_IMAGES(type)
#endif

#ifdef YF_ONE_THREAD
#define YF_PLACE(type) , type block_index
#else
#define YF_PLACE(type)
#endif

/* clang-format off */
#define YF_KERNEL_PARAMETERS const uint traits YF_EACH_BUFFER(YF_BUFFER_PARAMETER) \
    YF_SRC_IMAGES(__read_only image2d_t) YF_DST_IMAGES(__write_only image2d_t)
#define YF_PARAMETERS YF_KERNEL_PARAMETERS YF_PLACE(const uint *)
#define YF_ARGUMENTS traits YF_EACH_BUFFER(YF_BUFFER_ARGUMENT) YF_SRC_IMAGES() YF_DST_IMAGES() \
    YF_PLACE()
/* clang-format on */

#endif
