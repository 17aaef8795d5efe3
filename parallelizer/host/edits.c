#include "host/edits.h"

#include "ir/source.h"

#include <string.h>

typedef struct {
    size_t begin, end, model;
    const char *text;
    bool is_line;
} Edit;

typedef struct {
    Unit *unit;
    GString *output;
    size_t copied;
    bool needs_mark; // lines were added since the last of the user's text
    // __LINE__ at the start of the line that begins at `counted`, and the next directive.
    unsigned line, directive;
    size_t counted;
} Writer;

Edits edits_new(Unit *unit)
{
    return (Edits){unit, unit_list(unit)};
}

static void add(Edits *edits, Edit model)
{
    Edit *edit = unit_allocate(edits->unit, sizeof *edit);
    *edit = model;
    g_ptr_array_add(edits->list, edit);
}

void edits_replace(Edits *edits, size_t begin, size_t end, const char *text)
{
    add(edits, (Edit){.begin = begin, .end = end, .text = text});
}

void edits_add_line(Edits *edits, size_t offset, size_t model, const char *text)
{
    add(edits, (Edit){offset, offset, model, text, true});
}

const char *line_end_of(const Unit *unit)
{
    size_t first = strcspn(unit->text, "\r\n");
    return g_str_has_prefix(unit->text + first, "\r\n") ? "\r\n" : "\n";
}

void append_lines(GString *output, const Unit *unit, const char *text)
{
    const char *line_end = line_end_of(unit);
    for (; *text; text++)
        if (*text == '\n')
            g_string_append(output, line_end);
        else if (*text != '\r')
            g_string_append_c(output, *text);
}

size_t byte_order_mark_length(const Unit *unit)
{
    static const char mark[] = "\xef\xbb\xbf";
    return g_str_has_prefix(unit->text, mark) ? strlen(mark) : 0;
}

static bool is_line_end(char character)
{
    return character == '\n' || character == '\r';
}

static bool sets_line(const Directive *directive)
{
    const char *keyword = directive->words->len ? directive->words->pdata[0] : "";
    return !directive->is_skipped && (g_str_equal(keyword, "line") || g_ascii_isdigit(*keyword));
}

// Offsets must not fall from one call to the next.
static unsigned line_at(Writer *writer, size_t offset)
{
    const Unit *unit = writer->unit;
    const GPtrArray *directives = unit->source->directives;
    for (;;) {
        size_t next = next_line_start(unit->text, unit->length, writer->counted);
        if (next > offset || next == writer->counted)
            return writer->line;
        writer->counted = next;
        writer->line++;
        for (; writer->directive < directives->len; writer->directive++) {
            const Directive *directive = directives->pdata[writer->directive];
            if (directive->end > next)
                break;
            if (sets_line(directive))
                writer->line = directive->line;
        }
    }
}

static void resume(Writer *writer)
{
    if (writer->needs_mark)
        g_string_append_printf(writer->output, "#line %u%s", line_at(writer, writer->copied),
                               line_end_of(writer->unit));
    writer->needs_mark = false;
}

static void copy_to(Writer *writer, size_t offset)
{
    if (offset <= writer->copied)
        return;
    resume(writer);
    g_string_append_len(writer->output, writer->unit->text + writer->copied,
                        (long)(offset - writer->copied));
    writer->copied = offset;
}

// The start of a line that only blanks part from the offset, or SIZE_MAX.
static size_t nearest_line_start(const Unit *unit, size_t offset)
{
    const char *text = unit->text;
    size_t before = offset, after = offset + strspn(text + offset, " \t");
    if (is_line_end(text[after]))
        return next_line_start(text, unit->length, after);
    while (before > 0 && (text[before - 1] == ' ' || text[before - 1] == '\t'))
        before--;
    size_t last = before;
    while (last > 0 && is_line_end(text[last - 1]))
        last--;
    bool is_spliced = last > 0 && text[last - 1] == '\\';
    return last < before && !is_spliced ? before : SIZE_MAX;
}

static const char *indent_at(Unit *unit, size_t offset)
{
    while (offset > 0 && !is_line_end(unit->text[offset - 1]))
        offset--;
    return unit_format(unit, "%.*s", (int)strspn(unit->text + offset, " \t"), unit->text + offset);
}

const char *edits_indent(const Edits *edits, size_t offset)
{
    return indent_at(edits->unit, offset);
}

const char *edits_mark(const Edits *edits, size_t offset)
{
    return unit_format(edits->unit, "#line %u\n",
                       line_at(&(Writer){edits->unit, .line = 1}, offset));
}

static void end_line(Writer *writer)
{
    const GString *output = writer->output;
    if (output->len && !is_line_end(output->str[output->len - 1]))
        g_string_append(writer->output, line_end_of(writer->unit));
}

static void write_line(Writer *writer, const Edit *edit)
{
    size_t start = nearest_line_start(writer->unit, edit->begin);
    bool is_directive = edit->text[0] == '#';
    copy_to(writer, start == SIZE_MAX ? edit->begin : start);
    if (start == SIZE_MAX && !is_directive && !strchr(edit->text, '\n') && !writer->needs_mark &&
        writer->unit->text[edit->begin] != '#') {
        bool is_spaced = g_ascii_isspace(writer->output->str[writer->output->len - 1]);
        g_string_append_printf(writer->output, is_spaced ? "%s " : " %s", edit->text);
        return;
    }
    end_line(writer);
    if (!is_directive)
        g_string_append(writer->output, indent_at(writer->unit, edit->model));
    append_lines(writer->output, writer->unit, edit->text);
    end_line(writer);
    writer->needs_mark = true;
}

static void write_replacement(Writer *writer, const Edit *edit)
{
    copy_to(writer, edit->begin);
    resume(writer);
    g_string_append(writer->output, edit->text);
    writer->copied = MAX(writer->copied, edit->end);
}

// What is put before a token comes before the token's replacement.
static int compare_edits(const void *left, const void *right)
{
    const Edit *first = *(Edit *const *)left, *second = *(Edit *const *)right;
    if (first->begin != second->begin)
        return first->begin < second->begin ? -1 : 1;
    return (first->end > first->begin) - (second->end > second->begin);
}

const char *edits_excerpt(Edits *edits, size_t begin, size_t end)
{
    g_autoptr(GString) text = g_string_new("");
    Writer writer = {edits->unit, text, .copied = begin};
    g_ptr_array_sort(edits->list, compare_edits);
    FOR_EACH (Edit, edit, edits->list)
        if (begin <= edit->begin && edit->end <= end)
            write_replacement(&writer, edit);
    copy_to(&writer, end);
    return unit_format(edits->unit, "%s", text->str);
}

void edits_write(Edits *edits, GString *output)
{
    Writer writer = {.unit = edits->unit,
                     .output = output,
                     .copied = byte_order_mark_length(edits->unit),
                     .line = 1};
    g_ptr_array_sort(edits->list, compare_edits); // stable
    FOR_EACH (Edit, edit, edits->list) {
        if (edit->is_line)
            write_line(&writer, edit);
        else
            write_replacement(&writer, edit);
    }
    copy_to(&writer, edits->unit->length);
    end_line(&writer);
}
