// Numbers as text. printf would take longer over a result than the machine takes to compute it.
// Each function returns the end of what it wrote.
#pragma once

#include <stdint.h>

static inline char *put_integer(char *at, int64_t value)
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

// At most G_ASCII_DTOSTR_BUF_SIZE bytes, which read back as the same double.
char *put_real(char *at, double value);
