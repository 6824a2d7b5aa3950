# Debian's packages for each thing that dependencies.cmake looks for, by the variable that tells of it.
set(packages_for_CMAKE_C_COMPILER build-essential)
set(packages_for_YF_PTX_COMPILER clang)
set(packages_for_FFNVCODEC_INCLUDE libffmpeg-nvenc-dev)
set(packages_for_OPENCL_INCLUDE opencl-c-headers)
set(packages_for_FFMPEG_FOUND
  pkg-config libavformat-dev libavcodec-dev libavutil-dev libswscale-dev libswresample-dev)
set(packages_for_LIBTIFF_FOUND libtiff-dev)
set(packages_for_LIBWEBP_FOUND libwebp-dev)
set(packages_for_LIBHEIF_FOUND libheif-dev)
set(packages_for_Python_FOUND python3-dev)
set(packages_for_DLPACK_INCLUDE libdlpack-dev)
set(packages_for_VULKAN_INCLUDE libvulkan-dev)
set(packages_for_VULKAN_LIBRARY libvulkan-dev)
set(packages_for_SDL2_FOUND libsdl2-dev)
set(packages_for_GLSLANG glslang-tools)
set(packages_for_GSTREAMER_FOUND libgstreamer-plugins-base1.0-dev)
set(packages_for_CMOCKA_FOUND pkg-config libcmocka-dev)

# Stops with `complaints`, and the one command that installs what the variables after it lack.
function(yf_stop_for_lack complaints)
  foreach(variable IN LISTS ARGN)
    list(APPEND packages ${packages_for_${variable}})
  endforeach()
  if(packages)
    list(REMOVE_DUPLICATES packages)
    list(JOIN packages " " packages)
    string(APPEND complaints "On Debian 12, Ubuntu 24.04 or later, this installs all of that:\n"
      "  sudo apt-get install ${packages}\n")
  endif()
  message(FATAL_ERROR "${complaints}docs/building.md says how to leave a part out, and how to make "
    "a wheel that has FFmpeg inside.")
endfunction()

# pip brings CMake but no compiler, and without one nothing else can be looked for.
if(SKBUILD AND NOT CMAKE_C_COMPILER AND NOT CMAKE_TOOLCHAIN_FILE)
  separate_arguments(chosen NATIVE_COMMAND "$ENV{CC}") # set to Python's own, be it there or not
  find_program(YF_ANY_COMPILER NAMES ${chosen} cc gcc clang)
  if(NOT YF_ANY_COMPILER)
    yf_stop_for_lack("yuvfuse needs a C compiler, and the headers of several libraries.\n"
      CMAKE_C_COMPILER YF_PTX_COMPILER FFNVCODEC_INCLUDE OPENCL_INCLUDE FFMPEG_FOUND LIBTIFF_FOUND
      LIBWEBP_FOUND LIBHEIF_FOUND Python_FOUND DLPACK_INCLUDE)
  endif()
endif()
