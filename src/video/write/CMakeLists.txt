target_sources(yuvfuse_video PRIVATE
  colour.c complete.c dubbing.c encoder.c file.c hdr.c intake.c kind.c muxer.c naming.c network.c
  npy.c origin.c packed.c playlist.c recoder.c segment.c sequence.c sound_codec.c sound_cursor.c
  splice.c staging.c stills.c survey.c ticker.c tuning.c writer.c)

# For O_TMPFILE.
set_source_files_properties(file.c TARGET_DIRECTORY yuvfuse_video
  PROPERTIES COMPILE_DEFINITIONS _GNU_SOURCE)
