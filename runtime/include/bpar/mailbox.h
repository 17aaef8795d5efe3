// Small items sent to any rank at any time, as tokens, particles and graph visits are. They travel
// in batches, and those from one rank to another keep their order.
#pragma once

typedef struct bpar_mailbox bpar_mailbox;

// Both are collective. Items have 1 byte to 1 MiB. Free a mailbox only between phases.
bpar_mailbox *bpar_mailbox_new(long item_bytes);
void bpar_mailbox_free(bpar_mailbox *mailbox);

// Copies an item into the batch for `peer`, which may be this rank. A rank has a fixed number of
// batches in flight, so this waits for a peer that is behind. Meanwhile it sets aside what arrives,
// and so never deadlocks with ranks that are posting, polling or waiting.
void bpar_mailbox_post(bpar_mailbox *mailbox, int peer, const void *item);
// Sends the batches that are not yet full, as far as it can without waiting.
void bpar_mailbox_flush(bpar_mailbox *mailbox);

// The next batch that has arrived, or NULL. The items stay until the next poll or wait.
const void *bpar_mailbox_poll(bpar_mailbox *mailbox, long *count);
// The same for a rank with nothing else to do: it flushes, and waits for a batch. NULL ends the
// phase on every rank: all were waiting, and every item had been delivered. Items posted from
// then on belong to the next phase.
const void *bpar_mailbox_wait(bpar_mailbox *mailbox, long *count);
