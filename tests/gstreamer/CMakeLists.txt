if(NOT GSTREAMER_CHECK_FOUND)
  yf_add_skipped_test(gstreamer.harness "gstreamer-check-1.0 was not found")
  return()
endif()

add_library(gstreamer_rig STATIC rig.c)
target_link_libraries(gstreamer_rig
  PUBLIC PkgConfig::GSTREAMER PkgConfig::GSTREAMER_CHECK PkgConfig::CMOCKA)
add_dependencies(gstreamer_rig gstyuvfuse)

# GStreamer would keep its list of plugins in the user's home.
set(environment GST_PLUGIN_PATH=$<TARGET_FILE_DIR:gstyuvfuse>
  GST_REGISTRY=${CMAKE_CURRENT_BINARY_DIR}/registry.bin)
if(YF_SANITIZE) # the scanner lacks the sanitizer, and the leak tracer is the judge of leaks
  list(APPEND environment GST_REGISTRY_FORK=no ASAN_OPTIONS=detect_leaks=0)
endif()

# The rest of the arguments are more of the environment.
function(add_gstreamer_test name program)
  yf_add_test_command(gstreamer.${name} test_gstreamer_${program})
  set_tests_properties(gstreamer.${name} PROPERTIES
    LABELS gstreamer ENVIRONMENT "${environment};${ARGN}")
endfunction()

foreach(name buffers caps pipelines)
  yf_add_test_program(gstreamer_${name} SOURCES test_${name}.c LIBRARIES gstreamer_rig)
  add_gstreamer_test(${name} ${name})
endforeach()

if(YF_CUDA AND NOT YF_SANITIZE) # a sanitizer has a dlsym of its own
  yf_add_test_program(gstreamer_cuda
    SOURCES test_cuda.c $<TARGET_OBJECTS:gstyuvfuse_cuda> LIBRARIES gstreamer_rig)
  target_include_directories(test_gstreamer_cuda PRIVATE ${PROJECT_SOURCE_DIR}/gstreamer)
  target_compile_definitions(test_gstreamer_cuda PRIVATE _GNU_SOURCE)
  target_link_options(test_gstreamer_cuda PRIVATE -rdynamic)
  add_gstreamer_test(cuda cuda)
  add_gstreamer_test(emulator cuda LD_LIBRARY_PATH=$<TARGET_FILE_DIR:cuda-emulator>)
endif()
