// Checks the matcher against a list of tokens that is scanned in full. Where a token could take any
// of several partners, the rules allow each; so the list follows the matcher's choices, and checks
// that every packet was allowed, and that none was missed.
#include "support/unit.h"

#include "language/parse.h"
#include "match/matcher.h"

#include <string.h>

enum { PLAIN, GROUPED, SUM };
enum { FIELDS = 5, MOST_TOKENS = 160 };

// The fields fill all 128 bits, and one lies across the middle.
static const char source[] = "module M; type K = (a, b: dword, c: word, d: dword, e: word);"
                             "node Plain(x, y: integer): K; begin end;"
                             "node Grouped(x, y: integer): K; dgrouped; begin end;"
                             "node Sum(x: integer): K; begin end; endmod.";

typedef struct {
    int64_t fields[FIELDS], left;
    FieldSet masked;
    Entry entry;
    BuranKey key;
    int met; // the last token that it made a packet with
} Listed;

typedef struct {
    BuranPort port;
    Random random;
    Program *program;
    Store store;
    int node, count;
    int settled; // for so many tokens, each input keeps to one mask
    FieldSet masks[4];
    int64_t range;
    Listed tokens[MOST_TOKENS]; // a token's value is its number here
    BuranDatum sum;
    long packets;
} Trial;

static bool may_meet(const Listed *a, const Listed *b)
{
    for (int i = 0; i < FIELDS; i++)
        if (!((a->masked | b->masked) >> i & 1) && a->fields[i] != b->fields[i])
            return false;
    return a->entry != b->entry && a->left > 0 && b->left > 0;
}

static void start(Trial *trial, Program *program, int node, uint64_t seed)
{
    *trial = (Trial){.random = {seed}, .program = program, .node = node};
    buran_store_init(&trial->store, program);
    trial->range = random_between(&trial->random, 1, 3);
    for (size_t i = 0; i < G_N_ELEMENTS(trial->masks); i++)
        trial->masks[i] = random_between(&trial->random, 0, (1 << FIELDS) - 1);
    trial->settled = seed % 2 ? 0 : (int)random_between(&trial->random, 0, MOST_TOKENS);
}

// Some trials have a few patterns, and others a new one with nearly every token.
static Listed *draw(Trial *trial, Entry entry, int64_t multiplicity)
{
    Random *random = &trial->random;
    const Context *context = dfl_node(trial->program, trial->node)->context;
    Listed *token = &trial->tokens[trial->count];
    *token = (Listed){.entry = entry, .left = multiplicity, .met = -1};
    token->masked = trial->masks[0] % 3 ? trial->masks[random_between(random, 0, 3)]
                                        : random_between(random, 0, (1 << FIELDS) - 1);
    if (trial->count < trial->settled)
        token->masked = trial->masks[entry % 2];
    for (int i = 0; i < FIELDS; i++) {
        int64_t step = (int64_t)dfl_field_limit(&context->fields[i]) / 3;
        token->fields[i] = random_between(random, 0, trial->range) * step;
        token->key |= (BuranKey)token->fields[i] << context->fields[i].shift;
    }
    return token;
}

static const char *arrive(Trial *trial, int64_t value, BuranNodeCode *code)
{
    const Listed *listed = &trial->tokens[trial->count];
    Token token = {{listed->key, {.integer = value}}, listed->left,           .node = trial->node,
                   .masked = listed->masked,          .entry = listed->entry, .type = TYPE_INTEGER};
    return buran_match(&trial->store, &token, code, &trial->port);
}

// ---- Pairs ----

static void check_packets(BuranPort *port, const BuranDatum *token, int input,
                          const BuranDatum *partners, long count)
{
    Trial *trial = (Trial *)port;
    Listed *own = &trial->tokens[trial->count];
    assert_true(token->value.integer == trial->count && token->key == own->key);
    assert_int_equal(input, own->entry);
    for (long i = 0; i < count; i++) {
        assert_in_range(partners[i].value.integer, 0, trial->count - 1);
        Listed *partner = &trial->tokens[partners[i].value.integer];
        assert_true(partners[i].key == partner->key && may_meet(own, partner));
        assert_true(trial->node == PLAIN || partner->met != trial->count);
        partner->met = trial->count;
        own->left -= own->left != DFL_INFINITE;
        partner->left -= partner->left != DFL_INFINITE;
        trial->packets++;
    }
}

static void check_leftover(const Token *token, void *context)
{
    Trial *trial = context;
    Listed *listed = &trial->tokens[token->datum.value.integer];
    assert_true(token->datum.key == listed->key && token->masked == listed->masked);
    assert_true(token->multiplicity == listed->left && listed->left > 0);
    listed->left = 0;
}

static int64_t draw_multiplicity(Trial *trial, Entry entry)
{
    // Two infinite tokens may meet only each with each.
    bool may_stand = trial->node == GROUPED || entry == trial->masks[1] % 2;
    return may_stand && random_between(&trial->random, 0, 7) == 0
               ? DFL_INFINITE
               : random_between(&trial->random, 1, trial->masks[3] % 2 ? 4 : 12);
}

