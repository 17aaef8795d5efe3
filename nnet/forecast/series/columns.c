#include "forecast/series/columns.h"

#include "common/memory.h"

#include <string.h>

enum { MOST_DETAIL_LINES = 12 };

void columns_clear(Columns *columns)
{
    g_strfreev(columns->names);
}

char *columns_channel_name(const Columns *columns, int channel)
{
    int column = channel + (channel >= columns->time ? columns->time_count : 0);
    return columns->names && *columns->names[column] ? g_strdup(columns->names[column])
                                                     : g_strdup_printf("column %d", column + 1);
}

Span columns_time_text(const Columns *columns, const Span *fields)
{
    return (Span){fields[columns->time].begin, fields[columns->time + columns->time_count - 1].end};
}

static bool is_one_of(Span field, const char *const *words)
{
    while (*words && !span_is(field, *words))
        words++;
    return *words != NULL;
}

bool is_missing_value(Span field)
{
    static const char *const words[] = {"", "na", "nan", "n/a", "#n/a", "null", "none", NULL};
    return is_one_of(field, words);
}

static bool is_number(Table table, Span field)
{
    return table_number(&table, field, &(double){0});
}

// ---- The header ----

typedef struct {
    int fields, numbers, words, units; // units are words in brackets, and dashes
    int first_time;                    // its column, or -1
} Look;

static Look look_at(const Table *table)
{
    Look look = {.first_time = -1};
    SpellingKind kind;
    for (Span rest = table->line, field; table_next_field(table, &rest, &field); look.fields++)
        if (stamp_recognise(field, &kind))
            look.first_time = look.first_time < 0 ? look.fields : look.first_time;
        else if (is_number(*table, field) || (field.begin < field.end && is_missing_value(field)))
            look.numbers++;
        else if (field.begin < field.end) {
            look.words++;
            look.units += *field.begin == '(' || *field.begin == '[' || span_is(field, "-");
        }
    return look;
}

static bool has_wider_header_below(Table table, int fields)
{
    for (int line = 0; line < MOST_DETAIL_LINES && table_next_line(&table); line++) {
        Look look = look_at(&table);
        if (look.fields > fields && table.separator != ' ')
            return look.words > look.numbers && look.first_time < 0;
    }
    return false;
}

// A damaged first row must not pass for a header, nor a year or a date for the first row.
static bool is_data(Table table, int header_fields)
{
    Look look = look_at(&table);
    if ((look.words > 0 || header_fields < look.fields) &&
        has_wider_header_below(table, look.fields))
        return false;
    char separator = table.separator;
    Look next = table_next_line(&table) ? look_at(&table) : look;

    if (look.first_time < 0 && next.first_time >= 0)
        return look.numbers > 0 && look.fields > 1 && header_fields == look.fields &&
               separator == table.separator;
    if (look.words == 0)
        return true;
    return separator != ' ' && (look.first_time == 0 || look.numbers > look.words ||
                                (look.numbers > 0 && header_fields == look.fields));
}

static char *name_of(Span field)
{
    GString *name = g_string_new_len(field.begin, field.end - field.begin);
    g_string_replace(name, "\"\"", "\"", 0);
    return g_strstrip(g_string_free(name, false));
}

static void take_names(Columns *columns, const Table *header)
{
    columns->names = g_new0(char *, columns->count + 1);
    Span rest = header->line, field;
    for (int i = 0; i < columns->count; i++)
        columns->names[i] = table_next_field(header, &rest, &field) ? name_of(field) : g_strdup("");
}

static int widest_row(Table table, long rows)
{
    int widest = 0;
    for (long row = 0; row < rows && table_next_line(&table); row++) {
        int fields = table_fields(&table, NULL, 0);
        widest = MAX(widest, fields);
    }
    return widest;
}

// A row whose only value is its first shows its separator among what the table drops at its end.
static char separator_after(const Table *row)
{
    for (const char *next = row->line.end; next < row->rest.begin; next++)
        if (*next == ',' || *next == ';' || *next == '\t')
            return *next;
    return '\0';
}

