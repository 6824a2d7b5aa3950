add_library(texture_suite STATIC shown.c suite.c)
target_link_libraries(texture_suite PUBLIC test_support)

if(WIN32)
  if(YF_OPENCL AND YF_PLAYER)
    add_subdirectory(d3d)
  endif()
  return()
endif()

if(NOT TARGET painter)
  yf_add_skipped_test(vulkan.suite "the player was not built")
  return()
endif()

yf_add_test_program(vulkan SOURCES test_vulkan.c cuda_stand_in.c vulkan_stand_in.c
  LIBRARIES texture_suite painter ${CMAKE_DL_LIBS})
foreach(route shared copy upload)
  yf_add_test_command(vulkan.${route} test_vulkan ${route})
  yf_add_test_command(vulkan.emulator.${route} test_vulkan ${route} $<TARGET_FILE:cuda-emulator>)
endforeach()

if(TARGET test_watch)
  yf_add_test_program(vulkan_heap SOURCES test_heap.c LIBRARIES test_support painter)
  yf_watch(test_vulkan_heap)
  yf_add_test_command(vulkan.heap test_vulkan_heap)
endif()

yf_add_test_program(vulkan_clips SOURCES test_clips.c shown.c LIBRARIES test_support feed painter)
target_compile_definitions(test_vulkan_clips PRIVATE
  MEDIA_FOLDER="${PROJECT_SOURCE_DIR}/../shared/media")
foreach(device cpu cuda)
  yf_add_test_command(vulkan.clips.${device} test_vulkan_clips ${device})
  set_tests_properties(vulkan.clips.${device} PROPERTIES
    SKIP_REGULAR_EXPRESSION "PASSED  \\] 0 test")
endforeach()

get_directory_property(tests TESTS)
set_property(TEST ${tests} APPEND PROPERTY ENVIRONMENT ${vulkan_validation})
set_tests_properties(${tests} PROPERTIES LABELS vulkan FAIL_REGULAR_EXPRESSION "Validation [EW]")

# Lavapipe's queue thread can, rarely, deadlock on a lock of its own. These tests take seconds, and
# `make test` starts a test again after a timeout.
get_property(names DIRECTORY PROPERTY TESTS)
list(FILTER names INCLUDE REGEX "^vulkan\\.(emulator\\.)?(shared|copy|upload)$")
if(names)
  set_tests_properties(${names} PROPERTIES TIMEOUT 60)
endif()
