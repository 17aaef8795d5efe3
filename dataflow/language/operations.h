// The table of DFL's operators and built-in functions.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum { TYPE_INTEGER, TYPE_REAL, TYPE_BOOLEAN } Type;

// The member for the value's type holds it. A boolean is an integer.
typedef struct {
    int64_t integer;
    double real;
} Constant;

typedef struct {
    const char *name;
    int arity;
    Type operand, result;
    const char *c_name; // in arithmetic.h; one of the four below is that function
    bool (*on_integers)(int64_t, int64_t, int64_t *);
    bool (*on_reals)(double, double, double *);
    bool (*from_integers)(int64_t, int64_t, double *);
    bool (*from_reals)(double, double, int64_t *);
    const char *fault; // why it can fail, or NULL
} Operation;

const char *dfl_type_name(Type type);

// NULL if there is none. Names are in any letter case.
const Operation *dfl_find_operation(const char *name, int arity, Type operand);
// The number of arguments of the built-in function, or 0 if there is none of that name.
int dfl_function_arity(const char *name);
// False where the result is undefined.
bool dfl_evaluate(const Operation *operation, Constant a, Constant b, Constant *result);
