time_cycle = executable('time_cycle', 'time_cycle.c', dependencies: dense_dep, build_by_default: false)

benchmark(
    'forecasts',
    python,
    args: [files('compare.py'), benchmark_options, '--dense-ticks', '40'],
    env: benchmark_env,
    depends: [bpar_nnet, time_cycle],
    timeout: 0,
)
