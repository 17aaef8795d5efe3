// A function that is not listed is foreign: it may touch, free or keep anything, and call back.
#include "host/library.h"

#include <string.h>

// One letter to an argument; those past the end of the string are not followed.
//   -  not followed              r w  its object is read, written
//   n  a factor of the length    R W  that many bytes are read, written
//   p s  a printf, scanf format  i o  one element is read, written
static const LibraryFunction standard[] = {
    {"abs labs llabs imaxabs rand srand isalnum isalpha isblank iscntrl isdigit "
     "isgraph islower isprint ispunct isspace isupper isxdigit tolower toupper va_start va_end "
     "va_copy prefetch expect constant_p object_size __isnan __isinf __finite __signbit "
     "__fpclassify",
     "", 0},
    {"__errno_location __ctype_b_loc __ctype_tolower_loc __ctype_toupper_loc strerror", "",
     LIBRARY_FRESH},
    {"malloc calloc aligned_alloc", "", LIBRARY_FRESH | LIBRARY_ALLOCATES},
    {"posix_memalign", "o", LIBRARY_ALLOCATES},
    {"realloc", "", LIBRARY_FRESH | LIBRARY_ALLOCATES | LIBRARY_FREES},
    {"free", "", LIBRARY_FREES},
    {"alloca", "", LIBRARY_FRESH | LIBRARY_STACK},
    {"assume_aligned", "", LIBRARY_DERIVES},
    {"exit", "", LIBRARY_EXITS},
    {"_exit _Exit", "", LIBRARY_EXITS_NOW},
    {"abort trap unreachable __assert_fail", "", LIBRARY_ABORTS},
    {"clock", "", LIBRARY_CLOCK},
    {"time timespec_get", "o", LIBRARY_CLOCK},
    {"localtime gmtime ctime asctime", "i", LIBRARY_FRESH},
    {"strftime", "w-ri", 0},
    {"memcpy memmove", "WRn", LIBRARY_DERIVES},
    {"memset", "W-n", LIBRARY_DERIVES},
    {"memcmp", "RRn", 0},
    {"strlen atoi atol atoll atof", "r", 0},
    {"strcmp strncmp strspn strcspn", "rr", 0},
    {"strchr strrchr memchr", "r", LIBRARY_DERIVES},
    {"strstr strpbrk", "rr", LIBRARY_DERIVES},
    {"strcpy strncpy strcat strncat", "wr", LIBRARY_DERIVES},
    {"strtod strtof strtold strtol strtoll strtoul strtoull", "ro", LIBRARY_KEEPS},
    {"getenv", "r", LIBRARY_FRESH},
    {"fopen tmpfile", "rr", LIBRARY_FRESH | LIBRARY_FILE},
    {"fclose fflush feof ferror clearerr fseek ftell fgetc getc getchar ungetc fputc putc "
     "putchar",
     "", LIBRARY_STREAM},
    {"puts fputs perror", "r-", LIBRARY_STREAM},
    {"fgets", "w", LIBRARY_STREAM | LIBRARY_DERIVES},
    {"fread", "Wnn", LIBRARY_STREAM | LIBRARY_FILE},
    {"fwrite", "Rnn", LIBRARY_STREAM | LIBRARY_FILE},
    {"printf", "p", LIBRARY_STREAM},
    {"fprintf __printf_chk", "-p", LIBRARY_STREAM},
    {"__fprintf_chk", "--p", LIBRARY_STREAM},
    {"sprintf", "wp", 0},
    {"snprintf", "w-p", 0},
    {"__sprintf_chk", "w--p", 0},
    {"__snprintf_chk", "w---p", 0},
    {"vprintf", "r", LIBRARY_STREAM | LIBRARY_FORWARDS},
    {"vfprintf", "-r", LIBRARY_STREAM | LIBRARY_FORWARDS},
    {"vsprintf", "wr", LIBRARY_FORWARDS},
    {"vsnprintf", "w-r", LIBRARY_FORWARDS},
    {"scanf", "s", LIBRARY_STREAM},
    {"fscanf", "-s", LIBRARY_STREAM},
    {"sscanf", "rs", 0},
};

