# How everything here is compiled. None of it reaches a project that includes this one.
option(YF_WERROR "Treat compiler warnings as errors" OFF)
set(YF_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

set(programs_folder ${PROJECT_BINARY_DIR})
if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  if(WIN32) # a program finds a DLL only beside itself
    set(programs_folder ${PROJECT_BINARY_DIR}/tests)
    set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${programs_folder})
  endif()
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release)
  endif()
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION OFF) # library.cmake works on machine code

if(MSVC)
  add_compile_options(/experimental:c11atomics /Zc:preprocessor)
  add_compile_definitions(_USE_MATH_DEFINES)
else()
  add_compile_options(-Wall -Wextra -Wshadow -Wvla -Wno-missing-field-initializers
    $<$<BOOL:${YF_WERROR}>:-Werror>
    $<$<CONFIG:>:-O3>) # in a project that has chosen no build type
endif()
if(YF_SANITIZE)
  add_compile_options(-fsanitize=${YF_SANITIZE} -fno-sanitize-recover=all -g1
    -Wno-error) # instrumented code draws false warnings from GCC
  add_link_options(-fsanitize=${YF_SANITIZE})
endif()
