#include <bpar/generators.h>

static unsigned long stepped(bpar_congruence step, unsigned long state)
{
    unsigned long next = step.multiplier * state + step.increment;
    return step.modulus ? next % step.modulus : next & step.mask;
}

static bpar_congruence composed(bpar_congruence first, bpar_congruence second)
{
    first.increment = stepped(second, first.increment);
    second.increment = 0;
    first.multiplier = stepped(second, first.multiplier);
    return first;
}

static bpar_congruence power_of(bpar_congruence step, long times)
{
    bpar_congruence power = {1, 0, step.modulus, step.mask};
    for (; times > 0; times >>= 1, step = composed(step, step))
        if (times & 1)
            power = composed(power, step);
    return power;
}

bpar_congruent bpar_congruent_from(unsigned long bpar_first, long bpar_steps,
                                   unsigned long bpar_multiplier, unsigned long bpar_increment,
                                   unsigned long bpar_modulus, unsigned long bpar_mask)
{
    bpar_congruence step = {bpar_multiplier, bpar_increment, bpar_modulus, bpar_mask};
    return (bpar_congruent){power_of(step, bpar_steps), bpar_first, bpar_first, 0};
}

// A seed need not be reduced, and stays as it is until the first step.
unsigned long bpar_congruent_leap(bpar_congruence bpar_map, unsigned long bpar_state,
                                  long bpar_steps)
{
    return bpar_steps ? stepped(power_of(bpar_map, bpar_steps), bpar_state) : bpar_state;
}
