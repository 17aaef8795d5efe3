// printf would take longer over a result than the machine takes to compute it.
#include "command/csv.h"

#include "common/error.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static char *put_integer(char *at, int64_t value)
{
    char digits[20];
    int count = 0;
    for (uint64_t rest = value < 0 ? -(uint64_t)value : (uint64_t)value; !count || rest; rest /= 10)
        digits[count++] = (char)('0' + rest % 10);
    if (value < 0)
        *at++ = '-';
    while (count)
        *at++ = digits[--count];
    return at;
}

// Steele and White's method: digits are made until no other double is as near to them. It counts in
// quarters of the value's last place, since the gap below a power of two is half the gap above.
static char *put_fraction(char *at, double value)
{
    int exponent;
    uint64_t significand = (uint64_t)(frexp(value, &exponent) * 0x1p53);
    int point = 53 - exponent + 2;
    unsigned __int128 one = (unsigned __int128)1 << point;
    unsigned __int128 rest = (significand << 2) & (one - 1);
    unsigned __int128 above = 2, below = significand == UINT64_C(1) << 52 ? 1 : 2;
    do {
        rest *= 10;
        above *= 10;
        below *= 10;
        *at++ = (char)('0' + (int)(rest >> point));
        rest &= one - 1;
    } while (rest >= below && rest + above <= one);
    bool may_stay = rest < below;
    bool may_rise = rest + above > one;
    at[-1] = (char)(at[-1] + (may_rise && (!may_stay || rest > one / 2)));
    return at;
}

// For a value from 1e-20 up to 1e-4, whose fraction fits the 128 bits of put_fraction.
static char *put_small(char *at, double value)
{
    char fraction[48];
    *put_fraction(fraction, value) = 0;
    size_t zeros = strspn(fraction, "0");
    *at++ = fraction[zeros];
    if (fraction[zeros + 1])
        at = g_stpcpy(g_stpcpy(at, "."), fraction + zeros + 1);
    return put_integer(g_stpcpy(at, zeros < 9 ? "e-0" : "e-"), (int64_t)zeros + 1);
}

// What it writes reads back as the same double.
static char *put_real(char *at, double value)
{
    double size = fabs(value);
    if (isnan(value))
        return g_stpcpy(at, "nan");
    if (size >= 0x1p53 || (size < 1e-20 && size != 0))
        return at + strfromd(at, G_ASCII_DTOSTR_BUF_SIZE, "%.17g", value);
    if (signbit(value))
        *at++ = '-';
    if (size < 1e-4 && size != 0)
        return put_small(at, size);
    int64_t whole = (int64_t)size;
    at = put_integer(at, whole);
    return size == (double)whole ? at : put_fraction(g_stpcpy(at, "."), size);
}

static bool write_lines(BuranMachine *machine, FILE *stream)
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

static bool write_and_close(BuranMachine *machine, FILE *stream)
{
    bool written = stream && write_lines(machine, stream);
    return stream && fclose(stream) == 0 && written;
}

static bool write_file(BuranMachine *machine, const char *path)
{
    GStatBuf existing;
    if (g_lstat(path, &existing) == 0 && !S_ISREG(existing.st_mode))
        return write_and_close(machine, fopen(path, "we"));
    g_autofree char *draft = g_strconcat(path, ".XXXXXX", NULL);
    int descriptor = g_mkstemp_full(draft, O_WRONLY | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return false;
    if (write_and_close(machine, fdopen(descriptor, "w")) && g_rename(draft, path) == 0)
        return true;
    int cause = errno;
    g_unlink(draft);
    errno = cause;
    return false;
}

bool buran_write_results(BuranMachine *machine, const char *path, GError **error)
{
    return (path ? write_file(machine, path) : write_lines(machine, stdout)) ||
           fail(error, "cannot write %s: %s", path ? path : "the output", g_strerror(errno));
}
