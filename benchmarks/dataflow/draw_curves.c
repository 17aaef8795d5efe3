// Prints paper.py's curves as SVG. For each chart, the arguments are a title and then its lines'
// values, on 1, 2, 4 ... 128 cores.
#include "common/chart.h"

#include <stdio.h>
#include <stdlib.h>

enum { CHARTS = 6, LINES = 6, POINTS = 8 };

typedef struct {
    ChartLine lines[LINES];
    double values[LINES][POINTS];
} Curves;

static Chart read_chart(char **arguments, Curves *curves)
{
    static const double cores[POINTS] = {1, 2, 4, 8, 16, 32, 64, 128};
    static const char *const names[LINES] = {"1 sample",  "1, paper",    "10 samples",
                                             "10, paper", "100 samples", "100, paper"};
    const char *title = *arguments++;
    for (int line = 0; line < LINES; line++) {
        for (int point = 0; point < POINTS; point++)
            curves->values[line][point] = g_ascii_strtod(*arguments++, NULL);
        curves->lines[line] =
            (ChartLine){names[line], cores, curves->values[line], POINTS, .is_dashed = line % 2};
    }
    return (Chart){title, .x = {.label = "cores", .scale = CHART_LOGARITHMIC},
                   .lines = curves->lines, .line_count = LINES};
}

int main(int argc, char **argv)
{
    enum { CHART_ARGUMENTS = 1 + LINES * POINTS };
    if (argc != 1 + CHARTS * CHART_ARGUMENTS) {
        fputs("draw_curves: paper.py runs this\n", stderr);
        return EXIT_FAILURE;
    }
    Curves curves[CHARTS];
    Chart charts[CHARTS];
    for (long i = 0; i < CHARTS; i++)
        charts[i] = read_chart(argv + 1 + i * CHART_ARGUMENTS, &curves[i]);
    g_autoptr(GString) svg = chart_draw(charts, CHARTS);
    return fputs(svg->str, stdout) < 0 || fflush(stdout) != 0;
}
