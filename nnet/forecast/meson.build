# Includes point down this list of folders.
#   network/   the spiking network: its tables, its tick and its saved state
#   include/   the network's public header

forecast_includes = include_directories('..', 'include')

rnn_library = static_library(
    'bpar-rnn',
    'network/cpu.c',
    'network/design.c',
    'network/kernels.c',
    'network/kernels_x86.c',
    'network/plan.c',
    'network/ring.c',
    'network/rnn.c',
    'network/snapshot.c',
    'network/state.c',
    objects: common_library.extract_objects('error.c', 'memory.c', 'progress.c'),
    c_args: vectorising_args,
    include_directories: [forecast_includes, common_includes],
    dependencies: [glib_dep, math_dep, runtime_dep.partial_dependency(includes: true)],
    install: true,
)
rnn_dep = declare_dependency(
    link_with: rnn_library,
    include_directories: forecast_includes,
    dependencies: common_dep,
)

install_headers('include/bpar/rnn.h', subdir: 'bpar')
import('pkgconfig').generate(
    name: 'bpar-rnn',
    description: 'A spiking network that learns as it runs; link with mpicc',
    libraries: ['-L${libdir}', '-lbpar-rnn'],
    requires: ['bpar', 'glib-2.0'],
)
