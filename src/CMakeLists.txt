if(MINGW) # which stands in for MSVC here, and so may use no extension of GCC's in the core
  add_compile_options(-Wpedantic)
endif()

yf_add_objects(yuvfuse_core
  core/advise.c core/check.c core/complete.c core/context.c core/convert.c core/draw.c
  core/draw_check.c core/error.c core/explain.c core/icc.c core/image.c core/items.c core/lens.c
  core/locate.c core/map.c core/map_copies.c core/map_points.c
  core/patches.c core/recolor.c core/sheet.c
  core/staging.c core/tags.c core/transform.c core/work.c
  devices/absent.c devices/devices.c
  plan/color.c plan/drawing.c plan/fields.c plan/format.c plan/gamut.c plan/light.c plan/names.c plan/patches.c
  plan/planner.c
  settings/conflicts.c settings/geometry.c settings/job.c settings/lens.c
  settings/negotiate.c settings/offer.c
  settings/options.c settings/presets.c settings/resolve.c settings/set.c settings/sizing.c
  settings/suggest.c settings/table.c settings/tensor.c settings/values.c)
target_include_directories(yuvfuse_core PRIVATE .)
if(CMAKE_C_COMPILER_ID STREQUAL GNU AND CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$")
  # GCC 12 crashes as it vectorises a loop of fmin and fmax. No pixel passes through these files.
  target_compile_options(yuvfuse_core PRIVATE -fno-tree-vectorize)
endif()
yf_add_system(yuvfuse_core system)
foreach(part CUDA HIP OPENCL)
  if(NOT YF_${part})
    set_property(SOURCE devices/absent.c APPEND PROPERTY
      COMPILE_DEFINITIONS "YF_${part}_ABSENCE=\"${YF_${part}_ABSENCE}\"")
  endif()
endforeach()

set(objects yuvfuse_core yuvfuse_cpu)
add_subdirectory(cpu)
if(YF_CUDA OR YF_HIP OR YF_OPENCL OR YF_TEXTURES)
  add_subdirectory(gpu)
  list(APPEND objects yuvfuse_gpu)
endif()
if(YF_TEXTURES)
  add_subdirectory(share)
  list(APPEND objects yuvfuse_share)
endif()
yf_add_library(yuvfuse core OBJECTS ${objects} LINKS ${system_libraries})

if(YF_VIDEO)
  if(MINGW)
    add_compile_options(-Wno-pedantic)
  endif()
  add_subdirectory(video)
endif()
