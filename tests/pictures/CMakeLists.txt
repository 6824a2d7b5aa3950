get_target_property(video_links yuvfuse-video-static YF_LINKS)

# Builds a target from the video library's own objects, whose inner functions it can then call.
function(use_video_objects target)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(${target} PRIVATE yuvfuse PkgConfig::FFMPEG ${video_links})
endfunction()

# With fuzzer-no-link in YF_SANITIZE libFuzzer drives it, and otherwise mutate.c does.
yf_add_test_program(fuzz_pictures SOURCES fuzz_pictures.c $<TARGET_OBJECTS:yuvfuse_video>
  LIBRARIES test_support)
use_video_objects(test_fuzz_pictures)
if(YF_SANITIZE MATCHES fuzzer)
  target_link_options(test_fuzz_pictures PRIVATE -fsanitize=fuzzer)
  return()
endif()
target_sources(test_fuzz_pictures PRIVATE mutate.c)

# The video library as it is without libtiff, libwebp and libheif, to run the command line with.
set(parts "pictures/(tiff|page|animation|lossless|composite|plugin|no_lib[a-z]+)\\.c")
set(stand_ins no_libtiff.c no_libwebp.c no_libheif.c)
list(TRANSFORM stand_ins PREPEND ${PROJECT_SOURCE_DIR}/src/video/pictures/)
add_library(bare_video SHARED ${stand_ins}
  "$<FILTER:$<TARGET_OBJECTS:yuvfuse_video>,EXCLUDE,${parts}>")
use_video_objects(bare_video)
add_dependencies(bare_video yuvfuse_video)
set_target_properties(bare_video PROPERTIES OUTPUT_NAME yuvfuse-video SOVERSION 0
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bare)

if(NOT (YF_COMMAND AND YF_TIFF AND YF_WEBP AND YF_HEIF))
  yf_add_skipped_test(pictures.all "they need the command line, libtiff, libwebp and libheif")
  return()
endif()
yf_add_test_program(count_decodes SOURCES count_decodes.c
  LIBRARIES yuvfuse-video PkgConfig::FFMPEG PkgConfig::LIBWEBP ${CMAKE_DL_LIBS})
target_compile_definitions(test_count_decodes PRIVATE _GNU_SOURCE)
set_target_properties(test_count_decodes PROPERTIES ENABLE_EXPORTS ON C_VISIBILITY_PRESET default)
yf_add_pytest(pictures "numpy, PIL" test_crops.py test_headers.py test_heif.py test_marks.py
  test_mutants.py test_series.py test_tiff.py test_webp.py)
