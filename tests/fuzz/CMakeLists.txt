# With fuzzer-no-link in YF_SANITIZE libFuzzer drives these, and otherwise seeded.c does.
function(add_fuzzer name)
  yf_add_test_program(fuzz_${name} SOURCES fuzz_${name}.c bytes.c LIBRARIES test_support ${ARGN})
  if(YF_SANITIZE MATCHES fuzzer)
    target_link_options(test_fuzz_${name} PRIVATE -fsanitize=fuzzer)
    yf_add_test_command(fuzz.${name} test_fuzz_${name} -seed=1 -runs=10000)
  else()
    target_sources(test_fuzz_${name} PRIVATE seeded.c)
    yf_add_test_command(fuzz.${name} test_fuzz_${name})
  endif()
  set_tests_properties(fuzz.${name} PROPERTIES LABELS fuzz)
endfunction()

if(YF_SANITIZE MATCHES fuzzer) # only the product guides it
  target_compile_options(test_support PRIVATE -fno-sanitize=fuzzer-no-link)
endif()

add_fuzzer(jobs)
if(YF_COMMAND)
  add_fuzzer(options cli_commands)
  target_include_directories(test_fuzz_options PRIVATE ${PROJECT_SOURCE_DIR})
endif()
if(YF_VIDEO) # with the library's own objects, since it exports none of this
  get_target_property(links yuvfuse-video-static YF_LINKS)
  add_fuzzer(syntax yuvfuse_video PkgConfig::FFMPEG ${links})
  target_include_directories(test_fuzz_syntax PRIVATE ${PROJECT_SOURCE_DIR}/src)
  add_fuzzer(table yuvfuse_video PkgConfig::FFMPEG ${links})
  target_include_directories(test_fuzz_table PRIVATE ${PROJECT_SOURCE_DIR}/src)
endif()
