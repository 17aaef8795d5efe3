// What this rank has done. With BPAR_STATS=file.json, bpar_finalize writes every rank's counters.
#pragma once

typedef struct {
    long iterations; // this rank's share of distributed loops; direct callers add their own
    // All that is sent to other ranks. A collective counts as one message of this rank's part.
    long messages_sent, bytes_sent;
    // The shifts in which this rank sent or received, and its part of bytes_sent.
    long cyclic_transfers, cyclic_bytes_sent;
    // In translated programs: the part of cyclic_bytes_sent that kernels needed. On rank 0 also
    // the sum over ranks that placement predicted, and the chains that it made no prediction for.
    long kernel_bytes_sent, predicted_bytes, unpredicted_chains;
} bpar_counter_set;

extern bpar_counter_set bpar_counters;

// Not collective. The most memory that this process has had resident.
long bpar_peak_rss_bytes(void);
