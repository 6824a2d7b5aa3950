/* Usage: test_gstreamer GROUP [PATTERN] */
#include "rig.h"

int main(int count, char **arguments)
{
    static const struct {
        const char *name;
        int (*run)(void);
    } groups[] = {{"buffers", test_buffers},
                  {"caps", test_caps},
#ifdef HAS_CUDA
                  {"cuda", test_cuda},
#endif
                  {"pipelines", test_pipelines}};
    g_setenv("GST_TRACERS", "leaks", TRUE);
    g_setenv("CMOCKA_TEST_ABORT", "1", TRUE); /* a test that is cut short would only show leaks */
    gst_init(NULL, NULL);
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    if (count > 2)
        cmocka_set_test_filter(arguments[2]);
    for (size_t i = 0; count > 1 && i < G_N_ELEMENTS(groups); i++)
        if (g_str_equal(arguments[1], groups[i].name))
            return groups[i].run();
    print_error("name a group of tests: buffers, caps, cuda or pipelines\n");
    return 2;
}
