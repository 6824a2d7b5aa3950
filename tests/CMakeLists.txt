include(${PROJECT_SOURCE_DIR}/cmake/pytest.cmake)
include(costs.cmake)
find_package(Threads REQUIRED)

# Builds the cmocka program test_<name> in <build>/tests. The rest of the arguments are
# SOURCES <files>... and LIBRARIES <targets>...
function(yf_add_test_program name)
  cmake_parse_arguments(ARG "" "" "SOURCES;LIBRARIES" ${ARGN})
  add_executable(test_${name} ${ARG_SOURCES})
  target_link_libraries(test_${name} PRIVATE yuvfuse PkgConfig::CMOCKA m ${ARG_LIBRARIES})
  set_target_properties(test_${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
endfunction()

# Registers a command with CTest. Exit status 77 means that it could not run: a skip.
function(yf_add_test_command name)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
  yf_defer_costs()
endfunction()

# Stands for tests that could not be built.
function(yf_add_skipped_test name reason)
  yf_add_test_command(${name} sh -c [[echo "$0" && exit 77]] "${reason}")
endfunction()

# Builds a cmocka program as above, and registers it.
function(yf_add_test name)
  yf_add_test_program(${name} ${ARGN})
  yf_add_test_command(${name} test_${name})
endfunction()

# Registers one of the examples that resize NV12 and P016.
function(yf_add_example_test name program)
  add_test(NAME ${name} COMMAND ${program})
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "no OpenCL device"
    PASS_REGULAR_EXPRESSION "nv12: [^\n]* 0x60\np016le: [^\n]* 0x60\n$")
endfunction()

# The programs of core/ that take a device's name as their first argument.
set(device_tests
  alpha augment color contexts curves errors fields geometry items large layouts patches presets
  random remap warps workloads)
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  list(APPEND device_tests allocation faults)
  add_subdirectory(watch)
endif()

# Registers them as <label>.<name>, with that CTest label. The device may be followed by
# ENVIRONMENT <NAME=value>... and ONLY <name>...
function(yf_add_device_suite label device)
  cmake_parse_arguments(ARG "" "" "ENVIRONMENT;ONLY" ${ARGN})
  set(names ${device_tests})
  if(ARG_ONLY)
    set(names ${ARG_ONLY})
  endif()
  if(device MATCHES "^cuda" AND YF_CUDA)
    list(APPEND names cuda)
  endif()
  foreach(name IN LISTS names)
    yf_add_test_command(${label}.${name} test_${name} ${device})
    set_tests_properties(${label}.${name} PROPERTIES
      LABELS ${label} ENVIRONMENT "${ARG_ENVIRONMENT}")
  endforeach()
endfunction()

# The validation layer prints what it finds. The loader passes over one that is not installed.
set(vulkan_validation VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation
  VK_LAYER_ENABLES=VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT)
if(YF_SANITIZE) # lavapipe leaks; the suite counts our objects by itself
  list(APPEND vulkan_validation ASAN_OPTIONS=detect_leaks=0)
endif()

# What Direct3D 12 needs under Wine, whose Vulkan renderer would corrupt Direct3D 11's data.
set(d3d12_on_wine VKD3D_CONFIG=virtual_heaps WINE_D3D_CONFIG=renderer=vulkan
  OCL_ICD_VENDORS=/nonexistent/) # lavapipe crashes in one process with PoCL

# The environment in which a test finds the stand-in for CUDA, and that for NVDEC too.
if(WIN32)
  set(with_emulator YF_TEST_STAND_INS=${PROJECT_BINARY_DIR}/tests/stand-in/nvcuda.dll)
  set(with_nvdec ${with_emulator},${PROJECT_BINARY_DIR}/tests/stand-in/nvcuvid.dll)
else()
  set(with_emulator LD_LIBRARY_PATH=${PROJECT_BINARY_DIR}/tests/emulator/cuda)
  set(with_nvdec ${with_emulator}:${PROJECT_BINARY_DIR}/tests/nvdec/driver)
endif()

add_subdirectory(support)
add_subdirectory(core)
add_subdirectory(cpu)
add_subdirectory(draw)
add_subdirectory(settings)
if(YF_VIDEO)
  add_subdirectory(video)
endif()
if(YF_VIDEO AND UNIX)
  add_subdirectory(pictures)
endif()
if(YF_COMMAND AND WIN32)
  add_subdirectory(index)
  add_subdirectory(windows)
elseif(YF_COMMAND)
  add_subdirectory(cli)
  add_subdirectory(sources)
  add_subdirectory(index)
  add_subdirectory(live)
  add_subdirectory(record)
endif()
if(YF_COMMAND AND UNIX AND NOT YF_SANITIZE) # a client would need the sanitizer too
  add_subdirectory(package)
endif()
if(YF_CUDA OR YF_HIP)
  add_subdirectory(emulator)
endif()
if(YF_VIDEO)
  add_subdirectory(nvdec)
endif()
if(YF_GSTREAMER)
  add_subdirectory(gstreamer)
endif()
if(YF_TEXTURES AND YF_CUDA)
  add_subdirectory(textures)
endif()
if(YF_HIP AND TARGET test_watch)
  add_subdirectory(hip)
endif()
if(YF_OPENCL AND TARGET test_watch)
  add_subdirectory(opencl)
endif()
if(UNIX)
  add_subdirectory(fuzz)
endif()
