gpu_test_deps = [gpu_command_dep, test_support_dep]
gpu_test_env = python_test_env + {'POCL_CACHE_DIR': meson.current_build_dir() / 'pocl-cache'}

gpu_tests = {
    'network': executable('network_test', 'network_test.c', dependencies: [rnn_dep, gpu_test_deps]),
}
foreach name, program : gpu_tests
    foreach ranks : ['1', '2']
        test(
            'gpu @0@ on @1@'.format(name, ranks),
            mpirun,
            args: ['-n', ranks, program, 'opencl'],
            env: gpu_test_env,
            suite: ['end-to-end', 'gpu'],
            timeout: 300,
        )
    endforeach
endforeach
