#include "common/chart.h"

#include <math.h>

enum {
    WIDTH = 960,
    HEIGHT = 320, // of each chart
    LEFT = 76,
    RIGHT = 780, // the legend lies beyond
    TOP = 36,
    BOTTOM = 270,
    MOST_TICKS = 8,
    DAY = 86400,
};

// Okabe and Ito's colours, which the colour-blind can tell apart.
static const char *const colours[] = {"#0072b2", "#d55e00", "#009e73", "#000000",
                                      "#cc79a7", "#e69f00", "#56b4e9", "#999999"};

// ---- Text ----

// XML has no way to write control characters or bytes that are not UTF-8.
static void draw_text(GString *svg, double x, double y, const char *attributes, const char *text)
{
    if (!text)
        return;
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autoptr(GString) printable = g_string_new(NULL);
    for (const char *next = valid; *next; next = g_utf8_next_char(next)) {
        gunichar character = g_utf8_get_char(next);
        g_string_append_unichar(printable, g_unichar_isprint(character) ? character : ' ');
    }
    g_autofree char *escaped = g_markup_escape_text(printable->str, -1);
    g_string_append_printf(svg, "<text x=\"%.1f\" y=\"%.1f\" %s>%s</text>\n", x, y, attributes,
                           escaped);
}

// ---- Rulers ----

// An axis laid on the page. On a logarithmic one, `least`, `most` and `step` are exponents of 10.
typedef struct {
    ChartScale scale;
    double least, most, step;
    double first_pixel, last_pixel;
} Ruler;

static double measure(ChartScale scale, double value)
{
    return scale == CHART_LOGARITHMIC ? log10(value) : value;
}

static double pixel_of(const Ruler *ruler, double measured)
{
    double share = (measured - ruler->least) / (ruler->most - ruler->least);
    return ruler->first_pixel + share * (ruler->last_pixel - ruler->first_pixel);
}

static void cover(Ruler *ruler, double value)
{
    double measured = measure(ruler->scale, value);
    if (isfinite(measured)) {
        ruler->least = fmin(ruler->least, measured);
        ruler->most = fmax(ruler->most, measured);
    }
}

// The least of 1, 2, 5, 10, 20 and so on that is at least `step`.
static double round_step(double step)
{
    double unit = pow(10, floor(log10(step))), digit = step / unit;
    return unit * (digit <= 1 ? 1 : digit <= 2 ? 2 : digit <= 5 ? 5 : 10);
}

static double round_duration(double seconds)
{
    static const int steps[] = {1, 5, 15, 60, 300, 900, 3600, 10800, 21600, 43200, DAY};
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++)
        if (seconds <= steps[i])
            return steps[i];
    return DAY * round_step(seconds / DAY);
}

static void choose_step(Ruler *ruler)
{
    if (ruler->least > ruler->most)
        ruler->least = ruler->most = 0;
    double least_range = 1e-9 * fabs(ruler->least);
    if (ruler->most - ruler->least <= least_range) {
        ruler->least -= fmax(least_range, 1);
        ruler->most += fmax(least_range, 1);
    }
    double step = (ruler->most - ruler->least) / MOST_TICKS;
    ruler->step = ruler->scale == CHART_DATES         ? round_duration(1.3 * step)
                  : ruler->scale == CHART_LOGARITHMIC ? ceil(step)
                                                      : round_step(step);
}

static Ruler ruler_of(const Chart *chart, bool is_y)
{
    const ChartAxis *axis = is_y ? &chart->y : &chart->x;
    Ruler ruler = {axis->scale, INFINITY, -INFINITY, 0, is_y ? BOTTOM : LEFT, is_y ? TOP : RIGHT};
    if (axis->least != axis->most) {
        cover(&ruler, axis->least);
        cover(&ruler, axis->most);
    }
    for (const ChartLine *line = chart->lines; line < chart->lines + chart->line_count; line++)
        for (long i = 0; i < line->count; i++)
            cover(&ruler, is_y ? line->y[i] : line->x[i]);
    choose_step(&ruler);
    if (is_y || ruler.scale == CHART_LOGARITHMIC) {
        ruler.least = floor(ruler.least / ruler.step) * ruler.step;
        ruler.most = ceil(ruler.most / ruler.step) * ruler.step;
    }
    return ruler;
}

static char *tick_label(const Ruler *ruler, double measured)
{
    if (ruler->scale != CHART_DATES) {
        double value = ruler->scale == CHART_LOGARITHMIC ? pow(10, measured) : measured;
        return g_strdup_printf(fabs(value) < 1e7 ? "%.10g" : "%g", value + 0.0);
    }
    g_autoptr(GDateTime) date = g_date_time_new_from_unix_utc((gint64)measured);
    const char *format = ruler->step < 60           ? "%H:%M:%S"
                         : ruler->step < DAY        ? "%m-%d %H:%M"
                         : ruler->step < 100. * DAY ? "%Y-%m-%d"
                                                    : "%Y-%m";
    return date ? g_date_time_format(date, format) : NULL;
}

