target_sources(yuvfuse_video PRIVATE cameras.c)
