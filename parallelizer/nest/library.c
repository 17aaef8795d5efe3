#include "nest/library.h"

#include <string.h>

// Each also comes with the suffixes f and l.
static const char *const MATHEMATICAL[] = {
    "acos",      "acosh",     "asin",  "asinh",     "atan",   "atan2", "atanh",  "cbrt",
    "ceil",      "copysign",  "cos",   "cosh",      "erf",    "erfc",  "exp",    "exp10",
    "exp2",      "expm1",     "fabs",  "fdim",      "floor",  "fma",   "fmax",   "fmin",
    "fmod",      "hypot",     "ilogb", "j0",        "j1",     "jn",    "ldexp",  "llrint",
    "llround",   "log",       "log10", "log1p",     "log2",   "logb",  "lrint",  "lround",
    "nearbyint", "nextafter", "pow",   "remainder", "rint",   "round", "scalbn", "sin",
    "sinh",      "sqrt",      "tan",   "tanh",      "tgamma", "trunc", "y0",     "y1",
    "yn",        "cabs",      "cacos", "cacosh",    "carg",   "casin", "casinh", "catan",
    "catanh",    "ccos",      "ccosh", "cexp",      "cimag",  "clog",  "conj",   "cpow",
    "cproj",     "creal",     "csin",  "csinh",     "csqrt",  "ctan",  "ctanh",  "lgamma",
    NULL};

static const char *const OTHERS[] = {
    "abs",      "labs",           "llabs",       "isnan",      "isinf",   "isinf_sign",
    "isfinite", "isnormal",       "signbit",     "fpclassify", "complex", "expect",
    "popcount", "popcountl",      "popcountll",  "clz",        "clzl",    "clzll",
    "ctz",      "ctzl",           "ctzll",       "bswap32",    "bswap64", "isgreater",
    "isless",   "isgreaterequal", "islessequal", NULL};

static const char *plain_name(const Function *function)
{
    const char *prefix = "__builtin_";
    return function->name + (g_str_has_prefix(function->name, prefix) ? strlen(prefix) : 0);
}

static bool is_precision_of(const Function *function, const char *name)
{
    const char *plain = plain_name(function);
    if (!g_str_has_prefix(plain, name))
        return false;
    const char *suffix = plain + strlen(name);
    return !*suffix || g_str_equal(suffix, "f") || g_str_equal(suffix, "l");
}

bool is_pure_library_function(const Function *function)
{
    if (!function->is_system || function->body)
        return false;
    for (const char *const *name = MATHEMATICAL; *name; name++)
        if (is_precision_of(function, *name))
            return true;
    return g_strv_contains(OTHERS, plain_name(function));
}

bool calls_function(const Expr *expr, const char *name)
{
    return expr->kind == EXPR_CALL && is_precision_of(expr->operands[0]->function, name);
}

static bool calls_any(const Expr *expr, const char *const *names)
{
    while (*names && !calls_function(expr, *names))
        names++;
    return *names;
}

bool is_cheap_call(const Expr *call)
{
    static const char *const names[] = {"fabs",      "copysign", "abs",   "labs",  "fmax",
                                        "fmin",      "ceil",     "floor", "trunc", "rint",
                                        "nearbyint", "round",    NULL};
    return calls_any(call, names);
}

bool is_inexact_call(const Expr *expr)
{
    static const char *const exact[] = {"sqrt",   "fma",  "fmod",      "fdim",      "ldexp",
                                        "scalbn", "logb", "nextafter", "remainder", "creal",
                                        "cimag",  "conj", "cproj",     NULL};
    return calls_any(expr, MATHEMATICAL) && !is_cheap_call(expr) && !calls_any(expr, exact);
}

bool calls_system(const Expr *expr, const char *name)
{
    const Function *function = expr_callee(expr);
    return function && function->is_system && !function->body &&
           g_str_equal(plain_name(function), name);
}

bool stores_results(const Expr *call)
{
    const Function *function = expr_callee(call);
    return function && function->is_system && !function->body &&
           (calls_function(call, "frexp") || calls_function(call, "modf") ||
            calls_function(call, "sincos") || calls_function(call, "remquo"));
}

bool is_allocation(const Expr *expr)
{
    return expr->operand_count == 2
               ? calls_system(expr, "malloc")
               : expr->operand_count == 3 &&
                     (calls_system(expr, "calloc") || calls_system(expr, "aligned_alloc"));
}

bool is_block_call(const Expr *expr)
{
    return (calls_system(expr, "memcpy") || calls_system(expr, "memset")) &&
           expr->operand_count == 4 && expr->operands[1]->type->kind == TYPE_POINTER;
}
