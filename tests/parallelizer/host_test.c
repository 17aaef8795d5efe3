// Loops that declare a counter named `site` stand for sites, so that no kernel pass is involved.
// Those that count to `size` also tell their operations.
#include "host/host.h"
#include "reading.h"

static const char declarations[] =
    "#include <assert.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n"
    "#include <time.h>\n"
    "#define NEST for (int site = 0; site < n; site++) a[site] = p[site]\n"
    "struct grid { int n; double *u, sum; };\n"
    "static double a[99], quiet[9];\nvoid (*foreign)(void);\nint main(void) { return 0; }\n"
    "static double launch(double *p, int n) { NEST; return 0; }\n";

typedef struct {
    Unit *unit;
    Function *function;
    GPtrArray *sites;
} Search;

static bool add_array(Expr *expr, void *data)
{
    if (expr->variable && expr->type->kind == TYPE_ARRAY)
        g_ptr_array_add(data, expr->variable);
    return true;
}

static bool add_site(Stmt *stmt, void *data)
{
    const Search *search = data;
    Variable *counter =
        stmt->start && stmt->start->variables ? stmt->start->variables->pdata[0] : NULL;
    if (!counter || !g_str_equal(counter->name, "site"))
        return true;
    Site *site = unit_allocate(search->unit, sizeof *site);
    *site = (Site){search->function,     stmt, "LAUNCH", NULL, unit_list(search->unit),
                   .writes_memory = true};
    Expr *limit = stmt->expr->operands[1];
    site->operations = limit->variable && g_str_equal(limit->variable->name, "size") ? limit : NULL;
    walk_stmt(stmt, &(Visitor){NULL, add_array, site->arrays});
    g_ptr_array_add(search->sites, site);
    return false;
}

static char *translate_text(const char *text)
{
    g_autoptr(Unit) unit = read_text(text);
    Parallelization result = {unit_list(unit), NULL, "", "int width;\n"};
    FOR_EACH (Function, function, unit->functions)
        walk_stmt(function->body,
                  &(Visitor){add_site, NULL, &(Search){unit, function, result.sites}});
    return g_string_free(
        host_write(unit, &result, &(HostOptions){(const char *[]){NULL}, "", "out.c"}), false);
}

static char *replace(const char *text, const char *pattern, const char *replacement)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
    return g_regex_replace(regex, text, -1, 0, replacement, 0, NULL);
}

// What `code` becomes after a launch, on one line and without the prefix BPAR_.
static char *translate_code(const char *helpers, const char *code)
{
    g_autofree char *text =
        g_strdup_printf("%s%s\nvoid f(double *p, double **rows, struct grid *g, int n, int i)\n"
                        "{\nlaunch(p, n);\n(void)\"from\";\n%s\n(void)\"to\";\n}\n",
                        declarations, helpers, code);
    g_autofree char *output = translate_text(text);
    g_autofree char *plain = replace(output, "#line .*|BPAR_", "");
    g_autofree char *flat = replace(plain, "\\s+", " ");
    return replace(flat, "^.*\"from\"; | \\(void\\)\"to\".*$", "");
}

// Timers are taken out, with their braces.
static void expect_with(const char *helpers, const char *code, const char *expected)
{
    g_autofree char *timed = translate_code(helpers, code);
    g_autofree char *part =
        replace(timed, "\\{ TIMED\\w*\\(.*?\\); ((?:[^{}]|\\{(?1)\\})*) \\}", "\\1");
    assert_string_equal(part, expected);
}

static void expect_timers(const char *code, const char *expected)
{
    g_autofree char *timed = translate_code("", code);
    g_autofree char *part = replace(timed, "\\(\\d+, \"[^\"]*\"\\)", "");
    assert_string_equal(part, expected);
}

static void expect_prelude_with(const char *helpers, const char *code, const char *prelude)
{
    g_autofree char *expected = g_strconcat(prelude, *prelude ? " " : "", code, NULL);
    expect_with(helpers, code, expected);
}

static void expect_prelude(const char *code, const char *prelude)
{
    expect_prelude_with("", code, prelude);
}