static void try_pairs(Trial *trial)
{
    for (; trial->count < MOST_TOKENS; trial->count++) {
        // Some trials start with one input only, whose tokens must be indexed later.
        Entry entry = trial->count < (int)trial->masks[2] ? ENTRY_FIRST
                                                          : random_between(&trial->random, 0, 1);
        const Listed *own = draw(trial, entry, draw_multiplicity(trial, entry));
        assert_null(arrive(trial, trial->count, check_packets));
        for (const Listed *other = trial->tokens; other < own; other++)
            if (may_meet(own, other))
                assert_true(trial->node == GROUPED && other->met == trial->count);
    }
    long stored = 0;
    for (int i = 0; i < MOST_TOKENS; i++)
        stored += trial->tokens[i].left > 0;
    assert_int_equal(trial->store.count, stored);
    buran_store_visit(&trial->store, check_leftover, trial);
    for (int i = 0; i < MOST_TOKENS; i++)
        assert_true(trial->tokens[i].left == 0 || trial->tokens[i].left == DFL_INFINITE);
}

static void run_trials(int node, void (*try_one)(Trial *))
{
    enum { TRIALS = 400 };
    g_autoptr(Program) program = dfl_parse("test", source, strlen(source), NULL, NULL);
    long packets = 0;
    for (uint64_t seed = 0; seed < TRIALS; seed++) {
        Trial trial;
        start(&trial, program, node, seed);
        try_one(&trial);
        packets += trial.packets;
        buran_store_clear(&trial.store);
    }
    assert_true(packets > 2L * TRIALS);
}

TEST(plain_pairs_are_those_of_a_scan)
{
    run_trials(PLAIN, try_pairs);
}

TEST(grouped_pairs_are_those_of_a_scan)
{
    run_trials(GROUPED, try_pairs);
}

// ---- Sums ----

enum { SUM_TOKENS = 60 }; // each is worth one bit, so that a sum shows what is in it

static void note_sum(BuranPort *port, const BuranDatum *token, int input,
                     const BuranDatum *partners, long count)
{
    Trial *trial = (Trial *)port;
    assert_true(count == 1 && input == 0 && token == partners && !trial->sum.value.integer);
    trial->sum = *token;
    trial->packets++;
}

// `lacking` is 0 for a sum that has fired. Returns the tokens in the sum.
static uint64_t check_sum(const Trial *trial, const BuranDatum *sum, int64_t lacking)
{
    uint64_t members = sum->value.integer;
    const Listed *finalizer = NULL;
    BuranKey key = 0;
    for (int i = 0; i < SUM_TOKENS; i++)
        if (members >> i & 1 && trial->tokens[i].entry == ENTRY_FINALIZER) {
            assert_null(finalizer);
            finalizer = &trial->tokens[i];
        }
    if (!finalizer) {
        fail();
        return 0;
    }
    for (const Listed *each = trial->tokens; each < trial->tokens + SUM_TOKENS; each++)
        if (members >> (each - trial->tokens) & 1) {
            assert_true(each == finalizer || may_meet(each, finalizer));
            key |= each->key;
        }
    assert_int_equal(__builtin_popcountll(members) - 1 + lacking, finalizer->left);
    assert_true(sum->key == (lacking ? finalizer->key : key));
    return members;
}

typedef struct {
    const Trial *trial;
    uint64_t seen, addends, finalizers;
} Census;

static void count_stored(const Token *token, void *context)
{
    Census *census = context;
    uint64_t members = token->datum.value.integer;
    assert_false(census->seen & members);
    census->seen |= members;
    if (token->entry == ENTRY_ADDEND) {
        assert_int_equal(__builtin_popcountll(members), token->multiplicity);
        census->addends |= members;
    } else
        census->finalizers |= check_sum(census->trial, &token->datum, token->multiplicity);
}

// Every token is in one sum, fired or stored, and no stored addend has a finalizer waiting for it.
static void take_census(const Trial *trial, uint64_t fired)
{
    Census census = {trial, .seen = fired};
    buran_store_visit(&trial->store, count_stored, &census);
    assert_int_equal(census.seen, (UINT64_C(2) << trial->count) - 1);
    for (int a = 0; a <= trial->count; a++)
        for (int f = 0; census.addends >> a & 1 && f <= trial->count; f++)
            assert_false(census.finalizers >> f & 1 &&
                         may_meet(&trial->tokens[a], &trial->tokens[f]));
}

static void try_sums(Trial *trial)
{
    uint64_t fired = 0;
    for (; trial->count < SUM_TOKENS; trial->count++) {
        bool is_addend = random_between(&trial->random, 0, 3) > 0;
        const Listed *own =
            is_addend ? draw(trial, ENTRY_ADDEND, 1)
                      : draw(trial, ENTRY_FINALIZER, random_between(&trial->random, 1, 6));
        trial->sum.value.integer = 0;
        if (arrive(trial, INT64_C(1) << trial->count, note_sum)) {
            int64_t available = 0;
            for (int i = 0; i < trial->count; i++)
                available += !(fired >> i & 1) && may_meet(own, &trial->tokens[i]);
            assert_true(!is_addend && available > own->left);
            return;
        }
        if (trial->sum.value.integer)
            fired |= check_sum(trial, &trial->sum, 0);
        take_census(trial, fired);
    }
}

TEST(sums_hold_what_a_scan_allows)
{
    run_trials(SUM, try_sums);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(plain_pairs_are_those_of_a_scan),
        cmocka_unit_test(grouped_pairs_are_those_of_a_scan),
        cmocka_unit_test(sums_hold_what_a_scan_allows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
