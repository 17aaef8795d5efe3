#include "sdm/experiment/report.h"

#include "common/chart.h"

#include <string.h>

static const char *const cue_names[CUE_KINDS] = {"exact", "cleared", "moved", "unknown"};

typedef enum { RECALLED, MISTAKEN, GUESSED, FALSE_ONES, LOST_ONES, MEASURES } Measure;

static double measure_of(const Score *score, Measure measure)
{
    long counts[MEASURES] = {100 * score->recalled, 100 * score->mistaken, 100 * score->guessed,
                             score->false_ones, score->lost_ones};
    return (double)counts[measure] / (double)score->reads;
}

// ---- The table ----

enum { LABELS = 4, COLUMNS = LABELS + MEASURES, FIELD_BYTES = 32, LEAST_WIDTH = 8 };

static const char headings[COLUMNS][FIELD_BYTES] = {
    "stored",          "decoder",          "cue",
    "reads",           "recalled_percent", "mistaken_percent",
    "guessed_percent", "false_positives",  "false_negatives"};

static void append_row(GString *text, const char (*fields)[FIELD_BYTES], char separator)
{
    for (int column = 0; column < COLUMNS; column++) {
        int width = separator == ' ' ? MAX((int)strlen(headings[column]), LEAST_WIDTH) : 0;
        g_string_append_printf(text, "%*s%c", width, fields[column],
                               column + 1 < COLUMNS ? separator : '\n');
    }
}

static void append_score(GString *text, const Score *score, char separator)
{
    char fields[COLUMNS][FIELD_BYTES] = {0};
    g_snprintf(fields[0], FIELD_BYTES, "%ld", score->stored);
    g_strlcpy(fields[1], score->decoder, FIELD_BYTES);
    g_strlcpy(fields[2], cue_names[score->cue], FIELD_BYTES);
    g_snprintf(fields[3], FIELD_BYTES, "%ld", score->reads);
    for (Measure measure = 0; measure < MEASURES; measure++)
        if (score->cue != CUE_UNKNOWN || measure == MISTAKEN)
            g_snprintf(fields[LABELS + measure], FIELD_BYTES, "%.4f", measure_of(score, measure));
    append_row(text, fields, separator);
}

GString *report_table(const GArray *scores, char separator)
{
    GString *text = g_string_new(NULL);
    append_row(text, headings, separator);
    for (guint i = 0; i < scores->len; i++)
        append_score(text, &g_array_index(scores, Score, i), separator);
    return text;
}

// ---- The chart ----

static void *keep(GPtrArray *owner, void *memory)
{
    g_ptr_array_add(owner, memory);
    return memory;
}

static ChartLine line_of(const Trial *trial, const Score *first, Measure measure, GPtrArray *owner)
{
    double *x = keep(owner, g_new(double, 2 * trial->steps)), *y = x + trial->steps;
    for (int step = 0; step < trial->steps; step++) {
        const Score *score = first + (size_t)step * CUE_KINDS * trial->decoders->len;
        x[step] = (double)score->stored;
        y[step] = measure_of(score, measure);
    }
    char *name = keep(owner, g_strdup_printf("%s, %s", first->decoder, cue_names[first->cue]));
    return (ChartLine){name, x, y, trial->steps, first->cue != CUE_EXACT, true};
}

static Chart chart_of(const Trial *trial, const GArray *scores, Measure measure, const char *title,
                      GPtrArray *owner)
{
    guint series = CUE_KINDS * trial->decoders->len;
    ChartLine *lines = keep(owner, g_new(ChartLine, series));
    Chart chart = {title, .x = {.label = "vectors stored"}, .lines = lines,
                   .y = {.label = measure == RECALLED ? "percent" : "mean for a read",
                         .most = measure == RECALLED ? 100 : 1}};
    for (guint i = 0; i < series; i++) {
        const Score *first = &g_array_index(scores, Score, i);
        if (first->cue != CUE_UNKNOWN)
            lines[chart.line_count++] = line_of(trial, first, measure, owner);
    }
    return chart;
}

GString *report_chart(const Trial *trial, const GArray *scores)
{
    g_autoptr(GPtrArray) owner = g_ptr_array_new_with_free_func(g_free);
    Chart charts[] = {chart_of(trial, scores, RECALLED, "Vectors recalled exactly", owner),
                      chart_of(trial, scores, FALSE_ONES, "False positives", owner),
                      chart_of(trial, scores, LOST_ONES, "False negatives", owner)};
    return chart_draw(charts, G_N_ELEMENTS(charts));
}
