"""What is known, at an op, of the machine that will run it.

The modules around an op may state a `dlti.dl_spec`, an `llvm.data_layout` and a triple. Tools
further on differ in which of these they believe. So a target holds each layout that may come to
apply, and answers a question only where all of them agree.
"""

from __future__ import annotations

from typing import Final

from dfa.caches import cached
from dfa.interfaces.layout import Aggregate, Entries, LayoutEntries, PointerLike
from dfa.interfaces.layout_syntax import read_layout_string, read_spec, tokens_of
from dfa.interfaces.triples import implied_layouts
from dfa.ir.attributes import ArrayAttr, OpaqueAttr, StringAttr
from dfa.ir.nodes import Operation, Value
from dfa.ir.shape import Shape
from dfa.ir.terms import Attribute, Type, unquote
from dfa.ir.types import F32, F64, INDEX, INDEX_WIDTH, bit_width, scalar_of, signed

NARROWEST_INDEX: Final = 8
IEEE: Final = "ieee"
DYNAMIC_DENORMALS: Final = "dynamic"
_DENORMAL_MODES: Final = (IEEE, "preserve-sign", "positive-zero")

_USUAL: Final[Entries] = {"i64": (64,), "i128": (128,)}
"""A 64-bit host, on which a module that states nothing is as likely to run as on LLVM's default."""
_SPARSEST: Final[Entries] = {**_USUAL, "i256": (256,)}
_DENSEST: Final[Entries] = {
    **dict.fromkeys("i16 i32 i64 f16 f32 f64 f80 f128 v".split(), (8,)),
    **{"E": (1,), "p0": (16, 8, 16)},
}
"""Offsets grow with sizes and alignments. What holds at both extremes holds between them."""


