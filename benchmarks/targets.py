"""The headline work on real programs, beside mlir-opt and xDSL, as whole processes."""

from inputs import MLIR_OPT, available, program
from measure import CannotMeasure, alternate, median, ratio, row, run, table, verdict

PASSES = ["mem2reg", "sccp", "canonicalize", "cse"]
FLAGS = [f"--{name}" for name in PASSES]
# Flags, the most that our time may be of MLIR's, and whether memory is held to MLIR's too.
WORK = {
    "pipeline": (FLAGS, 0.5, True),
    "per function": ([f"--pass-pipeline=builtin.module(llvm.func({','.join(PASSES)}))"], 1, False),
    "`--mem2reg`": (["--mem2reg"], 1.5, False),
    "read, verify, print": ([], 0.75, False),
}
MOST_FOR_PLAIN = 3
MOST_FOR_SMALL = 2.5
MOST_FOR_UNSEEN = 1.25
TIMES_XDSL = 50
XDSL = """
import sys
from xdsl.context import Context
from xdsl.dialects.builtin import Builtin
from xdsl.parser import Parser
from xdsl.printer import Printer

context = Context(allow_unregistered=True)
context.load_dialect(Builtin)
module = Parser(context, open(sys.argv[1]).read()).parse_module()
module.verify()
Printer(print_generic_format=True).print_op(module)
"""


def _measure(setup, name, work, flags, most=None, memory=False, runs=3):
    """Prints a row, and returns our share of MLIR's time."""
    words = [program(name), *flags]
    commands = [[build / "dfa", "opt", *words] for build in setup.builds]
    try:
        ours, plain, theirs = alternate(
            [*commands, [MLIR_OPT, *words]], setup.runs or runs, setup.timeout
        )
        share = ratio(ours, theirs)
        beside = [median(theirs), f"{share:.2f}", "-", "-"]
    except CannotMeasure:
        if most is not None:
            raise
        # MLIR 22 crashes on some of the rows without a target. If it was dfa, this raises again.
        ours, plain = alternate(commands, setup.runs or runs, setup.timeout)
        share, beside = None, ["fails", "-", "-", "-"]
    if most is not None:
        fits = not memory or median(ours).mebibytes <= median(theirs).mebibytes
        target = f"at most {most:.2f}" + (", no more memory" if memory else "")
        beside[2:] = target, verdict(share <= most and fits and not median(ours).capped)
    slowdown, same = ratio(plain, ours), len({timing.digest for timing in ours + plain}) == 1
    builds = median(plain), f"{slowdown:.2f}", verdict(slowdown <= MOST_FOR_PLAIN), verdict(same)
    row(name, work, median(ours), *beside, *builds)
    return share


def targets(setup):
    """the headline work beside mlir-opt, in both builds"""
    heads = "Input", "Work", "Compiled", "mlir-opt", "Ratio", "Target", "Met", "Plain"
    table("Beside MLIR", *heads, "Plain / compiled", f"At most {MOST_FOR_PLAIN}", "Same output")
    _measure(setup, "small", "`--mem2reg`", ["--mem2reg"], MOST_FOR_SMALL, runs=11)
    shares = {work: _measure(setup, "duktape", work, *WORK[work]) for work in WORK}
    for name in available("duktape-generic", "duktape-g", "polybench"):
        _measure(setup, name, "read, verify, print", [], runs=1)
        _measure(setup, name, "pipeline", FLAGS, runs=1)
    for work, (flags, _, _) in WORK.items():
        _measure(setup, "stb", work, flags, shares[work] * MOST_FOR_UNSEEN)


def xdsl(setup):
    """reading and printing the generic form beside xDSL, which runs once"""
    table("Beside xDSL", "Work", "Compiled", "xDSL", "Times as fast", "Target", "Met")
    path = program("duktape-generic")
    command = [setup.compiled / "dfa", "opt", path, "--mlir-print-op-generic"]
    ours = median(alternate([command], setup.runs or 3, setup.timeout)[0])
    if ours.capped:
        raise CannotMeasure(f"dfa took {ours}")
    theirs = run([setup.plain / "python", "-c", XDSL, path], 2 * TIMES_XDSL * ours.seconds)
    gain = theirs.seconds / ours.seconds
    shown = f"{'over ' * theirs.capped}{gain:.0f}"
    work = "duktape-generic: read, verify, print"
    row(work, ours, theirs, shown, f"at least {TIMES_XDSL}", verdict(gain >= TIMES_XDSL))
