#include "emit/writer.h"

#include <string.h>

enum { INDENT = 4, WIDTH = 100 };

static void write_formatted(Writer *writer, const char *format, va_list arguments)
    G_GNUC_PRINTF(2, 0);

static void write_formatted(Writer *writer, const char *format, va_list arguments)
{
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    g_string_append_printf(writer->text, "%*s%s", writer->depth * INDENT, "", line);
}

void write_line(Writer *writer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_formatted(writer, format, arguments);
    va_end(arguments);
    while (g_str_has_suffix(writer->text->str + MAX(writer->text->len, 1) - 1, " "))
        g_string_truncate(writer->text, writer->text->len - 1);
    g_string_append_c(writer->text, '\n');
}

void write_open(Writer *writer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_formatted(writer, format, arguments);
    va_end(arguments);
    char last = writer->text->str[MAX(writer->text->len, 1) - 1];
    g_string_append(writer->text, last == ' ' || last == '\n' ? "{\n" : " {\n");
    writer->depth++;
}

void write_close(Writer *writer, const char *suffix)
{
    writer->depth--;
    write_line(writer, "}%s", suffix);
}

void write_for(Writer *writer, const char *pragma, const char *type, const char *name,
               const char *first, const char *end, const char *stride)
{
    Unit *unit = writer->unit;
    const char *declared = unit_format(unit, "%s %s", type, name);
    if (unit->is_c89) {
        write_open(writer, "%s", "");
        write_line(writer, "%s;", declared);
    }
    if (pragma)
        write_line(writer, "%s", pragma);
    write_open(writer, "for (%s = %s; %s < %s; %s%s)", unit->is_c89 ? name : declared, first, name,
               end, name, stride ? unit_format(unit, " += %s", stride) : "++");
}

void write_end_for(Writer *writer)
{
    write_close(writer, "");
    if (writer->unit->is_c89)
        write_close(writer, "");
}

void write_list(Writer *writer, const char *opening, const GPtrArray *items, const char *closing)
{
    g_autoptr(GString) line = g_string_new(opening);
    for (guint k = 0; k < items->len; k++) {
        const char *item = items->pdata[k];
        if (k > 0 && (size_t)writer->depth * INDENT + line->len + strlen(item) >= WIDTH) {
            write_line(writer, "%s", line->str);
            g_string_printf(line, "%*s", 2 * INDENT, "");
        }
        g_string_append_printf(line, "%s%s", item, k + 1 < items->len ? ", " : "");
    }
    write_line(writer, "%s%s", line->str, closing);
}

void write_comment(Writer *writer, const char *text)
{
    g_autoptr(GString) safe = g_string_new(text);
    g_string_replace(safe, "*/", "* /", 0);
    g_string_replace(safe, "/*", "/ *", 0);
    write_line(writer, "/* %s */", g_strdelimit(safe->str, "\n\r", ' '));
}

const char *join(Unit *unit, const GPtrArray *texts, const char *separator)
{
    g_autoptr(GString) joined = g_string_new("");
    for (guint k = 0; k < texts->len; k++)
        g_string_append_printf(joined, "%s%s", k ? separator : "", (const char *)texts->pdata[k]);
    return unit_format(unit, "%s", joined->str);
}

void add_text(GPtrArray *texts, const char *text)
{
    g_ptr_array_add(texts, (char *)text);
}