TEST(scalars_and_plain_library_calls_need_nothing)
{
    expect_prelude("printf(\"%d %s\", i + rand(), \"text\");", "");
    expect_prelude("quiet[i] = n;", "");
    expect_prelude("char name[9]; snprintf(name, 9, \"%d\", i); puts(name);", "");
    expect_prelude("assert(n > 0);", "");
}

TEST(elements_and_ranges_are_exact)
{
    expect_prelude("p[n / 2] = a[i];", "ACQUIRE(a[i], READ); ACQUIRE(p[n / 2], WRITE);");
    expect_prelude("g->u[i] += 1;", "ACQUIRE(g->u, READ); ACQUIRE(g->u[i], WRITE);");
    expect_prelude("i = (int)rows[i][n];", "ACQUIRE(rows[i][n], READ);");
    expect_prelude("fread(p + 1, 8, 3, stdin);",
                   "ACQUIRE_BYTES(p + 1, (unsigned long)8 * (unsigned long)3, WRITE);");
}

TEST(nothing_is_hoisted_past_its_guard_or_its_change)
{
    expect_prelude("i = n && p[9 / n];", "ACQUIRE_OBJECT(p, READ);");
    expect_prelude("i = g && g->u[0];", "ACQUIRE_ALL(READ);");
    expect_prelude("p[i++] = 0;", "ACQUIRE_OBJECT(p, WRITE);");
    expect_prelude("int k = i, m = (int)a[k];", "ACQUIRE(a, READ);");
    expect_prelude("g->u = p, g->u[1] = 0;", "ACQUIRE_ALL(WRITE);");
}

TEST(a_comparison_that_draws_a_warning_is_not_repeated)
{
    expect_prelude("p[(unsigned)i < n ? i : 0] = 0;", "ACQUIRE_OBJECT(p, WRITE);");
}

TEST(a_pointer_that_may_be_unset_is_not_read)
{
    expect_with("", "double *v; if (i) v = p; while (n--) v[n] = 0;",
                "double *v; if (i) v = p; ACQUIRE_ALL(WRITE); while (n--) v[n] = 0;");
    expect_with(
        "", "double *v; if (i) v = p; else v = a; while (n--) v[n] = 0;",
        "double *v; if (i) v = p; else v = a; ACQUIRE_OBJECT(v, WRITE); while (n--) v[n] = 0;");
}

TEST(a_serial_loop_acquires_once)
{
    expect_prelude("for (i = 0; i < g->n; i++) g->u[i] = 0;",
                   "ACQUIRE(g->n, READ); ACQUIRE(g->u, READ); ACQUIRE_OBJECT(g->u, WRITE);");
    expect_prelude("for (i = 0; i < n; i++) g->u[i] = 0;", "ACQUIRE_ALL(WRITE);");
    expect_prelude("for (p = a; p < a + n; p++) *p = 0;", "ACQUIRE(a, WRITE);");
    expect_prelude("while (n--) { *p = 0; p = a; }",
                   "ACQUIRE_OBJECT(p, WRITE); ACQUIRE(a, WRITE);");
}

TEST(a_loop_over_a_table_acquires_its_rows_unless_they_change)
{
    expect_prelude("while (n--) i += (int)rows[n][0];", "ACQUIRE_ROWS(rows, 1, READ);");
    expect_prelude("while (n--) { double *row = rows[n]; row[i] = rows[n + 1][0]; }",
                   "ACQUIRE_ROWS(rows, 1, WRITE);");
    expect_prelude_with("static double ***cubes[2];"
                        "static void wipe(double ***u, int k) { while (k--) u[k][k][k] = 0; }",
                        "wipe(cubes[i], n);", "ACQUIRE_ROWS(cubes[i], 2, WRITE);");
    expect_prelude("while (n--) rows[n][0] = 1, rows[n] = p;", "ACQUIRE_ALL(WRITE);");
    expect_prelude("while (n--) rows[n][0] = 1, rows++;", "ACQUIRE_ALL(WRITE);");
    expect_prelude_with("static double *pair[2];", "while (n--) pair[n & 1][0] = 1, pair[i] = p;",
                        "ACQUIRE_ALL(WRITE);");
}

