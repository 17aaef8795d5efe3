// What the passes decide about one loop each, as --explain words it.
#include "parallelize.h"
#include "reading.h"

#include <bpar/kernel.h>

typedef struct {
    const char *loop, *words;
} Case;

static char *remarks_on(const char *definitions, const char *loop)
{
    g_autofree char *text = g_strconcat(
        "#include <assert.h>\n#include <math.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include "
        "<string.h>\n"
        "double sum; int count, best;\n",
        definitions,
        "void f(int n, int m, double *x, double *y, int *index, double (*a)[n], double (*b)[n],\n"
        "       double (*c)[n], double **rows) {\n",
        loop, "\n}\n", NULL);
    g_autoptr(Unit) unit = read_text(text);
    GString *remarks = g_string_new("");
    const Parallelization *result = parallelize(unit, NULL);
    FOR_EACH (Verdict, verdict, result->verdicts)
        FOR_EACH (Remark, remark, verdict->remarks)
            g_string_append_printf(remarks, "%s\n", remark->text);
    return g_string_free(remarks, false);
}

static void expect_words_with(const char *definitions, const Case *cases, size_t count)
{
    for (size_t k = 0; k < count; k++) {
        g_autofree char *remarks = remarks_on(definitions, cases[k].loop);
        if (!strstr(remarks, cases[k].words))
            fail_msg("%s\nlacks \"%s\" in:\n%s", cases[k].loop, cases[k].words, remarks);
    }
}

static void expect_words(const Case *cases, size_t count)
{
    expect_words_with("", cases, count);
}

#define FOR(counter, begin, end)                                                                   \
    "for (int " #counter " = " #begin "; " #counter " < " #end "; " #counter "++) "

#define PAIRS FOR(i, 0, n) FOR(j, i + 1, n)

TEST(works_pairs_out_for_either_member)
{
    static const Case cases[] = {
        {PAIRS "{ double d = x[j] - x[i]; y[i] += d; y[j] -= d; }",
         "part 1 of 2: distributed along 'j'; vectors across"},
        {FOR(i, 0, n) FOR(j, 0, i) "{ double d = x[j] - x[i]; y[i] += d; y[j] -= d; sum += d; }",
         "part 2 of 2: distributed along 'j'; vectors across"},
        {PAIRS "{ double d = y[j] - x[i]; y[i] += d; y[j] -= d; }", "serial: it is a recurrence"},
        {PAIRS "{ double d = sin(x[j] - x[i]); y[i] += d; y[j] -= d; }",
         "serial: it is a recurrence"},
    };
    expect_words(cases, G_N_ELEMENTS(cases));
}

TEST(vectorises_structs_and_cheap_calls)
{
    static const Case cases[] = {
        {FOR(i, 0, n) "{ Pair p = {x[i], y[i]}, q = p; x[i] = q.a * q.b; }", "vectors along 'i'"},
        {FOR(i, 0, n) "x[i] = fmax(round(y[i]), floor(x[i]));", "vectors along 'i'"},
        {FOR(i, 0, n) "sum = fmax(sum, fabs(x[i]) + y[i] * y[i]);", "vectors along 'i'"},
        {FOR(i, 0, n) FOR(j, 0, n) "if (x[j] > x[i]) y[i] += x[j], index[i]++;",
         "vectors across iterations of 'i'"},
        {FOR(j, 0, n) "{ a[0][j] = a[1][j]; a[m][j] = 0; }", "part 2 of 2"},
    };
    expect_words_with("typedef struct { double a, b; } Pair;\n", cases, G_N_ELEMENTS(cases));
}

