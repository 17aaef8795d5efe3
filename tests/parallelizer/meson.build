foreach name : [
    'frontend',
    'host',
    'verdicts',
]
    program = executable(
        name + '_test',
        name + '_test.c',
        dependencies: [parallelizer_dep, test_support_dep],
    )
    test(name, program, suite: 'unit', timeout: 120)
endforeach

foreach name : ['commands', 'database', 'report']
    test(
        name,
        python,
        args: files('test_@0@.py'.format(name)),
        env: python_test_env + {'BUILD': meson.project_build_root()},
        depends: [bpar, bparcc, runtime_library],
        suite: 'end-to-end',
        timeout: 600,
    )
endforeach
