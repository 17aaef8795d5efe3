// A product runs in panels of rows, and each panel in layers of the depth, so that what is packed
// stays in the cache. Between layers the totals wait in scratch memory, and so every one of them
// takes its terms in the source's order.
#include "emit/tiles.h"

#include "ir/print.h"
#include "nest/algebra.h"
#include "nest/text.h"
#include "schedule/product.h"

enum { CACHE_LINE = 64 };

typedef struct {
    Printer *printer;
    Writer *writer;
    Unit *unit;
    Product product;
    const char *type; // of the totals
    const char *first_column, *end_column, *first_depth, *end_depth;
} Tiling;

static const char *bound(Unit *unit, Expr *expr)
{
    return unit_format(unit, expr_size(expr) > 1 ? "(%s)" : "%s", print_exactly(unit, expr));
}

static void define_counter(const Tiling *tiling, const Node *loop, const char *value)
{
    const char *type = loop->counter->type->name;
    write_line(tiling->writer, "const %s %s = (%s)(%s);", type, loop->counter->name, type, value);
}

static const char *panel_name(const Tiling *tiling, bool is_row, guint k)
{
    return unit_format(tiling->unit, "bpar_%s%u", is_row ? "rows" : "columns", k);
}

static const GPtrArray *operands_of(const Tiling *tiling, bool is_row)
{
    return is_row ? tiling->product.row_operands : tiling->product.column_operands;
}

static int64_t bytes_of(const GPtrArray *operands)
{
    int64_t bytes = 0;
    FOR_EACH (Expr, operand, operands)
        bytes += operand->type->size;
    return bytes;
}

// Every panel's size is a multiple of 64 bytes, which keeps the next one aligned.
static void write_panels(const Tiling *tiling)
{
    Writer *writer = tiling->writer;
    write_line(writer, "const long bpar_height = bpar_round_up(bpar_bottom - bpar_top, "
                       "BPAR_TILE_ROWS);");
    write_line(writer, "const long bpar_kept = bpar_is_layered ? bpar_height * "
                       "bpar_round_up(bpar_right - bpar_left, bpar_width)");
    write_line(writer, "                                       : BPAR_TILE_ROWS * bpar_width;");
    write_line(writer,
               "char *bpar_space = bpar_scratch(bpar_room * (bpar_height * %ld + bpar_width * "
               "%ld) + bpar_kept * %ld);",
               bytes_of(tiling->product.row_operands), bytes_of(tiling->product.column_operands),
               tiling->product.update->target->type->size);
    write_line(writer,
               "%s (*bpar_tiles)[bpar_width] = bpar_carve(&bpar_space, bpar_kept, "
               "sizeof(%s));",
               tiling->type, tiling->type);
    for (int is_row = 0; is_row < 2; is_row++)
        for (guint k = 0; k < operands_of(tiling, is_row)->len; k++) {
            const char *type = ((Expr *)operands_of(tiling, is_row)->pdata[k])->type->name;
            write_line(writer, "%s *%s = bpar_carve(&bpar_space, bpar_room * %s, sizeof(%s));",
                       type, panel_name(tiling, is_row, k), is_row ? "bpar_height" : "bpar_width",
                       type);
        }
}

static void write_skip(const Tiling *tiling, const char *condition)
{
    write_line(tiling->writer, "if (%s)", condition);
    write_line(tiling->writer, "    continue;");
}

// The columns that any row of the panel has.
static void write_column_range(const Tiling *tiling)
{
    Writer *writer = tiling->writer;
    write_line(writer, "long bpar_left = BPAR_UNBOUNDED, bpar_right = -BPAR_UNBOUNDED;");
    write_for(writer, NULL, "long", "bpar_row", "bpar_top", "bpar_bottom", NULL);
    define_counter(tiling, tiling->product.rows, "bpar_row");
    write_open(writer, "if (%s < %s)", tiling->first_column, tiling->end_column);
    write_line(writer, "bpar_left = bpar_min(bpar_left, %s);", tiling->first_column);
    write_line(writer, "bpar_right = bpar_max(bpar_right, %s);", tiling->end_column);
    write_close(writer, "");
    write_end_for(writer);
    write_skip(tiling, "bpar_left >= bpar_right");
}

