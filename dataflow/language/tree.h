// A DFL program, with its names resolved, its types checked and its constants folded.
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "language/names.h"
#include "language/operations.h"

enum { DFL_MOST_FIELDS = 16, DFL_CONTEXT_BITS = 128, DFL_NO_FIELD = -1 };

// A result's own context has up to so many fields, all dwords. Context k has k of them.
enum { DFL_MOST_RESULT_FIELDS = 4 };

// A context is packed into one number, with its first field in the highest bits used.
typedef struct {
    const char *name;
    int bits, shift;
} Field;

// Bit k stands for field k.
typedef unsigned FieldSet;

typedef struct {
    const char *name;
    int number, count;
    Field fields[DFL_MOST_FIELDS];
} Context;

typedef enum {
    SYMBOL_CONSTANT,
    SYMBOL_CONTEXT,
    SYMBOL_VARIABLE,
    SYMBOL_ARRAY,
    SYMBOL_FIELD,
    SYMBOL_DATA
} SymbolKind;

typedef struct Symbol {
    SymbolKind kind;
    const char *name;
    Place place;
    Type type;
    int number; // of a variable in its body, a field in its context, or a data file
    Constant value;
    const Context *context;
    struct Expr *bounds[2]; // of an array
    struct Symbol *next;    // in a body's variables
} Symbol;

typedef enum {
    EXPR_CONSTANT,
    EXPR_NAME, // a variable or a field
    EXPR_OPERATION,
    EXPR_CELL,    // of an array
    EXPR_ELEMENT, // of a data file, by one index or two
    EXPR_ROWS,
    EXPR_COLUMNS,
} ExprKind;

typedef struct Expr {
    ExprKind kind;
    Type type;
    Place place;
    int depth;
    int binding; // how tightly its operator binds, or 0 if nothing could split it
    Constant value;
    const Symbol *symbol;
    const Operation *operation;
    struct Expr *operands[2];
} Expr;

// How a token enters its node. The first two are the numbers of inputs.
typedef enum { ENTRY_FIRST, ENTRY_SECOND, ENTRY_ADDEND, ENTRY_FINALIZER } Entry;

typedef struct Node Node;

typedef struct {
    Place place;
    const Node *sender; // NULL for the host
    Expr *value, *multiplicity;
    bool infinite;
    int field_count; // or DFL_NO_FIELD, to keep the sender's context
    Expr *fields[DFL_MOST_FIELDS];
    FieldSet masked;

    // The target as written.
    Place target_place;
    bool sums;
    Type sum_type;
    const char *node_name, *input_name;

    // The target once resolved.
    Node *node; // NULL for the host
    Entry entry;
    const Context *context;
    int number;
} Send;

typedef enum {
    STMT_ASSIGN,
    STMT_IF,
    STMT_FOR,
    STMT_WHILE,
    STMT_REPEAT,
    STMT_BLOCK,
    STMT_SEND
} StmtKind;

typedef struct Stmt {
    StmtKind kind;
    struct Stmt *next;
    const Expr *target; // a variable or a cell
    Expr *value;        // assigned, tested, or a loop's first
    Expr *last;
    bool downwards;
    struct Stmt *body, *otherwise;
    const Send *send;
} Stmt;

typedef struct {
    Symbol *variables, *last_variable; // a node's inputs come first
    int variable_count;
    uint64_t cell_count; // of a node's arrays
    Stmt *statements;
    int first_send, send_count; // in the program's list
} Body;

// HASH is for a node that no `distribute` line covers. It uses the fields that no token masks.
typedef enum { DISTRIBUTE_HASH, DISTRIBUTE_STD, DISTRIBUTE_BLOCKS } DistributionRule;

typedef struct {
    DistributionRule rule;
    FieldSet used;
    int count;
    int fields[DFL_MOST_FIELDS]; // in the order written
    long blocks[DFL_MOST_FIELDS];
} Distribution;

struct Node {
    const char *name;
    Place place;
    int number;
    const Context *context;
    int input_count;
    const Symbol *inputs[2];
    bool grouped;
    Distribution distribution;
    int priority; // a field, or DFL_NO_FIELD
    Body body;
};

typedef struct {
    Arena arena; // holds all that the arrays point to
    GPtrArray *contexts, *nodes, *hosts, *sends, *data;
    Names node_names, globals, predeclared;
} Program;

// Holds only what is predeclared.
Program *dfl_program_new(void);
void dfl_program_free(Program *program);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Program, dfl_program_free)

void dfl_append_field(Context *context, const char *name, int bits);

// The first of the send's value, fields and multiplicity that is not a constant, or NULL.
const Expr *dfl_variable_part(const Send *send);

static inline const Node *dfl_node(const Program *program, int number)
{
    return g_ptr_array_index(program->nodes, number);
}

// Saturates, where it would be 2^64.
static inline uint64_t dfl_cell_count(int64_t low, int64_t high)
{
    return high < low ? 0 : MIN((uint64_t)high - (uint64_t)low, UINT64_MAX - 1) + 1;
}

static inline uint64_t dfl_field_limit(const Field *field)
{
    return ((uint64_t)1 << field->bits) - 1;
}
