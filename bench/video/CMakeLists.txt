add_executable(yuvfuse-bench-video main.c decoding.c chain.c ours.c)
target_link_libraries(yuvfuse-bench-video PRIVATE bench_runner yuvfuse-video PkgConfig::FFMPEG Threads::Threads m)
set_target_properties(yuvfuse-bench-video PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
