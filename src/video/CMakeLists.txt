yf_add_objects(yuvfuse_video avframe.c common.c log.c name.c tags.c)
foreach(part pictures source index decode schedule live read write)
  add_subdirectory(${part})
endforeach()
yf_add_system(yuvfuse_video system)
target_include_directories(yuvfuse_video PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(yuvfuse_video PRIVATE _FILE_OFFSET_BITS=64)
target_link_libraries(yuvfuse_video PRIVATE PkgConfig::FFMPEG cuda-headers)

yf_add_library(yuvfuse-video video OBJECTS yuvfuse_video USES yuvfuse
  LINKS ${FFMPEG_LDFLAGS} ${system_libraries})
if(FFMPEG_LIBRARY_DIRS) # an FFmpeg outside the system's folders
  set_target_properties(yuvfuse-video PROPERTIES BUILD_RPATH "${FFMPEG_LIBRARY_DIRS}")
endif()
