foreach(shader frame.vert frame.frag)
  add_custom_command(OUTPUT ${shader}.inc
    COMMAND ${GLSLANG} --quiet -V -x -I${PROJECT_SOURCE_DIR}/shaders -o ${shader}.inc
            ${CMAKE_CURRENT_SOURCE_DIR}/${shader}
    DEPENDS ${shader} ${PROJECT_SOURCE_DIR}/shaders/yuvfuse.glsl)
endforeach()
add_library(painter STATIC painter.c snapshot.c vulkan.c frame.vert.inc frame.frag.inc)
target_include_directories(painter PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(painter PUBLIC player_base ${VULKAN_LIBRARY})

add_library(screen STATIC screen.c window.c)
target_link_libraries(screen PRIVATE painter feed PkgConfig::SDL2)
