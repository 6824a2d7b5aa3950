add_library(test_watch STATIC drivers.c heap.c watch.c)
target_link_libraries(test_watch PUBLIC Threads::Threads ${CMAKE_DL_LIBS})

# Gives a test program its own copy of libraries, whose calls of FUNCTIONS go to __wrap_<function>.
function(yf_watch program)
  cmake_parse_arguments(ARG "" "" "LIBRARIES;FUNCTIONS" ${ARGN})
  set(libraries yuvfuse-static ${ARG_LIBRARIES})
  list(TRANSFORM libraries REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE archives)
  set(wraps ${ARG_FUNCTIONS}
    calloc dlsym free malloc posix_memalign pthread_create pthread_join realloc)
  list(TRANSFORM wraps PREPEND --wrap=)
  add_custom_command(OUTPUT ${program}.o DEPENDS ${libraries}
    COMMAND ${CMAKE_LINKER} -r -o ${program}.o ${wraps} --whole-archive ${archives})
  target_sources(${program} PRIVATE ${program}.o)
  target_link_libraries(${program} PRIVATE test_watch)
endfunction()
