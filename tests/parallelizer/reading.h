// Reads C text as the front end reads a file.
#pragma once

#include "frontend/frontend.h"
#include "support/unit.h"

#include <glib/gstdio.h>

static inline Unit *try_to_read(const char *text, const char *const *flags, GError **error)
{
    g_autofree char *path = NULL;
    g_close(g_file_open_tmp("bpar-test-XXXXXX.c", &path, NULL), NULL);
    assert_true(g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    Unit *unit = frontend_read(path, flags, error);
    g_remove(path);
    return unit;
}

static inline Unit *read_text(const char *text)
{
    g_autoptr(GError) error = NULL;
    Unit *unit = try_to_read(text, (const char *[]){NULL}, &error);
    if (error)
        fail_msg("%s", error->message);
    return unit;
}

static inline Function *function_named(const Unit *unit, const char *name)
{
    FOR_EACH (Function, function, unit->functions)
        if (g_str_equal(function->name, name))
            return function;
    g_error("no function %s", name);
}
