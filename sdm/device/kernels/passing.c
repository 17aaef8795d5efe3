// Approximate message passing. sdm/kernels/passing.h explains each step, under the same name.
#include "sdm/device/kernels/products.h"

// ---- The start ----

static inline float hint_share(const Passing *passing)
{
    return (float)passing->judge.shape.memory.mask_bits / (float)passing->judge.hint.count;
}

static inline float others_share(const Passing *passing)
{
    return fmaxf(1 - passing->judge.amplitude, 0) / passing->judge.amplitude;
}

static inline void start_vectors(const Passing *passing)
{
    Ones hint = passing->judge.hint;
    FOR_ALL(i, passing->length)
    passing->chances[i] = has_one(hint, i) ? HINT_CHANCE : 0;
    FOR_ALL(row, passing->rows)
    {
        float product = 0, target = passing->estimate[FIRST_SUM + row] / passing->judge.amplitude;
        ROLLED
        for (int i = 0; i < hint.count; i++)
            product += HINT_CHANCE * (float)passing->by_column[hint.items[i] * passing->rows + row];
        if (hint.count > 0)
            target -= others_share(passing) * hint_share(passing) / HINT_CHANCE * product;
        passing->target[row] = target;
        passing->product[row] = product;
        passing->residual[row] = 0;
    }
}

static inline bool hint_stands_out(const Passing *passing)
{
    float share = hint_share(passing), others = others_share(passing);
    passing->desk->most_spread = others * others * share * (1 - share) / 4;
    float energy = finish_dot(passing, 0) + 1e-6f, fit = finish_dot(passing, 1) / energy;
    float rest = fmaxf(finish_dot(passing, 2) / energy - fit * fit, 0);
    return HINT_CHANCE * (fit + 2 * sqrtf(rest / (float)passing->judge.shape.memory.sums)) >=
           (share + 1) / 2 - 0.05f;
}

// Returns whether rounds are needed, and could find anything.
static inline bool start_prior(const Passing *passing)
{
    const Judge *judge = &passing->judge;
    SHARED Desk *desk = passing->desk;
    float ones = (float)(judge->shape.fewest_written + judge->shape.most_written) / 2;
    float unknown = fmaxf(ones - HINT_CHANCE * (float)judge->hint.count, 1);
    desk->odds = log_odds(fminf(unknown / (float)judge->shape.memory.length, 0.5f));
    desk->hint_odds = log_odds(HINT_CHANCE);
    desk->memory = desk->most_spread = 0;
    desk->outsider = NO_POSITION;
    desk->lines[BACKWARD] = 0;
    Candidate hint = {judge->hint, NO_POSITION, NO_POSITION, judge->hint.count};
    return judge->hint.count == 0 || (hint_stands_out(passing) && !consider_and_prune(judge, hint));
}

static inline void start_passing(Passing *passing, GLOBAL const int64_t *reading, int total)
{
    SHARED Desk *desk = passing->desk;
    bool is_wanted = reading[TALLY_WRITTEN] > 0 && desk->best.correlation < BEYOND_DOUBT;
    if (is_wanted)
        estimate_total(reading, passing->judge.shape.memory.counters, total, passing->estimate);
    synchronise();
    passing->judge.amplitude = is_wanted ? amplitude_of(passing->estimate) : 0;
    bool starts = passing->judge.amplitude > 0;
    if (starts)
        start_vectors(passing);
    synchronise();
    if (starts) {
        start_dot(passing, 0, passing->product, passing->product, passing->rows);
        start_dot(passing, 1, passing->product, passing->target, passing->rows);
        start_dot(passing, 2, passing->target, passing->target, passing->rows);
    }
    synchronise();
    if (leads())
        desk->is_going = starts && start_prior(passing);
    synchronise();
}

// ---- A round ----

static inline float update_views(const Passing *passing)
{
    int length = passing->judge.shape.memory.length, sums = passing->judge.shape.memory.sums;
    GLOBAL float *residual = passing->residual;
    FOR_ALL(row, passing->rows)
    residual[row] =
        passing->target[row] - passing->product[row] + passing->desk->memory * residual[row];
    synchronise();
    start_dot(passing, 0, residual, residual, passing->rows);
    synchronise();
    float energy = finish_dot(passing, 0), rows = (float)sums;
    mix(passing, BACKWARD, MIN(sums, passing->rows), passing->length, residual,
        sqrtf(energy * rows), passing->views);
    FOR_ALL(i, passing->length)
    passing->views[i] =
        i < length ? passing->chances[i] + passing->views[i] * (1 / rows) : -INFINITY;
    synchronise();
    return fmaxf(energy / (rows * rows), 1e-4f);
}

