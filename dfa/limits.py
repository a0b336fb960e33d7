"""The limits on input, and the interpreter settings that work within them needs."""

from __future__ import annotations

import gc
import sys
from typing import Final

MAX_REGION_DEPTH: Final = 2048
MAX_TERM_DEPTH: Final = 256
"""Nesting of types and attributes."""
MAX_AFFINE_DEPTH: Final = 1024
MAX_INTEGER_WIDTH: Final = 65536

_RECURSION_LIMIT: Final = 16 * MAX_REGION_DEPTH


class BulkWork:
    """A context for building or rewriting much IR.

    It pauses the cyclic collector, whose passes over a growing IR would triple the time, and
    makes room for recursion up to the nesting limits.
    """

    def __init__(self) -> None:
        self._collecting = gc.isenabled()
        self._recursion = sys.getrecursionlimit()

    def __enter__(self) -> None:
        gc.disable()
        sys.setrecursionlimit(max(self._recursion, _RECURSION_LIMIT))

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        sys.setrecursionlimit(self._recursion)
        if self._collecting:
            gc.enable()
