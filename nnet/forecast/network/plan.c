#include "forecast/network/plan.h"

#include "common/memory.h"

#include <bpar/placement.h>

#include <math.h>

enum { MOST_BETA_BITS = 20 };

typedef struct {
    int x, y;
} Point;

// ---- Geometry ----

// The path goes on past the last field, which is where the shift drops that field's pattern.
static Point field_origin(const bpar_rnn_design *design, int field)
{
    int row = field / design->columns, step = field % design->columns;
    int column = row % 2 == 0 ? step : design->columns - 1 - step;
    return (Point){column * design->field_width, row * design->field_height};
}

// The greatest coordinates of the first `count` fields' origins.
static Point farthest_origin(const bpar_rnn_design *design, int count)
{
    return (Point){(MIN(count, design->columns) - 1) * design->field_width,
                   (count - 1) / design->columns * design->field_height};
}

// ---- Constants ----

static double beta_at(const bpar_rnn_design *design, double distance)
{
    return 1 / (1 + design->alpha * pow(distance, 1 / design->h));
}

// 2^20, unless a sum could then overflow 32 bits or a far beta 16.
static int32_t beta_scale(const bpar_rnn_design *design)
{
    double neurons = (double)design->fields * design->field_width * design->field_height;
    for (int32_t scale = 1 << MOST_BETA_BITS;; scale /= 2) {
        double far = round(scale * beta_at(design, 1));
        if (far <= INT16_MAX && RNN_GAIN_ONE * (scale + neurons * far) <= INT32_MAX)
            return scale;
    }
}

static void set_constants(RnnPlan *plan, const bpar_rnn_design *design)
{
    for (int g = -design->bound; g <= design->bound; g++)
        plan->gains[g & (RNN_GAINS - 1)] =
            (int8_t)round(RNN_GAIN_ONE * tanh(design->gamma * g / 2));
    plan->near_beta = beta_scale(design);
    plan->threshold = (int32_t)fmin(design->threshold * RNN_GAIN_ONE * plan->near_beta, INT32_MAX);
}

// By induction over ticks. While spikes are only shifted, a neuron is never refractory when its
// near source fires, so near counters stay at the bound; and all the far spikes together can
// neither fire a neuron nor hold one back.
bool rnn_is_delay_line(const bpar_rnn_design *design)
{
    RnnPlan plan = {0};
    set_constants(&plan, design);
    double gain = plan.gains[design->bound];
    double far =
        (double)rnn_layer_spikes(design) * gain * round(plan.near_beta * beta_at(design, 1));
    return !design->keeps_all_synapses && far <= plan.threshold &&
           gain * plan.near_beta - far > plan.threshold;
}

// ---- Placement ----

static bool keeps_chunk(const RnnPlan *plan, int chunk)
{
    for (int phase = 0; phase < plan->phases; phase++) {
        RnnRange channels = rnn_channel_chunks(plan, phase);
        if (chunk >= channels.begin && chunk < channels.end)
            return true;
    }
    return !plan->is_delay_line;
}

static void place_chunks(RnnPlan *plan)
{
    bpar_placement placement = bpar_placement_cyclic(1, &(long){RNN_CHUNK}, &plan->ranks);
    plan->owners = g_new(int, plan->chunks);
    plan->own_chunks = g_new(int, plan->chunks);
    for (int chunk = 0; chunk < plan->chunks; chunk++) {
        long neuron = (long)chunk * RNN_CHUNK;
        plan->owners[chunk] = keeps_chunk(plan, chunk) ? bpar_owner(&placement, &neuron) : -1;
        if (plan->owners[chunk] == plan->rank)
            plan->own_chunks[plan->own_count++] = chunk;
    }
}

RnnRange rnn_own_within(const RnnPlan *plan, RnnRange chunks)
{
    RnnRange own = {0, 0};
    for (; own.end < plan->own_count && plan->own_chunks[own.end] < chunks.end; own.end++)
        own.begin += plan->own_chunks[own.end] < chunks.begin;
    return own;
}

// ---- The table of betas ----

// Beta depends only on the displacement from source to target. For each displacement in x to a
// field's left edge, the table has a strip as wide as a field that runs over all displacements in
// y. So a source's betas for a whole field are contiguous, and the table is far smaller than N^2.
typedef struct {
    Point least; // displacement
    int strips, rows, width;
} Strips;

static Strips lay_out_strips(const RnnPlan *plan, const bpar_rnn_design *design)
{
    Point source = farthest_origin(design, design->fields + 1);
    Point target = farthest_origin(design, plan->is_delay_line ? 1 : design->fields);
    Point least = {1 - source.x - design->field_width, 1 - source.y - design->field_height};
    return (Strips){least, target.x - least.x + 1, target.y + design->field_height - least.y,
                    design->field_width};
}

