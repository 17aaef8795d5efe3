#include "common/number.h"

#include <glib.h>

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

static double power_of_ten(long exponent)
{
    static const double exact[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                   1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                   1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    return exponent < (long)G_N_ELEMENTS(exact) ? exact[exponent] : pow(10, (double)exponent);
}

static double scaled(double value, long exponent)
{
    return exponent < 0 ? value / power_of_ten(-exponent) : value * power_of_ten(exponent);
}

// ---- Reading ----

typedef struct {
    uint64_t digits;
    long dropped; // digits at the end that did not fit
} Mantissa;

static bool is_digit(char character)
{
    return (unsigned)(character - '0') < 10;
}

// Converts eight characters at once, pairing neighbours three times.
static bool read_eight_digits(const char *text, uint64_t *value)
{
    uint64_t bytes;
    memcpy(&bytes, text, sizeof bytes);
    bytes = GUINT64_FROM_LE(bytes) ^ 0x3030303030303030U;
    if ((bytes | (bytes + 0x7676767676767676U)) & 0x8080808080808080U)
        return false;
    bytes = (bytes * 10 + (bytes >> 8)) & 0x00ff00ff00ff00ffU;
    bytes = (bytes * 100 + (bytes >> 16)) & 0x0000ffff0000ffffU;
    *value = (bytes * 10000 + (bytes >> 32)) & 0xffffffffU;
    return true;
}

static inline const char *read_digits(const char *text, const char *end, Mantissa *mantissa)
{
    uint64_t digits = mantissa->digits; // a local, since stores could change the text
    for (; text < end && is_digit(*text) && digits < 100000000000000000U; text++)
        digits = digits * 10 + (uint64_t)(*text - '0');
    mantissa->digits = digits;
    for (; text < end && is_digit(*text); text++)
        mantissa->dropped++;
    return text;
}

static const char *read_fraction(const char *text, const char *end, Mantissa *mantissa)
{
    for (uint64_t eight;
         end - text >= 8 && mantissa->digits < 10000000000U && read_eight_digits(text, &eight);
         text += 8)
        mantissa->digits = mantissa->digits * 100000000 + eight;
    return read_digits(text, end, mantissa);
}

static const char *skip_sign(const char *text, const char *end, bool *negative)
{
    *negative = text < end && *text == '-';
    return text + (*negative || (text < end && *text == '+'));
}

static const char *read_exponent(const char *text, const char *end, long *exponent)
{
    bool negative;
    Mantissa size = {0};
    const char *digits = skip_sign(text, end, &negative), *after = read_digits(digits, end, &size);
    *exponent += negative ? -(long)size.digits : (long)size.digits;
    return after > digits ? after : NULL;
}

const char *number_parse(const char *text, const char *end, char point, double *value)
{
    bool negative;
    Mantissa mantissa = {0};
    const char *whole = skip_sign(text, end, &negative);
    text = read_digits(whole, end, &mantissa);
    long whole_digits = text - whole, fraction_digits = 0;
    if (text < end && *text == point) {
        const char *fraction = text + 1;
        text = read_fraction(fraction, end, &mantissa);
        fraction_digits = text - fraction;
    }
    if (whole_digits + fraction_digits == 0)
        return NULL;
    long exponent = mantissa.dropped - fraction_digits;
    if (text < end && (*text == 'e' || *text == 'E'))
        text = read_exponent(text + 1, end, &exponent);
    double size = (double)(int64_t)mantissa.digits;
    if (exponent != 0 && mantissa.digits != 0)
        size = scaled(size, exponent);
    *value = negative ? -size : size;
    return text;
}

// ---- Printing ----

enum { FLOAT_DIGITS = 9 };

// The number digits * 10^exponent.
typedef struct {
    uint32_t digits;
    int exponent;
} Decimal;

// Any decimal of six digits survives a float, so fewer show up as zeros at the end.
static Decimal shortest_decimal(float value)
{
    int exponent = (int)floor(ilogbf(value) * 0.30103) - 4;
    for (;; exponent--) {
        Decimal decimal = {(uint32_t)(scaled(value, -exponent) + 0.5), exponent};
        if ((float)scaled(decimal.digits, exponent) != value && decimal.digits < 100000000)
            continue;
        for (; decimal.digits % 10 == 0; decimal.exponent++)
            decimal.digits /= 10;
        return decimal;
    }
}

static char *append(char *text, const char *characters, int count)
{
    memcpy(text, characters, NUMBER_MOST_CHARACTERS); // a fixed size needs no call
    return text + count;
}

// Puts a point after `whole` of the digits, unless that is all of them.
static char *append_with_point(char *text, const char *digits, int count, int whole)
{
    text = append(text, digits, whole);
    *text = '.';
    return count > whole ? append(text + 1, digits + whole, count - whole) : text;
}

static char *append_exponent(char *text, int exponent)
{
    *text++ = 'e';
    *text++ = exponent < 0 ? '-' : '+';
    *text++ = (char)('0' + ABS(exponent) / 10);
    *text++ = (char)('0' + ABS(exponent) % 10);
    return text;
}

static char *append_decimal(char *text, Decimal decimal)
{
    char padded[3 * NUMBER_MOST_CHARACTERS], *digits = padded + NUMBER_MOST_CHARACTERS;
    memset(padded, '0', sizeof padded);
    int count = 0;
    for (uint32_t rest = decimal.digits; rest; rest /= 10, count++)
        *--digits = (char)('0' + rest % 10);
    int whole = count + decimal.exponent;
    if (whole < -3 || whole > FLOAT_DIGITS)
        return append_exponent(append_with_point(text, digits, count, 1), whole - 1);
    int zeros = MAX(1 - whole, 0);
    return append_with_point(text, digits - zeros, count + zeros, whole + zeros);
}

char *number_format(char *text, float value)
{
    if (value < 0)
        *text++ = '-';
    if (value != 0 && isfinite(value))
        return append_decimal(text, shortest_decimal(fabsf(value)));
    return stpcpy(text, value == 0 ? "0" : isnan(value) ? "nan" : "inf");
}
