#include "command/translate.h"

#include "common/file.h"
#include "frontend/frontend.h"
#include "host/host.h"
#include "ir/source.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <stdio.h>
#include <string.h>

static const char mpi_refusal[] = "the program already uses MPI; bpar takes sequential programs";

bool is_translated(const char *path)
{
    char start[sizeof HOST_BANNER + sizeof "BOM"] = "";
    FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "rb") : NULL;
    if (!file)
        return false;
    size_t length = fread(start, 1, sizeof start - 1, file);
    fclose(file);
    return g_strstr_len(start, (long)length, HOST_BANNER) != NULL;
}

static bool refuse(GError **error, const char *path, const char *reason)
{
    return fail(error, "%s: %s", path, reason);
}

bool check_distinct(const char *input, const char *output, GError **error)
{
    GStatBuf first, second;
    bool is_same = g_stat(input, &first) == 0 && g_stat(output, &second) == 0 &&
                   first.st_dev == second.st_dev && first.st_ino == second.st_ino;
    return !is_same || refuse(error, output, "the output would overwrite the input");
}

static bool check_paths(const Translation *translation, GError **error)
{
    const char *input = translation->input;
    if (g_access(input, R_OK) != 0)
        return refuse(error, input, g_strerror(errno));
    if (g_file_test(input, G_FILE_TEST_IS_DIR))
        return refuse(error, input, g_strerror(EISDIR));
    if (is_translated(input))
        return refuse(error, input, "it is bpar's own output, and already uses MPI");
    return !translation->output || check_distinct(input, translation->output, error);
}

static bool check_sequential(Unit *unit, GError **error)
{
    FOR_EACH (Function, function, unit->functions)
        if (!function->body && g_str_has_prefix(function->name, "MPI_"))
            return refuse(error, unit->path,
                          unit_format(unit, "%s (it calls %s)", mpi_refusal, function->name));
    return true;
}

// gcc has extensions that clang lacks, such as nested functions.
static bool gcc_accepts(const Translation *translation)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "gcc", "-fsyntax-only", NULL);
    g_strv_builder_addv(builder, (const char **)translation->flags);
    g_strv_builder_add_many(builder, "-xc", translation->input, NULL);
    g_auto(GStrv) words = g_strv_builder_end(builder);
    int status = 0;
    return g_spawn_sync(NULL, words, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL, NULL,
                        NULL, NULL, NULL, &status, NULL) &&
           status == 0;
}

static Unit *read_unit(const Translation *translation, GError **error)
{
    g_autoptr(GError) failure = NULL;
    g_autoptr(Unit) unit = frontend_read(translation->input, translation->flags, &failure);
    if (!failure)
        return check_sequential(unit, error) ? g_steal_pointer(&unit) : NULL;
    if (g_regex_match_simple("'(.*/)?mpi\\.h' file not found", failure->message, G_REGEX_RAW, 0)) {
        refuse(error, translation->input, mpi_refusal);
        return NULL;
    }
    if (unit && gcc_accepts(translation)) {
        unit->obstacle = unit_format(unit, "only gcc accepts it; clang says: %.*s",
                                     (int)strcspn(failure->message, "\n"), failure->message);
        return g_steal_pointer(&unit);
    }
    g_propagate_error(error, g_steal_pointer(&failure));
    return NULL;
}

Unit *translation_read(const Translation *translation, GError **error)
{
    Unit *unit = check_paths(translation, error) ? read_unit(translation, error) : NULL;
    if (!unit)
        return NULL;
    unit->verifies = translation->verifies;
    if (unit->source->has_openmp && g_strv_contains(translation->flags, "-fopenmp"))
        unit->obstacle = "OpenMP runs its loops on threads; without -fopenmp, bpar would take them";
    if (g_strv_contains(translation->flags, "-fsingle-precision-constant"))
        unit->obstacle = "clang cannot read it as -fsingle-precision-constant would have it";
    return unit;
}

GString *translation_text(const Translation *translation, Unit *unit,
                          const Parallelization *parallelization)
{
    return host_write(
        unit, parallelization,
        &(HostOptions){translation->flags, translation->input_folder, translation->output});
}

bool translate(const Translation *translation, GError **error)
{
    g_autoptr(Unit) unit = translation_read(translation, error);
    if (!unit)
        return false;
    g_autoptr(GString) text = translation_text(translation, unit, parallelize(unit, NULL));
    return file_write(translation->output, text, error);
}
