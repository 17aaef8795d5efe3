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

// Addends of one context, added up by their sender. A slot with none is free.
typedef struct {
    BuranDatum datum;
    int64_t addends;
} BuranPartial;

// A hash table whose searches never wrap: free slots follow its end.
typedef struct {
    BuranPartial *slots;
    int shift;
} BuranPartials;

// Node code's view of the machine. `send` and `check` number places in the program.
typedef struct BuranPort BuranPort;
struct BuranPort {
    BuranPartials *partials; // for each node
    long operations;         // counted only for the tick model
    void (*send)(BuranPort *port, int send, BuranKey key, BuranValue value, int64_t multiplicity);
    void (*fail)(BuranPort *port, int check, int64_t value) __attribute__((noreturn));
    // Of a data file. For its size, the indices are unused.
    BuranValue (*read)(BuranPort *port, int check, int64_t first, int64_t second);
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

static inline BuranPartial *buran_home_slot(const BuranPartials *partials, BuranKey key)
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

// Adds to the partial sum for `key`. If there is none it returns false, and the addend must be
// sent.
static inline bool buran_combine(const BuranPartials *partials, BuranKey key, BuranValue addend,
                                 bool is_real)
{
    for (BuranPartial *slot = buran_home_slot(partials, key); __builtin_expect(slot->addends, 1);
         slot++)
        if (__builtin_expect(slot->datum.key == key, 1) &&
            buran_accumulate(&slot->datum.value, addend, is_real)) {
            slot->addends++;
            return true;
        }
    return false;
}
