#include "forecast/learner/learner.h"

#include "common/error.h"
#include "common/memory.h"
#include "forecast/learner/crew.h"

#include <math.h>

enum {
    MOST_INPUTS = GROUP_CHANNELS + MOST_DIALS,
    MOST_DIAL_CODES = 168,
    DIAL_WIDTH = 2,
    TURNS_TO_FORGET = 8,
    BATCH = 1024
};

struct Learner {
    Layout layout;
    Encoder encoders[GROUP_CHANNELS];
    CrewNetwork *network;
    long step; // the next to be learned
};

// ---- Dials ----

// A long period has several steps to a code.
static long coarse_codes(long steps)
{
    return MIN(steps, MOST_DIAL_CODES);
}

static int dial_codes(const Dial *dial)
{
    return (int)(dial->day ? 2 * coarse_codes(dial->day) : coarse_codes(dial->period));
}

static int16_t dial_code(const Dial *dial, long step)
{
    long place = (step + dial->weekday) % dial->period, span = dial->day ? dial->day : dial->period;
    bool is_weekend = dial->day && place >= 5 * dial->day;
    return (int16_t)(place % span * coarse_codes(span) / span + is_weekend * coarse_codes(span));
}

// The clock is NULL for an exact repeat.
static void add_dial(Layout *layout, long period, const Clock *clock)
{
    for (int i = 0; i < layout->dial_count; i++)
        if (layout->dials[i].period == period)
            return;
    if (period > 1 && layout->dial_count < MOST_DIALS)
        layout->dials[layout->dial_count++] =
            clock && period == 7 * clock->day
                ? (Dial){period, DIAL_WIDTH, clock->day, clock->weekday}
                : (Dial){period, .width = clock ? DIAL_WIDTH : 1};
}

// ---- Layouts ----

// Exact repeats come first, then the calendar's periods, then the strongest that were found.
void layout_choose(Layout *layout, const Study *studies, int channels, const Clock *clock)
{
    *layout = (Layout){.channels = channels};
    long longest = 0; // of the histories that do not repeat
    for (int c = 0; c < channels; c++) {
        layout->codings[c] = coding_for(&studies[c]);
        add_dial(layout, studies[c].repeat, NULL);
        longest = MAX(longest, studies[c].repeat ? 0 : studies[c].seen.count);
    }
    for (const long *period = clock->periods; *period && *period <= longest; period++)
        add_dial(layout, *period, clock);
    for (int rank = 0; rank < MOST_CYCLES && layout->dial_count < 2; rank++)
        for (int c = 0; c < channels; c++) {
            double period = studies[c].cycles.periods[rank];
            if (period == round(period))
                add_dial(layout, (long)period, clock);
        }
}

bool layout_equal(const Layout *a, const Layout *b)
{
    bool is_equal = a->channels == b->channels && a->dial_count == b->dial_count;
    for (int c = 0; is_equal && c < a->channels; c++)
        is_equal = coding_equal(&a->codings[c], &b->codings[c]);
    for (int i = 0; is_equal && i < a->dial_count; i++)
        is_equal = a->dials[i].period == b->dials[i].period &&
                   a->dials[i].width == b->dials[i].width && a->dials[i].day == b->dials[i].day;
    return is_equal;
}

static void layout_archive(Layout *layout, Archive *archive)
{
    for (int c = 0; c < layout->channels; c++)
        coding_archive(&layout->codings[c], archive);
    ARCHIVE(archive, layout->dial_count, 0, MOST_DIALS);
    for (int i = 0; i < layout->dial_count; i++) {
        ARCHIVE(archive, layout->dials[i].period, 1, G_MAXINT);
        ARCHIVE(archive, layout->dials[i].width, 1, DIAL_WIDTH);
        ARCHIVE(archive, layout->dials[i].day, 0, G_MAXINT);
        ARCHIVE(archive, layout->dials[i].weekday, 0, G_MAXINT);
    }
}

// ---- The learner ----

// What a dial teaches must outlast the wait for its code to come round again.
static int time_to_forget(const bpar_rnn_design *design, const Layout *layout)
{
    int steps = design->forget_every;
    for (int i = 0; i < layout->dial_count && steps > 0; i++)
        if (!layout->dials[i].day)
            steps = MAX(steps, TURNS_TO_FORGET * dial_codes(&layout->dials[i]));
    return steps;
}

