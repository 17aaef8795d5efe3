#include "host/bare.h"

#include "host/excerpts.h"
#include "host/renames.h"
#include "host/sizes.h"
#include "ir/print.h"

#include <bpar/generated.h>

#include <string.h>

// Beyond these, a few tests are a small part of the loop.
enum { MOST_BYTES = 8000, MOST_CALLS = 32, MOST_DEPTH = 6 };

// A walk over a loop and the active functions that it calls.
typedef struct {
    Scope *scope;
    const Stmt *loop;
    GPtrArray *sites;   // Frame, with copies of their callers
    GPtrArray *callees; // Facts, once for each call
    GPtrArray *callers; // Facts: the function that holds each of those calls
    bool is_possible, allocates, exits, may_have_left;
} Survey;

typedef struct {
    Survey *survey;
    Facts *function;
    Frame frame;
    int depth;
    bool is_sure;    // it runs in every iteration
    bool is_counted; // a site around it has all its operations
} Visit;

static bool visit_stmt(Stmt *stmt, void *data);
static bool visit_expr(Expr *expr, void *data);

// ---- What can be copied ----

static Excerpt text_of(const Function *function)
{
    return (Excerpt){function->place.begin, function->body->place.end};
}

static bool can_copy(const Unit *unit, Excerpt excerpt)
{
    return excerpt.end - excerpt.begin <= MOST_BYTES && can_repeat(unit->source, excerpt);
}

static void note_effects(Survey *survey, Facts *function, Stmt *stmt)
{
    const Effects *effects =
        effects_of(survey->scope->program, function, (Stretch){&stmt, 1, NULL}, false);
    survey->is_possible &= !effects->is_foreign;
    survey->exits |= effects->exits;
    survey->allocates |= effects->allocates;
}

// A declaration of the copy goes before the caller, if the definition comes later.
static bool can_declare(const Source *source, const Function *callee, const Function *caller)
{
    const Token *last = source_token_before(source, caller->place.begin);
    return callee->order < caller->order ||
           (callee->prototype_order && callee->prototype_order < caller->order &&
            caller->place.in_main_file &&
            (!last || source_token_is(source, last, ";") || source_token_is(source, last, "}")));
}

// A copy would define the tag again.
static bool defines_its_result(const Source *source, const Function *function)
{
    const Token *token = source_token_at(source, function->place.begin);
    while (token->begin < function->body->place.begin && !source_token_is(source, token, "{"))
        token++;
    return token->begin < function->body->place.begin;
}

static bool can_copy_function(const Unit *unit, const Function *function)
{
    const Source *source = unit->source;
    return !function->has_attributes && find_name(source, function) &&
           can_copy(unit, text_of(function)) && !defines_its_result(source, function) &&
           source_token_is(source, source_token_before(source, function->body->place.end), "}") &&
           !source_defines(source, function->name) && !source_defines(source, "__func__") &&
           !source_defines(source, "__FUNCTION__") &&
           !source_defines(source, "__PRETTY_FUNCTION__");
}

static const Frame *kept(const Visit *visit)
{
    Frame *frame = unit_allocate(visit->survey->scope->program->unit, sizeof *frame);
    *frame = visit->frame;
    return frame;
}

static void visit_callee(const Visit *visit, Expr *call)
{
    Survey *survey = visit->survey;
    const Unit *unit = survey->scope->program->unit;
    Facts *callee = known_callee(survey->scope->program, call);
    survey->is_possible &= callee && visit->depth < MOST_DEPTH &&
                           survey->callees->len < MOST_CALLS &&
                           can_copy_function(unit, callee->function) &&
                           can_declare(unit->source, callee->function, visit->function->function);
    if (!survey->is_possible)
        return;
    g_ptr_array_add(survey->callees, callee);
    g_ptr_array_add(survey->callers, visit->function);
    note_effects(survey, callee, callee->function->body);
    Visit inner = {survey,           callee,         {NULL, kept(visit), call},
                   visit->depth + 1, visit->is_sure, visit->is_counted};
    visit_stmt(callee->function->body, &inner);
}

static bool visit_expr(Expr *expr, void *data)
{
    Visit *visit = data;
    const Program *program = visit->survey->scope->program;
    bool is_active = is_active_call(program, expr);
    visit->is_sure &= expr->kind != EXPR_CONDITIONAL && expr->kind != EXPR_OPAQUE &&
                      expr->op != OP_AND && expr->op != OP_OR;
    if (is_active || g_hash_table_contains(program->renamed, expr))
        visit->survey->is_possible &= is_spelled_out(program->unit->source, expr);
    if (is_active)
        visit_callee(visit, expr);
    return visit->survey->is_possible;
}

