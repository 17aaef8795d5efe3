// The state of one conversion, and what the front end's files offer each other.
#pragma once

#include "ir/ir.h"

#include <clang-c/Index.h>

typedef struct {
    Unit *unit;
    CXTranslationUnit translation;
    CXFile main_file;
    GHashTable *entities;   // CXCursor of a first declaration -> Variable or Function
    GHashTable *types;      // clang's canonical type -> Type
    GHashTable *file_names; // CXFile -> char
    CXCursor function;      // the definition being read
    GHashTable *headers;    // its for statements' parts, made on demand
    unsigned order;         // of the declaration at file scope that is being read
    unsigned aliases;       // how many records have been given names
    int depth;
} Reader;

// ---- cursors.c ----

// The cursor's children that are statements or expressions; or with `all`, every child.
GArray *cursor_children(CXCursor cursor, bool all);
#define CHILD(children, index) g_array_index(children, CXCursor, index)
// Disposes of the string, and returns a copy that the unit owns.
const char *reader_string(Reader *reader, CXString string);
Place reader_place(Reader *reader, CXCursor cursor);
// The spelling of the cursor's first token, even inside a macro.
const char *reader_first_token(Reader *reader, CXCursor cursor);
bool reader_has_attribute(Reader *reader, CXCursor declaration, const char *name);
// Counts a level of nesting, which the caller takes off `depth` again; false past the limit.
bool reader_descend(Reader *reader);

// ---- tokens.c ----

// Every directive in a file, skipped or not. Fills `tokens`, unless NULL, with all else.
GPtrArray *read_directives(Reader *reader, CXFile file, GArray *tokens);
// For each byte of a file that a conditional left out, where that gap ends; 0 for the others.
size_t *find_skipped(Reader *reader, CXFile file);
Source *read_source(Reader *reader);

// ---- conditionals.c ----

// Fills in the source's macros, and what its conditionals rest on.
void read_conditionals(Reader *reader);

// ---- types.c ----

const Type *read_type(Reader *reader, CXType type);
// For Type.members, once the rest of the record is known.
GPtrArray *read_members(Reader *reader, CXType type, const Type *record);
// The same, but an array or a function becomes a pointer.
const Type *read_decayed_type(Reader *reader, CXType type);

// ---- aliases.c ----

bool is_in_function(CXType record);
// Gives names to the structs without one that a declaration at file scope leads to.
void name_nameless_records(Reader *reader, CXCursor declaration);
// Gives one to a struct that is local to a function, if it has a plain layout.
void name_local_record(Reader *reader, CXType type, Type *record);

// ---- declarations.c ----

Variable *read_variable(Reader *reader, CXCursor declaration);
Function *read_function(Reader *reader, CXCursor declaration);
// Reads the declarations of a declaration statement into it.
void read_local_declarations(Reader *reader, CXCursor cursor, Stmt *stmt);
void read_top_level(Reader *reader);

// ---- expressions.c and statements.c ----

Expr *read_expr(Reader *reader, CXCursor cursor);
Stmt *read_stmt(Reader *reader, CXCursor cursor);

// ---- headers.c ----

enum { HEADER_START = 1, HEADER_CONDITION = 2, HEADER_STEP = 4 };
// Which parts a for statement has, or 0 if that cannot be told.
unsigned read_header_parts(Reader *reader, CXCursor loop);

// ---- usage.c and extents.c, which work on finished trees ----

// Sets parents, and what the variables and functions say of their use.
void mark_usage(Unit *unit);
// Widens the places of a body's statements to their semicolons, and sets is_editable and lead.
void settle_extents(const Source *source, Stmt *body);