static void open_depth_loop(const Tiling *tiling, const char *pragma)
{
    write_for(tiling->writer, pragma, "long", "bpar_k", "0", "bpar_depth", NULL);
    define_counter(tiling, tiling->product.depth, "bpar_front + bpar_k");
}

// Rows or columns that the product lacks are packed as zeros.
static void write_packed(const Tiling *tiling, bool is_row, const char *place, const char *exists)
{
    for (guint k = 0; k < operands_of(tiling, is_row)->len; k++) {
        write_line(tiling->writer, "%s[%s] =", panel_name(tiling, is_row, k), place);
        write_line(tiling->writer, "    %s ? %s : 0;", exists,
                   print_exactly(tiling->unit, operands_of(tiling, is_row)->pdata[k]));
    }
}

static void write_row_packing(const Tiling *tiling)
{
    Writer *writer = tiling->writer;
    write_for(writer, NULL, "long", "bpar_row", "bpar_top", "bpar_top + bpar_height", NULL);
    define_counter(tiling, tiling->product.rows, "bpar_row");
    write_line(writer, "const int bpar_exists = bpar_row < bpar_bottom && %s < %s;",
               tiling->first_column, tiling->end_column);
    open_depth_loop(tiling, "BPAR_INDEPENDENT");
    write_packed(tiling, true, "(bpar_row - bpar_top) * bpar_room + bpar_k", "bpar_exists");
    write_end_for(writer);
    write_end_for(writer);
}

static void write_column_packing(const Tiling *tiling)
{
    Writer *writer = tiling->writer;
    open_depth_loop(tiling, NULL);
    write_for(writer, NULL, "int", "bpar_c", "0", "bpar_width", NULL);
    define_counter(tiling, tiling->product.columns, "bpar_column + bpar_c");
    write_packed(tiling, false, "bpar_k * bpar_width + bpar_c",
                 "bpar_column + bpar_c < bpar_right");
    write_end_for(writer);
    write_end_for(writer);
}

// In each row of the tile, the product has the columns from bpar_begin to bpar_end.
static void open_tile_rows(const Tiling *tiling)
{
    Writer *writer = tiling->writer;
    const char *type = tiling->product.columns->counter->type->name;
    write_for(writer, NULL, "int", "bpar_r", "0",
              "bpar_min(BPAR_TILE_ROWS, bpar_bottom - bpar_row)", NULL);
    define_counter(tiling, tiling->product.rows, "bpar_row + bpar_r");
    write_line(writer, "const %s bpar_begin = bpar_max(%s, bpar_column);", type,
               tiling->first_column);
    write_line(writer, "const %s bpar_end = bpar_min(%s, bpar_column + bpar_width);", type,
               tiling->end_column);
}

// Runs the nodes for each element of the tile that the product has.
static void write_elementwise(const Tiling *tiling, const GPtrArray *nodes)
{
    const Variable *column = tiling->product.columns->counter;
    open_tile_rows(tiling);
    write_for(tiling->writer, NULL, column->type->name, column->name, "bpar_begin", "bpar_end",
              NULL);
    write_nodes(tiling->printer, nodes);
    write_end_for(tiling->writer);
    write_end_for(tiling->writer);
}

static bool is_ragged(const Product *product)
{
    return expr_mentions(product->columns->begin, product->rows->counter) ||
           expr_mentions(product->columns->end, product->rows->counter);
}

static void write_skip_if_empty(const Tiling *tiling)
{
    write_line(tiling->writer, "int bpar_is_used = 0;");
    open_tile_rows(tiling);
    write_line(tiling->writer, "bpar_is_used |= bpar_begin < bpar_end;");
    write_end_for(tiling->writer);
    write_skip(tiling, "!bpar_is_used");
}

