target_sources(yuvfuse_video PRIVATE
  pool.c)
