// expect: distributed
// Serial code that touches a nest's data where an acquire is easily missed.
#include <stdio.h>
#include <stdlib.h>

#define N 1003

static double *field;
static double tally[N];
static int last = N - 1;

static void fill(double *v, int n, double seed)
{
    for (int i = 0; i < n; i++)
        v[i] = seed + i * 0.5;
}

static int grow(double *v, int n)
{
    for (int i = 0; i < n; i++)
        v[i] = v[i] * 2 + 1;
    return n;
}

// ---- Memory that one statement allocates, hands to a nest, and reads ----

#define TRIAL(n)                                                                                   \
    do {                                                                                           \
        double *v = malloc((n) * sizeof *v);                                                       \
        fill(v, n, 3);                                                                             \
        printf("%a\n", v[(n) - 1]);                                                                \
        free(v);                                                                                   \
    } while (0)

static double *new_field(void)
{
    double *v = calloc(N, sizeof *v);
    field = v;
    return v;
}

static void fresh_memory(void)
{
    TRIAL(N);
    double *v = new_field(), count = grow(field, N), end = v[N - 1];
    printf("%a %a\n", count, end);
}

// ---- One call in a loop's condition, and another whose caller cannot acquire ----

static int shift(double *v, int n)
{
    for (int i = 0; i < n; i++)
        v[i] += i;
    return n;
}

#define CONVERGE(v)                                                                                \
    while (shift(v, N) > 1000 + turns)                                                             \
    turns++
#define SHOW(v)                                                                                    \
    for (int k = 0; k < 2; k++) {                                                                  \
        shift(v, N);                                                                               \
        printf("%a\n", (v)[N - 1]);                                                                \
    }

static void calls_in_macros(void)
{
    int turns = 0;
    CONVERGE(field);
    SHOW(field)
}

// ---- A nest that only an attribute calls ----

static void count_up(int *n)
{
    for (int i = 0; i < *n; i++)
        tally[i] += i;
}

static void cleaned_up(void)
{
    {
        __attribute__((cleanup(count_up))) int n = N;
    }
    printf("%a\n", tally[N - 1]);
}

// ---- Local names that hide what a callee reads ----

static double peek(void)
{
    return field[last];
}

static void hidden_by_enumerator(void)
{
    enum { first, last };
    grow(field, N);
    printf("%a %d\n", peek(), last - first);
}

static void hidden_by_typedef(void)
{
    typedef int last;
    last one = grow(field, N);
    printf("%a %d\n", peek(), one);
}

// ---- A launch that is refused after it has read its indices, which then change ----

static void refused_once(void)
{
    double *other = malloc(N * sizeof *other), *to = field;
    int *picks = malloc(N * sizeof *picks), turn = 0;
    for (int i = 0; i < N; i++)
        picks[i] = i;
    goto gather;
    while (turn < 2) {
        sscanf("0", "%d", &picks[N - 1]);
        to = other;
    gather:
        for (int i = 0; i < N; i++)
            to[i] = field[picks[i]] + 1;
        turn++;
    }
    printf("%a\n", other[N - 1]);
    free(picks);
    free(other);
}

// ---- An array of indices that is one scalar variable ----

static void spread(double (*to)[N], const double *from, const int *picks, int count)
{
    for (int i = 0; i < N; i++)
        for (int row = 0; row < count; row++)
            to[row][i] = from[picks[row]] + i;
}

static void scalar_index(void)
{
    fill(field, N, 2);
    for (int pick = 0; pick < N; pick += 300) {
        spread(&tally, field, &pick, 1);
        printf("%a\n", tally[N - 1]);
    }
}

// ---- Sums that end in an element beside those that they read ----

static void add_up(double *sum, const double *v, int n)
{
    for (int i = 0; i < n; i++)
        *sum += v[i] * 1e-4;
}

static void sums_in_place(void)
{
    fill(field, N, 1);
    for (int turn = 0; turn < 600; turn++) {
        int k = 1 + turn * 389 % (N - 1);
        add_up(&field[k], field, k);
    }
    for (int i = 0; i < N; i++)
        printf("%a\n", field[i]);
}

int main(void)
{
    fresh_memory();
    calls_in_macros();
    cleaned_up();
    hidden_by_enumerator();
    hidden_by_typedef();
    refused_once();
    scalar_index();
    sums_in_place();
    free(field);
    return 0;
}