static void draw_ticks(GString *svg, const Ruler *ruler, bool is_y)
{
    long last = (long)floor(ruler->most / ruler->step + 1e-6);
    for (long tick = (long)ceil(ruler->least / ruler->step - 1e-6); tick <= last; tick++) {
        double pixel = pixel_of(ruler, (double)tick * ruler->step);
        g_autofree char *label = tick_label(ruler, (double)tick * ruler->step);
        if (is_y) {
            g_string_append_printf(svg, "<path d=\"M%d %.1fH%d\" stroke=\"#ddd\"/>\n", LEFT, pixel,
                                   RIGHT);
            draw_text(svg, LEFT - 6, pixel + 4, "text-anchor=\"end\"", label);
        } else {
            g_string_append_printf(svg, "<path d=\"M%.1f %dV%d\" stroke=\"#ddd\"/>\n", pixel, TOP,
                                   BOTTOM);
            draw_text(svg, pixel, BOTTOM + 16, "text-anchor=\"middle\"", label);
        }
    }
}

// ---- Lines ----

static void end_path(GString *svg, const ChartLine *line, const char *colour)
{
    g_string_append_printf(svg, "\" stroke=\"%s\" stroke-width=\"1.5\" fill=\"none\"%s/>\n", colour,
                           line->is_dashed ? " stroke-dasharray=\"5 3\"" : "");
}

static bool locate(const ChartLine *line, long i, const Ruler *rulers, double *x, double *y)
{
    if (i < 0 || i >= line->count)
        return false;
    *x = pixel_of(&rulers[0], measure(rulers[0].scale, line->x[i]));
    *y = pixel_of(&rulers[1], measure(rulers[1].scale, line->y[i]));
    return isfinite(*x) && isfinite(*y);
}

// A point with no neighbour gets a marker, or it would not show.
static void draw_line(GString *svg, const ChartLine *line, const Ruler *rulers, const char *colour)
{
    g_autoptr(GString) markers = g_string_new(NULL);
    double x, y, unused;
    g_string_append(svg, "<path d=\"");
    for (long i = 0; i < line->count; i++) {
        if (!locate(line, i, rulers, &x, &y))
            continue;
        bool continues = locate(line, i - 1, rulers, &unused, &unused);
        g_string_append_printf(svg, "%c%.1f %.1f", continues ? 'L' : 'M', x, y);
        if (line->has_markers || !(continues || locate(line, i + 1, rulers, &unused, &unused)))
            g_string_append_printf(
                markers, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"2.5\" fill=\"%s\"/>\n", x, y, colour);
    }
    end_path(svg, line, colour);
    g_string_append(svg, markers->str);
}

static void draw_key(GString *svg, const ChartLine *line, int row, const char *colour)
{
    int y = TOP + 8 + 18 * row;
    g_string_append_printf(svg, "<path d=\"M%d %dh22", RIGHT + 12, y);
    end_path(svg, line, colour);
    draw_text(svg, RIGHT + 40, y + 4, "text-anchor=\"start\"", line->name);
}

// ---- Charts ----

static void draw_frame(GString *svg, const Chart *chart)
{
    g_string_append_printf(svg, "<path d=\"M%d %dV%dH%d\" stroke=\"#444\" fill=\"none\"/>\n", LEFT,
                           TOP, BOTTOM, RIGHT);
    draw_text(svg, LEFT, TOP - 12, "font-size=\"14\" font-weight=\"bold\"", chart->title);
    draw_text(svg, (LEFT + RIGHT) / 2.0, BOTTOM + 36, "text-anchor=\"middle\"", chart->x.label);
    draw_text(svg, -(TOP + BOTTOM) / 2.0, 16, "text-anchor=\"middle\" transform=\"rotate(-90)\"",
              chart->y.label);
}

static void draw_chart(GString *svg, const Chart *chart)
{
    const Ruler rulers[] = {ruler_of(chart, false), ruler_of(chart, true)};
    draw_ticks(svg, &rulers[0], false);
    draw_ticks(svg, &rulers[1], true);
    draw_frame(svg, chart);
    for (int i = 0, keys = 0; i < chart->line_count; i++) {
        const char *colour = colours[i % G_N_ELEMENTS(colours)];
        draw_line(svg, &chart->lines[i], rulers, colour);
        if (chart->lines[i].name)
            draw_key(svg, &chart->lines[i], keys++, colour);
    }
}

GString *chart_draw(const Chart *charts, int count)
{
    GString *svg = g_string_new(NULL);
    g_string_printf(svg,
                    "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
                    "viewBox=\"0 0 %d %d\" font-family=\"sans-serif\" font-size=\"12\">\n"
                    "<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/>\n",
                    WIDTH, HEIGHT * count, WIDTH, HEIGHT * count);
    for (int i = 0; i < count; i++) {
        g_string_append_printf(svg, "<g transform=\"translate(0 %d)\">\n", i * HEIGHT);
        draw_chart(svg, &charts[i]);
        g_string_append(svg, "</g>\n");
    }
    return g_string_append(svg, "</svg>\n");
}
