"""What ten times the input costs, and MLIR on the shapes where it is quadratic."""

import math
import re
import tempfile
from pathlib import Path

from inputs import GROWING, MLIR_OPT, program
from jobs import all_jobs
from measure import Timing, alternate, median, row, run, table, through_api, verdict
from shapes import SHAPES, VARIANTS

MOST = 15
TIMES_MLIR = 10
AGAINST_MLIR = {
    "slots": "--mem2reg",
    "iter-args-live": "--sccp",
    "iter-args-dead": "--canonicalize",
    "functions": "--remove-dead-values",
}
LARGE_FACTS = {
    "conditions": "ladder",
    "reaching-definitions": "slots",
    "live-values": "slots",
    "slot-liveness": "slots",
}
"""Dense analyses, each with a shape on which one fact is as large as the program."""
FORMATS = ("text", "json", "dot", "html")
OUTPUT_SIZE = 3000
MOST_OUTPUT = 11
"""Ten times the names have one more digit each."""
# A ratio over less than these would be one of noise.
LEAST_SECONDS = 0.005
LEAST_MEBIBYTES = 2


def _size(setup, shape):
    return max(GROWING[shape][1] // setup.shrink, 10)


def _factors(small, large):
    """By how much the time and the memory grew, and whether that is within the target."""
    if not isinstance(small, Timing) or not isinstance(large, Timing):
        return f"**{large if isinstance(small, Timing) else small}**", False
    if large.capped:
        return f"**{large}**", False
    time = large.seconds / max(small.seconds, LEAST_SECONDS)
    memory = large.mebibytes / max(small.mebibytes, LEAST_MEBIBYTES)
    met = max(time, memory) <= MOST
    text = f"{time:.0f} / {memory:.0f}"
    return f"{text if met else f'**{text}**'} ({large.seconds:.2f} s)", met


def _grow(setup, shapes):
    names = all_jobs(setup)
    shapes = [shape for shape in shapes if shape in setup.inputs] or [*shapes]
    columns = []
    for shape in shapes:
        paths = [program(shape, _size(setup, shape) // part) for part in (10, 1)]
        small, large = through_api(setup.compiled, paths, names, setup.runs or 1, setup.timeout)
        columns.append({job: _factors(small[job], large[job]) for job in names})
    for at in range(0, len(shapes), 8):
        heads = [f"{shape}, {_size(setup, shape):,}" for shape in shapes[at : at + 8]]
        table("Growth for ten times the input", "Job", *heads, f"At most {MOST}")
        for job in names:
            cells, met = zip(*(column[job] for column in columns[at : at + 8]), strict=True)
            row(f"`{job}`", *cells, verdict(all(met)))
    print(
        "\nA cell has the factors of time / memory, and the CPU time at the larger size, in the "
        f"compiled API. The smaller size counts as at least {LEAST_SECONDS} s and "
        f"{LEAST_MEBIBYTES} MiB."
    )


def _printed_bytes(setup, path, analysis, format):
    with tempfile.TemporaryDirectory() as folder:
        facts = Path(folder) / "facts"
        words = ["analyze", path, "--analysis", analysis, "--format", format, "-o", facts]
        run([setup.compiled / "dfa", *words], setup.timeout)
        return facts.stat().st_size if facts.exists() else math.nan


def output(setup):
    """what dense analyses print in each format, at two sizes"""
    table("Growth of the output", "Analysis", "Shape", *FORMATS, f"At most {MOST_OUTPUT}")
    for analysis, shape in LARGE_FACTS.items():
        if re.search(setup.only, analysis) and shape in (setup.inputs or [shape]):
            size = max(OUTPUT_SIZE // setup.shrink, 10)
            paths = [program(shape, size // part) for part in (10, 1)]
            sizes = [[_printed_bytes(setup, p, analysis, each) for p in paths] for each in FORMATS]
            cells = [f"{large / small:.1f} ({large / 1e6:.1f} MB)" for small, large in sizes]
            met = all(large <= MOST_OUTPUT * small for small, large in sizes)
            row(f"`{analysis}`", f"{shape}, {size:,}", *cells, verdict(met))


def growth(setup):
    """every job on each shape, at two sizes"""
    _grow(setup, [*SHAPES, "duktapes"])


def variants(setup):
    """the same on other spellings of the shapes, and on more shapes"""
    _grow(setup, VARIANTS)


def quadratic(setup):
    """the shapes on which MLIR is quadratic, beside it"""
    heads = "Compiled", "mlir-opt", "Times as fast", f"At least {TIMES_MLIR}"
    table("Where MLIR is quadratic", "Shape", "Pass", *heads)
    for shape, flag in AGAINST_MLIR.items():
        words = [program(shape, _size(setup, shape)), flag]
        command = [setup.compiled / "dfa", "opt", *words]
        ours = median(alternate([command], setup.runs or 3, setup.timeout)[0])
        # Once it is clearly past the target there is no more to learn.
        theirs = run([MLIR_OPT, *words], min(1.1 * TIMES_MLIR * ours.seconds, setup.timeout))
        gain = theirs.seconds / ours.seconds
        cells = ours, theirs, f"{'over ' * theirs.capped}{gain:.1f}", verdict(gain >= TIMES_MLIR)
        row(f"{shape}, {_size(setup, shape):,}", f"`{flag}`", *cells)
