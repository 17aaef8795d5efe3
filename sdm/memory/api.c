// The public functions, which turn a GError into the caller's bpar_sdm_error.
#include <bpar/sdm.h>

#include "sdm/memory/recalling.h"
#include "sdm/memory/storage.h"
#include "sdm/memory/writing.h"

// Frees the cause.
static bool conclude(Memory *memory, bool is_done, GError **cause, bpar_sdm_error *error)
{
    if (!is_done && error) {
        g_strlcpy(error->message, (*cause)->message, sizeof error->message);
        error->vector = memory->culprit;
        error->is_value = memory->is_culprit_a_value;
    }
    memory->culprit = -1;
    memory->is_culprit_a_value = false;
    g_clear_error(cause);
    return is_done;
}

static Memory *keep_if(bool is_made, Memory *memory)
{
    if (!is_made)
        bpar_sdm_close(memory);
    return is_made ? memory : NULL;
}

bpar_sdm *bpar_sdm_new(const bpar_sdm_parameters *parameters, int flags, bpar_sdm_error *error)
{
    GError *cause = NULL;
    Memory *memory = sdm_memory_new(flags | BPAR_SDM_WRITABLE);
    bpar_sdm_parameters given = is_root(memory) ? *parameters : (bpar_sdm_parameters){0};
    sdm_group_share(&memory->group, &given, sizeof given);
    Geometry geometry;
    bool is_made = sdm_geometry_init(&geometry, &given, &cause) &&
                   sdm_memory_build(memory, &geometry, true, &cause);
    return keep_if(conclude(memory, is_made, &cause, error), memory);
}

bpar_sdm *bpar_sdm_open(const char *path, int flags, bpar_sdm_error *error)
{
    GError *cause = NULL;
    Memory *memory = sdm_memory_new(flags);
    return keep_if(conclude(memory, sdm_storage_open(memory, path, &cause), &cause, error), memory);
}

bool bpar_sdm_save_as(bpar_sdm *memory, const char *path, bpar_sdm_error *error)
{
    GError *cause = NULL;
    return conclude(memory, sdm_storage_create(memory, path, &cause), &cause, error);
}

bool bpar_sdm_save(bpar_sdm *memory, bpar_sdm_error *error)
{
    GError *cause = NULL;
    return conclude(memory, sdm_storage_save(memory, &cause), &cause, error);
}

bool bpar_sdm_check(bpar_sdm *memory, bpar_sdm_error *error)
{
    GError *cause = NULL;
    return conclude(memory, sdm_storage_verify(memory, &cause), &cause, error);
}

void bpar_sdm_close(bpar_sdm *memory)
{
    if (!memory)
        return;
    sdm_storage_close(memory);
    sdm_memory_free(memory);
}

const bpar_sdm_parameters *bpar_sdm_parameters_of(const bpar_sdm *memory)
{
    return &memory->model.geometry.parameters;
}

bpar_sdm_facts bpar_sdm_facts_of(const bpar_sdm *memory)
{
    const Geometry *geometry = &memory->model.geometry;
    return (bpar_sdm_facts){(long)memory->history.writes,
                            geometry->most_ones,
                            geometry->sums,
                            geometry->active_cells,
                            sdm_capacity(geometry, memory->history.foreign_writes > 0),
                            sdm_cell_bytes(geometry) + sdm_scan_bytes(geometry)};
}

static bool check_decoder(const Geometry *geometry, bpar_sdm_decoder decoder, GError **error)
{
    if ((unsigned)decoder > BPAR_SDM_SIGNS)
        return fail(error, "there is no decoder %d", (int)decoder);
    return decoder == BPAR_SDM_BEST_DECODER ||
           geometry->is_compressed == (decoder < BPAR_SDM_VOTES) ||
           fail(error, "that decoder is %s CS-SDM",
                geometry->is_compressed ? "not for" : "only for");
}

bool bpar_sdm_set_options(bpar_sdm *memory, const bpar_sdm_options *options, bpar_sdm_error *error)
{
    GError *cause = NULL;
    bpar_sdm_options given = is_root(memory) ? *options : (bpar_sdm_options){0};
    sdm_group_share(&memory->group, &given, sizeof given);
    bool is_own = check_decoder(&memory->model.geometry, given.decoder, &cause);
    if (is_own)
        memory->options = given;
    return conclude(memory, is_own, &cause, error);
}

bool bpar_sdm_use_device(bpar_sdm *memory, bpar_device device, bpar_sdm_error *error)
{
    GError *cause = NULL;
    sdm_group_share(&memory->group, &device, sizeof device);
    return conclude(memory, sdm_memory_use_device(memory, device, &cause), &cause, error);
}

bool bpar_sdm_write_batch(bpar_sdm *memory, const bpar_sdm_vectors *addresses,
                          const bpar_sdm_vectors *values, const uint32_t *weights, long *active,
                          bpar_sdm_error *error)
{
    GError *cause = NULL;
    return conclude(memory, sdm_write(memory, addresses, values, weights, active, &cause), &cause,
                    error);
}

bool bpar_sdm_read_batch(bpar_sdm *memory, const bpar_sdm_vectors *cues, bpar_sdm_recall *recalls,
                         uint32_t *positions, bpar_sdm_error *error)
{
    GError *cause = NULL;
    return conclude(memory, sdm_recall(memory, cues, recalls, positions, &cause), &cause, error);
}

bool bpar_sdm_read_raw_batch(bpar_sdm *memory, const bpar_sdm_vectors *cues, float *raw,
                             long *active, bpar_sdm_error *error)
{
    GError *cause = NULL;
    return conclude(memory, sdm_read_raw(memory, cues, raw, active, &cause), &cause, error);
}

#define ONE_VECTOR(positions, ones) (&(bpar_sdm_vectors){1, (long[]){0, ones}, positions})

bool bpar_sdm_write(bpar_sdm *memory, const uint32_t *address, int address_ones,
                    const uint32_t *value, int value_ones, uint32_t weight, long *active,
                    bpar_sdm_error *error)
{
    return bpar_sdm_write_batch(memory, ONE_VECTOR(address, address_ones),
                                value ? ONE_VECTOR(value, value_ones) : NULL, &weight, active,
                                error);
}

bool bpar_sdm_read(bpar_sdm *memory, const uint32_t *cue, int ones, bpar_sdm_recall *recall,
                   uint32_t *positions, bpar_sdm_error *error)
{
    return bpar_sdm_read_batch(memory, ONE_VECTOR(cue, ones), recall, positions, error);
}

bool bpar_sdm_read_raw(bpar_sdm *memory, const uint32_t *cue, int ones, float *raw, long *active,
                       bpar_sdm_error *error)
{
    return bpar_sdm_read_raw_batch(memory, ONE_VECTOR(cue, ones), raw, active, error);
}
