#include <process.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

#include "clips.h"
#include "host.h"

static char scratch[2 * MAX_PATH];

/* A DLL that is loaded already is the one that its name then stands for. */
static bool load_stand_ins(void)
{
    char *paths = getenv("YF_TEST_STAND_INS");
    for (char *path = paths ? strtok(paths, ",") : NULL; path; path = strtok(NULL, ","))
        if (!LoadLibraryA(path))
            return false;
    return true;
}

bool enter_scratch(void)
{
    char folder[MAX_PATH];
    GetTempPathA(sizeof folder, folder);
    snprintf(scratch, sizeof scratch, "%syuvfuse-test-%lx-%lx", folder, GetCurrentProcessId(),
             GetTickCount());
    return load_stand_ins() && CreateDirectoryA(scratch, NULL) && SetCurrentDirectoryA(scratch);
}

bool leave_scratch(void)
{
    return run_in_shell("rm -rf -- ./*") && SetCurrentDirectoryA("..") && RemoveDirectoryA(scratch);
}

/* It goes through a file, since the rules of quoting differ. */
bool run_in_shell(const char *command)
{
    char path[3 * MAX_PATH], quoted[sizeof path + 2];
    snprintf(path, sizeof path, "%s.sh", scratch);
    snprintf(quoted, sizeof quoted, "\"%s\"", path);
    save(path, command, strlen(command));
    const intptr_t status = _spawnlp(_P_WAIT, "sh", "sh", quoted, NULL);
    return remove(path) == 0 && status == 0;
}

typedef struct pipe_writer {
    HANDLE pipe;
    bytes data;
} pipe_writer;

static void write_pipe(void *argument)
{
    pipe_writer *writer = argument;
    ConnectNamedPipe(writer->pipe, NULL);
    WriteFile(writer->pipe, writer->data.data, (DWORD)writer->data.size, &(DWORD){0}, NULL);
    FlushFileBuffers(writer->pipe);
    CloseHandle(writer->pipe);
    free(writer->data.data);
    free(writer);
}

const char *pipe_from(const char *file)
{
    static char name[64];
    static int count;
    snprintf(name, sizeof name, "\\\\.\\pipe\\yuvfuse-%lx-%d-fifo", GetCurrentProcessId(), count++);
    HANDLE pipe =
        CreateNamedPipeA(name, PIPE_ACCESS_OUTBOUND, PIPE_TYPE_BYTE, 1, 4096, 4096, 0, NULL);
    assert_true(pipe != INVALID_HANDLE_VALUE);
    if (file) {
        const pipe_writer writer = {pipe, load(file)};
        _beginthread(write_pipe, 0, memcpy(malloc(sizeof writer), &writer, sizeof writer));
    }
    return name;
}

/* Of files alone. Handles are small multiples of four. */
int count_descriptors(void)
{
    int count = 0;
    for (intptr_t handle = 4; handle < 16384; handle += 4)
        count += GetFileType((HANDLE)handle) == FILE_TYPE_DISK;
    return count;
}
