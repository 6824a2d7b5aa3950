/* Between this layer's terms and those of Windows. */
#ifndef YF_WINDOWS_NATIVE_H
#define YF_WINDOWS_NATIVE_H

#include <errno.h>
#include <windows.h>

#include "system/paths.h"

/* It has room for the prefix that lifts the limit of 260 characters. */
typedef struct yf_wide_path {
    wchar_t text[YF_LONGEST_PATH + 8];
} yf_wide_path;

/* Makes it absolute too. Both return 0 or a negated errno. */
int yf_widen_path(const char *path, yf_wide_path *wide);
int yf_narrow_path(const wchar_t *wide, char path[YF_LONGEST_PATH]);

/* GetLastError, as a negated errno. */
int yf_last_errno(void);

/* CreateFile, which leaves others free to read, write and delete the file, as POSIX does. Returns a
 * descriptor or a negated errno. */
int yf_create_file(const char *path, DWORD access, DWORD disposition, DWORD flags);

int yf_handle_facts(HANDLE handle, yf_file_facts *facts);

static inline HANDLE handle_of(int descriptor) { return LongToHandle(descriptor); }

static inline int or_errno(BOOL has_succeeded) { return has_succeeded ? 0 : yf_last_errno(); }

#endif
