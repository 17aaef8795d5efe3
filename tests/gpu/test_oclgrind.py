"""Runs the tests' small cases under Oclgrind, which must see every kernel and find no fault.

Usage: test_oclgrind.py KERNELS TEST, where KERNELS is the folder of that test's kernels.
"""

import os
import re
import sys
from pathlib import Path

from support.commands import Fault, run

SKIP = 77
# The command oclgrind preloads its library, which a program that opens libOpenCL would pass by.
DRIVER = Path(os.environ.get("OCLGRIND_ICD", "/usr/lib/oclgrind/liboclgrind-rt-icd.so"))
SETTINGS = {
    "OCL_ICD_VENDORS": str(DRIVER),
    "OCLGRIND_CHECK_API": "1",
    "OCLGRIND_DATA_RACES": "1",
    "OCLGRIND_UNIFORM_WRITES": "1",
    "OCLGRIND_MAX_ERRORS": "3",
    "BPAR_DEVICE_PROFILE": "1",
}


def main(folder, test):
    if not DRIVER.exists():
        print(f"skipped: Oclgrind's {DRIVER} is not installed")
        return SKIP
    done = run([test, "opencl", "small"], SETTINGS, seconds=280)
    output = (done.stdout + done.stderr).decode(errors="replace")
    faults = [
        line
        for line in output.splitlines()
        if line and not line.startswith("[") and " launches " not in line
    ]
    if done.returncode or faults:
        raise Fault(output)
    text = "".join(path.read_text() for path in Path(folder).rglob("*.c"))
    kernels = set(re.findall(r"^KERNEL\(\w+\)\s+(\w+)", text, re.MULTILINE))
    launched = set(re.findall(r"(\w+) +\d+ launches", output))
    if not kernels or launched != kernels:
        raise Fault(f"the kernels are {sorted(kernels)}, and {sorted(launched)} ran")
    print("clean:", *sorted(launched))
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
