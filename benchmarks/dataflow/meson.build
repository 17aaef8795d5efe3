foreach name, script : {'dataflow peers': 'compare.py', 'dataflow paper': 'paper.py'}
    benchmark(
        name,
        python,
        args: [files(script), benchmark_options],
        env: benchmark_env,
        depends: buran,
        timeout: 0,
    )
endforeach
