#include "ir/print.h"
#include "ir/source.h"
#include "reading.h"

static const char declarations[] =
    "#include <complex.h>\n#include <math.h>\n#include <stddef.h>\n"
    "struct cell { int n; union { int whole; float part; }; double row[3]; } cell, *link;\n"
    "enum { SEVEN = 7 };\nint i, j, list[4];\nchar c;\ndouble x, *p;\n";

static Stmt *statement(const Unit *unit, unsigned index)
{
    return function_named(unit, "f")->body->children->pdata[index];
}

static Unit *read_body(const char *body)
{
    g_autofree char *text = g_strdup_printf("%svoid f(void)\n{\n%s\n}\n", declarations, body);
    return read_text(text);
}

static void expect_printed(const char *source, const char *printed)
{
    g_autofree char *body = g_strdup_printf("%s;", source);
    g_autoptr(Unit) unit = read_body(body);
    assert_string_equal(print_expr(unit, statement(unit, 0)->expr), printed);
}

TEST(constants_are_exact)
{
    expect_printed("0.1L + 0x1.8p3f", "0.1L + 0x1.8p3f");
    expect_printed("INFINITY + NAN", "__builtin_inff() + __builtin_nanf(\"\")");
    expect_printed("x * I", "x * (__extension__ 1.0iF)");
    expect_printed("SEVEN + 'a' + 4294967295u", "7 + 97 + 4294967295U");
    expect_printed("sizeof list + offsetof(struct cell, row[1])", "16UL + 16UL");
    expect_printed("18446744073709551615u", "18446744073709551615UL");
}

TEST(printing_keeps_the_tree_and_draws_no_warning)
{
    expect_printed("i - (j - 1) - (i * j)", "i - (j - 1) - i * j");
    expect_printed("i << j + 1 | i & j", "(i << (j + 1)) | (i & j)");
    expect_printed("i || j && !i == j", "i || (j && (!i) == j)");
    expect_printed("- -i + (i ? j : i ? 1 : 2)", "-(-i) + (i ? j : i ? 1 : 2)");
    expect_printed("*p + 1[list] + list[c] + (*link).n", "p[0] + list[1] + list[(int)c] + link->n");
    expect_printed("(double (*)[3])p", "(double (*)[3])p");
}

TEST(selections_leave_only_what_is_selected)
{
    expect_printed("_Generic(x, int: i, double: x)", "x");
    expect_printed("__builtin_choose_expr(0, x, __extension__ +i)", "i");
}

TEST(conversions_are_explicit)
{
    g_autoptr(Unit) unit = read_body("x = i; i += 0.5; c <<= 1L; link->part;");
    const Expr *converted = statement(unit, 0)->expr->operands[1];
    assert_true(converted->kind == EXPR_CAST && converted->is_implicit);
    assert_ptr_equal(converted->type, type_double(unit));
    assert_ptr_equal(statement(unit, 1)->expr->computation, type_double(unit));
    assert_ptr_equal(statement(unit, 2)->expr->computation, type_int(unit));
    assert_int_equal(statement(unit, 3)->expr->value, 4);
}

TEST(array_parameters_are_pointers)
{
    g_autoptr(Unit) unit = read_text("void f(int n, double a[n][4]) { a[1][2]; a + 1; }");
    const Type *rows = type_pointer(unit, type_array(unit, type_double(unit), 4));
    assert_ptr_equal(((Variable *)function_named(unit, "f")->parameters->pdata[1])->type, rows);
    assert_ptr_equal(statement(unit, 1)->expr->type, rows);
    assert_true(expr_is_decay(statement(unit, 0)->expr->operands[0]));
}

TEST(absent_loop_parts_are_told_apart_in_macros)
{
    g_autoptr(Unit) unit = read_body("#define LOOP(a, b, c) for (a; b; c)\n"
                                     "LOOP(i++, , ); LOOP(, i++, ); LOOP(, , i++); for (;;);\n"
                                     "for (; \"; for (\"[i];);");
    for (unsigned k = 0; k < 4; k++) {
        const Stmt *loop = statement(unit, k);
        assert_int_equal(loop->start != NULL, k == 0);
        assert_int_equal(loop->expr != NULL, k == 1);
        assert_int_equal(loop->step != NULL, k == 2);
    }
    assert_non_null(statement(unit, 4)->expr);
}

