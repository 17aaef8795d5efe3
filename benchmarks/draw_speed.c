// Reads the table that speed.py prints, and prints an SVG chart of each build's speed over gcc's.
#include "common/chart.h"

#include <stdio.h>
#include <stdlib.h>

enum { BUILDS = 3, MOST_PROGRAMS = 100, LINE_BYTES = 256 };

static int compare(const void *left, const void *right)
{
    double first = *(const double *)left, second = *(const double *)right;
    return (first > second) - (first < second);
}

// A row has a name, gcc's seconds, and the other builds'. One that was wrong counts as gcc's time.
static bool read_row(const char *line, double ratios[][MOST_PROGRAMS], long row)
{
    g_auto(GStrv) cells = g_strsplit(line, "|", -1);
    double serial = g_strv_length(cells) > 3 + BUILDS ? g_ascii_strtod(cells[2], NULL) : 0;
    for (int build = 0; build < BUILDS && serial > 0; build++) {
        double seconds = g_ascii_strtod(cells[3 + build], NULL);
        ratios[build][row] = seconds > 0 ? serial / seconds : 1;
    }
    return serial > 0;
}

int main(void)
{
    static const char *const names[BUILDS] = {"gcc autopar", "Polly", "bpar"};
    double ratios[BUILDS][MOST_PROGRAMS], places[MOST_PROGRAMS];
    long count = 0;
    for (char line[LINE_BYTES]; count < MOST_PROGRAMS && fgets(line, sizeof line, stdin);) {
        places[count] = (double)count + 1;
        count += read_row(line, ratios, count);
    }
    ChartLine lines[BUILDS];
    for (int build = 0; build < BUILDS; build++) {
        qsort(ratios[build], count, sizeof(double), compare);
        lines[BUILDS - 1 - build] =
            (ChartLine){names[build], places, ratios[build], count, .has_markers = true};
    }
    Chart chart = {"Speed over gcc -O3",
                   {.label = "programs, from each build's worst to its best"},
                   {.label = "times as fast", .scale = CHART_LOGARITHMIC},
                   lines,
                   BUILDS};
    g_autoptr(GString) svg = chart_draw(&chart, 1);
    return fputs(svg->str, stdout) < 0 || fflush(stdout) != 0;
}
