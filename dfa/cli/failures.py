"""Telling the user of an exception."""

from __future__ import annotations

import os
import sys

from dfa.errors import DfaError, describe
from dfa.plugins import blame


def report(error: Exception) -> None:
    """Prints a located error, after the traceback if `DFA_TRACEBACK` is set."""
    if os.environ.get("DFA_TRACEBACK"):
        from traceback import print_exception

        print_exception(error)
    if isinstance(error, MemoryError):
        error = DfaError("out of memory")
    elif not isinstance(error, DfaError):
        position = blame(error)
        whose = "" if position else "internal error: "
        error = DfaError(f"{whose}{describe(error)} (DFA_TRACEBACK=1 shows where)", position)
    print(error, file=sys.stderr)
