yf_add_objects(yuvfuse_video avframe.c common.c log.c name.c tags.c)
foreach(part pictures source index decode schedule live read write)
  add_subdirectory(${part})
endforeach()
yf_add_system(yuvfuse_video files paths system)
target_include_directories(yuvfuse_video PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(yuvfuse_video PRIVATE PkgConfig::FFMPEG cuda-headers)

if(WIN32)
  list(APPEND system_libraries -lntdll)
endif()
yf_add_library(yuvfuse-video video OBJECTS yuvfuse_video USES yuvfuse
  LINKS ${FFMPEG_LDFLAGS} ${system_libraries})
if(FFMPEG_LIBRARY_DIRS) # an FFmpeg outside the system's folders
  set_target_properties(yuvfuse-video PROPERTIES BUILD_RPATH "${FFMPEG_LIBRARY_DIRS}")
endif()
