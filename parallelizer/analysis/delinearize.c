#include "analysis/delinearize.h"

#include "nest/algebra.h"

// Smaller constant factors, as in a[3 * i + c], are strides within a row.
enum { SHORTEST_CONSTANT_ROW = 8, MOST_TERMS = 64, SAMPLE_LENGTH = 1 << 10 };

// coefficient * factors * varying
typedef struct {
    int64_t coefficient;
    GPtrArray *factors; // Expr: parameters
    Expr *varying;      // or NULL
} Term;

typedef struct {
    const Analysis *analysis;
    Unit *unit;
    GPtrArray *terms;
    bool is_narrow;
} Expansion;

static Term *term_copy(Unit *unit, const Term *term)
{
    Term *copy = unit_allocate(unit, sizeof *copy);
    *copy = (Term){term->coefficient, unit_list(unit), term->varying};
    list_append(copy->factors, term->factors);
    return copy;
}

static bool is_product(const Expr *expr)
{
    return expr->kind == EXPR_BINARY && expr->op == OP_MULTIPLY;
}

static bool is_small_constant(const Expr *expr, const Term *term)
{
    return expr->kind == EXPR_INTEGER && expr->value > -INT32_MAX && expr->value < INT32_MAX &&
           ABS(term->coefficient) < INT32_MAX;
}

static bool wraps(const Expr *expr, G_GNUC_UNUSED const void *data)
{
    bool is_operation =
        expr->kind == EXPR_BINARY || expr->kind == EXPR_UNARY || expr->kind == EXPR_CAST;
    return is_operation && type_is_integer(expr->type) && expr->type->size < 8 &&
           (expr->type->kind == TYPE_UNSIGNED ||
            (expr->kind == EXPR_CAST && !type_contains(expr->type, expr->operands[0]->type)));
}

// Whether the cast commutes with the sum around it, as far as the sum's own width can tell.
static bool is_transparent(const Expr *expr)
{
    if (expr->kind != EXPR_CAST || !type_is_integer(expr->operands[0]->type) ||
        expr->type->size < 4)
        return false;
    return expr->type->size <= expr->operands[0]->type->size ||
           !expr_any(expr->operands[0], wraps, NULL);
}

static void multiply(Term *term, Expr *factor)
{
    while (is_transparent(factor) && !wraps(factor, NULL))
        factor = factor->operands[0];
    if (is_small_constant(factor, term)) {
        term->coefficient *= factor->value;
    } else if (is_product(factor) && !wraps(factor, NULL)) {
        multiply(term, factor->operands[0]);
        multiply(term, factor->operands[1]);
    } else {
        g_ptr_array_add(term->factors, factor);
    }
}

// Which operand of a product to keep whole, as a factor of the other's terms, or -1.
static int factor_side(const Analysis *analysis, const Expr *product)
{
    if (product->operands[0]->kind == EXPR_INTEGER)
        return 0;
    return is_parameter(analysis, product->operands[1])   ? 1
           : is_parameter(analysis, product->operands[0]) ? 0
                                                          : -1;
}

// Adds the terms of scale * expr.
static void expand(Expansion *expansion, Expr *expr, const Term *scale)
{
    Term *term = term_copy(expansion->unit, scale);
    bool is_sum = expr->kind == EXPR_BINARY && (expr->op == OP_ADD || expr->op == OP_SUBTRACT);
    bool is_negation = expr->kind == EXPR_UNARY && expr->op == OP_NEGATE;
    int side = is_product(expr) ? factor_side(expansion->analysis, expr) : -1;
    if (is_sum || is_negation || side >= 0 || is_transparent(expr))
        expansion->is_narrow |= wraps(expr, NULL);
    if (is_sum || is_negation) {
        if (is_sum)
            expand(expansion, expr->operands[0], scale);
        term->coefficient *= expr->op == OP_ADD ? 1 : -1;
        expand(expansion, expr->operands[is_sum], term);
    } else if (is_transparent(expr)) {
        expand(expansion, expr->operands[0], scale);
    } else if (side >= 0) {
        multiply(term, expr->operands[side]);
        expand(expansion, expr->operands[1 - side], term);
    } else {
        if (is_parameter(expansion->analysis, expr))
            multiply(term, expr);
        else
            term->varying = expr;
        g_ptr_array_add(expansion->terms, term);
    }
}

static void factor_multiples(const Analysis *analysis, Term *term)
{
    for (guint k = analysis->multiples->len; k-- > 0;) {
        const Multiple *multiple = analysis->multiples->pdata[k];
        for (int at = 0; (at = find_equal(term->factors, multiple->stride)) >= 0;) {
            g_ptr_array_remove_index(term->factors, (guint)at);
            multiply(term, multiple->product);
        }
    }
}

