#include "common/number.h"

#include <glib.h>

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

// Exact up to 1e22. The table reaches as far as floats do.
static double power_of_ten(long exponent)
{
    static const double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,
                                    1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19,
                                    1e20, 1e21, 1e22, 1e23, 1e24, 1e25, 1e26, 1e27, 1e28, 1e29,
                                    1e30, 1e31, 1e32, 1e33, 1e34, 1e35, 1e36, 1e37, 1e38, 1e39,
                                    1e40, 1e41, 1e42, 1e43, 1e44, 1e45, 1e46};
    return exponent < (long)G_N_ELEMENTS(powers) ? powers[exponent] : pow(10, (double)exponent);
}

static double scaled(double value, long exponent)
{
    if (exponent < -DBL_MAX_10_EXP) // that power is infinite
        return value / 1e300 / power_of_ten(-exponent - 300);
    return exponent < 0 ? value / power_of_ten(-exponent) : value * power_of_ten(exponent);
}

// Text is handled in words of eight characters, the first in the lowest byte, since a branch for
// each digit is mispredicted wherever lengths vary.
#define EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (uint8_t)(byte))
#define INLINE static inline __attribute__((always_inline))

// ---- Reading ----

static const uint64_t word_powers[] = {1,      10,      100,      1000,     10000,
                                       100000, 1000000, 10000000, 100000000};

typedef struct {
    uint64_t digits;
    long dropped; // digits at the end that did not fit
} Mantissa;

// Zeros stand for what lies past the limit.
INLINE uint64_t load_word(const char *text, const char *limit)
{
    uint64_t word = 0;
    if (G_LIKELY(limit - text >= 8)) {
        memcpy(&word, text, sizeof word);
        return GUINT64_FROM_LE(word);
    }
    while (limit > text)
        word = word << 8 | (uint8_t)*--limit;
    return word;
}

// Pairs neighbours three times. Each byte holds the value of a digit.
INLINE uint64_t join_digits(uint64_t bytes)
{
    bytes = (bytes * (10 << 8 | 1) >> 8) & 0x00ff00ff00ff00ffU;
    bytes = (bytes * (100 << 16 | 1) >> 16) & 0x0000ffff0000ffffU;
    return bytes * (UINT64_C(10000) << 32 | 1) >> 32;
}

// The high bit of each byte that is no digit's value, and perhaps of some bytes after it.
INLINE uint64_t find_non_digits(uint64_t bytes)
{
    return (bytes | (bytes + EACH_BYTE(0x80 - 10))) & EACH_BYTE(0x80);
}

INLINE const char *read_digits(const char *text, const char *limit, Mantissa *mantissa)
{
    for (; text < limit && (unsigned)(*text - '0') < 10; text++)
        if (G_LIKELY(mantissa->digits < 100000000000000000U))
            mantissa->digits = mantissa->digits * 10 + (uint64_t)(*text - '0');
        else
            mantissa->dropped++;
    return text;
}

INLINE const char *read_fraction(const char *text, const char *limit, Mantissa *mantissa)
{
    for (; mantissa->digits < 10000000000U; text += 8) {
        uint64_t bytes = load_word(text, limit) ^ EACH_BYTE('0'), others = find_non_digits(bytes);
        if (others) {
            int count = __builtin_ctzll(others) / 8;
            mantissa->digits =
                mantissa->digits * word_powers[count] + join_digits(bytes << 8 << (56 - 8 * count));
            return text + count;
        }
        mantissa->digits = mantissa->digits * 100000000 + join_digits(bytes);
    }
    return read_digits(text, limit, mantissa);
}

INLINE char peek(const char *text, const char *end)
{
    return (char)(text < end ? *text : 0);
}

INLINE const char *skip_sign(const char *text, const char *end, long *sign)
{
    char first = peek(text, end);
    *sign = 1 - 2 * (first == '-');
    return text + ((first == '-') | (first == '+'));
}

INLINE const char *read_exponent(const char *text, const char *limit, long *exponent)
{
    long sign;
    Mantissa size = {0};
    const char *digits = skip_sign(text, limit, &sign), *after = read_digits(digits, limit, &size);
    *exponent += sign * (long)size.digits;
    return after > digits ? after : NULL;
}

INLINE const char *read_number(const char *text, const char *limit, char point, double *value)
{
    long sign;
    Mantissa mantissa = {0};
    const char *whole = skip_sign(text, limit, &sign);
    text = read_digits(whole, limit, &mantissa);
    long whole_digits = text - whole, fraction_digits = 0;
    if (peek(text, limit) == point) {
        const char *fraction = text + 1;
        text = read_fraction(fraction, limit, &mantissa);
        fraction_digits = text - fraction;
    }
    if (whole_digits + fraction_digits == 0)
        return NULL;
    long exponent = mantissa.dropped - fraction_digits;
    if ((peek(text, limit) | ('a' - 'A')) == 'e')
        text = read_exponent(text + 1, limit, &exponent);
    double size = (double)(int64_t)mantissa.digits;
    if (exponent != 0 && mantissa.digits != 0)
        size = scaled(size, exponent);
    *value = size * (double)sign;
    return text;
}

const char *number_parse(const char *text, const char *end, char point, double *value)
{
    return read_number(text, end, point, value);
}

