# These have the library's own objects, since it exports nothing of the index.
get_target_property(links yuvfuse-video-static YF_LINKS)
add_library(index_support STATIC compare.c)
target_include_directories(index_support PUBLIC ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(index_support PUBLIC video_support PkgConfig::FFMPEG ${links})

if(UNIX) # it asks glibc what the heap holds
  set(costs costs)
endif()
foreach(name bytes ${costs} tables)
  yf_add_test_program(index_${name} SOURCES test_${name}.c LIBRARIES yuvfuse_video index_support
    Threads::Threads)
  yf_add_test_command(index.${name} test_index_${name} cpu)
  set_tests_properties(index.${name} PROPERTIES LABELS video TIMEOUT 600)
endforeach()
