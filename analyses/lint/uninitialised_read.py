"""Memory is read before anything has written it."""

from __future__ import annotations

from collections.abc import Iterator

from dfa.analyses.safety import AnalyzedFunction, unwritten_reads
from dfa.ir import Diagnostic


def uninitialised_read(function: AnalyzedFunction) -> Iterator[Diagnostic]:
    for read, path in unwritten_reads(function):
        yield Diagnostic("error", read, "this reads memory that has not been written", path)
