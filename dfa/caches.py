"""Process-wide caches. Each is emptied as a full collection starts, so that none keeps a type, an
attribute or a shape alive for good. They are also emptied when an op's declaration changes."""

from __future__ import annotations

import atexit
import gc
import os
from _thread import RLock
from collections.abc import Callable
from functools import cache
from typing import Any, Final, TypeVar, cast

F = TypeVar("F", bound=Callable[..., Any])

LOCK: Final = RLock()
"""Guards short changes to process-wide state. Nothing is imported while it is held."""

_caches: Final[list[Callable[[], object]]] = []
_holders: Final[list[Callable[[], object]]] = []


def new_cache() -> dict[Any, Any]:
    """A dict that may be emptied at any moment: read an entry once, with `get`."""
    entries: dict[Any, Any] = {}
    _caches.append(entries.clear)
    return entries


def cached(function: F) -> F:
    """`functools.cache`, for a function that takes or returns types, attributes or shapes."""
    wrapper = cache(function)
    _caches.append(wrapper.cache_clear)
    return cast(F, wrapper)


def clear_caches() -> None:
    for clear in _caches:
        clear()


def before_full_collection(let_go: Callable[[], object]) -> None:
    _holders.append(let_go)


def _on_collection(phase: str, info: dict[str, int]) -> None:
    if phase == "start" and info["generation"] == 2:
        clear_caches()
        for let_go in _holders:
            let_go()


gc.callbacks.append(_on_collection)
atexit.register(_holders.clear)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=LOCK.acquire, after_in_parent=LOCK.release, after_in_child=LOCK.release
    )
