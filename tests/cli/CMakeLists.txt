yf_add_pytest(cli numpy
  test_colour.py test_deinterlace.py test_files.py test_harm.py test_lists.py test_look.py test_media.py test_pipes.py
  test_pixels.py test_presets.py test_selftest.py test_sound.py test_usage.py)

set_tests_properties(cli.media PROPERTIES SKIP_REGULAR_EXPRESSION "\n[0-9]+ skipped in ")

add_executable(yuvfuse-faulty faults.c ${PROJECT_SOURCE_DIR}/cli/main.c)
target_link_libraries(yuvfuse-faulty PRIVATE cli_commands cli_selftest)
target_link_options(yuvfuse-faulty PRIVATE
  LINKER:--wrap=yf_copy,--wrap=yf_read_sized,--wrap=yf_textures_read)
set_target_properties(yuvfuse-faulty PROPERTIES C_VISIBILITY_PRESET default)
if(bridges)
  target_compile_definitions(yuvfuse-faulty PRIVATE HAS_BRIDGES)
endif()

if(TARGET yuvfuse-play)
  yf_add_pytest(vulkan "numpy, PIL" test_player.py)
  set_property(TEST vulkan.player APPEND PROPERTY ENVIRONMENT ${vulkan_validation})
  set_tests_properties(vulkan.player PROPERTIES SKIP_REGULAR_EXPRESSION "\n[0-9]+ skipped in ")
else()
  yf_add_skipped_test(vulkan.player "the player was not built")
endif()
