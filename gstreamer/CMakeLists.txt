add_library(gstyuvfuse MODULE)
yf_add_unified(gstyuvfuse
  agreement.c caps.c conversion.c cuda.c device.c element.c formats.c frames.c messages.c meta.c
  negotiation.c orientation.c pools.c positions.c properties.c tensors.c)
target_link_libraries(gstyuvfuse PRIVATE yuvfuse PkgConfig::GSTREAMER m)

# It lies in a folder of its own, since GStreamer loads all that is in GST_PLUGIN_PATH.
set_target_properties(gstyuvfuse PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/gstreamer-1.0)
