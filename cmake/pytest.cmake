# Registers each pytest file as the test <prefix>.<name>, for test_<name>.py, with YUVFUSE naming
# the command line. They are skipped if no Python can import `modules`, given as "numpy, PIL".
function(yf_add_pytest prefix modules)
  set(command sh -c "echo 'no Python has pytest, ${modules}' && exit 77")
  # The first python3 on the path may be a private one that lacks the system's packages.
  foreach(python IN ITEMS python3 /usr/bin/python3)
    execute_process(COMMAND ${python} -c "import pytest, ${modules}"
      RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
    if(NOT failed)
      set(command ${python} -B -m pytest -q -rs -p no:cacheprovider)
      break()
    endif()
  endforeach()
  foreach(file IN LISTS ARGN)
    string(REGEX REPLACE "^test_(.*)\\.py$" "${prefix}.\\1" name ${file})
    add_test(NAME ${name} COMMAND ${command} ${CMAKE_CURRENT_SOURCE_DIR}/${file})
    set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 LABELS ${prefix}
      ENVIRONMENT YUVFUSE=${PROJECT_BINARY_DIR}/yuvfuse)
    # Loading PoCL, only to pass it over, takes a third of a short run. One file lists the devices.
    if(NOT name STREQUAL cli.usage)
      set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT OCL_ICD_VENDORS=/nonexistent/)
    endif()
  endforeach()
  yf_defer_costs()
endfunction()