TEST(finds_axes)
{
    static const Case cases[] = {
        {FOR(i, 0, n) FOR(j, 0, m) "x[i * m + j] = y[j * n + i];", "distributed along 'i', 'j'"},
        {"for (size_t i = n; i-- > 0;) x[i] = i;", "distributed along 'i'"},
        {"for (double *p = x; p != x + n; p++) *p = 1;", "distributed along 'p'"},
        {"for (int i = 0; i < n; i += m) x[i] = 1;", "distributed along 'i'"},
        {"for (int i = 0; i < n && i <= m; i++) x[i] = 1;", "distributed along 'i'"},
        {"int k = 0; " FOR(i, 0, n) "x[k++] = i;", "distributed along 'i'"},
        {FOR(i, 1, n) FOR(j, 0, n) "a[i][j] = a[i - 1][j] / 2;", "distributed along 'j'"},
        {FOR(i, 0, n) "{ assert(i < m); x[i] = 1; }", "distributed along 'i'"},
        {FOR(i, 0, n) "memcpy(rows[i], x, m * sizeof *x);", "distributed along 'i', 'element'"},
        {FOR(i, 0, n) "x[i] = y[index[i]];", "'y': each rank is sent the range"},
        {FOR(i, 0, n) "index[(int)x[i]]++;", "the copies are summed"},
        {FOR(i, 0, n) "{ " FOR(j, 0, m) "y[j] = a[i][j];" FOR(j, 0, m) "x[i] += y[m - 1 - j]; }",
         "distributed along 'i'"},
        {"double t[99]; " FOR(i, 0, n) "{ " FOR(j, 0, 9) "t[2 * j] = a[i][j]; x[i] = t[4]; }",
         "'t': each rank has its own copy"},
        {FOR(i, 0, n) "{ y[0] = i; " FOR(j, 1, 99) "y[j] = a[i][j];" FOR(j, 0,
                                                                         99) "x[i] += y[j]; }",
         "'y': each rank has its own copy"},
        {FOR(k, 0, 99) FOR(j, 0, 99) FOR(i, 0, 99) "x[k * m + j * n + i] += 1;",
         "distributed along 'k', 'j', 'i'"},
        {FOR(i, 0, n) FOR(j, 0, i) "a[i][j] = 0;", "block-cyclic"},
        {FOR(j, 0, n) FOR(i, 0, m) "y[j] += a[i][j] * x[i];", "as a pipeline along 'i', 'j'"},
        {FOR(i, 1, n) FOR(j, 1, n) "a[i][j] += a[i - 1][j] * a[i][j - 1];",
         "as a pipeline along 'i', 'j'"},
        {FOR(j, 0, n) FOR(i, 1, n) "a[i][j] += a[i - 1][j];", "as a pipeline along 'i', 'j'"},
        {FOR(i, 0, n) FOR(j, 0, n) "a[i][j] = fmin(a[i][j], a[i][m] + a[m][j]);",
         "part 3 of 3: distributed"},
    };
    expect_words(cases, G_N_ELEMENTS(cases));
}

TEST(finds_results)
{
    static const Case cases[] = {
        {FOR(i, 0, n) "count += x[i] > 0;", "'count': each block's part is combined"},
        {FOR(i, 0, n) "if (x[i] > sum) { sum = x[i]; best = i; }",
         "'sum': each block's part is combined"},
        {FOR(i, 0, n) "if (fabs(x[i]) > fabs(x[best])) best = i;", "part 2 of 2: distributed"},
        {FOR(i, 0, n) "if (x[i] > y[best]) best = i;", "'best' carries a value"},
        {FOR(i, 0, n) "if (x[i] > 0) best = i;", "'best': taken from the last iteration"},
        {FOR(i, 0, n) "sum += sin(x[i]);", "folded in source order"},
        {FOR(i, 0, n) "sum += x[i];", "the floating reduction 'sum' keeps its order"},
    };
    expect_words(cases, G_N_ELEMENTS(cases));
}

