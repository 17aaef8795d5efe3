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

test(
    'commands',
    python,
    args: files('test_commands.py'),
    env: python_test_env + {'BUILD': meson.project_build_root()},
    depends: [bpar, bparcc, runtime_library],
    suite: 'end-to-end',
    timeout: 600,
)
