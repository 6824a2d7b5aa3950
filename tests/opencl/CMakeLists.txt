yf_add_device_suite(opencl opencl)
# Each fault costs a context, which must load its kernels.
set_tests_properties(opencl.faults PROPERTIES ENVIRONMENT YF_TEST_STEP=13)

if(NOT TARGET opencl-loader)
  yf_add_skipped_test(opencl.objects "no OpenCL loader was found to link with")
  return()
endif()

add_library(opencl_support STATIC objects.c)
target_link_libraries(opencl_support PUBLIC test_support opencl-loader)
add_library(opencl-layer SHARED layer.c)
target_link_libraries(opencl-layer PRIVATE opencl-headers)
set(layered OPENCL_LAYERS=$<TARGET_FILE:opencl-layer>)

foreach(name images misuse queues runtime)
  yf_add_test_program(opencl_${name} SOURCES test_${name}.c LIBRARIES opencl_support)
  yf_add_test_command(opencl.${name} test_opencl_${name} opencl)
endforeach()
target_link_libraries(test_opencl_runtime PRIVATE opencl-layer)
yf_watch(test_opencl_runtime)
set_tests_properties(opencl.runtime PROPERTIES ENVIRONMENT ${layered})

if(YF_EXAMPLES)
  yf_add_example_test(opencl.example opencl_surfaces)
endif()

yf_add_test_command(opencl.no_doubles test_warps opencl)
set_tests_properties(opencl.no_doubles PROPERTIES ENVIRONMENT "${layered};YF_TEST_NO_DOUBLES=1"
  SKIP_REGULAR_EXPRESSION "^opencl: ") # the layer prints first, if the loader takes it

get_directory_property(tests TESTS)
set_tests_properties(${tests} PROPERTIES LABELS opencl)
# It starts early, since its time goes to building kernels. PoCL takes half as long unoptimised.
set_tests_properties(opencl.images PROPERTIES COST 100
  ENVIRONMENT POCL_EXTRA_BUILD_FLAGS=-cl-opt-disable)

# Unlike PoCL, the simulator runs the kernels as a GPU does: 256 threads, with barriers.
if(NOT YF_SANITIZE)
  set(oclgrind ${CMAKE_CURRENT_SOURCE_DIR}/oclgrind.sh)
  yf_add_test_command(oclgrind.random ${oclgrind} $<TARGET_FILE:test_random> opencl jobs_*)
  yf_add_test_command(oclgrind.images ${oclgrind} $<TARGET_FILE:test_opencl_images> opencl p010_*)
  yf_add_test_command(oclgrind.items ${oclgrind} $<TARGET_FILE:test_opencl_images> opencl boxes_*)
  set_tests_properties(oclgrind.random oclgrind.images oclgrind.items PROPERTIES
    LABELS oclgrind ENVIRONMENT YF_TEST_JOBS=16)
endif()
