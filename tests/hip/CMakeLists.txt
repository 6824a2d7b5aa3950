# The label hip is for an AMD GPU. All the others here need none.
yf_add_device_suite(hip hip)

if(NOT TARGET hip-headers)
  yf_add_skipped_test(hip.own "HIP's headers and library were not found")
  return()
endif()

yf_add_test_program(hip SOURCES test_hip.c LIBRARIES test_support hip-runtime)
yf_add_test_command(hip.own test_hip hip)
set_tests_properties(hip.own PROPERTIES LABELS hip)

# With the newest stand-in on the path, a program that has an older one must keep to that.
set(newest LD_LIBRARY_PATH=${PROJECT_BINARY_DIR}/tests/emulator/hip7)
yf_add_device_suite(stand-in hip ENVIRONMENT ${newest}
  ONLY allocation contexts errors faults items random)
foreach(stand_in hip5 hiprtc7)
  string(REGEX MATCH "[0-9]" major ${stand_in})
  yf_add_test_program(hip${major} SOURCES test_hip.c LIBRARIES test_support ${stand_in}-emulator)
  target_compile_definitions(test_hip${major} PRIVATE STAND_IN="${major}")
  yf_add_test_command(stand-in.hip${major} test_hip${major} hip)
  set_tests_properties(stand-in.hip${major} PROPERTIES LABELS stand-in ENVIRONMENT ${newest})
endforeach()

add_executable(hip_surfaces_on_stand_in ${PROJECT_SOURCE_DIR}/examples/hip_surfaces.c)
target_link_libraries(hip_surfaces_on_stand_in PRIVATE yuvfuse hip5-emulator)
yf_add_example_test(stand-in.example hip_surfaces_on_stand_in)
set_tests_properties(stand-in.example PROPERTIES LABELS stand-in ENVIRONMENT ${newest})
if(YF_BENCH)
  yf_add_test_command(stand-in.bench yuvfuse-bench --device hip --rounds 1 C6-1t)
  set_tests_properties(stand-in.bench PROPERTIES LABELS stand-in ENVIRONMENT ${newest})
endif()

if(YF_SANITIZE) # the rest is about HIP's own code
  return()
endif()

enable_language(CXX)
add_executable(test_hip_abi test_abi.cpp)
target_compile_definitions(test_hip_abi PRIVATE __HIP_DISABLE_CPP_FUNCTIONS__)
set_target_properties(test_hip_abi PROPERTIES CXX_STANDARD 17 CXX_EXTENSIONS OFF)
target_include_directories(test_hip_abi PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(test_hip_abi PRIVATE hip-headers cuda-headers ${CMAKE_DL_LIBS})
yf_add_test_command(rocm.abi test_hip_abi ${HIP_LIBRARY} ${HIPRTC_LIBRARY})

yf_add_test_program(hip_variants SOURCES test_variants.c
  LIBRARIES variant_sweep hiprtc7-emulator ${CMAKE_DL_LIBS})
target_compile_definitions(test_hip_variants PRIVATE _GNU_SOURCE)
# They have waves of 64 and of 32, which matters to the kernels but not to their traits.
yf_add_test_command(rocm.gfx90a test_hip_variants ${HIPRTC_LIBRARY} gfx90a)
yf_add_test_command(rocm.gfx1030 test_hip_variants ${HIPRTC_LIBRARY} gfx1030 traits)
set_tests_properties(rocm.gfx90a rocm.gfx1030 PROPERTIES LABELS rocm COST 100)
