# Includes point down this list of folders.
#   command/     the bpar-sdm command
#   experiment/  random vectors, and the paper's experiment on them
#   memory/      the C API: batches, ranks, and when to load and save
#   store/       the file
#   device/      the back end for CUDA and OpenCL, and its kernels
#   backend/     the work on one rank's cells, behind one interface
#   kernels/     its inner loops, for each instruction set
#   decode/      CoSaMP, linear programming, completing a cue, and the cache
#   model/       parameters and flat arrays

xxhash_dep = dependency('libxxhash', include_type: 'system')
clp_dep = dependency('clp', include_type: 'system')

sdm_includes = include_directories('include')
sdm_needs = [common_dep, gpu_dep, xxhash_dep, clp_dep]
# No float here traps or sets errno. Without contraction, all instruction sets give the same bits.
sdm_c_args = vectorising_args + ['-fno-math-errno', '-fno-trapping-math', '-ffp-contract=off']

sdm_instruction_sets = {'portable': []}
if host_machine.cpu_family() == 'x86_64'
    sdm_instruction_sets += {
        'avx2': ['-DWITH_AVX2', '-mavx2'],
        'avx512': ['-DWITH_AVX512', '-mavx512bw', '-mavx512dq', '-mavx512vl'],
    }
endif
sdm_kernel_libraries = []
foreach name, flags : sdm_instruction_sets
    sdm_kernel_libraries += static_library(
        'sdm-' + name,
        'kernels/kernels.c',
        c_args: sdm_c_args + flags,
        include_directories: sdm_includes,
        dependencies: sdm_needs,
    )
endforeach

sdm_kernel_text = custom_target(
    input: [
        gpu_dialect,
        'device/launch.h',
        'model/random.h',
        'model/formulas.h',
        'decode/tuning.h',
        'device/kernels/lists.h',
        'device/kernels/activation.c',
        'device/kernels/pools.h',
        'device/kernels/writing.c',
        'device/kernels/reading.c',
        'device/kernels/decoding.h',
        'device/kernels/guesses.c',
        'device/kernels/judge.h',
        'device/kernels/products.h',
        'device/kernels/passing.c',
        'device/kernels/pursuit.c',
    ],
    output: 'kernel_text.c',
    command: [gpu_embed, 'sdm_kernel_text', '@INPUT@'],
    capture: true,
)

sdm_library = static_library(
    'bpar-sdm',
    sdm_kernel_text,
    'backend/cpu.c',
    'backend/finder.c',
    'decode/cache.c',
    'decode/completion.c',
    'decode/cosamp.c',
    'decode/linear.c',
    'decode/problem.c',
    'device/device.c',
    'device/mirror.c',
    'device/program.c',
    'device/search.c',
    'kernels/dispatch.c',
    'memory/api.c',
    'memory/dealing.c',
    'memory/group.c',
    'memory/memory.c',
    'memory/readings.c',
    'memory/recalling.c',
    'memory/router.c',
    'memory/storage.c',
    'memory/verdict.c',
    'memory/writing.c',
    'model/cells.c',
    'model/code.c',
    'model/geometry.c',
    'model/model.c',
    'model/parcel.c',
    'model/selectors.c',
    'store/disk.c',
    'store/header.c',
    'store/journal.c',
    'store/snapshot.c',
    c_args: sdm_c_args,
    include_directories: sdm_includes,
    link_whole: sdm_kernel_libraries,
    dependencies: sdm_needs,
    install: true,
)
sdm_dep = declare_dependency(
    link_with: sdm_library,
    include_directories: sdm_includes,
    dependencies: sdm_needs,
)

sdm_experiment_library = static_library(
    'sdm-experiment',
    'experiment/report.c',
    'experiment/trial.c',
    'experiment/workload.c',
    dependencies: sdm_dep,
)
sdm_experiment_dep = declare_dependency(link_with: sdm_experiment_library, dependencies: sdm_dep)

bpar_sdm = executable(
    'bpar-sdm',
    'command/command.c',
    'command/create.c',
    'command/experiment.c',
    'command/info.c',
    'command/main.c',
    'command/read.c',
    'command/vector_file.c',
    'command/write.c',
    c_args: vectorising_args,
    dependencies: [sdm_experiment_dep, gpu_command_dep],
    install: true,
)

install_headers('include/bpar/sdm.h', subdir: 'bpar')
import('pkgconfig').generate(
    name: 'bpar-sdm',
    description: 'Sparse distributed memories; link with mpicc',
    libraries: ['-L${libdir}', '-lbpar-sdm', '-lbpar-gpu', '-ldl', '-lClp'],
    requires: ['bpar', 'glib-2.0', 'libxxhash'],
)
install_man('../man/bpar-sdm.1')
