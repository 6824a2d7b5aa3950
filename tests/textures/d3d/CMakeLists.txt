# The label d3d is for real drivers; under Wine only its uploads run. d3d.stand-in is for Wine.
add_library(d3d_hooks STATIC hooks.c)
target_link_libraries(d3d_hooks PUBLIC texture_suite painter)

yf_add_test_program(d3d12 SOURCES test_d3d12.c d3d12_stand_in.c ../cuda_stand_in.c
  LIBRARIES d3d_hooks)
yf_add_test_program(d3d11 SOURCES test_d3d11.c d3d11_stand_in.c opencl_hooks.c opencl_stand_in.c
  LIBRARIES d3d_hooks d3d11 yuvfuse-video PkgConfig::FFMPEG)
target_include_directories(test_d3d11 PRIVATE ${PROJECT_SOURCE_DIR}/src)
yf_add_test_program(d3d12_player SOURCES test_player.c LIBRARIES d3d_hooks yuvfuse-video)

foreach(name d3d12.shared d3d12.copy d3d12.upload d3d11.shared d3d11.upload)
  string(REPLACE "." ";" command test_${name})
  yf_add_test_command(${name} ${command})
endforeach()
yf_add_test_command(d3d12.player test_d3d12_player)
get_directory_property(real TESTS)

foreach(route shared copy)
  yf_add_test_command(d3d12.emulator.${route} test_d3d12 ${route} $<TARGET_FILE:cuda-emulator>)
endforeach()
yf_add_test_command(d3d11.khr test_d3d11 shared khr)
set_tests_properties(d3d11.khr PROPERTIES COST 100) # so that it starts early
foreach(vendor nv amd intel)
  yf_add_test_command(d3d11.${vendor} test_d3d11 shared ${vendor} vendors_*)
endforeach()

get_directory_property(all TESTS)
set_tests_properties(${all} PROPERTIES LABELS d3d.stand-in)
set_tests_properties(${real} PROPERTIES LABELS d3d)
list(FILTER all INCLUDE REGEX d3d12)
set_property(TEST ${all} PROPERTY ENVIRONMENT ${d3d12_on_wine})
