// A translation unit as plain trees: what the front end makes of libclang's cursors, and all that
// later passes know of the program. Macros are expanded and every conversion is explicit.
// The unit owns every node, and passes never change a node that they did not make.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

// Runs over a GPtrArray, which may be NULL.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments make a declaration
#define FOR_EACH(Type, item, array)                                                                \
    for (Type *item = NULL, **item##_at = (array) ? (Type **)(array)->pdata : NULL;                \
         item##_at && item##_at < (Type **)(array)->pdata + (array)->len &&                        \
         ((item = *item##_at), true);                                                              \
         item##_at++)
// NOLINTEND(bugprone-macro-parentheses)

typedef struct Type Type;
typedef struct Variable Variable;
typedef struct Function Function;
typedef struct Expr Expr;
typedef struct Stmt Stmt;
typedef struct Source Source;

// Where a construct stands, after macro expansion. Offsets are bytes of the main file.
typedef struct {
    const char *file;
    unsigned line, column;
    bool in_main_file;
    size_t begin, end;
} Place;

typedef enum {
    TYPE_VOID,
    TYPE_BOOL,
    TYPE_SIGNED, // enumerations and plain char count as their underlying type
    TYPE_UNSIGNED,
    TYPE_FLOATING,
    TYPE_COMPLEX,
    TYPE_POINTER,
    TYPE_ARRAY,
    TYPE_RECORD,
    TYPE_FUNCTION,
    TYPE_OTHER // vectors, 128-bit integers and the like
} TypeKind;

typedef struct {
    const char *name;
    const Type *type;
    int64_t offset;
} Member;

// Typedefs are resolved, const and restrict are dropped, and equal types are one node.
struct Type {
    TypeKind kind;
    // For all but pointers, arrays and functions: a spelling that is valid at the end of the file,
    // such as "unsigned long", "struct cell", "Body" or an Alias. NULL if there is none.
    const char *name;
    int64_t size;        // bytes, or -1 if variable or incomplete
    const Type *element; // of a pointer or an array
    int64_t length;      // of an array, or -1 if variable or incomplete
    bool is_volatile;    // or atomic
    bool is_union;
    bool is_text;       // plain char
    bool holds_pointer; // it is one, or has one at any depth
    bool holds_array, holds_const;
    GPtrArray *members; // Member, of a struct that is a few named numbers or such structs; or NULL
    bool holds_data;    // a struct with floating members, or that leads to an array of numbers
    unsigned order;     // of a record: see Function.order
};

typedef enum { STORAGE_LOCAL, STORAGE_PARAMETER, STORAGE_STATIC_LOCAL, STORAGE_GLOBAL } Storage;

// One node for all declarations of a variable. An array parameter has pointer type.
struct Variable {
    const char *name;
    const Type *type;
    Storage storage;
    Place place;
    bool is_external; // has external linkage
    bool is_defined;  // a global whose storage is in this file
    bool is_const;
    bool is_thread_local;
    bool is_register;
    bool has_cleanup; // __attribute__((cleanup))
    // Its address, or that of a part, is taken by & or by an array's decay other than to index it.
    bool address_taken;
    bool is_assigned;  // it, or a part of it, is the direct target of an assignment, ++ or --
    Expr *initializer; // or NULL
    unsigned order;    // of its first complete declaration at file scope: see Function.order
};

typedef enum {
    EXPR_INTEGER,     // value: also characters, enumerators and constant sizeof
    EXPR_FLOATING,    // text: an exact C spelling, with its suffix; also imaginary constants
    EXPR_STRING,      // text: a C spelling, with its quotes; has array type
    EXPR_VARIABLE,    // variable
    EXPR_FUNCTION,    // function
    EXPR_UNARY,       // op operands[0]
    EXPR_BINARY,      // operands[0] op operands[1]
    EXPR_ASSIGN,      // operands[0] op= operands[1], or plain with OP_NONE
    EXPR_INCREMENT,   // ++ (OP_ADD) or -- (OP_SUBTRACT) on operands[0]; is_postfix
    EXPR_CONDITIONAL, // operands[0] ? operands[1] : operands[2]
    EXPR_CAST,        // to another type, an array's decay included; is_implicit
    EXPR_INDEX,       // operands[0][operands[1]], the pointer first; *p is p[0]
    EXPR_MEMBER,      // operands[0].text; p->f is p[0].f; an anonymous member has empty text
    EXPR_ADDRESS,     // &operands[0]
    EXPR_CALL,        // operands[0](operands[1], ...); a direct callee is a bare EXPR_FUNCTION
    EXPR_LIST,        // a braced initializer
    // Anything else, with text naming it for remarks: it may evaluate its operands and run its
    // body. Compound literals, statement expressions, va_arg and variable sizeof are such.
    EXPR_OPAQUE
} ExprKind;

typedef enum {
    OP_NONE,
    OP_ADD,
    OP_SUBTRACT,
    OP_MULTIPLY,
    OP_DIVIDE,
    OP_REMAINDER,
    OP_SHIFT_LEFT,
    OP_SHIFT_RIGHT,
    OP_BIT_AND,
    OP_BIT_OR,
    OP_BIT_XOR,
    OP_LESS,
    OP_LESS_EQUAL,
    OP_GREATER,
    OP_GREATER_EQUAL,
    OP_EQUAL,
    OP_NOT_EQUAL,
    OP_AND,
    OP_OR,
    OP_COMMA,
    OP_NEGATE,
    OP_NOT,
    OP_BIT_NOT,
    OP_REAL,
    OP_IMAGINARY
} Operator;

// Parentheses, unary plus and casts to the same type leave no node. A written cast to a type of
// variable length always does, and its further operands evaluate the lengths.
struct Expr {
    ExprKind kind;
    const Type *type;
    Place place;
    Operator op;
    Expr **operands;
    int operand_count;
    // EXPR_INTEGER: the value, as two's complement if unsigned. EXPR_MEMBER: the offset in bytes.
    int64_t value;
    const char *text;
    const char *member; // EXPR_OPAQUE: if it is `.member = operands[0]` in a list
    Variable *variable;
    Function *function;
    Stmt *body;
    const Type *computation; // EXPR_ASSIGN with an op: the type that the op works in
    bool is_postfix, is_implicit, is_bit_field;
    bool may_leave_row;  // EXPR_INDEX: made from a pointer that may walk on into the next row
    bool is_by_pointer;  // EXPR_INDEX: the source indexed a pointer, and not the row itself
    bool is_transparent; // EXPR_OPAQUE: it touches no memory beyond what its operands and body do
};

typedef enum {
    STMT_EMPTY,
    STMT_EXPR,    // expr
    STMT_DECLARE, // variables, each with its initializer; expr evaluates any variable lengths
    STMT_BLOCK,   // children
    STMT_IF,      // expr, body, otherwise
    STMT_FOR,     // start, expr, step, body; any but body may be NULL
    STMT_WHILE,   // expr, body
    STMT_DO,      // body, expr
    STMT_SWITCH,  // expr, body
    STMT_CASE,    // expr (NULL for default), body
    STMT_LABEL,   // label, body
    STMT_GOTO,    // label
    STMT_BREAK,
    STMT_CONTINUE,
    STMT_RETURN, // expr or NULL
    STMT_OPAQUE  // asm, computed goto, a range of cases and the like: children
} StmtKind;

struct Stmt {
    StmtKind kind;
    Place place; // includes the closing semicolon
    // The statement is exactly a run of the main file's text, so that text may be put around it.
    bool is_editable;
    size_t lead; // if editable: where text goes before it, clear of the pragmas that bind to it
    bool is_jump_target; // a label, a case or a range of cases
    Stmt *parent;
    Expr *expr, *step;
    Stmt *start, *body, *otherwise;
    GPtrArray *children;    // Stmt
    GPtrArray *variables;   // Variable
    GPtrArray *other_names; // char: the typedefs and enumerators that it declares
    const char *label;
};

struct Function {
    const char *name;
    const Type *result;
    Place place;
    GPtrArray *parameters; // Variable; of the definition
    Stmt *body;            // NULL if the unit has none outside system headers
    Expr *lengths;         // evaluates the variable lengths in the parameters' types, or NULL
    unsigned order; // its definition's rank among the user's declarations at file scope, or 0
    unsigned prototype_order; // the same for its first prototype
    bool is_external, is_variadic, address_taken, has_attributes;
    bool is_system;      // a builtin, or first declared in a system header
    bool is_replaceable; // weak, inline or renamed: its name may be linked to another body
};

// A name that bpar has given to a struct or a constant table.
typedef struct {
    const char *name;
    const char *definition; // for the end of the file; it uses only earlier aliases
} Alias;

typedef struct {
    const char *path;
    const char *text; // of the main file
    size_t length;
    GPtrArray *functions; // Function: those that are defined or mentioned
    GPtrArray *globals;   // Variable: likewise
    GPtrArray *aliases;   // Alias
    bool is_c89;          // a for statement may not declare
    bool may_reassociate; // the user's flags allow it for floating sums
    bool verifies;        // each nest is to run twice, and the results are compared
    bool has_hooks;       // a constructor or destructor, which runs without being called
    const char *obstacle; // why no part of the file may be changed, or NULL
    Source *source;       // the main file's tokens and directives
    GHashTable *types;    // by a key that tells them apart
    GPtrArray *memory;
    GPtrArray *lists;
} Unit;

// ---- Memory ----

Unit *unit_new(void);
void unit_free(Unit *unit);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Unit, unit_free)

// Zeroed memory, an empty list and a formatted string, each of which lives as long as the unit.
void *unit_allocate(Unit *unit, size_t bytes);
GPtrArray *unit_list(Unit *unit);
const char *unit_format(Unit *unit, const char *format, ...) G_GNUC_PRINTF(2, 3);

// ---- Types ----

const Type *type_int(Unit *unit);
const Type *type_long(Unit *unit);
const Type *type_double(Unit *unit);
// The standard integer type of that many bytes.
const Type *type_integer(Unit *unit, int64_t size, bool is_signed);
const Type *type_pointer(Unit *unit, const Type *element);
const Type *type_array(Unit *unit, const Type *element, int64_t length);
// The one node for `key`, copied from `model` the first time.
const Type *type_intern(Unit *unit, const char *key, const Type *model);
// The arithmetic type of that spelling.
const Type *type_named(Unit *unit, TypeKind kind, const char *name, int64_t size);
// Whether it is, or points to, an array whose length is not a constant.
bool type_is_variable(const Type *type);
bool type_is_integer(const Type *type);    // _Bool too
bool type_is_arithmetic(const Type *type); // complex too
bool type_is_number(const Type *type);     // arithmetic, but not text

// ---- Expressions ----

// A node with room for its operands, which the caller fills.
Expr *expr_new(Unit *unit, ExprKind kind, const Type *type, int operand_count);
// A copy of one node, with its own array of the same operands.
Expr *expr_copy(Unit *unit, const Expr *expr);
Expr *expr_integer(Unit *unit, const Type *type, int64_t value);
Expr *expr_variable(Unit *unit, Variable *variable);
Expr *expr_binary(Unit *unit, const Type *type, Operator op, Expr *left, Expr *right);
// `operand` itself if it has the type already; otherwise an explicit cast.
Expr *expr_cast(Unit *unit, const Type *type, Expr *operand);
// Whether two trees are the same, apart from their places. Opaque nodes equal only themselves.
bool expr_equal(const Expr *left, const Expr *right);

// Whether it converts an array to a pointer.
bool expr_is_decay(const Expr *expr);
// The operand under any casts, as far as one that makes a number of a pointer.
Expr *without_casts(Expr *expr);
// The function that a call names, or NULL if it is indirect or no call.
Function *expr_callee(const Expr *expr);

// ---- Walks ----

// Visitors return whether to look inside the node. Either may be NULL. Parents come first.
typedef struct {
    bool (*stmt)(Stmt *stmt, void *data);
    bool (*expr)(Expr *expr, void *data);
    void *data;
} Visitor;

void walk_stmt(Stmt *stmt, const Visitor *visitor);
void walk_expr(Expr *expr, const Visitor *visitor);

bool is_loop(const Stmt *stmt);
// The nearest loop around the statement, or NULL.
const Stmt *enclosing_loop(const Stmt *stmt);
