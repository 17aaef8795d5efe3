// A nest in normal form, which is all that analysis, scheduling and emission see. Calls are
// inlined, expressions have no side effects, and every counted loop rises in steps of one.
// Expressions are shared and never changed; nodes belong to one tree.
#pragma once

#include "ir/ir.h"

typedef enum {
    NODE_ASSIGN,  // target = value
    NODE_DECLARE, // target starts a new life, unset; value lists its variable lengths, if any
    NODE_IF,      // if (value) body else otherwise
    NODE_LOOP,    // body, for begin <= counter < end
    NODE_REPEAT,  // body, until an exit leaves it
    NODE_SCOPE,   // body, which an exit with the same label leaves
    NODE_EXIT,
    NODE_CALL // value, for its effect; target, if not NULL, gets its result
} NodeKind;

// How a loop is written out.
typedef enum {
    LOOP_PLAIN,
    LOOP_VECTOR,      // innermost, and its iterations touch independent memory
    LOOP_ALTERNATE,   // the same, but its body is one `if` that holds in every other iteration
    LOOP_LANES,       // a strip of `width` iterations runs its body in lockstep, as vectors
    LOOP_INTERLEAVED, // a few iterations run in lockstep, to hide each other's latency
    LOOP_WAVEFRONT,   // the same, with each `skew` iterations of the inner loop behind the last
    LOOP_JAMMED,      // a few iterations share each pass of the vector loop that is its body
    LOOP_LOCKSTEP,    // inside lanes: the strip goes through it together
    LOOP_PREFIX,      // likewise, but only as far as the strip's first iteration goes
    LOOP_RAGGED,      // likewise, over the range that all of its iterations have
    LOOP_PACKED, // likewise, reading copies made before the loop around it, with lanes side by side
    LOOP_BOUNDARY,   // a few iterations, peeled off
    LOOP_PREFETCHED, // one row of a compressed matrix, too short for the hardware to look ahead
    LOOP_UNROLLED,
    LOOP_PRODUCT // the outermost of three that make a matrix product
} LoopStyle;

// Where a declared array lives. Outside the stack, the value is its size in bytes.
typedef enum { ROOM_AUTOMATIC, ROOM_ALLOCATED, ROOM_ZEROED } Room;

enum { NO_AXIS = -1 };

// A function that calls itself, or that qsort calls. Its body is that of a repeat, which ends
// a scope and leaves it at last; its parameters are assigned before that. So whatever holds for a
// loop of any length holds for the calls. All of its variables but the locals are shared with the
// code around it.
typedef struct {
    const char *name;
    Variable *result;      // or NULL
    GPtrArray *parameters; // Variable: those that differ from call to call
    GPtrArray *references; // Variable: those of them that are passed by address
    GPtrArray *locals;     // Variable: each call has its own
    GPtrArray *lowered;    // Node: its body as first lowered, or NULL until it has been
    Function *callback;    // if only qsort calls it: what that call names
    bool writes_references;
    bool branches; // a call may make several more
} Routine;

typedef struct Node {
    NodeKind kind;
    Place place;
    Expr *target, *value;
    GPtrArray *body, *otherwise; // Node
    int label;
    Room room;
    bool is_on_host;        // a call that the launch makes
    const Routine *routine; // that a repeat is, or that a call runs again

    Variable *counter;
    Expr *begin, *end;
    Expr *premise; // if not NULL, the loop matches the source only where this holds
    Stmt *source;
    int axis; // of the kernel, whose block bounds the loop
    LoopStyle style;
    int width, skew;
    // If not 0, lanes run only this many nodes of the body together, and the rest in order. It is
    // counted from the front, since a kernel's results add nodes to the rest.
    guint free_start;
    Expr
        *total; // of a loop in lockstep: an element that it accumulates in and that nothing aliases
    Expr *anchor;    // of a vector loop: an element that it stores, whose vectors should be aligned
    GPtrArray *rows; // Expr, of a vector loop: row pointers to read before it; or NULL
    bool is_repeatable; // and whether its iterations may run twice
    int stride;         // kernels may step by more than one; 0 means 1
    bool is_piece;      // of a loop whose range was split
} Node;

// A value that the nest takes from, or leaves in, the program around it.
typedef struct {
    Variable *variable;
    Expr *origin;       // in terms of the program's variables and of earlier captures
    bool is_output;     // written by the nest, and perhaps read after it
    bool is_spare;      // an array that the runtime provides, and the program does not have
    GPtrArray *lengths; // Expr: of the arrays that a pointer leads to, outermost first
} Capture;

