foreach name, options : {
    'random programs': ['--count', '15'],
    'random programs, one run each': ['--quick', '--first', '15', '--count', '45'],
    'random programs are defined': ['--defined', '--count', '20'],
}
    test(
        name,
        python,
        args: [files('compare.py'), '--build', meson.project_build_root(), options],
        env: python_test_env,
        depends: [bpar, runtime_library],
        protocol: 'tap',
        suite: 'end-to-end',
        is_parallel: false,
        timeout: 1800,
    )
endforeach