// A bit for each of the next 64 characters that ends a field: a separator, or the list's end.
INLINE uint64_t find_field_ends(const NumberList *list, const char *text)
{
    uint64_t ends = 0;
    long length = list->end - text;
    for (long first = 0; first < MIN(length, 64); first += 8) {
        uint64_t bytes = load_word(text + first, text + first + 8) ^ EACH_BYTE(list->separator);
        uint64_t zeros = ~(((bytes & EACH_BYTE(0x7f)) + EACH_BYTE(0x7f)) | bytes) & EACH_BYTE(0x80);
        ends |= (zeros * 0x0002040810204081U >> 56) << first;
    }
    uint64_t last = length < 64 ? UINT64_C(1) << length : 0;
    return (ends & (last - 1)) | last;
}

// Appends `count` digits, from 1 to 8, that begin a whole word of text.
INLINE bool append_digits(const char *text, long count, uint64_t *digits)
{
    uint64_t bytes = (load_word(text, text + 8) ^ EACH_BYTE('0')) << (64 - 8 * count);
    *digits = *digits * word_powers[count] + join_digits(bytes);
    return !find_non_digits(bytes);
}

// The usual fields, whose length tells where their digits are: indices and pixels, and numbers
// with one digit before the point. A word can be read from anywhere in the field.
INLINE bool read_usual_field(NumberList *list, const char *text, const char *end, double *value)
{
    uint64_t digits = 0;
    if ((size_t)(end - text - 1) < 8 && append_digits(text, end - text, &digits)) {
        *value = (double)(int64_t)digits;
        return true;
    }
    long sign = 1 - 2 * (*text == '-');
    text += *text == '-';
    long places = end - text - 2;
    digits = (uint8_t)*text ^ '0';
    if (places < 1 || places > 17 || digits > 9 || text[1] != list->point)
        return false;
    for (text += 2; end - text > 8; text += 8)
        if (!append_digits(text, 8, &digits))
            return false;
    if (!append_digits(text, end - text, &digits))
        return false;
    *value = (double)(sign * (int64_t)digits) / power_of_ten(places);
    list->has_point = true;
    return true;
}

G_GNUC_NO_INLINE static bool read_any_field(NumberList *list, const char *text, const char *end,
                                            double *value)
{
    if (read_number(text, list->limit, list->point, value) != end)
        return false;
    list->has_point = list->has_point || memchr(text, list->point, end - text);
    return number_fits_float(*value);
}

// The fields are found first, so that the processor can work on several at once.
long number_parse_list(NumberList *list, double *values, long capacity)
{
    const char *field = list->begin;
    double *next = values;
    if (list->limit - list->end < 8)
        return -1;
    for (long first = 0; first <= list->end - list->begin; first += 64)
        for (uint64_t ends = find_field_ends(list, list->begin + first); ends;
             ends &= ends - 1, next++) {
            const char *end = list->begin + first + __builtin_ctzll(ends);
            if (next == values + capacity || (!read_usual_field(list, field, end, next) &&
                                              !read_any_field(list, field, end, next)))
                return -1;
            field = end + 1;
        }
    return next - values;
}

// ---- Printing ----

enum { FLOAT_DIGITS = 9 };

// The number digits * 10^exponent.
typedef struct {
    uint32_t digits;
    int exponent;
} Decimal;

// In units that make the gap between floats 1 to 10, the nearest whole number reads back, and at
// most one multiple of ten does. Below a power of two the gap is half as wide.
static Decimal shortest_decimal(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    int gap_exponent = MAX((int)(bits >> 23), 1) - 150 - (bits << 9 == 0);
    int exponent = gap_exponent * 78913 >> 18; // times log10 2
    double units = scaled(value, -exponent);
    uint32_t tens = (uint32_t)(units * 0.1 + 0.5), ones = (uint32_t)(units + 0.5);
    bool tens_read_back = (float)scaled(tens, exponent + 1) == value;
    return (Decimal){tens_read_back ? 10 * tens : ones, exponent};
}

// The reverse of join_digits. Each step divides by a multiplication.
static uint64_t split_digits(uint64_t number)
{
    uint64_t bytes = number / 10000 | number % 10000 << 32;
    uint64_t high = (bytes * 10486 >> 20) & 0x0000007f0000007fU;
    bytes = high | (bytes - 100 * high) << 16;
    high = (bytes * 103 >> 10) & 0x000f000f000f000fU;
    return high | (bytes - 10 * high) << 8;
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
    char padded[3 * NUMBER_MOST_CHARACTERS], *nine = padded + NUMBER_MOST_CHARACTERS / 2;
    uint64_t low = split_digits(decimal.digits % 100000000);
    uint64_t characters = GUINT64_TO_LE(low | EACH_BYTE('0'));
    memset(padded, '0', sizeof padded);
    nine[0] = (char)('0' + decimal.digits / 100000000);
    memcpy(nine + 1, &characters, sizeof characters);
    int leading = decimal.digits >= 100000000 ? 0 : 1 + __builtin_ctzll(low) / 8;
    int trailing = low ? __builtin_clzll(low) / 8 : 8;
    int count = FLOAT_DIGITS - leading - trailing,
        whole = FLOAT_DIGITS - leading + decimal.exponent;
    const char *digits = nine + leading;
    if (whole < -3 || whole > FLOAT_DIGITS)
        return append_exponent(append_with_point(text, digits, count, 1), whole - 1);
    int zeros = MAX(1 - whole, 0);
    return append_with_point(text, digits - zeros, count + zeros, whole + zeros);
}

char *number_format(char *text, float value)
{
    *text = '-';
    text += value < 0;
    if (value != 0 && isfinite(value))
        return append_decimal(text, shortest_decimal(fabsf(value)));
    return value == 0 ? stpcpy(text, "0") : stpcpy(text, isnan(value) ? "nan" : "inf");
}
