#include "command/digits.h"

#include <glib.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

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

char *put_real(char *at, double value)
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