TEST(shapes_kernels)
{
    static const Case cases[] = {
        {FOR(i, 0, n)
             FOR(k, 0, n) "{ double t = 2 * a[i][k]; " FOR(j, 0, n) "c[i][j] += t * b[k][j]; }",
         "a matrix product"},
        {FOR(i, 0, n) FOR(k, 0, m) "y[i] += x[k] * x[i + k];", "vectors across iterations of 'i'"},
        {FOR(i, 0, n) FOR(k, 0, i) "y[i] += x[k] * x[i - k];", "vectors across iterations of 'i'"},
        {FOR(i, 0, n) FOR(j, 0, n) "y[i] += a[i][j] * x[j];", "8 iterations of 'i' interleaved"},
        {FOR(i, 0,
             n) "{ double z = x[i]; int k = 0; while (k < m && z < 9) z *= z, k++; index[i] = k; }",
         "vectors across iterations of 'i'"},
        {FOR(i, 0, n) "y[i] = x[(i + 1) % n];", "vectors along 'i'"},
    };
    expect_words(cases, G_N_ELEMENTS(cases));
}

TEST(says_why_loops_stay_serial)
{
    static const Case cases[] = {
        {FOR(i, 1, n) "x[i] += x[i - 1];",
         "'x[i - 1]' reads what an earlier iteration wrote to 'x[i]'"},
        {FOR(i, 0, n) "x[index[i]] = i;", "may be the same element"},
        {FOR(i, 0, n) "x[i] = sum = sum / 2 + 1;", "'sum' carries a value"},
        {FOR(i, 0, n) "((double (*)[m])x)[i][0] = 1;", "to rows of variable length"},
        {"struct { int low : 3; } z[99]; " FOR(i, 0, n) "z[i].low = 1;", "is local or has no name"},
        {FOR(i, 0, n) "x[i] = getchar();", "it calls 'getchar'"},
        {FOR(i, 0, n) "if (x[i] < 0) return;", "a return leaves it early"},
        {FOR(i, 0, n) "{ assert(x[i] > 0); y[i] = 1; }", "it calls '__assert_fail'"},
        {"} struct list { char *text; }; void g(struct list *l, int n) {" FOR(i, 0,
                                                                              n) "l->text[i] = 0;",
         "a small chore"},
    };
    expect_words(cases, G_N_ELEMENTS(cases));
}

TEST(refuses_only_an_order_that_matters)
{
    static const char *const definitions =
        "struct walker { double at; int seed; } *walkers;\n"
        "static double draw(int *seed) { *seed = *seed * 5 % 97; return *seed / 97.0; }\n"
        "static double peek(const int *seed) { int now = *seed; return now; }\n"
        "static double counted(double v) { count++; return v * v; }\n";
    static const Case cases[] = {
        {FOR(i, 0, n) "x[i] += draw(&index[i]) < y[i];", "distributed along 'i'"},
        {FOR(i, 0, n) "walkers[i].at += draw(&walkers[i].seed);", "distributed along 'i'"},
        {FOR(i, 0, n) "{ int s = i, t = 1; x[i] = draw(&s) * draw(&t); }", "distributed along 'i'"},
        {FOR(i, 0, n) "x[i] = counted(y[i]) - counted(i);", "distributed along 'i'"},
        {FOR(i, 0, n) "{ int s = i; x[i] = draw(&s) - draw(&s); }", "C leaves the order"},
        {FOR(i, 0, n) "{ int s = i; x[i] = s - draw(&s); }", "C leaves the order"},
        {FOR(i, 0, n) "x[i] = peek(index + i) - draw(index + i);", "C leaves the order"},
        {FOR(i, 0, n) "{ int *s = index + i; index[i] += 9 * draw(s); }", "C leaves the order"},
        {FOR(i, 0, n) "x[i] = counted(i) + count;", "C leaves the order"},
    };
    expect_words_with(definitions, cases, G_N_ELEMENTS(cases));
}

#define SWEEP(work) FOR(j, 0, m) #work "[j] = a[i][j]; x[i] = " #work "[index[i]]; "

