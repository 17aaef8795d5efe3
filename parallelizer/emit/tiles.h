// A matrix product as packed panels and register tiles. Each element still takes its terms in
// source order, since a tile goes through the whole depth at once.
#pragma once

#include "emit/statements.h"

void write_product(Printer *printer, Node *rows);
