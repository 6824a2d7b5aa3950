add_library(player_base STATIC die.c)
target_include_directories(player_base PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(player_base PUBLIC graphics_devices)

add_library(feed STATIC feed.c)
target_link_libraries(feed PUBLIC player_base yuvfuse-video)

# Each gives `screen`, and its drawing as `painter`, which the tests and the benchmark use too.
if(WIN32)
  add_subdirectory(d3d12)
else()
  add_subdirectory(vulkan)
endif()

add_executable(yuvfuse-play main.c playback.c)
target_link_libraries(yuvfuse-play PRIVATE screen feed m)
set_target_properties(yuvfuse-play PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${programs_folder})
