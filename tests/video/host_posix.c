#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "host.h"
#include "support/harness.h"

static char scratch[] = "/tmp/yuvfuse-test-XXXXXX";

bool enter_scratch(void) { return mkdtemp(scratch) && chdir(scratch) == 0; }

bool leave_scratch(void)
{
    char removal[64];
    snprintf(removal, sizeof removal, "rm -r %s", scratch);
    return run_in_shell(removal);
}

bool run_in_shell(const char *command) { return system(command) == 0; }

const char *pipe_from(const char *file)
{
    char command[256];
    snprintf(command, sizeof command, "(cat %s > fifo &)", file ? file : "");
    assert_true(run_in_shell("rm -f fifo && mkfifo fifo") && (!file || run_in_shell(command)));
    return "fifo";
}

int count_descriptors(void)
{
    int count = 0;
    DIR *folder = opendir("/proc/self/fd");
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}
