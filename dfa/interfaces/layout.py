"""One definite data layout: the sizes and alignments of types, by the rules of LLVM's LangRef."""

from __future__ import annotations

from typing import Final

from mypy_extensions import mypyc_attr

from dfa.ir.terms import Term, Type
from dfa.ir.types import INDEX, INDEX_WIDTH, FloatType, IntegerType, VectorType, bit_width

Entries = dict[str, tuple[int, ...]]
"""What a layout states, in bits, under the names that a layout string uses.

`i32`, `f64`, `v128` and `a` have an alignment. `p0` has a size, an alignment and the width of an
offset. `E` is 1 for big-endian, `ni1` marks a non-integral address space, and `index` has a width.
"""

_DOUBLE_DOUBLE: Final = ("!llvm.ppc_fp128",)
"""PowerPC's `long double`, which is the one float that is no builtin type."""
_DEFAULTS: Final[Entries] = {
    "E": (0,),
    "a": (8,),
    "p0": (64, 64, 64),
    "i1": (8,),
    "i8": (8,),
    "i16": (16,),
    "i32": (32,),
    "i64": (32,),
    "f16": (16,),
    "f32": (32,),
    "f64": (64,),
    "f128": (128,),
    "index": (INDEX_WIDTH,),
}


class Measure:
    """In bytes. `offsets` is empty but for a struct of several members."""

    __slots__ = ("alignment", "offsets", "size", "stride")

    def __init__(self, size: int, alignment: int, offsets: list[int]) -> None:
        self.size = size
        self.alignment = max(alignment, 1)
        self.stride: int = _align(size, alignment)
        self.offsets = offsets

    def __reduce__(self) -> tuple[object, ...]:
        return Measure, (self.size, self.alignment, self.offsets)


@mypyc_attr(allow_interpreted_subclasses=True)
class PointerLike(Type):
    """The base class of a dialect's raw pointer type. An integer `space` is its address space."""

    __slots__ = ()


@mypyc_attr(allow_interpreted_subclasses=True)
class Aggregate(Type):
    """The base class of a dialect's struct and array types.

    It has `count` members. `members` has the type of each, or a single type that they all share.
    """

    __slots__ = ("count", "measures", "members", "packed")

    def __init__(
        self, parts: tuple[str | Term, ...], members: tuple[Type, ...], count: int, packed: bool
    ) -> None:
        super().__init__(parts)
        self.members = members
        self.count = count
        self.packed = packed
        self.measures: dict[str, Measure | None] = {}
        """Internal: its size under each layout, kept here so as to be freed with the type."""

    @property
    def is_struct(self) -> bool:
        """Whether it is a struct. A layout may give structs, but not arrays, extra alignment."""
        return len(self.members) != 1

    def member(self, index: int) -> Type:
        """Returns the type of the member at `index`."""
        return self.members[0 if len(self.members) == 1 else index]


class LayoutEntries:
    """The entries, and LLVM's defaults for the rest. Equal layouts have one `key`.

    The entry `v` is the alignment of every vector that has no entry of its own.
    """

    def __init__(self, entries: Entries) -> None:
        self._entries: Entries = {**_DEFAULTS, **entries}
        self._scalars: dict[Type, Measure | None] = {}
        self.key = str(sorted(self._entries.items()))
        self.big_endian = self._entries["E"] == (1,)
        self.stack_space = self._entries.get("A", (0,))[0]

    def pointer(self, type: Type) -> tuple[int, ...]:
        """The bits of a pointer, of its alignment and of an offset from it."""
        return self._entries.get(f"p{getattr(type, 'space', 0)}") or self._entries["p0"]

    def is_integral(self, type: Type) -> bool:
        """Whether a pointer is no more than its address."""
        size, _, offset = self.pointer(type)
        return size == offset and f"ni{getattr(type, 'space', 0)}" not in self._entries

    def measure(self, type: Type) -> Measure | None:
        if isinstance(type, Aggregate):
            if self.key not in type.measures:
                type.measures[self.key] = self._measure_aggregate(type)
            return type.measures[self.key]
        known = self._scalars.get(type)
        if known is None:
            known = self._measure_bits(type)
            if known is not None and not isinstance(type, VectorType):
                self._scalars[type] = known
        return known

    def offset(self, type: Aggregate, index: int) -> int | None:
        whole = self.measure(type)
        if whole is None or whole.offsets:
            return None if whole is None else whole.offsets[index]
        element = self.measure(type.members[0])
        return None if element is None else index * element.stride

    def _bits(self, type: Type) -> int:
        if isinstance(type, PointerLike):
            return self.pointer(type)[0]
        if isinstance(type, VectorType):
            return (type.count or 0) * self._bits(type.element) if len(type.shape or ()) < 2 else 0
        if type.parts == _DOUBLE_DOUBLE:
            return 128
        return self._entries["index"][0] if type is INDEX else bit_width(type)

    def _measure_bits(self, type: Type) -> Measure | None:
        bits, entries = self._bits(type), self._entries
        if not bits:
            return None
        size = (bits + 7) // 8
        stated: tuple[int, ...] | None = None
        if isinstance(type, PointerLike):
            stated = self.pointer(type)[1:]
        elif isinstance(type, IntegerType) or type is INDEX:
            widths = [int(name[1:]) for name in entries if name[0] == "i" and name != "index"]
            stated = entries[f"i{min([w for w in widths if w >= bits] or [max(widths)])}"]
        elif isinstance(type, FloatType) or type.parts == _DOUBLE_DOUBLE:
            stated = entries.get(f"f{bits}")
        else:
            stated = entries.get(f"v{bits}") or entries.get("v")
        return Measure(size, 1 << (size - 1).bit_length() if stated is None else stated[0] // 8, [])

    def _measure_aggregate(self, type: Aggregate) -> Measure | None:
        size, alignment = 0, 1
        offsets = []
        for member in type.members:
            measure = self.measure(member)
            if measure is None:
                return None
            if not type.packed:
                size = _align(size, measure.alignment)
                alignment = max(alignment, measure.alignment)
            offsets.append(size)
            size += measure.stride
        if len(type.members) == 1:
            size, offsets = size * type.count, []
        elif len(type.members) != type.count:
            return None
        size = _align(size, alignment)
        if type.is_struct and not type.packed:
            alignment = max(alignment, self._entries["a"][0] // 8)
        return Measure(size, alignment, offsets)


def _align(size: int, alignment: int) -> int:
    return size + -size % max(alignment, 1)
