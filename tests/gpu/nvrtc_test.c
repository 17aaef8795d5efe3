// Every kernel compiles for NVIDIA's devices, with no warning and with all its variables in
// registers.
#include "gpu/harness.h"

#include "forecast/device/device.h"
#include "forecast/device/launch.h"
#include "sdm/device/device.h"
#include "sdm/device/launch.h"

#include <string.h>

static int occurrences(const char *text, const char *part)
{
    int count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

static void check_kernel(const char *log, const char *name, int architecture)
{
    g_autofree char *pattern =
        g_strdup_printf("properties for %s\n[^\n]* 0 bytes stack frame, 0 bytes spill stores, "
                        "0 bytes spill loads\n[^\n]*Used (\\d+) registers",
                        name);
    g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(regex, log, 0, &match))
        fail_msg("%s uses a stack on sm_%d:\n%.300s", name, architecture, strstr(log, name));
    g_autofree char *registers = g_match_info_fetch(match, 1);
    printf("sm_%d  %-18s %3s registers\n", architecture, name, registers);
}

// `assertions` are compiled with it.
static void check_program(GpuProgram program, const char *assertions)
{
    static const int architectures[] = {75, 90};
    g_autofree char *kernels = gpu_program_source(program);
    g_autofree char *source = g_strconcat(kernels, assertions, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(architectures); i++) {
        GError *error = NULL;
        g_autofree char *log = NULL;
        g_autoptr(GBytes) code = gpu_nvrtc_compile(source, architectures[i], &log, &error);
        assert_string_equal(error ? error->message : "", "");
        assert_true(g_bytes_get_size(code) > 0);
        assert_string_equal(strstr(log, "warning") ? log : "", "");
        int count = 0;
        for (; program.kernels[count].name; count++)
            check_kernel(log, program.kernels[count].name, architectures[i]);
        assert_int_equal(occurrences(log, "Compiling entry function"), count);
    }
}

#define SAME_SIZE(type)                                                                            \
    g_strdup_printf("static_assert(sizeof(" #type ") == %zu, \"\");", sizeof(type))

TEST(the_networks_kernels_compile)
{
    g_autofree char *assertions = SAME_SIZE(TickShape);
    check_program(rnn_device_program(), assertions);
}

TEST(the_memories_kernels_compile)
{
    g_autofree char *assertions = SAME_SIZE(DecoderShape);
    check_program(sdm_device_program(), assertions);
}

TEST(a_refusal_gives_the_compilers_words)
{
    g_autoptr(GError) error = NULL;
    assert_null(gpu_nvrtc_compile("int x = missing_name;", 90, NULL, &error));
    assert_non_null(strstr(error->message, "missing_name"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_networks_kernels_compile),
        cmocka_unit_test(the_memories_kernels_compile),
        cmocka_unit_test(a_refusal_gives_the_compilers_words),
    };
    g_setenv("CUDA_CACHE_DISABLE", "1", true); // or a second run would have no log
    int status = require_nvrtc();
    return status ? status : cmocka_run_group_tests(tests, NULL, NULL);
}