class Target:
    """What is known about the machine that will run an op. Get it with `Target.of(op)`.

    `Target()` is a typical 64-bit little-endian machine. Sizes are in bytes and widths are in bits.
    A module may allow several data layouts, and the answer is None, or a width of 0, unless they
    all agree.

    On every target, a concrete `index` is stored in 64 bits, sign-extended from `index_width`. That
    preserves equality and both the signed and the unsigned order.
    """

    def __init__(
        self,
        spec: Entries | None = None,
        string: str | None = None,
        triple: str = "",
        denormals: tuple[str, str] = ("", ""),
        unreadable: bool = False,
        layouts: list[LayoutEntries] | None = None,
    ) -> None:
        self._spec: Entries = spec or {}
        self._string = string
        self._denormals = denormals
        self._unreadable = unreadable
        self.triple = triple
        self._layouts: list[LayoutEntries] = layouts or [LayoutEntries(_USUAL)]
        self._first = self._layouts[0]
        self._others = self._layouts[1:]
        self._machines: list[Target] = []
        stated = self._spec.get("index")
        width = INDEX_WIDTH if stated is None else stated[0]
        self.index_width: int = (
            0 if unreadable or not NARROWEST_INDEX <= width <= INDEX_WIDTH else width
        )
        """The width of `index`. It is 64 if the module states none, and 0 if it is unknown."""
        self.states_index: bool = stated is not None
        self.states_denormals: bool = denormals != ("", "")
        self.states_order: bool = "E" in self._spec or bool(string or triple)
        orders = {layout.big_endian for layout in self._layouts}
        self.big_endian: bool | None = self._first.big_endian if len(orders) == 1 else None
        self.key: str = str([[layout.key for layout in self._layouts], denormals, self.index_width])
        """A string that is equal for targets on which every op gives the same results."""

    @staticmethod
    def of(op: Operation | Value) -> Target:
        """Returns the target that applies to an op or a value, from the ops that enclose it."""
        around: Operation | None
        if isinstance(op, Value):
            around = op.op if op.owner is None else op.owner.parent_op
        else:
            around = op
        stating: list[Shape] = []
        while around is not None:
            shape = around.shape
            if shape.regions and (
                shape.attributes or around.is_isolated or not shape.definition.known
            ):
                stating.append(shape)
            around = around.parent_op
        target = UNSTATED
        while stating:
            target = _inside(target, stating.pop())
        return target

    def assumed(self) -> Target:
        """The most likely of `machines()`. The interpreter runs on this one."""
        return self.machines()[0]

    def machines(self) -> list[Target]:
        """Returns one target for each data layout that may apply."""
        if not self._machines and self._others:
            spec, string, denormals = self._spec, self._string, self._denormals
            self._machines = [
                Target(spec, string, self.triple, denormals, self._unreadable, [layout])
                for layout in self._layouts
            ]
        return self._machines or [self]

    def is_settled(self, type: Type) -> bool:
        """Returns whether a type's size, and the offset of every nested member, are known."""
        if not self._others:
            return self._first.measure(type) is not None
        pending, seen = [type], {type}
        while pending:
            each = pending.pop()
            if self.stride(each) is None:
                return False
            if not isinstance(each, Aggregate):
                continue
            for at, member in enumerate(each.members):
                if self.offset(each, at) is None:
                    return False
                if member not in seen:
                    seen.add(member)
                    pending.append(member)
        return True

    def index_widths(self, portable: bool) -> list[int]:
        """Returns the widths of `index` for which a rewrite must be correct, if known."""
        if not self.index_width:
            return []
        return [INDEX_WIDTH, 32] if portable and not self.states_index else [self.index_width]

    def with_index_width(self, width: int) -> Target:
        """Returns the same target with another width of `index`."""
        return _with_index_width(self, width)

    def size(self, type: Type) -> int | None:
        """Returns how many bytes a load or a store of this type accesses."""
        return self._agreed(type, False)

    def stride(self, type: Type) -> int | None:
        """Returns the distance in bytes between the elements of an array of this type."""
        return self._agreed(type, True)

    def _agreed(self, type: Type, padded: bool) -> int | None:
        found: int | None = None
        for layout in self._layouts:
            measure = layout.measure(type)
            if measure is None:
                return None
            size = measure.stride if padded else measure.size
            if found is not None and size != found:
                return None
            found = size
        return found

    def offset(self, type: Aggregate, index: int) -> int | None:
        """Returns the byte offset of a member. An index into an array may be out of bounds."""
        first = self._first.offset(type, index)
        for layout in self._others:
            if layout.offset(type, index) != first:
                return None
        return first

    def alignment(self, type: Type) -> int | None:
        """Returns an alignment in bytes that suffices for this type under every layout."""
        measures = [layout.measure(type) for layout in self._layouts]
        return max([0 if each is None else each.alignment for each in measures]) or None

    def width(self, type: Type) -> int:
        """Returns the width of an integer, index, float or pointer type, and 0 for any other."""
        if isinstance(type, PointerLike):
            widths = {layout.pointer(type)[0] for layout in self._layouts}
            return widths.pop() if len(widths) == 1 else 0
        return self.index_width if type is INDEX else bit_width(type)

    @property
    def pointer_width(self) -> int:
        """The width of a pointer in the default address space."""
        return self.width(_PLAIN_POINTER)

    def offset_width(self, type: Type) -> int:
        """Returns the least width in which offsets from this pointer or memref may wrap."""
        if not isinstance(type, PointerLike):
            return min(self.index_width, self.offset_width(_PLAIN_POINTER))
        width = self._first.pointer(type)[2]
        for layout in self._others:
            width = min(width, layout.pointer(type)[2])
        return width

    def is_integral(self, type: Type) -> bool:
        """Returns whether this pointer type is known to survive a round trip via an integer."""
        return all(layout.is_integral(type) for layout in self._layouts)

    def stack_space(self) -> int:
        """The address space of stack objects. It is 0 unless exactly one other is stated."""
        stated = {layout.stack_space for layout in self._layouts} - {0}
        return stated.pop() if len(stated) == 1 else 0

    def index(self, number: int) -> int:
        """Wraps an integer to the width of `index`, and returns it as a concrete `index`."""
        width = self.index_width or INDEX_WIDTH
        return signed(number % (1 << width), width) % (1 << INDEX_WIDTH)

    def wrapped(self, value: object, type: Type) -> object:
        """Returns a concrete value with each `index` in it wrapped to the target's width."""
        if self.index_width == INDEX_WIDTH or scalar_of(type) is not INDEX:
            return value
        if isinstance(value, tuple):
            return tuple([self.wrapped(lane, INDEX) for lane in value])
        return self.index(value) if isinstance(value, int) else value

    def denormal_mode(self, type: Type) -> tuple[str, str]:
        """Returns how denormal results, and denormal operands, of a float type are treated.

        Each of the two is "ieee", "preserve-sign", "positive-zero" or "dynamic".
        """
        general, single = self._denormals
        results, _, operands = ((single if type is F32 else "") or general or IEEE).partition(",")
        return _known_mode(results), _known_mode(operands or results)

    def keeps_denormals(self, type: Type) -> bool:
        """Returns whether denormals of this float type follow IEEE and are never flushed."""
        return not self.states_denormals or self.denormal_mode(type) == (IEEE, IEEE)

    def keeping_denormal_results(self) -> Target:
        """Returns the same target, except that it never flushes denormal results."""
        general, single = [self.denormal_mode(type)[1] for type in (F64, F32)]
        return _combined(self, None, "", "", f"{IEEE},{general}", f"{IEEE},{single}")


def _known_mode(mode: str) -> str:
    return mode if mode in _DENORMAL_MODES else DYNAMIC_DENORMALS