// Under a lone name, 12,5 is one number.
static char choose_separator(const Table *first, const Table *header)
{
    Table whole = *first;
    whole.separator = ';';
    Span field, rest = first->line;
    bool is_one_number = table_next_field(&whole, &rest, &field) && rest.begin == rest.end &&
                         is_number(whole, field);
    bool is_header_parted = header && header->separator != ' ';
    bool is_one_value = is_one_number || stamp_recognise(first->line, &(SpellingKind){0});
    char after = (char)(is_one_value ? separator_after(first) : '\0');
    if (after &&
        (is_header_parted ? header->separator == after : !header && first->separator == ' '))
        return after;
    if (is_header_parted && (first->separator == ' ' || header->separator == ';'))
        return (char)(is_one_number && header->separator == ',' ? ';' : header->separator);
    if (is_one_number && (first->separator == ' ' || (header && !is_header_parted)))
        return ';';
    return first->separator;
}

// Of the lines above the data, the header is the last with the most names.
static bool find_header(const Table *top, long first_line, Table *header)
{
    int most_names = 0;
    for (Table line = *top; table_next_line(&line) && line.line_number < first_line;) {
        Look look = look_at(&line);
        int names = look.words + look.numbers - look.units;
        if (names >= MAX(most_names, 1) && (look.units < look.words || most_names == 0)) {
            most_names = names;
            *header = line;
        }
    }
    return most_names > 0;
}

bool columns_find(Columns *columns, Table *table, long rows)
{
    Table top = *table, first = *table, above = {0}, header;
    *columns = (Columns){0};
    for (int fields = 0;; above = *table = first) {
        if (!table_next_line(&first))
            return false;
        if (is_data(first, fields))
            break;
        fields = first.separator == ' ' ? 0 : table_fields(&first, NULL, 0);
    }
    top.separator = table->separator = choose_separator(&first, above.path ? &above : NULL);
    table_fix_separator(table);
    table_fix_separator(&top);
    int needed = widest_row(*table, 1);
    bool has_header = find_header(&top, first.line_number, &header);
    int named = has_header ? table_fields(&header, NULL, 0) : 0;
    has_header = has_header && (named > 1 || needed == 1);
    columns->count = has_header ? named : widest_row(*table, rows);
    if (has_header)
        take_names(columns, &header);
    return true;
}

// ---- The time column ----

typedef enum { UNRELATED, COUNTER, TIME } Meaning;

static Meaning meaning_of(const char *name)
{
    static const char *const times[] = {"time",  "date", "datetime", "timestamp", "epoch",
                                        "stamp", "ds",   "ts",       "unix",      NULL};
    static const char *const counters[] = {"",     "t",      "step", "tick",   "index",   "period",
                                           "year", "month",  "week", "day",    "hour",    "minute",
                                           "row",  "second", "id",   "sample", "quarter", NULL};
    Span word = {name, name + strcspn(name, " _([")};
    if (is_one_of(word, times))
        return TIME;
    return is_one_of((Span){name, name + strlen(name)}, counters) ? COUNTER : UNRELATED;
}

typedef struct {
    long times, rises, falls;
    SpellingKind kind; // of the times
    double first;      // number
} Survey;

static Survey survey_column(Table table, long rows, int column)
{
    Survey survey = {0};
    g_autofree Span *fields = ZEROED_NEW(Span, column + 1);
    double before = 0, value;
    for (long row = 0, numbers = 0; row < rows && table_next_line(&table); row++) {
        if (table_fields(&table, fields, column + 1) <= column)
            continue;
        SpellingKind kind;
        if (table_number(&table, fields[column], &value)) {
            survey.first = numbers == 0 ? value : survey.first;
            survey.rises += numbers > 0 && value > before;
            survey.falls += numbers++ > 0 && value <= before;
            before = value;
        } else if (stamp_recognise(fields[column], &kind) && survey.times++ == 0)
            survey.kind = kind;
    }
    return survey;
}

// The column of the first date or time of day in the first few rows, or -1.
static int find_spelled_time(Table table)
{
    for (int row = 0; row < 3 && table_next_line(&table); row++) {
        Look look = look_at(&table);
        if (look.first_time >= 0)
            return look.first_time;
    }
    return -1;
}

