add_executable(yuvfuse-bench-draw main.c)
target_link_libraries(yuvfuse-bench-draw PRIVATE bench_runner)
set_target_properties(yuvfuse-bench-draw PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
