target_sources(yuvfuse_video PRIVATE
  album_track.c alpha.c canvas.c coded_track.c decoder.c gpu.c headers.c indexed_track.c raw_track.c repack.c run.c
  track.c)
