"""Compares random programs with their translations. A seed fixes a program and its runs.

compare.py --first 0 --count 100     our own programs
compare.py --csmith --count 100      Csmith's, which have few nests and must pass through
compare.py --defined --count 100     checks the generator itself, under ASan and UBSan
compare.py --first 17 --show         prints a program
compare.py --first 17 --reduce 120   prints it as small as 120 seconds of trials make it
"""

import argparse
import os
import re
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

from generator.arrays import Array
from generator.choices import Choices, Recipe
from generator.program import Sources, write_program
from reduce import reduced
from support.commands import ROOT, TIMED_OUT, Fault, run, succeed
from support.tap import outcome, report
from support.translation import Program, Toolchain, Translation, shared_work

# A compiler that folds these calls may round them better than libm does.
EXACT = ("-ffp-contract=off", "-fno-builtin-sin", "-fno-builtin-exp")
SANITIZE = ("-fsanitize=address,undefined,float-cast-overflow", "-fno-sanitize-recover=all")

Settings = tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class Run:
    ranks: int
    settings: Settings


@dataclass(frozen=True)
class Case:
    sources: Sources
    flags: tuple[str, ...]
    translates_main: bool
    translates_library: bool
    runs: tuple[Run, ...]
    asks_clang: bool = True  # about warnings

    def __str__(self) -> str:
        def heading(name: str, is_translated: bool) -> str:
            remark = "" if is_translated else ", not translated"
            return f"// {name}{remark}: {' '.join(self.flags)}\n"

        text = heading("main.c", self.translates_main) + self.sources.main
        if self.sources.library:
            text += "\n" + heading("library.c", self.translates_library) + self.sources.library
        return text


def random_placement(choices: Choices, array: Array) -> str:
    dims = range(choices.between(1, len(array.shape)))
    blocks = ",".join(str(choices.pick(7, 1, 2, 5, 16, 40)) for _ in dims)
    steps = ",".join(str(choices.pick(1, 1, 0, 2, -1, 3)) for _ in dims)
    return f"{array.name} d={blocks} s={steps} s0={choices.between(0, 4)}"


def random_settings(choices: Choices, arrays: Sequence[Array]) -> Settings:
    settings = [("BPAR_DISTRIBUTE", "always")]
    # A small cache makes small programs take the paths that tile.
    if choices.chance(50):
        settings.append(("BPAR_CACHE", choices.pick("4096", "512", "32768")))
    if choices.chance(35):
        placed = [random_placement(choices, array) for array in arrays if choices.chance(60)]
        settings.append(("BPAR_PLACE", ";".join(placed)))
    return tuple(settings)


def random_runs(seed: int, arrays: Sequence[Array]) -> tuple[Run, ...]:
    choices = Choices(Recipe(seed), (0,))
    few, many, lone = (random_settings(choices.fork(), arrays) for _ in range(3))
    return (
        Run(choices.pick(2, 3), few),
        Run(choices.pick(4, 5, 6, 8), many),
        choices.pick(Run(1, lone), Run(2, (("BPAR_DISTRIBUTE", "auto"),))),
    )