TEST(gives_iterations_what_they_allocate)
{
    static const Case cases[] = {
        {FOR(i, 0, n) "{ double *w = malloc(8 * m); if (!w) return; " SWEEP(w) "free(w); }",
         "distributed along 'i'"},
        {"float *w; " FOR(i, 0,
                          n) "{ w = calloc(m, 4); if (w == 0) exit(1); " SWEEP(w) "free(w); }",
         "distributed along 'i'"},
        {FOR(i, 0, n) "rows[i] = malloc(8 * m);", "may outlive the iteration"},
        {FOR(i, 0, n) "{ y = malloc(8 * m); " SWEEP(y) "} free(y);", "may outlive the iteration"},
        {FOR(i, 0, n) "free(rows[i]);", "it calls 'free'"},
        {FOR(i, 0, n) "memcpy(a[i], x, m);", "distributed along 'i', 'element'"},
        {FOR(i, 0, n) "memcpy(a[i], x, index[i]);", "may not be whole numbers"},
        {FOR(i, 0, n) "y[i] = i; memcpy(x, y, m);", "distributed along 'element'"},
    };
    expect_words(cases, G_N_ELEMENTS(cases));
}

#define FILL(work, length) FOR(j, 0, length) #work "[j] = a[i][j]; "
#define STIR(work) #work "[index[i]] += 1; x[i] = " #work "[index[i + 1]]; "

TEST(finds_scratch)
{
    static const char *const definitions =
        "double wide[64], row[8]; static double hidden[99], shown[99];\n"
        "double peek(void) { return shown[0]; }\n"
        "static double reversed(const double *v, int n) { static double t[99], last;\n"
        "    for (int j = 0; j < n; j++) t[j] = v[j];\n"
        "    last = 0; for (int j = n - 1; j >= 0; j--) last = last / 2 + t[j];\n"
        "    return last; }\n"
        "static double stale(const double *v, int n, int k) { static double t[99];\n"
        "    for (int j = 0; j < n; j++) t[j] = v[j];\n"
        "    return t[k]; }\n";
    static const char *const own = "each rank has its own copy", *const shared = "along 'i'";
    const Case cases[] = {
        {FOR(i, 0, n) "{" FILL(row, 8) STIR(row) "}", own},
        {FOR(i, 0, n) "{" FILL(y, m) STIR(y) "}", own},
        {FOR(i, 0, n) "{" FILL(wide, 8) STIR(wide) "}", "may be the same element"},
        {FOR(i, 0, n) "{" STIR(row) FILL(row, 8) "}", "may be the same element"},
        {FOR(i, 0, n) "{ if (y[i] > 0)" FILL(row, 8) STIR(row) "}", "may be the same element"},
        {"double t[8]; " FOR(i, 0, n) "if (y[i] > 0) {" FILL(t, 8) STIR(t) "}", own},
        {FOR(i, 0, n) "{" FILL(wide, 9) "x[i] = wide[8] + wide[9]; }", own},
        {"double *t = malloc(8 * n); " FOR(i, 0, n) "{" FILL(t,
                                                             i + 1) "x[i] = t[i / 2]; } free(t);",
         own},
        {FOR(i, 0, n) "{ int k = index[i]; " FILL(hidden, k) "if (k > 0) x[i] = hidden[k / 2]; }",
         shared},
        {FOR(i, 0, n) "{ int k = index[i]; " FILL(shown, k) "if (k > 0) x[i] = shown[k / 2]; }",
         "'shown[k / 2]'"},
        {FOR(i, 0, n) "x[i] = reversed(a[i], index[i]);", shared},
        {FOR(i, 0, n) "x[i] = stale(a[i], 9, 3);", "'t' keeps state"},
        {FOR(i, 0, n) "{ static double c[] = {1, 2}; x[i] = c[i % 2]; }", shared},
    };
    expect_words_with(definitions, cases, G_N_ELEMENTS(cases));
}