static void expect_text(const Unit *unit, const Stmt *stmt, const char *text)
{
    assert_true(stmt->is_editable);
    g_autofree char *own = g_strndup(unit->text + stmt->lead, stmt->place.end - stmt->lead);
    assert_string_equal(own, text);
}

TEST(only_statements_with_text_of_their_own_are_editable)
{
    g_autoptr(Unit) unit = read_body("#define TWO i = 1; j = 2\n#define SAME(a) a\n"
                                     "#define EACH for (i = 0; i < 4; i++)\n"
                                     "if (c) TWO; EACH j = SAME(i) /* ; */ ;\n"
                                     "#pragma GCC ivdep\nEACH {}\n_Pragma(\"GCC ivdep\") EACH {}");
    assert_false(statement(unit, 0)->is_editable || statement(unit, 0)->body->is_editable);
    assert_false(statement(unit, 1)->is_editable);
    expect_text(unit, statement(unit, 2), "EACH j = SAME(i) /* ; */ ;");
    expect_text(unit, statement(unit, 2)->body, "j = SAME(i) /* ; */ ;");
    expect_text(unit, statement(unit, 3), "#pragma GCC ivdep\nEACH {}");
    expect_text(unit, statement(unit, 4), "_Pragma(\"GCC ivdep\") EACH {}");
}

TEST(indexing_does_not_take_an_address)
{
    g_autoptr(Unit) unit = read_body("int a[2][2], b[2], d[2]; a[1][1] = b[0]; p = (void *)&d[1];");
    Variable **variables = (Variable **)statement(unit, 0)->variables->pdata;
    assert_true(variables[0]->is_assigned && !variables[0]->address_taken);
    assert_true(!variables[1]->is_assigned && !variables[1]->address_taken);
    assert_true(variables[2]->address_taken);
}

TEST(old_c_is_accepted)
{
    g_autoptr(Unit) unit = read_text("f(a, b) char *a; { int n = a; undeclared(b); return; }");
    assert_int_equal(function_named(unit, "f")->parameters->len, 2);
}

TEST(invalid_c_gets_diagnostics)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Unit) unit =
        try_to_read("int f(void)\n{ return y; }", (const char *[]){NULL}, &error);
    assert_int_equal(unit->functions->len, 0);
    assert_non_null(strstr(error->message, ".c:2:10: error: use of undeclared identifier 'y'"));
}

static void expect_list(Unit *unit, GPtrArray *list, const char *joined)
{
    const char *text = "";
    FOR_EACH (char, item, list)
        text = unit_format(unit, "%s%s;", text, item);
    assert_string_equal(text, joined);
}

TEST(conditionals_say_what_they_rest_on)
{
    g_autoptr(Unit) unit = read_text("#ifndef N\n#define N M\n#endif\n"
                                     "#if 0\n#ifdef UNSEEN\n#endif\n#elif N > 1\n#endif\n"
                                     "#ifdef __clang__\n#elif LATER\n#endif\n"
                                     "#if __GNUC__ < 2\n#endif\n"
                                     "#define MAJOR __GNUC__\n#if MAJOR > 3\n#endif\n");
    expect_list(unit, unit->source->unset, "N;M;MAJOR;");
    expect_list(unit, unit->source->assumptions,
                "defined __clang__;!(__GNUC__ < 2);__GNUC__ == 4;");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(constants_are_exact),
        cmocka_unit_test(printing_keeps_the_tree_and_draws_no_warning),
        cmocka_unit_test(selections_leave_only_what_is_selected),
        cmocka_unit_test(conversions_are_explicit),
        cmocka_unit_test(array_parameters_are_pointers),
        cmocka_unit_test(absent_loop_parts_are_told_apart_in_macros),
        cmocka_unit_test(only_statements_with_text_of_their_own_are_editable),
        cmocka_unit_test(indexing_does_not_take_an_address),
        cmocka_unit_test(old_c_is_accepted),
        cmocka_unit_test(invalid_c_gets_diagnostics),
        cmocka_unit_test(conditionals_say_what_they_rest_on),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