def _layouts(
    spec: Entries, string: str | None, triple: str, unreadable: bool
) -> list[LayoutEntries]:
    """The layouts that may come to apply, with the most likely one first."""
    listed = None if string is None else read_layout_string(string)
    implied = [read_layout_string(each) or {} for each in implied_layouts(triple)]
    native = implied[0] if implied else None
    index = {name: entry for name, entry in spec.items() if name == "index"}
    options: list[Entries]
    if unreadable or (string is not None and listed is None):
        options = [native or _USUAL, _SPARSEST, _DENSEST]
    elif listed is not None:
        options = [listed, {**listed, **spec}]
    elif triple and native is None:
        options = [{**base, **spec} for base in (_USUAL, _SPARSEST, _DENSEST, {})]
    elif len(spec) > len(index):
        # A spec cannot hold the entries for vectors and structs, so the triple supplies them.
        options = [{**(native or {}), **spec}, spec]
    else:
        options = [_USUAL, {}] if native is None else []
    options += implied
    layouts = [LayoutEntries({**entries, **index}) for entries in options]
    return list({layout.key: layout for layout in layouts}.values())


def _text(attribute: Attribute | None) -> str:
    return attribute.value if isinstance(attribute, StringAttr) else ""


@cached
def _inside(outer: Target, shape: Shape) -> Target:
    """The target in the regions of an op."""
    spec: Attribute | None = None
    string = triple = general = single = ""
    for entries in (shape.properties, shape.attributes):
        for name, value in entries.items():
            if name not in _STATEMENTS:
                # MLIR knows a spec by its kind, whatever its name is.
                if isinstance(value, OpaqueAttr) and str(value.parts[0]).startswith(
                    "#dlti.dl_spec"
                ):
                    spec = spec or value
                continue
            kind = _STATEMENTS[name]
            if kind == "dlti.dl_spec":
                spec = value
            elif kind == "data_layout":
                string = _text(value)
            elif kind == "target_triple":
                triple = _text(value)
            elif kind == "target":
                triple = triple or _triple_in(value)
            elif kind == "denormal_fp_math":
                general = _both(general, _text(value))
            elif kind == "denormal_fp_math_f32":
                single = _both(single, _text(value))
            elif kind == "denormal_fpenv":
                general = single = DYNAMIC_DENORMALS
            else:
                general = _both(general, _passed(value, "denormal-fp-math"))
                single = _both(single, _passed(value, "denormal-fp-math-f32"))
    if spec is None and not (string or triple or general or single):
        return outer
    return _combined(outer, spec, string, triple, general, single)


_ON_FUNCTIONS: Final = ("denormal_fp_math", "denormal_fp_math_f32", "denormal_fpenv", "passthrough")
_STATEMENTS: Final = {
    "dlti.dl_spec": "dlti.dl_spec",
    **{f"llvm.{name}": name for name in ("data_layout", "target_triple", "target", *_ON_FUNCTIONS)},
    **{name: name for name in _ON_FUNCTIONS},
}


def _both(one: str, other: str) -> str:
    """The denormal mode of a function that may state it twice."""
    return DYNAMIC_DENORMALS if one and other and one != other else one or other


def _passed(passthrough: Attribute, name: str) -> str:
    found = ""
    for item in passthrough.items if isinstance(passthrough, ArrayAttr) else ():
        if isinstance(item, ArrayAttr) and len(item.items) == 2 and _text(item.items[0]) == name:
            found = _both(found, _text(item.items[1]))
    return found


def _triple_in(attribute: Attribute) -> str:
    """The triple of an `#llvm.target<triple = "...">`."""
    tokens = tokens_of(attribute)[:-1]
    return unquote(tokens[tokens.index("triple") + 2]) if "triple" in tokens[:-2] else ""


@cached
def _combined(
    outer: Target, spec: Attribute | None, string: str, triple: str, general: str, single: str
) -> Target:
    own = {} if spec is None else read_spec(spec)
    entries, unreadable = {**outer._spec, **(own or {})}, outer._unreadable or own is None
    listed, named = string or outer._string, triple or outer.triple
    same = spec is None and not string and not triple
    layouts = outer._layouts if same else _layouts(entries, listed, named, unreadable)
    denormals = (general, single) if general or single else outer._denormals
    return Target(entries, listed, named, denormals, unreadable, layouts)


@cached
def _with_index_width(target: Target, width: int) -> Target:
    spec, string, triple = {**target._spec, "index": (width,)}, target._string, target.triple
    layouts = _layouts(spec, string, triple, target._unreadable)
    return Target(spec, string, triple, target._denormals, target._unreadable, layouts)


_PLAIN_POINTER: Final = PointerLike(("pointer",))
UNSTATED: Final = Target(layouts=_layouts({}, None, "", False))
"""The target of a module that states nothing."""
