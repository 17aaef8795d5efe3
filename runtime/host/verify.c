// Runs each nest twice, and compares what the two runs write.
#include <bpar/verify.h>

#include "base/allocate.h"
#include "base/fatal.h"
#include "base/integers.h"
#include "host/draft.h"
#include "host/gate.h"
#include "host/settings.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { TEXT_BYTES = 160, MOST_SHOWN_BYTES = 32 };

// Memory that a nest may write: a flat array, a row of a table, or a scalar.
typedef struct {
    bpar_array array; // its base is the row's, if it has tables
    long row[2];
    bpar_element element;
    bpar_range range;
    unsigned char *saved; // its first contents, and after the rewind the launch's results
} piece;

static BPAR_VECTOR(piece) pieces;
static const char *place;
static long verified;
static pid_t process;
// An original loop may hold other nests. They are verified unless it is itself a second run.
static __thread long depth, rerun_depth;

static void report_count(void)
{
    if (process == getpid())
        fprintf(stderr, "bpar: %ld launches agree with their original loops\n", verified);
}

void bpar_verify_program(void)
{
    if (process)
        return;
    process = getpid();
    bpar_distributes_by_default = true;
    atexit(report_count);
}

// ---- Saving ----

static void save(piece model)
{
    if (bpar_range_empty(model.range))
        return;
    long bytes = model.range.high - model.range.low;
    model.saved = memcpy(bpar_reallocate(NULL, 1, bytes), (const void *)model.range.low, bytes);
    BPAR_PUSH(&pieces, model);
}

static void save_row(const bpar_use *use, piece model)
{
    bpar_range columns = bpar_use_columns(use);
    if (!bpar_range_empty(use->limits))
        columns = bpar_range_common(columns, use->limits);
    for (int dim = 0; dim < use->array->tables && model.array.base; dim++)
        model.array.base = ((const void *const *)model.array.base)[model.row[dim]];
    long base = (long)model.array.base;
    model.range = (bpar_range){base + columns.low, base + columns.high};
    if (base)
        save(model);
}

static void save_array(const bpar_use *use, bpar_element element)
{
    piece model = {*use->array, .element = element,
                   .range = {use->hull.low - use->offset, use->hull.high - use->offset}};
    if (!use->array->tables) {
        save(model);
        return;
    }
    const long *begin = use->subscripts.begin, *end = use->subscripts.end;
    long second_end = use->array->tables == 2 ? end[1] : begin[1] + 1;
    for (model.row[0] = begin[0]; model.row[0] < end[0]; model.row[0]++)
        for (model.row[1] = begin[1]; model.row[1] < second_end; model.row[1]++)
            save_row(use, model);
}

static void forget_pieces(void)
{
    BPAR_EACH (each, &pieces)
        free(each->saved);
    pieces.count = 0;
}

// What scratch holds afterwards may depend on the rank count, if the program never reads it.
static bool is_scratch(const bpar_draft *draft, const bpar_use *use)
{
    BPAR_EACH (touch, &draft->touches)
        if (&draft->uses.items[touch->view] == use && touch->mode == BPAR_PRIVATE)
            return true;
    return false;
}

static bool save_arrays(const bpar_nest *nest, const bpar_element *elements)
{
    static bpar_draft draft;
    if (!bpar_enter())
        return false;
    forget_pieces();
    bool is_drafted = bpar_draft_steps(&draft, nest) && bpar_draft_arrays(&draft);
    BPAR_EACH (use, &draft.uses)
        if (is_drafted && use->written && use->allocation && !is_scratch(&draft, use))
            save_array(use, elements[use->array - nest->arrays]);
    bpar_leave();
    return is_drafted;
}

int bpar_verify_launch(const bpar_nest *bpar_this, const bpar_element *bpar_elements)
{
    bpar_acquire_all(true);
    if (!save_arrays(bpar_this, bpar_elements) || !bpar_launch(bpar_this))
        return 0;
    place = bpar_this->steps->kernel->place;
    bpar_acquire_all(true);
    return 1;
}

void bpar_verify_scalar(const char *bpar_name, const void *bpar_address, bpar_element bpar_type)
{
    save((piece){{bpar_name, .base = bpar_address},
                 .element = bpar_type,
                 .range = bpar_range_at(bpar_address, bpar_type.bytes)});
}

