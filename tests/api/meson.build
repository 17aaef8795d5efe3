api_test_deps = [runtime_dep, test_support_dep]

test(
    'placement',
    executable('placement_test', 'placement_test.c', dependencies: api_test_deps),
    suite: 'unit',
)

foreach name : ['collective', 'distributed', 'mailbox', 'transfer']
    program = executable(name + '_test', name + '_test.c', dependencies: api_test_deps)
    foreach ranks : ['1', '2', '3', '5']
        test(
            '@0@ on @1@'.format(name, ranks),
            mpirun,
            args: ['-n', ranks, program],
            env: mpi_test_env,
            suite: 'unit',
            timeout: 120,
        )
    endforeach
endforeach

jobs = executable('jobs', 'jobs.c', dependencies: runtime_dep)
test(
    'jobs',
    python,
    args: files('test_jobs.py'),
    env: python_test_env + {'JOBS': jobs.full_path()},
    depends: jobs,
    suite: 'unit',
    timeout: 120,
)

life = executable('life', '../../samples/api/life.c', dependencies: runtime_dep)
test('life sample', mpirun, args: ['-n', '4', life], env: mpi_test_env, suite: 'unit')
