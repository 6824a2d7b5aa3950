/* For Wine: runs the Linux program that has this one's name, such as ffmpeg or sh, and waits for
 * it. Wine's pipes mean nothing to Linux, so the three streams go through files, and none is live.
 */
#include <stdlib.h>
#include <string.h>
#include <windows.h>

#include "system/console.h"
#include "system/system.h"

enum { STREAMS = 3 };

/* The same file as Linux names it. */
static char *unix_path(const char *path)
{
    wchar_t wide[YF_LONGEST_PATH];
    MultiByteToWideChar(CP_UTF8, 0, path, -1, wide, YF_LONGEST_PATH);
    yf_function *translate =
        yf_find_function(yf_open_library("kernel32.dll", true), "wine_get_unix_file_name");
    char *found = ((char *(*)(const wchar_t *))translate)(wide);
    return found ? found : (char *)path;
}

static void copy(FILE *from, FILE *to)
{
    char block[1 << 14];
    for (size_t got; from && to && (got = fread(block, 1, sizeof block, from));)
        fwrite(block, 1, got, to);
    fclose(from);
    fclose(to);
}

int main(int argc, char **argv)
{
    yf_start_program(&argc, &argv);
    char folder[MAX_PATH], files[STREAMS][MAX_PATH], program[MAX_PATH];
    GetTempPathA(sizeof folder, folder);
    GetModuleFileNameA(NULL, program, sizeof program);
    *strrchr(program, '.') = '\0';
    char **words = calloc((size_t)argc + 9, sizeof *words), **next = words;
    *next++ = "/bin/sh";
    *next++ = "-c";
    *next++ = "cd \"$0\" && exec <\"$1\" >\"$2\" 2>\"$3\" && shift 3 && exec \"$@\"";
    *next++ = unix_path(".");
    for (int i = 0; i < STREAMS; i++) {
        GetTempFileNameA(folder, "yuv", 0, files[i]);
        *next++ = unix_path(files[i]);
    }
    *next++ = (char *)yf_own_name(program);
    for (int i = 1; i < argc; i++) {
        const bool has_folder = yf_own_name(argv[i]) != argv[i] && !strpbrk(argv[i], "= ");
        *next++ = yf_is_absolute(argv[i]) || (has_folder && strchr(argv[i], '\\'))
                      ? unix_path(argv[i])
                      : argv[i];
        if (!strcmp(argv[i - 1], "-i") && !strcmp(argv[i], "-"))
            copy(stdin, fopen(files[0], "wb"));
    }
    yf_function *spawn =
        yf_find_function(yf_open_library("ntdll.dll", true), "__wine_unix_spawnvp");
    const int status = ((int (*)(char **, int))spawn)(words, TRUE);
    copy(fopen(files[1], "rb"), stdout);
    copy(fopen(files[2], "rb"), stderr);
    for (int i = 0; i < STREAMS; i++)
        DeleteFileA(files[i]);
    free(words);
    return status;
}
