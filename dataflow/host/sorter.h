// A stable sort of any number of tokens in about 1 MB. What does not fit goes to a temporary file.
#pragma once

#include "match/token.h"

typedef struct Sorter Sorter;

Sorter *buran_sorter_new(GCompareDataFunc compare, void *context);
void buran_sorter_free(Sorter *sorter);

// While tokens are being read, this drops the rest of them, and starts again.
void buran_sorter_add(Sorter *sorter, const Token *token);
// The next token in order, which lasts until the next call, or NULL.
const Token *buran_sorter_next(Sorter *sorter);
// Reads from the first token again.
void buran_sorter_rewind(Sorter *sorter);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sorter, buran_sorter_free)
