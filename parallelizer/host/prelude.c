#include "host/prelude.h"

#include "host/siblings.h"
#include "ir/print.h"
#include "ir/source.h"

// The trees do not show which function a cleanup attribute names.
static bool may_clean_up(const Program *program, const Function *function)
{
    return program->has_cleanups && function->parameters->len == 1;
}

bool needs_frame(const Program *program, const Facts *facts)
{
    const Function *function = facts->function;
    return facts->is_active &&
           (function->is_external || function->address_taken || may_clean_up(program, function) ||
            facts->aware_calls < facts->callers->len);
}

const char *join_actions(Unit *unit, GPtrArray *actions)
{
    g_autoptr(GString) text = g_string_new("");
    FOR_EACH (char, action, actions)
        g_string_append_printf(text, "%s%s", text->len ? ", " : "", action);
    return unit_format(unit, "%s", text->str);
}

static const char *print_touch(const Program *program, const Touch *touch)
{
    Unit *unit = program->unit;
    const char *mode = touch->writes ? "BPAR_WRITE" : "BPAR_READ";
    const Expr *start = touch->expr;
    int depth = 0;
    for (; start->kind == EXPR_INDEX && start->operands[1] == program->any_subscript; depth++)
        start = start->operands[0];
    const char *expr = print_expr(unit, start);
    if (depth)
        return unit_format(unit, "BPAR_ACQUIRE_ROWS(%s, %d, %s)", expr, depth, mode);
    if (touch->kind == TOUCH_BYTES)
        return unit_format(unit, "BPAR_ACQUIRE_BYTES(%s, %s, %s)", expr,
                           print_expr(unit, touch->bytes), mode);
    return unit_format(unit, "BPAR_ACQUIRE%s(%s, %s)", touch->kind == TOUCH_OBJECT ? "_OBJECT" : "",
                       expr, mode);
}

static Reach reach_of(const Effects *effects)
{
    return effects->forwards_arguments ? REACH_WRITE : effects->everything;
}

static GPtrArray *acquires_of(const Program *program, const Effects *effects)
{
    GPtrArray *actions = unit_list(program->unit);
    Reach reach = reach_of(effects);
    if (reach != REACH_NONE)
        g_ptr_array_add(actions, reach == REACH_WRITE ? "BPAR_ACQUIRE_ALL(BPAR_WRITE)"
                                                      : "BPAR_ACQUIRE_ALL(BPAR_READ)");
    FOR_EACH (Touch, touch, effects->touches)
        if (reach < (touch->writes ? REACH_WRITE : REACH_READ))
            g_ptr_array_add(actions, (void *)print_touch(program, touch));
    if (effects->reads_clock)
        g_ptr_array_add(actions, "bpar_synchronize()");
    if (effects->exits)
        g_ptr_array_add(actions, "bpar_prepare_exit()");
    return actions;
}

static bool find_inner_statement(Expr *expr, void *data)
{
    *(bool *)data |= expr->body != NULL;
    return true;
}

// Whether each call in it runs at most once.
static bool is_straight(Stretch stretch)
{
    bool has_statements = false;
    Visitor visitor = {NULL, find_inner_statement, &has_statements};
    walk_expr(stretch.expr, &visitor);
    for (unsigned i = 0; i < stretch.count; i++) {
        StmtKind kind = stretch.stmts[i]->kind;
        has_statements |= kind != STMT_EXPR && kind != STMT_DECLARE && kind != STMT_RETURN;
        walk_stmt(stretch.stmts[i], &visitor);
    }
    return !has_statements;
}

static bool find_temporary(Expr *expr, void *data)
{
    *(bool *)data |= addressed_temporary(expr) != NULL;
    return true;
}

