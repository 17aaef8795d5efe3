foreach name : [
    'alignment',
]
    program = executable(name + '_test', name + '_test.c', dependencies: [runtime_dep, cmocka_dep])
    test(name, program, suite: 'unit')
endforeach
