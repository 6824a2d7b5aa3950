target_sources(yuvfuse_video PRIVATE
  channel.c feed.c outlet.c pass.c playback.c reader.c sound.c turns.c)
target_sources(yuvfuse_video PRIVATE queue.c reconnect.c round.c)