// The blocks (Stmt) that each get their own copy of a variable of the program.
typedef struct {
    Variable *variable;
    GPtrArray *blocks;
} Home;

// Why a statement stays serial.
typedef struct {
    Place place;
    const char *cause;  // NULL while there is none
    const char *advice; // or NULL
} Obstacle;

// The calls of one of the C library's generators.
typedef struct Draws Draws;

typedef struct {
    Unit *unit;
    Function *function;
    Stmt *stmt;
    // The prologue and the epilogue assign only variables, and run on the host.
    GPtrArray *prologue, *body, *epilogue; // Node
    GPtrArray *captures;                   // Capture
    GPtrArray *variables;                  // Variable: all that the nest has made
    GPtrArray *names;                      // char: those in use, once the nest is complete
    GPtrArray *conditions;                 // Expr: what must hold after the prologue
    GPtrArray *draws;                      // Draws
    GPtrArray *generators;                 // char: the names of those that blocks leap ahead in
    // Stmt: loops and failures whose premises the launch cannot check, so that they must have none.
    const GPtrArray *uncounted;
    const GPtrArray *homes; // Home
    bool is_block;          // it is only to be analysed: see nest_of_block
    Variable *lasting;      // a static variable that is its obstacle, or NULL
    Stmt *restless;         // a loop that is its obstacle, since it may change its own bound
    int labels;
    bool calls_library; // a function that may set errno
    Obstacle obstacle;
} Nest;

// Records the first obstacle. Returns false, for the caller to pass on.
bool nest_refuse(Nest *nest, Place place, const char *advice, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
// Once the nest is complete, the name is changed as needed to be unique.
Variable *nest_variable(Nest *nest, const char *name, const Type *type);
const char *nest_unique_name(Nest *nest, const char *name);
bool nest_owns(const Nest *nest, const Variable *variable);
// Whether each call of a routine has its own. Variables made to replace it would be shared.
bool is_routine_local(const Nest *nest, const Variable *variable);
Capture *nest_capture_of(const Nest *nest, const Variable *variable);

// ---- Nodes ----

Node *node_new(Unit *unit, NodeKind kind, Place place);
Node *node_assign(Unit *unit, Place place, Expr *target, Expr *value);
// A deep copy.
Node *node_copy(Unit *unit, const Node *node);
GPtrArray *nodes_copy(Unit *unit, const GPtrArray *nodes);
// A copy of the node's header around another body.
Node *node_with_body(Unit *unit, const Node *node, GPtrArray *body);

// Puts the addition right after the node, which is one of the nodes at any depth.
void nodes_insert_after(GPtrArray *nodes, const Node *node, Node *addition);

// Every node at any depth, parents first.
GPtrArray *nodes_flatten(Unit *unit, const GPtrArray *nodes);
// Whether the test holds for a node at any depth.
bool nodes_any(const GPtrArray *nodes, bool (*test)(const Node *node, const void *data),
               const void *data);
// Tests for it: whether the node is a loop, a repeat or a scope; is a routine; is a loop with
// that counter; or is that other node.
bool is_compound(const Node *node, const void *unused);
bool is_routine(const Node *node, const void *unused);
bool counts_with(const Node *node, const void *variable);
bool is_same_node(const Node *node, const void *other);
// Another: whether it is a copy of that node, and so shares its expressions.
bool is_copy_of(const Node *node, const void *original);
// Whether a loop at any depth has the style.
bool nodes_have_style(const GPtrArray *nodes, LoopStyle style);
// The loop that is all of this one's body, or NULL.
Node *node_inner_loop(const Node *loop);
// Whether an exit inside the nodes leaves them.
bool nodes_escape(const GPtrArray *nodes);
// Whether there is a loop or a repeat at any depth, apart from those short enough to unroll.
bool nodes_have_loop(const GPtrArray *nodes);
bool is_short_loop(const Node *node);
// Whether it has a constant number of iterations, too few to fill a strip of vectors.
bool is_narrow_loop(const Node *loop);
// The constant number of iterations, or -1.
int64_t loop_trip_count(const Node *loop);

// ---- Lists ----

GPtrArray *list_of(Unit *unit, void *item);
bool list_has(const GPtrArray *list, const void *item);
void list_add_once(GPtrArray *list, void *item);
void list_append(GPtrArray *list, const GPtrArray *items);
// Makes the list hold just what the other does.
void list_replace(GPtrArray *list, const GPtrArray *with);