// An alpha other than the default is the user's choice.
static CrewNetwork *network_for(bpar_rnn_design design, const Layout *layout, GError **error)
{
    bpar_rnn_input inputs[MOST_INPUTS];
    for (int c = 0; c < layout->channels; c++)
        inputs[c] = coding_input(&layout->codings[c]);
    for (int i = 0; i < layout->dial_count; i++)
        inputs[layout->channels + i] =
            (bpar_rnn_input){dial_codes(&layout->dials[i]), layout->dials[i].width};
    design.channels = layout->channels;
    design.clocks = layout->dial_count;
    design.inputs = inputs;
    design.forget_every = time_to_forget(&design, layout);
    double alpha = design.alpha;
    bpar_rnn_fit(&design);
    design.alpha = alpha == bpar_rnn_defaults(0, 0, NULL).alpha ? design.alpha : alpha;
    return crew_new(&design, error);
}

Learner *learner_new(const bpar_rnn_design *design, const Layout *layout, Stretch coming,
                     GError **error)
{
    g_autoptr(Learner) learner = ZEROED_NEW(Learner, 1);
    learner->layout = *layout;
    learner->step = coming.first;
    for (int c = 0; c < layout->channels; c++)
        encoder_init(&learner->encoders[c], &learner->layout.codings[c],
                     (Values){coming.values + c * coming.stride, coming.count});
    learner->network = network_for(*design, layout, error);
    return learner->network ? g_steal_pointer(&learner) : NULL;
}

void learner_free(Learner *learner)
{
    if (learner && learner->network)
        crew_free(learner->network);
    g_free(learner);
}

const Layout *learner_layout(const Learner *learner)
{
    return &learner->layout;
}

// With no stretch, the channels are unknown.
static void encode(Learner *learner, const Stretch *stretch, long count, int16_t *codes)
{
    const Layout *layout = &learner->layout;
    for (long step = learner->step; step < learner->step + count; step++) {
        for (int c = 0; c < layout->channels; c++)
            *codes++ = encoder_take(
                &learner->encoders[c],
                stretch ? stretch->values[c * stretch->stride + step - stretch->first] : NAN);
        for (int i = 0; i < layout->dial_count; i++)
            *codes++ = dial_code(&layout->dials[i], step);
    }
}

bool learner_catch_up(Learner *learner, Stretch stretch, GError **error)
{
    int16_t codes[BATCH * MOST_INPUTS];
    for (long count; (count = MIN(stretch.first + stretch.count - learner->step, BATCH)) > 0;) {
        encode(learner, &stretch, count, codes);
        if (!crew_run(learner->network, &(bpar_rnn_ticks){.count = count, .codes = codes}, true,
                      error))
            return false;
        learner->step += count;
    }
    return true;
}

static int channel_neurons(const Layout *layout, int channels)
{
    int neurons = 0;
    for (int c = 0; c < channels; c++)
        neurons += layout->codings[c].codes + coding_input(&layout->codings[c]).width - 1;
    return neurons;
}

bool learner_forecast(Learner *learner, long horizon, double *forecast, GError **error)
{
    const Layout *layout = &learner->layout;
    int neurons = channel_neurons(layout, layout->channels);
    g_autofree int16_t *codes = ZEROED_NEW(int16_t, horizon *MOST_INPUTS);
    g_autofree int32_t *potentials = ZEROED_NEW(int32_t, horizon *neurons);
    encode(learner, NULL, horizon, codes);
    if (!crew_run(learner->network, &(bpar_rnn_ticks){horizon, codes, NULL, potentials}, false,
                  error))
        return false;
    for (int c = 0; c < layout->channels; c++)
        encoder_decode(&learner->encoders[c], potentials + channel_neurons(layout, c), neurons,
                       horizon, forecast + c * horizon);
    return true;
}

bool learner_archive(Learner **learner, const bpar_rnn_design *design, int channels, long least,
                     long most, Archive *archive, GError **error)
{
    bool is_reading = archive_is_reading(archive);
    Learner *self = *learner = is_reading ? g_new0(Learner, 1) : *learner;
    g_autoptr(GBytes) saved = NULL;
    if (!is_reading && !(saved = crew_save(self->network, error)))
        return false;
    self->layout.channels = channels;
    layout_archive(&self->layout, archive);
    ARCHIVE(archive, self->step, least, most);
    for (int c = 0; c < channels; c++) {
        self->encoders[c].coding = &self->layout.codings[c];
        encoder_archive(&self->encoders[c], archive);
    }
    archive_bytes(archive, &saved);
    if (!is_reading || archive->is_damaged)
        return true;
    self->network = network_for(*design, &self->layout, error);
    return self->network && crew_restore(self->network, saved, error);
}
