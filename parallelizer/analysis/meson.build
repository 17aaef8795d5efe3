parallelizer_sources += files(
    'affine.c',
    'analysis.c',
    'delinearize.c',
    'dependence.c',
    'footprint.c',
    'inspection.c',
    'isl.c',
    'model.c',
    'reduction.c',
    'sign.c',
    'slope.c',
    'subscripts.c',
)
