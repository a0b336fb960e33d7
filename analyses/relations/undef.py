"""Where the prover's one number for each value may not be all that the value can be.

Each use of an undef picks its own bits. The prover speaks of the runs in which those picks agree.
"""

from __future__ import annotations

from typing import Final

from dfa.graph import FlowGraph
from dfa.interfaces import (
    UNDEF,
    behavior,
    constant_of,
    constant_shape,
    is_well_defined,
)
from dfa.ir import I1, Dialect, Operation, Value

_MOST_SOURCES: Final = 64


def may_reread_undef(value: Value, graph: FlowGraph) -> bool:
    """Whether a value may be computed from two uses of one undef.

    That takes an op with two such operands, and then a source that is met twice or a loop.
    """
    if not graph.derived(_meets_undef):
        return False
    pending, seen = [value], {value}
    joins = repeats = False
    for each in pending:
        op, node = each.op, graph.node_fed(each)
        given: list[Value | None] = []
        if node is not None:
            given += [edge.value_for(each) for edge in node.incoming]
        elif op is not None and behavior(op).primitive is not None:
            given += op.operands
        sources = [one for one in given if one is not None and not is_well_defined(one)]
        joins = joins or (node is None and len(sources) > 1)
        for source in sources:
            if source in seen:
                repeats = True
            else:
                seen.add(source)
                pending.append(source)
        if (joins and repeats) or len(pending) > _MOST_SOURCES:
            return True
    return False


def _meets_undef(graph: FlowGraph) -> bool:
    ops = [graph.scope] + [op for node in graph.nodes for op in node.ops]
    return any(_has_undef(each) for each in {op.shape.definition.dialect for op in ops})


def _has_undef(dialect: Dialect) -> bool:
    shape = constant_shape(dialect, UNDEF, I1)
    return shape is not None and constant_of(Operation(shape, []).result) is UNDEF
