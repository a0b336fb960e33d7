"""How control and values move between blocks and through regions.

On every edge, a segment of the operands is paired with the *last* inputs of the target: its block
arguments, or the op's results. Inputs before those are fed by nothing and may hold any value, as
an induction variable does. Operands that are paired with nothing steer the edge.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Final

from dfa.errors import UsageError
from dfa.interfaces.conditions import Guard
from dfa.ir.builder import Builder
from dfa.ir.definition import OpDefinition, expect_group
from dfa.ir.nodes import Block, Operation, Value

Destination = tuple[Block, list[Value]]
SwitchBuilder = Callable[[Builder, Value, Destination, dict[int, Destination]], Operation]


class Goes:
    """Describes one successor of a `Branch`, or one variadic group of successors.

    `operands` names the operand group that is passed to it. `when` is a guard, such as
    `If("cond")`, that holds when the edge is taken.
    """

    def __init__(self, operands: str, when: Guard | None = None) -> None:
        self.operands = operands
        self.when = when


class Branch:
    """Declares a terminator with successors. Give one `Goes` for each successor group, in order.

    `jump` names the dialect's unconditional branch. `keep` names attributes, such as loop metadata,
    that must move to a jump that replaces this op, and that prevent the op from being merged away.

    A branch has no side effects, unless the op also declares `Call`. If it is `pinned`, passes must
    not change, merge or bypass its successors.

    `switch(builder, value, default, cases)` builds the dialect's multiway branch, if it has one.
    `default` is a block with its operands, and `cases` maps bit patterns to such destinations.
    """

    def __init__(
        self,
        *successors: Goes,
        jump: str,
        keep: Sequence[str] = (),
        pinned: bool = False,
        switch: SwitchBuilder | None = None,
    ) -> None:
        self.successors = list(successors)
        self.jump = jump
        self.keep = list(keep)
        self.pinned = pinned
        self.switch = switch


class Anchored:
    """Declares that an op is tied to its block, as a landing pad is.

    Passes never erase it from a reachable block, insert before it, or merge or bypass its block. A
    `label` is referred to from elsewhere, so it and its block are kept even if the block is
    unreachable. A label stands for the start of its block, wherever in the block it is.
    """

    def __init__(self, label: bool = False) -> None:
        self.label = label


OP: Final = "<op>"
"""In a `Route`, the op itself: its start as the source, and its results as the target."""
YIELDED: Final = "<yielded>"
"""As a `Route`'s operands: those that the region's terminator declares in `Yields`."""
ARGUMENTS: Final = "<arguments>"
"""As a `Route`'s operands: the entry arguments of the source region, as it received them."""
NOTHING: Final = ""
"""As a `Route`'s operands: none."""


class Route:
    """A control-flow edge of a `RegionBranch`. `source` and `target` are `OP` or a region's name.

    `operands` names the operand group that the edge forwards. It is a group of the op if the source
    is `OP`, and otherwise of the terminator that leaves the source region. From a region, the
    default is what the terminator yields, and `ARGUMENTS` is allowed too. The guard `when` reads
    the operands of that same op or terminator.

    A route into an empty region leads straight to the op's results. A route to or from a variadic
    region stands for one edge for each of those regions.
    """

    def __init__(
        self, source: str, target: str, operands: str | None = None, when: Guard | None = None
    ) -> None:
        self.source = source
        self.target = target
        self.operands = (NOTHING if source == OP else YIELDED) if operands is None else operands
        self.when = when


# Execution kinds.
SEQUENTIAL: Final = "sequential"
"""A kind of `RegionBranch`: one region runs at a time, as the routes describe."""
PARALLEL: Final = "parallel"
"""A kind of `RegionBranch`: regions run concurrently, any number of times, within the op."""
ASYNCHRONOUS: Final = "asynchronous"
"""A kind of `RegionBranch`: the regions may still run after the op has ended."""
GRAPH: Final = "graph"
"""A kind of `RegionBranch`: the regions are graph regions, with no order of execution."""
OPAQUE: Final = "unknown"
"""A kind of `RegionBranch`: nothing is known of when the regions run."""


class RegionBranch:
    """Declares how control flows through an op's regions, like `RegionBranchOpInterface`.

    Only an op of the `kind` `SEQUENTIAL` has `routes`. A sequential or parallel op has the effects
    of its regions, and none of its own unless it also declares `Effects`. `terminator` names the op
    that a pass should create when it has to fill an empty region. If `scopes_allocations` is set,
    stack objects allocated inside the op are freed when it ends.

    The verifier requires each route to give a value to every input of its target, except the
    induction variables that `Counts` declares or, without `Counts`, up to `leading` inputs at the
    start.

    Passes add and erase forwarded values by editing operands, block arguments and results together.
    An op that also records their number elsewhere updates that in `resized(op)`. An op's regions
    are not inlined while it has an attribute that `keep` names.

    If `routed(op)` is false, that op is treated as opaque. Use this when its values need a
    conversion along the edges. If a parallel op is `sealed`, passes never make its regions use a
    value from outside. If it also `masks`, its operands affect the results of the ops directly
    inside it, so those results are unknown.
    """

    def __init__(
        self,
        *routes: Route,
        kind: str = SEQUENTIAL,
        terminator: str = "",
        leading: int = 0,
        scopes_allocations: bool = False,
        resized: Callable[[Operation], None] | None = None,
        keep: Sequence[str] = (),
        routed: Callable[[Operation], bool] | None = None,
        sealed: bool = False,
        masks: bool = False,
    ) -> None:
        self.routes = list(routes)
        self.kind = kind
        self.terminator = terminator
        self.leading = leading
        self.scopes_allocations = scopes_allocations
        self.resized = resized
        self.routed = routed
        self.sealed = sealed
        self.masks = masks
        self.keep = list(keep)

    def check_against(self, definition: OpDefinition) -> None:
        """Internal: refuses missing routes, which would make live code look unreachable."""
        sources = [route.source for route in self.routes]
        targets = [route.target for route in self.routes]
        if any(route.source == OP and route.operands == ARGUMENTS for route in self.routes):
            raise UsageError(f"'{definition.name}' can hand on ARGUMENTS only from a region")
        for name in sources + targets:
            if name != OP:
                expect_group(definition, definition.regions, name)
        for region in definition.regions if self.kind == SEQUENTIAL else []:
            if region.name not in sources or region.name not in targets:
                way = "out of" if region.name in targets else "into"
                raise UsageError(f"'{definition.name}' declares no route {way} '{region.name}'")


class Yields:
    """Declares a terminator that returns control, and the group `operands`, to the enclosing op."""

    def __init__(self, operands: str = NOTHING) -> None:
        self.operands = operands


class Halts:
    """Declares a terminator after which execution never continues.

    If it is `unreachable`, executing it is undefined behaviour.
    """

    def __init__(self, unreachable: bool = True) -> None:
        self.unreachable = unreachable
