"""Runs clang-tidy on the named files, on all cores.

The analyzer takes seconds over a file. So a pass is remembered in the user's cache folder, under a
hash of all that it depends on: the tool, its settings, the compiler's flags and every file read.
"""

import hashlib
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

Entry = dict[str, str]

TOOL = "clang-tidy-19"
DATABASE = Path("build/tidy/compile_commands.json")
PASSES = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "bpar-tidy"
HUGE_PAGES = {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"}


def output_of(*command: str, folder: str = ".") -> str:
    return subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, text=True, check=True).stdout


def write_database() -> list[Entry]:
    """Where SimGrid is installed, a benchmark compiles the runtime again. That is left out."""
    entries = json.loads(Path("build/compile_commands.json").read_text())
    kept = [entry for entry in entries if "bpar-simulated" not in entry["output"]]
    DATABASE.parent.mkdir(exist_ok=True)
    DATABASE.write_text(json.dumps(kept))
    return kept


def inputs_of(entry: Entry) -> list[bytes]:
    words = shlex.split(entry["command"].removeprefix("ccache "))
    flags = [word for word in words[: words.index("-MD")] if word not in ("-g", "-Werror")]
    rule = output_of(*flags, "-w", "-M", entry["file"], folder=entry["directory"])
    names = shlex.split(rule.replace("\\\n", ""))[1:]
    texts = [Path(entry["directory"], name).read_bytes() for name in names]
    return [shlex.join(flags + names).encode(), *texts]


def mark_of(source: Path, entries: list[Entry]) -> Path | None:
    """The file that records a pass. There is none if clang-tidy has to guess the flags."""
    digest = hashlib.sha256(output_of(TOOL, "--version").encode() + Path(__file__).read_bytes())
    for folder in source.parents:
        if (folder / ".clang-tidy").exists():
            digest.update((folder / ".clang-tidy").read_bytes())
    path = source.absolute()
    own = [
        it for it in entries if Path(os.path.normpath(Path(it["directory"], it["file"]))) == path
    ]
    for entry in own:
        digest.update(b"\0".join(inputs_of(entry)))
    return PASSES / digest.hexdigest() if own else None


def passes(command: list[str], entries: list[Entry], source: Path) -> bool:
    mark = mark_of(source, entries)
    if mark and mark.exists():
        return True
    done = subprocess.run(
        [*command, source], env=os.environ | HUGE_PAGES, capture_output=True, text=True, check=False
    )
    if done.returncode:
        print(done.stdout + done.stderr, end="", flush=True)
    elif mark and mark == mark_of(source, entries):
        PASSES.mkdir(parents=True, exist_ok=True)
        mark.touch()
    return done.returncode == 0


def main() -> int:
    # Some benchmarks are compiled as they run, and so need MPI's headers named.
    mpi = output_of("pkg-config", "--variable=includedir", "ompi-c").strip()
    command = [TOOL, "--quiet", f"-p={DATABASE.parent}", f"--extra-arg=-idirafter{mpi}"]
    # The largest go first, so that the cores end together.
    sources = sorted(map(Path, sys.argv[1:]), key=lambda path: -path.stat().st_size)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(partial(passes, command, write_database()), sources))
    print(f"clang-tidy passed {sum(results)} of {len(results)} files")
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main())
