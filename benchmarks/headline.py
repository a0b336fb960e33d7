"""Four kinds of work on three real programs, beside mlir-opt, as whole processes."""

from inputs import MLIR_OPT, program
from measure import alternate, median, ratio, row, table, verdict
from targets import FLAGS, PASSES, WORK

PROGRAMS = ("duktape", "stb", "c++")
BEST_OF_MLIR = (
    "--pass-pipeline=builtin.module(llvm.func(sroa,mem2reg,canonicalize,cse),sccp,"
    "llvm.func(canonicalize,cse),symbol-dce)"
)
SCRIPT = "import sys, dfa; print(dfa.optimize(dfa.read(sys.argv[1]), *sys.argv[2:]))"


def _work(build, path):
    """Each title, our command, MLIR's flags, and the most that our time may be of MLIR's."""
    opt, per_function = [build / "dfa", "opt", path], WORK["per function"][0]
    return [
        ("pipeline", [*opt, *FLAGS], FLAGS, 0.5),
        ("per function", [*opt, *per_function], per_function, 0.75),
        ("script", [build / "python", "-P", "-c", SCRIPT, path, *PASSES], FLAGS, 0.85),
        ("`-O`", [*opt, "-O"], [BEST_OF_MLIR], 1),
    ]


def headline(setup):
    """the pipeline, per function, from a script, and -O, on three programs (two minutes)"""
    table("Headline", "Input", "Work", "Compiled", "mlir-opt", "Ratio", "Target", "Met")
    for name in setup.inputs or PROGRAMS:
        path = program(name)
        for work, command, flags, most in _work(setup.compiled, path):
            commands = [command, [MLIR_OPT, path, *flags]]
            ours, theirs = alternate(commands, setup.runs or 3, setup.timeout)
            share = ratio(ours, theirs)
            met = verdict(share <= most and not median(ours).capped)
            row(name, work, median(ours), median(theirs), f"{share:.2f}", f"{most:.2f}", met)
