"""Runs named checks on all cores, and reports them in the Test Anything Protocol."""

import tempfile
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from support.commands import Fault, core_count

# Gets an empty folder, raises Fault to fail, and returns a note for the report.
Check = Callable[[Path], str]


def outcome(check: Check) -> tuple[bool, str]:
    with tempfile.TemporaryDirectory(prefix="bpar-") as folder:
        try:
            return True, check(Path(folder))
        except Fault as fault:
            return False, str(fault)


def report(checks: Mapping[str, Check], jobs: int | None = None) -> int:
    """Returns the exit status."""
    print(f"1..{len(checks)}", flush=True)
    failures = 0
    with ThreadPoolExecutor(jobs or core_count()) as pool:
        results = zip(checks, pool.map(outcome, checks.values()), strict=True)
        for number, (name, (passed, note)) in enumerate(results, 1):
            failures += not passed
            print(f"{'ok' if passed else 'not ok'} {number} - {name}")
            print("".join(f"#   {line}\n" for line in note.splitlines()), end="", flush=True)
    return int(failures > 0 or not checks)
