benchmark_options = ['--build', meson.project_build_root()]
benchmark_env = {
    'PYTHONPATH': ':'.join(meson.project_source_root() / 'tests', meson.current_source_dir()),
}

benchmark(
    'workloads',
    python,
    args: [files('speed.py'), benchmark_options],
    env: benchmark_env,
    depends: [bpar, runtime_library],
    timeout: 0,
)

executable('draw_speed', 'draw_speed.c', dependencies: common_dep)

planning = executable('planning', 'cluster/planning.c', dependencies: [runtime_dep, cube_dep])
benchmark(
    'runtime overhead',
    python,
    args: [files('cluster/overhead.py'), benchmark_options],
    env: benchmark_env,
    depends: [bpar, runtime_library, planning],
    timeout: 0,
)

benchmark(
    'small programs',
    python,
    args: [files('cluster/small.py'), benchmark_options],
    env: benchmark_env + {
        'PYTHONPATH': benchmark_env['PYTHONPATH'] + ':' + meson.project_source_root() / 'tests/end_to_end',
    },
    depends: [bpar, runtime_library],
    timeout: 0,
)

smpicc = find_program('smpicc', required: false)
if smpicc.found()
    smpi_headers = import('fs').parent(smpicc.full_path()) / '../include/smpi'
    # The runtime as smpicc would compile it, with two calls left to cluster/simulated_main.c.
    simulated_library = static_library(
        'bpar-simulated',
        placement_sources + runtime_sources,
        include_directories: runtime_includes,
        c_args: [
            ['-isystem', smpi_headers, '-include', smpi_headers / 'smpi_helpers.h'],
            ['-DSMPI_NO_OVERRIDE_MALLOC', '-Datexit=simulated_atexit', '-D_exit=simulated_exit'],
        ],
        pic: true,
        build_by_default: false,
    )
    benchmark(
        'simulated cluster',
        python,
        args: [files('cluster/scaling.py'), benchmark_options],
        env: benchmark_env,
        depends: [bpar, simulated_library],
        timeout: 0,
    )
endif

subdir('forecast')
subdir('nnet')
subdir('dataflow')
subdir('sdm')
subdir('gpu')
