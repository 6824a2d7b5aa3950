foreach(shader ${PROJECT_SOURCE_DIR}/shaders/yuvfuse.hlsl ${CMAKE_CURRENT_SOURCE_DIR}/frame.hlsl)
  cmake_path(GET shader STEM name)
  add_custom_command(OUTPUT ${name}_hlsl.c
    COMMAND ${CMAKE_COMMAND} -DNAME=${name}_hlsl -DIN=${shader} -DOUT=${name}_hlsl.c
            -P ${PROJECT_SOURCE_DIR}/src/gpu/to_array.cmake
    DEPENDS ${shader})
endforeach()
add_library(painter STATIC painter.c shader.c frame_hlsl.c yuvfuse_hlsl.c)
target_link_libraries(painter PUBLIC player_base d3d12 d3dcompiler)

add_library(screen STATIC screen.c window.c)
target_link_libraries(screen PRIVATE painter feed winmm)
