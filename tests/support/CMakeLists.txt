add_library(test_support STATIC
  crowd.c draw.c harness.c images.c items.c jobs.c maps.c memory.c pages.c random.c runs.c
  reference/color.c reference/compare.c reference/formats.c reference/geometry.c
  reference/maps.c reference/reference.c reference/sampling.c)
target_include_directories(test_support PUBLIC ..)
target_link_libraries(test_support PUBLIC yuvfuse PkgConfig::CMOCKA Threads::Threads m)
if(YF_OPENCL)
  target_link_libraries(test_support PUBLIC opencl-headers)
  target_compile_definitions(test_support PRIVATE HAS_OPENCL)
endif()