// These count only if a system header declares them. C does not reserve most of the names, and
// programs take the others too, as `div` for a divergence.
static const LibraryFunction posix[] = {
    {"random srandom drand48 lrand48 mrand48 srand48 getpid sysconf isatty fileno close lseek "
     "sleep usleep htonl htons ntohl ntohs ffs j0 j1 jn y0 y1 yn exp10 finite div ldiv lldiv",
     "", 0},
    {"rand_r", "o", 0},
    {"erand48", "w", 0},
    {"sincos sincosf sincosl", "-oo", 0},
    {"gettimeofday times", "o-", LIBRARY_CLOCK},
    {"clock_gettime getrusage", "-o", LIBRARY_CLOCK},
    {"omp_get_wtime", "", LIBRARY_CLOCK},
    {"bzero", "Wn", 0},
    {"strnlen unlink access mkdir open creat remove", "r", 0},
    {"strcasecmp strncasecmp rename", "rr", 0},
    {"rewind", "", LIBRARY_STREAM},
    {"strdup strndup", "r", LIBRARY_FRESH},
    {"read pread", "-Wn", LIBRARY_FILE},
    {"write pwrite", "-Rn", LIBRARY_FILE},
};

// Each also with the suffixes f and l.
static const LibraryFunction mathematical[] = {
    {"acos asin atan atan2 cos sin tan acosh asinh atanh cosh sinh tanh exp exp2 expm1 ilogb ldexp "
     "log log10 log1p log2 logb scalbn scalbln cbrt fabs hypot pow sqrt erf erfc lgamma tgamma "
     "ceil floor nearbyint rint lrint llrint round lround llround trunc fmod remainder copysign "
     "nextafter nexttoward fdim fmax fmin fma isnan isinf cabs carg creal cimag conj cproj cexp "
     "clog cpow csqrt ccos csin ctan cacos casin catan ccosh csinh ctanh cacosh casinh catanh",
     "", 0},
    {"frexp modf", "-o", 0},
    {"remquo", "--o", 0},
    {"nan", "r", 0},
};

static bool is_listed(const char *names, const char *name, size_t length)
{
    for (const char *at = names; *at; at += strspn(at, " ")) {
        size_t word = strcspn(at, " ");
        if (word == length && strncmp(at, name, length) == 0)
            return true;
        at += word;
    }
    return false;
}

static const LibraryFunction *search(const LibraryFunction *table, size_t count, const char *name,
                                     size_t length)
{
    for (size_t i = 0; i < count; i++)
        if (is_listed(table[i].names, name, length))
            return &table[i];
    return NULL;
}

static const LibraryFunction *find(const char *name, bool is_system)
{
    size_t length = strlen(name);
    const LibraryFunction *found = search(standard, G_N_ELEMENTS(standard), name, length);
    if (!found && is_system)
        found = search(posix, G_N_ELEMENTS(posix), name, length);
    if (!found)
        found = search(mathematical, G_N_ELEMENTS(mathematical), name, length);
    if (!found && length > 1 && strchr("fl", name[length - 1]))
        found = search(mathematical, G_N_ELEMENTS(mathematical), name, length - 1);
    return found;
}

static bool takes_pointer(const Expr *call)
{
    for (int i = 1; i < call->operand_count; i++)
        if (call->operands[i]->type->holds_pointer)
            return true;
    return false;
}

// Words such as `expect` and `trap` name a library function only after the builtins' prefix.
static bool needs_prefix(const char *name)
{
    return is_listed("expect trap unreachable prefetch constant_p object_size assume_aligned", name,
                     strlen(name));
}

const LibraryFunction *library_function(const Expr *call)
{
    static const LibraryFunction arithmetic = {"", "", 0};
    const Function *callee = expr_callee(call);
    if (!callee || callee->body || needs_prefix(callee->name))
        return NULL;
    static const char prefix[] = "__builtin_";
    if (g_str_has_prefix(callee->name, prefix)) {
        const LibraryFunction *found = find(callee->name + strlen(prefix), true);
        return found || takes_pointer(call) ? found : &arithmetic;
    }
    const LibraryFunction *found = find(callee->name, callee->is_system);
    // Without its header, a name such as logf, round or clock may well be the user's own.
    bool is_namesake = found == mathematical
                           ? takes_pointer(call) || call->type->kind != TYPE_FLOATING
                           : found && found->traits & LIBRARY_CLOCK && !type_is_integer(call->type);
    return is_namesake && !callee->is_system ? NULL : found;
}

