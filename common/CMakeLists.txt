# What the command line and the benchmarks both use.
add_library(json_writer STATIC json.c)
target_include_directories(json_writer INTERFACE .)

# The workloads and their timing, for `yuvfuse bench` and for yuvfuse-bench, which adds the peers.
add_library(bench_runner STATIC
  timing/bench.c timing/clock.c timing/measure.c timing/pixels.c timing/report.c timing/scene.c
  timing/workloads.c timing/gpu/cuda.c timing/gpu/gpu.c timing/gpu/hip.c)
target_include_directories(bench_runner PUBLIC timing)
target_link_libraries(bench_runner PUBLIC yuvfuse json_writer PRIVATE cuda-headers m ${CMAKE_DL_LIBS})
if(YF_OPENCL)
  target_sources(bench_runner PRIVATE timing/gpu/opencl.c)
  target_link_libraries(bench_runner PRIVATE opencl-headers)
  target_compile_definitions(bench_runner PRIVATE HAS_OPENCL)
endif()