// Pieces may overlap, so all results are read before any memory is put back.
static void exchange_pieces(void)
{
    long count = pieces.count;
    for (long i = 0; i < count; i++)
        save(pieces.items[i]);
    for (long i = count; i-- > 0;) {
        const piece *first = &pieces.items[i];
        memcpy((void *)first->range.low, first->saved, first->range.high - first->range.low);
        free(first->saved);
        pieces.items[i] = pieces.items[count + i];
    }
    pieces.count = count;
}

int bpar_verify_rewind(int bpar_has_run)
{
    depth++;
    if (bpar_has_run) {
        exchange_pieces();
        rerun_depth = depth;
        bpar_gate_open = false;
    }
    return 0;
}

// ---- Comparing ----

static long double floating_at(const void *address, long bytes)
{
    union {
        float single;
        double plain;
        long double extended;
    } value;
    memcpy(&value, address, bytes);
    return bytes == sizeof(float)    ? value.single
           : bytes == sizeof(double) ? value.plain
                                     : value.extended;
}

static bool agree(const bpar_element *element, const unsigned char *a, const unsigned char *b)
{
    long bytes = element->bytes;
    if (element->kind == BPAR_IS_FLOATING) {
        long double x = floating_at(a, bytes), y = floating_at(b, bytes);
        return (x == y && !signbit(x) == !signbit(y)) || (isnan(x) && isnan(y));
    }
    for (long i = 0; i < bytes; i++)
        if ((a[i] ^ b[i]) & element->mask[i])
            return false;
    return true;
}

static void print_value(char *text, const bpar_element *element, const unsigned char *value)
{
    long bytes = element->bytes;
    if (element->kind == BPAR_IS_FLOATING) {
        int digits = bytes == sizeof(float) ? 9 : bytes == sizeof(double) ? 17 : 21;
        snprintf(text, TEXT_BYTES, "%.*Lg", digits, floating_at(value, bytes));
    } else if (element->kind == BPAR_IS_OTHER) {
        text += sprintf(text, "the bytes ");
        for (long i = 0; i < bytes && i < MOST_SHOWN_BYTES; i++)
            text += sprintf(text, "%02x", value[i]);
    } else {
        bool is_negative = element->kind == BPAR_IS_SIGNED && value[bytes - 1] > 127;
        unsigned long bits = is_negative ? ~0UL : 0;
        memcpy(&bits, value, bytes);
        snprintf(text, TEXT_BYTES, "%s%lu", is_negative ? "-" : "", is_negative ? -bits : bits);
    }
}

static void print_subscripts(char *text, const piece *self, long address)
{
    long offset = address - (long)self->array.base;
    *text = '\0';
    for (int dim = 0; dim < self->array.dims; dim++) {
        bool is_table = dim < self->array.tables;
        long stride = self->array.stride[dim];
        long subscript = is_table ? self->row[dim] : stride ? bpar_floor_divide(offset, stride) : 0;
        offset -= is_table ? 0 : subscript * stride;
        text += sprintf(text, "[%ld]", subscript);
    }
}

static void report_difference(const piece *self, long address)
{
    char subscripts[TEXT_BYTES], parallel[TEXT_BYTES], serial[TEXT_BYTES];
    print_subscripts(subscripts, self, address);
    print_value(parallel, &self->element, self->saved + (address - self->range.low));
    print_value(serial, &self->element, (const unsigned char *)address);
    process = 0;
    bpar_fatal("%s: %s%s is %s after the launch, but %s after the original loop", place,
               self->array.name, subscripts, parallel, serial);
}

static void compare(const piece *self)
{
    long low = self->range.low, high = self->range.high, size = self->element.bytes;
    if (memcmp(self->saved, (const void *)low, high - low) == 0)
        return;
    // A range that was clipped to its object may begin or end within an element.
    long first = low + bpar_modulo((long)self->array.base - low, size);
    for (long at = first; at + size <= high; at += size)
        if (!agree(&self->element, self->saved + (at - low), (const unsigned char *)at))
            report_difference(self, at);
}

void bpar_verify_compare(void)
{
    if (depth-- != rerun_depth)
        return;
    rerun_depth = 0;
    bpar_gate_open = true;
    BPAR_EACH (each, &pieces)
        compare(each);
    forget_pieces();
    verified++;
}