TEST(copies_recursive_functions)
{
    static const char *const definitions =
        "struct link { struct link *next; } **lists;\n"
        "struct ray { double from, way; };\n"
        "static double trace(struct ray r) { return r.way < 1 ? r.from : trace((struct ray){1, "
        "r.way / 2}); }\n"
        "static int gcd(int p, int q) { return q ? gcd(q, p % q) : p; }\n"
        "static double half(double *v, int n) { return n < 2 ? *v : half(v + n / 2, n / 2); }\n"
        "static void walk(int k) { count++; if (k) walk(k - 1), walk(k / 2); }\n"
        "static void mix(int k) { best = best * 3 + k; if (k) mix(k - 1); }\n"
        "static int next(int *s, int k) { return k ? next(s, k - 1) - next(s, k / 2) : ++*s; }\n"
        "static int length(struct link *l) { return l ? 1 + length(l->next) : 0; }\n";
    static const Case cases[] = {
        {FOR(i, 0, n) "index[i] = gcd(i, m);", "distributed along 'i'"},
        {FOR(i, 0, n) "x[i] = half(y, i);", "distributed along 'i'"},
        {FOR(i, 0, n) "x[i] = trace((struct ray){y[i], i});", "distributed along 'i'"},
        {FOR(i, 0, n) "walk(i);", "'count': each block's part is combined"},
        {FOR(i, 0, n) "x[i] = half(x, i);", "may be the same element"},
        {FOR(i, 0, n) "mix(i);", "'best' carries a value"},
        {FOR(i, 0, n) "x[i] = next(&index[i], i);", "C leaves the order"},
        {FOR(i, 0, n) "x[i] = length(lists[i]);", "points cannot be told"},
    };
    expect_words_with(definitions, cases, G_N_ELEMENTS(cases));
}

#define SIFT(test) "int j = m - 1; for (; " #test " && x[i * m + j] > 1; j--) x[i * m + j] /= 2; "

TEST(bounds_subscripts_that_depend_on_data)
{
    static const char *const shared = "distributed along 'i'", *const serial = "may be the same";
    const Case cases[] = {
        {FOR(i, 0, n) "{" SIFT(j > 0) "x[i * m + j] = 0; }", shared},
        {FOR(i, 0, n) "{" SIFT(j >= 0) "}", shared},
        {FOR(i, 0, n) "{" SIFT(j >= 0) "x[i * m + j] = 0; }", serial},
        {FOR(i, 0, n) "{" SIFT(j < m) "}", serial},
        {FOR(i, 0, n) "{ int k = 0; " FOR(j, 1,
                                          m) "if (a[i][j] > a[i][k]) k = j; x[i * m + k] = 1; }",
         shared},
        {FOR(i, 0, n) "{ int k = y[i]; if (k >= 0 && k < 4) x[4 * i + k] += 1; }",
         "'x': block placement"},
        {FOR(i, 0, n) "{ int k = y[i]; if (k >= 0 && k <= 4) x[4 * i + k] += 1; }", serial},
        {FOR(i, 0, n) "x[i * 256 + (unsigned char)index[i]] += 1;", shared},
        {FOR(i, 0, n) "x[i * 16 + (index[i] & 15)] += 1;", shared},
        {FOR(i, 0, n) "x[i * 16 + index[i] % 16] += 1;", serial},
    };
    expect_words(cases, G_N_ELEMENTS(cases));
}

