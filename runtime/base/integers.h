// Integer arithmetic that rounds as mathematics does, where C rounds towards zero.
#pragma once

static inline long bpar_min(long a, long b)
{
    return a < b ? a : b;
}

static inline long bpar_max(long a, long b)
{
    return a > b ? a : b;
}

// In the next three, the divisor is positive.
static inline long bpar_floor_divide(long dividend, long divisor)
{
    return dividend / divisor - (dividend % divisor < 0);
}

static inline long bpar_ceil_divide(long dividend, long divisor)
{
    return dividend / divisor + (dividend % divisor > 0);
}

static inline long bpar_modulo(long dividend, long divisor)
{
    long remainder = dividend % divisor;
    return remainder < 0 ? remainder + divisor : remainder;
}

// Neither is negative.
static inline long bpar_gcd(long a, long b)
{
    while (b) {
        long remainder = a % b;
        a = b;
        b = remainder;
    }
    return a;
}
