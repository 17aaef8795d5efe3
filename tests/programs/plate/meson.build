project('plate', 'c', default_options: ['b_lto=true', 'warning_level=3', 'werror=true'])
libraries = [static_library('diffuse', 'diffuse.c'), shared_library('measure', 'measure.c')]
executable('plate', 'main.c', 'plate.c', link_with: libraries)
