#include "forecast/learner/encoding.h"

#include <math.h>
#include <string.h>

enum { RANKS = 10, RANK_WIDTH = 3 };
enum { FEW_SYMBOLS = 12, REFRESH_EVERY = 256, LEAST_LEVEL_STEPS = 12 };

// ---- Codings ----

// How many symbols are less than the value.
static int count_below(const double *ascending, int count, double value)
{
    int below = 0;
    for (int i = 0; i < count; i++)
        below += ascending[i] < value;
    return below;
}

// False if there are more than `most`.
static bool gather_symbols(Coding *coding, Values values, int most)
{
    *coding = (Coding){.kind = CODED_AS_SYMBOLS};
    for (long i = 0; i < values.count; i++) {
        int place = count_below(coding->symbols, coding->codes, values.at[i]);
        if (isnan(values.at[i]) ||
            (place < coding->codes && coding->symbols[place] == values.at[i]))
            continue;
        if (coding->codes == most)
            return false;
        memmove(&coding->symbols[place + 1], &coding->symbols[place],
                sizeof(double) * (coding->codes++ - place));
        coding->symbols[place] = values.at[i];
    }
    return coding->codes > 0;
}

Coding coding_for(const Study *study)
{
    Coding coding;
    if (gather_symbols(&coding, study->seen, study->repeat ? MOST_CODES : FEW_SYMBOLS) ||
        (study->repeat &&
         gather_symbols(&coding, values_last(study->seen, 2 * study->repeat), MOST_CODES)))
        return coding;
    if (!study->has_drift)
        return (Coding){.kind = CODED_AS_RANKS, .codes = RANKS};
    return (Coding){.kind = CODED_AS_CHANGES,
                    .codes = RANKS,
                    .level_steps = MAX(study->period, LEAST_LEVEL_STEPS)};
}

bool coding_equal(const Coding *a, const Coding *b)
{
    bool is_equal = a->kind == b->kind && a->codes == b->codes && a->level_steps == b->level_steps;
    for (int i = 0; is_equal && i < a->codes; i++)
        is_equal = a->symbols[i] == b->symbols[i];
    return is_equal;
}

bpar_rnn_input coding_input(const Coding *coding)
{
    return (bpar_rnn_input){coding->codes, coding->kind == CODED_AS_SYMBOLS ? 1 : RANK_WIDTH};
}

void coding_archive(Coding *coding, Archive *archive)
{
    ARCHIVE(archive, coding->kind, CODED_AS_SYMBOLS, CODED_AS_CHANGES);
    ARCHIVE(archive, coding->codes, 1, MOST_CODES);
    ARCHIVE(archive, coding->level_steps, 0, G_MAXINT);
    archive_doubles(archive, coding->symbols, coding->codes);
}

// ---- Encoding ----

static void move_level(const Coding *coding, double *level, double change)
{
    if (coding->level_steps > 0)
        *level += change / (double)coding->level_steps;
}

static void refresh_quantiles(Encoder *encoder, long count)
{
    double sorted[ENCODING_MEMORY];
    memcpy(sorted, encoder->recent, sizeof(double) * count);
    long ranks[2 * RANKS]; // of each code's middle and edge
    for (int half = 0; half < 2 * RANKS; half++)
        ranks[half] = (count * (half + 1) - 1) / (2 * RANKS);
    place_ranks(sorted, count, ranks, 2 * RANKS);
    for (int code = 0; code < RANKS; code++) {
        encoder->middles[code] = sorted[ranks[2 * code]];
        encoder->edges[code] = sorted[ranks[2 * code + 1]];
    }
}

static double first_level(Values coming, long steps)
{
    double sum = 0, count = 0;
    for (long i = 0; i < coming.count && count < (double)steps; i++)
        if (!isnan(coming.at[i])) {
            sum += coming.at[i];
            count++;
        }
    return count > 0 ? sum / count : 0;
}

void encoder_init(Encoder *encoder, const Coding *coding, Values coming)
{
    *encoder = (Encoder){.coding = coding, .level = first_level(coming, coding->level_steps)};
    if (coding->kind == CODED_AS_SYMBOLS) {
        for (int code = 0; code < coding->codes; code++) {
            encoder->middles[code] = coding->symbols[code];
            encoder->edges[code] =
                (coding->symbols[code] + coding->symbols[MIN(code + 1, coding->codes - 1)]) / 2;
        }
        return;
    }
    long count = 0;
    double level = encoder->level;
    for (long i = 0; i < coming.count && count < ENCODING_MEMORY; i++)
        if (!isnan(coming.at[i])) {
            encoder->recent[count++] = coming.at[i] - level;
            move_level(coding, &level, coming.at[i] - level);
        }
    refresh_quantiles(encoder, MAX(count, 1));
}

int16_t encoder_take(Encoder *encoder, double value)
{
    const Coding *coding = encoder->coding;
    if (isnan(value))
        return BPAR_RNN_UNKNOWN;
    double change = value - encoder->level;
    int code = count_below(encoder->edges, coding->codes - 1, change);
    if (coding->kind == CODED_AS_SYMBOLS)
        return (int16_t)code;
    move_level(coding, &encoder->level, change);
    encoder->recent[encoder->taken++ % ENCODING_MEMORY] = change;
    if (encoder->taken > ENCODING_MEMORY && encoder->taken % REFRESH_EVERY == 0)
        refresh_quantiles(encoder, ENCODING_MEMORY);
    return (int16_t)code;
}

// ---- Decoding ----

// Symbols take the strongest code. Ranks take a mean of the codes that come close to it.
static double decode_step(const Encoder *encoder, const int32_t *potentials)
{
    bpar_rnn_input input = coding_input(encoder->coding);
    double sums[MOST_CODES] = {0}, least = INFINITY;
    int best = 0;
    for (int code = 0; code < input.codes; code++) {
        for (int k = 0; k < input.width; k++)
            sums[code] += potentials[code + k];
        best = sums[code] > sums[best] ? code : best;
        least = fmin(least, sums[code]);
    }
    if (encoder->coding->kind == CODED_AS_SYMBOLS)
        return encoder->middles[best];
    double sum = 0, total = 0, softness = (sums[best] - least) / 20 + 1;
    for (int code = 0; code < input.codes; code++) {
        double weight = exp((sums[code] - sums[best]) / softness);
        sum += weight * encoder->middles[code];
        total += weight;
    }
    return sum / total;
}

void encoder_decode(const Encoder *encoder, const int32_t *potentials, long stride, long horizon,
                    double *forecast)
{
    double level = encoder->level;
    for (long step = 0; step < horizon; step++) {
        double change = decode_step(encoder, potentials + step * stride);
        forecast[step] = level + change;
        move_level(encoder->coding, &level, change);
    }
}

void encoder_archive(Encoder *encoder, Archive *archive)
{
    archive_doubles(archive, &encoder->level, 1);
    ARCHIVE(archive, encoder->taken, 0, G_MAXLONG / 2);
    archive_doubles(archive, encoder->recent, ENCODING_MEMORY);
    archive_doubles(archive, encoder->middles, encoder->coding->codes);
    archive_doubles(archive, encoder->edges, encoder->coding->codes);
}
