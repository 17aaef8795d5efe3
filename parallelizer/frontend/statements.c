#include "frontend/reader.h"
#include "ir/source.h"

static void read_children(Reader *reader, Stmt *stmt, GArray *children)
{
    stmt->children = unit_list(reader->unit);
    for (unsigned i = 0; i < children->len; i++)
        g_ptr_array_add(stmt->children, read_stmt(reader, CHILD(children, i)));
}

static void read_opaque(Reader *reader, Stmt *stmt, GArray *children)
{
    stmt->kind = STMT_OPAQUE;
    read_children(reader, stmt, children);
}

static void read_for(Reader *reader, Stmt *stmt, CXCursor cursor, GArray *children)
{
    unsigned count = children->len - 1, next = 0, parts = 0;
    if (count == 3)
        parts = HEADER_START | HEADER_CONDITION | HEADER_STEP;
    else if (count > 0)
        parts = read_header_parts(reader, cursor);
    if ((unsigned)__builtin_popcount(parts) != count) {
        reader->unit->obstacle = "libclang does not show which parts a for statement leaves out";
        return;
    }
    if (parts & HEADER_START)
        stmt->start = read_stmt(reader, CHILD(children, next++));
    if (parts & HEADER_CONDITION)
        stmt->expr = read_expr(reader, CHILD(children, next++));
    if (parts & HEADER_STEP)
        stmt->step = read_expr(reader, CHILD(children, next++));
    stmt->body = read_stmt(reader, CHILD(children, next));
}

// An expression, a body, and perhaps another.
static void read_controlled(Reader *reader, Stmt *stmt, GArray *children)
{
    bool is_do = stmt->kind == STMT_DO;
    if (children->len > 1)
        stmt->expr = read_expr(reader, CHILD(children, is_do));
    stmt->body = read_stmt(reader, CHILD(children, children->len > 1 && !is_do));
    if (children->len > 2)
        stmt->otherwise = read_stmt(reader, CHILD(children, 2));
}

static StmtKind kind_of(CXCursor cursor)
{
    static const struct {
        enum CXCursorKind cursor;
        StmtKind kind;
    } kinds[] = {
        {CXCursor_NullStmt, STMT_EMPTY},     {CXCursor_DeclStmt, STMT_DECLARE},
        {CXCursor_CompoundStmt, STMT_BLOCK}, {CXCursor_IfStmt, STMT_IF},
        {CXCursor_ForStmt, STMT_FOR},        {CXCursor_WhileStmt, STMT_WHILE},
        {CXCursor_DoStmt, STMT_DO},          {CXCursor_SwitchStmt, STMT_SWITCH},
        {CXCursor_CaseStmt, STMT_CASE},      {CXCursor_DefaultStmt, STMT_CASE},
        {CXCursor_LabelStmt, STMT_LABEL},    {CXCursor_GotoStmt, STMT_GOTO},
        {CXCursor_BreakStmt, STMT_BREAK},    {CXCursor_ContinueStmt, STMT_CONTINUE},
        {CXCursor_ReturnStmt, STMT_RETURN},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (kinds[i].cursor == cursor.kind)
            return kinds[i].kind;
    return clang_isExpression(cursor.kind) ? STMT_EXPR : STMT_OPAQUE;
}

static void read_case(Reader *reader, Stmt *stmt, GArray *children)
{
    if (children->len > 2)
        read_opaque(reader, stmt, g_array_remove_range(children, 0, 2));
    else
        read_controlled(reader, stmt, children);
}

static void read_parts(Reader *reader, Stmt *stmt, CXCursor cursor, GArray *children)
{
    switch (stmt->kind) {
    case STMT_EXPR:
        stmt->expr = read_expr(reader, cursor);
        break;
    case STMT_DECLARE:
        read_local_declarations(reader, cursor, stmt);
        break;
    case STMT_BLOCK:
    case STMT_OPAQUE:
        read_children(reader, stmt, children);
        break;
    case STMT_FOR:
        read_for(reader, stmt, cursor, children);
        break;
    case STMT_LABEL:
        stmt->label = reader_string(reader, clang_getCursorSpelling(cursor));
        read_controlled(reader, stmt, children);
        break;
    case STMT_CASE:
        read_case(reader, stmt, children);
        break;
    case STMT_IF:
    case STMT_WHILE:
    case STMT_DO:
    case STMT_SWITCH:
        read_controlled(reader, stmt, children);
        break;
    case STMT_GOTO:
        stmt->label =
            reader_string(reader, clang_getCursorSpelling(clang_getCursorReferenced(cursor)));
        break;
    case STMT_RETURN:
        stmt->expr = children->len ? read_expr(reader, CHILD(children, 0)) : NULL;
        break;
    default:
        break;
    }
}

// A statement with attributes, or after a pragma that clang turns into one.
static Stmt *read_attributed(Reader *reader, CXCursor cursor, CXCursor inner)
{
    Stmt *stmt = read_stmt(reader, inner);
    Place whole = reader_place(reader, cursor);
    const char *first = reader_first_token(reader, cursor);
    if (whole.in_main_file && (g_str_equal(first, "__attribute__") || g_str_equal(first, "[")))
        stmt->place.begin = whole.begin;
    return stmt;
}

Stmt *read_stmt(Reader *reader, CXCursor cursor)
{
    g_autoptr(GArray) children = cursor_children(cursor, false);
    if (cursor.kind == CXCursor_UnexposedStmt && children->len == 1)
        return read_attributed(reader, cursor, CHILD(children, 0));
    Stmt *stmt = unit_allocate(reader->unit, sizeof *stmt);
    stmt->place = reader_place(reader, cursor);
    if (reader_descend(reader)) {
        stmt->kind = kind_of(cursor);
        stmt->is_jump_target = stmt->kind == STMT_CASE || stmt->kind == STMT_LABEL;
        read_parts(reader, stmt, cursor, children);
    }
    reader->depth--;
    return stmt;
}
