time_memory = executable(
    'time_memory',
    'time_memory.c',
    c_args: vectorising_args,
    dependencies: sdm_experiment_dep,
    build_by_default: false,
)

foreach name : ['timing', 'recall']
    benchmark(
        'sdm ' + name,
        python,
        args: [files(name + '.py'), benchmark_options],
        env: benchmark_env,
        depends: [bpar_sdm, time_memory],
        timeout: 0,
    )
endforeach
