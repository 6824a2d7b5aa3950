# The cameras are those of the tests.
set(cameras ${PROJECT_SOURCE_DIR}/tests/live)
add_executable(yuvfuse-bench-live main.c ${cameras}/camera.c ${cameras}/footage.c)
target_include_directories(yuvfuse-bench-live PRIVATE ${cameras})
target_compile_definitions(yuvfuse-bench-live PRIVATE _GNU_SOURCE)
target_link_libraries(yuvfuse-bench-live PRIVATE yuvfuse-video PkgConfig::FFMPEG Threads::Threads m)
set_target_properties(yuvfuse-bench-live PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
