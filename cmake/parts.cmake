# Settles which optional parts are built. Afterwards YF_<PART> is ON or OFF, and for one that is
# off, YF_<PART>_ABSENCE says why.
set(YF_PARTS AUTO CACHE STRING
  "The default of every part: ON, OFF, or AUTO to build those whose needs are met")

# After the description come pairs: a condition, and the need that it stands for.
function(yf_part part description)
  set(option YF_${part})
  set(${option} "" CACHE STRING "Build ${description}: ON, OFF or AUTO. Empty for the default")
  set(wanted "${${option}}")
  if(wanted STREQUAL "")
    set(wanted ${default})
  endif()

  set(lacking "")
  set(lacking_variables "")
  while(ARGN)
    list(POP_FRONT ARGN condition need)
    separate_arguments(condition)
    if(NOT (${condition}))
      list(APPEND lacking "${need}")
      list(APPEND lacking_variables ${condition})
      if(DEFINED ${need}_ABSENCE AND "${${option}}" STREQUAL "" AND wanted) # goes with that part
        set(wanted AUTO)
      endif()
    endif()
  endwhile()
  list(JOIN lacking ", and " lacking)

  set(${option} OFF PARENT_SCOPE)
  if(NOT wanted)
    set(${option}_ABSENCE "${option} was off" PARENT_SCOPE)
  elseif(NOT lacking)
    set(${option} ON PARENT_SCOPE)
  elseif(wanted STREQUAL AUTO)
    set(${option}_ABSENCE "it needs ${lacking}" PARENT_SCOPE)
    message(STATUS "yuvfuse: leaving out ${description}, for lack of ${lacking}")
  else() # The rest are looked at as if it were there, so that one message has all that is missing.
    set(${option} ON PARENT_SCOPE)
    set(complaints "${complaints}  ${option}, ${description}, needs ${lacking}.\n" PARENT_SCOPE)
    set(unmet ${unmet} ${lacking_variables} PARENT_SCOPE)
  endif()
endfunction()

set(complaints "")
set(unmet "")
set(default ${YF_PARTS})
set(nv_headers FFNVCODEC_INCLUDE nv-codec-headers)
yf_part(CUDA "the CUDA back end" ${nv_headers} YF_PTX_COMPILER "clang or nvcc")
yf_part(HIP "the HIP back end" ${nv_headers})
yf_part(OPENCL "the OpenCL back end" OPENCL_INCLUDE "OpenCL's headers")
yf_part(TEXTURES "the bridges to Vulkan and Direct3D" ${nv_headers}
  "VULKAN_INCLUDE OR WIN32" "Vulkan's headers")

# The graphics APIs that those are, named as their headers.
set(bridges "")
if(YF_TEXTURES AND VULKAN_INCLUDE)
  list(APPEND bridges vulkan)
endif()
if(YF_TEXTURES AND WIN32)
  list(APPEND bridges d3d12)
  if(YF_OPENCL)
    list(APPEND bridges d3d11)
  endif()
endif()

yf_part(VIDEO libyuvfuse-video ${nv_headers} FFMPEG_FOUND "FFmpeg 5.1 or later with pkg-config")
yf_part(TIFF "the reader of every kind of TIFF" YF_VIDEO YF_VIDEO
  LIBTIFF_FOUND "libtiff 4.5 or later")
yf_part(WEBP "the reader of animated WebP" YF_VIDEO YF_VIDEO LIBWEBP_FOUND "libwebp 1.0 or later")
yf_part(HEIF "the reader of HEIC and of every kind of AVIF" YF_VIDEO YF_VIDEO
  LIBHEIF_FOUND "libheif 1.15 or later")

if(NOT PROJECT_IS_TOP_LEVEL) # an including project wants only the libraries
  set(default OFF)
endif()
yf_part(COMMAND "the command line" YF_VIDEO YF_VIDEO)
if(NOT WIN32) # whose player needs nothing but Windows
  set(vulkan_needs SDL2_FOUND "SDL 2" VULKAN_LIBRARY "Vulkan's loader" GLSLANG glslang)
endif()
yf_part(PLAYER "the player" YF_VIDEO YF_VIDEO YF_TEXTURES YF_TEXTURES ${vulkan_needs})
yf_part(PYTHON "the Python module" Python_FOUND "the headers of Python 3.11 or later"
  DLPACK_INCLUDE "DLPack's header")
if(WIN32) # the next two are for Unix
  set(default OFF)
endif()
yf_part(BENCH "the benchmarks" ${nv_headers})
if(SKBUILD) # a wheel has no place for a plugin
  set(default OFF)
endif()
yf_part(GSTREAMER "the GStreamer element" GSTREAMER_FOUND "GStreamer 1.22 or later")

if(PROJECT_IS_TOP_LEVEL)
  set(default ${YF_PARTS})
endif()
yf_part(EXAMPLES "the examples")
if(DEFINED BUILD_TESTING AND NOT BUILD_TESTING)
  set(default OFF)
endif()
yf_part(TESTS "the tests" CMOCKA_FOUND "cmocka with pkg-config")

if(complaints)
  yf_stop_for_lack("${complaints}" ${unmet})
endif()
