time_cycle = executable('time_cycle', 'time_cycle.c', dependencies: dense_dep, build_by_default: false)
