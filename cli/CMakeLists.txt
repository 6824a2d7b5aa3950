add_library(cli_commands STATIC
  columns.c convert.c files.c interrupt.c item_file.c items.c lists.c look.c
  map_file.c messages.c metadata.c options.c probe.c table.c tensor.c)
target_link_libraries(cli_commands PUBLIC yuvfuse-video bench_runner m)

add_subdirectory(selftest)

add_executable(yuvfuse-cli main.c)
target_link_libraries(yuvfuse-cli PRIVATE cli_commands cli_selftest)
set_target_properties(yuvfuse-cli PROPERTIES
  OUTPUT_NAME yuvfuse RUNTIME_OUTPUT_DIRECTORY ${programs_folder})