TEST(serial_functions_are_summarized)
{
    expect_prelude_with("static void set(double *v, int k) { v[k + 1] = a[0]; }", "set(p, i);",
                        "ACQUIRE(a[0], READ); ACQUIRE(p[i + 1], WRITE);");
    expect_prelude_with("static void set(int m, double v[m][m]) { v[1][1] = 0; }",
                        "set(n, (void *)p);", "ACQUIRE_OBJECT(p, WRITE);");
    expect_prelude_with("static void wipe(double *v, int k) { if (k) *v = 0, wipe(v + 1, k - 1); }",
                        "wipe(p, n);", "ACQUIRE_ALL(WRITE);");
    expect_prelude_with("static double get(void) { return a[0]; }", "int a = (int)get();",
                        "ACQUIRE_ALL(READ);");
}

TEST(rare_work_is_paid_for_where_it_happens)
{
    expect_with("", "if (i % 9 == 0) foreign();",
                "if (i % 9 == 0) { bpar_hand_over(); foreign(); }");
    expect_prelude_with(
        "static void save(double *v, int t) { if (t % 9) return; puts((char *)v); }", "save(p, i);",
        "");
    expect_prelude_with("static void *get(long n) { void *v = malloc(n);"
                        " if (!v) { perror(\"get\"); exit(1); } return v; }",
                        "p = get(n);", "bpar_caller = SERIAL;");
}

TEST(clocks_wait_and_unknown_calls_release)
{
    expect_prelude("i = (int)clock();", "bpar_synchronize();");
    expect_prelude("qsort(p, n, 8, 0);", "bpar_hand_over();");
    expect_prelude("__asm__(\"\");", "bpar_hand_over();");
}

TEST(active_calls_keep_data_distributed_where_they_can)
{
    expect_prelude("launch(g->u, n);", "ACQUIRE(g->u, READ);");
    expect_with("", "g->sum = launch(p, n);",
                "ACQUIRE(g->sum, WRITE); g->sum = THEN(launch(p, n), (ACQUIRE(g->sum, WRITE)));");
    expect_prelude_with("#define BOTH launch(p, n) + p[0]", "i = (int)(BOTH);",
                        "ACQUIRE(p[0], READ); bpar_caller = SERIAL;");
}

TEST(a_compound_literal_outlives_its_call)
{
    expect_prelude("*p = launch(&(double){1}, 1);", "ACQUIRE(p[0], WRITE); bpar_caller = SERIAL;");
}

TEST(calls_into_other_files_ask_whether_they_are_translated)
{
    const char *other = "double other(double *, double);";
    expect_prelude_with(other, "other(p, 1);", "CALL_OUT(AWARE, IS_OFFERED(other));");
    expect_prelude_with(other, "other(p, launch(p, n));", "CALL_OUT(SERIAL, IS_OFFERED(other));");
    expect_prelude_with("void step(struct grid *);", "step(g);",
                        "CALL_OUT(AWARE, IS_OFFERED(step));");
    expect_prelude_with("struct list { struct list *next; } *head; void pop(struct list *);",
                        "pop(head);", "bpar_hand_over();");
    expect_prelude_with(other, "while (n--) other(p, p[n]);", "bpar_hand_over();");
    expect_prelude_with("void other(void) __asm__(\"renamed\");", "other();", "bpar_hand_over();");
}

static bool asks_sibling(const char *function)
{
    g_autofree char *text = g_strconcat(
        "struct list { struct list *next; };\nint size(int), add(double *);\nextern double x[9];\n",
        function, NULL);
    g_autofree char *output = translate_text(text);
    return strstr(output, "BPAR_CALL_OUT");
}

TEST(a_function_without_numbers_asks_only_in_a_loop_or_for_an_array)
{
    assert_false(asks_sibling("int f(struct list *l) { double y; return size(!l) + add(&y); }"));
    assert_true(asks_sibling("int f(struct list *l) { return add(x + !l); }"));
    assert_true(asks_sibling("void f(struct list *l) { while (l) size(1); }"));
    assert_true(asks_sibling("int f(int n) { return size(n); }"));
}

TEST(a_namesake_of_a_library_function_is_the_users)
{
    assert_true(asks_sibling("void div(double *); void f(void) { div(x); }"));
    assert_true(asks_sibling("void clock(void); void f(void) { clock(); }"));
    assert_false(asks_sibling("long clock(void); int rand(); void f(void) { clock(), rand(); }"));
}

