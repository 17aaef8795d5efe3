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
