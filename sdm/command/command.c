#include "sdm/command/command.h"

#include <string.h>

const char *const design_names[] = {"cs", "kanerva", "jaeckel", NULL};
const char *const decoder_names[] = {"best", "amp", "cosamp", "lp", "votes", "signs", NULL};

bool parse_words(char **words, const Usage *usage, int fewest, int most, char ***operands,
                 GError **error)
{
    if (!command_parse(words, usage, operands, error))
        return false;
    int count = (int)g_strv_length(*operands);
    return (count >= fewest && count <= most) ||
           fail_usage(error, "%s takes %s", words[0], most > 0 ? usage->operands : "only options");
}

// GLib's own parser would read 010 as 8, and take 0, which means the default here.
static bool parse_number(const char *option, const char *word, gint64 least, gint64 most,
                         gint64 *number, GError **error)
{
    return !word || g_ascii_string_to_signed(word, 10, least, most, number, NULL) ||
           fail_usage(error,
                      "--%s takes a whole number from %" G_GINT64_FORMAT " to %" G_GINT64_FORMAT
                      ", not \"%s\"",
                      option, least, most, word);
}

enum { LENGTH, ONES, CELLS, ROWS, MASK_BITS, RADIUS, COUNTER_BITS, SEED, DESIGN };
enum { NUMBERS = DESIGN };

static bool take_parameters(const GOptionEntry *options, char *const *given,
                            bpar_sdm_parameters *parameters, GError **error)
{
    gint64 numbers[NUMBERS] = {[LENGTH] = parameters->length, [ONES] = parameters->ones};
    for (int i = 0; i < NUMBERS; i++)
        if (!parse_number(options[i].long_name, given[i], i != ONES && i != SEED,
                          i == CELLS || i == SEED ? G_MAXINT64 : G_MAXINT, &numbers[i], error))
            return false;
    int design;
    if (!command_choose("design", given[DESIGN], design_names, &design, error))
        return false;
    *parameters = (bpar_sdm_parameters){
        .design = design,
        .length = (int)numbers[LENGTH],
        .ones = (int)numbers[ONES],
        .rows = (int)numbers[ROWS],
        .mask_bits = (int)numbers[MASK_BITS],
        .radius = (int)numbers[RADIUS],
        .counter_bits = (int)numbers[COUNTER_BITS],
        .cells = numbers[CELLS],
        .seed = numbers[SEED],
    };
    return true;
}

bool parse_with_parameters(char **words, Usage usage, int count, char ***operands,
                           bpar_sdm_parameters *parameters, GError **error)
{
    char *given[DESIGN + 1] = {0};
#define ENTRY(index, name, value, help)                                                            \
    [index] = {name, 0, 0, G_OPTION_ARG_STRING, &given[index], help, value}
    const GOptionEntry options[] = {
        ENTRY(LENGTH, "length", "N", "Bits in a vector"),
        ENTRY(ONES, "ones", "N", "Ones in a typical vector; 0 for dense ones"),
        ENTRY(CELLS, "cells", "N", "Cells; more of them hold more vectors"),
        ENTRY(ROWS, "rows", "N", "Sums in a cell of CS-SDM"),
        ENTRY(MASK_BITS, "mask-bits", "N", "Positions that a cell of CS-SDM or Jaeckel looks at"),
        ENTRY(RADIUS, "radius", "N", "Hamming distance within which Kanerva's cells are active"),
        ENTRY(COUNTER_BITS, "counter-bits", "N", "Width that counters start at: 8, 16, 32 or 64"),
        ENTRY(SEED, "seed", "N", "Seed of the random numbers"),
        ENTRY(DESIGN, "design", "NAME", "cs (the default), kanerva or jaeckel"),
        G_OPTION_ENTRY_NULL};
#undef ENTRY
    usage.more_options = usage.options;
    usage.options = options;
    bool is_parsed = parse_words(words, &usage, count, count, operands, error) &&
                     take_parameters(options, given, parameters, error);
    for (size_t i = 0; i < G_N_ELEMENTS(given); i++)
        g_free(given[i]);
    return is_parsed;
}

int team_flags(void)
{
    return team_size() > 1 ? BPAR_SDM_ALL_RANKS : 0;
}

bool team_follow(bool is_well)
{
    team_share(&is_well, sizeof is_well);
    return is_well;
}

bpar_sdm *open_store(const char *path, int flags, GError **error)
{
    bpar_sdm_error cause;
    bpar_sdm *memory = bpar_sdm_open(path, flags | team_flags(), &cause);
    if (!memory)
        relay(&cause, error);
    return memory;
}

bool use_device(bpar_sdm *memory, bpar_device device, GError **error)
{
    bpar_sdm_error cause;
    return bpar_sdm_use_device(memory, device, &cause) || relay(&cause, error);
}

bool relay(const bpar_sdm_error *cause, GError **error)
{
    return fail(error, "%s", cause->message);
}
