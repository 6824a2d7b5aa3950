target_sources(yuvfuse_video PRIVATE alpha.c icc.c)
