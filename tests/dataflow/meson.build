dataflow_test_deps = [buran_dep, test_support_dep]
dataflow_samples = meson.project_source_root() / 'samples/dataflow'

foreach name, helpers : {'host': [], 'language': ['fuzz_readers.c'], 'matcher': []}
    program = executable(
        name + '_test',
        [name + '_test.c', helpers],
        dependencies: dataflow_test_deps,
    )
    test('dataflow ' + name, program, suite: 'unit')
endforeach

machine_test = executable(
    'machine_test',
    'machine_test.c',
    c_args: '-DSAMPLE_FOLDER="@0@"'.format(dataflow_samples),
    dependencies: dataflow_test_deps,
)
foreach ranks : ['1', '2', '3', '5']
    test(
        'dataflow machine on ' + ranks,
        mpirun,
        args: ['-n', ranks, machine_test],
        env: mpi_test_env,
        suite: ranks == '3' ? 'unit' : [],
        timeout: 120,
    )
endforeach

test(
    'dataflow command',
    python,
    args: files('test_buran.py'),
    env: python_test_env + {'BURAN': buran.full_path()},
    depends: buran,
    timeout: 120,
)

# Needs CC=clang. See docs/dataflow.md.
if cc.get_id() == 'clang'
    fuzzing = ['-fsanitize=fuzzer,address,undefined', '-fno-sanitize-recover=all']
    executable(
        'fuzz_readers',
        'fuzz_readers.c',
        dfl_sources,
        '../../common/table.c',
        c_args: fuzzing,
        link_args: fuzzing,
        include_directories: '../../dataflow',
        dependencies: common_dep,
        build_by_default: false,
    )
endif
