# Makes lib<name>, shared and static, from the same object files. After `alias` come
#   OBJECTS  object libraries from yf_add_objects
#   USES     the library of ours that its headers include
#   LINKS    linker flags
# The targets are <name> and <name>-static, which others know as yuvfuse::<alias> and
# yuvfuse::<alias>-static.
function(yf_add_library name alias)
  cmake_parse_arguments(ARG "" USES "OBJECTS;LINKS" ${ARGN})
  list(TRANSFORM ARG_OBJECTS REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE objects)
  add_library(${name} SHARED ${objects})
  set_target_properties(${name} PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
  target_link_libraries(${name} PUBLIC ${ARG_USES})

  # Hidden symbols stay global in an archive, where they could clash with a program's own. In a
  # single object file they can be local.
  if(CMAKE_EXECUTABLE_FORMAT STREQUAL ELF AND CMAKE_OBJCOPY)
    add_custom_command(OUTPUT ${name}.o
      COMMAND ${CMAKE_LINKER} -r -o ${name}.o ${objects}
      COMMAND ${CMAKE_OBJCOPY} --localize-hidden ${name}.o
      DEPENDS ${ARG_OBJECTS} ${objects}
      COMMAND_EXPAND_LISTS)
    set(objects ${name}.o)
  endif()
  add_library(${name}-static STATIC ${objects})
  set_target_properties(${name}-static PROPERTIES LINKER_LANGUAGE C YF_LINKS "${ARG_LINKS}")
  if(NOT MSVC) # where the DLL's import library has that name
    set_target_properties(${name}-static PROPERTIES OUTPUT_NAME ${name})
  endif()
  if(ARG_USES)
    target_link_libraries(${name}-static PUBLIC ${ARG_USES}-static)
  endif()

  foreach(suffix "" -static)
    target_link_libraries(${name}${suffix} PRIVATE ${ARG_LINKS})
    target_include_directories(${name}${suffix}
      INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
    set_target_properties(${name}${suffix} PROPERTIES EXPORT_NAME ${alias}${suffix})
    add_library(yuvfuse::${alias}${suffix} ALIAS ${name}${suffix})
  endforeach()
endfunction()

# Compiles sources for such a library.
function(yf_add_objects name)
  add_library(${name} OBJECT ${ARGN})
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/include)
  target_compile_definitions(${name} PRIVATE YF_BUILDING)
endfunction()

# Compiles parts of src/system, named as its headers, into a target. Each library and program has
# its own copy, so that none exports them.
function(yf_add_system target)
  set(folder ${PROJECT_SOURCE_DIR}/src/system/posix)
  if(WIN32)
    set(folder ${PROJECT_SOURCE_DIR}/src/system/windows)
  endif()
  if(WIN32 AND paths IN_LIST ARGN)
    list(APPEND ARGN listing)
  endif()
  list(TRANSFORM ARGN REPLACE ".+" "${folder}/\\0.c" OUTPUT_VARIABLE sources)
  target_sources(${target} PRIVATE ${sources})
  set_source_files_properties(${sources} PROPERTIES
    COMPILE_DEFINITIONS "_GNU_SOURCE;_FILE_OFFSET_BITS=64")
endfunction()

# Compiles sources into a target as one file. This is for those that include GStreamer's headers,
# which take far longer to compile and to lint than the sources do. clang's analyzer follows
# includes only from a file with this name.
function(yf_add_unified target)
  list(TRANSFORM ARGN REPLACE ".+" "#include \"${CMAKE_CURRENT_SOURCE_DIR}/\\0\" /* NOLINT */\n")
  list(JOIN ARGN "" lines)
  file(CONFIGURE OUTPUT UnifiedSource.c CONTENT "${lines}")
  target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/UnifiedSource.c)
endfunction()
