#include "fuzz_readers.h"

#include "code/emit.h"
#include "host/rows.h"
#include "language/parse.h"

#include <string.h>

static void check_outcome(bool succeeded, GError **error)
{
    g_assert(succeeded == (*error == NULL));
    g_assert(succeeded || g_str_has_prefix((*error)->message, "input:"));
    g_clear_error(error);
}

static bool take_token(const Send *send, void *context, GError **error)
{
    (void)context, (void)error;
    g_assert(send->value->kind == EXPR_CONSTANT && send->context);
    return true;
}

static bool take_row(const BuranValue *row, int64_t count, Place place, void *context,
                     GError **error)
{
    (void)context, (void)error;
    g_assert(row && count > 0 && place.line > 0);
    return true;
}

static Lines lines_of(const char *text, size_t size)
{
    Lines lines;
    buran_lines_of_text(&lines, "input", text, size);
    return lines;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    const char *text = (const char *)bytes, *feed = size ? memchr(text, '\f', size) : NULL;
    size_t length = feed ? (size_t)(feed - text) : size, rest = size - length;
    GError *error = NULL;
    g_autoptr(Program) program = dfl_parse("input", text, length, NULL, &error);
    check_outcome(program, &error);
    if (program) {
        g_autoptr(GArray) checks = g_array_new(false, false, sizeof(Check));
        g_free(buran_emit(program, size % 2, checks));
    }
    if (program && feed)
        check_outcome(dfl_parse_tokens(program, lines_of(feed, rest), take_token, NULL, &error),
                      &error);
    if (feed)
        check_outcome(buran_read_rows(lines_of(feed, rest), size % 2, take_row, NULL, &error),
                      &error);
    return 0;
}
