yf_add_objects(yuvfuse_video
  avframe.c common.c log.c name.c tags.c
  source/clock.c source/demux.c source/framing.c source/guard.c source/holes.c source/index.c
  source/pages.c source/raw.c source/scan.c source/source.c source/streams.c source/trial.c
  source/units.c
  source/syntax/h264.c source/syntax/hevc.c source/syntax/mpeg.c source/syntax/syntax.c
  source/syntax/vpx.c
  decode/album_track.c decode/alpha.c decode/canvas.c decode/coded_track.c decode/decoder.c
  decode/gpu.c decode/raw_track.c decode/repack.c decode/run.c decode/track.c
  read/channel.c read/describe.c read/feed.c read/picture.c read/reader.c read/selection.c
  read/sound.c read/turns.c)
add_subdirectory(pictures)
add_subdirectory(write)
target_include_directories(yuvfuse_video PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(yuvfuse_video PRIVATE _FILE_OFFSET_BITS=64)
target_link_libraries(yuvfuse_video PRIVATE PkgConfig::FFMPEG cuda-headers)

yf_add_library(yuvfuse-video video OBJECTS yuvfuse_video USES yuvfuse
  LINKS ${FFMPEG_LDFLAGS} ${system_libraries})
if(FFMPEG_LIBRARY_DIRS) # an FFmpeg outside the system's folders
  set_target_properties(yuvfuse-video PROPERTIES BUILD_RPATH "${FFMPEG_LIBRARY_DIRS}")
endif()
