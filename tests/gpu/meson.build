gpu_test_deps = [rnn_dep, sdm_experiment_dep, gpu_command_dep, test_support_dep]
gpu_test_env = python_test_env + {'POCL_CACHE_DIR': meson.current_build_dir() / 'pocl-cache'}
gpu_suites = ['end-to-end', 'gpu']

foreach name, kernels : {'network': 'nnet/forecast/device', 'memory': 'sdm/device'}
    program = executable(name + '_test', name + '_test.c', dependencies: gpu_test_deps)
    foreach ranks : ['1', '2']
        test(
            'gpu @0@ on @1@'.format(name, ranks),
            mpirun,
            args: ['-n', ranks, program, 'opencl'],
            env: gpu_test_env,
            suite: gpu_suites,
            priority: ranks == '1' ? 1 : 0, # the later tests then find the kernels compiled
            timeout: 300,
        )
    endforeach
    test(
        'gpu @0@ under Oclgrind'.format(name),
        python,
        args: [files('test_oclgrind.py'), meson.project_source_root() / kernels, program],
        env: gpu_test_env,
        suite: gpu_suites,
        timeout: 300,
    )
endforeach

test(
    'gpu commands',
    python,
    args: [files('test_commands.py'), bpar_nnet, bpar_sdm],
    env: gpu_test_env,
    protocol: 'tap',
    suite: gpu_suites,
    timeout: 300,
)

nvrtc_test = executable('nvrtc_test', 'nvrtc_test.c', dependencies: gpu_test_deps)
test('gpu NVRTC', nvrtc_test, suite: gpu_suites, timeout: 300)

mock_cuda = shared_library(
    'cuda',
    'mock_cuda.c',
    soversion: '1',
    include_directories: ['..', common_includes],
    dependencies: glib_dep,
)
test(
    'gpu CUDA calls',
    executable('cuda_test', 'cuda_test.c', link_with: mock_cuda, dependencies: gpu_test_deps),
    suite: ['unit', 'gpu'],
    timeout: 120,
)

nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc', required: false)
cuda_headers = []
if nvcc.found()
    cuda_headers = ['-idirafter', import('fs').parent(nvcc.full_path()) / '../include']
endif
test(
    'gpu headers',
    executable(
        'headers_test',
        'headers_test.c',
        c_args: cuda_headers,
        include_directories: common_includes,
    ),
    protocol: 'tap',
    suite: ['unit', 'gpu'],
)
