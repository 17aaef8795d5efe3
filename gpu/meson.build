# The device layer. It loads its drivers at run time, and needs none of them to build.
#   command.c    --device, and the command that lists devices
#   queue.c      buffers, copies and launches, in order
#   devices.c    finds the devices, and gives each rank one
#   drivers/     CUDA, NVRTC and OpenCL
#   dialect.h    the C that kernels are written in

gpu_embed = find_program('embed')
gpu_dialect = files('dialect.h')
gpu_includes = include_directories('include')
gpu_needs = [glib_dep, dependency('dl')]

gpu_library = static_library(
    'bpar-gpu',
    'devices.c',
    'drivers/cuda.c',
    'drivers/loader.c',
    'drivers/nvrtc.c',
    'drivers/opencl.c',
    'queue.c',
    include_directories: [gpu_includes, common_includes],
    dependencies: gpu_needs,
    install: true,
)
gpu_dep = declare_dependency(
    link_with: gpu_library,
    include_directories: [gpu_includes, common_includes],
    dependencies: gpu_needs,
)

gpu_command_dep = declare_dependency(
    link_with: static_library('gpu-command', 'command.c', dependencies: [gpu_dep, common_dep]),
    dependencies: [gpu_dep, common_dep],
)

install_headers('include/bpar/device.h', subdir: 'bpar')
