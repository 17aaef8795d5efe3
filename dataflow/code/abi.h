// What compiled node code and the machine share. This file is copied into the C that is written
// for each program, so it includes nothing of bpar's.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// A packed context. Aligning it to 16 bytes would pad every token.
typedef unsigned __int128 BuranKey __attribute__((aligned(8)));

typedef union {
    double real;
    int64_t integer;
} BuranValue;

typedef struct {
    BuranKey key;
    BuranValue value;
} BuranDatum;

// Addends of one context, added up by their sender.
typedef struct {
    BuranDatum datum;
    int64_t addends;
} BuranPartial;

// A node's partial sums, in the order they were started. The row starts and ends with one that has
// no addends. `slots` is a hash table of their numbers, in which 0 is free. A search never wraps,
// since free slots follow the table's end.
typedef struct {
    BuranPartial *row;
    uint32_t *slots;
    int shift;
} BuranPartials;

// Node code's view of the machine. `send` and `check` number places in the program.
typedef struct BuranPort BuranPort;
struct BuranPort {
    BuranPartials *partials; // for each node
    long operations;         // counted only for the tick model
    void (*send)(BuranPort *port, int send, BuranKey key, BuranValue value, int64_t multiplicity);
    // Makes a run of the host's sends, all of constants.
    void (*send_literals)(BuranPort *port, int first, int last);
    void (*fail)(BuranPort *port, int check, int64_t value) __attribute__((noreturn));
    // Of a data file. For its size, the indices are unused.
    BuranValue (*read)(BuranPort *port, int check, int64_t first, int64_t second);
    // A zeroed array for the host section, which lasts as long as the machine.
    void *(*allocate)(BuranPort *port, int check, int64_t low, int64_t high);
};

// Runs a node on the packets that a token at input number `input` makes with each of its partners.
// A node with one input has the token as its only partner.
typedef void BuranNodeCode(BuranPort *port, const BuranDatum *token, int input,
                           const BuranDatum *partners, long count);
typedef void BuranHostCode(BuranPort *port);

// The highest bits are the best.
static inline uint64_t buran_hash(BuranKey key)
{
    uint64_t mixed =
        (uint64_t)key * 0x9e3779b97f4a7c15U + (uint64_t)(key >> 64) * 0xc2b2ae3d27d4eb4fU;
    return (mixed ^ mixed >> 32) * 0xd6e8feb86659fd93U;
}

static inline uint32_t *buran_home_slot(const BuranPartials *partials, BuranKey key)
{
    return partials->slots + (buran_hash(key) >> partials->shift);
}

// False if integers overflow, which leaves the sum alone.
static inline bool buran_accumulate(BuranValue *sum, BuranValue addend, bool is_real)
{
    int64_t total;
    if (is_real)
        sum->real += addend.real;
    else if (__builtin_add_overflow(sum->integer, addend.integer, &total))
        return false;
    else
        sum->integer = total;
    return true;
}

static inline BuranPartial *buran_find_partial(const BuranPartials *partials, BuranKey key)
{
    const uint32_t *slot = buran_home_slot(partials, key);
    while (*slot && partials->row[*slot].datum.key != key)
        slot++;
    return &partials->row[*slot];
}

// Adds to the partial sum for `key`. If there is none it returns false, and the addend must be
// sent. Tokens that meet like partners add to the same sums in the same order, so `*guess` is tried
// before the hash table, and then moves on. It lasts until an addend is sent to the node.
static inline bool buran_combine(const BuranPartials *partials, BuranPartial **guess, BuranKey key,
                                 BuranValue addend, bool is_real)
{
    BuranPartial *sum = *guess;
    if (__builtin_expect(sum->datum.key != key || !sum->addends, 0))
        sum = buran_find_partial(partials, key);
    if (__builtin_expect(!sum->addends || !buran_accumulate(&sum->datum.value, addend, is_real), 0))
        return false;
    sum->addends++;
    *guess = sum + 1;
    return true;
}
