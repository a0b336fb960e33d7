"""Quick tests that rule out most comparisons before the prover is run on them."""

from __future__ import annotations

from dfa.analyses.relations.knowledge import Theory
from dfa.analyses.relations.symbols import Choice, roots_of
from dfa.graph import Node
from dfa.ir import Operation, Value


def is_own_test(theory: Theory, op: Operation, sides: list[Value], head: Node | None) -> bool:
    """Whether an op ends the loop at `head`, by a counter that nothing else tests.

    The invariants of that loop would be drawn from this test, and are not worth finding for it.
    """
    graph = theory.paths.graph
    node = graph.node_of(op)
    if head is None or node.last is None or node.last.regions or len(op.results) != 1:
        return False
    places = [edge.target.index for edge in node.outgoing]
    leaves = any(not head.index <= each <= graph.ends[head.index] for each in places)
    at_an_end = node is head or head.index in places
    if not leaves or not at_an_end or node.last.operands[:1] != op.results:
        return False
    roots = roots_of([theory.paths.read(each) for each in sides])
    inputs = [root for root in roots if theory.head_of(root) is head]
    return len(inputs) == 1 and theory.guards.testers(inputs[0]) <= 1


def _is_unrelated(theory: Theory, value: Value) -> bool:
    """Whether it is an opaque value, or a cast of one, that nothing else uses."""
    op = value.op
    if op is not None and len(op.operands) == 1 and theory.paths.primitive(value) is not None:
        value = op.operands[0] if value.has_one_use else value
    roots = roots_of([theory.paths.read(value)]) if value.has_one_use else []
    return len(roots) == 1 and roots[0].value is value and roots[0].define is None


def adds_to_ranges(theory: Theory, op: Operation, head: Node | None) -> bool:
    paths, sides = theory.paths, op.operands
    if not paths.width(sides[0]):
        return False
    left, right = paths.read(sides[0]), paths.read(sides[1])
    roots = roots_of([left, right])
    if (left.terms and right.terms) or len(roots) != 1:
        # What is known of the other side may still put it outside a narrow range.
        half = 1 << paths.width(sides[0]) - 1
        wide = [each for each in sides if paths.limits(each) == (-half, half - 1)]
        return not any(_is_unrelated(theory, each) for each in wide)
    if _is_unrelated(theory, sides[0] if left.terms else sides[1]):
        return False
    [root] = roots
    guards = theory.guards.about(root, paths.graph.node_of(op))
    if is_own_test(theory, op, sides, head):
        return any(len(each.roots) > 1 or isinstance(each.part, Choice) for each in guards)
    is_input = root.value is not None and paths.graph.node_fed(root.value) is not None
    return bool(guards or root.near) or (is_input and root.define is not None)
