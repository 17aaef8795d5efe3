// expect: distributed
// Bounds at the ends of int, and values that a compiler knows better than a kernel would.
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { N = 40 };
static double x[N], y[N];
static int key[N];

static void show(const char *name)
{
    printf("%s:", name);
    for (int i = 0; i < N; i++) printf(" %.17g", y[i]);
    puts("");
    memset(y, 0, sizeof y);
}

static void bounds(int most, int least)
{
    for (int i = 0; i < N; i++) {
        int low = INT_MAX, high = INT_MIN, total = 0;
        for (int j = 0; j < N; j++)
            if (key[j] == i) {
                if (j < low) low = j;
                if (j > high) high = j;
            }
        for (int j = high; j >= low; j--) total += j % 7 + 1;
        for (int j = low; j <= high; j += 2) total += j % 5 + 100;
        for (int j = 0; j < 10; j += most) total += 1000;
        y[i] = total;
    }
    show("empty");
    for (int i = 0; i < N; i++) {
        int up, down;
        for (up = 1; up <= most; up++)
            if (up * up > i) break;
        for (down = 9; down >= least; down--)
            if (3 * down < -i) break;
        y[i] = 100 * up + down;
    }
    show("unlimited");
    for (int i = 0; i < N; i++) {
        int parts = i % 4, k = 0;
        for (int j = 0; j < parts; j++, k += 12 / parts) y[i] += x[k];
        y[i] += k;
    }
    show("no parts");
}

static void far_apart(int rows, int columns)
{
    char *image = calloc(rows, columns), *row = image;
    if (!image) return;
    for (int i = 0; i < rows; i++, row += columns) y[i] = i;
    printf("%ld\n", (long)(row - image));
    free(image);
}

static void guarded_length(void)
{
    for (int i = 0; i < N; i++) {
        int n = 40 + i, extra = 50 - 150 * (i % 2);
        double first[n];
        for (int j = 0; j < n; j++) first[j] = j;
        if (i > 0) {
            if (extra < 0) continue;
            y[i] = 1;
        }
        double second[extra + 40], *from = first, *to = second;
        for (int t = 0; t < key[i]; t++) {
            for (int j = 0; j < n; j++) to[j] = from[n - 1 - j] + 1;
            double *other = from;
            from = to;
            to = other;
        }
        y[i] += from[3];
    }
    show("guarded");
}

static double tabulated(int k)
{
    static const double table[1100000] = {1, 2, 3};
    return table[k];
}

// Stands for a call that another file makes.
void change_multiplier(unsigned short parameters[7]) __asm__("lcong48");

static struct { unsigned low : 4, high : 4; } fields[N] = {{1, 7}, {9, 2}};

static double spread(double width);

static double percent(double z) { return 100 * erf(z); }
#define erf(z) percent(z)

static void constants(void)
{
    const double order = 3.7;
    double width = 0.6;
    for (int i = 0; i < N; i++) {
        double half = width / 2;
        y[i] = i % 2 ? i * cbrt(half) : x[i] / tgamma(order * 3.3);
    }
    show("folded");
    for (int i = 0; i < N; i++) y[i] = i * spread(order);
    show("defined later");
    for (int i = 0; i < N; i++) y[i] = i * erf(order * 9);
    show("behind a macro");
    for (int i = 0; i < N; i++) {
        unsigned low = fields[i].low, high = fields[i].high;
        int quotient = 77;
        remquo(x[i], key[i], &quotient);
        y[i] = (low - high) + 0.5 * quotient + strcmp("a", "d") + "?\?/"[i % 3];
    }
    show("library");
    for (int i = 0; i < N; i++) y[i] = tabulated(key[i] * key[i]);
    show("table");
    change_multiplier((unsigned short[]){1, 2, 3, 4, 5, 6, 7});
    for (int i = 0; i < N; i++) {
        unsigned short state[3] = {i, 1, 2};
        y[i] = erand48(state);
    }
    show("generator");
}

static double spread(double width) { return cbrt(width); }

int main(void)
{
    for (int i = 0; i < N; i++) {
        x[i] = i * 37 % 23 * 0.37 - 3;
        key[i] = i * 7 % 11;
    }
    bounds(INT_MAX - key[0], INT_MIN + key[0]);
    far_apart(N, 60000000 + key[0]);
    guarded_length();
    constants();
}
