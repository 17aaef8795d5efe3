#include "nest/generators.h"

#include "nest/algebra.h"
#include "nest/flow.h"
#include "nest/linear.h"

// As in `x *= a; x += c; x &= mask;`
enum { MOST_UPDATES_A_STEP = 3 };

typedef struct {
    Nest *nest;
    Unit *unit;
    Node *loop;
    Variable *state;
    GPtrArray *updates; // Node: its assignments, in the order of the text
    guint period;       // how many of them make a step
    LinearStep step;
} Generator;

Expr *new_sequence(Nest *nest, const char *name, const char *type)
{
    Unit *unit = nest->unit;
    Variable *sequence = nest_variable(nest, unit_format(unit, "%s_sequence", name),
                                       type_named(unit, TYPE_RECORD, type, 0));
    g_ptr_array_add(nest->generators, (char *)name);
    return expr_variable(unit, sequence);
}

bool is_lookup(const Expr *expr, G_GNUC_UNUSED const void *unused)
{
    const Function *callee = expr_callee(expr);
    return callee && g_str_has_prefix(callee->name, "BPAR_") &&
           g_str_has_suffix(callee->name, "_AT");
}

// ---- The step ----

// Returns whether anything else reads the state. If not, it is at most a reduction.
static bool find_updates(Generator *self)
{
    bool is_read = false;
    GPtrArray *nodes = nodes_flatten(self->unit, self->loop->body);
    FOR_EACH (Node, node, nodes)
        if (node->kind == NODE_ASSIGN && is_variable(node->target, self->state))
            g_ptr_array_add(self->updates, node);
        else
            is_read |= node_mentions(node, self->state);
    return is_read;
}

static Expr *update_at(const Generator *self, guint k)
{
    return ((Node *)self->updates->pdata[k])->value;
}

static bool repeats_after(const Generator *self, guint period)
{
    for (guint k = period; k < self->updates->len; k++)
        if (!expr_equal(update_at(self, k), update_at(self, k - period)))
            return false;
    return self->updates->len % period == 0;
}

static bool find_step(Generator *self)
{
    Expr *state = expr_variable(self->unit, self->state), *formula = state;
    for (self->period = 1; self->period <= MIN(self->updates->len, MOST_UPDATES_A_STEP);
         self->period++) {
        formula = expr_replace(self->unit, update_at(self, self->period - 1), state, formula);
        if (repeats_after(self, self->period))
            return find_linear_step(self->unit, formula, self->state,
                                    list_of(self->unit, self->loop), &self->step);
    }
    return false;
}

// ---- Counting ----

static bool is_fixed(const Generator *self, const Expr *expr)
{
    return is_invariant(expr, list_of(self->unit, self->loop)) && !expr_any(expr, may_trap, NULL);
}

static Expr *long_operation(Unit *unit, Operator op, Expr *left, Expr *right)
{
    const Type *type = type_long(unit);
    return simplify_node(unit, expr_binary(unit, type, op, make_cast(unit, type, left),
                                           make_cast(unit, type, right)));
}

static Expr *trips_of(Unit *unit, const Node *loop)
{
    return make_maximum(unit, long_operation(unit, OP_SUBTRACT, loop->end, loop->begin),
                        make_long(unit, 0));
}

static Expr *count_steps(const Generator *self, const GPtrArray *nodes);

static Expr *count_inside(const Generator *self, const Node *node)
{
    Expr *steps = node->body ? count_steps(self, node->body) : NULL;
    if (!steps || node->kind == NODE_SCOPE)
        return steps;
    if (node->kind == NODE_LOOP)
        return is_fixed(self, node->begin) && is_fixed(self, node->end) && !nodes_escape(node->body)
                   ? long_operation(self->unit, OP_MULTIPLY, trips_of(self->unit, node), steps)
                   : NULL;
    Expr *others = node->kind == NODE_IF ? count_steps(self, node->otherwise) : NULL;
    if (!others || expr_equal(steps, others))
        return others;
    return is_fixed(self, node->value) ? make_choice(self->unit, node->value, steps, others) : NULL;
}

// How many steps the nodes take, as a long; or NULL if iterations may differ in that.
static Expr *count_steps(const Generator *self, const GPtrArray *nodes)
{
    Unit *unit = self->unit;
    Expr *steps = make_long(unit, 0);
    guint updates = 0;
    bool may_have_left = false;
    FOR_EACH (Node, node, nodes) {
        GPtrArray *alone = list_of(unit, node);
        if (list_has(self->updates, node) && !may_have_left) {
            updates++;
        } else if (nodes_write(alone, self->state)) {
            Expr *inside =
                may_have_left || updates % self->period ? NULL : count_inside(self, node);
            if (!inside)
                return NULL;
            steps = long_operation(unit, OP_ADD, steps, inside);
        }
        may_have_left |= nodes_escape(alone);
    }
    return updates % self->period
               ? NULL
               : long_operation(unit, OP_ADD, steps, make_long(unit, updates / self->period));
}

