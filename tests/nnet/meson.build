nnet_test_deps = [nnet_dep, test_support_dep]
random_network = static_library('random-network', 'random_network.c', dependencies: nnet_test_deps)

nnet_tests = {}
foreach name : ['engine', 'mapper']
    nnet_tests += {
        name: executable(
            name + '_test',
            name + '_test.c',
            link_with: random_network,
            dependencies: nnet_test_deps,
        ),
    }
    test('nnet ' + name, nnet_tests[name], env: mpi_test_env, suite: ['unit', 'nnet'])
endforeach
foreach ranks : ['2', '3', '5']
    test(
        'nnet engine on ' + ranks,
        mpirun,
        args: ['-n', ranks, nnet_tests['engine']],
        env: mpi_test_env,
        suite: ranks == '3' ? ['unit', 'nnet'] : ['end-to-end', 'nnet'],
        timeout: 120,
    )
endforeach

foreach name, suite : {'commands': 'end-to-end', 'files': 'unit', 'onnx': 'unit'}
    # Whole stack traces are slow, and only MPI's leaks need them.
    traces = name == 'commands' ? {} : {'ASAN_OPTIONS': ''}
    test(
        'nnet ' + name,
        python,
        args: files('test_@0@.py'.format(name)),
        env: python_test_env + traces + {'BPAR_NNET': bpar_nnet.full_path()},
        depends: bpar_nnet,
        suite: [suite, 'nnet'],
        timeout: 300,
    )
endforeach
