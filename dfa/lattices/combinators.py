"""Lattices made of other lattices: products and maps."""

from __future__ import annotations

from collections.abc import Callable, ItemsView, Mapping
from typing import Any, Generic, TypeVar

from dfa.lattices.lattice import Lattice

K = TypeVar("K")
V = TypeVar("V")
Parts = tuple[Any, ...]


class ProductLattice(Lattice[Parts]):
    """The product of lattices. A fact is a tuple with one fact from each, and all hold.

    For a reduced product, give `reduce(*parts)`, which returns equivalent parts that have been made
    more precise by each other. It is applied when a rule builds its fact with `make`. It is never
    applied after a join or a widening, because that could prevent termination.
    """

    def __init__(self, *parts: Lattice[Any], reduce: Callable[..., Parts] | None = None) -> None:
        self.parts = parts
        self.bottom = tuple([part.bottom for part in parts])
        self.top = tuple([part.top for part in parts])
        self._reduce = reduce

    def make(self, *facts: Any) -> Parts:
        """Returns the tuple of these facts, reduced if the lattice has `reduce`."""
        return self._shared(facts if self._reduce is None else self._reduce(*facts))

    def _shared(self, facts: Parts) -> Parts:
        """The solver's short cuts know the two ends by identity."""
        return self.bottom if facts == self.bottom else self.top if facts == self.top else facts

    def join(self, left: Parts, right: Parts) -> Parts:
        return tuple([part.join(left[at], right[at]) for at, part in enumerate(self.parts)])

    def meet(self, left: Parts, right: Parts) -> Parts:
        return tuple([part.meet(left[at], right[at]) for at, part in enumerate(self.parts)])

    def widen(self, old: Parts, new: Parts) -> Parts:
        return tuple([part.widen(old[at], new[at]) for at, part in enumerate(self.parts)])

    def narrow(self, old: Parts, new: Parts) -> Parts:
        return tuple([part.narrow(old[at], new[at]) for at, part in enumerate(self.parts)])


class Map(Generic[K, V]):
    """An immutable total map. A key that has no entry has the value `default`."""

    def __init__(self, default: V, entries: Mapping[K, V] | None = None) -> None:
        self.default = default
        self._entries = {key: each for key, each in (entries or {}).items() if each != default}

    def __getitem__(self, key: K) -> V:
        return self._entries.get(key, self.default)

    def items(self) -> ItemsView[K, V]:
        """Returns the keys and values of the entries that differ from `default`."""
        return self._entries.items()

    def set(self, key: K, value: V) -> Map[K, V]:
        """Returns a copy in which `key` has this value."""
        if self[key] == value:
            return self
        copy: Map[K, V] = Map(self.default)
        copy._entries = {**self._entries, key: value}
        if value == self.default:
            del copy._entries[key]
        return copy

    def combine(self, other: Map[K, V], function: Callable[[V, V], V]) -> Map[K, V]:
        """Returns the map that has `function(self[key], other[key])` for every key."""
        entries = {key: function(self[key], other[key]) for key in self._entries | other._entries}
        return Map(function(self.default, other.default), entries)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Map):
            return False
        return bool(self.default == other.default and self._entries == other._entries)

    def __hash__(self) -> int:
        return hash((self.default, frozenset(self._entries.items())))

    def __repr__(self) -> str:
        entries = [f"{key!r}: {value!r}" for key, value in self._entries.items()]
        return "{" + ", ".join([*sorted(entries), f"else {self.default!r}"]) + "}"


class MapLattice(Lattice[Map[Any, V]]):
    """Maps from keys to the facts of the lattice `values`, joined key by key.

    A fact is a `Map`. Build one from `bottom` or `top` with `set`.
    """

    def __init__(self, values: Lattice[V]) -> None:
        self.values = values
        self.bottom = Map(values.bottom)
        self.top = Map(values.top)

    def join(self, left: Map[Any, V], right: Map[Any, V]) -> Map[Any, V]:
        return left.combine(right, self.values.join)

    def meet(self, left: Map[Any, V], right: Map[Any, V]) -> Map[Any, V]:
        return left.combine(right, self.values.meet)

    def widen(self, old: Map[Any, V], new: Map[Any, V]) -> Map[Any, V]:
        return old.combine(new, self.values.widen)

    def narrow(self, old: Map[Any, V], new: Map[Any, V]) -> Map[Any, V]:
        return old.combine(new, self.values.narrow)
