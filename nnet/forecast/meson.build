# Includes point down this list of folders.
#   forecaster/  the history, the blend, checkpoints and backtests
#   learner/     a network with its encoders and clocks, run on all ranks
#   statistics/  periods, seasons and the classical models
#   series/      users' files, their times and their calendar
#   device/      the network's tick on CUDA and OpenCL, which only network/rnn.c calls
#   network/     the spiking network: its tables, its tick and its saved state
#   include/     the network's public header

forecast_includes = include_directories('..', 'include')

rnn_kernel_text = custom_target(
    input: [
        gpu_dialect,
        'device/launch.h',
        'device/kernels/net.h',
        'device/kernels/synapses.h',
        'device/kernels/inputs.h',
        'device/kernels/tick.c',
    ],
    output: 'kernel_text.c',
    command: [gpu_embed, 'rnn_kernel_text', '@INPUT@'],
    capture: true,
)

rnn_library = static_library(
    'bpar-rnn',
    rnn_kernel_text,
    'device/device.c',
    'network/cpu.c',
    'network/design.c',
    'network/kernels.c',
    'network/kernels_x86.c',
    'network/plan.c',
    'network/ring.c',
    'network/rnn.c',
    'network/snapshot.c',
    'network/state.c',
    objects: common_library.extract_objects('agreement.c', 'error.c', 'memory.c', 'progress.c'),
    c_args: vectorising_args,
    include_directories: [forecast_includes, common_includes],
    dependencies: [
        glib_dep,
        math_dep,
        gpu_dep.partial_dependency(includes: true),
        runtime_dep.partial_dependency(includes: true),
    ],
    install: true,
)
rnn_dep = declare_dependency(
    link_with: rnn_library,
    include_directories: forecast_includes,
    dependencies: [gpu_dep, common_dep],
)

install_headers('include/bpar/rnn.h', subdir: 'bpar')
import('pkgconfig').generate(
    name: 'bpar-rnn',
    description: 'A spiking network that learns as it runs; link with mpicc',
    libraries: ['-L${libdir}', '-lbpar-rnn', '-lbpar-gpu', '-ldl'],
    requires: ['bpar', 'glib-2.0'],
)

forecast_library = static_library(
    'forecast',
    'forecaster/backtest.c',
    'forecaster/blend.c',
    'forecaster/checkpoint.c',
    'forecaster/forecaster.c',
    'forecaster/history.c',
    'learner/archive.c',
    'learner/crew.c',
    'learner/encoding.c',
    'learner/learner.c',
    'series/calendar.c',
    'series/columns.c',
    'series/lines.c',
    'series/reader.c',
    'series/stamp.c',
    'series/writer.c',
    'statistics/autoregression.c',
    'statistics/basics.c',
    'statistics/fourier.c',
    'statistics/mending.c',
    'statistics/models.c',
    'statistics/periods.c',
    'statistics/repeats.c',
    'statistics/seasons.c',
    'statistics/smoothing.c',
    'statistics/study.c',
    # No complex number here is infinite, so products need no call to check for that.
    c_args: vectorising_args + '-ffp-contract=off' + cc.get_supported_arguments('-fcx-limited-range'),
    dependencies: [rnn_dep, blas_dep],
)
forecast_dep = declare_dependency(link_with: forecast_library, dependencies: [rnn_dep, blas_dep])
