// The host's side of CUDA, with the real NVRTC and a mock of the driver.
#include "gpu/harness.h"

#include "common/memory.h"
#include "gpu/devices.h"
#include "gpu/drivers/loader.h"
#include "gpu/mock_cuda.h"
#include "gpu/queue.h"

#include <string.h>

enum { BYTES = (3 << 20) + 20, GROUPS = 7, LANES = 96 };

static const GpuProgram program = {
    "extern \"C\" __global__ void store(int x, int *to) { *to = x; }", (const GpuConstant[]){{0}},
    (const GpuKernel[]){{"store", LANES}, {0}}};

static char warning[256];

static void keep_warning(const char *text)
{
    g_strlcpy(warning, text, sizeof warning);
}

// Makes every call of the driver. The copies take several trays, and the buffer moves between them.
static bool use_queue(GError **error)
{
    GpuBuffer buffer = {0};
    g_autoptr(Gpu) gpu = gpu_new(BPAR_CUDA, program, error);
    if (!gpu)
        return false;
    g_autofree uint8_t *sent = g_malloc0(BYTES), *received = g_malloc(BYTES);
    for (int i = 8; i < BYTES; i++)
        sent[i] = (uint8_t)(i % 251);
    int shape = 42;
    gpu_put_zeros(gpu, &buffer, 8);
    gpu_extend(gpu, &buffer, BYTES);
    gpu_upload(gpu, &buffer, 8, sent + 8, BYTES - 8);
    GPU_LAUNCH(gpu, 0, GROUPS, shape, &buffer);
    gpu_download(gpu, received, &buffer, 0, 5);
    gpu_download(gpu, received + 5, &buffer, 5, BYTES - 5);
    if (!gpu_wait(gpu, error))
        return false;
    assert_memory_equal(sent, received, BYTES);
    assert_true(mock_cuda.groups == GROUPS && mock_cuda.lanes == LANES);
    assert_true(mock_cuda.shape == shape && mock_cuda.buffer == buffer.memory.address);
    return true;
}

// This comes first, since devices are listed and programs built only once.
TEST(each_failing_call_is_reported_and_leaks_nothing)
{
    static const char *const names[] = {CUDA_FUNCTIONS(AS_NAME)};
    g_autoptr(GHashTable) failed = mock_cuda.failed = g_hash_table_new(g_str_hash, g_str_equal);
    g_set_printerr_handler(keep_warning);
    do {
        g_autoptr(GError) error = NULL;
        mock_cuda.failure = NULL;
        *warning = '\0';
        const char *said = use_queue(&error) ? warning : error->message;
        g_autofree char *cause = g_strconcat(mock_cuda.failure, ": failed on demand", NULL);
        assert_true(mock_cuda.failure ? strstr(said, cause) != NULL : !*said);
        assert_int_equal(mock_cuda.contexts, 0);
        assert_int_equal(mock_cuda.objects, 0);
    } while (mock_cuda.failure);
    assert_int_equal(g_hash_table_size(failed), G_N_ELEMENTS(names) - 1); // all but the messages'
    mock_cuda.failed = NULL;
}

TEST(a_nodes_ranks_take_its_devices_in_turn)
{
    for (int rank = 0; rank < 5; rank++) {
        g_setenv("OMPI_COMM_WORLD_LOCAL_RANK", (char[]){(char)('0' + rank), 0}, true);
        assert_string_equal(gpu_device_choose(BPAR_CUDA, NULL)->name,
                            rank % 2 ? "Mock B" : "Mock A");
    }
    g_setenv("BPAR_DEVICE_INDEX", "1", true);
    assert_true(use_queue(NULL));
    assert_int_equal(mock_cuda.retained, 1);
}

TEST(a_long_fill_goes_on_by_copies)
{
    enum { LONG = GPU_MOST_ZEROED + 12 };
    GpuBuffer buffer = {0};
    g_autoptr(Gpu) gpu = gpu_new(BPAR_CUDA, program, NULL);
    g_autofree uint8_t *zeros = ZEROED_NEW(uint8_t, LONG);
    g_autofree uint8_t *received = ZEROED_NEW(uint8_t, LONG);
    gpu_put_zeros(gpu, &buffer, LONG);
    gpu_download(gpu, received, &buffer, 0, LONG);
    assert_true(gpu_wait(gpu, NULL));
    assert_int_equal(memcmp(received, zeros, LONG), 0);
    assert_int_equal(mock_cuda.longest_fill, GPU_MOST_ZEROED);
}

TEST(a_device_that_is_too_small_says_so)
{
    GpuBuffer buffers[2] = {0};
    g_autoptr(GError) error = NULL;
    g_autoptr(Gpu) gpu = gpu_new(BPAR_CUDA, program, NULL);
    gpu_reserve(gpu, &buffers[0], MOCK_BYTES / 8);
    gpu_put_zeros(gpu, &buffers[1], MOCK_BYTES);
    assert_false(gpu_wait(gpu, &error));
    assert_string_equal(error->message, "cuda device 1 (Mock B): it is too small: "
                                        "0.08 GB are needed, and it has 0.07 GB");
    assert_false(gpu_wait(gpu, NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_failing_call_is_reported_and_leaks_nothing),
        cmocka_unit_test(a_nodes_ranks_take_its_devices_in_turn),
        cmocka_unit_test(a_long_fill_goes_on_by_copies),
        cmocka_unit_test(a_device_that_is_too_small_says_so),
    };
    int status = require_nvrtc();
    return status ? status : cmocka_run_group_tests(tests, NULL, NULL);
}
