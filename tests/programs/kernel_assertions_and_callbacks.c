// expect: distributed
// Loops with assertions and with calls through pointers. The last call fails halfway.
#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    int rows, columns;
    double *data;
} Matrix;

static double *progress;

static void die(const char *cause, int row)
{
    printf("%s at row %d, after %g and before %g\n", cause, row, progress[0], progress[row * 50]);
    exit(3);
}

static double *at(const Matrix *m, int i, int j)
{
    assert(j >= 0 && j < m->columns);
    if (i >= m->rows) die("out of range", i);
    return &m->data[i * m->columns + j];
}

static void fill(Matrix *m, int rows, double (*formula)(double))
{
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < m->columns; j++) *at(m, i, j) += formula(i + 0.5 * j);
}

static double integrate(double (*f)(double), int n)
{
    double sum = 0;
    for (int i = 0; i < n; i++) sum += (*f)((i + 0.5) / n);
    return sum / n;
}

static double wave(double x) { return sin(x) + 2; }
static double twice(double (*f)(double), double x) { return f(f(x)); }

static double square(double x) { return x * x; }
double (*hidden[2])(double) = {square};

int main(void)
{
    Matrix m = {40, 50, progress = calloc(41 * 50, sizeof(double))};
    if (!m.data) return 1;
    fill(&m, 40, wave);
    for (int k = 0; k < 2000; k++) m.data[k] = twice(wave, m.data[k]) + twice(cos, k);
    for (int k = 0; k < 2000; k++) {
        assert(m.data[k] > 0);
        m.data[k] = log(m.data[k]);
    }
    printf("%.17g %.17g %.17g\n", m.data[1234], integrate(wave, 999), integrate(exp, 999));
    printf("%.17g\n", integrate(hidden[0], 999));
    fill(&m, 41, wave);
    return 0;
}
