foreach name : ['number', 'table']
    test(
        'common ' + name,
        executable(name + '_test', name + '_test.c', dependencies: [common_dep, test_support_dep]),
        suite: ['unit', 'common'],
    )
endforeach
