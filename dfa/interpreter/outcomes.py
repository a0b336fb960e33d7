"""What a run gives back."""

from __future__ import annotations

from collections.abc import Mapping
from enum import StrEnum

import attrs

from dfa.errors import Position
from dfa.interpreter.display import show
from dfa.interpreter.memory import Allocation
from dfa.ir.nodes import Operation
from dfa.ir.terms import Type


class Status(StrEnum):
    """How a run ended."""

    RETURNED = "returned"
    UNDEFINED = "undefined"
    OUT_OF_FUEL = "out-of-fuel"
    ABORTED = "aborted"
    UNSUPPORTED = "unsupported"


@attrs.frozen
class Event:
    """One entry in a run's trace: an effect that the outside world can observe.

    If `kind` is "call", `name` is the external callee, `values` are its arguments, and `memory` is
    what it can reach. For a volatile "read" or "write", `values` has the address, followed by what
    was written.
    """

    kind: str
    name: str
    values: tuple[object, ...]
    types: tuple[Type, ...]
    memory: Mapping[str, Allocation] = attrs.field(factory=dict, eq=False, repr=False)

    def __str__(self) -> str:
        what = f"call @{self.name}" if self.kind == "call" else f"volatile {self.kind}"
        return f"{what}({', '.join(map(show, self.values, self.types))})"


@attrs.frozen
class Outcome:
    """How a run ended, and everything that its caller could observe. Compare two with `refines`."""

    status: Status
    results: tuple[object, ...] = ()
    """The concrete results, of the types `result_types`. Empty unless the run returned."""
    result_types: tuple[Type, ...] = ()
    trace: tuple[Event, ...] = ()
    memory: Mapping[str, Allocation] = attrs.field(factory=dict, eq=False, repr=False)
    """The final contents of the arguments (`"arg0"`) and of the mutable globals (`"@g"`).

    It also has every live object that those, the results or an external function can reach.
    """
    arbitrary: bool = False
    """Whether the run depended on a choice that the program leaves open.

    Examples are the bits of undef, a frozen poison, an address and a fast-math result. Other
    outcomes are then equally correct.
    """
    message: str = ""
    """Why the run stopped, unless it returned. `op` and `position` say where."""
    op: Operation | None = attrs.field(default=None, eq=False, repr=False)
    steps: int = attrs.field(default=0, eq=False)
    """The fuel that the run used."""
    bulk_steps: int = attrs.field(default=0, eq=False, repr=False)
    """The part of `steps` that was spent on elements and bytes rather than on ops."""
    only_inexact: bool = attrs.field(default=False, eq=False)
    """Whether its only `arbitrary` choices were fast-math results."""
    arguments: tuple[object, ...] = attrs.field(default=(), eq=False, repr=False)
    """The concrete values that the function was given."""

    @property
    def position(self) -> Position | None:
        """The position of `op` in the text."""
        return None if self.op is None else self.op.position

    @property
    def conclusive(self) -> bool:
        """Whether a run that does not refine this one is certainly wrong."""
        return not self.arbitrary and self.status is not Status.UNSUPPORTED

    def __str__(self) -> str:
        if self.status is Status.RETURNED:
            return f"returned ({', '.join(map(show, self.results, self.result_types))})"
        place = "" if self.position is None else f" at {self.position}"
        return f"{self.status}{place}: {self.message}"
