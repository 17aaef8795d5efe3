// Every value gets a temporary of its own, which fixes the order of checks. The C compiler removes
// the copies, and the checks that cannot fail.
#include "code/emit.h"

#include "base/embedded.h"

#include <inttypes.h>
#include <string.h>

typedef struct {
    const Program *program;
    GString *text;
    GArray *checks;
    bool counts;
    const Context *context; // of the node being written; NULL for the host
    int temporaries;
} Emitter;

static void line(Emitter *emitter, const char *format, ...) G_GNUC_PRINTF(2, 3);

static void line(Emitter *emitter, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(emitter->text, format, arguments);
    va_end(arguments);
    g_string_append_c(emitter->text, '\n');
}

static const char *c_type(Type type)
{
    return type == TYPE_REAL ? "double" : "int64_t";
}

static const char *member(Type type)
{
    return type == TYPE_REAL ? "real" : "integer";
}

static int new_check(Emitter *emitter, const Expr *expr, const Field *field)
{
    g_array_append_vals(emitter->checks, &(Check){expr, field}, 1);
    return (int)emitter->checks->len - 1;
}

// ---- Expressions ----

static int value_of(Emitter *emitter, const Expr *expr);

// A real goes by its bits, which serves for infinities too, and in any locale.
static void assign_constant(Emitter *emitter, int result, const Expr *expr)
{
    uint64_t bits = expr->value.integer;
    if (expr->type == TYPE_REAL)
        memcpy(&bits, &expr->value.real, sizeof bits);
    line(emitter, "t%d = (BuranValue){.integer = (int64_t)%#" PRIx64 "U}.%s;", result, bits,
         member(expr->type));
}

static void assign_name(Emitter *emitter, int result, const Symbol *symbol)
{
    if (symbol->kind == SYMBOL_VARIABLE) {
        line(emitter, "t%d = v%d;", result, symbol->number);
        return;
    }
    const Field *field = &emitter->context->fields[symbol->number];
    line(emitter, "t%d = (uint%d_t)(key >> %d);", result, field->bits, field->shift);
}

static void assign_operation(Emitter *emitter, int result, const Expr *expr)
{
    const Operation *operation = expr->operation;
    int a = value_of(emitter, expr->operands[0]);
    bool is_and = strcmp(operation->name, "and") == 0, is_or = strcmp(operation->name, "or") == 0;
    bool is_lazy = operation->operand == TYPE_BOOLEAN && (is_and || is_or);
    if (is_lazy)
        line(emitter, "if ((t%d = t%d) == %d) {", result, a, is_and);
    int b = expr->operands[1] ? value_of(emitter, expr->operands[1]) : a;
    if (emitter->counts)
        line(emitter, "port->operations++;");
    if (operation->fault)
        line(emitter, "if (!%s(t%d, t%d, &t%d)) port->fail(port, %d, 0);", operation->c_name, a, b,
             result, new_check(emitter, expr, NULL));
    else
        line(emitter, "%s(t%d, t%d, &t%d);", operation->c_name, a, b, result);
    if (is_lazy)
        line(emitter, "}");
}

static int value_or_one(Emitter *emitter, const Expr *expr)
{
    return value_of(emitter, expr ? expr : &(Expr){.kind = EXPR_CONSTANT, .value.integer = 1});
}

static void assign_data(Emitter *emitter, int result, const Expr *expr)
{
    int first = value_or_one(emitter, expr->operands[0]);
    int second = value_or_one(emitter, expr->operands[1]);
    line(emitter, "t%d = port->read(port, %d, t%d, t%d).%s;", result,
         new_check(emitter, expr, NULL), first, second, member(expr->type));
}

// Returns the temporary that holds its offset in the array.
static int cell_offset(Emitter *emitter, const Expr *cell)
{
    int index = value_of(emitter, cell->operands[0]), array = cell->symbol->number;
    line(emitter, "if (t%d < low%d || t%d > high%d) port->fail(port, %d, t%d);\nt%d -= low%d;",
         index, array, index, array, new_check(emitter, cell, NULL), index, index, array);
    return index;
}

// Returns the number of the temporary that holds the value.
static int value_of(Emitter *emitter, const Expr *expr)
{
    int result = emitter->temporaries++;
    line(emitter, "%s t%d;", c_type(expr->type), result);
    if (expr->kind == EXPR_CONSTANT)
        assign_constant(emitter, result, expr);
    else if (expr->kind == EXPR_NAME)
        assign_name(emitter, result, expr->symbol);
    else if (expr->kind == EXPR_OPERATION)
        assign_operation(emitter, result, expr);
    else if (expr->kind == EXPR_CELL)
        line(emitter, "t%d = v%d[t%d];", result, expr->symbol->number, cell_offset(emitter, expr));
    else
        assign_data(emitter, result, expr);
    return result;
}

// ---- Sends ----