TEST(lowers_common_forms)
{
    static const char *const definitions =
        "char names[99][8]; struct point { double x, y; } *points;\n"
        "static int rising(const void *p, const void *q) { return *(int *)p - *(int *)q; }\n"
        "static int keyed(const void *p, const void *q) { return best * rising(p, q); }\n";
    static const char *const shared = "distributed along 'i'";
    const Case cases[] = {
        {FOR(i, 0, n) "index[i] = strlen(names[i]) + !strcmp(names[i], \"a\");", shared},
        {FOR(i, 0, n) "{ unsigned seed = i; x[i] = rand_r(&seed); }", shared},
        {"unsigned short s[3] = {1}; " FOR(i, 0, n) "x[i] = erand48(s);", "serial: "},
        {FOR(i, 0, n) "x[i] = frexp(y[i], index + i) + lgamma(i);", shared},
        {FOR(i, 0, n) "index[i] = (lgamma(x[i]), signgam);", "it sets 'signgam'"},
        {FOR(i, 0, n) "qsort(index + i * m, m, sizeof *index, rising);", shared},
        {FOR(i, 0, n) "qsort(index + i * m, m, sizeof *index, keyed);", "for qsort uses 'best'"},
        {FOR(i, 0, n) "points[i] = (struct point){.y = i};", shared},
        {FOR(i, 0, n) "{ double t[m][m]; t[1][i % 2] = i; x[i] = t[1][index[i]]; }", shared},
        {FOR(i, 0, n) "{" FOR(j, 0, m) "if (y[j] > i) goto next; x[i] = 1; next:; }", shared},
        {FOR(i, 0, n) "{ again: x[i] /= 2; if (x[i] > 1) goto again; }", "jumps back"},
        {"if (m) goto in; " FOR(i, 0, n) "{ x[i] = 1; in:; }", "a jump may enter it"},
        {FOR(i, 0, n) "{ double *p = y; while (*p < i) p++; x[i] = p - y; }", shared},
        {FOR(i, 0, n) "{ double *p = index[i] ? y : a[0]; x[i] = p[i]; }", shared},
        {FOR(i, 0, n) "{ double u[2], v[2], *p = u, *q = v; *p = i; " FOR(
             j, 0, m) "{ double *t = p; *q = *p / 2; p = q; q = t; } x[i] = *p; }",
         shared},
    };
    expect_words_with(definitions, cases, G_N_ELEMENTS(cases));
}

TEST(hands_numbers_over_to_what_ties_iterations)
{
    static const Case cases[] = {
        {FOR(i, 0, n) "{ double e = 0; " FOR(j, 0, n) "e += a[i][j] * x[j]; " FOR(
             j, 0, n) "y[j] += e * a[i][j]; }",
         "part 2 of 2: distributed as a pipeline along 'i', 'j'; 4 iterations of 'i' interleaved"},
        {FOR(i, 0, n) "{ double e = exp(x[i]); y[index[i]] += e; }", "part 1 of 2: distributed"},
        {FOR(i, 0, n) "{ sum = sum * sum - 1; x[i] = exp(sum); }", "part 2 of 2: distributed"},
        {FOR(i, 0, n) "{ double e = x[i] * x[i]; y[index[i]] += e; }", "may be the same element"},
        {FOR(i, 0, n) "{ sum = sum * sum - 1; count += exp(sum) > 1; }", "'sum' carries a value"},
    };
    expect_words(cases, G_N_ELEMENTS(cases));
}

TEST(shares_loops_that_work_in_place)
{
    static const Case cases[] = {
        {FOR(i, 0, n) "x[i] += x[i + 1];", "distributed along 'i'"},
        {"for (int i = n; i >= m; i--) x[i] += x[i - m];", "distributed along 'i'"},
        {FOR(i, m, n) "x[i] += x[i - m];", "it is a recurrence"},
        {FOR(t, 0, m) "{" FOR(i, 1, n) "x[i] = x[i - 1] + y[i]; puts(\"\"); }",
         "distributed as a pipeline along 'i'"},
        {FOR(t, 0, m) "{" FOR(i, 0, n) "x[i] /= 2; " FOR(k, 0, 9) "x[index[k]] += t; }",
         "runs on the rank that holds"},
        {FOR(t, 0, m) FOR(i, 1, n - 1)
             FOR(j, 1, n) "a[i][j] = a[i][j - 1] + a[i - 1][j + 1] + a[i + 1][j];",
         "iterations of 'i' interleaved"},
        {FOR(t, 0, m) "{ x[0] = t; " FOR(i, 1, n) "y[i] += x[i - 1]; puts(\"\"); }",
         "runs on the rank that holds"},
    };
    expect_words(cases, G_N_ELEMENTS(cases));
}

