include(modules.cmake)
file(CONFIGURE OUTPUT modules.inc CONTENT "@YF_MODULES_TEXT@" @ONLY)

yf_add_objects(yuvfuse_gpu drawing.c packer.c runtime.c tiling.c variants.c)
target_include_directories(yuvfuse_gpu PRIVATE .. ${CMAKE_CURRENT_BINARY_DIR})

# Adds the file `path` to the library, as the string `name`.
function(yf_embed name path)
  add_custom_command(OUTPUT ${path}.c
    COMMAND ${CMAKE_COMMAND} -DNAME=${name} -DIN=${path} -DOUT=${path}.c
            -P ${CMAKE_CURRENT_SOURCE_DIR}/to_array.cmake
    DEPENDS to_array.cmake ${path})
  target_sources(yuvfuse_gpu PRIVATE ${path}.c)
endfunction()

# OpenCL and HIP bring a compiler, so they get the source.
function(yf_embed_kernels dialect)
  file(GLOB_RECURSE kernel_files CONFIGURE_DEPENDS kernels/* dialect/* ${dialect}/*.h ../plan/*.h)
  set(text ${CMAKE_CURRENT_BINARY_DIR}/${dialect}.txt)
  add_custom_command(OUTPUT ${text}
    COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR}/src -DDIALECT=gpu/${dialect}/dialect.h
            -DPASS_ARGUMENTS=$<STREQUAL:${dialect},opencl> -DOUT=${text}
            -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
    DEPENDS embed.cmake ${kernel_files}
    COMMENT "Gathering the kernels for ${dialect}")
  yf_embed(yf_${dialect}_kernels ${text})
endfunction()

if(YF_CUDA OR YF_HIP OR YF_TEXTURES)
  target_sources(yuvfuse_gpu PRIVATE
    driver/backend.c driver/launch.c driver/memory.c driver/status.c)
  target_link_libraries(yuvfuse_gpu PRIVATE cuda-headers)
endif()
if(YF_TEXTURES)
  target_sources(yuvfuse_gpu PRIVATE cuda/external.c)
endif()
if(YF_CUDA)
  target_sources(yuvfuse_gpu PRIVATE cuda/ptx.c cuda/vendor.c)
  include(cuda/ptx.cmake)
endif()
if(YF_HIP)
  target_sources(yuvfuse_gpu PRIVATE hip/compiler.c hip/vendor.c)
  yf_embed_kernels(hip)
endif()
if(YF_OPENCL)
  target_sources(yuvfuse_gpu PRIVATE
    opencl/allocations.c opencl/backend.c opencl/calls.c opencl/devices.c opencl/edges.c
    opencl/functions.c opencl/launch.c opencl/memory.c opencl/planes.c opencl/programs.c
    opencl/queues.c opencl/tables.c)
  target_link_libraries(yuvfuse_gpu PRIVATE opencl-headers)
  yf_embed_kernels(opencl)
endif()
