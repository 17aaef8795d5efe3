#pragma once

#include <bpar/counters.h>

static inline void bpar_count_message(long bytes)
{
    bpar_counters.messages_sent++;
    bpar_counters.bytes_sent += bytes;
}
