// Prints results, in the order of their samples.
#pragma once

#include "model/rows.h"

typedef struct Printer Printer;

// Each sample's `width` outputs make `lines` rows of CSV. With `lists_categories`, it prints only
// the numbers, from 1, of the samples that have an output other than zero. The text is added
// to `kept`, or goes to standard output if that is NULL.
Printer *printer_new(int width, int lines, bool lists_categories, GString *kept);
// Writes what is left.
void printer_free(Printer *printer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Printer, printer_free)

// False once standard output has failed.
bool printer_add(Printer *printer, const Results *results, long count);
