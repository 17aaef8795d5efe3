draw_curves = executable('draw_curves', 'draw_curves.c', dependencies: common_dep)

foreach name, script : {'dataflow peers': 'compare.py', 'dataflow paper': 'paper.py'}
    benchmark(
        name,
        python,
        args: [files(script), benchmark_options],
        env: benchmark_env,
        depends: [buran, draw_curves],
        timeout: 0,
    )
endforeach
