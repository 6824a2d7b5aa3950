# Installed files find each other by relative paths, so the prefix can be chosen late or moved.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
file(RELATIVE_PATH lib_from_bin ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
file(RELATIVE_PATH include_from_lib ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})

function(yf_install_library library description requires)
  install(TARGETS ${library} ${library}-static EXPORT yuvfuse
    INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  get_target_property(links ${library}-static YF_LINKS)
  list(JOIN links " " links)
  configure_file(cmake/library.pc.in ${library}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${library}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

yf_install_library(yuvfuse "${PROJECT_DESCRIPTION}" "")
if(YF_VIDEO)
  set_target_properties(yuvfuse-video PROPERTIES INSTALL_RPATH $ORIGIN)
  yf_install_library(yuvfuse-video "Files, pipes and streams in and out of yuvfuse" yuvfuse)
endif()

# Only the headers whose functions were built.
set(headers formats presets yuvfuse)
foreach(part OPENCL TEXTURES VIDEO)
  if(YF_${part})
    string(TOLOWER ${part} header)
    list(APPEND headers ${header})
  endif()
endforeach()
list(APPEND headers ${bridges})
list(TRANSFORM headers REPLACE ".+" "include/yuvfuse/\\0.h")
install(FILES ${headers} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/yuvfuse)
if(YF_TEXTURES)
  install(DIRECTORY shaders/ DESTINATION ${CMAKE_INSTALL_DATADIR}/yuvfuse)
endif()
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/yuvfuse RENAME copyright)

foreach(program yuvfuse-cli yuvfuse-play)
  if(TARGET ${program})
    set_target_properties(${program} PROPERTIES INSTALL_RPATH $ORIGIN/${lib_from_bin})
    install(TARGETS ${program})
  endif()
endforeach()

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/yuvfuse)
install(EXPORT yuvfuse NAMESPACE yuvfuse:: FILE yuvfuse-targets.cmake DESTINATION ${package_folder})
configure_file(cmake/yuvfuse-config.cmake.in yuvfuse-config.cmake @ONLY)
write_basic_package_version_file(yuvfuse-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/yuvfuse-config.cmake
  ${PROJECT_BINARY_DIR}/yuvfuse-config-version.cmake DESTINATION ${package_folder})

if(PROJECT_IS_TOP_LEVEL AND CMAKE_SYSTEM_NAME STREQUAL Linux)
  set(CPACK_GENERATOR DEB)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_PACKAGE_CONTACT "The yuvfuse authors")
  set(CPACK_PACKAGE_DESCRIPTION "Converts colour, crops, resizes, warps and normalises together, on
CUDA, OpenCL, HIP or the CPU. The package has the libraries, their headers and the programs.")
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION video)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON) # which also has it run ldconfig
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY >=)
  include(CPack)
endif()
