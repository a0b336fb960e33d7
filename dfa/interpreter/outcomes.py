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
    RETURNED = "returned"
    UNDEFINED = "undefined"
    OUT_OF_FUEL = "out-of-fuel"
    ABORTED = "aborted"
    UNSUPPORTED = "unsupported"


@attrs.frozen
class Event:
    """Something that the outside world sees happen.

    A "call" has the callee's `name`, its arguments as `values`, and the `memory` that it can reach.
    A volatile "read" or "write" has the address, and then what was written.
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
    """How a run ended, and all that its caller could see. Compare two with `refines`.

    - `results` are concrete values of the types `result_types`. They are empty unless it returned.
    - `memory` has the final contents of the arguments (`"arg0"`), of the mutable globals (`"@g"`)
      and of every live object that those, the results or an external function can reach.
    - `arbitrary`: the run depended on a choice that the program leaves open, such as the bits of
      undef, a frozen poison, an address or a fast-math result. Other outcomes are then as right.
    - `only_inexact`: its only such choices were fast-math results.
    - `message`, `op` and `position` say why and where it stopped, unless it returned.
    - `steps` is the fuel that it used, `bulk_steps` of it on elements and bytes rather than ops.
    - `arguments` are the concrete values that it was given.
    """

    status: Status
    results: tuple[object, ...] = ()
    result_types: tuple[Type, ...] = ()
    trace: tuple[Event, ...] = ()
    memory: Mapping[str, Allocation] = attrs.field(factory=dict, eq=False, repr=False)
    arbitrary: bool = False
    message: str = ""
    op: Operation | None = attrs.field(default=None, eq=False, repr=False)
    steps: int = attrs.field(default=0, eq=False)
    bulk_steps: int = attrs.field(default=0, eq=False, repr=False)
    only_inexact: bool = attrs.field(default=False, eq=False)
    arguments: tuple[object, ...] = attrs.field(default=(), eq=False, repr=False)

    @property
    def position(self) -> Position | None:
        return None if self.op is None else self.op.position

    @property
    def conclusive(self) -> bool:
        """Whether a run that fails to refine this one is surely wrong."""
        return not self.arbitrary and self.status is not Status.UNSUPPORTED

    def __str__(self) -> str:
        if self.status is Status.RETURNED:
            return f"returned ({', '.join(map(show, self.results, self.result_types))})"
        place = "" if self.position is None else f" at {self.position}"
        return f"{self.status}{place}: {self.message}"
