"""The gate that a pass's rewrites go through, so that they can be counted, shown and cut off."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from dfa.ir.definition import FIXED_REGIONS
from dfa.ir.diagnostics import Diagnostic
from dfa.ir.nodes import Operation, Value


class Rewriter:
    """Ask `allow` once per rewrite, before its first edit. Each rewrite leaves the IR valid.

    After `limit` rewrites it allows no more, which lets a user bisect to a bad one. `on_remark`
    is told of each rewrite, and of what a pass chose to leave. It allows none directly inside an
    op with `FIXED_REGIONS`.

    What passes `report` is kept in `diagnostics`, and `on_diagnostic` is told of each.
    """

    def __init__(
        self,
        limit: int | None = None,
        on_remark: Callable[[Operation, str], None] | None = None,
        on_diagnostic: Callable[[Diagnostic], None] | None = None,
    ) -> None:
        self.limit = limit
        self.on_remark = on_remark
        self.on_diagnostic = on_diagnostic
        self.diagnostics: list[Diagnostic] = []
        self.errors: list[Diagnostic] = []
        self._reported: set[object] = set()
        self.count = 0
        self.statistics: dict[str, int] = {}

    @property
    def exhausted(self) -> bool:
        return self.limit is not None and self.count >= self.limit

    def allow(self, op: Operation, what: str) -> bool:
        """Whether the rewrite may go ahead. `what` is a fixed phrase, such as "folded an op"."""
        owner = op.parent_op
        if self.exhausted or (owner is not None and owner.shape.traits & FIXED_REGIONS):
            return False
        self.count += 1
        self.statistics[what] = self.statistics.get(what, 0) + 1
        if self.on_remark is not None:
            self.on_remark(op, what)
        return True

    def remark(self, op: Operation, message: str) -> None:
        if self.on_remark is not None:
            self.on_remark(op, message)

    def report(self, diagnostic: Diagnostic) -> None:
        """A finding counts once, however often it is made. An error ends the pipeline after the
        pass that reports it."""
        if diagnostic.key not in self._reported:
            self._reported.add(diagnostic.key)
            self.record(diagnostic)

    def record(self, diagnostic: Diagnostic) -> None:
        """As `report`, for a finding that is known to be new."""
        self.diagnostics.append(diagnostic)
        if diagnostic.severity == "error":
            self.errors.append(diagnostic)
        if self.on_diagnostic is not None:
            self.on_diagnostic(diagnostic)

    def replace(self, op: Operation, values: Sequence[Value], what: str = "replaced an op") -> bool:
        """One whole rewrite: replaces an op's results and erases it, if that is allowed."""
        if not self.allow(op, what):
            return False
        op.replace_with(values)
        return True

    def erase(self, op: Operation, what: str = "erased an op") -> bool:
        """One whole rewrite: erases an op, if that is allowed."""
        if not self.allow(op, what):
            return False
        op.erase()
        return True
