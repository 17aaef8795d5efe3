#include "support/ranks.h"

#include "base/allocate.h"
#include "base/integers.h"
#include "transport/transport.h"

#include <bpar/bpar.h>

#include <string.h>
#include <unistd.h>

enum { MOST_RANKS = 8, MOST_PIECES = 3, DEFAULT_LIMIT = 1 << 30, UNTOUCHED = 0xff };

// Never UNTOUCHED.
static unsigned char stream_byte(int from, int to, long position)
{
    return (unsigned char)((from * 31 + to * 7 + position + position / 251) % 251);
}

// One end of a stream: pieces of a random shape, with gaps.
typedef struct {
    unsigned char *memory;
    long memory_bytes;
    bpar_piece pieces[MOST_PIECES];
} Scatter;

// `bytes` is split into counts that divide it. The address is an offset; `span` gets the extent.
static bpar_piece random_piece(Random *random, long bytes, long *offset, long *span)
{
    bpar_piece piece = {.bytes = bytes, .dims = (int)random_between(random, 0, BPAR_PIECE_DIMS)};
    for (int dim = 0; dim < piece.dims; dim++) {
        piece.count[dim] = bpar_gcd(piece.bytes, random_between(random, 1, 12));
        piece.bytes /= piece.count[dim];
    }
    *span = piece.bytes;
    for (int dim = piece.dims - 1; dim >= 0; dim--) {
        long stride = *span + 3 * random_between(random, 0, 1);
        bool backwards = random_between(random, 0, 5) == 0;
        piece.stride[dim] = backwards ? -stride : stride;
        *offset += backwards ? (piece.count[dim] - 1) * stride : 0;
        *span = piece.count[dim] * stride;
    }
    return piece;
}

static Scatter random_scatter(Random *random, long units, long unit_bytes)
{
    Scatter scatter = {0};
    long offsets[MOST_PIECES];
    for (int i = 0; i < MOST_PIECES; i++) {
        long taken = i == MOST_PIECES - 1 ? units : random_between(random, 0, units), span;
        units -= taken;
        offsets[i] = scatter.memory_bytes;
        scatter.pieces[i] = random_piece(random, taken * unit_bytes, &offsets[i], &span);
        scatter.memory_bytes += span + random_between(random, 0, 1);
    }
    scatter.memory = bpar_allocate(1, scatter.memory_bytes);
    for (int i = 0; i < MOST_PIECES; i++)
        scatter.pieces[i].address = scatter.memory + offsets[i];
    return scatter;
}

static long run_count(const bpar_piece *piece)
{
    long runs = 1;
    for (int dim = 0; dim < piece->dims; dim++)
        runs *= piece->count[dim];
    return runs;
}

static unsigned char *nth_run(const bpar_piece *piece, long number)
{
    unsigned char *address = piece->address;
    for (int dim = piece->dims - 1; dim >= 0; dim--) {
        address += number % piece->count[dim] * piece->stride[dim];
        number /= piece->count[dim];
    }
    return address;
}

static void erase(const Scatter *scatter)
{
    memset(scatter->memory, UNTOUCHED, scatter->memory_bytes);
}

static void write_stream(const Scatter *scatter, int from, int to)
{
    erase(scatter);
    long position = 0;
    for (const bpar_piece *piece = scatter->pieces; piece < scatter->pieces + MOST_PIECES; piece++)
        for (long run = 0; run < run_count(piece); run++) {
            unsigned char *bytes = nth_run(piece, run);
            for (long i = 0; i < piece->bytes; i++)
                bytes[i] = stream_byte(from, to, position++);
        }
}

static void assert_stream(const Scatter *scatter, int from, int to)
{
    void *received = bpar_duplicate(scatter->memory, scatter->memory_bytes);
    write_stream(scatter, from, to);
    assert_true(memcmp(received, scatter->memory, scatter->memory_bytes) == 0);
    free(received);
}

typedef struct {
    int ranks;
    Scatter out[MOST_RANKS], in[MOST_RANKS];
    long bytes_to_others;
} Traffic;

// Every rank draws the length of every stream, and shapes its own ends by other numbers.
static Traffic random_traffic(Random *shared, long unit_bytes)
{
    long units[MOST_RANKS][MOST_RANKS];
    for (int from = 0; from < MOST_RANKS; from++)
        for (int to = 0; to < MOST_RANKS; to++)
            units[from][to] = bpar_max(0, random_between(shared, -3, 6));
    int rank = bpar_rank();
    Traffic traffic = {.ranks = bpar_ranks()};
    Random own = {shared->state + rank + 1};
    for (int peer = 0; peer < traffic.ranks; peer++) {
        traffic.out[peer] = random_scatter(&own, units[rank][peer], unit_bytes);
        traffic.in[peer] = random_scatter(&own, units[peer][rank], unit_bytes);
        traffic.bytes_to_others += peer != rank ? units[rank][peer] * unit_bytes : 0;
    }
    return traffic;
}

static void describe(bpar_exchange *exchange, const Traffic *traffic)
{
    bpar_exchange_clear(exchange);
    for (int i = 0; i < MOST_PIECES; i++)
        for (int peer = 0; peer < traffic->ranks; peer++) {
            bpar_exchange_send(exchange, peer, &traffic->out[peer].pieces[i]);
            bpar_exchange_receive(exchange, peer, &traffic->in[peer].pieces[i]);
        }
}