static void visit_site(Visit *visit, const Site *site)
{
    Survey *survey = visit->survey;
    if (visit->is_sure && !survey->may_have_left)
        note_tested_structs(survey->scope, &visit->frame);
    if (!visit->is_counted)
        g_ptr_array_add(survey->sites, (void *)kept(visit));
    visit->is_counted |= site->operations && site->operations->kind != EXPR_INTEGER;
}

static bool visit_stmt(Stmt *stmt, void *data)
{
    const Visit *outer = data;
    if (stmt == outer->frame.stmt)
        return true;
    Survey *survey = outer->survey;
    Visit visit = *outer;
    visit.frame.stmt = stmt;
    survey->is_possible &= stmt->kind != STMT_OPAQUE && (stmt->kind != STMT_LABEL || visit.depth);
    FOR_EACH (Variable, variable, stmt->variables)
        survey->is_possible &=
            is_automatic(variable) ||
            (variable->is_const && !may_be_pointed_at(survey->scope->program, variable));
    const Site *site = g_hash_table_lookup(survey->scope->program->sites, stmt);
    if (site)
        visit_site(&visit, site);
    visit.is_sure &= !stmt->body;
    if (survey->is_possible)
        walk_stmt(stmt, &(Visitor){visit_stmt, visit_expr, &visit});
    bool ends_function = stmt->kind == STMT_RETURN && visit.depth && !stmt->parent->parent;
    survey->may_have_left |= stmt->kind >= STMT_GOTO && !ends_function;
    return false;
}

static bool find_statement(Expr *expr, void *data)
{
    *(bool *)data |= expr->body != NULL;
    return true;
}

static void survey_loop(Survey *survey, Facts *function, Stmt *loop)
{
    bool has_statements = false;
    Visit visit = {survey, function, .frame.stmt = loop};
    Expr *header[] = {loop->expr, loop->step};
    note_effects(survey, function, loop);
    note_tested_structs(survey->scope, &visit.frame);
    for (size_t i = 0; i < G_N_ELEMENTS(header); i++) {
        walk_expr(header[i], &(Visitor){NULL, find_statement, &has_statements});
        walk_expr(header[i], &(Visitor){visit_stmt, visit_expr, &visit});
    }
    survey->is_possible &= !has_statements;
    visit.is_sure = !survey->scope->changes.may_stop;
    visit_stmt(loop->body, &visit);
    survey->is_possible &=
        !survey->exits || (!survey->allocates && watchful_main(survey->scope->program));
}

// ---- Text ----

typedef struct {
    const Program *program;
    Edits edits;
    bool names_function;
    const char *name;
} Renaming;

static const char *bare_name(Unit *unit, const Function *function)
{
    return unit_format(unit, "bpar_bare_%s", function->name);
}

static bool rename_call(Expr *expr, void *data)
{
    Renaming *renaming = data;
    const Program *program = renaming->program;
    const char *name = is_active_call(program, expr) ? bare_name(program->unit, expr_callee(expr))
                       : g_hash_table_contains(program->renamed, expr) ? runtime_name(program, expr)
                                                                       : NULL;
    if (name)
        edits_replace(&renaming->edits, expr->operands[0]->place.begin,
                      expr->operands[0]->place.end, name);
    renaming->names_function |=
        expr->kind == EXPR_STRING && renaming->name && strstr(expr->text, renaming->name);
    return true;
}

// NULL if the sizes are not known, or if a nest is sure to be launched.
static const char *test_of(const Survey *survey)
{
    const Program *program = survey->scope->program;
    Unit *unit = program->unit;
    const char *test = "";
    FOR_EACH (Frame, frame, survey->sites) {
        const Site *site = g_hash_table_lookup(program->sites, frame->stmt);
        Bound most = most_operations(survey->scope, survey->loop, frame, site->operations);
        if (!most.text || (most.is_constant && most.value >= BPAR_LEAST_OPERATIONS))
            return NULL;
        const char *own = unit_format(
            unit, most.is_grouped ? " && BPAR_IS_BRIEF%s" : " && BPAR_IS_BRIEF(%s)", most.text);
        if (!most.is_constant && !strstr(test, own))
            test = unit_format(unit, "%s%s", test, own);
    }
    return unit_format(unit, "BPAR_IS_IDLE%s", test);
}

// What precedes any stretch of serial code that does the same.
static const char *prelude_text(const Survey *survey)
{
    return survey->allocates ? " bpar_caller = BPAR_SERIAL;"
           : survey->exits   ? " bpar_prepare_exit();"
                             : "";
}

