cmocka_dep = dependency('cmocka')
test_support_dep = declare_dependency(include_directories: '.', dependencies: cmocka_dep)

# A test on several ranks: test(name, mpirun, args: ['-n', '3', program], env: mpi_test_env).
mpirun = find_program('support/mpirun')
mpi_test_env = {
    'MPIRUN': get_option('mpirun'),
    # MPI's own leaks can be told from ours only by whole stack traces.
    'ASAN_OPTIONS': 'fast_unwind_on_malloc=0',
    'LSAN_OPTIONS': 'print_suppressions=0:suppressions="@0@"'.format(
        meson.current_source_dir() / 'support/mpi-leaks.txt',
    ),
}

python = find_program('python3')
python_test_env = mpi_test_env + {'PYTHONPATH': meson.current_source_dir()}

# One subdir() to a folder. Put cmocka tests in the suite 'unit', which also runs under sanitizers.
subdir('api')
subdir('runtime')

if get_option('parallelizer')
    subdir('common')
    subdir('dataflow')
    subdir('end_to_end')
    subdir('forecast')
    subdir('gpu')
    subdir('nnet')
    subdir('parallelizer')
    subdir('random')
    subdir('sdm')
endif
