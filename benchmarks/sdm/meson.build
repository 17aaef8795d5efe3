time_memory = executable(
    'time_memory',
    'time_memory.c',
    c_args: vectorising_args,
    dependencies: sdm_experiment_dep,
    build_by_default: false,
)
