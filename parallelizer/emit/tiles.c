#include "emit/tiles.h"

#include "ir/print.h"
#include "nest/algebra.h"
#include "nest/text.h"
#include "schedule/product.h"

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

// Every panel's length is a multiple of 64 elements, which keeps the next one aligned.
static void write_panels(const Tiling *tiling)
{
    Writer *writer = tiling->writer;
    long row_bytes = bytes_of(tiling->product.row_operands),
         column_bytes = bytes_of(tiling->product.column_operands);
    write_line(writer, "const long bpar_height = bpar_panel_height(bpar_depth * %ld);", row_bytes);
    write_line(writer, "const long bpar_room = (bpar_depth + 63) / 64 * 64;");
    write_line(
        writer,
        "char *bpar_free_space = bpar_scratch(bpar_room * (bpar_height * %ld + bpar_width * %ld));",
        row_bytes, column_bytes);
    for (int is_row = 0; is_row < 2; is_row++)
        for (guint k = 0; k < operands_of(tiling, is_row)->len; k++) {
            const char *type = ((Expr *)operands_of(tiling, is_row)->pdata[k])->type->name;
            write_line(writer, "%s *%s = bpar_carve(&bpar_free_space, bpar_room * %s, sizeof(%s));",
                       type, panel_name(tiling, is_row, k), is_row ? "bpar_height" : "bpar_width",
                       type);
        }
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
}

static void open_depth_loop(const Tiling *tiling)
{
    write_for(tiling->writer, NULL, "long", "bpar_k", "0", "bpar_depth", NULL);
}

// Rows or columns that the product lacks are packed as zeros.
static void write_packing(const Tiling *tiling, bool is_row)
{
    Unit *unit = tiling->unit;
    Writer *writer = tiling->writer;
    open_depth_loop(tiling);
    define_counter(tiling, tiling->product.depth,
                   unit_format(unit, "%s + bpar_k", tiling->first_depth));
    write_for(writer, NULL, "int", "bpar_at", "0", is_row ? "BPAR_TILE_ROWS" : "bpar_width", NULL);
    define_counter(tiling, is_row ? tiling->product.rows : tiling->product.columns,
                   is_row ? "bpar_row + bpar_at" : "bpar_column + bpar_at");
    const char *exists = is_row ? unit_format(unit, "bpar_row + bpar_at < bpar_bottom && %s < %s",
                                              tiling->first_column, tiling->end_column)
                                : "bpar_column + bpar_at < bpar_right";
    const char *place =
        is_row ? "(bpar_row - bpar_top) * bpar_depth + bpar_k * BPAR_TILE_ROWS + bpar_at"
               : "bpar_k * bpar_width + bpar_at";
    for (guint k = 0; k < operands_of(tiling, is_row)->len; k++) {
        write_line(writer, "%s[%s] =", panel_name(tiling, is_row, k), place);
        write_line(writer, "    %s ? %s : 0;", exists,
                   print_exactly(unit, operands_of(tiling, is_row)->pdata[k]));
    }
    write_end_for(writer);
    write_end_for(writer);
}

// Runs the nodes for each element of the tile that the product has.
static void write_elementwise(const Tiling *tiling, const GPtrArray *nodes, const char *last_line)
{
    Unit *unit = tiling->unit;
    Writer *writer = tiling->writer;
    const Variable *column = tiling->product.columns->counter;
    write_for(writer, NULL, "int", "bpar_r", "0",
              "bpar_min(BPAR_TILE_ROWS, bpar_bottom - bpar_row)", NULL);
    define_counter(tiling, tiling->product.rows, "bpar_row + bpar_r");
    write_line(writer, "const %s bpar_end = bpar_min(%s, bpar_column + bpar_width);",
               column->type->name, tiling->end_column);
    write_for(writer, NULL, column->type->name, column->name,
              unit_format(unit, "bpar_max(%s, bpar_column)", tiling->first_column), "bpar_end",
              NULL);
    write_nodes(tiling->printer, nodes);
    if (last_line)
        write_line(writer, "%s", last_line);
    write_end_for(writer);
    write_end_for(writer);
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
        const char *place =
            is_row ? "(bpar_row - bpar_top) * bpar_depth + bpar_k * BPAR_TILE_ROWS + bpar_r"
                   : "bpar_k * bpar_width + bpar_c";
        if (k >= 0)
            return make_verbatim(
                tiling->unit, expr->type,
                unit_format(tiling->unit, "%s[%s]", panel_name(tiling, is_row, (guint)k), place));
    }
    return NULL;
}

