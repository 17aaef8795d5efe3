#include "analysis/slope.h"

#include <math.h>

enum { LARGEST_DIVISOR = 4096 };

// The rate of a formula in one counter, with floors taken as exact quotients.
static double rate_of(isl_aff *formula, int depth)
{
    g_autoptr(isl_val) direct = isl_aff_get_coefficient_val(formula, isl_dim_in, depth);
    double rate = direct ? isl_val_get_d(direct) : 0;
    for (int k = 0; k < isl_aff_dim(formula, isl_dim_div); k++) {
        g_autoptr(isl_val) weight = isl_aff_get_coefficient_val(formula, isl_dim_div, k);
        if (isl_val_is_zero(weight) != isl_bool_false)
            continue;
        isl_aff *quotient = isl_aff_get_div(formula, k);
        rate += isl_val_get_d(weight) * rate_of(quotient, depth);
        isl_aff_free(quotient);
    }
    return rate;
}

typedef struct {
    int depth;
    double steepest;
} Search;

static isl_stat note_rate(isl_set *piece, isl_aff *formula, void *data)
{
    Search *search = data;
    double rate = rate_of(formula, search->depth);
    if (fabs(rate) > fabs(search->steepest))
        search->steepest = rate;
    isl_set_free(piece);
    isl_aff_free(formula);
    return isl_stat_ok;
}

// The rate of the least or the greatest value, as the loops inside the one at `depth` run.
static double rate_of_extreme(const Model *model, const Access *access, isl_pw_aff *value,
                              int depth, bool is_greatest)
{
    double rate = 0;
    for (int inner = depth; value && inner < isl_pw_aff_dim(value, isl_dim_in); inner++) {
        Search search = {inner, 0};
        isl_pw_aff_foreach_piece(value, note_rate, &search);
        if (inner == depth || search.steepest == 0) {
            rate += search.steepest;
            continue;
        }
        const Loop *loop = model_loop(model, access->position.loops->pdata[inner]);
        bool takes_end = is_greatest == (search.steepest > 0);
        rate +=
            search.steepest *
            rate_of_extreme(model, access, takes_end ? loop->end : loop->begin, depth, takes_end);
    }
    return rate;
}

static bool is_near(double left, double right)
{
    return fabs(left - right) < 1e-9;
}

// Its value or, if it only has a range, one end of that.
static isl_pw_aff *subscript_in(const Access *access, int d, isl_set *part, bool is_greatest)
{
    isl_pw_aff *value =
        access->ranges[d]
            ? (is_greatest ? isl_map_dim_max : isl_map_dim_min)(isl_map_copy(access->ranges[d]), 0)
            : isl_pw_aff_copy(access->values[d]);
    return isl_pw_aff_intersect_domain(value, isl_set_copy(part));
}

Slope find_slope(const Model *model, const Access *access, int d, isl_set *part, int depth)
{
    g_autoptr(isl_pw_aff) least = subscript_in(access, d, part, false);
    g_autoptr(isl_pw_aff) greatest = subscript_in(access, d, part, true);
    double low = rate_of_extreme(model, access, least, depth, false);
    double high = rate_of_extreme(model, access, greatest, depth, true);
    double rate = is_near(low, 0) ? high : low;
    if (is_near(rate, 0) || fabs(rate) > INT32_MAX)
        return (Slope){0};
    for (long divisor = 1; divisor <= LARGEST_DIVISOR; divisor++) {
        double scale = rate * (double)divisor;
        if (is_near(scale, round(scale)))
            return (Slope){depth, lround(scale), divisor, is_near(rate, low), is_near(rate, high)};
    }
    return (Slope){0};
}