static inline void set_hint_aside(const Passing *passing, float variance)
{
    SHARED Desk *desk = passing->desk;
    Ones hint = passing->judge.hint;
    float sum = 0, squares = 0, count = (float)MAX(hint.count, 1);
    ROLLED
    for (int i = 0; i < hint.count; i++) {
        float view = passing->surpluses[i] = passing->views[hint.items[i]];
        sum += view - HINT_CHANCE;
        squares += (view - HINT_CHANCE) * (view - HINT_CHANCE);
        passing->views[hint.items[i]] = -INFINITY;
    }
    desk->spread = CLAMP((squares - sum * sum / count) / count - variance, 0, desk->most_spread);
    desk->mean = sum / count * desk->spread / (desk->spread + variance);
    desk->likely = 0;
}

static inline void weigh_outsiders(const Passing *passing, float variance)
{
    SHARED Desk *desk = passing->desk;
    float slope = LOG2_E / variance, largest = -INFINITY;
    int place = 0;
    FOR_ALL(i, passing->length)
    {
        float view = passing->views[i], chance = logistic(desk->odds + (view - 0.5f) * slope);
        place = view > largest ? i : place;
        largest = fmaxf(largest, view);
        passing->views[i] = chance;
        if (chance > 0.5f)
            passing->likely[fetch_add(&desk->likely, 1)] = i;
    }
    desk->largest[this_lane()] = largest;
    desk->places[this_lane()] = place;
}

static inline void weigh_hint(const Passing *passing, float variance)
{
    SHARED Desk *desk = passing->desk;
    Ones hint = passing->judge.hint;
    float slope = LOG2_E / (variance + desk->spread);
    float share = desk->spread / (variance + desk->spread);
    desk->hinted = 0;
    ROLLED
    for (int i = 0; i < hint.count; i++) {
        float view = passing->surpluses[i] - desk->mean;
        float chance = logistic(desk->hint_odds + (view - 0.5f) * slope);
        passing->views[hint.items[i]] = chance;
        passing->surpluses[i] = desk->mean + share * (view - chance);
        if (chance > 0.5f)
            passing->likely[desk->likely + desk->hinted++] = hint.items[i];
    }
    desk->leeway = share * (float)hint.count;
}

// The first position outside the hint with the largest view.
static inline int find_outsider(SHARED const Desk *desk)
{
    float largest = desk->largest[0];
    int place = desk->places[0];
#pragma unroll 9
    for (int lane = 1; lane < NARROW_LANES; lane++) {
        float view = desk->largest[lane];
        int other = desk->places[lane];
        place = view > largest ? other : view == largest ? MIN(place, other) : place;
        largest = view > largest ? view : largest;
    }
    return place;
}

static inline bool judge_round(const Passing *passing)
{
    const Judge *judge = &passing->judge;
    SHARED Desk *desk = passing->desk;
    int ones = judge->hint.count, outsider = find_outsider(desk);
    bool may_extend = outsider != desk->outsider && ones > 0 && ones <= judge->shape.most_written &&
                      ones < judge->shape.memory.length;
    desk->outsider = outsider;
    Candidate extended = {judge->hint, outsider, NO_POSITION, ones};
    Candidate likely = {{passing->likely, (int)desk->likely + desk->hinted},
                        NO_POSITION,
                        NO_POSITION,
                        desk->hinted};
    bool is_certain = false;
    ROLLED
    for (int turn = !may_extend; turn < 2 && !is_certain; turn++)
        is_certain = consider_and_prune(judge, turn == 0 ? extended : likely);
    return is_certain;
}

static inline void weigh_views(const Passing *passing, float variance)
{
    if (leads() && passing->length > 0)
        set_hint_aside(passing, variance);
    synchronise();
    weigh_outsiders(passing, variance);
    synchronise();
    if (leads() && passing->length > 0) {
        weigh_hint(passing, variance);
        passing->desk->is_going = !judge_round(passing);
    }
    synchronise();
}