// A column "time" that falls now and then is out of order. One called "hour" is a channel.
static int find_counted_time(const Columns *columns, const Table *table, long rows)
{
    for (int column = 0; columns->names && columns->count > 1 && column < columns->count;
         column++) {
        Meaning meaning = meaning_of(columns->names[column]);
        if (meaning == UNRELATED || (meaning == COUNTER && column > 0))
            continue;
        Survey survey = survey_column(*table, rows, column);
        bool is_cyclic = survey.falls > 2 || (survey.falls > 0 && survey.first <= 1 &&
                                              strlen(columns->names[column]) > 2 &&
                                              survey.rises <= 60 * (survey.falls + 1));
        if (survey.rises > 3 * survey.falls && (meaning == TIME || !is_cyclic))
            return column;
    }
    return -1;
}

static int find_named(const Columns *columns, const char *wanted)
{
    for (int column = 0; columns->names && column < columns->count; column++)
        if (g_ascii_strcasecmp(columns->names[column], wanted) == 0)
            return column;
    gint64 number;
    return g_ascii_string_to_signed(wanted, 10, 1, columns->count, &number, NULL) ? (int)number - 1
                                                                                  : -1;
}

static int count_names(char **names, const char *const *wanted)
{
    int count = 0;
    while (wanted[count] && names[count] && g_ascii_strcasecmp(names[count], wanted[count]) == 0)
        count++;
    return count;
}

// Columns called year, month, day and so on, side by side.
static bool find_time_in_parts(Columns *columns, Spelling *spelling, const Table *table, int column)
{
    static const char *const orders[][MOST_TIME_PARTS + 1] = {
        [ORDER_UNKNOWN] = {"year", "month", "day", "hour", "minute", "second"},
        [DAY_FIRST] = {"day", "month", "year", "hour", "minute", "second"},
        [MONTH_FIRST] = {"month", "day", "year", "hour", "minute", "second"}};
    for (DateOrder order = ORDER_UNKNOWN; columns->names && order <= MONTH_FIRST; order++) {
        int parts = count_names(columns->names + column, orders[order]);
        if (order != ORDER_UNKNOWN ? parts < 3
                                   : parts < 2 || survey_column(*table, 1, column).first < 1000)
            continue;
        columns->time = column;
        columns->time_count = parts;
        *spelling = (Spelling){SPELLED_DATE, order, .parts = parts};
        return true;
    }
    return false;
}

static bool is_named_as_time(const Columns *columns, int column)
{
    static const char *const dates[] = {"day", "month", NULL};
    const char *name = columns->names ? columns->names[column] : "";
    return meaning_of(name) == TIME || is_one_of((Span){name, name + strlen(name)}, dates);
}

bool columns_find_time(Columns *columns, Spelling *spelling, Table table, long rows,
                       const char *wanted, GError **error)
{
    if (g_strcmp0(wanted, "none") == 0)
        return true;
    int column = wanted ? find_named(columns, wanted) : find_spelled_time(table);
    if (column < 0 && wanted)
        return fail(error, "%s: there is no column \"%s\"", table.path, wanted);
    for (int first = 0; first < columns->count; first++)
        if ((column < 0 || column == first) && find_time_in_parts(columns, spelling, &table, first))
            return true;
    column = column < 0 ? find_counted_time(columns, &table, rows) : column;
    if (column < 0 || column >= columns->count)
        return true;
    Survey survey = survey_column(table, 3, column), next = survey_column(table, 3, column + 1);
    bool is_named = is_named_as_time(columns, column);
    bool is_split = survey.kind == SPELLED_DATE && next.times > 0 && next.kind == SPELLED_TIME &&
                    column + 1 < columns->count;
    columns->time = column;
    columns->time_count = 1 + is_split;
    *spelling = survey.times > 0 ? (Spelling){survey.kind, .joiner = is_split ? ',' : '\0'}
                                 : spelling_of_numbers(survey.first, is_named);
    return true;
}
