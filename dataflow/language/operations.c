#include "language/operations.h"

#include "language/arithmetic.h"

#include <glib.h>

#define ON_INTEGERS(function) TYPE_INTEGER, TYPE_INTEGER, #function, .on_integers = function
#define ON_REALS(function) TYPE_REAL, TYPE_REAL, #function, .on_reals = function
#define ON_BOOLEANS(function) TYPE_BOOLEAN, TYPE_BOOLEAN, #function, .on_integers = function
#define TESTS_INTEGERS(function) TYPE_INTEGER, TYPE_BOOLEAN, #function, .on_integers = function
#define TESTS_REALS(function) TYPE_REAL, TYPE_BOOLEAN, #function, .from_reals = function
#define MAKES_REAL(function) TYPE_INTEGER, TYPE_REAL, #function, .from_integers = function
#define ROUNDS(function)                                                                           \
    TYPE_REAL, TYPE_INTEGER, #function, .from_reals = (function),                                  \
        .fault = "the value is outside the 64-bit integers"

static const char overflow[] = "the result is outside the 64-bit integers";

// Token files use the first three all the time.
static const Operation operations[] = {
    {"-", 1, ON_REALS(dfl_real_negate)},
    {"-", 1, ON_INTEGERS(dfl_negate), .fault = overflow},
    {"real", 1, MAKES_REAL(dfl_to_real)},
    {"+", 2, ON_INTEGERS(dfl_add), .fault = overflow},
    {"+", 2, ON_REALS(dfl_real_add)},
    {"-", 2, ON_INTEGERS(dfl_subtract), .fault = overflow},
    {"-", 2, ON_REALS(dfl_real_subtract)},
    {"*", 2, ON_INTEGERS(dfl_multiply), .fault = overflow},
    {"*", 2, ON_REALS(dfl_real_multiply)},
    {"/", 2, ON_REALS(dfl_real_divide)},
    {"div", 2, ON_INTEGERS(dfl_div), .fault = "'div' by zero, or of the lowest integer by -1"},
    {"mod", 2, ON_INTEGERS(dfl_mod), .fault = "'mod' needs a positive divisor"},
    {"shl", 2, ON_INTEGERS(dfl_shl), .fault = "'shl' overflows, or its count is outside 0 to 63"},
    {"shr", 2, ON_INTEGERS(dfl_shr), .fault = "the count of 'shr' is outside 0 to 63"},
    {"and", 2, ON_INTEGERS(dfl_and)},
    {"and", 2, ON_BOOLEANS(dfl_and)},
    {"or", 2, ON_INTEGERS(dfl_or)},
    {"or", 2, ON_BOOLEANS(dfl_or)},
    {"xor", 2, ON_INTEGERS(dfl_xor)},
    {"xor", 2, ON_BOOLEANS(dfl_xor)},
    {"not", 1, ON_INTEGERS(dfl_complement)},
    {"not", 1, ON_BOOLEANS(dfl_not)},
    {"=", 2, TESTS_INTEGERS(dfl_equal)},
    {"=", 2, TESTS_REALS(dfl_real_equal)},
    {"=", 2, ON_BOOLEANS(dfl_equal)},
    {"<>", 2, TESTS_INTEGERS(dfl_unequal)},
    {"<>", 2, TESTS_REALS(dfl_real_unequal)},
    {"<>", 2, ON_BOOLEANS(dfl_unequal)},
    {"<", 2, TESTS_INTEGERS(dfl_less)},
    {"<", 2, TESTS_REALS(dfl_real_less)},
    {"<=", 2, TESTS_INTEGERS(dfl_at_most)},
    {"<=", 2, TESTS_REALS(dfl_real_at_most)},
    {">", 2, TESTS_INTEGERS(dfl_greater)},
    {">", 2, TESTS_REALS(dfl_real_greater)},
    {">=", 2, TESTS_INTEGERS(dfl_at_least)},
    {">=", 2, TESTS_REALS(dfl_real_at_least)},
    {"abs", 1, ON_INTEGERS(dfl_abs), .fault = overflow},
    {"abs", 1, ON_REALS(dfl_real_abs)},
    {"sqr", 1, ON_INTEGERS(dfl_square), .fault = overflow},
    {"sqr", 1, ON_REALS(dfl_real_square)},
    {"min", 2, ON_INTEGERS(dfl_min)},
    {"min", 2, ON_REALS(dfl_real_min)},
    {"max", 2, ON_INTEGERS(dfl_max)},
    {"max", 2, ON_REALS(dfl_real_max)},
    {"odd", 1, TESTS_INTEGERS(dfl_odd)},
    {"ord", 1, TYPE_BOOLEAN, TYPE_INTEGER, "dfl_same", .on_integers = dfl_same},
    {"random", 1, MAKES_REAL(dfl_random)},
    {"sqrt", 1, ON_REALS(dfl_sqrt)},
    {"exp", 1, ON_REALS(dfl_exp)},
    {"ln", 1, ON_REALS(dfl_ln)},
    {"sin", 1, ON_REALS(dfl_sin)},
    {"cos", 1, ON_REALS(dfl_cos)},
    {"tanh", 1, ON_REALS(dfl_tanh)},
    {"arctan", 1, ON_REALS(dfl_arctan)},
    {"pow", 2, ON_REALS(dfl_pow)},
    {"trunc", 1, ROUNDS(dfl_trunc)},
    {"round", 1, ROUNDS(dfl_round)},
    {"floor", 1, ROUNDS(dfl_floor)},
    {"ceil", 1, ROUNDS(dfl_ceil)},
};

const char *dfl_type_name(Type type)
{
    static const char *const names[] = {"an integer", "a real", "a boolean"};
    return names[type];
}

const Operation *dfl_find_operation(const char *name, int arity, Type operand)
{
    for (const Operation *each = operations; each < operations + G_N_ELEMENTS(operations); each++)
        if (each->arity == arity && each->operand == operand &&
            g_ascii_strcasecmp(each->name, name) == 0)
            return each;
    return NULL;
}

int dfl_function_arity(const char *name)
{
    for (const Operation *each = operations; each < operations + G_N_ELEMENTS(operations); each++)
        if (g_ascii_strcasecmp(each->name, name) == 0)
            return each->arity;
    return 0;
}

bool dfl_evaluate(const Operation *operation, Constant a, Constant b, Constant *result)
{
    if (operation->on_integers)
        return operation->on_integers(a.integer, b.integer, &result->integer);
    if (operation->on_reals)
        return operation->on_reals(a.real, b.real, &result->real);
    if (operation->from_integers)
        return operation->from_integers(a.integer, b.integer, &result->real);
    return operation->from_reals(a.real, b.real, &result->integer);
}
