// The tokens of finite multiplicity that a run leaves unmatched: how many, and the first few.
#pragma once

#include "match/store.h"

enum { LEFTOVERS_SHOWN = 20 };

// Plain data, so that it can travel. A zeroed one is empty.
typedef struct {
    long count;
    Token first[LEFTOVERS_SHOWN];
} Leftovers;

void buran_leftovers_collect(Leftovers *leftovers, const Store *store);
// A bpar_combiner.
void buran_leftovers_merge(void *leftovers, const void *others, void *unused);
// NULL if there are none.
char *buran_leftovers_report(const Leftovers *leftovers, const Program *program);
