# The script `bundle` builds and runs this.
executable(
    'time_device',
    'time_device.c',
    dependencies: [rnn_dep, sdm_experiment_dep, gpu_command_dep],
    build_by_default: false,
)
