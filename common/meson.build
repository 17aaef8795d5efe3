# The plumbing that the commands share. Include it as "common/table.h".

glib_dep = dependency('glib-2.0', version: '>= 2.74', include_type: 'system')

# Loops over large arrays are written for the vectoriser, which -O2 holds back.
vectorising_args = get_option('optimization') == '2' ? ['-O3'] : []

common_includes = include_directories('..')
common_needs = [glib_dep, math_dep, runtime_dep]
common_library = static_library(
    'common',
    'agreement.c',
    'chart.c',
    'error.c',
    'file.c',
    'memory.c',
    'npy.c',
    'number.c',
    'program.c',
    'progress.c',
    'table.c',
    'team.c',
    'tensor.c',
    c_args: vectorising_args,
    include_directories: common_includes,
    implicit_include_directories: false, # error.h and memory.h are also libc's
    dependencies: common_needs,
)
common_dep = declare_dependency(
    link_with: common_library,
    include_directories: common_includes,
    dependencies: common_needs,
)