TEST(functions_are_offered_unless_they_would_release_at_once)
{
    g_autofree char *output = translate_text(
        "void (*hook)(void);\nvoid set(int *p) { *p = 1; }\nvoid call(void) { hook(); }\n"
        "void free(void *);\nvoid drop(double *p) { free(p); }\n");
    assert_non_null(strstr(output, "#pragma weak bpar_offered_drop = drop"));
    assert_non_null(strstr(output, "BPAR_ACQUIRE(p[0], BPAR_WRITE);"));
    assert_non_null(strstr(output, "#pragma weak bpar_offered_set = set"));
    assert_null(strstr(output, "bpar_offered_call"));
}

TEST(loops_around_launches_acquire_in_their_headers)
{
    expect_with("", "while ((p[0]) < 1) launch(p, n);",
                "while (ACQUIRE(p[0], READ), (p[0]) < 1) launch(p, n);");
    expect_prelude_with("#define UNTIL(c) while (!(c))", "UNTIL(p[0] > 1) launch(p, n);",
                        "ACQUIRE(p[0], READ); bpar_caller = SERIAL;");
}

// `expected` is what follows IS_IDLE in the outermost copy's test, or NULL if there is no copy.
static void expect_bare_test(const char *code, const char *expected)
{
    const char *helpers = "static void fill(double *p, int size) { for (int site = 0; site < size; "
                          "site++) p[site] = 0; }\n"
                          "static void half(double *p, int n) { int m = n / 2; fill(p, m + 1); }\n"
                          "static void once(double *p, int n) { static int done; fill(p, n); }\n";
    g_autofree char *output = translate_code(helpers, code);
    g_autofree char *test = replace(output, "^.*?if \\(IS_IDLE(.*?)\\) \\{ /\\*.*", "\\1");
    if (expected)
        assert_string_equal(test, expected);
    else
        assert_null(strstr(output, "IS_IDLE"));
}

TEST(a_loop_gets_a_bare_copy_if_its_nests_can_be_bounded)
{
    expect_bare_test("while (i--) fill(p, 24);", "");
    expect_bare_test("while (i--) if (i % 9) half(p, n);", " && IS_BRIEF(((double)n * 0.5) + 1.0)");
    expect_bare_test("for (i = 0; i < n; i++) fill(p, n - i);",
                     " && IS_BRIEF((double)n - (double)i)");
    expect_bare_test("for (i = 0; i < g->n; i++) fill(p, g->n);", " && IS_BRIEF((double)g->n)");
    const char *uncopied[] = {
        "while (i--) fill(p, 1 << 20);",      "while (i--) fill(p, n++);",
        "while (i--) if (g) fill(p, g->n);",  "while (i--) once(p, 9);",
        "while (i--) fill(p, 9), foreign();", "while (i--) fill(p, __COUNTER__);"};
    for (size_t k = 0; k < G_N_ELEMENTS(uncopied); k++)
        expect_bare_test(uncopied[k], NULL);
}

TEST(stack_arrays_are_bracketed_or_kept_home)
{
    expect_with("", "double v[9]; launch(v, 9);", "double v[9]; LOCAL(v); launch(v, 9);");
    expect_with("", "double v[1] = {launch(p, n)}; launch(v, 1);",
                "double v[1] = {launch(p, n)}; LOCAL(v); launch(v, 1);");
    expect_prelude("{ launch((double[]){1, 2}, 2); }", "bpar_hand_over();");
    expect_prelude_with("#define TWO i = 0; n = 0",
                        "if (n) { double v[9]; launch(v, 9); } else TWO;", "bpar_hand_over();");
    expect_prelude("{ goto in; double v[9]; in: launch(v, 9); }", "bpar_hand_over();");
}

TEST(a_jump_into_a_loop_does_not_miss_its_acquires)
{
    expect_prelude("{ goto in; while (n--) { in: p[n] = 0; } }", "ACQUIRE_OBJECT(p, WRITE);");
}

