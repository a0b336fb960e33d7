"""TOSA's control flow, which its TableGen files leave to C++. Load TosaOps.td before this file."""

from dfa.dialects.tablegen import amend
from dfa.interfaces import ARGUMENTS, OP, RegionBranch, Route, Yields

amend("tosa.yield", Yields("inputs"))
amend(
    "tosa.cond_if",
    RegionBranch(
        Route(OP, "then_graph", "input_list"),
        Route(OP, "else_graph", "input_list"),
        Route("then_graph", OP),
        Route("else_graph", OP),
    ),
)
amend(
    "tosa.while_loop",
    RegionBranch(
        Route(OP, "cond_graph", "input_list"),
        Route("cond_graph", "body_graph", ARGUMENTS),
        Route("cond_graph", OP, ARGUMENTS),
        Route("body_graph", "cond_graph"),
    ),
)
