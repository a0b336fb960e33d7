"""The parts of an answer to `why`."""

from __future__ import annotations

from typing import Any

from dfa.ir.nodes import Operation, Value
from dfa.solver.calls import Site


class Step:
    """One step in the answer to `why`: a `value` or an `op`, its `fact`, and the `reason` for it.

    `depth` is its distance from the fact that was asked about. `op` also gives the source position.
    """

    def __init__(
        self, depth: int, value: Value | None, op: Operation, fact: object, reason: str
    ) -> None:
        self.depth = depth
        self.value = value
        self.op = op
        self.fact = fact
        self.reason = reason

    def __reduce__(self) -> tuple[Any, ...]:
        return Step, (self.depth, self.value, self.op, self.fact, self.reason)

    def __repr__(self) -> str:
        subject = "" if self.value is None else f"{self.value!r} is "
        return f"{self.op.position or '?'}: {subject}{self.fact!r}: {self.reason}"


class Cause:
    """Part of an explanation: `op` did something, because of the facts of `sources`.

    If those are across a call, `site` is that call, and `inward` says that they are in its callee.
    """

    def __init__(
        self,
        op: Operation,
        reason: str,
        sources: list[Value],
        site: Site | None = None,
        inward: bool = False,
    ) -> None:
        self.op = op
        self.reason = reason
        self.sources = sources
        self.site = site
        self.inward = inward
