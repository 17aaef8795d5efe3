# Internal headers are included as "folder/file.h", public ones as <bpar/file.h>.
runtime_includes = include_directories('.', 'include')

# Free of MPI, so that the parallelizer can link these too.
placement_sources = files(
    'base/allocate.c',
    'base/fatal.c',
    'base/vector.c',
    'placement/box.c',
    'placement/grid.c',
    'placement/placement.c',
    'placement/alignment.c',
)

runtime_sources = files(
    'array/halo.c',
    'array/manifest.c',
    'array/redistribute.c',
    'array/storage.c',
    'engine/calls.c',
    'engine/execute.c',
    'engine/kernels.c',
    'engine/moves.c',
    'engine/orders.c',
    'engine/pivots.c',
    'engine/replica.c',
    'engine/work.c',
    'host/acquire.c',
    'host/allocation.c',
    'host/arrays.c',
    'host/blocks.c',
    'host/control.c',
    'host/custody.c',
    'host/gate.c',
    'host/inspector.c',
    'host/launch.c',
    'host/lifetimes.c',
    'host/output.c',
    'host/probe.c',
    'host/queue.c',
    'host/settings.c',
    'host/spares.c',
    'host/steps.c',
    'host/tables.c',
    'host/timers.c',
    'host/trace.c',
    'host/tracking.c',
    'host/verdict.c',
    'host/verify.c',
    'host/watch.c',
    'job/job.c',
    'memory/balloon.c',
    'memory/extents.c',
    'memory/pages.c',
    'memory/stock.c',
    'memory/range_set.c',
    'memory/rows.c',
    'planner/boxes.c',
    'planner/coherence.c',
    'planner/region.c',
    'planner/shape.c',
    'preview/preview.c',
    'preview/staging.c',
    'random/congruent.c',
    'random/lagged.c',
    'random/libc.c',
    'random/xorshift.c',
    'schedule/band.c',
    'schedule/batch.c',
    'schedule/candidates.c',
    'schedule/chain.c',
    'schedule/cost.c',
    'schedule/count.c',
    'schedule/footprint.c',
    'schedule/group.c',
    'schedule/interior.c',
    'schedule/layout.c',
    'schedule/machine.c',
    'schedule/memo.c',
    'schedule/pattern.c',
    'schedule/placing.c',
    'schedule/plan.c',
    'schedule/plan_cache.c',
    'schedule/schedule.c',
    'schedule/search.c',
    'schedule/stage.c',
    'schedule/tiles.c',
    'stats/counters.c',
    'stats/json.c',
    'stats/output.c',
    'stats/profile.c',
    'stats/report.c',
    'stats/timeline.c',
    'transport/collective.c',
    'transport/command.c',
    'transport/direct.c',
    'transport/environment.c',
    'transport/exchange.c',
    'transport/lateness.c',
    'transport/link.c',
    'transport/mailbox.c',
    'transport/message.c',
    'transport/piece.c',
    'transport/route.c',
    'transport/termination.c',
    'transport/world.c',
)

placement_library = static_library(
    'bpar-placement',
    placement_sources,
    include_directories: runtime_includes,
    pic: true,
)
placement_dep = declare_dependency(
    link_with: placement_library,
    include_directories: runtime_includes,
    dependencies: math_dep,
)

vector_library = static_library(
    'bpar-vector',
    'vector/roots.c',
    c_args: ['-O3', '-fno-math-errno'],
    include_directories: runtime_includes,
    pic: true,
)

# Static, so that a translated program needs no library path and starts sooner.
runtime_library = static_library(
    'bpar',
    runtime_sources,
    'host/executable.c',
    link_whole: [placement_library, vector_library],
    include_directories: runtime_includes,
    dependencies: mpi_dep,
    pic: true,
    install: true,
)

# Translated shared libraries link this, so that a process has one runtime however they bind.
shared_runtime_library = shared_library(
    'bpar-shared',
    objects: runtime_library.extract_objects(runtime_sources),
    link_whole: [placement_library, vector_library],
    link_args: '-Wl,-z,nodelete',
    dependencies: [mpi_dep, math_dep],
    override_options: 'b_lundef=false',
    install: true,
)

runtime_dep = declare_dependency(
    link_with: runtime_library,
    include_directories: runtime_includes,
    dependencies: [mpi_dep, math_dep],
)

install_subdir('include/bpar', install_dir: get_option('includedir'))

# Meson's own module for these would make CMake a need of the build.
foreach name : ['bparConfig.cmake', 'bparConfigVersion.cmake']
    configure_file(
        input: 'package' / name + '.in',
        output: name,
        configuration: {
            'VERSION': meson.project_version(),
            'BINDIR': get_option('prefix') / get_option('bindir'),
            'INCLUDEDIR': get_option('prefix') / get_option('includedir'),
            'LIBDIR': get_option('prefix') / get_option('libdir'),
        },
        install_dir: get_option('libdir') / 'cmake/bpar',
    )
endforeach
import('pkgconfig').generate(
    name: 'bpar',
    description: 'The runtime of programs that bpar translates; link with mpicc',
    libraries: ['-L${libdir}', '-lbpar', '-lm'],
)
