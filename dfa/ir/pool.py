"""Interning that keeps nothing alive for good."""

from __future__ import annotations

from typing import Any
from weakref import WeakValueDictionary

from dfa.caches import LOCK, before_full_collection


class Pool:
    """One object for each key, for as long as anything refers to that object.

    What was lately asked for is held strongly, so that a lookup is one probe and a short-lived
    object keeps what was worked out about it. A full collection makes all the entries weak.
    """

    __slots__ = ("_aged", "_older", "_recent")

    def __init__(self) -> None:
        self._recent: dict[object, Any] = {}
        self._older: WeakValueDictionary[object, Any] = WeakValueDictionary()
        self._aged = False
        before_full_collection(self.age)

    def get(self, key: object) -> Any:
        """The object or None. Only `add` is sure that there is none."""
        found = self._recent.get(key)
        if found is None and self._aged:
            found = self._older.get(key)
            if found is not None:
                return self.add(key, found)
        return found

    def add(self, key: object, candidate: Any) -> Any:
        """The key's object, which is the candidate if it had none."""
        with LOCK:
            return self._add(key, candidate)

    def add_all(self, keys: list[Any], candidates: list[Any]) -> list[Any]:
        with LOCK:
            return [self._add(key, candidates[at]) for at, key in enumerate(keys)]

    def _add(self, key: object, candidate: Any) -> Any:
        older = self._older.get(key) if self._aged and key not in self._recent else None
        return self._recent.setdefault(key, candidate if older is None else older)

    def take(self, test: Any) -> list[Any]:
        """Removes the objects that pass a test, and returns them."""
        with LOCK:
            entries = {**self._recent, **dict(self._older.items())}
            taken = [key for key, each in entries.items() if test(each)]
            for key in taken:
                self._recent.pop(key, None)
                self._older.pop(key, None)
            return [entries[key] for key in taken]

    def age(self) -> None:
        if LOCK.acquire(blocking=False):
            try:
                recent = self._recent
                if recent:
                    self._aged = True
                    self._older.update(recent)
                    recent.clear()
            finally:
                LOCK.release()
