"""Builds a C program twice, with gcc and through bpar, and compares what the two do."""

import json
import re
import shlex
import tempfile
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from support.commands import ROOT, TIMED_OUT, Command, Fault, on_ranks, run, succeed

EXACT = ("-O2", "-ffp-contract=off")
WARNINGS = ("-Wall", "-Wextra")

RankStats = dict[str, int]


@dataclass(frozen=True)
class Toolchain:
    """bpar and its runtime, as they lie in a build folder."""

    build: Path

    @property
    def bpar(self) -> Path:
        return self.build.resolve() / "parallelizer/bpar"

    @property
    def headers(self) -> str:
        return f"-I{ROOT}/runtime/include"

    @property
    def library(self) -> Path:
        return self.build.resolve() / "runtime/libbpar.a"


@dataclass(frozen=True)
class Program:
    sources: Sequence[Path]
    arguments: Sequence[str] = ()
    stdin: bytes = b""
    flags: Sequence[str] = EXACT
    preprocessor_flags: Sequence[str] = ()
    untranslated: Sequence[Path] = ()  # sources that bpar never sees
    seconds: float = 60


@dataclass(frozen=True)
class Behaviour:
    exit_status: int
    output: bytes
    written_files: dict[str, bytes]
    errors: bytes = field(compare=False)  # mpirun adds its own

    def difference_from(self, expected: "Behaviour") -> str:
        if self.exit_status == TIMED_OUT:
            return "no end within the time limit"
        if self.exit_status != expected.exit_status:
            errors = self.errors.decode(errors="replace").strip()[:400]
            return f"exit status {self.exit_status}, not {expected.exit_status}: {errors}"
        if self.output == expected.output:
            return "different written files"
        lines = zip(self.output.split(b"\n"), expected.output.split(b"\n"), strict=False)
        got, wanted = next(((a, b) for a, b in lines if a != b), (b"", b"the same length"))
        return f"printed {got[:100]!r}, not {wanted[:100]!r}"


def observe(program: Program, command: Command, environment: Mapping[str, str]) -> Behaviour:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        command = [*command, *program.arguments]
        done = run(command, environment, folder, program.stdin, program.seconds)
        files = {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}
    return Behaviour(done.returncode, done.stdout, files, done.stderr)


def warnings_of(command: Command) -> Counter[str]:
    """Runs a compiler, and counts its warnings without their places."""
    done = run([*command, *WARNINGS], {"LC_ALL": "C"}, seconds=300)
    messages = done.stderr.decode(errors="replace")
    if done.returncode:
        errors = re.findall(r".*(?:error|undefined).*", messages) or [messages]
        raise Fault(f"{command[0]} exited with {done.returncode}: {errors[0][:400]}")
    return Counter(re.findall(r"warning: (.*)", messages))


class Translation:
    """The two builds of a program, in `folder`. Methods raise Fault where they disagree."""

    def __init__(self, tools: Toolchain, program: Program, folder: Path) -> None:
        self.tools, self.program, self.folder = tools, program, folder
        self.parallel = folder / "parallel"
        self.outputs = [folder / f"{source.stem}_mpi.c" for source in program.sources]
        serial = folder / "serial"
        self.own_warnings = warnings_of(self.link("gcc", program.sources, serial))
        self.expected = observe(program, [serial], {})
        self.new_warnings: Counter[str] = Counter()

    def compile(self, compiler: str, sources: Sequence[Path]) -> Command:
        flags = [*self.program.flags, *self.program.preprocessor_flags, self.tools.headers]
        # The output is not beside the headers that its source includes.
        flags += [f"-iquote{source.parent}" for source in self.program.sources]
        return [compiler, *flags, *sources, *self.program.untranslated]

    def link(self, compiler: str, sources: Sequence[Path], executable: Path) -> Command:
        return [*self.compile(compiler, sources), "-o", executable, self.tools.library, "-lm"]

    def build(self) -> None:
        for source, output in zip(self.program.sources, self.outputs, strict=True):
            succeed([self.tools.bpar, source, "-o", output, *self.program.preprocessor_flags])
        warnings = warnings_of(self.link("mpicc", self.outputs, self.parallel))
        self.new_warnings = warnings - self.own_warnings

    def check_warnings(self, asks_clang: bool = True) -> None:
        if self.new_warnings:
            raise Fault(f"the output adds a warning in gcc: {next(iter(self.new_warnings))}")
        if not asks_clang:
            return
        before, after = (
            warnings_of([*self.compile("clang-19", sources), "-fsyntax-only"])
            for sources in (self.program.sources, self.outputs)
        )
        if after - before:
            raise Fault(f"the output adds a warning in clang: {next(iter(after - before))}")

    def check_run(self, ranks: int, **settings: str) -> list[RankStats]:
        """Returns each rank's counters, or none under `auto` or if the program ended early."""
        return self.check_command(on_ranks(ranks, self.parallel), f"{ranks} ranks", settings)

    def check_command(
        self, command: Command, label: str, settings: Mapping[str, str]
    ) -> list[RankStats]:
        stats = self.folder / "stats.json"
        stats.unlink(missing_ok=True)
        # Statistics keep a program out of its bare loops, which only `auto` takes.
        wanted = {} if settings.get("BPAR_DISTRIBUTE") == "auto" else {"BPAR_STATS": str(stats)}
        got = observe(self.program, command, {**settings, **wanted})
        if got != self.expected:
            described = "".join(f" {name}={shlex.quote(value)}" for name, value in settings.items())
            raise Fault(f"on {label}{described}: {got.difference_from(self.expected)}")
        ranks: list[RankStats] = json.loads(stats.read_text())["ranks"] if stats.exists() else []
        return ranks


def shared_work(ranks: Sequence[RankStats]) -> bool:
    return any(rank["iterations"] > 0 for rank in ranks[1:])
