"""A list that reports its changes. It is apart from its users, because mypyc cannot compile it."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any


def _reporting(change: Callable[..., Any]) -> Any:
    def method(self: WatchedList, *arguments: Any) -> Any:
        before = list(self)
        result = change(self, *arguments)
        try:
            self.changed()
        except BaseException:
            list.__setitem__(self, slice(None), before)
            raise
        return result

    return method


class WatchedList(list[object]):
    """Calls `changed` after each change, and takes the change back if that raises."""

    def __init__(self, items: Iterable[object], changed: Callable[[], None]) -> None:
        super().__init__(items)
        self.changed = changed

    append = _reporting(list.append)
    clear = _reporting(list.clear)
    extend = _reporting(list.extend)
    insert = _reporting(list.insert)
    pop = _reporting(list.pop)
    remove = _reporting(list.remove)
    reverse = _reporting(list.reverse)
    __delitem__ = _reporting(list.__delitem__)
    __iadd__ = _reporting(list.__iadd__)
    __setitem__ = _reporting(list.__setitem__)
