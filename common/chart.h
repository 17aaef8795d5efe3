// Line charts, as SVG.
#pragma once

#include <glib.h>

#include <stdbool.h>

// A point that is not finite, or not positive on a logarithmic axis, breaks the line.
typedef struct {
    const char *name; // in the legend, or NULL
    const double *x, *y;
    long count;
    bool is_dashed, has_markers;
} ChartLine;

typedef enum {
    CHART_LINEAR,
    CHART_LOGARITHMIC,
    CHART_DATES, // seconds since 1970, shown in UTC
} ChartScale;

// Its range covers the lines, and `least` to `most` too if those differ.
typedef struct {
    const char *label; // or NULL
    ChartScale scale;
    double least, most;
} ChartAxis;

typedef struct {
    const char *title; // or NULL
    ChartAxis x, y;
    const ChartLine *lines; // the n-th line of every chart has the same colour
    int line_count;
} Chart;

// A whole SVG file with the charts one below another. Texts may hold any bytes, and stay text.
GString *chart_draw(const Chart *charts, int count);
