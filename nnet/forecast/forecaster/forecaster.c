// Channels are learned in small groups, each by a network of its own. Whenever the history has
// filled anew, each group is *reviewed*: its network goes on if its layout still suits the history,
// and else a new one learns that history.
#include "forecast/forecaster/forecaster.h"

#include "common/memory.h"
#include "common/progress.h"
#include "forecast/forecaster/blend.h"
#include "forecast/forecaster/history.h"

#include <math.h>

enum { LEAST_CAPACITY = 4096, CYCLES_KEPT = 5, LEAST_ROWS = 8, ENOUGH_ROWS = 100 };

struct Forecaster {
    bpar_rnn_design design;
    Clock clock;
    History history;
    int group_count;
    Learner **learners; // NULL until the first review
};

bpar_rnn_design forecaster_default_design(void)
{
    bpar_rnn_design design = bpar_rnn_defaults(0, 0, NULL);
    design.bound = 15;
    design.forget_every = 336;
    return design;
}

Forecaster *forecaster_new(const bpar_rnn_design *design, int channels, const Clock *clock)
{
    Forecaster *forecaster = g_new(Forecaster, 1);
    *forecaster =
        (Forecaster){*design, *clock, .group_count = (int)divide_up(channels, GROUP_CHANNELS)};
    forecaster->learners = g_new0(Learner *, forecaster->group_count);
    long capacity = LEAST_CAPACITY;
    for (const long *period = clock->periods; *period; period++)
        capacity = MAX(capacity, CYCLES_KEPT * *period);
    history_init(&forecaster->history, channels, capacity);
    return forecaster;
}

static void drop_learners(Forecaster *forecaster)
{
    for (int group = 0; group < forecaster->group_count; group++)
        g_clear_pointer(&forecaster->learners[group], learner_free);
}

void forecaster_free(Forecaster *forecaster)
{
    drop_learners(forecaster);
    g_free(forecaster->learners);
    history_clear(&forecaster->history);
    g_free(forecaster);
}

// ---- Groups ----

typedef struct {
    Stretch stretch;
    Study studies[GROUP_CHANNELS];
    Layout layout;
    Learner *lasting; // the group's own, if the layout is the same
} Group;

static void group_clear(Group *group)
{
    for (int c = 0; c < group->layout.channels; c++)
        study_clear(&group->studies[c]);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Group, group_clear)

static int group_channels(const Forecaster *forecaster, int index)
{
    return MIN(GROUP_CHANNELS, forecaster->history.channels - index * GROUP_CHANNELS);
}

static void study_group(Group *group, const Forecaster *forecaster, int index)
{
    Stretch stretch = group->stretch =
        history_stretch(&forecaster->history, index * GROUP_CHANNELS);
    int channels = group_channels(forecaster, index);
    for (int c = 0; c < channels; c++)
        study_init(&group->studies[c], (Values){stretch.values + c * stretch.stride, stretch.count},
                   forecaster->clock.periods);
    layout_choose(&group->layout, group->studies, channels, &forecaster->clock);
    Learner *own = forecaster->learners[index];
    group->lasting = own && layout_equal(learner_layout(own), &group->layout) ? own : NULL;
}

// ---- Learning ----

static bool review(Forecaster *forecaster, int index, GError **error)
{
    g_auto(Group) group;
    study_group(&group, forecaster, index);
    Learner **learner = &forecaster->learners[index];
    if (!group.lasting) {
        learner_free(*learner);
        *learner = learner_new(&forecaster->design, &group.layout, group.stretch, error);
    }
    return *learner && learner_catch_up(*learner, group.stretch, error);
}

static bool add_step(Forecaster *forecaster, const double *values, GError **error)
{
    History *history = &forecaster->history;
    history_add(history, values);
    bool is_due = history->end % history->capacity == 0;
    for (int index = 0; is_due && index < forecaster->group_count; index++)
        if (!review(forecaster, index, error))
            return false;
    return true;
}

bool forecaster_add(Forecaster *forecaster, const Row *row, GError **error)
{
    if (row->gap >= forecaster->history.capacity) {
        drop_learners(forecaster);
        history_restart(&forecaster->history, row->gap);
    } else
        for (long step = 0; step < row->gap; step++)
            if (!add_step(forecaster, NULL, error))
                return false;
    return add_step(forecaster, row->values, error);
}

// ---- Forecasting ----

// Counts the steps that have a value, up to `enough`.
static long count_rows(const History *history, long enough)
{
    Stretch stretch = history_stretch(history, 0);
    long rows = 0;
    for (long step = 0; step < stretch.count && rows < enough; step++) {
        int c = 0;
        while (c < history->channels && isnan(stretch.values[c * stretch.stride + step]))
            c++;
        rows += c < history->channels;
    }
    return rows;
}

