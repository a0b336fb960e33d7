"""Each feature through the command and the library, on a small and a large input, beside MLIR."""

import re
import tempfile
from itertools import count

from attrs import frozen
from inputs import MLIR_OPT, SIZED, program
from measure import HERE, CannotMeasure, median, ratio, row, run, table
from tensors import reader

EXAMPLES = HERE.parent / "examples"
INCLUDE = "/usr/lib/llvm-22/include"
TOSA = f"{INCLUDE}/mlir/Dialect/Tosa/IR/TosaOps.td"
READ = "dfa.read(sys.argv[1])"
RUNNER = (
    f'{MLIR_OPT} "$0" --one-shot-bufferize --convert-linalg-to-loops --convert-scf-to-cf '
    "--convert-to-llvm --reconcile-unrealized-casts | mlir-runner-22 -O3"
)
LOOP_PASSES = [
    "affine-loop-unroll",
    "affine-loop-unroll-jam",
    "affine-loop-tile",
    "affine-loop-fusion",
    "affine-scalrep",
    "affine-parallelize",
    "affine-loop-invariant-code-motion",
]
PEER_SECONDS = 3
"""MLIR is stopped this long after three times our time. Its inliner can run for minutes."""
SMALL = {"stb-ssa": "perlin-ssa"}
"""The small counterparts of real programs. A generated input is small at size 1."""


@frozen
class Feature:
    """The input's path comes last on each command line, and is the `script`'s first argument."""

    title: str
    input: str
    words: list
    script: str
    peer: list | None = None
    is_cold: bool = False
    """Each run starts with an empty cache."""


def _reading(setup, title, name):
    return Feature(f"Read and print {title}", name, ["opt"], f"print({READ})", reader(setup, name))


def _importing(title, is_cold):
    script = "from dfa.dialects.tablegen import load_tablegen; "
    script += f"load_tablegen({TOSA!r}, includes=[{INCLUDE!r}]); print({READ})"
    words = ["opt", "--load", TOSA, "-I", INCLUDE]
    return Feature(f"TOSA from TableGen, {title}", "tosa", words, script, [MLIR_OPT], is_cold)


def _transforming(name, step, peer):
    flag, _, options = step.removesuffix("}").partition("{")
    words = ["opt", f"--{flag}={options}".removesuffix("=")]
    script = f"print(dfa.optimize({READ}, {step!r}))"
    peer = peer and [MLIR_OPT, f"--pass-pipeline=builtin.module({peer})"]
    return Feature(f"`--{flag}`", name, words, script, peer)


def _analysing(title, analysis, contexts=0, peer=None):
    words = ["analyze", "--analysis", analysis, *["--contexts", str(contexts)] * bool(contexts)]
    script = "from dfa.solver import find_analysis; "
    script += f"find_analysis({analysis!r})().run({READ}, contexts={contexts})"
    return Feature(title, "stb-ssa", words, script, peer)


def _features(setup):
    running = f"from dfa.interpreter import run; print(run({READ}, 'main').results)"
    return [
        _reading(setup, "StableHLO", "stablehlo"),
        _reading(setup, "`linalg.generic`", "generic"),
        _reading(setup, "vector", "vector"),
        _reading(setup, "gpu", "gpu"),
        Feature("Read and print tt", "tt", ["opt"], f"print({READ})"),
        _reading(setup, "an escaped string", "escaped-string"),
        _importing("first run", True),
        _importing("cached", False),
        Feature("`dfa run` on tensors", "network", ["run"], running, ["sh", "-c", RUNNER]),
        *[_transforming("kernels", step, f"func.func({step})") for step in LOOP_PASSES],
        # MLIR 22's vectoriser crashes on these kernels.
        _transforming("kernels", "affine-super-vectorize{virtual-vector-size=4}", None),
        _transforming("kernels", "optimize-loops", None),
        _transforming("stb-ssa", "inline", "inline{default-pipeline=}"),
        _analysing("Ranges", "ranges", peer=[MLIR_OPT, "--int-range-optimizations"]),
        _analysing("Ranges with 8 contexts", "ranges", 8),
        _analysing("Taint, in plain Python", f"{EXAMPLES}/taint.py:Taint"),
        _analysing(
            "Next access, in plain Python",
            f"{EXAMPLES}/next_access.py:NextAccess",
            peer=[MLIR_OPT, "--test-next-access"],
        ),
        Feature("`dfa lint`", "stb-ssa", ["lint"], f"print(len(dfa.lint({READ})))"),
    ]


def _inputs(setup, name):
    """The large one and the small one. Shrinking cannot make a real program smaller."""
    if name in SMALL:
        return program(name if setup.shrink == 1 else SMALL[name]), program(SMALL[name])
    return program(name, max(SIZED[name][1] // setup.shrink, 1)), program(name, 1)


def _times(setup, feature, path, caches):
    """The timings of the command, of the script, and of the peer if there is one."""
    script = [setup.compiled / "python", "-P", "-c", f"import sys, dfa; {feature.script}"]
    commands = [[setup.compiled / "dfa", *feature.words], script, *filter(None, [feature.peer])]
    columns = [[] for _ in commands]
    for _ in range(setup.runs or 3):
        limit = setup.timeout
        for command, column in zip(commands, columns, strict=True):
            if command is feature.peer:
                limit = min(limit, PEER_SECONDS + 3 * columns[0][-1].seconds)
            line = ["env", f"XDG_CACHE_HOME={caches(feature.is_cold)}", *command, path]
            column.append(run(line, limit, watch=False, findings="lint" in command))
    return columns


def _seconds(columns):
    texts = [f"{'over ' * each.capped}{each.seconds:.2f}" for each in map(median, columns)]
    return [*texts, "-"][:3]


def features(setup):
    """each feature through the command and the library, beside MLIR (two minutes a round)"""
    heads = "Work", "Large input", "Command", "Library", "MLIR", "Ratio"
    table("Each feature, in seconds", *heads, "Small input: command, library, MLIR")
    failures = []
    with tempfile.TemporaryDirectory() as folder:
        numbers = count()

        def caches(is_cold):
            return f"{folder}/{next(numbers) if is_cold else 'kept'}"

        for feature in [each for each in _features(setup) if re.search(setup.only, each.title)]:
            try:
                paths = _inputs(setup, feature.input)
                if "--load" in feature.words and not feature.is_cold:
                    _times(setup, feature, paths[1], caches)
                large, small = [_times(setup, feature, path, caches) for path in paths]
            except CannotMeasure as error:
                failures.append(f"{feature.title}: {error}")
                continue
            share = "-"
            if feature.peer:
                share = f"{'under ' * median(large[2]).capped}{ratio(large[0], large[2]):.2f}"
            size = f"{paths[0].stem}, {paths[0].stat().st_size / 1e6:.2g} MB"
            row(feature.title, size, *_seconds(large), share, ", ".join(_seconds(small)))
    if failures:
        raise CannotMeasure("; ".join(failures))
