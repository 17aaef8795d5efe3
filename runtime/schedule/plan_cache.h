// Plans that are used again when a chain recurs with its data in the same places.
#pragma once

#include "schedule/memo.h"
#include "schedule/plan.h"

bpar_memo bpar_plan_cache(void);

// As bpar_plan_chain, for a chain and schedule that `bytes` identify. It may replace the states.
// The plan lasts until the next call.
const bpar_plan *bpar_plan_cached(bpar_memo *cache, const void *bytes, long byte_count,
                                  const bpar_chain *chain, const bpar_schedule *schedule, int rank,
                                  bpar_coherence **states);