static Expansion expansion_of(const Analysis *analysis, Expr *subscript)
{
    Unit *unit = analysis->nest->unit;
    Expansion expansion = {analysis, unit, unit_list(unit), false};
    expand(&expansion, strip_widening(subscript), &(Term){.coefficient = 1});
    FOR_EACH (Term, term, expansion.terms)
        factor_multiples(analysis, term);
    return expansion;
}

// term / divisor, or NULL if that is not exact.
static Term *divide(Unit *unit, const Term *term, const Term *divisor)
{
    if (divisor->coefficient == 0 || term->coefficient % divisor->coefficient)
        return NULL;
    Term *quotient = term_copy(unit, term);
    quotient->coefficient /= divisor->coefficient;
    FOR_EACH (Expr, factor, divisor->factors) {
        int at = find_equal(quotient->factors, factor);
        if (at < 0)
            return NULL;
        g_ptr_array_remove_index(quotient->factors, (guint)at);
    }
    return quotient;
}

static Expr *term_value(Unit *unit, const Term *term)
{
    Expr *value = make_long(unit, term->coefficient);
    FOR_EACH (Expr, factor, term->factors)
        value = make_product(unit, value, factor);
    return term->varying ? make_product(unit, value, term->varying) : value;
}

// The term that varies with the loop's counter, if there is just one.
static Term *term_along(const GPtrArray *terms, const Node *loop)
{
    Term *found = NULL;
    FOR_EACH (Term, term, terms)
        if (term->varying && is_variable(strip_widening(term->varying), loop->counter)) {
            if (found)
                return NULL;
            found = term;
        }
    return found;
}

// Makes the outer stride a multiple of the inner, if one factor is all that stands in the way.
static void assume_multiple(Analysis *analysis, const Term *outer, const Term *inner)
{
    Unit *unit = analysis->nest->unit;
    Term *extra = term_copy(unit, outer), missing = {1, unit_list(unit), NULL};
    FOR_EACH (Expr, factor, inner->factors) {
        int at = find_equal(extra->factors, factor);
        if (at >= 0)
            g_ptr_array_remove_index(extra->factors, (guint)at);
        else
            g_ptr_array_add(missing.factors, factor);
    }
    if (!missing.factors->len || extra->factors->len != 1 ||
        find_equal(inner->factors, extra->factors->pdata[0]) >= 0)
        return;
    Expr *stride = extra->factors->pdata[0], *shorter = term_value(unit, &missing);
    Expr *wide = make_cast(unit, type_long(unit), stride);
    Multiple *multiple = unit_allocate(unit, sizeof *multiple);
    *multiple = (Multiple){stride, make_product(unit, shorter, make_division(unit, wide, shorter))};
    g_ptr_array_add(analysis->multiples, multiple);
    analysis_check(analysis, make_comparison(unit, OP_EQUAL, multiple->product, wide));
}

void relate_strides(Analysis *analysis, const GPtrArray *loops, Expr *subscript)
{
    const GPtrArray *terms = expansion_of(analysis, subscript).terms;
    const Term *inner = NULL;
    for (guint depth = loops->len; depth-- > 0;) {
        Term *term = term_along(terms, loops->pdata[depth]);
        if (!term)
            continue;
        if (!inner && term->factors->len) // the innermost stride is unknown, and so is the order
            return;
        factor_multiples(analysis, term);
        if (inner)
            assume_multiple(analysis, term, inner);
        factor_multiples(analysis, term);
        inner = term;
    }
}

static bool is_smaller(const Term *left, const Term *right)
{
    return left->factors->len != right->factors->len
               ? left->factors->len < right->factors->len
               : ABS(left->coefficient) < ABS(right->coefficient);
}

// Such as the 8 in a[(8 * by + y) * width + 8 * bx + x], which rows need not be a multiple of.
static bool is_tile_width(const Term *stride, const GPtrArray *terms)
{
    FOR_EACH (Term, term, terms)
        if (!stride->factors->len && is_smaller(stride, term) &&
            term->coefficient % stride->coefficient)
            return true;
    return false;
}

// Takes the smallest stride among the terms, and leaves in them the quotients by it.
static Term *take_length(Unit *unit, GPtrArray *terms)
{
    Term *length = NULL;
    FOR_EACH (Term, term, terms)
        if ((term->factors->len || ABS(term->coefficient) >= SHORTEST_CONSTANT_ROW) &&
            !is_tile_width(term, terms) && (!length || is_smaller(term, length)))
            length = term;
    if (!length)
        return NULL;
    length = term_copy(unit, &(Term){ABS(length->coefficient), length->factors, NULL});
    GPtrArray *quotients = unit_list(unit);
    FOR_EACH (Term, term, terms) {
        Term *quotient = divide(unit, term, length);
        if (quotient)
            g_ptr_array_add(quotients, quotient);
    }
    list_replace(terms, quotients);
    return length;
}