typedef enum { IN_TURN, IN_HALVES, STREAMED, WAYS } Way;

static void run_and_check(bpar_exchange *exchange, const Traffic *traffic, Way way)
{
    for (int peer = 0; peer < traffic->ranks; peer++) {
        write_stream(&traffic->out[peer], bpar_rank(), peer);
        erase(&traffic->in[peer]);
    }
    long before = bpar_counters.cyclic_bytes_sent;
    if (way == IN_HALVES) {
        bpar_exchange_begin(exchange);
        bpar_exchange_end(exchange);
    } else if (way == STREAMED) {
        bpar_exchange_stream(exchange);
    } else {
        bpar_exchange_run(exchange);
    }
    assert_int_equal(bpar_counters.cyclic_bytes_sent - before, traffic->bytes_to_others);
    for (int peer = 0; peer < traffic->ranks; peer++)
        assert_stream(&traffic->in[peer], peer, bpar_rank());
}

static void check_random_exchanges(int trials, long unit_bytes, long message_limit)
{
    assert_true(bpar_ranks() <= MOST_RANKS);
    bpar_transport_limit_messages(message_limit);
    bpar_exchange *exchange = bpar_exchange_new();
    Random shared = {unit_bytes + message_limit};
    for (int trial = 0; trial < trials; trial++) {
        Traffic traffic = random_traffic(&shared, unit_bytes);
        describe(exchange, &traffic);
        run_and_check(exchange, &traffic, trial % WAYS);
        run_and_check(exchange, &traffic, (trial + bpar_rank()) % WAYS);
        for (int peer = 0; peer < traffic.ranks; peer++) {
            free(traffic.out[peer].memory);
            free(traffic.in[peer].memory);
        }
    }
    bpar_exchange_free(exchange);
    bpar_transport_limit_messages(DEFAULT_LIMIT);
}

TEST(small_streams_arrive_whatever_their_shapes)
{
    check_random_exchanges(100, 48, DEFAULT_LIMIT);
}

TEST(large_streams_arrive_by_datatypes)
{
    check_random_exchanges(6, 60480, DEFAULT_LIMIT);
}

TEST(streams_are_split_at_the_message_limit)
{
    check_random_exchanges(30, 48, 37);
    check_random_exchanges(4, 60480, 150001);
}

TEST(a_cyclic_transfer_is_one_message)
{
    int rank = bpar_rank(), ranks = bpar_ranks();
    for (int shift = -ranks - 1; shift <= ranks + 1; shift++) {
        bpar_counter_set before = bpar_counters;
        int received = -1, moves = shift % ranks != 0;
        bpar_cyclic_transfer(shift, &rank, sizeof rank, &received, sizeof received);
        assert_int_equal(received, bpar_modulo(rank - shift, ranks));
        assert_int_equal(bpar_counters.cyclic_transfers - before.cyclic_transfers, moves);
        assert_int_equal(bpar_counters.messages_sent - before.messages_sent, moves);
        assert_int_equal(bpar_counters.bytes_sent - before.bytes_sent, moves * sizeof rank);
    }
}

TEST(a_relay_passes_every_rank)
{
    int rank = bpar_rank(), visited[MOST_RANKS] = {0};
    bpar_transport_limit_messages(9);
    if (rank > 0)
        bpar_receive(rank - 1, visited, sizeof visited);
    for (int i = 0; i < MOST_RANKS; i++)
        assert_int_equal(visited[i], i < rank ? i + 1 : 0);
    visited[rank] = rank + 1;
    if (rank + 1 < bpar_ranks())
        bpar_send(rank + 1, visited, sizeof visited);
    bpar_transport_limit_messages(DEFAULT_LIMIT);
}

static void check_command(long bytes)
{
    unsigned char *command = bpar_allocate(1, bytes);
    for (long i = 0; i < bytes; i++)
        command[i] = stream_byte(0, 1, bytes + i);
    if (bpar_rank() == 0) {
        bpar_command_send(command, bytes);
    } else {
        long received_bytes;
        const void *received = bpar_command_receive(&received_bytes, NULL);
        assert_int_equal(received_bytes, bytes);
        assert_memory_equal(received, command, bytes);
        assert_int_equal((uintptr_t)received % _Alignof(max_align_t), 0);
    }
    free(command);
}

TEST(commands_of_any_size_reach_every_worker)
{
    for (long bytes = 3960; bytes < 4020; bytes++)
        check_command(bytes);
    check_command(0);
    check_command(300000);
    // Long enough for the workers to fall asleep.
    if (bpar_rank() == 0)
        usleep(20000);
    check_command(1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_streams_arrive_whatever_their_shapes),
        cmocka_unit_test(large_streams_arrive_by_datatypes),
        cmocka_unit_test(streams_are_split_at_the_message_limit),
        cmocka_unit_test(a_cyclic_transfer_is_one_message),
        cmocka_unit_test(a_relay_passes_every_rank),
        cmocka_unit_test(commands_of_any_size_reach_every_worker),
    };
    return RUN_ON_RANKS(tests);
}
