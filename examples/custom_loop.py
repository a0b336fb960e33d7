"""A loop op of one's own. Its four routes are all that analyses and passes need to know."""

from dfa.interfaces import OP, AtLeast, Counts, NoTrips, RegionBranch, Route, Yields
from dfa.interpreter import rule
from dfa.ir import ANY, INDEX, TERMINATOR, Dialect, signed

my = Dialect.get("my")
my.op("next", Yields("values"), operands="values*", traits=TERMINATOR)
my.op(
    "loop",
    RegionBranch(
        Route(OP, "body", "inits", when=AtLeast(1)),
        Route(OP, OP, "inits", when=NoTrips()),
        Route("body", "body"),
        Route("body", OP),
    ),
    Counts.between("start", "end", "step"),
    operands={"start": INDEX, "end": INDEX, "step": INDEX, "inits*": ANY},
    results="results*",
    regions="body",
)


@rule("my.loop")  # What it means, for `dfa run` and the soundness checks.
def loop(frame, op, start, end, step, *values):
    for counter in range(signed(start, 64), signed(end, 64), step):
        values = frame.run(op.regions[0], [counter % 2**64, *values])
    return list(values)
