# The package's one compiled module, on the stable ABI. pyproject.toml makes a wheel of it and the
# libraries; any other build only compiles it.
set(sources native/arrays.c native/callbacks.c native/module.c)
if(WIN32)
  add_library(_native MODULE ${sources})
  target_link_libraries(_native PRIVATE python-headers ${PYTHON_STABLE_LIBRARY})
  target_compile_definitions(_native PRIVATE MS_WIN64) # which Python's headers set only for MSVC
  set_target_properties(_native PROPERTIES PREFIX "" SUFFIX .pyd)
else()
  Python_add_library(_native MODULE ${sources})
  set_target_properties(_native PROPERTIES SUFFIX .abi3.so)
endif()
target_compile_definitions(_native PRIVATE Py_LIMITED_API=0x030b0000)
target_link_libraries(_native PRIVATE yuvfuse dlpack-headers)
set_target_properties(_native PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

if(SKBUILD)
  foreach(part _native yuvfuse yuvfuse-video yuvfuse-cli)
    if(TARGET ${part})
      list(APPEND parts ${part})
    endif()
  endforeach()
  # A wheel has no links, so the libraries have no version in their names.
  set_property(TARGET ${parts} PROPERTY VERSION)
  set_property(TARGET ${parts} PROPERTY SOVERSION)
  set_target_properties(${parts} PROPERTIES INSTALL_RPATH $ORIGIN)
  install(TARGETS ${parts} DESTINATION yuvfuse)
  if(YF_BUNDLE)
    install(DIRECTORY ${YF_BUNDLE}/share/bundled-licenses/
      DESTINATION ${SKBUILD_METADATA_DIR}/licenses/bundled)
  endif()
endif()
