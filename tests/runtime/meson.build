runtime_test_deps = [runtime_dep, test_support_dep, dependency('threads')]
cube_dep = declare_dependency(sources: files('cube.c'), include_directories: '.')
model = static_library('model', 'model.c', dependencies: runtime_test_deps)

foreach name : ['alignment', 'balloon', 'generators', 'many_ranks', 'range_set', 'region', 'shape', 'stock']
    program = executable(name + '_test', name + '_test.c', dependencies: [runtime_test_deps, cube_dep])
    test(name, program, suite: 'unit', timeout: 120)
endforeach

always = {'BPAR_DISTRIBUTE': 'always'}
# A cache of this size cuts the smallest arrays into tiles.
tiled = always + {'BPAR_CACHE': '2000'}
placed = always + {'BPAR_PLACE': 'a d=2,3 s=1,1; b d=5 s=2 s0=1; c d=4,4,4 s=-1,0,2'}

# The program, and for each of its runs a remark, the ranks and the environment.
runtime_runs = {
    'economy': [['', '2', {}]],
    'fewest_moves': [['', '2', always], ['', '3', always], ['', '4', always]],
    'launch': [['', '1', always], ['', '3', always]],
    'random_chains': [
        [' in tiles', '1', tiled],
        [' in tiles', '2', tiled],
        [' in tiles', '4', tiled],
        [' as the user places them', '3', placed],
        [' by the cost model', '2', {}],
    ],
    'serving': [['', '1', {}]],
    'transfers': [['', '2', always], ['', '3', always], ['', '5', always]],
}
runtime_programs = {}
foreach name, runs : runtime_runs
    program = executable(
        name + '_test',
        name + '_test.c',
        link_with: model,
        dependencies: runtime_test_deps,
    )
    runtime_programs += {name: program}
    foreach run : runs
        test(
            '@0@@1@ on @2@'.format(name, run[0], run[1]),
            mpirun,
            args: ['-n', run[1], program],
            env: mpi_test_env + run[2],
            # Its search is slow under sanitizers, and takes the same paths on any number of ranks.
            suite: name == 'fewest_moves' and run[1] != '2' ? 'end-to-end' : 'unit',
            timeout: 120,
        )
    endforeach
endforeach

if get_option('parallelizer')
    foreach name : ['profile', 'settings', 'timelines']
        test(
            name,
            python,
            args: files('test_@0@.py'.format(name)),
            env: python_test_env + {'BUILD': meson.project_build_root()},
            depends: [bpar, runtime_library, life, buran, bpar_nnet, bpar_sdm],
            suite: 'end-to-end',
            timeout: 300,
        )
    endforeach
endif
