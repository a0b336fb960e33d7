"""Changes to the declarations of ops that are already in use."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Final

from dfa.caches import LOCK, clear_caches


class Revisions:
    """Counts the changes, so that whatever was derived from a declaration can tell its age."""

    def __init__(self) -> None:
        self.count = 0
        self.listeners: list[Callable[[Any, Any], None]] = []

    def announce(self, old: object, new: object) -> None:
        """The ops of the definition `old` now have the definition `new`, which may be the same."""
        with LOCK:
            self.count += 1
            for listener in self.listeners:
                listener(old, new)
            clear_caches()


REVISIONS: Final = Revisions()
