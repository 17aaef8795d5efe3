json_dep = dependency('json-glib-1.0', version: '>= 1.6', include_type: 'system')

report_library = static_library(
    'bpar-report',
    'definitions.c',
    'evaluate.c',
    'explanation.c',
    'figures.c',
    'html.c',
    'json.c',
    'listing.c',
    'picture.c',
    'report.c',
    'sample.c',
    'sizes.c',
    'stats.c',
    'style.c',
    'times.c',
    implicit_include_directories: false,
    dependencies: [parallelizer_dep, json_dep],
)
report_dep = declare_dependency(link_with: report_library, dependencies: [parallelizer_dep, json_dep])
