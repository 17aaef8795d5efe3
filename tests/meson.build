cmocka_dep = dependency('cmocka')
test_support_dep = declare_dependency(include_directories: '.', dependencies: cmocka_dep)

# A test on several ranks: test(name, mpirun, args: ['-n', '3', program], env: mpi_test_env).
mpirun = find_program('support/mpirun')
mpi_test_env = {'MPIRUN': get_option('mpirun')}

python = find_program('python3')
python_test_env = mpi_test_env + {'PYTHONPATH': meson.current_source_dir()}

# One subdir() to a folder. Put cmocka tests in the suite 'unit', which also runs under sanitizers.
subdir('api')
subdir('runtime')

if get_option('parallelizer')
endif
