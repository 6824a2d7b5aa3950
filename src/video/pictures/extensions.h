/* The extensions by which the pictures in a folder are told from its other files. The command line
 * reads them too, so as never to write over those pictures. */
#ifndef YF_VIDEO_EXTENSIONS_H
#define YF_VIDEO_EXTENSIONS_H

#define YF_PICTURE_EXTENSIONS                                                                    \
    "apng,avif,bmp,dpx,exr,gif,hdr,heic,heif,j2k,jfif,jls,jp2,jpe,jpeg,jpg,jxl,mpo,pam,pbm,pcx," \
    "pfm,pgm,png,pnm,ppm,qoi,sgi,tga,tif,tiff,webp"

#endif
