target_sources(yuvfuse_video PRIVATE
  colour.c complete.c dubbing.c encoder.c hdr.c kind.c npy.c recoder.c sequence.c sound_codec.c
  splice.c staging.c survey.c tuning.c writer.c)