static int32_t strip_offset(const Strips *strips, Point displacement)
{
    return (displacement.x * strips->rows + displacement.y) * strips->width;
}

// Betas for displacements of [0, size.x) by [0, size.y), row by row.
static int16_t *quadrant_new(const RnnPlan *plan, const bpar_rnn_design *design, Point size)
{
    int16_t *betas = g_new0(int16_t, (size_t)size.x *size.y);
    for (int y = 0; y < size.y; y++)
        for (int x = y == 0; x < size.x; x++)
            betas[y * size.x + x] = (int16_t)round(plan->near_beta * beta_at(design, hypot(x, y)));
    return betas;
}

static void fill_betas(RnnPlan *plan, const bpar_rnn_design *design, const Strips *strips)
{
    Point size = {1 - strips->least.x, 1 - strips->least.y};
    g_autofree int16_t *quadrant = quadrant_new(plan, design, size);
    plan->beta_count = (long)strips->strips * strips->rows * strips->width + RNN_CHUNK;
    int16_t *beta = plan->betas = ZEROED_NEW(int16_t, plan->beta_count);
    for (int left = strips->least.x; left < strips->least.x + strips->strips; left++)
        for (int y = strips->least.y; y < strips->least.y + strips->rows; y++)
            for (int x = left; x < left + strips->width; x++)
                *beta++ = quadrant[abs(y) * size.x + abs(x)];
}

static int32_t *source_offsets_new(const RnnPlan *plan, const bpar_rnn_design *design,
                                   const Strips *strips, int shift)
{
    int32_t *offsets = g_new0(int32_t, plan->chunks *RNN_CHUNK);
    for (int field = 0; field < plan->fields; field++) {
        Point origin = field_origin(design, field + shift);
        for (int i = 0; i < plan->field_neurons; i++) {
            Point place = {origin.x + i % strips->width, origin.y + i / strips->width};
            offsets[field * plan->field_chunks * RNN_CHUNK + i] =
                -strip_offset(strips, place) - strip_offset(strips, strips->least);
        }
    }
    return offsets;
}

static void tabulate_betas(RnnPlan *plan, const bpar_rnn_design *design)
{
    Strips strips = lay_out_strips(plan, design);
    fill_betas(plan, design, &strips);
    for (int layer = 0; layer < rnn_kept_layers(plan); layer++)
        plan->source_offsets[layer] = source_offsets_new(plan, design, &strips, layer == 0);
    plan->chunk_offsets = g_new(int32_t, plan->own_count);
    for (int own = 0; own < plan->own_count; own++) {
        div_t place = div(plan->own_chunks[own], plan->field_chunks);
        plan->chunk_offsets[own] =
            strip_offset(&strips, field_origin(design, place.quot)) + place.rem * RNN_CHUNK;
    }
}

// ---- The plan ----

static void set_inputs(RnnPlan *plan, const bpar_rnn_design *design)
{
    plan->phases = design->refractory + 1;
    plan->phase_neurons = plan->field_neurons / plan->phases;
    plan->channels = design->channels;
    plan->input_count = design->channels + design->clocks;
    plan->channel_neurons = (int)rnn_input_neurons(design, design->channels);
    plan->inputs = g_new(RnnInput, plan->input_count);
    for (int i = 0, first = 0; i < plan->input_count; i++) {
        plan->inputs[i] = (RnnInput){first, design->inputs[i].codes, design->inputs[i].width};
        first += design->inputs[i].codes + design->inputs[i].width - 1;
    }
}

void rnn_plan_init(RnnPlan *plan, const bpar_rnn_design *design, int rank, int ranks)
{
    *plan = (RnnPlan){.fields = design->fields,
                      .field_neurons = design->field_width * design->field_height,
                      .refractory = design->refractory,
                      .bound = design->bound,
                      .forget_every = design->forget_every,
                      .rank = rank,
                      .ranks = ranks};
    plan->field_chunks = (int)divide_up(plan->field_neurons, RNN_CHUNK);
    plan->chunks = plan->fields * plan->field_chunks;
    set_inputs(plan, design);
    set_constants(plan, design);
    plan->is_delay_line = rnn_is_delay_line(design);
    place_chunks(plan);
    tabulate_betas(plan, design);
}

void rnn_plan_clear(RnnPlan *plan)
{
    g_free(plan->inputs);
    g_free(plan->owners);
    g_free(plan->own_chunks);
    g_free(plan->betas);
    g_free(plan->chunk_offsets);
    for (int layer = 0; layer < RNN_LAYERS; layer++)
        g_free(plan->source_offsets[layer]);
}
