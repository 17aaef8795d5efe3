# These runners use every core themselves.
foreach folder : ['tests/corpus', 'tests/programs', 'samples/workloads']
    test(
        folder,
        python,
        args: [
            files('same_behaviour.py'),
            ['--build', meson.project_build_root()],
            meson.project_source_root() / folder,
        ],
        env: python_test_env,
        depends: [bpar, runtime_library],
        protocol: 'tap',
        suite: 'end-to-end',
        is_parallel: false,
        timeout: 1800,
    )
endforeach

foreach name : ['install', 'killed_rank', 'paper', 'projects', 'verify']
    test(
        name,
        python,
        args: files('test_@0@.py'.format(name)),
        env: python_test_env + {'BUILD': meson.project_build_root()},
        depends: [bpar, bparcc, runtime_library, shared_runtime_library],
        suite: 'end-to-end',
        timeout: 1200,
    )
endforeach

# It installs all that has been built.
test(
    'manual',
    python,
    args: files('test_manual.py'),
    env: python_test_env + {'BUILD': meson.project_build_root()},
    depends: [bpar, bparcc, bpar_nnet, bpar_sdm, buran, shared_runtime_library],
    suite: 'end-to-end',
    timeout: 600,
)

test(
    'several hosts',
    python,
    args: [files('several_hosts.py'), '--build', meson.project_build_root()],
    env: python_test_env,
    depends: [bpar, runtime_library],
    protocol: 'tap',
    suite: 'end-to-end',
    timeout: 600,
)
