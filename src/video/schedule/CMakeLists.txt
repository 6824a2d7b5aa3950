target_sources(yuvfuse_video PRIVATE
  clips.c crew.c cursor.c describe.c input.c lookup.c open.c picture.c pool.c remarks.c request.c
  selection.c shelf.c slots.c tasks.c tensor.c video.c)
