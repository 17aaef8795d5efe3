parallelizer_sources += files(
    'bounds.c',
    'descriptors.c',
    'kernel.c',
    'lanes.c',
    'launch.c',
    'masks.c',
    'remarks.c',
    'results.c',
    'statements.c',
    'tiles.c',
    'wavefront.c',
    'writer.c',
)
