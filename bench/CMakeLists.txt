# yuvfuse-bench times each peer that is listed in YF_BENCH_PEERS and installed.
#
# NPP is looked for under NPP_ROOT, CUDAToolkit_ROOT and /usr/local/cuda. For a program to carry
# to a GPU machine that has NPP and none of the other peers:
#   cmake -B build -DYF_BENCH_PEERS=npp -DNPP_ROOT=<folder that holds include/nppi.h and lib/>
set(YF_BENCH_PEERS "libyuv;zimg;swscale;opencv;npp" CACHE STRING "Peers to time, if installed")

add_executable(yuvfuse-bench main.c)
target_link_libraries(yuvfuse-bench PRIVATE bench_runner)
set_target_properties(yuvfuse-bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

include(CheckCCompilerFlag)
include(CheckSymbolExists)

add_library(bench_glue STATIC EXCLUDE_FROM_ALL peers/glue.c)
target_link_libraries(bench_glue PRIVATE bench_runner)
check_c_compiler_flag(-march=native HAS_MARCH_NATIVE)
target_compile_options(bench_glue PRIVATE $<$<BOOL:${HAS_MARCH_NATIVE}>:-march=native>)

# The rest of the arguments are the libraries that the peer needs.
function(add_peer name source)
  target_sources(yuvfuse-bench PRIVATE peers/${source})
  target_link_libraries(yuvfuse-bench PRIVATE ${ARGN})
  set(peers ${peers} ${name} PARENT_SCOPE)
endfunction()

find_path(LIBYUV_INCLUDE libyuv.h)
if(libyuv IN_LIST YF_BENCH_PEERS AND LIBYUV_INCLUDE)
  set(CMAKE_REQUIRED_LIBRARIES yuv)
  check_symbol_exists(I420ToRGB24MatrixFilter libyuv.h HAS_LIBYUV)
  if(HAS_LIBYUV)
    add_peer(libyuv libyuv.c bench_glue yuv)
  endif()
  unset(CMAKE_REQUIRED_LIBRARIES)
endif()

if(zimg IN_LIST YF_BENCH_PEERS)
  pkg_check_modules(ZIMG QUIET IMPORTED_TARGET zimg)
  if(ZIMG_FOUND)
    add_peer(zimg zimg.c bench_glue PkgConfig::ZIMG)
  endif()
endif()

if(swscale IN_LIST YF_BENCH_PEERS)
  pkg_check_modules(SWSCALE QUIET IMPORTED_TARGET libswscale libavutil)
  if(SWSCALE_FOUND)
    add_peer(swscale swscale.c bench_glue PkgConfig::SWSCALE)
  endif()
endif()

# Debian's packages of single OpenCV modules come with no CMake or pkg-config file.
if(opencv IN_LIST YF_BENCH_PEERS)
  find_path(OPENCV_INCLUDE opencv2/dnn.hpp PATH_SUFFIXES opencv4)
  foreach(module core imgproc dnn)
    find_library(OPENCV_${module} opencv_${module})
  endforeach()
  find_program(CXX_PROGRAM NAMES c++ g++ clang++)
  if(CXX_PROGRAM AND OPENCV_INCLUDE AND OPENCV_core AND OPENCV_imgproc AND OPENCV_dnn)
    enable_language(CXX)
    target_include_directories(yuvfuse-bench SYSTEM PRIVATE ${OPENCV_INCLUDE})
    add_peer(opencv opencv.cpp bench_glue ${OPENCV_core} ${OPENCV_imgproc} ${OPENCV_dnn})
  endif()
endif()

# NVIDIA's Python wheels of NPP have only the libraries' versioned names.
if(npp IN_LIST YF_BENCH_PEERS)
  set(roots ${NPP_ROOT} ${CUDAToolkit_ROOT} /usr/local/cuda)
  find_path(NPP_INCLUDE nppi.h HINTS ${roots} PATH_SUFFIXES include)
  find_path(CUDA_RUNTIME_INCLUDE crt/host_config.h HINTS ${roots} PATH_SUFFIXES include)
  foreach(part nppc nppicc nppidei nppig)
    find_library(NPP_${part} NAMES ${part} lib${part}.so.13 HINTS ${roots} PATH_SUFFIXES lib64 lib)
  endforeach()
  if(NPP_INCLUDE AND CUDA_RUNTIME_INCLUDE AND NPP_nppc AND NPP_nppicc AND NPP_nppidei AND NPP_nppig)
    set(CMAKE_REQUIRED_INCLUDES ${NPP_INCLUDE} ${CUDA_RUNTIME_INCLUDE})
    set(CMAKE_REQUIRED_LIBRARIES ${NPP_nppicc} ${NPP_nppidei} ${NPP_nppig} ${NPP_nppc})
    check_symbol_exists(nppiRGBToNV12_8u_ColorTwist32f_C3P2R_Ctx nppi.h HAS_NPP)
    if(HAS_NPP)
      target_include_directories(yuvfuse-bench SYSTEM PRIVATE ${CMAKE_REQUIRED_INCLUDES})
      set_property(TARGET yuvfuse-bench APPEND PROPERTY BUILD_RPATH /usr/local/cuda/lib64)
      add_peer(npp npp.c ${CMAKE_REQUIRED_LIBRARIES})
    endif()
    unset(CMAKE_REQUIRED_INCLUDES)
    unset(CMAKE_REQUIRED_LIBRARIES)
  endif()
endif()

message(STATUS "Benchmark peers: ${peers}")
list(TRANSFORM peers APPEND "_peers,")
list(JOIN peers "" peer_lists)
set_source_files_properties(main.c PROPERTIES COMPILE_DEFINITIONS "PEER_LISTS=${peer_lists}")

foreach(name extras latency lenses sweep)
  add_executable(yuvfuse-bench-${name} ${name}.c)
  target_link_libraries(yuvfuse-bench-${name} PRIVATE bench_runner m)
  set_target_properties(yuvfuse-bench-${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endforeach()

if(TARGET painter)
  add_executable(yuvfuse-bench-textures textures.c)
  target_link_libraries(yuvfuse-bench-textures PRIVATE bench_runner painter)
  set_target_properties(yuvfuse-bench-textures PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endif()

if(YF_GSTREAMER AND GSTREAMER_CHECK_FOUND)
  add_executable(yuvfuse-bench-gstreamer gstreamer.c)
  target_link_libraries(yuvfuse-bench-gstreamer PRIVATE bench_runner PkgConfig::GSTREAMER_CHECK)
  target_compile_definitions(yuvfuse-bench-gstreamer PRIVATE
    PLUGIN_FOLDER="$<TARGET_FILE_DIR:gstyuvfuse>")
  add_dependencies(yuvfuse-bench-gstreamer gstyuvfuse)
  set_target_properties(yuvfuse-bench-gstreamer PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endif()

add_subdirectory(draw)
if(YF_VIDEO)
  add_subdirectory(video)
  add_subdirectory(live)
endif()
