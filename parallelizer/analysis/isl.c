#include "analysis/isl.h"

isl_set *bounding_box(isl_set *set)
{
    int dims = isl_set_dim(set, isl_dim_set);
    isl_set *box = isl_set_from_params(isl_set_params(isl_set_copy(set)));
    for (int d = 0; d < dims; d++) {
        isl_set *line = isl_set_project_out(isl_set_copy(set), isl_dim_set, (unsigned)d + 1,
                                            (unsigned)(dims - d - 1));
        line = isl_set_project_out(line, isl_dim_set, 0, (unsigned)d);
        isl_set *from = isl_set_apply(isl_set_copy(line), isl_map_lex_le(isl_set_get_space(line)));
        isl_map *downward = isl_map_lex_ge(isl_set_get_space(line));
        box = isl_set_flat_product(box, isl_set_intersect(from, isl_set_apply(line, downward)));
    }
    isl_set_free(set);
    return box;
}

isl_pw_aff *set_extreme(isl_set *set, int dimension, bool is_greatest)
{
    unsigned after = (unsigned)(isl_set_dim(set, isl_dim_set) - dimension - 1);
    g_autoptr(isl_set) line =
        isl_set_project_out(isl_set_copy(set), isl_dim_set, (unsigned)dimension + 1, after);
    line = isl_set_project_out(line, isl_dim_set, 0, (unsigned)dimension);
    g_autoptr(isl_set) hull = isl_set_remove_divs(isl_set_copy(line));
    if ((is_greatest ? isl_set_dim_has_upper_bound
                     : isl_set_dim_has_lower_bound)(hull, isl_dim_set, 0) != isl_bool_true)
        return NULL;
    return isl_pw_aff_coalesce(
        (is_greatest ? isl_set_dim_max : isl_set_dim_min)(g_steal_pointer(&line), 0));
}

bool pw_aff_is_constant(isl_pw_aff *function, long *value)
{
    if (isl_pw_aff_is_cst(function) != isl_bool_true)
        return false;
    g_autoptr(isl_val) least = isl_pw_aff_min_val(isl_pw_aff_copy(function));
    g_autoptr(isl_val) greatest = isl_pw_aff_max_val(isl_pw_aff_copy(function));
    if (isl_val_is_int(least) != isl_bool_true || isl_val_eq(least, greatest) != isl_bool_true)
        return false;
    *value = isl_val_get_num_si(least);
    return true;
}

isl_map *map_sum(isl_map *left, isl_map *right)
{
    left = isl_map_align_params(left, isl_map_get_space(right));
    return isl_map_sum(left, isl_map_align_params(right, isl_map_get_space(left)));
}

isl_pw_aff *affine_constant(isl_set *domain, int64_t value)
{
    return isl_pw_aff_val_on_domain(isl_set_universe(isl_set_get_space(domain)),
                                    isl_val_int_from_si(isl_set_get_ctx(domain), value));
}

isl_pw_aff *affine_dimension(isl_set *domain, int dimension)
{
    return isl_pw_aff_var_on_domain(isl_local_space_from_space(isl_set_get_space(domain)),
                                    isl_dim_set, (unsigned)dimension);
}

isl_set *outside(isl_set *domain, isl_pw_aff *value, int64_t low, int64_t high)
{
    isl_set *below = isl_pw_aff_lt_set(isl_pw_aff_copy(value), affine_constant(domain, low));
    isl_set *above = isl_pw_aff_gt_set(isl_pw_aff_copy(value), affine_constant(domain, high));
    return isl_set_intersect(isl_set_union(below, above), isl_set_copy(domain));
}
