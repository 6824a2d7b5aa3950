target_sources(yuvfuse_video PRIVATE
  channel.c describe.c feed.c picture.c reader.c selection.c sound.c turns.c)
