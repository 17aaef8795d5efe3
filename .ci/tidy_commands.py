"""Copies a build's compile commands for clang-tidy, which reads a file once for each of them.

Where SimGrid is installed, a benchmark builds the whole runtime a second time. That is left out.
"""

import json
import sys
from pathlib import Path

NAME = "compile_commands.json"


def main() -> None:
    build, folder = map(Path, sys.argv[1:])
    commands = json.loads((build / NAME).read_text())
    kept = [command for command in commands if "bpar-simulated" not in command["output"]]
    folder.mkdir(exist_ok=True)
    (folder / NAME).write_text(json.dumps(kept))


if __name__ == "__main__":
    main()
