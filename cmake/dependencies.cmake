# Looks for all that the optional parts can use. The core needs only `system_libraries`.
if(UNIX)
  find_package(Threads REQUIRED)
  list(TRANSFORM CMAKE_DL_LIBS PREPEND -l OUTPUT_VARIABLE system_libraries)
  list(APPEND system_libraries -lm ${CMAKE_THREAD_LIBS_INIT})
endif()

set(YF_BUNDLE "" CACHE PATH "What bundle/libraries has built, to use in place of the system's")
if(YF_BUNDLE)
  list(PREPEND CMAKE_PREFIX_PATH ${YF_BUNDLE})
  set(ENV{PKG_CONFIG_LIBDIR} ${YF_BUNDLE}/lib/pkgconfig)
  set(ENV{PKG_CONFIG_PATH} "")
  set(PKG_CONFIG_ARGN --static) # as libtiff and libwebp are there
  add_link_options(LINKER:--gc-sections,--exclude-libs,ALL,-rpath-link,${YF_BUNDLE}/lib)
endif()

# Defines `target` if the header is found, in <PREFIX>_INCLUDE. The rest are definitions.
function(yf_find_headers target prefix header)
  find_path(${prefix}_INCLUDE ${header} HINTS /opt/rocm/include)
  if(${prefix}_INCLUDE)
    add_library(${target} INTERFACE IMPORTED)
    target_include_directories(${target} INTERFACE ${${prefix}_INCLUDE})
    target_compile_definitions(${target} INTERFACE ${ARGN})
  endif()
endfunction()

# The library loads every GPU runtime at run time, so it needs only headers.
yf_find_headers(cuda-headers FFNVCODEC ffnvcodec/dynlink_cuda.h)
yf_find_headers(opencl-headers OPENCL CL/cl.h CL_TARGET_OPENCL_VERSION=120)
yf_find_headers(vulkan-headers VULKAN vulkan/vulkan_core.h)
find_program(YF_PTX_COMPILER NAMES clang nvcc HINTS /usr/local/cuda/bin
  DOC "clang or nvcc, for the CUDA kernels")

find_package(PkgConfig QUIET)
if(PKG_CONFIG_FOUND)
  pkg_check_modules(FFMPEG QUIET IMPORTED_TARGET
    libavformat>=59.27 libavcodec>=59.37 libavutil>=57.28 libswscale>=6.7 libswresample>=4.7)
  pkg_check_modules(LIBTIFF QUIET IMPORTED_TARGET libtiff-4>=4.5) # for each file's own handlers
  pkg_check_modules(LIBWEBP QUIET IMPORTED_TARGET libwebpdemux>=1.0)
  pkg_check_modules(LIBHEIF QUIET IMPORTED_TARGET libheif>=1.15)
  pkg_check_modules(SDL2 QUIET IMPORTED_TARGET sdl2)
  pkg_check_modules(GSTREAMER QUIET IMPORTED_TARGET
    gstreamer-video-1.0>=1.22 gstreamer-base-1.0 gmodule-no-export-2.0)
  pkg_check_modules(GSTREAMER_CHECK QUIET IMPORTED_TARGET gstreamer-check-1.0)
  pkg_check_modules(CMOCKA QUIET IMPORTED_TARGET cmocka)
endif()
find_library(VULKAN_LIBRARY vulkan)
find_program(GLSLANG NAMES glslangValidator glslang)
yf_find_headers(dlpack-headers DLPACK dlpack/dlpack.h)
if(PROJECT_IS_TOP_LEVEL AND UNIX) # or it would choose the including project's Python
  find_package(Python 3.11 COMPONENTS Interpreter Development.Module QUIET)
elseif(PROJECT_IS_TOP_LEVEL AND WIN32) # FindPython would run it, which a cross build cannot
  yf_find_headers(python-headers PYTHON Python.h)
  find_library(PYTHON_STABLE_LIBRARY python3 HINTS ${PYTHON_INCLUDE}/../libs)
  if(TARGET python-headers AND PYTHON_STABLE_LIBRARY)
    set(Python_FOUND ON)
  endif()
endif()

# For the tests and examples that call OpenCL or HIP themselves.
find_library(OPENCL_LIBRARY NAMES OpenCL libOpenCL.so.1)
if(TARGET opencl-headers AND OPENCL_LIBRARY)
  add_library(opencl-loader INTERFACE IMPORTED)
  target_link_libraries(opencl-loader INTERFACE opencl-headers ${OPENCL_LIBRARY})
endif()

find_library(HIP_LIBRARY amdhip64 HINTS /opt/rocm/lib)
find_library(HIPRTC_LIBRARY NAMES hiprtc amdhip64 HINTS /opt/rocm/lib)
if(HIP_LIBRARY)
  yf_find_headers(hip-headers HIP hip/hiprtc.h __HIP_PLATFORM_AMD__)
endif()
if(TARGET hip-headers)
  add_library(hip-runtime INTERFACE IMPORTED)
  target_link_libraries(hip-runtime INTERFACE hip-headers ${HIP_LIBRARY})
endif()
