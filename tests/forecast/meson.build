dense_dep = declare_dependency(
    link_with: static_library('dense-rnn', 'dense.c', dependencies: [rnn_dep, test_support_dep]),
    dependencies: [rnn_dep, test_support_dep],
)

rnn_test = executable('network_test', 'network_test.c', dependencies: dense_dep)
foreach ranks : ['1', '2', '3', '5']
    test(
        'forecast network on ' + ranks,
        mpirun,
        args: ['-n', ranks, rnn_test],
        env: mpi_test_env,
        suite: [ranks == '2' ? 'unit' : 'end-to-end', 'forecast'],
        timeout: 120,
    )
endforeach

test(
    'forecast statistics',
    executable(
        'statistics_test',
        'statistics_test.c',
        dependencies: [forecast_dep, test_support_dep],
    ),
    suite: ['unit', 'forecast'],
)

foreach name, suite : {'accuracy': 'end-to-end', 'files': 'unit', 'streams': 'end-to-end'}
    test(
        'forecast ' + name,
        python,
        args: files('test_@0@.py'.format(name)),
        env: python_test_env + {'ASAN_OPTIONS': '', 'BPAR_NNET': bpar_nnet.full_path()},
        depends: bpar_nnet,
        suite: [suite, 'forecast'],
        timeout: 300,
    )
endforeach
