add_library(gstyuvfuse_cuda OBJECT cuda.c) # the tests make their CUDA memory with it
set_target_properties(gstyuvfuse_cuda PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_link_libraries(gstyuvfuse_cuda PUBLIC yuvfuse PkgConfig::GSTREAMER)

# The plugin lies in a folder of its own, since GStreamer loads all that is in GST_PLUGIN_PATH.
add_library(gstyuvfuse MODULE
  agreement.c caps.c conversion.c device.c element.c formats.c frames.c meta.c orientation.c
  pools.c properties.c tensors.c)
target_link_libraries(gstyuvfuse PRIVATE gstyuvfuse_cuda m)
set_target_properties(gstyuvfuse PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/gstreamer-1.0)
