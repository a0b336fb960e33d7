"""A quick test that spares most values a run of `Liveness`: a nearby op needs them."""

from __future__ import annotations

from typing import Final

from dfa.graph import FlowGraph
from dfa.interfaces import behavior
from dfa.ir import Value

_NEARBY: Final = 64
"""How many uses, edges and results the search may visit."""


def is_evidently_live(start: Value, graph: FlowGraph) -> bool:
    """Returns True if a nearby use shows that `Liveness` would call a value live.

    False means only that `Liveness` has to be asked.
    """
    pending, steps = [start], 0
    for value in pending:
        use = value.first_use
        while use is not None:
            op, known = use.op, behavior(use.op)
            steps += max(1, len(op.successors), len(op.results))
            if steps > _NEARBY or op.regions or known.yields is not None:
                return False
            if op.successors:
                edges = graph.node_of(op).outgoing
                fed = [e.input_for(use.index) for e in edges if e.forwards(use.index)]
            else:
                fed = op.results if known.disposable else []
            if not fed and not known.disposable:
                return True
            pending += [each for each in fed if each not in pending]
            use = use.next
    return False
