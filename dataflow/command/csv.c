#include "command/csv.h"

#include "command/digits.h"
#include "common/file.h"

#include <errno.h>

static bool write_lines(FILE *stream, void *machine)
{
    char line[BURAN_MOST_FIELDS * 11 + G_ASCII_DTOSTR_BUF_SIZE + 1];
    for (BuranResult result; buran_next_result(machine, &result);) {
        char *at = line;
        for (int i = 0; i < result.field_count; i++) {
            at = put_integer(at, result.fields[i]);
            *at++ = ',';
        }
        at = result.is_real ? put_real(at, result.real) : put_integer(at, result.integer);
        *at++ = '\n';
        if (!fwrite_unlocked(line, at - line, 1, stream))
            return false;
    }
    return fflush(stream) == 0;
}

bool buran_write_results(BuranMachine *machine, const char *path, GError **error)
{
    if (path)
        return file_write_with(path, write_lines, machine, error) ||
               fail_within(error, "cannot write ");
    return write_lines(stdout, machine) ||
           fail(error, "cannot write the output: %s", g_strerror(errno));
}
