cmocka_dep = dependency('cmocka')

# A test on several ranks: test(name, mpirun, args: ['-n', '3', program], env: mpi_test_env).
mpirun = find_program(get_option('mpirun'))
mpi_test_env = {
    'OMPI_ALLOW_RUN_AS_ROOT': '1',
    'OMPI_ALLOW_RUN_AS_ROOT_CONFIRM': '1',
    'OMPI_MCA_rmaps_base_oversubscribe': '1',
    'OMPI_MCA_hwloc_base_binding_policy': 'none',
    'OMPI_MCA_mpi_yield_when_idle': '1',
    'OMPI_MCA_odls_base_sigkill_timeout': '0',
}

# One subdir() to a folder. Put cmocka tests in the suite 'unit', which also runs under sanitizers.
subdir('runtime')

if get_option('parallelizer')
endif
