// Writes what surrounds one *piece* of a function: a simple statement, a whole serial loop, or
// whatever macros or jumps keep together.
#pragma once

#include "host/prelude.h"

typedef struct {
    Program *program;
    Unit *unit;
    Edits *edits; // NULL on the pass that only counts aware calls
    Facts *function;
    GHashTable *wholes;
    bool is_idle;
    unsigned declarations; // made by BPAR_AS_DECLARATION
} Placer;

// Where lines go before a piece.
typedef struct {
    size_t offset, model;
    const Stmt *unbraced; // the statement, if it is alone under its parent
    bool needs_declaration;
} Spot;

// As edits_add_line, and an insertion within a line.
void place_line(Placer *placer, size_t offset, size_t model, const char *text);
void place_text(Placer *placer, size_t offset, const char *text);
bool launches(const Placer *placer, const Stmt *stmt);
Spot spot_before(const Placer *placer, const Stmt *stmt);
void open_brace(Placer *placer, const Stmt *stmt);
void close_brace(Placer *placer, const Stmt *stmt, bool is_open);

// A site that is enclosed in a piece leaves nothing behind.
void open_site(Placer *placer, const Site *site, bool is_enclosed);
void close_site(Placer *placer, const Stmt *stmt);
// A visitor that does both for each such site. Its data is the Placer.
bool place_enclosed_site(Stmt *stmt, void *data);

Prelude prelude_for(Placer *placer, Stretch stretch);
// Counts the aware calls, and wraps those that acquires must follow.
void place_calls(Placer *placer, const Prelude *prelude);
// Its actions and its calls. Returns whether it opened a brace.
bool place_prelude(Placer *placer, Spot spot, const Prelude *prelude);
void place_piece(Placer *placer, Spot spot, Stmt **stmts, unsigned count);

// Tell the runtime of a variable, or of a declaration's, if kernels may touch them.
void place_bracket(Placer *placer, size_t offset, size_t model, const Variable *variable);
void place_brackets(Placer *placer, const Stmt *declaration);
