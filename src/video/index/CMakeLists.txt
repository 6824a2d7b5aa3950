target_sources(yuvfuse_video PRIVATE
  catalog.c column.c lineup.c movie.c open.c recall.c record.c replay.c samples.c table.c)