TEST(counts_loops_however_they_test)
{
    static const char *const shared = "distributed along 'i'";
    const Case cases[] = {
        {"for (int i = 0; i + m < n; i++) x[i] = y[i + m];", shared},
        {"for (size_t i = 1; i + 1 < (size_t)n; i++) x[i] = y[i + 1];", shared},
        {"for (unsigned i = 0; n >= 3 + i; i += 4) x[i] = y[i + 3];", shared},
        {"for (int i = n; i--; y++) *x++ = *y;", shared},
        {"for (int i = 0; i + i < n; i++) x[i] = 0;", "is not known when it starts"},
    };
    expect_words(cases, G_N_ELEMENTS(cases));
}

TEST(sees_rows_under_tiles)
{
    static const Case cases[] = {
        {FOR(p, 0, n / 8) FOR(q, 0, m / 8) FOR(i, 0, 8)
             FOR(j, 0, 8) "x[(8 * p + i) * m + 8 * q + j] = 1;",
         "distributed along 'p', 'q'"},
        {"int across = *index;" FOR(p, 0, n) FOR(q, 0, across) FOR(i, 0, 16)
             FOR(j, 0, 16) "x[(16 * p + i) * m + 16 * q + j] = 1;",
         "distributed along 'p', 'q'"},
    };
    expect_words(cases, G_N_ELEMENTS(cases));
}

TEST(leaps_ahead_in_linear_generators)
{
    static const char *const definitions =
        "unsigned u; long l;\n"
        "static unsigned next(void) { return u = u * 69069 + 1; }\n"
        "static unsigned mix(void) { u ^= u << 13; u ^= u >> 17; return u ^= u << 5; }\n";
    static const char *const leaps = "each block leaps", *const carries = "carries a value";
    const Case cases[] = {
        {FOR(i, 0, n) "x[i] = rand();", leaps},
        {FOR(i, 0, n) FOR(j, 0, m) "a[i][j] = drand48();", "distributed along 'i', 'j'"},
        {FOR(i, 0, n) "x[i] = rand_r(&u);", leaps},
        {FOR(i, 0, n) "x[i] = mix();", leaps},
        {FOR(i, 0, n) "x[i] = l = l * 16807 % 2147483647;", leaps},
        {FOR(i, 0, n) "{ l *= m; l += 7; l &= 0xffff; x[i] = l; }", leaps},
        {FOR(i, 0, n) "x[i] = y[i] > 0 ? next() : next() / 2;", leaps},
        {FOR(i, 0, n) "{ int k = 0; " FOR(j, 0, m) "k += next() >> 31; index[k]++; }",
         "vectors across iterations of 'i'"},
        {FOR(i, 1, n) FOR(j, 1, m) "a[i][j] = a[i][j - 1] / 2 + drand48();",
         "distributed along 'i'\n"},
        {FOR(i, 0, n) FOR(t, 0, m) "{ int r = rand(); " FOR(j, 0, m) "x[i] = x[i] / 2 + r; }",
         "distributed along 'i'\n"},
        {FOR(i, 0, n) "if (y[i] > 0) x[i] = rand();", "how often it calls 'rand'"},
        {FOR(i, 0, n) "x[i] = rand() - rand();", "C leaves the order"},
        {FOR(i, 0, n) "if (y[i] > 0) x[i] = next();", carries},
        {FOR(i, 0, n) "{ x[i] = next(); y[i] = mix(); }", carries},
        {FOR(i, 0, n) "x[i] = u = u * u + 1;", carries},
        {FOR(i, 0, n) "x[i] = u = u * 16807 % 2147483647;", carries},
    };
    expect_words_with(definitions, cases, G_N_ELEMENTS(cases));
}

