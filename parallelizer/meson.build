isl_dep = dependency('isl', include_type: 'system')

# libclang has no pkg-config file. Operators inside macros need version 17.
llvm_config_names = []
foreach version : ['19', '20', '21', '18', '17']
    llvm_config_names += ['llvm-config-' + version]
endforeach
llvm_config = find_program(llvm_config_names + ['llvm-config'], version: '>= 17')
llvm_libraries = run_command(llvm_config, '--libdir', check: true).stdout().strip()
llvm_includes = run_command(llvm_config, '--includedir', check: true).stdout().strip()
clang_resources = llvm_libraries / 'clang' / llvm_config.version().split('.')[0]
if not import('fs').exists(clang_resources / 'include/stddef.h')
    error('clang\'s own headers are not in', clang_resources)
endif
clang_dep = declare_dependency(
    dependencies: cc.find_library('clang', dirs: llvm_libraries),
    compile_args: ['-isystem', llvm_includes, '-DBPAR_CLANG_RESOURCES="@0@"'.format(clang_resources)],
)

parallelizer_sources = files(
    'command/arguments.c',
    'command/command.c',
    'command/translate.c',
    'frontend/aliases.c',
    'frontend/conditionals.c',
    'frontend/constants.c',
    'frontend/cursors.c',
    'frontend/declarations.c',
    'frontend/expressions.c',
    'frontend/extents.c',
    'frontend/frontend.c',
    'frontend/headers.c',
    'frontend/members.c',
    'frontend/node.c',
    'frontend/statements.c',
    'frontend/tokens.c',
    'frontend/types.c',
    'frontend/usage.c',
    'host/bare.c',
    'host/calls.c',
    'host/changes.c',
    'host/checks.c',
    'host/edits.c',
    'host/effects.c',
    'host/escapes.c',
    'host/excerpts.c',
    'host/hoist.c',
    'host/host.c',
    'host/instrument.c',
    'host/library.c',
    'host/namesakes.c',
    'host/pieces.c',
    'host/prelude.c',
    'host/program.c',
    'host/renames.c',
    'host/resolve.c',
    'host/siblings.c',
    'host/sizes.c',
    'host/timers.c',
    'host/touch.c',
    'host/unset.c',
    'host/wholes.c',
    'ir/expr.c',
    'ir/print.c',
    'ir/signature.c',
    'ir/source.c',
    'ir/type.c',
    'ir/unit.c',
    'ir/walk.c',
    'parallelize.c',
)

subdir('nest')
subdir('analysis')
subdir('schedule')
subdir('emit')

parallelizer_needs = [common_dep, isl_dep, dependency('dl'), dependency('threads')]
parallelizer_library = static_library(
    'bpar-parallelizer',
    parallelizer_sources,
    dependencies: parallelizer_needs + clang_dep,
)
parallelizer_dep = declare_dependency(
    link_with: parallelizer_library,
    include_directories: include_directories('.'),
    dependencies: parallelizer_needs,
)

subdir('report')

bpar = executable(
    'bpar',
    'command/bpar.c',
    'command/database.c',
    'command/options.c',
    'command/outputs.c',
    dependencies: report_dep,
    install: true,
    install_rpath: llvm_libraries,
)

prefix = get_option('prefix')
bparcc = executable(
    'bparcc',
    'command/bparcc.c',
    c_args: [
        '-DBPAR_BINDIR="@0@"'.format(prefix / get_option('bindir')),
        '-DBPAR_INCLUDEDIR="@0@"'.format(prefix / get_option('includedir')),
        '-DBPAR_LIBDIR="@0@"'.format(prefix / get_option('libdir')),
        '-DBPAR_SOURCE_INCLUDEDIR="@0@"'.format(meson.project_source_root() / 'runtime/include'),
    ],
    dependencies: parallelizer_dep,
    install: true,
    install_rpath: llvm_libraries,
)

install_man('../man/bpar.1', '../man/bparcc.1')
