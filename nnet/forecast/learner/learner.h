// One network, with the encoders and clocks of the few channels that it learns.
#pragma once

#include "forecast/learner/encoding.h"
#include "forecast/series/calendar.h"

enum { GROUP_CHANNELS = 4, MOST_DIALS = 4 };

// A clock input, which shows where in its period a step is.
typedef struct {
    long period;
    int width;         // neighbouring steps share neurons, unless the series repeats exactly
    long day, weekday; // as in Clock, if it shows just the time of day and whether it is a weekend
} Dial;

// What a network's inputs mean.
typedef struct {
    int channels, dial_count;
    Coding codings[GROUP_CHANNELS];
    Dial dials[MOST_DIALS];
} Layout;

void layout_choose(Layout *layout, const Study *studies, int channels, const Clock *clock);
bool layout_equal(const Layout *a, const Layout *b);

// Consecutive steps of a group's channels.
typedef struct {
    long first, count;
    const double *values; // the first channel's; NAN where missing
    long stride;          // from channel to channel
} Stretch;

typedef struct Learner Learner;

// The design gives the geometry and constants. It starts at the stretch, and has learned nothing.
Learner *learner_new(const bpar_rnn_design *design, const Layout *layout, Stretch coming,
                     GError **error);
void learner_free(Learner *learner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Learner, learner_free)

const Layout *learner_layout(const Learner *learner);
// Learns the steps of the stretch that it has not yet. None is left out before them.
bool learner_catch_up(Learner *learner, Stretch stretch, GError **error);
// Stores [channel][horizon] values.
bool learner_forecast(Learner *learner, long horizon, double *forecast, GError **error);

// When reading, makes a new one for so many channels, whose next step is from `least` to `most`.
bool learner_archive(Learner **learner, const bpar_rnn_design *design, int channels, long least,
                     long most, Archive *archive, GError **error);
