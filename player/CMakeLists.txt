# The drawing is a library of its own, which the tests and the benchmark use too.
foreach(shader frame.vert frame.frag)
  add_custom_command(OUTPUT ${shader}.inc
    COMMAND ${GLSLANG} --quiet -V -x -I${PROJECT_SOURCE_DIR}/shaders -o ${shader}.inc
            ${CMAKE_CURRENT_SOURCE_DIR}/${shader}
    DEPENDS ${shader} ${PROJECT_SOURCE_DIR}/shaders/yuvfuse.glsl)
endforeach()

add_library(painter STATIC painter.c snapshot.c vulkan.c frame.vert.inc frame.frag.inc)
target_include_directories(painter PRIVATE ${CMAKE_CURRENT_BINARY_DIR}
  INTERFACE ${PROJECT_SOURCE_DIR})
target_link_libraries(painter PUBLIC graphics_devices ${VULKAN_LIBRARY})

add_library(feed STATIC feed.c)
target_link_libraries(feed PUBLIC painter yuvfuse-video)

add_executable(yuvfuse-play main.c playback.c window.c)
target_link_libraries(yuvfuse-play PRIVATE feed PkgConfig::SDL2 m)
set_target_properties(yuvfuse-play PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
