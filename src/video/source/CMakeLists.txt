target_sources(yuvfuse_video PRIVATE
  backlog.c bytes.c clock.c demux.c fetch.c framing.c guard.c holes.c identity.c lookahead.c losses.c
  pace.c pages.c pump.c raw.c scan.c source.c streams.c timing.c trial.c units.c
  syntax/h264.c syntax/hevc.c syntax/mpeg.c syntax/sequence.c syntax/syntax.c syntax/vpx.c)
