"""Messages between forked processes, in which what they all inherited goes by its number."""

from __future__ import annotations

import pickle
from collections.abc import Sequence
from io import BytesIO
from typing import Any

from dfa.errors import Source
from dfa.ir import Module, Operation


def _inherited(number: int) -> object:
    """A name for the pickle. `_Unpickler` puts the lookup in its place."""
    raise NotImplementedError


class Messages:
    """Make it before the fork. A module, its own ops and its source keep their identity."""

    def __init__(self, module: Module) -> None:
        ops = [module, *module.regions[0].entry.ops]
        self._known = [*ops, *{op.source: None for op in ops if op.source is not None}]
        self._numbers = {each: at for at, each in enumerate(self._known)}

    def encode(self, message: object) -> bytes:
        stream = BytesIO()
        _Pickler(stream, self._numbers).dump(message)
        return stream.getvalue()

    def decode(self, data: bytes) -> Any:
        return _Unpickler(data, self._known).load()


class _Pickler(pickle.Pickler):
    def __init__(self, stream: BytesIO, numbers: dict[Any, int]) -> None:
        super().__init__(stream, pickle.HIGHEST_PROTOCOL)
        self._numbers = numbers

    def reducer_override(self, item: object) -> Any:
        if isinstance(item, (Operation, Source)) and item in self._numbers:
            return _inherited, (self._numbers[item],)
        return NotImplemented


class _Unpickler(pickle.Unpickler):
    def __init__(self, data: bytes, known: Sequence[object]) -> None:
        super().__init__(BytesIO(data))
        self._known = known

    def find_class(self, module: str, name: str) -> Any:
        if (module, name) == (__name__, _inherited.__name__):
            return self._known.__getitem__
        return super().find_class(module, name)
