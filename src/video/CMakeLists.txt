yf_add_objects(yuvfuse_video
  avframe.c common.c log.c tags.c
  avif.c channel.c decoder.c demux.c feed.c gpu.c picture.c raw.c reader.c selection.c
  timeline.c track.c
  complete.c encoder.c kind.c npy.c staging.c writer.c)
target_compile_definitions(yuvfuse_video PRIVATE _FILE_OFFSET_BITS=64)
target_link_libraries(yuvfuse_video PRIVATE PkgConfig::FFMPEG cuda-headers)

yf_add_library(yuvfuse-video video OBJECTS yuvfuse_video USES yuvfuse
  LINKS ${FFMPEG_LDFLAGS} ${system_libraries})
if(FFMPEG_LIBRARY_DIRS) # an FFmpeg outside the system's folders
  set_target_properties(yuvfuse-video PROPERTIES BUILD_RPATH "${FFMPEG_LIBRARY_DIRS}")
endif()
