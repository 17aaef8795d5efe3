// What the compiler refuses, where it says the fault is, and what it folds.
#include "support/unit.h"

#include "fuzz_readers.h"
#include "language/parse.h"

#include <string.h>

#define HEAD "module M; type K = (a: byte, b: word); data d: real;\n"
#define NODES "node One(x: real): K; begin end; node Two(x, y: integer): K; begin end;\n"
#define BODY(text) HEAD NODES "node N(x: real): K; var i: integer; begin\n" text " end; endmod."
#define MODULE(text) HEAD text " endmod."

// The fault is at the '@', which is taken out.
typedef struct {
    const char *text, *cause;
} Case;

static GString *unmarked(const char *text, const char *file, char **place)
{
    const char *mark = strchr(text, '@'), *line_start = text;
    int line = 1;
    for (const char *at = text; at < mark; at++)
        if (*at == '\n')
            line++, line_start = at + 1;
    *place = g_strdup_printf("%s:%d:%d: ", file, line, (int)(mark - line_start) + 1);
    return g_string_erase(g_string_new(text), mark - text, 1);
}

static void assert_says(const GError *error, const char *place, const char *cause)
{
    if (!error || !g_str_has_prefix(error->message, place) || !strstr(error->message, cause))
        fail_msg("wanted %s%s, and got %s", place, cause, error ? error->message : "no error");
}

static Program *parse(const char *text, const char *const *settings, GError **error)
{
    return dfl_parse("p.dfl", text, strlen(text), settings, error);
}

