// Nothing reaches the store until all vectors are in the memory, so an error changes nothing.
#include "sdm/command/command.h"

#include "common/memory.h"
#include "common/progress.h"
#include "sdm/command/vector_file.h"

enum { STEP = 8192 };

typedef struct {
    VectorFile values, addresses; // the second only if it is given
    int weight;
    gboolean skips_unplaced;
    long unplaced;
} Job;

static void job_clear(Job *job)
{
    vector_file_clear(&job->values);
    vector_file_clear(&job->addresses);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Job, job_clear)

static const VectorFile *addresses_of(const Job *job)
{
    return job->addresses.path ? &job->addresses : &job->values;
}

static bool read_files(Job *job, char **paths, const bpar_sdm *memory, GError **error)
{
    const bpar_sdm_parameters *parameters = bpar_sdm_parameters_of(memory);
    if (!vector_file_read(&job->values, paths[0], parameters, error) ||
        (paths[1] && !vector_file_read(&job->addresses, paths[1], parameters, error)))
        return false;
    long values = vector_file_count(&job->values), addresses = vector_file_count(addresses_of(job));
    return values == addresses || fail(error, "%s has %ld vectors, and %s has %ld addresses",
                                       paths[0], values, paths[1], addresses);
}

static bool check_placed(Job *job, long first, long count, const long *active, GError **error)
{
    for (long i = 0; i < count; i++) {
        job->unplaced += active[i] == 0;
        if (active[i] == 0 && !job->skips_unplaced)
            return fail(error, "the address activates no cell; use a store with more cells or "
                               "fewer mask bits, or pass over it with --skip-unplaced") ||
                   vector_file_blame(addresses_of(job), first + i, error);
    }
    return true;
}

static bool write_all(Job *job, bpar_sdm *memory, GError **error)
{
    long count = vector_file_count(&job->values);
    team_share(&count, sizeof count);
    g_autofree long *active = ZEROED_NEW(long, STEP);
    g_autofree uint32_t *weights = ZEROED_NEW(uint32_t, STEP);
    for (int i = 0; i < STEP; i++)
        weights[i] = job->weight;
    for (long first = 0; first < count; first += STEP) {
        bpar_sdm_vectors addresses = vector_file_slice(addresses_of(job), first, STEP);
        bpar_sdm_vectors values = vector_file_slice(&job->values, first, STEP);
        bpar_sdm_error cause;
        if (!bpar_sdm_write_batch(memory, &addresses, job->addresses.path ? &values : NULL,
                                  job->weight > 1 ? weights : NULL, active, &cause))
            return vector_file_relay(cause.is_value ? &job->values : addresses_of(job), first,
                                     &cause, error);
        if (!team_follow(check_placed(job, first, addresses.count, active, error)))
            return false;
        progress_show("Writing", first + addresses.count, count);
    }
    return true;
}

static void remark(const Job *job, const char *store, bpar_sdm_facts facts)
{
    if (job->unplaced > 0)
        note("%ld of the vectors were not stored, since their addresses activate no cell",
             job->unplaced);
    if (facts.capacity > 0 && facts.writes > facts.capacity)
        note("%s has had %ld writes, and its cells can tell about %ld different vectors apart",
             store, facts.writes, facts.capacity);
}

bool write_command(char **words, GError **error)
{
    g_auto(Job) job = {.weight = 1};
    g_autofree char *device_name = NULL;
    const GOptionEntry options[] = {
        {"weight", 0, 0, G_OPTION_ARG_INT, &job.weight, "Count each vector this many times", "N"},
        {"skip-unplaced", 0, 0, G_OPTION_ARG_NONE, &job.skips_unplaced,
         "Pass over a vector whose address activates no cell", NULL},
        DEVICE_OPTION(&device_name),
        G_OPTION_ENTRY_NULL};
    Usage usage = {"STORE VECTORS [ADDRESSES]",
                   "Adds all of the vectors or none, each at its own address or at the one given.",
                   .options = options};
    g_auto(GStrv) operands = NULL;
    bpar_device device;
    if (!parse_words(words, &usage, 2, 3, &operands, error) ||
        !device_parse(device_name, &device, error))
        return false;
    if (job.weight < 1)
        return fail_usage(error, "--weight takes 1 or more, not %d", job.weight);
    g_autoptr(bpar_sdm) memory = open_store(operands[0], BPAR_SDM_WRITABLE, error);
    if (!memory || !use_device(memory, device, error) ||
        !team_follow(team_rank() > 0 || read_files(&job, operands + 1, memory, error)) ||
        !write_all(&job, memory, error))
        return false;
    bpar_sdm_error cause;
    if (!bpar_sdm_save(memory, &cause))
        return relay(&cause, error);
    if (team_rank() == 0)
        remark(&job, operands[0], bpar_sdm_facts_of(memory));
    return true;
}
