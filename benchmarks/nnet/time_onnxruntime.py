"""Times ONNX Runtime, and prints what time_engine does. Usage: MODEL INPUT.npy BATCH

It is given the better of one thread and all cores. The cost of calling it from Python is measured
on a model that does nothing, and taken off.
"""

import json
import os
import sys
import time
from typing import Any

import numpy  # type: ignore[import-not-found]
import onnxruntime  # type: ignore[import-not-found]

from nnet.formats import BATCH, node, onnx_model, value_info


def best_seconds(model: str | bytes, batches: list[Any], threads: int) -> float:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    session = onnxruntime.InferenceSession(model, options)
    feeds = [{"x0": batch} for batch in batches]
    times: list[float] = []
    end = time.perf_counter() + 0.5
    while len(times) < 3 or time.perf_counter() < end:
        start = time.perf_counter()
        for feed in feeds:
            session.run(None, feed)
        times.append(time.perf_counter() - start)
    return min(times)


def main() -> None:
    model, inputs, size = sys.argv[1], numpy.load(sys.argv[2]), int(sys.argv[3])
    batches = [inputs[first : first + size] for first in range(0, len(inputs), size)]
    shape: list[int | str] = [BATCH, 1]
    nothing = onnx_model([node("Identity", "x0", "y")], {"x0": shape}, {}, [value_info("y", shape)])
    calls = best_seconds(nothing, [inputs[:1, :1].copy()] * len(batches), 1)
    seconds = min(best_seconds(model, batches, n) for n in (1, len(os.sched_getaffinity(0))))
    outputs = onnxruntime.InferenceSession(model).run(None, {"x0": inputs})[0]
    squares = float((outputs.astype(float) ** 2).sum())
    print(json.dumps({"seconds": seconds - calls, "squares": squares, "rows": len(inputs)}))


if __name__ == "__main__":
    main()
