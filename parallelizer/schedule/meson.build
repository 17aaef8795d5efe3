parallelizer_sources += files(
    'axes.c',
    'cost.c',
    'fission.c',
    'peel.c',
    'plan.c',
    'product.c',
    'recurrence.c',
    'sites.c',
    'split.c',
    'step.c',
    'tune.c',
    'vector.c',
)
