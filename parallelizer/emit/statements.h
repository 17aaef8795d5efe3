// Trees as C statements. Each variable is declared in the innermost block that needs it.
#pragma once

#include "emit/writer.h"
#include "nest/tree.h"

typedef struct Printer {
    Writer *writer;
    Nest *nest;
    GPtrArray *declared; // Variable: those in scope
    int labels;
    // Writes a loop of style LOOP_PRODUCT.
    void (*write_product)(struct Printer *printer, Node *rows);
} Printer;

// Declares, at the start of a function, the memory that the allocations among its nodes reuse.
void write_spaces(const Printer *printer, const GPtrArray *nodes);
void write_nodes(Printer *printer, const GPtrArray *nodes);
// A loop as it stands, whatever its style.
void write_loop(Printer *printer, const Node *loop);
