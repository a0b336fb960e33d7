"""Memory is read before anything has written it."""

from __future__ import annotations

from collections.abc import Iterator

from dfa.analyses.safety import Function, unwritten_reads
from dfa.ir import Diagnostic


def uninitialised_read(function: Function) -> Iterator[Diagnostic]:
    for read, path in unwritten_reads(function):
        yield Diagnostic("error", read, "this reads memory that has not been written", path)
