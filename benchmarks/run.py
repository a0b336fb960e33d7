"""Measures a compiled and a plain build beside their peers, and prints Markdown tables.

The exit status is 1 if something could not be measured. A missed target only shows in its table.
"""

import argparse
import os
import statistics
import sys
import time
from pathlib import Path

from features import features
from growth import growth, output, quadratic, variants
from headline import headline
from inputs import GROWING, PROGRAMS, program
from interpreter import interpreter
from jobs import jobs
from loops import loops
from measure import CannotMeasure, Setup, alternate, median, row, script_lines, table, verdict
from models import MODELS
from targets import targets, xdsl
from tensors import tensors

EXAMPLES = 200
CHECKS_A_SECOND = 50
TAINT_OPS = 100_000
TAINT_GAIN = 5


def check(setup):
    """the programs that dfa check gets through in a second"""
    examples = max(EXAMPLES // setup.shrink, 1)
    table("Programs checked a second", "Check", "Compiled", "Plain", f"At least {CHECKS_A_SECOND}")
    for subject in ("--pass mem2reg", "--pass optimize", "--analysis ranges"):
        words = ["check", *subject.split(), "--examples", str(examples), "--seed", "1"]
        words += ["--jobs", "0", "--time", "86400"]
        commands = [[build / "dfa", *words] for build in setup.builds]
        timings = [median(each) for each in alternate(commands, setup.runs or 1, setup.timeout)]
        rates = [f"{'under ' * each.capped}{examples / each.seconds:.0f}" for each in timings]
        row(f"`{subject}`", *rates, verdict(examples / timings[0].seconds >= CHECKS_A_SECOND))


def taint(setup):
    """the taint example beside the same analysis in xDSL"""
    ops = max(TAINT_OPS // setup.shrink, 10)
    path = program("chain", ops)
    solvers = (setup.plain, "xdsl"), (setup.plain, "dfa"), (setup.compiled, "dfa")
    rounds = [
        [script_lines(build, "taint.py", solver, path)[0] for build, solver in solvers]
        for _ in range(setup.runs or 1)
    ]
    if len({count for each in rounds for _, count in each}) > 1:
        raise CannotMeasure(f"the analyses disagree on how many values are tainted: {rounds}")
    theirs, *ours = [statistics.median(s for s, _ in each) for each in zip(*rounds, strict=True)]
    table(
        f"Taint on {ops:,} ops", "Build", "dfa", "xDSL", "Times as fast", f"At least {TAINT_GAIN}"
    )
    for build, seconds in zip(("plain", "compiled"), ours, strict=True):
        gain = theirs / seconds
        row(
            build, f"{seconds:.3g} s", f"{theirs:.3g} s", f"{gain:.1f}", verdict(gain >= TAINT_GAIN)
        )


DEFAULT = [
    headline,
    targets,
    tensors,
    features,
    xdsl,
    jobs,
    interpreter,
    check,
    taint,
    loops,
    quadratic,
    growth,
    output,
]
SECTIONS = {section.__name__: section for section in [*DEFAULT, variants]}


def positive(text):
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def read_arguments():
    listing = "".join(f"\n  {name:12} {section.__doc__}" for name, section in SECTIONS.items())
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog=f"sections (the default is all but the last):{listing}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("sections", nargs="*", metavar="SECTION")
    add("--compiled", required=True, type=Path, metavar="VENV")
    add("--plain", required=True, type=Path, metavar="VENV", help="it needs xdsl too")
    add("--runs", type=positive, help="rounds of each measurement; the default is 1 to 11, by cost")
    add("--timeout", type=positive, default=60, metavar="SECONDS", help="when a run is stopped")
    add("--only", default="", metavar="REGEX", help="the jobs, features or kernels to measure")
    add("--input", action="append", default=[], help="an input of the sections")
    add("--shrink", type=positive, default=1, metavar="N", help="divide generated sizes by N")
    given = parser.parse_intermixed_args()
    for names, known in (
        (given.sections, [*SECTIONS]),
        (given.input, [*PROGRAMS, *GROWING, *MODELS]),
    ):
        for name in names:
            if name not in known:
                parser.error(f"there is no '{name}'; choose from {', '.join(known)}")
    builds = [venv.absolute() / "bin" for venv in (given.compiled, given.plain)]
    for build in builds:
        if not (build / "dfa").exists():
            parser.error(f"dfa is not installed in {build.parent}")
    setup = Setup(*builds, given.runs, given.timeout, given.only, given.shrink, tuple(given.input))
    return [SECTIONS[name] for name in given.sections] or DEFAULT, setup


def main():
    sections, setup = read_arguments()
    print(f"# Benchmarks\n\n{os.cpu_count()} cores, at a load of {os.getloadavg()[0]:.1f}.")
    status = 0
    for section in sections:
        start = time.perf_counter()
        try:
            section(setup)
        except CannotMeasure as error:
            print(f"\n**The section {section.__name__} stopped:** {error}")
            status = 1
        print(f"({section.__name__} took {time.perf_counter() - start:.0f} s)", file=sys.stderr)
    return status


if __name__ == "__main__":
    sys.exit(main())
