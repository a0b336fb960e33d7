"""The gate that a pass's rewrites go through, so that they can be counted, shown and cut off."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from dfa.ir.definition import FIXED_REGIONS
from dfa.ir.diagnostics import Diagnostic
from dfa.ir.nodes import Operation, Value


class Rewriter:
    """Counts a pass's rewrites, and collects its remarks and diagnostics.

    A pass calls `allow` once per rewrite, before the first edit, and leaves the IR valid after each
    rewrite. After `limit` rewrites no more are allowed, which lets a user bisect to a bad one. None
    is allowed directly inside an op with `FIXED_REGIONS`.

    `on_remark` is called for each rewrite and each remark. Reported diagnostics are kept in
    `diagnostics`, and `on_diagnostic` is called for each.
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
        """How many rewrites were allowed for each phrase given to `allow`."""

    @property
    def exhausted(self) -> bool:
        """Whether `limit` rewrites have been made."""
        return self.limit is not None and self.count >= self.limit

    def allow(self, op: Operation, what: str) -> bool:
        """Returns whether a rewrite of `op` may go ahead, and counts it if so.

        `what` is a fixed phrase for statistics and remarks, such as "folded an op".
        """
        owner = op.parent_op
        if self.exhausted or (owner is not None and owner.shape.traits & FIXED_REGIONS):
            return False
        self.count += 1
        self.statistics[what] = self.statistics.get(what, 0) + 1
        if self.on_remark is not None:
            self.on_remark(op, what)
        return True

    def remark(self, op: Operation, message: str) -> None:
        """Explains what the pass did or left alone. `--remarks` shows the message."""
        if self.on_remark is not None:
            self.on_remark(op, message)

    def report(self, diagnostic: Diagnostic) -> None:
        """Reports a diagnostic, unless the same finding was already reported.

        After an error, the pipeline stops when the current pass ends.
        """
        if diagnostic.key not in self._reported:
            self._reported.add(diagnostic.key)
            self.record(diagnostic)

    def record(self, diagnostic: Diagnostic) -> None:
        """Like `report`, but without the test for a duplicate."""
        self.diagnostics.append(diagnostic)
        if diagnostic.severity == "error":
            self.errors.append(diagnostic)
        if self.on_diagnostic is not None:
            self.on_diagnostic(diagnostic)

    def replace(self, op: Operation, values: Sequence[Value], what: str = "replaced an op") -> bool:
        """Replaces an op by `values` if `allow` agrees, and returns whether it did."""
        if not self.allow(op, what):
            return False
        op.replace_with(values)
        return True

    def erase(self, op: Operation, what: str = "erased an op") -> bool:
        """Erases an op if `allow` agrees, and returns whether it did."""
        if not self.allow(op, what):
            return False
        op.erase()
        return True