// The totals have an array of their own, with constant subscripts, so that they stay in registers.
static void write_accumulation(const Tiling *tiling)
{
    Unit *unit = tiling->unit;
    const Node *update = tiling->product.update;
    Expr *total = make_verbatim(unit, update->target->type, "bpar_totals[bpar_r][bpar_c]");
    write_line(tiling->writer, "%s bpar_totals[BPAR_TILE_ROWS][bpar_width];", tiling->type);
    write_tile_loop(tiling, "bpar_totals[bpar_r][bpar_c] = bpar_tile[bpar_r][bpar_c]");
    open_depth_loop(tiling);
    write_tile_loop(tiling, print_assignment(unit, total,
                                             expr_rewrite(unit, update->value, from_panels,
                                                          &(Unpacking){tiling, total})));
    write_end_for(tiling->writer);
    write_tile_loop(tiling, "bpar_tile[bpar_r][bpar_c] = bpar_totals[bpar_r][bpar_c]");
}

static void write_tile(const Tiling *tiling)
{
    Unit *unit = tiling->unit;
    const Product *product = &tiling->product;
    Expr *total = product->update->target;
    Expr *cell = make_verbatim(
        unit, total->type,
        unit_format(unit, "bpar_tile[bpar_r][%s - bpar_column]", product->columns->counter->name));
    GPtrArray *before = nodes_copy(unit, product->before),
              *after = list_of(unit, node_assign(unit, product->update->place, total, cell));
    g_ptr_array_add(before, node_assign(unit, product->update->place, cell, total));
    list_append(after, product->after);
    write_line(tiling->writer, "%s bpar_tile[BPAR_TILE_ROWS][bpar_width] = {{0}};", tiling->type);
    write_line(tiling->writer, "int bpar_is_used = 0;");
    write_elementwise(tiling, before, "bpar_is_used = 1;");
    write_line(tiling->writer, "if (!bpar_is_used)");
    write_line(tiling->writer, "    continue;");
    write_accumulation(tiling);
    write_elementwise(tiling, after, NULL);
}

static void write_tiled(const Tiling *tiling)
{
    Unit *unit = tiling->unit;
    Writer *writer = tiling->writer;
    const char *end = bound(unit, tiling->product.rows->end);
    write_line(writer, "enum { bpar_width = BPAR_TILE_BYTES / sizeof(%s) };", tiling->type);
    write_line(writer, "const long bpar_depth = (long)%s - %s;", tiling->end_depth,
               tiling->first_depth);
    write_panels(tiling);
    write_for(writer, NULL, "long", "bpar_top", bound(unit, tiling->product.rows->begin), end,
              "bpar_height");
    write_line(writer, "const long bpar_bottom = bpar_min(bpar_top + bpar_height, %s);", end);
    write_column_range(tiling);
    write_for(writer, NULL, "long", "bpar_row", "bpar_top", "bpar_bottom", "BPAR_TILE_ROWS");
    write_packing(tiling, true);
    write_end_for(writer);
    write_for(writer, NULL, "long", "bpar_column", "bpar_left", "bpar_right", "bpar_width");
    write_packing(tiling, false);
    write_for(writer, NULL, "long", "bpar_row", "bpar_top", "bpar_bottom", "BPAR_TILE_ROWS");
    write_tile(tiling);
    write_end_for(writer);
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
    const char *columns =
        node_mentions(product->columns, rows->counter)
            ? "BPAR_UNBOUNDED"
            : unit_format(unit, "(long)%s - %s", tiling.end_column, tiling.first_column);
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
