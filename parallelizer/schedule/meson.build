parallelizer_sources += files(
    'axes.c',
    'cost.c',
    'fission.c',
    'plan.c',
    'product.c',
    'sites.c',
    'split.c',
    'step.c',
    'vector.c',
)
