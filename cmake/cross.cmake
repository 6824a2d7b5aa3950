# For the toolchain files. Other libraries come only from the folders in CMAKE_FIND_ROOT_PATH.
if(DEFINED CACHE{CMAKE_FIND_ROOT_PATH})
  string(REPLACE ";" "/lib/pkgconfig:" folders "$CACHE{CMAKE_FIND_ROOT_PATH}")
  set(ENV{PKG_CONFIG_LIBDIR} ${folders}/lib/pkgconfig)
endif()
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