// The header is the condition and the step.
static const char *loop_text(const Survey *survey, const char *test, const Excerpt header[2],
                             size_t model)
{
    const Stmt *loop = survey->loop, *body = loop->body;
    Unit *unit = survey->scope->program->unit;
    Renaming renaming = {survey->scope->program, edits_new(unit), false, NULL};
    Edits *edits = &renaming.edits;
    walk_stmt((Stmt *)loop, &(Visitor){NULL, rename_call, &renaming});
    const char *indent = edits_indent(edits, model);
    const char *again = loop->expr
                            ? unit_format(unit, "BPAR_GOES_ON((%s))",
                                          edits_excerpt(edits, header[0].begin, header[0].end))
                            : "1";
    if (loop->step)
        again = unit_format(unit, "%s, %s", edits_excerpt(edits, header[1].begin, header[1].end),
                            again);
    const char *opening = unit_format(unit,
                                      "if (%s) { /* the rest of the loop, as it was written */\n"
                                      "%s    BPAR_BEGIN_COPY%s do\n",
                                      test, indent, prelude_text(survey));
    const char *copy = unit_format(unit, "%s%s    %s\n", edits_mark(edits, body->lead), indent,
                                   edits_excerpt(edits, body->lead, body->place.end));
    return unit_format(unit, "%s%s%s%s    while (%s); BPAR_END_COPY\n%s    break;\n%s}", opening,
                       copy, edits_mark(edits, header[0].begin), indent, again, indent, indent);
}

static void want_functions(const Survey *survey)
{
    for (unsigned i = 0; i < survey->callees->len; i++) {
        Facts *callee = survey->callees->pdata[i];
        const Function *caller = ((Facts *)survey->callers->pdata[i])->function;
        if (!callee->first_bare_caller || caller->order < callee->first_bare_caller->order)
            callee->first_bare_caller = caller;
    }
}

const char *bare_loop(Program *program, Facts *function, Stmt *loop, size_t model)
{
    Unit *unit = program->unit;
    Excerpt condition, step;
    if (!can_copy(unit, (Excerpt){loop->body->lead, loop->body->place.end}) ||
        !find_header(unit->source, loop, &condition, &step))
        return NULL;
    g_autoptr(GPtrArray) valid = g_ptr_array_new();
    Scope scope = {program, function, .changes = changes_new(program), .must_last = true,
                   .valid = valid};
    changes_add_expr(&scope.changes, loop->expr);
    changes_add_expr(&scope.changes, loop->step);
    changes_add_stmt(&scope.changes, loop->body);
    Survey survey = {
        &scope, loop, unit_list(unit), unit_list(unit), unit_list(unit), .is_possible = true};
    survey_loop(&survey, function, loop);
    const char *test = survey.is_possible ? test_of(&survey) : NULL;
    const char *text = test ? loop_text(&survey, test, (Excerpt[]){condition, step}, model) : NULL;
    if (text)
        want_functions(&survey);
    changes_clear(&scope.changes);
    return text;
}

static const char *function_text(const Program *program, const Function *function)
{
    Unit *unit = program->unit;
    Renaming renaming = {program, edits_new(unit), false, function->name};
    const Token *name = find_name(unit->source, function);
    edits_replace(&renaming.edits, name->begin, name->end, bare_name(unit, function));
    walk_stmt(function->body, &(Visitor){NULL, rename_call, &renaming});
    Excerpt whole = text_of(function);
    const char *text = unit_format(unit, "%s%s", edits_mark(&renaming.edits, whole.begin),
                                   edits_excerpt(&renaming.edits, whole.begin, whole.end));
    static const char *const names[] = {"__func__", "__FUNCTION__", "__PRETTY_FUNCTION__"};
    for (size_t i = 0; i < G_N_ELEMENTS(names) && renaming.names_function; i++)
        text = unit_format(unit, "#define %s \"%s\"\n%s\n#undef %s", names[i], function->name, text,
                           names[i]);
    return text;
}

void add_bare_functions(Program *program, Edits *edits)
{
    Unit *unit = program->unit;
    FOR_EACH (Function, function, unit->functions) {
        const Facts *facts = facts_of(program, function);
        const Function *caller = facts ? facts->first_bare_caller : NULL;
        if (!caller)
            continue;
        const char *declaration = unit_format(unit, "static __typeof__(%s) %s;", function->name,
                                              bare_name(unit, function));
        bool is_early = caller->order < function->order;
        if (is_early)
            edits_add_line(edits, caller->place.begin, 0, declaration);
        edits_add_line(edits, function->body->place.end, 0,
                       unit_format(unit, "BPAR_BEGIN_COPY %s\n%s\nBPAR_END_COPY",
                                   is_early ? "" : declaration, function_text(program, function)));
    }
}
