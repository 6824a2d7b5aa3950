target_sources(yuvfuse_video PRIVATE
  colour.c complete.c dubbing.c encoder.c hdr.c kind.c npy.c recoder.c sequence.c sound_codec.c
  splice.c staging.c survey.c tuning.c writer.c)

# libavcodec depends on it too, so it is there wherever FFmpeg is.
pkg_check_modules(SWRESAMPLE REQUIRED libswresample>=4.7)
set(FFMPEG_LDFLAGS ${FFMPEG_LDFLAGS} ${SWRESAMPLE_LDFLAGS} PARENT_SCOPE)
