nnet_timers = [
    executable('time_engine', 'time_engine.c', dependencies: nnet_dep, build_by_default: false),
]
graphblas_dep = cc.find_library('graphblas', has_headers: 'GraphBLAS.h', required: false)
if graphblas_dep.found()
    nnet_timers += executable(
        'time_graphblas',
        'time_graphblas.c',
        dependencies: [nnet_dep, graphblas_dep],
        build_by_default: false,
    )
endif

# The table of dense networks needs ONNX Runtime; see docs/nnet.md.
benchmark(
    'networks',
    python,
    args: [
        [files('compare.py'), benchmark_options, '--tables'],
        ['mapper', 'growth', 'sparse', 'kernels', 'placement', 'commands'],
    ],
    env: benchmark_env,
    depends: [bpar_nnet, nnet_timers],
    timeout: 0,
)