static bool stays_in_place(const Emitter *emitter, const Expr *expr, const Field *to)
{
    if (expr->kind != EXPR_NAME || expr->symbol->kind != SYMBOL_FIELD)
        return false;
    const Field *from = &emitter->context->fields[expr->symbol->number];
    return from->shift == to->shift && from->bits == to->bits;
}

// Fields that keep their place are copied together, under one mask.
static void build_key(Emitter *emitter, const Send *send)
{
    bool keeps_all = send->sender && send->field_count == DFL_NO_FIELD;
    line(emitter, "BuranKey kept = %s, sent = 0;", keeps_all ? "~(BuranKey)0" : "0");
    for (int i = 0; i < send->field_count; i++) {
        const Field *field = &send->context->fields[i];
        uint64_t limit = dfl_field_limit(field);
        if (stays_in_place(emitter, send->fields[i], field)) {
            line(emitter, "kept |= (BuranKey)%#" PRIx64 " << %d;", limit, field->shift);
            continue;
        }
        int value = value_of(emitter, send->fields[i]);
        line(emitter, "if ((uint64_t)t%d > %#" PRIx64 ") port->fail(port, %d, t%d);", value, limit,
             new_check(emitter, send->fields[i], field), value);
        line(emitter, "sent |= (BuranKey)(uint64_t)t%d << %d;", value, field->shift);
    }
    if (send->sender)
        line(emitter, "sent |= key & kept;");
}

static void combine(Emitter *emitter, const Send *send)
{
    int node = send->node->number;
    line(emitter,
         "if (!buran_combine(&port->partials[%d], &guess%d, sent, value, %d)) {\n"
         "port->send(port, %d, sent, value, 1);\n"
         "guess%d = port->partials[%d].row;\n}",
         node, node, send->value->type == TYPE_REAL, send->number, node, node);
}

static void emit_send(Emitter *emitter, const Send *send)
{
    Type type = send->value->type;
    int value = value_of(emitter, send->value);
    line(emitter, "BuranValue value = {.%s = t%d};", member(type), value);
    build_key(emitter, send);
    int count = value_or_one(emitter, send->multiplicity);
    if (send->infinite)
        line(emitter, "t%d = INT64_MAX;", count);
    if (buran_combines(send))
        combine(emitter, send);
    else
        line(emitter, "port->send(port, %d, sent, value, t%d);", send->number, count);
}

// ---- Statements ----

static void statements(Emitter *emitter, const Stmt *first);

static void emit_assignment(Emitter *emitter, const Stmt *stmt)
{
    int variable = stmt->target->symbol->number, value = value_of(emitter, stmt->value);
    if (stmt->target->kind == EXPR_CELL)
        line(emitter, "v%d[t%d] = t%d;", variable, cell_offset(emitter, stmt->target), value);
    else
        line(emitter, "v%d = t%d;", variable, value);
}

static void emit_if(Emitter *emitter, const Stmt *stmt)
{
    line(emitter, "if (t%d) {", value_of(emitter, stmt->value));
    statements(emitter, stmt->body);
    line(emitter, "} else {");
    statements(emitter, stmt->otherwise);
    line(emitter, "}");
}

// The count is kept apart from the variable, and never steps past the bound, where it might wrap.
static void emit_for(Emitter *emitter, const Stmt *stmt)
{
    int counter = value_of(emitter, stmt->value), last = value_of(emitter, stmt->last);
    line(emitter, "if (t%d %s t%d) for (;; t%d%s) {", counter, stmt->downwards ? ">=" : "<=", last,
         counter, stmt->downwards ? "--" : "++");
    line(emitter, "v%d = t%d;", stmt->target->symbol->number, counter);
    statements(emitter, stmt->body);
    line(emitter, "if (t%d == t%d) break;\n}", counter, last);
}

static void emit_loop(Emitter *emitter, const Stmt *stmt)
{
    line(emitter, "for (;;) {");
    if (stmt->kind == STMT_WHILE)
        line(emitter, "if (!t%d) break;", value_of(emitter, stmt->value));
    statements(emitter, stmt->body);
    if (stmt->kind == STMT_REPEAT)
        line(emitter, "if (t%d) break;", value_of(emitter, stmt->value));
    line(emitter, "}");
}

static void statement(Emitter *emitter, const Stmt *stmt)
{
    switch (stmt->kind) {
    case STMT_ASSIGN:
        emit_assignment(emitter, stmt);
        break;
    case STMT_IF:
        emit_if(emitter, stmt);
        break;
    case STMT_FOR:
        emit_for(emitter, stmt);
        break;
    case STMT_WHILE:
    case STMT_REPEAT:
        emit_loop(emitter, stmt);
        break;
    case STMT_BLOCK:
        statements(emitter, stmt->body);
        break;
    case STMT_SEND:
        emit_send(emitter, stmt->send);
        break;
    }
}

static bool is_literal_send(const Stmt *stmt)
{
    return stmt && stmt->kind == STMT_SEND && !stmt->send->sender && !dfl_variable_part(stmt->send);
}

