target_sources(yuvfuse_video PRIVATE index.c)
