// When the buffer fills, its lower half is written out, and extends the last run if it can. Tokens
// mostly come nearly in order, and then the file is one run, with nothing to merge.
#include "host/sorter.h"

#include "host/spill.h"

#include <string.h>

enum { BUFFER = 8192, SMALLEST_PAGE = 16, PAGES = 2048 };

typedef struct {
    size_t begin, end; // in the file, in tokens
    size_t unread;
    Token *page, *head, *page_end;
} Run;

struct Sorter {
    GCompareDataFunc compare;
    void *context;
    Token buffer[BUFFER], last_written, current;
    size_t count, taken;
    bool is_shuffled, is_reading;
    Spill spill;
    GArray *runs;
    size_t page_size;
    Token *pages;
    Run **merge; // a heap of the runs that have a head
    size_t merging;
};

Sorter *buran_sorter_new(GCompareDataFunc compare, void *context)
{
    Sorter *sorter = g_new0(Sorter, 1);
    sorter->compare = compare;
    sorter->context = context;
    sorter->runs = g_array_new(false, true, sizeof(Run));
    return sorter;
}

void buran_sorter_rewind(Sorter *sorter)
{
    g_clear_pointer(&sorter->merge, g_free);
    g_clear_pointer(&sorter->pages, g_free);
    sorter->taken = 0;
}

static void reset(Sorter *sorter)
{
    buran_sorter_rewind(sorter);
    buran_spill_clear(&sorter->spill);
    g_array_set_size(sorter->runs, 0);
    sorter->count = 0;
    sorter->is_reading = false;
}

void buran_sorter_free(Sorter *sorter)
{
    reset(sorter);
    g_array_unref(sorter->runs);
    g_free(sorter);
}

static bool is_before(const Sorter *sorter, const Token *a, const Token *b)
{
    return sorter->compare(a, b, sorter->context) < 0;
}

static void sort_buffer(Sorter *sorter)
{
    if (sorter->is_shuffled)
        g_qsort_with_data(sorter->buffer, (int)sorter->count, sizeof(Token), sorter->compare,
                          sorter->context);
    sorter->is_shuffled = false;
}

static void write_least(Sorter *sorter, size_t count)
{
    GArray *runs = sorter->runs;
    size_t written = sorter->spill.size / sizeof(Token);
    sort_buffer(sorter);
    if (!runs->len || is_before(sorter, &sorter->buffer[0], &sorter->last_written))
        g_array_append_vals(runs, &(Run){.begin = written}, 1);
    g_array_index(runs, Run, runs->len - 1).end = written + count;
    buran_spill_append(&sorter->spill, sorter->buffer, count * sizeof(Token));
    sorter->last_written = sorter->buffer[count - 1];
    sorter->count -= count;
    memmove(sorter->buffer, sorter->buffer + count, sorter->count * sizeof(Token));
}

// Where runs stay short, keeping half of the buffer back would only sort it twice.
static bool is_hopeless(const Sorter *sorter)
{
    size_t runs = sorter->runs->len;
    return runs > 4 && sorter->spill.size / sizeof(Token) < runs * 2 * BUFFER;
}

void buran_sorter_add(Sorter *sorter, const Token *token)
{
    if (sorter->is_reading)
        reset(sorter);
    if (sorter->count == BUFFER)
        write_least(sorter, is_hopeless(sorter) ? BUFFER : BUFFER / 2);
    if (sorter->count && !sorter->is_shuffled)
        sorter->is_shuffled = is_before(sorter, token, &sorter->buffer[sorter->count - 1]);
    sorter->buffer[sorter->count++] = *token;
}

// ---- Merging ----

// False if the run has ended.
static bool turn_page(const Sorter *sorter, Run *run)
{
    size_t count = MIN(sorter->page_size, run->end - run->unread);
    buran_spill_read(&sorter->spill, run->unread * sizeof(Token), run->page, count * sizeof(Token));
    run->unread += count;
    run->head = run->page;
    run->page_end = run->page + count;
    return count > 0;
}

static bool leads(const Sorter *sorter, const Run *a, const Run *b)
{
    int order = sorter->compare(a->head, b->head, sorter->context);
    return order < 0 || (order == 0 && a < b);
}

static void sink(Sorter *sorter, size_t hole)
{
    Run **heap = sorter->merge, *run = heap[hole];
    for (size_t child; (child = 2 * hole + 1) < sorter->merging; hole = child) {
        child += child + 1 < sorter->merging && leads(sorter, heap[child + 1], heap[child]);
        if (leads(sorter, run, heap[child]))
            break;
        heap[hole] = heap[child];
    }
    heap[hole] = run;
}

static void start_merge(Sorter *sorter)
{
    if (sorter->count)
        write_least(sorter, sorter->count);
    sorter->page_size = MAX(SMALLEST_PAGE, PAGES / sorter->runs->len);
    sorter->pages = g_new(Token, sorter->page_size * sorter->runs->len);
    sorter->merging = sorter->runs->len;
    sorter->merge = g_new(Run *, sorter->merging);
    for (size_t i = sorter->merging; i-- > 0;) {
        Run *run = &g_array_index(sorter->runs, Run, i);
        run->unread = run->begin;
        run->page = sorter->pages + i * sorter->page_size;
        turn_page(sorter, run);
        sorter->merge[i] = run;
        sink(sorter, i);
    }
}

static const Token *next_merged(Sorter *sorter)
{
    if (!sorter->merging)
        return NULL;
    Run *run = sorter->merge[0];
    sorter->current = *run->head++;
    if (run->head == run->page_end && !turn_page(sorter, run))
        sorter->merge[0] = sorter->merge[--sorter->merging];
    sink(sorter, 0);
    return &sorter->current;
}

const Token *buran_sorter_next(Sorter *sorter)
{
    sorter->is_reading = true;
    if (!sorter->runs->len) {
        sort_buffer(sorter);
        return sorter->taken < sorter->count ? &sorter->buffer[sorter->taken++] : NULL;
    }
    if (!sorter->merge)
        start_merge(sorter);
    return next_merged(sorter);
}