TEST(allocations_go_to_the_runtime)
{
    expect_with("", "p = malloc(n); g = malloc(sizeof *g); free(p);",
                "bpar_caller = SERIAL; p = bpar_malloc(n); g = malloc(sizeof *g); bpar_free(p);");
    expect_with("#define DROP(v) free(v)", "DROP(p);",
                "#define free bpar_free DROP(p); #undef free");
    expect_prelude_with("#define free(v) free(v)", "free(p);", "bpar_hand_over();");
}

TEST(a_site_is_one_statement)
{
    expect_with("", "if (n) NEST; else i = 0;",
                "if (n) { if (!(LAUNCH)) { ACQUIRE_OBJECT(p, READ); ACQUIRE(a, WRITE); NEST; } } "
                "else i = 0;");
}

TEST(lines_keep_their_ends_and_numbers)
{
    g_autofree char *output = translate_text(
        "\xef\xbb\xbf#define width 3\r\n#line 70\r\nvoid f(int *p)\r\n{\r\n"
        "  for (int site = 0; site < width; site++)\r\n    p[site] = 0;\r\n  *p = __LINE__;\r\n}");
    assert_true(g_str_has_prefix(output, "\xef\xbb\xbf" HOST_BANNER "\r\n"));
    assert_false(g_regex_match_simple("[^\r]\n", output, G_REGEX_RAW, 0));
    assert_non_null(strstr(output, "#line 74\r\n  *p = __LINE__;"));
    assert_non_null(strstr(output, "#undef width\r\nint width;"));
}

TEST(outermost_loops_are_timed_unless_brief_or_entered)
{
    expect_timers("while (n--) while (i--) rand();", "{ TIMED; while (n--) while (i--) rand(); }");
    expect_timers("int k; if (i) k = 1; while (n--) i += k;",
                  "int k; if (i) k = 1; { TIMED_BY_CALLS; while (n--) i += k; }");
    expect_timers("while (n--) { goto in; in: i++; }",
                  "{ TIMED; while (n--) { goto in; in: i++; } }");
    const char *untimed[] = {"for (i = 0; i < 3; i++) n += i;", "goto in; while (n--) { in: i++; }",
                             "switch (i) { case 0: while (n--) { case 1: i++; } }"};
    for (size_t k = 0; k < G_N_ELEMENTS(untimed); k++)
        expect_timers(untimed[k], untimed[k]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scalars_and_plain_library_calls_need_nothing),
        cmocka_unit_test(elements_and_ranges_are_exact),
        cmocka_unit_test(nothing_is_hoisted_past_its_guard_or_its_change),
        cmocka_unit_test(a_comparison_that_draws_a_warning_is_not_repeated),
        cmocka_unit_test(a_pointer_that_may_be_unset_is_not_read),
        cmocka_unit_test(a_serial_loop_acquires_once),
        cmocka_unit_test(a_loop_over_a_table_acquires_its_rows_unless_they_change),
        cmocka_unit_test(serial_functions_are_summarized),
        cmocka_unit_test(rare_work_is_paid_for_where_it_happens),
        cmocka_unit_test(clocks_wait_and_unknown_calls_release),
        cmocka_unit_test(active_calls_keep_data_distributed_where_they_can),
        cmocka_unit_test(a_compound_literal_outlives_its_call),
        cmocka_unit_test(calls_into_other_files_ask_whether_they_are_translated),
        cmocka_unit_test(a_function_without_numbers_asks_only_in_a_loop_or_for_an_array),
        cmocka_unit_test(a_namesake_of_a_library_function_is_the_users),
        cmocka_unit_test(functions_are_offered_unless_they_would_release_at_once),
        cmocka_unit_test(loops_around_launches_acquire_in_their_headers),
        cmocka_unit_test(a_loop_gets_a_bare_copy_if_its_nests_can_be_bounded),
        cmocka_unit_test(stack_arrays_are_bracketed_or_kept_home),
        cmocka_unit_test(a_jump_into_a_loop_does_not_miss_its_acquires),
        cmocka_unit_test(allocations_go_to_the_runtime),
        cmocka_unit_test(a_site_is_one_statement),
        cmocka_unit_test(outermost_loops_are_timed_unless_brief_or_entered),
        cmocka_unit_test(lines_keep_their_ends_and_numbers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
