// In each round every reader takes a block, and rank 0 takes in their rows in order. It reads a
// block again itself if that has a fault, or if a block before it has settled the decimal mark. So
// the rows and the errors are those of one reader.
#include "readers/csv_lines.h"

#include "common/memory.h"
#include "common/progress.h"
#include "common/team.h"

#include <bpar/transfer.h>

#include <string.h>

// The text and its numbers stay in the cache.
enum { BLOCK_BYTES = 1 << 19 };

// Whole lines. It is sent to a reader, and comes back with the outcome.
typedef struct {
    Table table; // its pointers mean nothing on another rank
    long bytes;  // -1 dismisses the reader
    int width;
    bool has_labels;
    long row_count; // -1 after a fault
} Block;

// A value takes two bytes or more.
static long most_rows(long bytes, int width)
{
    return bytes / (2L * width) + 1;
}

static bool read_row(Table *table, bool has_labels, double *numbers, Rows *rows, GError **error)
{
    Span label;
    if (has_labels)
        table_next_field(table, &table->line, &label);
    long count = table_numbers(table, numbers, rows->width, error);
    if (count < 0)
        return false;
    if (count != rows->width)
        return table_fail(table, error, "the row has %ld value%s, and the model takes %d", count,
                          count == 1 ? "" : "s", rows->width);
    float *row = rows->values + rows->count++ * rows->width;
    for (int i = 0; i < rows->width; i++)
        row[i] = (float)numbers[i];
    return true;
}

// Reads the table's next `bytes`.
static bool read_block(Table *table, long bytes, bool has_labels, Rows *rows, GError **error)
{
    g_autofree double *numbers = ALIGNED_NEW(double, rows->width);
    const char *end = table->rest.end;
    table->rest.end = table->rest.begin + bytes;
    while (table_next_line(table))
        if (!read_row(table, has_labels, numbers, rows, error))
            return false;
    table->rest.end = end;
    return true;
}

// ---- The other ranks ----

static void serve_block(Block block, GByteArray *room, bpar_exchange *exchange)
{
    long float_bytes = most_rows(block.bytes, block.width) * block.width * (long)sizeof(float);
    g_byte_array_set_size(room, float_bytes + block.bytes);
    Rows rows = {.width = block.width, .values = (float *)(void *)room->data};
    char *text = (char *)room->data + float_bytes;
    bpar_exchange_clear(exchange);
    bpar_exchange_receive(exchange, 0, &(bpar_piece){.address = text, .bytes = block.bytes});
    bpar_exchange_run(exchange);
    block.table.path = "";
    block.table.rest = (Span){text, text + block.bytes};
    block.table.line_number = 0;
    bool is_read = read_block(&block.table, block.bytes, block.has_labels, &rows, NULL);
    block.row_count = is_read ? rows.count : -1;
    bpar_send(0, &block, sizeof block);
    if (block.row_count > 0)
        bpar_send(0, rows.values, rows.count * rows.width * (long)sizeof(float));
}

void csv_lines_serve(void)
{
    g_autoptr(GByteArray) room = g_byte_array_new();
    bpar_exchange *exchange = bpar_exchange_new();
    for (Block block; bpar_receive(0, &block, sizeof block), block.bytes >= 0;)
        serve_block(block, room, exchange);
    bpar_exchange_free(exchange);
}

// ---- Rank 0 ----

void csv_lines_dismiss(void)
{
    for (int peer = 1; peer < team_size(); peer++)
        bpar_send(peer, &(Block){.bytes = -1}, sizeof(Block));
}

static long block_length(const Table *table, const char *begin)
{
    long left = table->rest.end - begin;
    const char *end = left > BLOCK_BYTES
                          ? memchr(begin + BLOCK_BYTES, table->line_end, left - BLOCK_BYTES)
                          : NULL;
    return end ? end + 1 - begin : left;
}

// Starts to send the blocks that follow rank 0's, and returns how many ranks now have one.
static int hand_out(Block model, int readers, bpar_exchange *exchange)
{
    const char *next = model.table.rest.begin + model.bytes;
    int peer = 1;
    bpar_exchange_clear(exchange);
    for (; peer < readers && next < model.table.rest.end; peer++, next += model.bytes) {
        model.bytes = block_length(&model.table, next);
        if (model.bytes > G_MAXINT / 4) // more than a reader makes room for
            break;
        bpar_send(peer, &model, sizeof model);
        bpar_exchange_send(exchange, peer,
                           &(bpar_piece){.address = (void *)next, .bytes = model.bytes});
    }
    bpar_exchange_begin(exchange);
    return peer;
}

// Its rows land after the others, and are not yet counted.
static Block receive_block(int peer, const Rows *rows)
{
    Block block;
    bpar_receive(peer, &block, sizeof block);
    if (block.row_count > 0)
        bpar_receive(peer, rows->values + rows->count * rows->width,
                     block.row_count * rows->width * (long)sizeof(float));
    return block;
}

// `start` is what the block's reader knew of the table.
static bool take_block(Table *table, const Table *start, const Block *block, Rows *rows,
                       GError **error)
{
    if (block->row_count < 0 || table->has_met_point != start->has_met_point)
        return read_block(table, block->bytes, block->has_labels, rows, error);
    rows->count += block->row_count;
    table->rest.begin += block->bytes;
    table->line_number += block->table.line_number;
    table->point = block->table.point;
    table->has_met_point = block->table.has_met_point;
    return true;
}

static bool read_round(Table *table, bool has_labels, int readers, Rows *rows, GError **error)
{
    Block own = {*table, block_length(table, table->rest.begin), rows->width, has_labels, 0};
    if (readers == 1)
        return read_block(table, own.bytes, has_labels, rows, error);
    bpar_exchange *exchange = bpar_exchange_new();
    readers = hand_out(own, readers, exchange);
    bool is_read = read_block(table, own.bytes, has_labels, rows, error);
    bpar_exchange_end(exchange);
    bpar_exchange_free(exchange);
    for (int peer = 1; peer < readers; peer++) {
        Block block = receive_block(peer, rows);
        is_read = is_read && take_block(table, &own.table, &block, rows, error);
    }
    return is_read;
}

static long count_lines(const Table *table)
{
    long count = 1;
    for (const char *text = table->rest.begin; text; count++)
        if ((text = memchr(text, table->line_end, table->rest.end - text)))
            text++;
    return count;
}

bool csv_lines_read(Table *table, bool has_labels, int readers, Rows *rows, GError **error)
{
    const char *begin = table->line.begin, *end = table->rest.end;
    long capacity = MIN(count_lines(table), most_rows(end - begin, rows->width));
    rows->values = ALIGNED_NEW(float, capacity * rows->width);
    table->rest.begin = begin; // to take the current line again
    table->line_number--;
    while (table->rest.begin < end) {
        if (!read_round(table, has_labels, readers, rows, error))
            return false;
        progress_show("reading inputs", table->rest.begin - begin, end - begin);
    }
    return true;
}