def generate(recipe: Recipe, quick: bool) -> Case:
    choices = Choices(recipe)
    level = choices.weighted((50 if quick else 3, "-O0"), (2, "-O2"), (1, "-O3 -march=native"))
    unseen = choices.weighted((4, ""), (1, "library"), (1, "main"))
    sources = write_program(choices)
    if re.search(r"complex|\bim\b", sources.main + sources.library):
        # gcc 12 fuses complex products in the original too, whatever -ffp-contract says.
        level = level.removesuffix(" -march=native")
    if "0 < j; j--" in sources.main + sources.library:
        # At -O3, gcc 12 may jam the original's falling loops against their dependences.
        level = level.replace("-O3", "-O2")
    translates_main = unseen != "main" or not sources.library
    runs = random_runs(recipe.seed, sources.arrays)
    # Thin layers make small matrix products take the path of deep ones.
    layers = ("-DBPAR_LAYER_DEPTH=7",) if recipe.seed % 2 else ()
    flags = (*level.split(), *EXACT, *layers)
    case = Case(sources, flags, translates_main, unseen != "library", runs)
    return replace(case, runs=(runs[recipe.seed % 3 // 2],), asks_clang=False) if quick else case


def write_out(case: Case, folder: Path) -> Program:
    seen: list[Path] = []
    unseen: list[Path] = []
    for name, text, is_translated in (
        ("main.c", case.sources.main, case.translates_main),
        ("library.c", case.sources.library, case.translates_library),
    ):
        if text:
            (folder / name).write_text(text)
            (seen if is_translated else unseen).append(folder / name)
    return Program(seen, flags=case.flags, untranslated=unseen, seconds=30)


def compare(tools: Toolchain, case: Case, folder: Path) -> str:
    translation = Translation(tools, write_out(case, folder), folder)
    translation.build()
    stats = [translation.check_run(each.ranks, **dict(each.settings)) for each in case.runs]
    translation.check_warnings(case.asks_clang)
    return "" if any(map(shared_work, stats)) else "nothing was distributed"


def check_defined(case: Case, folder: Path) -> str:
    program = write_out(case, folder)
    sources = [*program.sources, *program.untranslated]
    succeed(["gcc", "-w", *SANITIZE, *sources, "-o", folder / "checked", "-lm"])
    succeed([folder / "checked"], {"ASAN_OPTIONS": "detect_leaks=1"})
    return ""


def compare_csmith(tools: Toolchain, seed: int, folder: Path) -> str:
    source = folder / "main.c"
    source.write_bytes(run(["csmith", "--seed", str(seed)], folder=folder).stdout)
    headers = ["-I/usr/include/csmith"]
    program = Program([source], flags=("-O1", "-w"), preprocessor_flags=headers, seconds=2)
    translation = Translation(tools, program, folder)
    translation.build()
    if translation.expected.exit_status == TIMED_OUT:
        return "translated and built, but not run: the original takes over 2 s"
    translation.program = replace(program, seconds=120)
    translation.check_run(2, BPAR_DISTRIBUTE="always")
    return ""


def kind_of(fault: str) -> str:
    """What must stay the same while a program is reduced."""
    without_details = re.sub(r"printed .*|/\S+|\[\S+\]|'[^']*'|\d+", "", fault.partition("\n")[0])
    return without_details[:100]


def reduce_seed(tools: Toolchain, make: Callable[[Recipe], Case], seed: int, seconds: float) -> str:
    @cache
    def fault_of(case: Case) -> str:
        passed, note = outcome(partial(compare, tools, case))
        return "" if passed else note

    whole = make(Recipe(seed))
    fault = fault_of(whole)
    if not fault:
        raise Fault(f"seed {seed} does not fail")
    runs = tuple(each for each in whole.runs if fault.startswith(f"on {each.ranks} ranks"))

    def case_of(recipe: Recipe) -> Case:
        return replace(make(recipe), runs=runs)

    best = reduced(seed, lambda each: kind_of(fault_of(case_of(each))) == kind_of(fault), seconds)
    return f"// seed {seed}: {fault_of(case_of(best)).splitlines()[0]}\n{case_of(best)}"


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="the build folder")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=1, help="how many seeds")
    parser.add_argument("--jobs", type=int, help="programs at a time; by default, one to a core")
    parser.add_argument("--quick", action="store_true", help="one run a program, mostly at -O0")
    parser.add_argument("--sanitize", action="store_true", help="build under ASan and UBSan")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--csmith", action="store_true")
    mode.add_argument("--defined", action="store_true")
    mode.add_argument("--show", action="store_true")
    mode.add_argument("--reduce", type=float, metavar="SECONDS")
    return parser.parse_args()


def case_for(options: argparse.Namespace, recipe: Recipe) -> Case:
    case = generate(recipe, options.quick)
    return replace(case, flags=(*case.flags, "-g", "-w", *SANITIZE)) if options.sanitize else case


def check_of(options: argparse.Namespace, seed: int) -> Callable[[Path], str]:
    tools = Toolchain(options.build)
    if options.csmith:
        return partial(compare_csmith, tools, seed)
    check = check_defined if options.defined else partial(compare, tools)
    return lambda folder: check(case_for(options, Recipe(seed)), folder)


def main() -> int:
    options = parse_options()
    os.environ["ASAN_OPTIONS"] = "detect_leaks=0"  # MPI leaks, and so may a program that exits
    if options.show:
        print(case_for(options, Recipe(options.first)), end="")
    elif options.reduce:
        tools, make = Toolchain(options.build), partial(case_for, options)
        print(reduce_seed(tools, make, options.first, options.reduce), end="")
    else:
        seeds = range(options.first, options.first + options.count)
        return report({f"seed {seed}": check_of(options, seed) for seed in seeds}, options.jobs)
    return 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except Fault as failure:
        sys.exit(str(failure))
