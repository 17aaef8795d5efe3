# Includes point down this list of folders.
#   command/   the buran command
#   model/     the tick model
#   machine/   routing, admission, and the machine on real ranks
#   host/      files of tokens and data, and the sorting of results
#   match/     the associative memory and its rules
#   code/      a program as C, compiled and loaded
#   language/  DFL, from text to a checked tree
#   base/

embedded_texts = {
    'abi': 'code/abi.h',
    'arithmetic': 'language/arithmetic.h',
    'timing': 'model/default.timing',
}
embedded = configuration_data()
foreach name, path : embedded_texts
    text = import('fs').read(path).replace('\\', '\\\\').replace('"', '\\"')
    embedded.set(name, text.replace('\n', '\\n"\n"'))
endforeach

# All that reads users' text. It needs no MPI, so that a fuzzer can link it alone.
dfl_sources = files(
    'base/arena.c',
    'base/error.c',
    'base/lines.c',
    'code/emit.c',
    'host/rows.c',
    'language/clauses.c',
    'language/declarations.c',
    'language/expressions.c',
    'language/fragments.c',
    'language/lexer.c',
    'language/names.c',
    'language/operations.c',
    'language/parser.c',
    'language/rules.c',
    'language/sends.c',
    'language/statements.c',
    'language/tree.c',
) + configure_file(input: 'base/embedded.c.in', output: 'embedded.c', configuration: embedded)

buran_sources = files(
    'base/sharing.c',
    'code/native.c',
    'code/program.c',
    'host/data.c',
    'host/sorter.c',
    'host/spill.c',
    'host/token_file.c',
    'machine/agenda.c',
    'machine/boundary.c',
    'machine/combiner.c',
    'machine/leftovers.c',
    'machine/machine.c',
    'machine/port.c',
    'machine/ranks.c',
    'machine/routing.c',
    'match/index.c',
    'match/matcher.c',
    'match/row.c',
    'match/store.c',
    'match/token.c',
    'model/model.c',
    'model/timing.c',
)

buran_needs = [common_dep, dependency('dl')]
buran_library = static_library(
    'buran',
    dfl_sources + buran_sources,
    c_args: '-ffp-contract=off',
    dependencies: buran_needs,
)
# Its interface is "buran.h".
buran_dep = declare_dependency(
    link_with: buran_library,
    include_directories: include_directories('.'),
    dependencies: buran_needs,
)

buran = executable(
    'buran',
    'command/buran.c',
    'command/csv.c',
    'command/digits.c',
    'command/inputs.c',
    'command/options.c',
    'command/report.c',
    dependencies: buran_dep,
    install: true,
)
install_man(meson.project_source_root() / 'man/buran.1')