TEST(makes_no_call_for_a_launch_that_is_too_small)
{
    g_autoptr(Unit) unit = read_text("#include <math.h>\nvoid f(int n, double *x, double nu) {" FOR(
        i, 0, n) "x[i] *= tgamma(nu); }");
    const Site *site = parallelize(unit, NULL)->sites->pdata[0];
    assert_true(g_pattern_match_simple("BPAR_WORTHWHILE(*) && *(*tgamma(nu)*)", site->call));
}

TEST(follows_addresses_of_variables)
{
    static const Case cases[] = {
        {FOR(i, 0, n) "{ int k = m; " FOR(j, 0, k) "if (x[j] > i) drop(&k); index[i] = k; }",
         "distributed along 'i'"},
        {FOR(i, 0, n) "{ struct two s = {i, m}; drop(&s.a); index[i] = s.a * s.b; }",
         "vectors along 'i'"},
        {FOR(i, 0, n) "{ double *row = a[i]; " FOR(j, 0, index[i]) "row[j] = j; }",
         "distributed along 'i'"},
        {FOR(i, 0, n) "x[i] *= tanh(0.5 * m);", "vectors along 'i'"},
    };
    expect_words_with("struct two { int a, b; }; static void drop(int *k) { --*k; }\n", cases,
                      G_N_ELEMENTS(cases));
}

TEST(gives_up_on_a_huge_nest)
{
    g_autoptr(GString) loop = g_string_new(FOR(i, 0, n) "{");
    for (int k = 0; k < 4000; k++)
        g_string_append_printf(loop, "x[i + %d] += 1;\n", k);
    g_string_append(loop, "}");
    expect_words(&(Case){loop->str, "too costly to analyse"}, 1);
}

enum { LONGEST_ROW = 240 };

static void check_parts(const double *first, long length, bool is_repeatable)
{
    int runs[LONGEST_ROW] = {0};
    bpar_parts part = bpar_cut_row(0, length, first, sizeof *first, is_repeatable);
    while (bpar_next_part(&part))
        for (long k = part.begin; k < part.end; k++) {
            assert_in_range(k, 0, length - 1);
            runs[k]++;
        }
    for (long k = 0; k < length; k++)
        assert_in_range(runs[k], 1, is_repeatable ? 2 : 1);
}

TEST(parts_cover_a_row)
{
    static const double row[LONGEST_ROW + 8];
    for (int offset = 0; offset < 8; offset++)
        for (long length = 1; length <= LONGEST_ROW; length++) {
            check_parts(row + offset, length, false);
            check_parts(row + offset, length, true);
        }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(works_pairs_out_for_either_member),
        cmocka_unit_test(vectorises_structs_and_cheap_calls),
        cmocka_unit_test(finds_axes),
        cmocka_unit_test(finds_results),
        cmocka_unit_test(shapes_kernels),
        cmocka_unit_test(says_why_loops_stay_serial),
        cmocka_unit_test(refuses_only_an_order_that_matters),
        cmocka_unit_test(gives_iterations_what_they_allocate),
        cmocka_unit_test(finds_scratch),
        cmocka_unit_test(copies_recursive_functions),
        cmocka_unit_test(bounds_subscripts_that_depend_on_data),
        cmocka_unit_test(lowers_common_forms),
        cmocka_unit_test(hands_numbers_over_to_what_ties_iterations),
        cmocka_unit_test(shares_loops_that_work_in_place),
        cmocka_unit_test(counts_loops_however_they_test),
        cmocka_unit_test(sees_rows_under_tiles),
        cmocka_unit_test(leaps_ahead_in_linear_generators),
        cmocka_unit_test(makes_no_call_for_a_launch_that_is_too_small),
        cmocka_unit_test(follows_addresses_of_variables),
        cmocka_unit_test(gives_up_on_a_huge_nest),
        cmocka_unit_test(parts_cover_a_row),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
