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
    """One successor, or one variadic group of them: its operand group, and when it is taken."""

    def __init__(self, operands: str, when: Guard | None = None) -> None:
        self.operands = operands
        self.when = when


class Branch:
    """A terminator with successors. There is one `Goes` for each successor group, in order.

    `jump` names the dialect's unconditional branch. `keep` names the attributes that must move to
    a jump that replaces this op, and that stop it from being merged away, such as loop metadata.
    A branch has no effect, unless the op also declares a call. If it is `pinned`, its successors
    are special: they must stay as they are, and must not be merged or bypassed.

    `switch(builder, value, default, cases)` builds the dialect's multiway branch, if it has one. A
    destination is a block with its operands, and `cases` has one for each of some bit patterns.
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
    """The op must stay first in its own block, as a landing pad must, or its block must stay.

    Passes never erase it from a block that can run, insert before it, or merge or bypass its block.
    A `label` is named from elsewhere, so it and its block stay even if that block cannot run. It
    stands for the start of its block, wherever in the block it is.
    """

    def __init__(self, label: bool = False) -> None:
        self.label = label


OP: Final = "<op>"
"""As a route's source, the start of the op. As its target, the op's results."""
YIELDED: Final = "<yielded>"
"""The operands that the terminator declares in `Yields`."""
ARGUMENTS: Final = "<arguments>"
"""The entry arguments of the region that the route leaves, as they were when it was entered."""
NOTHING: Final = ""


class Route:
    """An edge of a region op, from `source` to `target`: each is `OP` or the name of a region.

    `operands` is the group that it forwards: of the op, or of the terminator that leaves the
    source region. From a region it defaults to what the terminator yields, and may be `ARGUMENTS`.
    `when` reads the operands of that same op or terminator. A route into an empty region goes
    straight to the results, and a route to or from a variadic region stands for one edge each.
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
PARALLEL: Final = "parallel"
"""The regions run any number of times, concurrently, and all end before the op does."""
ASYNCHRONOUS: Final = "asynchronous"
GRAPH: Final = "graph"
OPAQUE: Final = "unknown"


class RegionBranch:
    """An op whose regions run by these routes. Only a sequential op has routes.

    A sequential or parallel op has the effects of its regions, and none of its own unless it also
    declares `Effects`. `terminator` names the op that ends a region which a pass has to fill. An
    op that `scopes_allocations` frees the stack objects made inside it when it ends.

    The verifier lets a route leave unfed only the induction variables that `Counts` declares, or
    else up to `leading` inputs.

    Passes add and erase forwarded values by editing operands, arguments and results in step. An
    op that records their number elsewhere mends that in `resized(op)`. While it has an attribute
    that `keep` names, its regions are not inlined.

    An op for which `routed(op)` is false is opaque, as when its values need a conversion on the
    way. Passes carry no value into the regions of a parallel op that is `sealed`. If it also
    `masks`, its operands bear on the results of the ops directly inside, so those are unknown.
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
        """A forgotten route would make a region, or what follows it, look unreachable."""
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
    """A terminator that hands control, and the group `operands`, back to the op around it."""

    def __init__(self, operands: str = NOTHING) -> None:
        self.operands = operands


class Halts:
    """A terminator that control never leaves. If it is `unreachable`, running it is undefined."""

    def __init__(self, unreachable: bool = True) -> None:
        self.unreachable = unreachable
