"""--device and the command devices, as users run them. Usage: test_commands.py NNET SDM"""

import math
import random
import sys

from support.commands import Fault, on_ranks, run, succeed
from support.tap import report

NNET, SDM = sys.argv[1:]
NO_DEVICES = {"OCL_ICD_VENDORS": "/nonexistent", "CUDA_VISIBLE_DEVICES": ""}
ON_DEVICE = ("--device", "opencl")
PROFILE = {"BPAR_DEVICE_PROFILE": "1"}


def on_device(command, kernel):
    """Returns the output of a command that must have launched the kernel."""
    done = run([*command, *ON_DEVICE], PROFILE, seconds=250)
    if done.returncode or kernel.encode() not in done.stderr:
        raise Fault(f"{kernel} did not run: {done.stderr.decode()}")
    return done.stdout.decode()


def same(found, expected):
    if found != expected or not expected.strip():
        raise Fault(f"the device gave\n{found[:600]}\nand the processor\n{expected[:600]}")


def refuse(command, cause, environment=None, status=1):
    done = run(command, environment)
    if done.returncode != status or done.stdout or cause not in done.stderr.decode():
        raise Fault(f"expected {cause}, not {done.returncode}: {done.stderr.decode()}")


def write_series(folder):
    noise = random.Random(1)
    rows = (f"{10 + 5 * math.sin(t / 2) + noise.random():.2f},{t % 7}\n" for t in range(90))
    (folder / "series.csv").write_text("load,day\n" + "".join(rows))
    return folder / "series.csv"


def write_vectors(path, seed, count, kept=8):
    draw = random.Random(seed)
    vectors = (draw.sample(range(200), 8)[:kept] for _ in range(count))
    path.write_text("".join(" ".join(map(str, vector)) + "\n" for vector in vectors))
    return path


def create(store, *options):
    succeed([SDM, "create", store, "--length", "200", "--ones", "8", *options])
    return store


def forecasts_agree(folder):
    command = [NNET, "forecast", write_series(folder), "--horizon", "6", "--fields", "2"]
    expected = succeed(command)
    same(on_device(command, "rnn_stream"), expected)
    same(on_device(on_ranks(2, *command), "rnn_stream"), expected)
    same(on_device(on_ranks(2, *command, "--all-synapses"), "rnn_pass"), expected)
    return ""


def stores_agree(folder):
    """The first write is long enough for a snapshot, and the second goes to the journal."""
    ours, theirs = (create(folder / name, "--cells", "300007") for name in ("ours", "theirs"))
    for seed, count, ranks in ((1, 9000, 2), (2, 50, 1)):
        vectors = write_vectors(folder / "vectors", seed, count)
        on_device(on_ranks(ranks, SDM, "write", ours, vectors, "--skip-unplaced"), "sdm_add")
        succeed([SDM, "write", theirs, vectors, "--skip-unplaced"])
    cues = folder / "cues"
    cues.write_text("".join(write_vectors(cues, seed, 20, 7).read_text() for seed in (1, 2, 3)))
    options = (cues, "--confidence", "--guess")
    expected = succeed([SDM, "read", theirs, *options])
    same(succeed([SDM, "read", ours, *options]), expected)
    same(on_device([SDM, "read", theirs, *options], "sdm_pass_messages"), expected)
    same(on_device(on_ranks(2, SDM, "read", ours, *options), "sdm_pass_messages"), expected)
    return ""


def experiments_agree(folder):
    command = [SDM, "experiment", "--cells", "20000", "--stored", "900", "--sample", "20"]
    command += ["--steps", "2", "--decoder", "amp,cosamp"]
    command += ["--table", folder / "table.csv", "--chart", folder / "chart.svg"]
    same(on_device(command, "sdm_pursue"), succeed(command))
    return ""


def a_small_device_is_refused(folder):
    store = create(folder / "store", "--cells", "20000000")
    before = store.read_bytes()
    command = [SDM, "write", store, write_vectors(folder / "vectors", 1, 3), *ON_DEVICE]
    refuse(command, "it is too small", {"POCL_MEMORY_LIMIT": "1"})
    if store.read_bytes() != before:
        raise Fault("the store has changed")
    return ""


def missing_devices_are_refused(folder):
    store, vectors = create(folder / "store"), write_vectors(folder / "vectors", 1, 3)
    forecast = [NNET, "forecast", write_series(folder), "--horizon", "6"]
    experiment = [SDM, "experiment", "--table", folder / "table", "--chart", folder / "chart"]
    read = [SDM, "read", store, vectors]
    for command in (forecast, experiment, read, [SDM, "write", store, vectors]):
        for kind in ("cuda", "opencl"):
            refuse([*command, "--device", kind], f"there is no {kind} device: ", NO_DEVICES)
        refuse([*command, "--device", "gpu"], "--device takes one of cpu, cuda, opencl", status=2)
    refuse([NNET, "forecast", "-", "--device", "cuda"], "there is no cuda device", NO_DEVICES)
    for command in (forecast, read):
        refuse(on_ranks(2, *command, "--device", "cuda"), "there is no cuda device", NO_DEVICES)
    for program in (NNET, SDM):
        lines = succeed([program, "devices"], NO_DEVICES).splitlines()
        if [line.split()[:2] for line in lines] != [["cuda", "none:"], ["opencl", "none:"]]:
            raise Fault(f"devices printed {lines}")
    return ""


def main():
    checks = {check.__name__: check for check in (missing_devices_are_refused,)}
    listing = succeed([SDM, "devices"])
    needs_pocl = (forecasts_agree, stores_agree, experiments_agree, a_small_device_is_refused)
    for check in needs_pocl:
        if "opencl  0  pthread" in listing or "opencl  0  cpu" in listing:
            checks[check.__name__] = check
        else:
            checks[f"{check.__name__} # SKIP OpenCL's first device is not PoCL"] = lambda _: ""
    return report(checks, jobs=1)


if __name__ == "__main__":
    sys.exit(main())
