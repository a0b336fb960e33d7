"""From an op's element routes to the values that its edges take elements from."""

from __future__ import annotations

from collections.abc import Collection, Mapping

from dfa.interfaces.effects import ALLOCATES, RECURSIVE, TRAPS
from dfa.interfaces.elements import ElementRoute, PassesElements, element_type
from dfa.interfaces.resolved import behavior, shape_behavior
from dfa.ir.nodes import Operation, Value
from dfa.ir.terms import Attribute, Type
from dfa.ir.types import TensorType


class ElementFlow:
    """The elements that flow along one edge of an op that `PassesElements`.

    `sources` maps each input of the edge's target to the values whose elements it takes. An input
    with no entry may hold anything. `selectors` are the values that affect which elements those
    are.
    """

    __slots__ = ("selectors", "sources")

    def __init__(self) -> None:
        self.sources: dict[Value, list[Value]] = {}
        self.selectors: list[Value] = []


class ElementRegion:
    """The element routes of one op, with an `ElementFlow` for each edge of its implied loop."""

    def __init__(self, op: Operation, terminator: Operation, routes: list[ElementRoute]) -> None:
        self.op = op
        self.terminator = terminator
        self.routes = routes
        self._shape = op.shape
        self.entering = ElementFlow()
        self.repeating = ElementFlow()
        self.leaving = ElementFlow()
        self.skipping = ElementFlow()
        self.routed: dict[Operation, set[int]] = {op: set(), terminator: set()}
        """The operands of the op and of its terminator that matter only for their elements."""
        arguments = op.regions[0].entry.arguments
        for route in routes:
            operands = [op.operands[at] for at in route.operands]
            yielded = [] if route.yielded < 0 else [terminator.operands[route.yielded]]
            for at in route.arguments:
                self.entering.sources[arguments[at]] = operands
                self.repeating.sources[arguments[at]] = yielded if route.carried else []
            if route.result >= 0:
                self.leaving.sources[op.results[route.result]] = yielded
                self.skipping.sources[op.results[route.result]] = operands if route.bypass else []
            self.routed[op].update(route.operands)
            self.routed[terminator].add(route.yielded)
        self.entering.selectors = self._unrouted(op)
        self.repeating.selectors = self.leaving.selectors = self._unrouted(terminator)
        # The sizes of an operand decide how often the region runs.
        self.routed[op] = {at for at in self.routed[op] if _is_static(op.operands[at].type)}
        self.skipping.selectors = self._unrouted(op)

    def _unrouted(self, op: Operation) -> list[Value]:
        return [value for at, value in enumerate(op.operands) if at not in self.routed[op]]

    def without(self, numbers: Collection[int]) -> Mapping[str, Attribute | None] | None:
        """Returns the attributes to change if these routes are erased, or None if needed."""
        declared = shape_behavior(self._shape).region_branch
        assert isinstance(declared, PassesElements)
        return None if declared.without is None else declared.without(self._shape, numbers)

    def values_fed(self, route: ElementRoute) -> list[Value]:
        """Returns the region arguments and the result that a route feeds."""
        arguments = self.op.regions[0].entry.arguments
        results = [] if route.result < 0 else [self.op.results[route.result]]
        return [arguments[at] for at in route.arguments] + results

    def feeders(self, route: ElementRoute) -> list[Value]:
        """Returns the operands, of the op and of its terminator, that feed a route."""
        yielded = [] if route.yielded < 0 else [self.terminator.operands[route.yielded]]
        return [self.op.operands[at] for at in route.operands] + yielded


def element_region(op: Operation) -> ElementRegion | None:
    """Returns an op's `ElementRegion`, or None.

    It has one only if it passes elements to its region unchanged, and accesses no memory itself.
    """
    known = behavior(op)
    declared, blocks = known.region_branch, op.regions[0].blocks
    if not isinstance(declared, PassesElements) or known.effects & ~(RECURSIVE | TRAPS | ALLOCATES):
        return None
    terminator = blocks[0].last if len(blocks) == 1 else None
    if terminator is None or behavior(terminator).yields is None or terminator.regions:
        return None
    routes = list(declared.element_routes(op.shape))
    for route in routes:
        ends = [
            (op.operands, route.operands),
            (blocks[0].arguments, route.arguments),
            (terminator.operands, [route.yielded] if route.yielded >= 0 else []),
            (op.results, [route.result] if route.result >= 0 else []),
        ]
        if any(at >= len(values) for values, positions in ends for at in positions):
            return None
        types = {element_type(values[at].type) for values, positions in ends for at in positions}
        if len(types) > 1:
            return None
    return ElementRegion(op, terminator, routes)


def _is_static(type: Type) -> bool:
    return not isinstance(type, TensorType) or type.count is not None
