/* Standing in front of Direct3D, and counting what is left open. */
#ifndef TESTS_TEXTURES_D3D_HOOKS_H
#define TESTS_TEXTURES_D3D_HOOKS_H

#include "player/d3d12/com.h"

/* Replaces a method for all objects of a class. */
#define HOOK(object, method, ours)                               \
    do {                                                         \
        __typeof__((object)->lpVtbl->method) replacement = ours; \
        overwrite(&(object)->lpVtbl->method, &replacement);      \
    } while (0)
void overwrite(const void *slot, const void *pointer);

/* A word on any object of Direct3D 11 or 12, under a number of the caller's; 0 until it is set. */
#define NOTE_KEY(number) (&(GUID){0x79757666, number})
#define SET_NOTE(object, number, value) \
    TRY(object, SetPrivateData, NOTE_KEY(number), sizeof(UINT), &(UINT){value})
#define GET_NOTE(object, number)                                                    \
    ({                                                                              \
        UINT note = 0;                                                              \
        COM(object, GetPrivateData, NOTE_KEY(number), &(UINT){sizeof note}, &note); \
        note;                                                                       \
    })

/* Counts the object among count_handles_and_watched until it is destroyed. */
#define WATCH(object) TRY(object, SetPrivateDataInterface, NOTE_KEY(0), &watcher)
extern IUnknown watcher;
int count_handles_and_watched(void);

#endif
