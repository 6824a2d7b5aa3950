yf_add_test(settings SOURCES test_settings.c LIBRARIES test_support)
yf_add_test(tensors SOURCES test_tensors.c LIBRARIES test_support)
yf_add_test(offers SOURCES test_offers.c LIBRARIES test_support)
find_program(PYTHON3 python3)
if(PYTHON3 AND NOT CMAKE_CROSSCOMPILING AND NOT YF_SANITIZE)
  yf_add_test_command(settings.manual
    ${PYTHON3} -B ${CMAKE_CURRENT_SOURCE_DIR}/manual.py $<TARGET_FILE:yuvfuse> --check)
endif()

# Python's tests build it against the package; here it is compiled so that it is linted.
add_library(settings_resolve OBJECT resolve.c)
target_link_libraries(settings_resolve PRIVATE yuvfuse)
