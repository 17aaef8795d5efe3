# Includes point down this list of folders.
#   command/   the bpar-nnet command
#   forecast/  the streaming recurrent network, and forecasts of time series
#   tokens/    inference on the dataflow machine
#   engine/    inference on ranks: shards, kernels and transfers
#   mapping/   the mapper and its metrics
#   readers/   users' files
#   onnx/      ONNX graphs, lowered to neurons
#   model/     networks and rows

protobuf_dep = dependency('libprotobuf-c', include_type: 'system')
blas_dep = dependency('openblas', include_type: 'system')

onnx_proto = ''
foreach folder : [get_option('prefix') / 'include', '/usr/local/include', '/usr/include']
    if onnx_proto == '' and import('fs').exists(folder / 'onnx/onnx.proto')
        onnx_proto = folder / 'onnx/onnx.proto'
    endif
endforeach
if onnx_proto == ''
    error('onnx/onnx.proto is not installed; Debian has it in libonnx-dev')
endif
# Generated while configuring, so that tools which read the sources need no build.
onnx_messages = configure_file(
    command: [
        find_program('protoc-c'),
        '--proto_path=' + import('fs').parent(onnx_proto),
        '--c_out=' + meson.current_build_dir(),
        onnx_proto,
    ],
    output: 'onnx.pb-c.c',
)

nnet_includes = include_directories('.')
nnet_needs = [common_dep, buran_dep, protobuf_dep, blas_dep]
nnet_needs += declare_dependency(compile_args: ['-isystem', meson.current_build_dir()])

instruction_sets = {'portable': []}
if host_machine.cpu_family() == 'x86_64'
    instruction_sets += {'avx2': ['-mavx2', '-mfma'], 'avx512': ['-mavx512f', '-mfma']}
endif
kernel_libraries = []
foreach name, flags : instruction_sets
    kernel_libraries += static_library(
        'nnet-' + name,
        'engine/kernels.c',
        c_args: vectorising_args + flags + '-ffp-contract=fast',
        dependencies: nnet_needs,
    )
endforeach

nnet_library = static_library(
    'nnet',
    onnx_messages,
    'engine/bundles.c',
    'engine/cutter.c',
    'engine/dispatch.c',
    'engine/engine.c',
    'engine/readout.c',
    'engine/runner.c',
    'engine/shard.c',
    'engine/strategy.c',
    'mapping/assignment.c',
    'mapping/audience.c',
    'mapping/graph.c',
    'mapping/mapper.c',
    'mapping/mapping.c',
    'mapping/metrics.c',
    'mapping/step.c',
    'model/activation.c',
    'model/network.c',
    'model/rows.c',
    'model/source.c',
    'onnx/arithmetic.c',
    'onnx/graph.c',
    'onnx/model.c',
    'onnx/node.c',
    'onnx/operators.c',
    'onnx/products.c',
    'onnx/selections.c',
    'onnx/shapes.c',
    'onnx/softmax.c',
    'onnx/stored.c',
    'onnx/value.c',
    'readers/challenge.c',
    'readers/csv.c',
    'readers/csv_lines.c',
    'readers/edge_list.c',
    'readers/read.c',
    'readers/topology.c',
    'readers/triples.c',
    'readers/wiring.c',
    'tokens/program.c',
    'tokens/token_engine.c',
    c_args: vectorising_args,
    link_whole: kernel_libraries,
    dependencies: nnet_needs,
)
nnet_dep = declare_dependency(
    link_with: nnet_library,
    include_directories: nnet_includes,
    dependencies: nnet_needs,
)

subdir('forecast')

bpar_nnet = executable(
    'bpar-nnet',
    'command/backtest.c',
    'command/forecast.c',
    'command/forecasting.c',
    'command/infer.c',
    'command/main.c',
    'command/map.c',
    'command/printer.c',
    dependencies: [nnet_dep, forecast_dep, gpu_command_dep],
    install: true,
)
install_man(meson.project_source_root() / 'man/bpar-nnet.1')