static void write_tile_loop(const Tiling *tiling, const char *statement)
{
    write_for(tiling->writer, "BPAR_UNROLL", "int", "bpar_r", "0", "BPAR_TILE_ROWS", NULL);
    write_for(tiling->writer, "BPAR_INDEPENDENT", "int", "bpar_c", "0", "bpar_width", NULL);
    write_line(tiling->writer, "%s;", statement);
    write_end_for(tiling->writer);
    write_end_for(tiling->writer);
}

typedef struct {
    const Tiling *tiling;
    Expr *total;
} Unpacking;

static Expr *from_panels(Expr *expr, void *data)
{
    const Unpacking *unpacking = data;
    const Tiling *tiling = unpacking->tiling;
    if (expr_equal(expr, tiling->product.update->target))
        return unpacking->total;
    for (int is_row = 0; is_row < 2; is_row++) {
        int k = find_equal(operands_of(tiling, is_row), expr);
        const char *place = is_row ? "(bpar_row - bpar_top + bpar_r) * bpar_room + bpar_k"
                                   : "bpar_k * bpar_width + bpar_c";
        if (k >= 0)
            return make_verbatim(
                tiling->unit, expr->type,
                unit_format(tiling->unit, "%s[%s]", panel_name(tiling, is_row, (guint)k), place));
    }
    return NULL;
}

static bool is_column_element(const Expr *expr, const void *counter)
{
    return expr->kind == EXPR_INDEX && is_reference(expr) && expr_mentions(expr, counter);
}

// Memory is idle while a tile is computed, so the first few tiles of some columns each ask for one
// cache line's width of the next columns.
static void write_look_ahead(const Tiling *tiling)
{
    const Node *columns = tiling->product.columns;
    GPtrArray *elements = unit_list(tiling->unit);
    FOR_EACH (Expr, operand, tiling->product.column_operands)
        find_sure(operand, is_column_element, columns->counter, elements);
    write_open(tiling->writer,
               "if (bpar_ahead < bpar_min(bpar_column + 2 * bpar_width, bpar_right))");
    define_counter(tiling, columns, "bpar_ahead");
    FOR_EACH (Expr, element, elements)
        write_line(tiling->writer, "__builtin_prefetch(&%s, 0, 2);",
                   print_exactly(tiling->unit, element));
    write_close(tiling->writer, "");
}

// The totals have an array of their own, with constant subscripts, so that they stay in registers.
static void write_accumulation(const Tiling *tiling)
{
    Unit *unit = tiling->unit;
    const Node *update = tiling->product.update;
    Expr *total = make_verbatim(unit, update->target->type, "bpar_totals[bpar_r][bpar_c]");
    write_line(tiling->writer, "%s bpar_totals[BPAR_TILE_ROWS][bpar_width];", tiling->type);
    write_tile_loop(tiling, "bpar_totals[bpar_r][bpar_c] = bpar_tile[bpar_r][bpar_c]");
    write_line(tiling->writer,
               "const long bpar_ahead = bpar_column + bpar_width + "
               "(bpar_row - bpar_top) / BPAR_TILE_ROWS * %ld;",
               CACHE_LINE / total->type->size);
    open_depth_loop(tiling, NULL);
    write_look_ahead(tiling);
    write_tile_loop(tiling, print_assignment(unit, total,
                                             expr_rewrite(unit, update->value, from_panels,
                                                          &(Unpacking){tiling, total})));
    write_end_for(tiling->writer);
    write_tile_loop(tiling, "bpar_tile[bpar_r][bpar_c] = bpar_totals[bpar_r][bpar_c]");
}

