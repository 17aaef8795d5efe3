// expect: distributed
/* Loops that call recursive functions, with and without effects that others can see. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { N = 13, NODES = 63 };
static double out[N];
static long evaluations, solutions;
static int deepest, latest, trail;

typedef struct {
    int left, right;
    double mass, place;
} Cell;
static Cell cells[NODES];

typedef struct {
    double from, way;
} Ray;

static double wave(double x, double k) { evaluations++; return sin(k * x); }
static double bump(double x, double k) { return 1 / (1 + k * x * x); }

static double adapt(double (*f)(double, double), double k, double a, double b, double whole, int depth)
{
    double m = (a + b) / 2, left = (m - a) * f((a + m) / 2, k), right = (b - m) * f((m + b) / 2, k);
    if (depth <= 0 || fabs(left + right - whole) < 1e-5)
        return left + right;
    return adapt(f, k, a, m, left, depth - 1) + adapt(f, k, m, b, right, depth - 1);
}

static double pull(const Cell *tree, int at, double place)
{
    const Cell *cell = &tree[at];
    if (cell->left < 0 || fabs(cell->place - place) > 20)
        return cell->mass / (1 + fabs(cell->place - place));
    double sum = pull(tree, cell->left, place);
    return sum + pull(tree, cell->right, place);
}

static double pairwise(const double *a, int n)
{
    return n == 1 ? a[0] : pairwise(a, n / 2) + pairwise(&a[n / 2], n - n / 2);
}

static void merge_sort(double *a, int n)
{
    if (n < 2)
        return;
    int half = n / 2, i = 0, j = half;
    merge_sort(a, half);
    merge_sort(a + half, n - half);
    double *merged = malloc(n * sizeof *merged);
    for (int k = 0; k < n; k++)
        merged[k] = j == n || (i < half && a[i] <= a[j]) ? a[i++] : a[j++];
    memcpy(a, merged, n * sizeof *a);
    free(merged);
}

static int is_safe(const int *board, int row, int column)
{
    for (int r = 0; r < row; r++)
        if (board[r] == column || abs(board[r] - column) == row - r)
            return 0;
    return 1;
}

static void place(int *board, int row, int n)
{
    if (row > deepest)
        deepest = row;
    if (row == n) {
        solutions++;
        latest = board[n - 1] * 10 + board[0];
        return;
    }
    for (int column = 0; column < n; column++)
        if (is_safe(board, row, column)) {
            board[row] = column;
            place(board, row + 1, n);
        }
}

/* Its own loop is the only one. */
static long queens(int n, int row, unsigned columns, unsigned up, unsigned down)
{
    if (row == n)
        return 1;
    long count = 0;
    for (int c = 0; c < n; c++) {
        unsigned bit = 1u << c;
        if (!((columns | up | down) & bit))
            count += queens(n, row + 1, columns | bit, (up | bit) << 1, (down | bit) >> 1);
    }
    return count;
}

static double draw(unsigned *seed)
{
    *seed = *seed * 1664525 + 1013904223;
    return *seed / 4294967296.0;
}

static int gcd(int a, int b) { return b ? gcd(b, a % b) : a; }
static void trace(const Ray *ray, double colour[3], int *bounces, unsigned *seed, int depth);

static void shade(const Ray *ray, double colour[3], int *bounces, unsigned *seed, int depth)
{
    for (int k = 0; k < 2; k++) {
        Ray next = {ray->from + ray->way, ray->way * draw(seed)};
        double part[3];
        trace(&next, part, bounces, seed, depth + 1);
        for (int c = 0; c < 3; c++)
            colour[c] += part[c] * ray->way;
    }
}

static void trace(const Ray *ray, double colour[3], int *bounces, unsigned *seed, int depth)
{
    for (int c = 0; c < 3; c++)
        colour[c] = cells[gcd(*seed % 60 + 1, 12 + c)].mass * ray->from;
    ++*bounces;
    if (depth < 3) {
        Ray next = {ray->way, ray->from};
        double part[3];
        trace(&next, part, bounces, seed, depth + 2);
        colour[1] -= part[2];
        shade(ray, colour, bounces, seed, depth);
    }
}

/* Each call sees what the deeper ones left. */
static int marks(int *mark, int depth)
{
    *mark = depth;
    if (depth > 0)
        marks(mark, depth - 1);
    int seen = *mark;
    *mark = 7;
    return seen + depth;
}

static void count_down(int *total, int depth)
{
    int below = 0;
    if (depth > 0)
        count_down(&below, depth - 1);
    *total = 2 * below + depth;
}

/* Iterations depend on each other through these. */
static int wander(int depth)
{
    trail = (trail * 3 + depth) % 1009;
    return depth ? wander(depth - 1) : trail;
}

static double earlier(int i) { return i < 1 ? 0 : out[i - 1] / 2 + earlier(i - 2); }

static void show(void)
{
    for (int i = 0; i < N; i++)
        printf("%a ", out[i]);
    printf("%ld %ld %d %d\n", evaluations, solutions, deepest, latest);
}

int main(int argc, char **argv)
{
    (void)argv;
    int n = N * argc;
    double(*grid)[n] = malloc(N * sizeof *grid);
    static unsigned seeds[N];
    for (int k = 0; k < NODES; k++)
        cells[k] = (Cell){k < NODES / 2 ? 2 * k + 1 : -1, 2 * k + 2, 1 + k % 5, k * 7 % 50};
    for (int i = 0; i < N; i++)
        for (int j = 0; j < n; j++)
            grid[i][j] = (i * 31 + j * j * 17) % 29 / 7.0;

    for (int i = 0; i < N; i++)
        out[i] = adapt(wave, i, 0, 2, 0, 9) - adapt(bump, i, 0, 1, 0, 9);
    show();
    for (int i = 0; i < N; i++)
        out[i] = pull(cells, 0, i * 3.5) + pairwise(grid[i], n);
    show();
    for (int i = 0; i < N; i++) {
        double row[n];
        memcpy(row, grid[i], n * sizeof *row);
        merge_sort(row, n);
        out[i] = row[n / 2] - row[1];
    }
    show();
    for (int i = 0; i < N; i++) {
        merge_sort(grid[i], n);
        out[i] = grid[i][i];
    }
    show();
    for (int first = 0; first < 7; first++) {
        int board[8] = {first};
        place(board, 1, 7);
    }
    printf("%ld\n", queens(8 * argc, 0, 0, 0, 0));
    for (int i = 0; i < N; i++) {
        Ray ray = {i, 0.5};
        double colour[3];
        int bounces = 0;
        trace(&ray, colour, &bounces, &seeds[i], 0);
        out[i] = colour[0] + colour[1] * bounces;
    }
    show();
    for (int i = 0; i < N; i++) {
        int mark, total;
        count_down(&total, i);
        out[i] = marks(&mark, i % 4);
        out[i] += mark * total;
    }
    show();
    for (int i = 0; i < N; i++)
        out[i] += wander(i);
    for (int i = 0; i < N; i++)
        out[i] += earlier(i);
    for (int t = 0; t < 3; t++) {
        for (int i = 0; i < N; i++)
            out[i] *= 0.5;
        out[t] = pull(cells, t, 4) + gcd(t + 4, 6);
    }
    show();
    free(grid);
    return 0;
}