// Whether the call has a value, and its text can become a macro's argument. That macro makes a
// block, at whose end a compound literal would die.
static bool can_wrap(const Source *source, Expr *call)
{
    const Place *place = &call->place;
    bool has_temporary = false;
    walk_expr(call, &(Visitor){NULL, find_temporary, &has_temporary});
    return place->in_main_file && !has_temporary && call->type->kind != TYPE_VOID &&
           !source_token_at(source, place->begin)->is_macro &&
           !source_token_before(source, place->end)->is_macro &&
           source_directive_index(source, place->begin) ==
               source_directive_index(source, place->end);
}

// Tries to acquire again after each active call, so that the callee need not bring everything home.
static bool interrupt(Program *program, Facts *function, Stretch stretch, Prelude *prelude)
{
    const Effects *effects = effects_of(program, function, stretch, true);
    if (reach_of(effects) != REACH_NONE)
        return false;
    FOR_EACH (Expr, call, effects->active_calls)
        if (!can_wrap(program->unit->source, call))
            return false;
    prelude->again = join_actions(program->unit, acquires_of(program, effects));
    prelude->interrupting = *prelude->again ? effects->active_calls : NULL;
    return true;
}

static bool is_aware(Program *program, Facts *function, Stretch stretch, const Effects *effects,
                     Prelude *prelude)
{
    if (!effects_need_memory(effects) && !effects->trusts_fresh)
        return true;
    if (!is_straight(stretch))
        return false;
    return (effects->active_calls->len == 1 && !effects->needs_more_than_arguments) ||
           interrupt(program, function, stretch, prelude);
}

static bool calls_framed(const Program *program, const Effects *effects)
{
    FOR_EACH (Expr, call, effects->active_calls)
        if (!known_callee(program, call) || needs_frame(program, known_callee(program, call)))
            return true;
    return false;
}

// If a sibling turns out to be foreign, the file's own functions must notice, and so need frames.
static bool mixes_files(const Program *program, const Effects *effects)
{
    unsigned own = 0;
    FOR_EACH (Expr, call, effects->active_calls)
        own += known_callee(program, call) != NULL;
    return 0 < own && own < effects->active_calls->len;
}

static void announce(const Program *program, const Effects *effects, const char *kind,
                     Prelude *prelude)
{
    const char *test = offer_test(program, effects->active_calls);
    const char *action = test ? unit_format(program->unit, "BPAR_CALL_OUT(%s, %s)", kind, test)
                              : unit_format(program->unit, "bpar_caller = %s", kind);
    g_ptr_array_add(prelude->actions, (void *)action);
}

Prelude prelude_of(Program *program, Facts *function, Stretch stretch, Circumstances circumstances)
{
    Unit *unit = program->unit;
    const Effects *effects = effects_of(program, function, stretch, false);
    bool launches = effects->active_calls->len > 0;
    // Exit handlers must find bpar_caller as bpar_prepare_exit left it.
    bool exits_plainly = !launches && !circumstances.is_whole && !effects->allocates;
    bool is_released = effects->is_foreign || circumstances.hides_lifetime ||
                       (effects->exits && !(exits_plainly && watchful_main(program)));
    Prelude prelude = {.actions = circumstances.is_idle || is_released
                                      ? unit_list(unit)
                                      : acquires_of(program, effects)};
    function->changes_caller |= is_released || launches || effects->allocates || effects->exits ||
                                circumstances.is_whole || function->changes.is_foreign;
    if (is_released) {
        g_ptr_array_add(prelude.actions, "bpar_hand_over()");
        return prelude;
    }
    // Its caller may be foreign, and then bpar_caller must go on saying so.
    if (!function->is_active)
        return prelude;
    if (launches && !circumstances.is_whole && !mixes_files(program, effects) &&
        is_aware(program, function, stretch, effects, &prelude)) {
        prelude.aware_calls = effects->active_calls;
        if (effects->allocates || calls_framed(program, effects))
            announce(program, effects, "BPAR_AWARE", &prelude);
    } else if (launches || effects->allocates || circumstances.is_whole) {
        announce(program, effects, "BPAR_SERIAL", &prelude);
    }
    return prelude;
}
