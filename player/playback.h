/* Shows a feed's pictures at their times, and obeys the keys. */
#ifndef PLAYER_PLAYBACK_H
#define PLAYER_PLAYBACK_H

#include "screen.h"

/* Shows the window, and returns at the end of the video, or when the viewer quits. `first` is the
 * feed's last picture. */
void play(screen *s, feed *f, const picture *first, bool starts_paused);

#endif