bool forecaster_check_history(const Forecaster *forecaster, long horizon, GError **error)
{
    const History *history = &forecaster->history;
    long needed = CLAMP(horizon / 4, LEAST_ROWS, ENOUGH_ROWS), rows = count_rows(history, needed);
    return rows >= needed || fail(error,
                                  "the history is too short: it has %ld row%s of values%s, and a "
                                  "horizon of %ld needs %ld",
                                  rows, rows == 1 ? "" : "s",
                                  history->first > 0 ? " since a long gap" : "", horizon, needed);
}

static Stretch stretch_before(Stretch stretch, long origin)
{
    stretch.count = origin;
    return stretch;
}

// A new network learns the history, and stops at each origin to be scored beside the models.
static Learner *run_trials(const Forecaster *forecaster, Group *group, Trials trials,
                           Scores *scores, GError **error)
{
    long unseen = trials.count > 0 ? trials.first : group->stretch.count;
    g_autoptr(Learner) learner = learner_new(&forecaster->design, &group->layout,
                                             stretch_before(group->stretch, unseen), error);
    g_autofree double *network = ZEROED_NEW(double, GROUP_CHANNELS *trials.horizon);
    for (int trial = 0; learner && trial < trials.count; trial++) {
        long origin = trials.first + trial * trials.stride;
        if (!learner_catch_up(learner, stretch_before(group->stretch, origin), error) ||
            !learner_forecast(learner, trials.horizon, network, error))
            return NULL;
        for (int c = 0; c < group->layout.channels; c++)
            blend_score(&scores[c], &group->studies[c], origin, trials.horizon,
                        network + c * trials.horizon);
    }
    return g_steal_pointer(&learner);
}

// Keeps six digits of what varies. A value that the series has held stays as it is.
static void round_forecast(const Study *study, long horizon, double *forecast)
{
    double spread = sqrt(variance_of((Values){study->filled, study->seen.count}));
    if (study->repeat || !(spread > 1e-100))
        return;
    double unit = pow(10, floor(log10(spread)) - 5);
    for (long step = 0; step < horizon; step++)
        forecast[step] = round(forecast[step] / unit) * unit;
}

static bool predict_group(Forecaster *forecaster, int index, Method method, long horizon,
                          double *forecast, GError **error)
{
    g_auto(Group) group;
    study_group(&group, forecaster, index);
    Scores scores[GROUP_CHANNELS] = {0};
    Trials trials = {0};
    if (method == METHOD_BLEND) {
        trials = trials_for(group.stretch.count, horizon);
        for (int c = 0; c < group.layout.channels; c++)
            study_choose_scale(&group.studies[c]);
    }
    g_autoptr(Learner) fresh = NULL;
    if ((trials.count > 0 || !group.lasting) &&
        !(fresh = run_trials(forecaster, &group, trials, scores, error)))
        return false;
    Learner *learner = group.lasting ? group.lasting : fresh;
    if (!learner_catch_up(learner, group.stretch, error) ||
        !learner_forecast(learner, horizon, forecast, error))
        return false;
    for (int c = 0; c < group.layout.channels; c++, forecast += horizon) {
        const Study *study = &group.studies[c];
        for (long step = 0; study->seen.count == 0 && step < horizon; step++)
            forecast[step] = NAN;
        if (study->seen.count > 0 && method == METHOD_BLEND)
            blend_forecast(&scores[c], study, group.stretch.count, horizon, forecast);
        round_forecast(study, horizon, forecast);
    }
    return true;
}

bool forecaster_predict(Forecaster *forecaster, Method method, long horizon, double *forecast,
                        GError **error)
{
    for (int index = 0; index < forecaster->group_count; index++) {
        if (index > 0)
            progress_show("forecasting", index, forecaster->group_count);
        if (!predict_group(forecaster, index, method, horizon,
                           forecast + index * GROUP_CHANNELS * horizon, error))
            return false;
    }
    return true;
}

// ---- Checkpoints ----

bool forecaster_archive(Forecaster *forecaster, Archive *archive, GError **error)
{
    history_archive(&forecaster->history, archive);
    Stretch kept = history_stretch(&forecaster->history, 0);
    for (int index = 0; index < forecaster->group_count && !archive->is_damaged; index++) {
        Learner **learner = &forecaster->learners[index];
        if (archive_integer(archive, *learner != NULL, 0, 1) &&
            !learner_archive(learner, &forecaster->design, group_channels(forecaster, index),
                             kept.first, kept.first + kept.count, archive, error))
            return false;
    }
    return true;
}
