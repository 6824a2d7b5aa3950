add_executable(renditions renditions.c)
target_link_libraries(renditions PRIVATE yuvfuse)

if(YF_VIDEO)
  add_executable(detect_and_crop detect_and_crop.c)
  target_link_libraries(detect_and_crop PRIVATE yuvfuse-video)
endif()

if(YF_OPENCL AND TARGET opencl-loader)
  add_executable(opencl_surfaces opencl_surfaces.c)
  target_link_libraries(opencl_surfaces PRIVATE yuvfuse opencl-loader)
endif()

if(YF_HIP AND TARGET hip-runtime)
  add_executable(hip_surfaces hip_surfaces.c)
  target_link_libraries(hip_surfaces PRIVATE yuvfuse hip-runtime)
endif()
