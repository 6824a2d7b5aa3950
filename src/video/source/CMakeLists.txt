target_sources(yuvfuse_video PRIVATE
  bytes.c clock.c demux.c fetch.c framing.c guard.c holes.c identity.c pages.c raw.c scan.c source.c streams.c
  syntax/h264.c syntax/hevc.c syntax/mpeg.c syntax/sequence.c syntax/syntax.c syntax/vpx.c
  trial.c units.c)
target_sources(yuvfuse_video PRIVATE backlog.c pace.c pump.c timing.c)
