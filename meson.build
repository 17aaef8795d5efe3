project(
    'bpar',
    'c',
    version: '0.1.0',
    meson_version: '>= 1.0',
    default_options: ['c_std=gnu11', 'warning_level=2', 'buildtype=debugoptimized', 'libdir=lib'],
)

cc = meson.get_compiler('c')
add_project_arguments(
    '-D_GNU_SOURCE',
    '-DBPAR_VERSION="@0@"'.format(meson.project_version()),
    '-Wformat=2',
    '-Wmissing-prototypes',
    '-Wpointer-arith',
    '-Wshadow',
    '-Wstrict-prototypes',
    '-Wundef',
    language: 'c',
)

math_dep = cc.find_library('m')
if get_option('mpi') == 'compiler'
    mpi_dep = declare_dependency()
else
    mpi_dep = dependency(get_option('mpi'), include_type: 'system')
endif

subdir('runtime')
if get_option('parallelizer')
    subdir('common')
    subdir('parallelizer')
    subdir('dataflow')
    subdir('gpu')
    subdir('nnet')
    subdir('sdm')
endif
if get_option('tests')
    subdir('tests')
    if get_option('parallelizer')
        subdir('benchmarks')
    endif
endif
