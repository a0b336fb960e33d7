"""Where a command's errors, warnings and remarks go: to standard error, or to their check."""

from __future__ import annotations

import sys
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from dfa.cli.failures import report
from dfa.errors import DfaError, Source, UsageError, VerifyError
from dfa.ir import Diagnostic, Module, Operation
from dfa.verifier import verify
from dfa.verifier.walk import all_faults

if TYPE_CHECKING:
    from dfa.cli.expectations import Expectations


def add_verification(parser: ArgumentParser) -> None:
    """Declares `arguments.verify_diagnostics`."""
    parser.add_argument(
        "--verify-diagnostics",
        nargs="?",
        const="all",
        choices=["all", "only-expected"],
        metavar="=only-expected",
        help="check diagnostics against the input's 'expected-error' comments",
    )


class Reporter:
    """`mode` is that of `--verify-diagnostics`. If it has `failed`, the exit status is 1."""

    def __init__(self, mode: str | None, remarks: bool = False) -> None:
        self._mode = mode
        self._remarks = remarks
        self._expectations: Expectations | None = None
        self.failed = False

    @contextmanager
    def case(self, source: Source) -> Iterator[None]:
        """Surrounds the work on one case. An error that is raised there ends only that case."""
        if self._mode:
            from dfa.cli.expectations import Expectations

            self._expectations = Expectations(source, self._mode == "only-expected")
        try:
            yield
        except UsageError:
            raise
        except DfaError as error:
            if not error.diagnostics:
                self._raised(error)
        for problem in self._expectations.problems() if self._expectations else ():
            self.failed = True
            report(problem)

    def _raised(self, error: DfaError) -> None:
        if self._expectations is None:
            self.failed = True
            report(error)
        else:
            self._expectations.meet("error", error.message, error.position)

    def verify(self, module: Module) -> None:
        """When diagnostics are checked, each function's first fault counts, as it does in MLIR."""
        try:
            verify(module)
        except VerifyError as first:
            *others, last = (all_faults(module) if self._mode else []) or [first]
            for error in others:
                self._raised(error)
            raise last from None

    def report(self, diagnostic: Diagnostic) -> None:
        if self._expectations is None:
            self.failed = self.failed or diagnostic.severity == "error"
            print(diagnostic, file=sys.stderr)
            return
        for each in [diagnostic, *diagnostic.notes]:
            message = f"{each.message} [{each.check}]" if each.check else each.message
            self._expectations.meet(each.severity, message, each.position)

    def remark(self, op: Operation, message: str) -> None:
        """A remark about a rewrite. Without `--remarks` it may be expected, but need not be."""
        if self._remarks:
            self.report(Diagnostic("remark", op, message))
        elif self._expectations is not None:
            self._expectations.meet("remark", message, op.position, optional=True)
