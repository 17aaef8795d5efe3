foreach name : [
    'alignment',
]
    program = executable(name + '_test', name + '_test.c', dependencies: [runtime_dep, cmocka_dep])
    test(name, program, suite: 'unit')
endforeach

model = static_library('model', 'model.c', dependencies: [runtime_dep, cmocka_dep])
random_chains = executable(
    'random_chains_test',
    'random_chains_test.c',
    link_with: model,
    dependencies: [runtime_dep, cmocka_dep],
)
