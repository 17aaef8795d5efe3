sdm_test_deps = [sdm_experiment_dep, test_support_dep]
sdm_reference = static_library(
    'sdm-reference',
    'reference.c',
    c_args: vectorising_args,
    dependencies: sdm_test_deps,
)

sdm_tests = {}
foreach name : ['activation', 'ranks', 'recall', 'store']
    sdm_tests += {
        name: executable(
            name + '_test',
            name + '_test.c',
            link_with: sdm_reference,
            dependencies: sdm_test_deps,
        ),
    }
    # Whole stack traces are slow, and only MPI's leaks need them.
    test(
        'sdm ' + name,
        sdm_tests[name],
        env: name == 'ranks' ? mpi_test_env : {},
        suite: ['unit', 'sdm'],
        timeout: 120,
    )
endforeach
foreach ranks : ['2', '3', '5']
    test(
        'sdm ranks on ' + ranks,
        mpirun,
        args: ['-n', ranks, sdm_tests['ranks']],
        env: mpi_test_env,
        suite: [ranks == '3' ? 'unit' : 'end-to-end', 'sdm'],
        timeout: 120,
    )
endforeach

test(
    'sdm sample',
    executable('sdm_sample', '../../samples/sdm/recall.c', dependencies: sdm_dep),
    suite: ['unit', 'sdm'],
)

foreach name, suite : {
    'commands': 'end-to-end',
    'durability': 'end-to-end',
    'files': 'unit',
    'released': 'end-to-end',
}
    test(
        'sdm ' + name,
        python,
        args: files('test_@0@.py'.format(name)),
        env: python_test_env + {'ASAN_OPTIONS': '', 'BPAR_SDM': bpar_sdm.full_path()},
        depends: bpar_sdm,
        suite: [suite, 'sdm'],
        timeout: 300,
    )
endforeach