static void add(Unit *unit, GPtrArray *touches, Touch touch)
{
    const Expr *whole = touch.kind == TOUCH_VALUE ? NULL : addressed_lvalue(touch.expr);
    if (!whole || whole->kind != EXPR_STRING)
        g_ptr_array_add(touches, touch_new(unit, touch));
}

static bool is_null(Expr *pointer)
{
    while (pointer->kind == EXPR_CAST)
        pointer = pointer->operands[0];
    return pointer->kind == EXPR_INTEGER;
}

static bool is_followed(Expr *argument)
{
    return argument->type->kind == TYPE_POINTER && !is_null(argument);
}

// Characters and untyped memory may be the first of many.
static void add_element(Unit *unit, GPtrArray *touches, Expr *pointer, bool writes)
{
    if (pointer->type->element->size > 1 && !expr_is_decay(pointer))
        add(unit, touches, (Touch){TOUCH_VALUE, first_element(unit, pointer), NULL, writes});
    else
        add(unit, touches, (Touch){TOUCH_OBJECT, pointer, NULL, writes});
}

// Whether a string argument may instead be the target of %hhn.
static bool may_count_into_char(Expr *format)
{
    const Expr *literal = addressed_lvalue(format);
    return !literal || literal->kind != EXPR_STRING || strstr(literal->text, "hhn");
}

static void add_printed(Unit *unit, GPtrArray *touches, const Expr *call, int first)
{
    for (int i = first; i < call->operand_count; i++) {
        Expr *argument = call->operands[i];
        if (!is_followed(argument))
            continue;
        const Type *element = argument->type->element;
        bool writes = (element->size > 1 && type_is_integer(element)) ||
                      may_count_into_char(call->operands[first - 1]);
        add(unit, touches, (Touch){TOUCH_OBJECT, argument, NULL, writes});
    }
}

GPtrArray *printed_touches(Unit *unit, const Expr *call, int first)
{
    GPtrArray *touches = unit_list(unit);
    add_printed(unit, touches, call, first);
    return touches;
}

static void add_scanned(Unit *unit, GPtrArray *touches, const Expr *call, int first)
{
    for (int i = first; i < call->operand_count; i++) {
        Expr *argument = call->operands[i];
        if (!is_followed(argument))
            continue;
        if (argument->type->element->kind == TYPE_FLOATING)
            add_element(unit, touches, argument, true);
        else // it may be the start of a string, wide or not
            add(unit, touches, (Touch){TOUCH_OBJECT, argument, NULL, true});
    }
}

static Expr *length_of(Unit *unit, const char *letters, const Expr *call)
{
    const Type *size = type_integer(unit, sizeof(size_t), false);
    Expr *length = NULL;
    for (int i = 1; letters[i - 1] && i < call->operand_count; i++) {
        if (letters[i - 1] != 'n')
            continue;
        Expr *factor = call->operands[i];
        factor = expr_cast(unit, size, factor->is_implicit ? factor->operands[0] : factor);
        length = length ? expr_binary(unit, size, OP_MULTIPLY, length, factor) : factor;
    }
    return length;
}

GPtrArray *library_touches(Unit *unit, const LibraryFunction *function, const Expr *call)
{
    GPtrArray *touches = unit_list(unit);
    Expr *length = length_of(unit, function->arguments, call);
    for (int i = 1; function->arguments[i - 1] && i < call->operand_count; i++) {
        char letter = function->arguments[i - 1];
        Expr *argument = call->operands[i];
        if (strchr("-n", letter) || !is_followed(argument))
            continue;
        if (strchr("io", letter))
            add_element(unit, touches, argument, letter == 'o');
        else if (strchr("RW", letter) && length)
            add(unit, touches, (Touch){TOUCH_BYTES, argument, length, letter == 'W'});
        else
            add(unit, touches, (Touch){TOUCH_OBJECT, argument, NULL, strchr("wW", letter)});
        if (letter == 'p')
            add_printed(unit, touches, call, i + 1);
        if (letter == 's')
            add_scanned(unit, touches, call, i + 1);
    }
    return touches;
}