static inline void move_prior(const Passing *passing, float variance)
{
    const Judge *judge = &passing->judge;
    SHARED Desk *desk = passing->desk;
    float ones = finish_dot(passing, 0), hint_doubt = 0;
    float doubt = fmaxf(ones - finish_dot(passing, 1), 0);
    float wanted =
        CLAMP(ones, (float)judge->shape.fewest_written, (float)judge->shape.most_written);
    float step = CLAMP((wanted - ones) / (doubt + 0.5f), -4, 4);
    desk->odds += step;
    desk->hint_odds += step;
    ROLLED
    for (int i = 0; i < judge->hint.count; i++) {
        float chance = passing->views[judge->hint.items[i]];
        hint_doubt += chance * (1 - chance);
        passing->views[judge->hint.items[i]] = chance + passing->surpluses[i];
    }
    float firmness = 1 - desk->leeway / (float)MAX(judge->hint.count, 1);
    float derivatives = (doubt - hint_doubt * (1 - firmness * firmness)) / variance + desk->leeway;
    desk->memory =
        DAMPING * derivatives / (float)judge->shape.memory.sums + (1 - DAMPING) * desk->memory;
}

// Also adds the surpluses to the hint's views.
static inline void update_prior(const Passing *passing, float variance)
{
    start_dot(passing, 0, passing->views, 0, passing->length);
    start_dot(passing, 1, passing->views, passing->views, passing->length);
    synchronise();
    if (leads() && passing->length > 0)
        move_prior(passing, variance);
    synchronise();
}

static inline void update_chances(const Passing *passing)
{
    Ones hint = passing->judge.hint;
    GLOBAL float *steps = passing->views;
    FOR_ALL(i, passing->length)
    {
        steps[i] -= passing->chances[i];
        passing->chances[i] += DAMPING * steps[i];
    }
    synchronise();
    start_dot(passing, 0, passing->chances, 0, passing->length);
    start_dot(passing, 1, steps, steps, passing->length);
    synchronise();
    float bound = finish_dot(passing, 0);
    ROLLED
    for (int i = 0; i < MIN(hint.count, passing->length); i++)
        bound -= 2 * fminf(passing->chances[hint.items[i]], 0);
    if (leads() && passing->length > 0)
        passing->desk->is_going &= finish_dot(passing, 1) >= SETTLED;
    mix(passing, FORWARD, passing->length, passing->rows, passing->chances, fmaxf(bound, 128),
        passing->product);
}

// Once the cue is settled, the rest of the round passes its barriers with vectors of no length.
static inline void skip_if_settled(Passing *passing)
{
    if (!passing->desk->is_going)
        passing->length = passing->rows = 0;
}

static inline void pass_round(const Passing *whole)
{
    Passing passing = *whole;
    skip_if_settled(&passing);
    float variance = update_views(&passing);
    weigh_views(&passing, variance);
    skip_if_settled(&passing);
    update_prior(&passing, variance);
    update_chances(&passing);
}

// ---- The kernel ----

static inline void lay_out_passing(Passing *passing, GLOBAL float *rest)
{
    int length = passing->length, rows = passing->rows;
    passing->judge.checks = passing->estimate = take_words(&rest, FIRST_SUM + rows);
    passing->chances = take_words(&rest, length);
    passing->views = take_words(&rest, length);
    passing->surpluses = take_words(&rest, length);
    passing->target = take_words(&rest, rows);
    passing->product = take_words(&rest, rows);
    passing->residual = take_words(&rest, rows);
    passing->likely = (GLOBAL uint32_t *)take_words(&rest, length);
    passing->judge.positions = (GLOBAL uint32_t *)take_words(&rest, length);
    passing->mixture = (GLOBAL Line *)take_words(&rest, 2 * MAX(length, rows));
}

KERNEL(NARROW_LANES) sdm_pass_messages(DECODER_PARAMETERS)
{
    GROUP_VARIABLE Desk desk;
    Passing passing;
    passing.judge.shape = shape;
    passing.judge.hint = ones_of(cues, shape.memory.queries, own_cue(&shape));
    passing.judge.hint.count *= shape.has_hint;
    passing.judge.best = &desk.best;
    passing.desk = &desk;
    passing.length = shape.memory.padded_length;
    passing.rows = shape.memory.counters - FIRST_SUM;
    passing.by_row = by_row;
    passing.by_column = by_column;
    lay_out_passing(&passing, workspaces + (int64_t)this_group() * shape.workspace);
    if (leads()) {
        desk.best.correlation = -1;
        desk.best.ones = 0;
    }
    synchronise();
    ROLLED
    for (int total = TOTALS - 1; total >= 0; total--) {
        start_passing(&passing, own_reading(&shape, readings), total);
        int turn = 0;
        do
            pass_round(&passing);
        while (++turn < PASSING_ROUNDS && desk.is_going);
    }
    Ones best = {passing.judge.positions, desk.best.ones};
    give_answer(&shape, best, guesses, positions);
}
