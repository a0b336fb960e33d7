"""The sizes and alignments of types in memory."""

from __future__ import annotations

import re
from typing import Final

from mypy_extensions import mypyc_attr

from dfa.ir.nodes import Operation
from dfa.ir.terms import Attribute, Term, Type
from dfa.ir.types import FloatType, IntegerType, VectorType, bit_width


@mypyc_attr(allow_interpreted_subclasses=True)
class PointerLike(Type):
    """The base of a dialect's raw pointer type. Its size is that of its entry in the layout."""

    __slots__ = ()


@mypyc_attr(allow_interpreted_subclasses=True)
class Aggregate(Type):
    """The base of a dialect's structs and arrays.

    It has `count` members. If there is one type in `members`, they all have it.
    """

    __slots__ = ("count", "members", "packed")

    def __init__(
        self, parts: tuple[str | Term, ...], members: tuple[Type, ...], count: int, packed: bool
    ) -> None:
        super().__init__(parts)
        self.members = members
        self.count = count
        self.packed = packed

    def member(self, index: int) -> Type:
        return self.members[0 if len(self.members) == 1 else index]


_ENTRY: Final = r"([!\w.]+(?:<\d+>)?) ?[=,] ?dense<\[?(\d+)(?:, ?(\d+))?"
_LAYOUTS: Final[dict[Attribute | None, DataLayout]] = {}


class DataLayout:
    """Follows a `dlti.dl_spec`. Without one: little-endian, 64-bit pointers, natural alignment.

    Sizes are in bytes, and are None for a type whose size is not known.
    """

    def __init__(self, spec: str = "") -> None:
        self.big_endian = '"big"' in spec
        self._entries: dict[str, tuple[int, int]] = {}
        for name, first, second in re.findall(_ENTRY, spec) if spec else []:
            self._entries[name] = (int(first) // 8, int(second or first) // 8)
        self._measures: dict[Type, tuple[int, int] | None] = {}
        self._offsets: dict[Type, list[int]] = {}

    @staticmethod
    def of(op: Operation) -> DataLayout:
        """The layout in force at an op. It looks through the ops around, so ask once."""
        around: Operation | None = op
        spec = None
        while around is not None and spec is None:
            spec = around.attr("dlti.dl_spec")
            around = around.parent_op
        if spec not in _LAYOUTS:
            _LAYOUTS[spec] = DataLayout("" if spec is None else str(spec))
        return _LAYOUTS[spec]

    def size(self, type: Type) -> int | None:
        """The bytes that a load or a store of this type touches."""
        measure = self._measure(type)
        return None if measure is None else measure[0]

    def alignment(self, type: Type) -> int | None:
        measure = self._measure(type)
        return None if measure is None else measure[1]

    def stride(self, type: Type) -> int | None:
        """The distance between the elements of an array of this type."""
        measure = self._measure(type)
        return None if measure is None else _align(measure[0], measure[1])

    def offset(self, type: Aggregate, index: int) -> int | None:
        """Where a member starts. An array's index may be out of bounds."""
        if self._measure(type) is None:
            return None
        offsets = self._offsets.get(type)
        return index * (self.stride(type.members[0]) or 0) if offsets is None else offsets[index]

    def _measure(self, type: Type) -> tuple[int, int] | None:
        if type not in self._measures:
            self._measures[type] = self._compute(type)
        return self._measures[type]

    def _compute(self, type: Type) -> tuple[int, int] | None:
        if isinstance(type, PointerLike):
            name = str(type)
            return self._entries.get(name) or self._entries.get(name.partition("<")[0], (8, 8))
        if isinstance(type, Aggregate):
            return self._compute_aggregate(type)
        bits = bit_width(type)
        if isinstance(type, VectorType) and type.count is not None and len(type.shape or ()) < 2:
            bits = type.count * (bit_width(type.element) or 8 * (self.size(type.element) or 0))
        if not bits:
            return None
        size = (bits + 7) // 8
        natural = 1 << (size - 1).bit_length()
        if isinstance(type, IntegerType):
            listed = sorted([int(name[1:]) for name in self._entries if re.match(r"i\d", name)])
            if not listed:
                return size, min(natural, 16)
            fitting = [width for width in listed if width >= bits] or [listed[-1]]
            return size, max(self._entries[f"i{fitting[0]}"][0], 1)
        if isinstance(type, FloatType) and str(type) in self._entries:
            return size, max(self._entries[str(type)][0], 1)
        return size, natural

    def _compute_aggregate(self, type: Aggregate) -> tuple[int, int] | None:
        size, alignment = 0, 1
        offsets = []
        for member in type.members:
            measure = self._measure(member)
            if measure is None:
                return None
            if not type.packed:
                size = _align(size, measure[1])
                alignment = max(alignment, measure[1])
            offsets.append(size)
            size += _align(measure[0], measure[1])
        if len(type.members) == 1:
            return size * type.count, alignment
        if len(type.members) != type.count:
            return None
        self._offsets[type] = offsets
        return _align(size, alignment), alignment


def _align(size: int, alignment: int) -> int:
    return size + -size % max(alignment, 1)
