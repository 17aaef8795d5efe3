#include "sdm/command/command.h"

#include <stdio.h>

static void print_if_set(const char *name, long value)
{
    if (value)
        printf("%s: %ld\n", name, value);
}

static void describe(const bpar_sdm *memory)
{
    const bpar_sdm_parameters *parameters = bpar_sdm_parameters_of(memory);
    bpar_sdm_facts facts = bpar_sdm_facts_of(memory);
    printf("design: %s\n", design_names[parameters->design]);
    print_if_set("length", parameters->length);
    print_if_set("ones", parameters->ones);
    print_if_set("most ones", facts.most_ones);
    print_if_set("cells", parameters->cells);
    print_if_set("rows", parameters->rows);
    print_if_set("mask bits", parameters->mask_bits);
    print_if_set("radius", parameters->radius);
    print_if_set("counter bits", parameters->counter_bits);
    printf("seed: %" G_GUINT64_FORMAT "\n", parameters->seed);
    printf("active cells: %.1f\n", facts.active_cells);
    printf("bytes when full: %.0f\n", facts.full_bytes);
    print_if_set("capacity", facts.capacity);
    printf("writes: %ld\n", facts.writes);
}

bool info_command(char **words, GError **error)
{
    gboolean checks = false;
    const GOptionEntry options[] = {
        {"check", 0, 0, G_OPTION_ARG_NONE, &checks, "Verify every checksum first", NULL},
        G_OPTION_ENTRY_NULL};
    Usage usage = {"STORE", "Prints a store's parameters, and how much it holds.",
                   .options = options};
    g_auto(GStrv) operands = NULL;
    if (!parse_words(words, &usage, 1, 1, &operands, error))
        return false;
    g_autoptr(bpar_sdm) memory = open_store(operands[0], 0, error);
    if (!memory)
        return false;
    bpar_sdm_error cause;
    if (checks && !bpar_sdm_check(memory, &cause))
        return relay(&cause, error);
    if (team_rank() == 0)
        describe(memory);
    return true;
}
