# What the tests cost, by name. `make test` leaves out those with the label `slow`, and CTest starts
# the costly ones first, so that no core idles at the end.

# These repeat, at a great size or through a driver's compiler, what quicker tests check, or they
# build the source again.
set(slow_tests
  "(c|emulator|opencl)\\.large" "(c|emulator|opencl)\\.workloads"
  "opencl\\.(allocation|alpha|augment|color|contexts|errors|faults|geometry)"
  "opencl\\.(images|layouts|no_doubles|patches|presets|random)"
  "(opencl|stand-in)\\.draw_shapes" "c\\.patches"
  "oclgrind\\.(images|items|random)" "rocm\\.gfx.*"
  "vulkan\\.clips\\.cpu" "video\\.emulator\\.(files|media)"
  "library\\.threads" "package\\.source")
set(costly_tests
  "cli\\.(colour|sound)" "sources\\.losses" "package\\.manual" ".*\\.(large|random|workloads)")

# Applies those lists to a folder's tests, once it has set their other properties.
function(yf_apply_costs)
  list(JOIN slow_tests | slow)
  list(JOIN costly_tests | costly)
  get_directory_property(tests TESTS)
  foreach(test IN LISTS tests)
    if(test MATCHES "^(${slow})$")
      set_property(TEST ${test} APPEND PROPERTY LABELS slow)
    elseif(test MATCHES "^(${costly})$")
      set_property(TEST ${test} PROPERTY COST 50)
    endif()
  endforeach()
endfunction()

# Has that happen at the end of the present folder.
function(yf_defer_costs)
  cmake_language(DEFER CANCEL_CALL costs)
  cmake_language(DEFER ID costs CALL yf_apply_costs)
endfunction()