// ---- Leaping ----

static Expr *start_of(const Generator *self, const Type *type, Expr *first, Expr *steps)
{
    Unit *unit = self->unit;
    const LinearStep *step = &self->step;
    Expr *arguments[] = {first,
                         steps,
                         step->multiplier,
                         step->increment,
                         make_word(unit, step->modulus),
                         make_word(unit, step->mask)};
    return make_call(unit, unit_format(unit, "%s_from", type->name), type, arguments,
                     step->multiplier ? (int)G_N_ELEMENTS(arguments) : 2);
}

static Node *lookup_of(const Generator *self, Expr *sequence, Expr *position)
{
    Unit *unit = self->unit;
    const LinearStep *step = &self->step;
    Expr *arguments[3 + XORSHIFTS] = {
        sequence, position, make_word(unit, step->multiplier ? step->modulus : step->mask)};
    for (int k = 0; k < XORSHIFTS; k++)
        arguments[3 + k] = expr_integer(unit, type_int(unit), step->shifts[k]);
    Expr *state = make_call(unit, step->multiplier ? "BPAR_CONGRUENT_AT" : "BPAR_XORSHIFT_AT",
                            arguments[2]->type, arguments, step->multiplier ? 3 : 3 + XORSHIFTS);
    return node_assign(unit, self->loop->place, expr_variable(unit, self->state),
                       expr_cast(unit, self->state->type, state));
}

static Node *note_of(const Generator *self, Expr *sequence, Expr *position)
{
    Unit *unit = self->unit;
    Expr *arguments[] = {sequence, make_offset(unit, position, 1),
                         expr_variable(unit, self->state)};
    Node *note = node_new(unit, NODE_CALL, self->loop->place);
    note->value = make_call(unit, "BPAR_XORSHIFT_REACHED", self->state->type, arguments, 3);
    return note;
}

static void require(const Generator *self, const Expr *sequence, Expr *steps)
{
    Unit *unit = self->unit;
    GPtrArray *conditions = self->nest->conditions;
    g_ptr_array_add(conditions, make_comparison(unit, OP_GREATER, steps, make_long(unit, 0)));
    if (!self->step.modulus)
        return;
    Expr *largest = make_word(unit, self->step.largest_seed);
    Expr *first = expr_new(unit, EXPR_MEMBER, largest->type, 1);
    first->operands[0] = (Expr *)sequence;
    first->text = "first";
    g_ptr_array_add(conditions, expr_binary(unit, type_int(unit), OP_LESS_EQUAL, first, largest));
}

static void leap(const Generator *self, Expr *steps)
{
    Unit *unit = self->unit;
    Node *loop = self->loop;
    Expr *sequence = new_sequence(self->nest, self->state->name,
                                  self->step.multiplier ? "bpar_congruent" : "bpar_xorshift");
    Expr *first = expr_cast(unit, type_integer(unit, 8, false), expr_variable(unit, self->state));
    Expr *done = long_operation(unit, OP_SUBTRACT, expr_variable(unit, loop->counter), loop->begin);
    guint at = 0;
    g_ptr_array_find(self->nest->body, loop, &at);
    g_ptr_array_insert(
        self->nest->body, (int)at,
        node_assign(unit, loop->place, sequence, start_of(self, sequence->type, first, steps)));
    g_ptr_array_insert(loop->body, 0, lookup_of(self, sequence, done));
    if (!self->step.multiplier)
        g_ptr_array_add(loop->body, note_of(self, sequence, done));
    nodes_insert_after(self->nest->body, loop, lookup_of(self, sequence, trips_of(unit, loop)));
    require(self, sequence, steps);
}

// The launch sets the sequences up, so only its own work may come before the loop.
static Node *leading_loop(const Nest *nest)
{
    FOR_EACH (Node, node, nest->body)
        if (!is_host_work(node))
            return node->kind == NODE_LOOP && !nodes_escape(node->body) ? node : NULL;
    return NULL;
}

void leap_generators(Nest *nest)
{
    Node *loop = leading_loop(nest);
    GPtrArray *addressed = nodes_addressed(nest->unit, nest->body);
    for (guint k = nest->variables->len; loop && k-- > 0;) {
        Generator self = {nest, nest->unit, loop, nest->variables->pdata[k],
                          .updates = unit_list(nest->unit)};
        bool is_linear = type_is_integer(self.state->type) && !list_has(addressed, self.state) &&
                         loop_carries(loop, self.state) && find_updates(&self) && find_step(&self);
        Expr *steps = is_linear && is_fixed(&self, loop->begin) && is_fixed(&self, loop->end)
                          ? count_steps(&self, loop->body)
                          : NULL;
        if (steps)
            leap(&self, steps);
    }
    if (nest->generators->len)
        remove_dead_code(nest);
}
