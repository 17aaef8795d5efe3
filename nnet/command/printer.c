#include "command/printer.h"

#include "common/number.h"
#include "common/progress.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { BUFFER_BYTES = 1 << 16 };

struct Printer {
    int width, line_width;
    bool lists_categories, is_terminal;
    long samples;
    GString *zeros; // the text of a sample that is all zero
    GString *kept;
    char *end;
    char buffer[BUFFER_BYTES + 4 * NUMBER_MOST_CHARACTERS];
};

Printer *printer_new(int width, int lines, bool lists_categories, GString *kept)
{
    Printer *printer = g_new0(Printer, 1);
    printer->width = width;
    printer->line_width = width / lines;
    printer->lists_categories = lists_categories;
    printer->is_terminal = !kept && isatty(STDOUT_FILENO);
    printer->kept = kept;
    printer->end = printer->buffer;
    printer->zeros = g_string_new("");
    for (int i = 1; i <= width; i++)
        g_string_append(printer->zeros, i % printer->line_width ? "0," : "0\n");
    return printer;
}

static void flush(Printer *printer)
{
    if (printer->is_terminal)
        progress_clear();
    if (printer->kept)
        g_string_append_len(printer->kept, printer->buffer, printer->end - printer->buffer);
    else
        fwrite(printer->buffer, 1, printer->end - printer->buffer, stdout);
    printer->end = printer->buffer;
}

void printer_free(Printer *printer)
{
    flush(printer);
    g_string_free(printer->zeros, true);
    g_free(printer);
}

static void add_text(Printer *printer, const char *text, long length)
{
    for (long count; length > 0; text += count, length -= count) {
        if (printer->end >= printer->buffer + BUFFER_BYTES)
            flush(printer);
        count = MIN(length, printer->buffer + BUFFER_BYTES - printer->end);
        printer->end = mempcpy(printer->end, text, count);
    }
}

static void add_line(Printer *printer, const float *values)
{
    for (int i = 0; i < printer->line_width; i++) {
        if (printer->end >= printer->buffer + BUFFER_BYTES)
            flush(printer);
        printer->end = number_format(printer->end, values[i]);
        *printer->end++ = ',';
    }
    printer->end[-1] = '\n';
}

static void add_category(Printer *printer, const float *values)
{
    for (int i = 0; values && i < printer->width; i++)
        if (values[i] != 0) {
            char line[24];
            add_text(printer, line, g_snprintf(line, sizeof line, "%ld\n", printer->samples));
            return;
        }
}

bool printer_add(Printer *printer, const Results *results, long count)
{
    for (long sample = 0; sample < count; sample++) {
        const float *values = results_row(results, sample);
        printer->samples++;
        if (printer->lists_categories)
            add_category(printer, values);
        else if (!values)
            add_text(printer, printer->zeros->str, (long)printer->zeros->len);
        else
            for (int first = 0; first < printer->width; first += printer->line_width)
                add_line(printer, values + first);
    }
    if (printer->is_terminal)
        flush(printer);
    return !ferror(stdout);
}