TEST(faults_in_programs_are_placed_and_named)
{
    static const Case cases[] = {
        {"@", "expected 'module', found the end of the file"},
        {"module M;\n@(* open", "never closed"},
        {MODULE("const c = @1e999;"), "too large for a real"},
        {MODULE("const c = @9223372036854775808;"), "too large for a 64-bit integer"},
        {MODULE("const c = @12ab;"), "malformed"},
        {MODULE("const c = 1 @div 0;"), "'div' by zero"},
        {MODULE("const c = 1 + 1 @and 2;"), "parentheses"},
        {MODULE("const c = 1; @c = 2;"), "'c' is declared twice"},
        {MODULE("type L = (a, b, c, d: dword, @e: byte);"), "more than 128 bits"},
        {MODULE("type L = (a: @real);"), "byte, word or dword"},
        {MODULE("node @N(x, y, z: real): K; begin end;"), "one input or two"},
        {MODULE("node N(x: real): @d; begin end;"), "not a context type"},
        {MODULE("node N(x: real): K; var v: array[1..@a] of real; begin end;"), "not a constant"},
        {MODULE("node N(x: real): K; var @v: array[0..65536] of real; begin end;"), "65536 cells"},
        {MODULE(NODES "@distribute STD(c);"), "One has no field 'c'"},
        {MODULE(NODES "@distribute STD(a, a);"), "named twice"},
        {MODULE(NODES "@distribute ZIP(a);"), "two to four fields"},
        {MODULE(NODES "distribute FLD(a: @0);"), "at least 1"},
        {MODULE(NODES "distribute STD(b); host begin @send 1 to Two.x {1, [2]}; end;"),
         "masks the field 'b', by which Two is distributed"},
        {MODULE(NODES "host begin send 1 to @One; end;"), "needs a context of type K"},
        {BODY("i := @y;"), "'y' is not declared"},
        {BODY("i := @x;"), "must be an integer, not a real"},
        {BODY("@a := 1;"), "only a variable"},
        {BODY("i := 1 @i := 2;"), "expected ';' or 'end'"},
        {BODY("if @i then i := 1;"), "a condition must be a boolean"},
        {BODY("for @x := 1 to 2 do;"), "counter"},
        {BODY("i := x @mod 2;"), "'mod' does not apply to a real and an integer"},
        {BODY("x := @cube(x);"), "no function 'cube'"},
        {BODY("x := @min(x);"), "two arguments"},
        {BODY("x := @d[1];"), "only the host section"},
        {BODY("x := 1 @? 2;"), "unexpected character '?'"},
        {BODY("send x to @Three.x;"), "no node 'Three'"},
        {BODY("send 1 to @Two.z;"), "Two has no input 'z'"},
        {BODY("send 1 to @Two;"), "say which input"},
        {BODY("send @x to Two.x;"), "must be an integer"},
        {BODY("send x to @One {1};"), "has 2 fields, and this token has 1"},
        {BODY("send <isum> 1 to @One.x;"), "its sum is <fsum>"},
        {BODY("send <isum> 1 to @Two.x;"), "a sum needs a node with one input"},
        {BODY("@send <fsum> 1 to One.x <<2>>;"), "an addend counts once"},
        {BODY("@send <fsum> 1 to One <<inf>>;"), "infinitely many addends"},
        {BODY("@send 1 to One <<inf>>;"), "without end"},
        {BODY("send 1 to @host <<2>>;"), "no sum, mask or multiplicity"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *place = NULL;
        g_autoptr(GString) text = unmarked(cases[i].text, "p.dfl", &place);
        g_autoptr(GError) error = NULL;
        assert_null(parse(text->str, NULL, &error));
        assert_says(error, place, cases[i].cause);
    }
}

static const Symbol *global(const Program *program, const char *name)
{
    assert_non_null(program);
    return dfl_names_find(&program->globals, name);
}

TEST(constants_fold_as_the_manual_says)
{
    static const char *const truths[] = {
        "2 + 3 * 4 = 14 and 2 - 3 - 4 = -5 and 7 / 2 = 3.5",
        "-7 div 2 = -3 and -7 mod 2 = 1",
        "1 < 2 or 1 > 2 and false",
        "not 1 = 2",
        "(6 and 3) = 2 and (6 or 3) = 7 and (6 xor 3) = 5 and (not 0) = -1",
        "1 shl 62 = 4611686018427387904 and -8 shr 1 = -4",
        "round(2.5) = 3 and trunc(-2.7) = -2 and floor(-2.5) = -3 and ceil(2.1) = 3",
        "min(1, 2.5) = 1 and max(-1, -2) = -1 and sqr(3) = 9 and ord(odd(3)) = 1",
        "abs(4 * arctan(1) - pi) < 1e-15 and pow(2, 10) = 1024 and ln(exp(0)) = 0",
        "random(1) <> random(2) and random(1) >= 0 and random(1) < 1",
        "nan <> nan and inf > 1E308 and .5 = 0.5 AND Sqrt(4.) = 2",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(truths); i++) {
        g_autofree char *text = g_strdup_printf(MODULE("const c = %s;"), truths[i]);
        g_autoptr(Program) program = parse(text, NULL, NULL);
        assert_true(global(program, "c")->type == TYPE_BOOLEAN);
        assert_int_equal(global(program, "c")->value.integer, 1);
    }
}

TEST(letter_case_matters_only_where_it_tells_names_apart)
{
    g_autoptr(Program) program = parse(
        "MODULE m; CONST n = 1; N = 2; Size = 3; node = 10 * n + N + SIZE; EndMod.", NULL, NULL);
    assert_int_equal(global(program, "node")->value.integer, 15);
}

TEST(settings_replace_parameters)
{
    const char *text = MODULE("param n = 1; twice = 2 * n; rate = 0.5;");
    g_autoptr(Program) program = parse(text, (const char *[]){"n=-4", "rate=2", NULL}, NULL);
    assert_int_equal(global(program, "twice")->value.integer, -8);
    assert_true(global(program, "rate")->value.real == 2);

    g_autoptr(GError) wrong_type = NULL;
    assert_null(parse(text, (const char *[]){"n=0.5", NULL}, &wrong_type));
    assert_says(wrong_type, "n=0.5", "must be an integer");
    g_autoptr(GError) unknown = NULL;
    assert_null(parse(text, (const char *[]){"m=1", NULL}, &unknown));
    assert_says(unknown, "p.dfl", "no parameter for the setting 'm=1'");
}

TEST(deep_nesting_is_refused)
{
    const char *const pieces[] = {"i := (", "begin ", "i := i + ", "if true then "};
    for (size_t i = 0; i < G_N_ELEMENTS(pieces); i++) {
        g_autoptr(GString) text = g_string_new(HEAD "host var i: integer; begin ");
        g_string_append(text, pieces[i]);
        for (int depth = 0; depth < 100000; depth++)
            g_string_append(text, pieces[i] + (g_str_has_prefix(pieces[i], "i :=") ? 5 : 0));
        g_autoptr(GError) error = NULL;
        assert_null(parse(text->str, NULL, &error));
        assert_says(error, "p.dfl:2:", "more than 1000");
    }
}

// A quick stand-in for the fuzzer: copies of a program and its tokens, with pieces moved about.
TEST(damaged_text_is_read_or_refused)
{
    static const char whole[] =
        BODY("for i := 1 to a do if x < 0 then send <fsum> x / 2 to One.x {a, [i]}; else\n"
             "repeat send i shl 1 to Two.y <<b>> until not odd(i);") "\f"
                                                                     "send -1.5 to One {1, 2};\n";
    Random random = {1};
    for (int trial = 0; trial < 3000; trial++) {
        g_autoptr(GString) text = g_string_new(whole);
        long length = random_between(&random, 0, 8), last = (long)sizeof whole - 20;
        g_string_erase(text, random_between(&random, 0, last), random_between(&random, 0, 8));
        g_string_insert_len(text, random_between(&random, 0, last),
                            whole + random_between(&random, 0, last), length);
        assert_int_equal(LLVMFuzzerTestOneInput((const uint8_t *)text->str, text->len), 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(faults_in_programs_are_placed_and_named),
        cmocka_unit_test(constants_fold_as_the_manual_says),
        cmocka_unit_test(letter_case_matters_only_where_it_tells_names_apart),
        cmocka_unit_test(settings_replace_parameters),
        cmocka_unit_test(deep_nesting_is_refused),
        cmocka_unit_test(damaged_text_is_read_or_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
