target_sources(yuvfuse_video PRIVATE complete.c encoder.c kind.c npy.c staging.c writer.c)