// A host section may list thousands of tokens, over which the C compiler would take minutes.
// Returns the last statement of the run.
static const Stmt *literal_sends(Emitter *emitter, const Stmt *first)
{
    const Stmt *last = first;
    while (is_literal_send(last->next))
        last = last->next;
    line(emitter, "port->send_literals(port, %d, %d);", first->send->number, last->send->number);
    return last;
}

static void statements(Emitter *emitter, const Stmt *first)
{
    for (const Stmt *stmt = first; stmt; stmt = stmt->next) {
        line(emitter, "{");
        if (is_literal_send(stmt))
            stmt = literal_sends(emitter, stmt);
        else
            statement(emitter, stmt);
        line(emitter, "}");
    }
}

// ---- Bodies ----

static void declare_array(Emitter *emitter, const Symbol *array, bool on_stack)
{
    Expr *const *bounds = array->bounds;
    int low = value_of(emitter, bounds[0]), high = value_of(emitter, bounds[1]);
    int number = array->number;
    line(emitter, "const int64_t low%d = t%d, high%d = t%d;", number, low, number, high);
    if (on_stack)
        line(emitter, "%s v%d[%" PRIu64 "] = {0};", c_type(array->type), number,
             MAX(1, dfl_cell_count(bounds[0]->value.integer, bounds[1]->value.integer)));
    else
        line(emitter, "%s *v%d = port->allocate(port, %d, t%d, t%d);", c_type(array->type), number,
             new_check(emitter, bounds[1], NULL), low, high);
}

static void declare_variables(Emitter *emitter, const Body *body)
{
    for (const Symbol *variable = body->variables; variable; variable = variable->next)
        if (variable->kind == SYMBOL_ARRAY)
            declare_array(emitter, variable, emitter->context != NULL);
        else
            line(emitter, "%s v%d = 0;", c_type(variable->type), variable->number);
}

// One for each node that this one sends addends to.
static void declare_guesses(Emitter *emitter, const Node *node)
{
    g_autoptr(GHashTable) declared = g_hash_table_new(NULL, NULL);
    for (int i = 0; i < node->body.send_count; i++) {
        const Send *send = g_ptr_array_index(emitter->program->sends, node->body.first_send + i);
        if (buran_combines(send) && g_hash_table_add(declared, send->node))
            line(emitter, "BuranPartial *guess%d = port->partials[%d].row;", send->node->number,
                 send->node->number);
    }
}

// The loop is copied for each input, so that it has no test of which value is whose.
static void emit_node(Emitter *emitter, const Node *node)
{
    emitter->context = node->context;
    line(emitter,
         "static inline __attribute__((always_inline)) void packets%d(BuranPort *port,\n"
         "    const BuranDatum token, int input, const BuranDatum *partner, long count) {",
         node->number);
    declare_guesses(emitter, node);
    line(emitter, "for (const BuranDatum *end = partner + count; partner < end; partner++) {\n"
                  "const BuranKey key = token.key | partner->key;");
    declare_variables(emitter, &node->body);
    for (int i = 0; i < node->input_count; i++)
        line(emitter, "v%d = (input == %d ? token.value : partner->value).%s;", i, i,
             member(node->inputs[i]->type));
    statements(emitter, node->body.statements);
    line(emitter,
         "}\n}\nstatic void node%d(BuranPort *port, const BuranDatum *token, int input,\n"
         "    const BuranDatum *partners, long count) {",
         node->number);
    if (node->input_count == 2)
        line(emitter, "if (input) packets%d(port, *token, 1, partners, count); else", node->number);
    line(emitter, "packets%d(port, *token, 0, partners, %s);\n}", node->number,
         node->input_count == 2 ? "count" : "1");
}

static void emit_hosts(Emitter *emitter, const GPtrArray *hosts)
{
    emitter->counts = false;
    emitter->context = NULL;
    line(emitter, "void buran_host(BuranPort *port) {");
    for (guint i = 0; i < hosts->len; i++) {
        const Body *body = g_ptr_array_index(hosts, i);
        line(emitter, "{");
        declare_variables(emitter, body);
        statements(emitter, body->statements);
        line(emitter, "}");
    }
    line(emitter, "}");
}

char *buran_emit(const Program *program, bool counts, GArray *checks)
{
    Emitter emitter = {program, g_string_new(NULL), checks, .counts = counts};
    line(&emitter, "%s%s", buran_abi_text, buran_arithmetic_text);
    for (int i = 0; i < (int)program->nodes->len; i++)
        emit_node(&emitter, dfl_node(program, i));
    line(&emitter, "BuranNodeCode *const buran_nodes[] = {");
    for (guint i = 0; i < program->nodes->len; i++)
        line(&emitter, "node%u,", i);
    line(&emitter, "0};\n");
    emit_hosts(&emitter, program->hosts);
    return g_string_free(emitter.text, false);
}