static void write_tile(const Tiling *tiling)
{
    Unit *unit = tiling->unit;
    Writer *writer = tiling->writer;
    const Product *product = &tiling->product;
    Expr *total = product->update->target;
    Expr *cell = make_verbatim(
        unit, total->type,
        unit_format(unit, "bpar_tile[bpar_r][%s - bpar_column]", product->columns->counter->name));
    GPtrArray *before = nodes_copy(unit, product->before),
              *after = list_of(unit, node_assign(unit, product->update->place, total, cell));
    g_ptr_array_add(before, node_assign(unit, product->update->place, cell, total));
    list_append(after, product->after);
    if (is_ragged(product))
        write_skip_if_empty(tiling);
    write_line(writer,
               "%s (*bpar_tile)[bpar_width] = bpar_tiles + bpar_is_layered * "
               "((bpar_column - bpar_left) / bpar_width * bpar_height + bpar_row - bpar_top);",
               tiling->type);
    write_open(writer, "if (bpar_front == %s)", tiling->first_depth);
    write_line(writer, "__builtin_memset(bpar_tile, 0, BPAR_TILE_ROWS * BPAR_TILE_BYTES);");
    write_elementwise(tiling, before);
    write_close(writer, "");
    write_accumulation(tiling);
    write_open(writer, "if (bpar_front + bpar_depth == %s)", tiling->end_depth);
    write_elementwise(tiling, after);
    write_close(writer, "");
}

static void write_layer(const Tiling *tiling)
{
    Writer *writer = tiling->writer;
    write_line(writer, "const long bpar_depth = bpar_min(BPAR_LAYER_DEPTH, %s - bpar_front);",
               tiling->end_depth);
    write_row_packing(tiling);
    write_for(writer, NULL, "long", "bpar_column", "bpar_left", "bpar_right", "bpar_width");
    write_column_packing(tiling);
    write_for(writer, NULL, "long", "bpar_row", "bpar_top", "bpar_bottom", "BPAR_TILE_ROWS");
    write_tile(tiling);
    write_end_for(writer);
    write_end_for(writer);
}

static void write_tiled(const Tiling *tiling)
{
    Unit *unit = tiling->unit;
    Writer *writer = tiling->writer;
    const char *end = bound(unit, tiling->product.rows->end);
    write_line(writer,
               "enum { bpar_width = BPAR_TILE_BYTES / sizeof(%s), bpar_room = BPAR_PACKED_ROW };",
               tiling->type);
    write_line(writer, "const int bpar_is_layered = (long)%s - %s > BPAR_LAYER_DEPTH;",
               tiling->end_depth, tiling->first_depth);
    write_for(writer, NULL, "long", "bpar_top", bound(unit, tiling->product.rows->begin), end,
              "BPAR_PANEL_HEIGHT");
    write_line(writer, "const long bpar_bottom = bpar_min(bpar_top + BPAR_PANEL_HEIGHT, %s);", end);
    write_column_range(tiling);
    write_panels(tiling);
    write_for(writer, NULL, "long", "bpar_front", tiling->first_depth, tiling->end_depth,
              "BPAR_LAYER_DEPTH");
    write_layer(tiling);
    write_end_for(writer);
    write_end_for(writer);
}

void write_product(Printer *printer, Node *rows)
{
    Unit *unit = printer->nest->unit;
    Tiling tiling = {printer, printer->writer, unit, .type = NULL};
    const Product *product = &tiling.product;
    if (!match_product(unit, rows, &tiling.product)) {
        write_loop(printer, rows);
        return;
    }
    tiling.type = product->update->target->type->name;
    tiling.first_column = bound(unit, product->columns->begin);
    tiling.end_column = bound(unit, product->columns->end);
    tiling.first_depth = bound(unit, product->depth->begin);
    tiling.end_depth = bound(unit, product->depth->end);
    const char *columns = is_ragged(product) ? "BPAR_UNBOUNDED"
                                             : unit_format(unit, "(long)%s - %s", tiling.end_column,
                                                           tiling.first_column);
    write_open(printer->writer, "if (BPAR_TILES_PAY((long)%s - %s, %s, (long)%s - %s))",
               bound(unit, rows->end), bound(unit, rows->begin), columns, tiling.end_depth,
               tiling.first_depth);
    guint outer = printer->declared->len;
    g_ptr_array_add(printer->declared, rows->counter);
    g_ptr_array_add(printer->declared, product->columns->counter);
    write_tiled(&tiling);
    g_ptr_array_set_size(printer->declared, (int)outer);
    printer->writer->depth--;
    write_open(printer->writer, "} else");
    write_loop(printer, rows);
    write_close(printer->writer, "");
}
