#include "host/checks.h"

#include "ir/print.h"
#include "ir/source.h"

#include <string.h>

enum { LINE_WIDTH = 90 };

static const char advice[] = "compile with the flags that bpar was given, or translate again";

static size_t name_length(const char *flag)
{
    return strcspn(flag + 2, "=(");
}

// Whether a later flag defines or undefines the same name.
static bool is_overridden(const char *const *flag)
{
    for (const char *const *later = flag + 1; *later; later++)
        if ((g_str_has_prefix(*later, "-D") || g_str_has_prefix(*later, "-U")) &&
            name_length(*later) == name_length(*flag) &&
            strncmp(*later + 2, *flag + 2, name_length(*flag)) == 0)
            return true;
    return false;
}

static void append_definition_check(GString *text, Unit *unit, const char *flag)
{
    const char *message =
        print_string(unit, unit_format(unit, "translated with %s: %s", flag, advice));
    const char *equals = strchr(flag, '='), *value = equals ? equals + 1 : "1";
    int head = equals ? (int)(equals - flag) - 2 : (int)strlen(flag + 2);
    g_string_append_printf(text, "#ifndef %.*s\n#error %s\n#endif\n", (int)name_length(flag),
                           flag + 2, message);
    // The value goes through a macro of its own, so that its text cannot end the check early.
    g_string_append_printf(text,
                           "#define BPAR_VALUE%.*s %.*s\n"
                           "BPAR_REQUIRE_SAME((%.*s), (BPAR_VALUE%.*s), %s);\n#undef BPAR_VALUE\n",
                           head - (int)name_length(flag), flag + 2 + name_length(flag),
                           (int)strcspn(value, "\r\n"), value, head, flag + 2,
                           head - (int)name_length(flag), flag + 2 + name_length(flag), message);
}

static void append_unset_check(GString *text, const GPtrArray *names)
{
    size_t line_start = text->len;
    const char *joint = "#if";
    FOR_EACH (char, name, names) {
        if (text->len > line_start && text->len - line_start + strlen(name) > LINE_WIDTH) {
            g_string_append(text, " \\\n   ");
            line_start = text->len;
        }
        g_string_append_printf(text, "%s defined %s", joint, name);
        joint = " ||";
    }
    g_string_append_printf(
        text, "\n#error \"translated with none of these macros set: %s\"\n#endif\n", advice);
}

void append_flag_checks(GString *text, Unit *unit, const char *const *flags)
{
    g_autoptr(GPtrArray) unset = g_ptr_array_copy(unit->source->unset, NULL, NULL);
    for (const char *const *flag = flags; *flag; flag++) {
        if (g_str_has_prefix(*flag, "-D") && !is_overridden(flag))
            append_definition_check(text, unit, *flag);
        else if (g_str_has_prefix(*flag, "-U") && !is_overridden(flag))
            g_ptr_array_add(unset, (void *)(*flag + 2));
    }
    if (unset->len)
        append_unset_check(text, unset);
    if (unit->source->has_openmp)
        g_string_append_printf(
            text, "#ifdef _OPENMP\n#error \"translated without -fopenmp: %s\"\n#endif\n", advice);
}

void append_compiler_checks(GString *text, const Unit *unit)
{
    const char *keyword = "if";
    FOR_EACH (char, condition, unit->source->assumptions) {
        g_string_append_printf(text, "#%s !(%s)\n#define BPAR_OTHER_COMPILER\n", keyword,
                               condition);
        keyword = "elif";
    }
    g_string_append(text, "#endif\n");
}