// In a[k * n + j] with k fixed, either factor could be the length, so fixed terms suggest none.
GPtrArray *guess_lengths(const Analysis *analysis, const GPtrArray *subscripts, guint most)
{
    Unit *unit = analysis->nest->unit;
    GPtrArray *terms = unit_list(unit), *lengths = unit_list(unit);
    FOR_EACH (Expr, subscript, subscripts) {
        Expansion expansion = expansion_of(analysis, subscript);
        FOR_EACH (Term, term, expansion.terms)
            if (term->varying && !expr_loads(term->varying))
                g_ptr_array_add(terms, term);
    }
    for (const Term *length = NULL; lengths->len < most && (length = take_length(unit, terms));)
        g_ptr_array_insert(lengths, 0, term_value(unit, length));
    return lengths;
}

// A typical value, to tell the offset of a neighbouring row from a place at the end of this one.
// What a row's length is made of counts as large, another loop as covering a quarter of the row,
// other parameters as small, and a counter stands halfway.
typedef struct {
    Unit *unit;
    const GPtrArray *loops, *lengths;
    int64_t row;    // the length of the one in hand
    int64_t stride; // the longest step that a counter takes within it
} Sample;

static int64_t typical_value(const Sample *sample, const Variable *variable)
{
    FOR_EACH (Expr, length, sample->lengths)
        if (expr_mentions(length, variable))
            return SAMPLE_LENGTH;
    FOR_EACH (Node, loop, sample->loops)
        if (expr_mentions(loop->end, variable))
            return sample->row / 4 / sample->stride;
    return 1;
}

static Expr *sample_leaf(Expr *expr, void *data)
{
    Sample *sample = data;
    FOR_EACH (Expr, length, sample->lengths)
        if (divides_by_variable(expr, NULL) && expr_any(length, is_same, expr))
            return expr_integer(sample->unit, expr->type, SAMPLE_LENGTH);
    if (expr->kind != EXPR_VARIABLE || !type_is_integer(expr->type))
        return NULL;
    FOR_EACH (Node, loop, sample->loops)
        if (loop->counter == expr->variable) {
            Expr *middle =
                make_quotient(sample->unit, make_sum(sample->unit, loop->begin, loop->end), 2);
            return expr_rewrite(sample->unit, middle, sample_leaf, sample);
        }
    return expr_integer(sample->unit, expr->type, typical_value(sample, expr->variable));
}

// How many whole rows the inner subscript typically holds.
static int64_t typical_carry(Sample *sample, Expr *inner, Expr *length)
{
    const Expr *size = expr_rewrite(sample->unit, length, sample_leaf, sample);
    sample->row = MIN(size->value, SAMPLE_LENGTH);
    const Expr *place = expr_rewrite(sample->unit, inner, sample_leaf, sample);
    if (place->kind != EXPR_INTEGER || size->kind != EXPR_INTEGER || size->value <= 0)
        return 0;
    return (place->value >= 0 ? place->value : place->value - size->value + 1) / size->value;
}

// Returns the terms' sum modulo the length, and leaves in them the sum divided by it.
static Expr *split_off_row(Sample *sample, GPtrArray *terms, Expr *length)
{
    Unit *unit = sample->unit;
    Term *divisor = term_copy(unit, &(Term){.coefficient = 1});
    multiply(divisor, length);
    Expr *inner = make_long(unit, 0);
    GPtrArray *outer = unit_list(unit);
    sample->stride = 1;
    FOR_EACH (Term, term, terms) {
        Term *quotient = divide(unit, term, divisor);
        if (!quotient && term->varying)
            sample->stride = MAX(sample->stride, ABS(term->coefficient));
        if (quotient)
            g_ptr_array_add(outer, quotient);
        else
            inner = make_sum(unit, inner, term_value(unit, term));
    }
    int64_t carry = typical_carry(sample, inner, length);
    g_ptr_array_add(outer, term_copy(unit, &(Term){.coefficient = carry}));
    list_replace(terms, outer);
    return make_difference(unit, inner, make_product(unit, make_long(unit, carry), length));
}

GPtrArray *split_subscript(const Analysis *analysis, const GPtrArray *loops, Expr *subscript,
                           const GPtrArray *lengths, bool *is_narrow)
{
    Unit *unit = analysis->nest->unit;
    Expansion expansion = expansion_of(analysis, subscript);
    if (expansion.terms->len > MOST_TERMS)
        return NULL;
    *is_narrow = expansion.is_narrow;
    Sample sample = {unit, loops, lengths, 0, 1};
    GPtrArray *parts = unit_list(unit);
    for (guint k = lengths->len; k-- > 0;)
        g_ptr_array_insert(parts, 0, split_off_row(&sample, expansion.terms, lengths->pdata[k]));
    Expr *outermost = make_long(unit, 0);
    FOR_EACH (Term, term, expansion.terms)
        outermost = make_sum(unit, outermost, term_value(unit, term));
    g_ptr_array_insert(parts, 0, outermost);
    return parts;
}
