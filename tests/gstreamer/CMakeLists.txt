if(NOT GSTREAMER_CHECK_FOUND)
  yf_add_skipped_test(gstreamer.harness "gstreamer-check-1.0 was not found")
  return()
endif()

# GStreamer would keep its list of plugins in the user's home.
set(environment GST_PLUGIN_PATH=${PROJECT_BINARY_DIR}/gstreamer-1.0
  GST_REGISTRY=${CMAKE_CURRENT_BINARY_DIR}/registry.bin)
if(YF_SANITIZE) # the scanner lacks the sanitizer, and the leak tracer is the judge of leaks
  list(APPEND environment GST_REGISTRY_FORK=no ASAN_OPTIONS=detect_leaks=0)
endif()

# The rest of the arguments are more of the environment.
function(add_gstreamer_test name group)
  yf_add_test_command(gstreamer.${name} test_gstreamer ${group})
  set_tests_properties(gstreamer.${name} PROPERTIES
    LABELS gstreamer ENVIRONMENT "${environment};${ARGN}")
endfunction()

yf_add_test_program(gstreamer LIBRARIES PkgConfig::GSTREAMER PkgConfig::GSTREAMER_CHECK)
add_dependencies(test_gstreamer gstyuvfuse)
set(sources main.c rig.c)
foreach(group buffers caps pipelines)
  list(APPEND sources test_${group}.c)
  add_gstreamer_test(${group} ${group})
endforeach()
if(YF_CUDA AND NOT YF_SANITIZE) # those tests replace dlsym, and so does a sanitizer
  list(APPEND sources test_cuda.c ../../gstreamer/cuda.c)
  target_compile_definitions(test_gstreamer PRIVATE _GNU_SOURCE HAS_CUDA)
  target_link_options(test_gstreamer PRIVATE -rdynamic)
  add_gstreamer_test(cuda cuda)
  add_gstreamer_test(emulator cuda LD_LIBRARY_PATH=$<TARGET_FILE_DIR:cuda-emulator>)
endif()
yf_add_unified(test_gstreamer ${sources})
target_compile_options(test_gstreamer PRIVATE -O0)

if(YF_COMMAND AND NOT YF_SANITIZE)
  yf_add_pytest(gstreamer numpy test_launch.py)
  set_property(TEST gstreamer.launch APPEND PROPERTY ENVIRONMENT ${environment})
endif()
