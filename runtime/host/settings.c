#include "host/settings.h"

#include <bpar/job.h>

#include "base/allocate.h"
#include "base/fatal.h"
#include "base/integers.h"
#include "engine/kernels.h"
#include "memory/pages.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

enum { MOST_CUT_DIMS = 3 };
static const long LARGEST_NUMBER = 1L << 40;

typedef struct {
    char *name;
    bpar_placement placement;
    bool used;
} wish;

bpar_settings_values bpar_settings;
bool bpar_distributes_by_default;
static BPAR_VECTOR(wish) wishes;
static bool *serial_kernels;

// Empty if the variable is not set. The caller frees it.
static char *copy_of_variable(const char *name)
{
    const char *value = getenv(name);
    return value ? bpar_duplicate(value, strlen(value) + 1) : bpar_allocate(1, 1);
}

static long number_in(const char *variable, const char *text)
{
    char *end;
    long number = strtol(text, &end, 10);
    BPAR_REQUIRE(end > text && !*end && number >= -LARGEST_NUMBER && number <= LARGEST_NUMBER,
                 "%s: '%s' is not a whole number within 2^40", variable, text);
    return number;
}

static void read_distribute(void)
{
    char *mode = copy_of_variable("BPAR_DISTRIBUTE");
    bpar_settings.never = strcmp(mode, "never") == 0;
    bpar_settings.machine.always =
        strcmp(mode, "always") == 0 || (!*mode && bpar_distributes_by_default);
    BPAR_REQUIRE(!*mode || strcmp(mode, "auto") == 0 || bpar_settings.never ||
                     bpar_settings.machine.always,
                 "BPAR_DISTRIBUTE: '%s' is not auto, always or never", mode);
    free(mode);
}

static void read_caches(bpar_machine *machine)
{
    char *given = copy_of_variable("BPAR_CACHE");
    long bytes = *given ? number_in("BPAR_CACHE", given) : 0;
    BPAR_REQUIRE(!*given || bytes > 0, "BPAR_CACHE: %s bytes is too few", given);
    bpar_machine_find_caches(machine, bytes);
    free(given);
}

// A place may leave out folders.
static bool is_at(const bpar_kernel *kernel, const char *place)
{
    long skipped = (long)strlen(kernel->place) - (long)strlen(place);
    return skipped >= 0 && strcmp(kernel->place + skipped, place) == 0 &&
           (!skipped || kernel->place[skipped - 1] == '/');
}

static void keep_serial(const char *place)
{
    bool found = false;
    for (int kernel = 0; kernel < bpar_kernel_count(); kernel++)
        if (is_at(bpar_kernel_at(kernel), place))
            found = serial_kernels[kernel] = true;
    BPAR_REQUIRE(found,
                 "BPAR_SERIAL: no parallel nest starts at '%s'; give file:line, as "
                 "bpar --explain prints it",
                 place);
}

static void read_serial(void)
{
    char *places = copy_of_variable("BPAR_SERIAL"), *rest = places;
    serial_kernels = BPAR_NEW(bool, bpar_kernel_count());
    for (char *place; (place = strtok_r(rest, ",", &rest));)
        keep_serial(place);
    free(places);
}

// Returns how many numbers there are.
static int read_list(const char *array, char *list, long *numbers)
{
    int count = 0;
    for (char *item; (item = strsep(&list, ","));) {
        BPAR_REQUIRE(count < MOST_CUT_DIMS,
                     "BPAR_PLACE: %s: only the first three dimensions can be placed", array);
        numbers[count++] = number_in("BPAR_PLACE", item);
    }
    return count;
}

static bpar_placement read_placement(const char *array, char *fields)
{
    bpar_placement placement = {.ranks = bpar_ranks(), .step = {1, 1, 1}};
    int steps = 0;
    for (char *field; (field = strtok_r(fields, " ", &fields));)
        if (strncmp(field, "d=", 2) == 0)
            placement.dims = read_list(array, field + 2, placement.block);
        else if (strncmp(field, "s=", 2) == 0)
            steps = read_list(array, field + 2, placement.step);
        else if (strncmp(field, "s0=", 3) == 0)
            placement.first = number_in("BPAR_PLACE", field + 3);
        else
            bpar_fatal("BPAR_PLACE: %s: '%s' is not d=, s= or s0=", array, field);
    BPAR_REQUIRE(placement.dims, "BPAR_PLACE: %s: give the block sizes, as in '%s d=16'", array,
                 array);
    BPAR_REQUIRE(!steps || steps == placement.dims,
                 "BPAR_PLACE: %s: d has %d numbers, but s has %d", array, placement.dims, steps);
    const char *fault = bpar_placement_fault(&placement);
    BPAR_REQUIRE(!fault, "BPAR_PLACE: %s: %s", array, fault);
    return placement;
}

static void read_wishes(void)
{
    char *text = copy_of_variable("BPAR_PLACE"), *rest = text;
    for (char *entry; (entry = strtok_r(rest, ";", &rest));) {
        const char *name = strtok_r(entry, " ", &entry);
        if (name)
            BPAR_PUSH(&wishes, (wish){bpar_duplicate(name, strlen(name) + 1),
                                      read_placement(name, entry), false});
    }
    free(text);
}

void bpar_settings_read(double latency, double seconds_per_byte)
{
    bpar_settings.machine = (bpar_machine){.ranks = bpar_ranks(),
                                           .latency = latency,
                                           .seconds_per_byte = seconds_per_byte,
                                           .memory = bpar_physical_memory()};
    read_distribute();
    read_caches(&bpar_settings.machine);
    read_serial();
    read_wishes();
}

bool bpar_kept_serial(int kernel)
{
    return serial_kernels[kernel];
}

const bpar_placement *bpar_wish_for(const char *name)
{
    BPAR_EACH (it, &wishes)
        if (name && strcmp(it->name, name) == 0) {
            it->used = true;
            return &it->placement;
        }
    return NULL;
}

void bpar_warn_of_unused_wishes(void)
{
    BPAR_EACH (it, &wishes)
        if (!it->used)
            fprintf(stderr, "bpar: warning: BPAR_PLACE: no nest was launched with an array '%s'\n",
                    it->name);
}
