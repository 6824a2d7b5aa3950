add_library(nvdec_support STATIC fields.c reads.c samples.c)
target_link_libraries(nvdec_support PUBLIC video_support)

# This has the library's own objects, since it exports nothing of its decoders.
get_target_property(links yuvfuse-video-static YF_LINKS)
yf_add_test_program(nvdec_headers SOURCES test_headers.c
  LIBRARIES yuvfuse_video nvdec_support PkgConfig::FFMPEG ${links})
target_include_directories(test_nvdec_headers PRIVATE ${PROJECT_SOURCE_DIR}/src)
yf_add_test_command(nvdec.headers test_nvdec_headers cpu)

yf_add_test_program(nvdec_equal SOURCES test_equal.c LIBRARIES nvdec_support)
yf_add_test_command(nvdec.cuda.equal test_nvdec_equal cuda)
set_tests_properties(nvdec.headers PROPERTIES LABELS "video;nvdec")
set_tests_properties(nvdec.cuda.equal PROPERTIES LABELS "video;nvdec;cuda")

if(NOT TARGET cuda-emulator)
  return()
endif()
add_stand_in(nvcuvid-stand-in driver nvcuvid 1 stand_in_decoder.c stand_in_parser.c)
target_link_libraries(nvcuvid-stand-in PUBLIC cuda-emulator cuda-headers PkgConfig::FFMPEG)
target_include_directories(nvcuvid-stand-in PRIVATE ${PROJECT_SOURCE_DIR}/src)
yf_add_test_program(nvdec_pool SOURCES test_pool.c LIBRARIES nvdec_support nvcuvid-stand-in)

function(add_stand_in_test name program)
  yf_add_test_command(nvdec.emulator.${name} ${program} cuda)
  list(JOIN ARGN ";" labels)
  set_tests_properties(nvdec.emulator.${name} PROPERTIES TIMEOUT 600
    LABELS "video;nvdec;emulator;${labels}" ENVIRONMENT ${with_nvdec})
endfunction()

add_stand_in_test(equal test_nvdec_equal)
add_stand_in_test(pool test_nvdec_pool)
if(WIN32) # it is linked to the stand-ins, which must not lie beside the other programs
  set_tests_properties(nvdec.emulator.pool PROPERTIES WORKING_DIRECTORY ${PROJECT_BINARY_DIR}/tests/stand-in)
endif()
foreach(name damage files property selection streams)
  if(TARGET test_video_${name})
    add_stand_in_test(${name} test_video_${name} slow)
  endif()
endforeach()
