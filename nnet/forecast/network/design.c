#include "forecast/network/design.h"

#include "common/error.h"
#include "common/hash.h"
#include "common/memory.h"

#include <math.h>
#include <string.h>

bpar_rnn_design bpar_rnn_defaults(int channels, int clocks, const bpar_rnn_input *inputs)
{
    return (bpar_rnn_design){.fields = 8,
                             .columns = 4,
                             .field_width = 18,
                             .field_height = 18,
                             .gamma = 0.3,
                             .alpha = 512,
                             .h = 16,
                             .threshold = 0.5,
                             .bound = 31,
                             .refractory = 1,
                             .channels = channels,
                             .clocks = clocks,
                             .inputs = inputs};
}

long rnn_input_neurons(const bpar_rnn_design *design, int count)
{
    long neurons = 0;
    for (int i = 0; i < count; i++)
        neurons += (long)design->inputs[i].codes + design->inputs[i].width - 1;
    return neurons;
}

long rnn_layer_spikes(const bpar_rnn_design *design)
{
    long spikes = 0;
    for (int i = 0; i < design->channels + design->clocks; i++)
        spikes += design->inputs[i].width;
    return spikes * design->fields;
}

// Ticks take turns at the parts of the input field, so that input never meets a refractory neuron.
static long needed_field_neurons(const bpar_rnn_design *design)
{
    return (design->refractory + 1L) * rnn_input_neurons(design, design->channels + design->clocks);
}

void bpar_rnn_fit(bpar_rnn_design *design)
{
    long height = divide_up(needed_field_neurons(design), MAX(design->field_width, 1));
    design->field_height = (int)MAX(design->field_height, MIN(height, RNN_MOST_NEURONS));
    design->alpha = fmax(design->alpha, 4 * (double)rnn_layer_spikes(design));
}

// ---- Checks ----

static bool check_count(const char *name, long value, long least, long most, GError **error)
{
    return (value >= least && value <= most) ||
           fail(error, "%s must be from %ld to %ld, not %ld", name, least, most, value);
}

static bool check_constant(const char *name, double value, double least, double most,
                           GError **error)
{
    return (value >= least && value <= most) ||
           fail(error, "%s must be from %g to %g, not %g", name, least, most, value);
}

static bool check_geometry(const bpar_rnn_design *design, GError **error)
{
    return check_count("the number of fields", design->fields, 1, RNN_MOST_FIELDS, error) &&
           check_count("the grid's columns", design->columns, 1, 1024, error) &&
           check_count("a field's width", design->field_width, 1, 256, error) &&
           check_count("a field's height", design->field_height, 1, RNN_MOST_NEURONS, error) &&
           check_count("a layer's neurons",
                       (long)design->fields * design->field_width * design->field_height, 1,
                       RNN_MOST_NEURONS, error);
}

static bool check_constants(const bpar_rnn_design *design, GError **error)
{
    return check_constant("gamma", design->gamma, 0.001, 100, error) &&
           check_constant("alpha", design->alpha, 0.001, 1e6, error) &&
           check_constant("h", design->h, 0.1, 1e6, error) &&
           check_constant("the threshold", design->threshold, 0, 1e6, error) &&
           check_count("the bound", design->bound, 1, RNN_MOST_BOUND, error) &&
           check_count("the refractory time", design->refractory, 1, RNN_MOST_REFRACTORY, error) &&
           check_count("the time between forgettings", design->forget_every, 0, G_MAXINT, error);
}

static bool check_inputs(const bpar_rnn_design *design, GError **error)
{
    if (!check_count("the number of channels", design->channels, 1, RNN_MOST_NEURONS, error) ||
        !check_count("the number of clocks", design->clocks, 0, RNN_MOST_NEURONS, error))
        return false;
    for (int i = 0; i < design->channels + design->clocks; i++)
        if (!check_count("an input's codes", design->inputs[i].codes, 1, INT16_MAX, error) ||
            !check_count("an input's width", design->inputs[i].width, 1, 64, error))
            return false;
    return needed_field_neurons(design) <= design->field_width * design->field_height ||
           fail(error, "the inputs need fields of %ld neurons, and %d by %d is too small",
                needed_field_neurons(design), design->field_width, design->field_height);
}

bool rnn_design_check(const bpar_rnn_design *design, GError **error)
{
    return check_constants(design, error) && check_geometry(design, error) &&
           check_count("the number of series", design->series, 0, RNN_MOST_SERIES, error) &&
           check_inputs(design, error);
}

uint64_t rnn_design_hash(const bpar_rnn_design *design)
{
    const double values[] = {
        design->fields, design->columns,    design->field_width, design->field_height,
        design->gamma,  design->alpha,      design->h,           design->threshold,
        design->bound,  design->refractory, design->channels,    design->forget_every};
    uint64_t hash = 0, bits;
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++) {
        memcpy(&bits, &values[i], sizeof bits);
        hash = hash_add(hash, bits);
    }
    for (int i = 0; i < design->channels + design->clocks; i++)
        hash = hash_add(hash_add(hash, design->inputs[i].codes), design->inputs[i].width);
    return hash;
}
