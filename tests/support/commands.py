"""Runs commands and MPI jobs under a time limit."""

import os
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TIMED_OUT = 124

Command = Sequence[str | Path]


class Fault(Exception):
    """Something that a user would call a bug."""


def run(
    command: Command,
    environment: Mapping[str, str] | None = None,
    folder: Path | None = None,
    stdin: bytes = b"",
    seconds: float = 60,
) -> subprocess.CompletedProcess[bytes]:
    # Unlike subprocess's own limit, timeout(1) lets mpirun end its ranks.
    return subprocess.run(
        ["timeout", "--kill-after=5", str(seconds), *command],
        input=stdin,
        cwd=folder,
        env={**os.environ, **(environment or {})},
        capture_output=True,
        check=False,
    )


def succeed(
    command: Command, environment: Mapping[str, str] | None = None, seconds: float = 120
) -> str:
    """Returns the standard output of a command that must not fail."""
    done = run(command, environment, seconds=seconds)
    if done.returncode:
        cause = (done.stderr or done.stdout).decode(errors="replace").strip()[:1500]
        raise Fault(f"{Path(command[0]).name} exited with {done.returncode}: {cause}")
    return done.stdout.decode(errors="replace")


def on_ranks(ranks: int, *command: str | Path) -> Command:
    return [ROOT / "tests/support/mpirun", "-n", str(ranks), *command]


def core_count() -> int:
    return len(os.sched_getaffinity(0))
