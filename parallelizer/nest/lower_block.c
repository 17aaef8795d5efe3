// memcpy and memset of whole elements become loops, so that they run where the data is.
#include "nest/algebra.h"
#include "nest/library.h"
#include "nest/lower.h"

Expr *typed_pointer(Expr *argument)
{
    bool is_converted = argument->kind == EXPR_CAST && !expr_is_decay(argument) &&
                        argument->operands[0]->type->kind == TYPE_POINTER;
    return is_converted && argument->type->element->kind == TYPE_VOID ? argument->operands[0]
                                                                      : argument;
}

static Expr *unconverted(Expr *size)
{
    while (size->kind == EXPR_CAST && size->type->size == 8 &&
           size->operands[0]->type->kind == TYPE_SIGNED)
        size = size->operands[0];
    return size;
}

Expr *signed_size(Unit *unit, Expr *size)
{
    return make_cast(unit, type_long(unit), unconverted(size));
}

// Writes a size as *constant times what is returned.
static Expr *without_constants(Unit *unit, Expr *size, int64_t *constant)
{
    size = unconverted(size);
    if (size->kind == EXPR_INTEGER && size->value > 0 && size->value < INT64_MAX / *constant) {
        *constant *= size->value;
        return make_long(unit, 1);
    }
    bool may_wrap = size->type->kind == TYPE_UNSIGNED && size->type->size < 8;
    if (size->kind != EXPR_BINARY || size->op != OP_MULTIPLY || may_wrap)
        return make_cast(unit, type_long(unit), size);
    Expr *left = without_constants(unit, size->operands[0], constant);
    return make_product(unit, left, without_constants(unit, size->operands[1], constant));
}

// The number of elements in that many bytes, or NULL. If the form of the size does not show that
// it is whole, the launch must.
static Expr *element_count(Lowering *lowering, Expr *bytes, int64_t size, GPtrArray *out)
{
    Unit *unit = lowering->unit;
    int64_t constant = 1;
    Expr *rest = without_constants(unit, bytes, &constant);
    if (constant % size == 0)
        return make_product(unit, rest, make_long(unit, constant / size));
    bytes = make_cast(unit, type_long(unit), bytes);
    Node *test = lower_add(lowering, NODE_IF, out);
    test->value = expr_binary(unit, bytes->type, OP_REMAINDER, bytes, make_long(unit, size));
    return rest->kind != EXPR_INTEGER && lower_failure(lowering, test->body)
               ? make_quotient(unit, bytes, size)
               : NULL;
}

// A nest must know an array by one name, so only a call that is a whole nest may flatten one.
static Expr *with_fixed_rows(const Lowering *lowering, Expr *pointer)
{
    if (!type_is_variable(pointer->type) || lowering->nest->stmt->kind != STMT_EXPR)
        return pointer;
    const Type *element = pointer->type->element;
    while (element->kind == TYPE_ARRAY)
        element = element->element;
    return expr_cast(lowering->unit, type_pointer(lowering->unit, element), pointer);
}

// Whether assignment moves, or clears, every byte of it. Only a copy does so for a struct.
static bool is_plain_data(const Type *type, bool may_be_record)
{
    if (type->kind == TYPE_ARRAY)
        return is_plain_data(type->element, may_be_record);
    if (type->kind == TYPE_RECORD)
        return may_be_record && !type->holds_pointer && !type->holds_const && !type->is_volatile;
    return type_is_arithmetic(type) && !type->is_volatile && type->kind != TYPE_BOOL &&
           (type->size <= 8 || (type->kind == TYPE_COMPLEX && type->size == 16));
}

static Expr *first_element(Unit *unit, Expr *array)
{
    return array->type->kind == TYPE_ARRAY ? make_address(unit, array) : array;
}

static Expr *element_at(Unit *unit, Expr *pointer, Expr *subscript)
{
    return expr_is_decay(pointer) ? make_index(unit, pointer, subscript)
                                  : make_step(unit, pointer, subscript, false);
}

void lower_copies(Lowering *lowering, Expr *to, Expr *from, Expr *count, GPtrArray *out)
{
    Unit *unit = lowering->unit;
    Node *loop = lower_add(lowering, NODE_LOOP, out);
    loop->counter = nest_variable(lowering->nest, "element", type_long(unit));
    loop->begin = make_long(unit, 0);
    loop->end = count;
    Expr *subscript = expr_variable(unit, loop->counter), *target = element_at(unit, to, subscript);
    Expr *value = from->type->kind == TYPE_POINTER ? element_at(unit, from, subscript) : from;
    if (target->type->kind == TYPE_ARRAY)
        lower_copies(lowering, first_element(unit, target), first_element(unit, value),
                     make_long(unit, target->type->length), loop->body);
    else
        lower_assign(lowering, target, make_cast(unit, target->type, value), loop->body);
}

void lower_copy(Lowering *lowering, Expr *to, Expr *from, const Type *type, GPtrArray *out)
{
    Unit *unit = lowering->unit;
    Expr *zero = make_long(unit, 0);
    if (type->kind == TYPE_ARRAY)
        lower_copies(lowering, to, from, make_long(unit, type->length), out);
    else
        lower_assign(lowering, make_index(unit, to, zero), make_index(unit, from, zero), out);
}

// The value that each element gets when every byte is set to `byte`, or NULL.
static Expr *filling(Unit *unit, const Type *element, Expr *byte)
{
    if (is_constant(byte, 0) || (type_is_integer(element) && is_constant(byte, -1)))
        return byte;
    return element->size == 1 ? make_cast(unit, type_integer(unit, 1, false), byte) : NULL;
}

// memset(&s, 0, sizeof s) of the iteration's own struct, whose padding nothing else can see.
static bool clear_record(Lowering *lowering, const Expr *call, GPtrArray *out)
{
    const Expr *to = typed_pointer(call->operands[1]);
    Expr *record = to->kind == EXPR_ADDRESS ? to->operands[0] : NULL;
    if (!record || !record->type->members || !nest_owns(lowering->nest, variable_of(record)) ||
        !is_constant(call->operands[2], 0) || !is_constant(call->operands[3], record->type->size))
        return false;
    lower_assign(lowering, record, expr_new(lowering->unit, EXPR_LIST, record->type, 0), out);
    return true;
}

bool lower_block_call(Lowering *lowering, const Expr *call, GPtrArray *out)
{
    Unit *unit = lowering->unit;
    if (clear_record(lowering, call, out))
        return true;
    Expr *to = with_fixed_rows(lowering, typed_pointer(call->operands[1])),
         *from = call->operands[2];
    const Type *element = to->type->element;
    bool is_copy = from->type->kind == TYPE_POINTER;
    from = is_copy ? with_fixed_rows(lowering, typed_pointer(from))
                   : filling(unit, type_innermost(element), from);
    if (!from || element->size <= 0 || !is_plain_data(element, is_copy) ||
        (is_copy && from->type != to->type))
        return false;
    Expr *count = element_count(lowering, call->operands[3], element->size, out);
    if (!count)
        return false;
    // The loops may change what the arguments were computed from.
    to = lower_temporary(lowering, "to", to, out);
    from = lower_temporary(lowering, "from", from, out);
    count = lower_temporary(lowering, "count", count, out);
    lower_copies(lowering, to, from, count, out);
    return true;
}
