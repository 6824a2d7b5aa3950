/* An RTSP camera on 127.0.0.1, which serves one client over TCP, and fails when it is told to. */
#ifndef TESTS_LIVE_CAMERA_H
#define TESTS_LIVE_CAMERA_H

#include <pthread.h>
#include <stdatomic.h>

#include "footage.h"

/* What a camera's clock shows at its frame 0. It is far from the present, so as to be known. */
enum { CAMERA_EPOCH = 1000000000, CAMERA_HISTORY = 1024 };

typedef struct camera_options {
    bool is_paced;        /* it films all the time, and not only when camera_film asks */
    double delay;         /* in seconds, before it does */
    int first_frame;      /* of its footage */
    bool sends_reports;   /* RTCP's, at each key frame */
    bool sends_sets_once; /* and not with each key frame */
    uint32_t first_stamp;
    const char *login; /* "user:password" */
    int duration;      /* in seconds, which makes it a recording */
    int filler;        /* bytes to add to each frame of H.264 */
} camera_options;

typedef enum camera_mood {
    CAMERA_WELL,
    CAMERA_SILENT, /* it keeps its connections, and sends and answers nothing */
    CAMERA_DEAD,   /* it breaks off within a frame, and refuses connections */
    CAMERA_GONE,
} camera_mood;

typedef struct camera {
    char url[64];
    camera_options options;

    /* Counts. Its frames are numbered on from loop to loop. */
    atomic_int connections, plays, teardowns, refusals;
    atomic_bool is_playing;
    _Atomic int64_t frame;                  /* the next */
    _Atomic double sent_at[CAMERA_HISTORY]; /* by frame, on the clock of seconds_now */
    _Atomic double first_key_at;            /* of this connection */

    /* Orders, which need no call. */
    _Atomic(const footage *) next_footage; /* from its next loop or connection on */
    atomic_int frames_to_lose;

    /* Its own. */
    _Atomic camera_mood wanted, mood;
    _Atomic int64_t last_frame;
    const footage *footage;
    pthread_t thread;
    int port, holder, listener, client, alarm[2];
    double began_at;
    uint16_t sequence;
    char request[2048];
    size_t request_size;
} camera;

double seconds_now(void);

/* Ends the program if it cannot. All of a camera's footage must have one rate and length. */
void camera_start(camera *started, const footage *clip, camera_options options);
void camera_stop(camera *stopped);

/* Returns once it has taken effect. */
void camera_set_mood(camera *changed, camera_mood mood);

/* Waits for a client, and returns once so many more frames have been sent to it. */
void camera_film(camera *filming, int frames);

/* The camera's number for a frame that has the sender's time. */
int64_t camera_number_of(const yf_frame *frame, const footage *clip);

#endif
