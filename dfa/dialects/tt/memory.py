"""The ops of tt that touch memory: through pointers, block pointers and descriptors.

Other programs of the grid see what an atomic does, so it declares no effects and may do anything.
"""

from __future__ import annotations

from math import prod

from dfa.dialects.constraints import BOOL_LIKE, bool_like
from dfa.dialects.properties import BOOLEAN
from dfa.dialects.shaped import sizes_of
from dfa.dialects.tt.types import (
    CACHE_MODIFIERS,
    DESCRIPTOR,
    EVICTION_POLICIES,
    INTEGER_TENSOR,
    POINTER,
    POINTERS,
    TENSOR,
    enumeration,
    pointee,
    tt,
)
from dfa.errors import require
from dfa.interfaces import Effects, Pure, When
from dfa.ir import (
    EVEN_SEGMENTS,
    I1,
    I32,
    I64,
    TRUE,
    Derived,
    Property,
    Same,
    Shape,
    Type,
)
from dfa.ir.constraints import TypeRule
from dfa.text import FLAG, DeclaredType, Draft, Format, Integer, Integers, Reader, Syntax


def _mask(pointer: Type) -> Type | None:
    loaded = pointee(pointer)
    return None if loaded is None else bool_like(loaded)


_DATA = Derived("ptr", pointee)
_MASK = {"mask?": Derived("ptr", _mask)}
_HINTS = {
    "cacheModifier": ("cache", enumeration(CACHE_MODIFIERS, 1)),
    "evictionPolicy": ("evict", enumeration(EVICTION_POLICIES, 1)),
}
_CACHING = {"cachePolicy?": Property()}
_BOUNDARY = {"boundaryCheck?": Integers(I32)}
_PADDING = "zero nan"


def _read_hints(reader: Reader, draft: Draft) -> None:
    """Earlier versions have these clauses. They are printed as attributes, which all can read."""
    while reader.peek_word() in _HINTS:
        name, kind = _HINTS[reader.word()]
        reader.expect("=")
        hint = kind.read(reader)
        if hint is None:
            raise reader.expected(kind.summary)
        draft.attributes[name] = hint


def _hinted(before: str, types: str) -> Format:
    return Format(
        f"{before} custom<Hints> attr-dict `:` {types}", Hints=Syntax(_read_hints, lambda _: None)
    )


tt.op(
    "load",
    When(lambda shape: shape.attr("isVolatile") is not TRUE, Effects(reads="ptr")),
    operands={"ptr": POINTERS, **_MASK, "other?": _DATA},
    results={"result": _DATA},
    properties={
        "isVolatile": Integer(I1, default=0, summary=BOOLEAN.summary),
        "padding?": enumeration(_PADDING, 1),
        **_CACHING,
        **_BOUNDARY,
    },
    format=_hinted("$ptr (`,` $mask^)? (`,` $other^)?", "type($ptr)"),
    verify=lambda shape: require(
        shape.positions("mask") or not shape.positions("other"), "needs a mask to have 'other'"
    ),
)
tt.op(
    "store",
    Effects(writes="ptr"),
    operands={"ptr": POINTERS, "value": _DATA, **_MASK},
    properties={"ignore_cta?": FLAG, **_CACHING, **_BOUNDARY},
    format=_hinted("$ptr `,` $value (`,` $mask^)?", "type($ptr)"),
)

_ORDERING = {
    "sem": enumeration("relaxed acquire release acq_rel", 1),
    "scope": enumeration("gpu cta sys", 1),
}
_ORDERED = "$sem `,` $scope `,` "
_SIGNATURE = " attr-dict `:` functional-type(operands, results)"

tt.op(
    "atomic_load",
    operands={"ptr": POINTERS, **_MASK},
    results={"result": _DATA},
    properties=_ORDERING,
    format=_ORDERED + "operands" + _SIGNATURE,
)
tt.op(
    "atomic_store",
    operands={"ptr": POINTERS, "value": _DATA, **_MASK},
    properties=_ORDERING,
    format=_ORDERED + "operands attr-dict `:` type($ptr)",
)
tt.op(
    "atomic_poll",
    operands={"ptr": POINTERS, "expected": _DATA, "timeout?": I64},
    results={"result": BOOL_LIKE},
    properties=_ORDERING,
    format=_ORDERED + "$ptr `,` $expected (`timeout` $timeout^)? attr-dict `:`"
    " type($ptr) `,` type($expected) `->` type($result)",
)
tt.op(
    "atomic_rmw",
    operands={"ptr": POINTERS, "val": _DATA, **_MASK},
    results={"result": _DATA},
    properties={
        "atomic_rmw_op": enumeration("and or xor add fadd max min umax umin exch", 1),
        **_ORDERING,
    },
    format="$atomic_rmw_op `,` " + _ORDERED + "operands" + _SIGNATURE,
)
tt.op(
    "atomic_cas",
    operands={"ptr": POINTERS, "cmp": _DATA, "val": _DATA},
    results={"result": _DATA},
    properties=_ORDERING,
    format=_ORDERED + "operands" + _SIGNATURE,
)
tt.op("grid_dependency_wait", format="attr-dict")
tt.op("grid_dependency_launch_dependents", format="attr-dict")

_BLOCK = Same(POINTER.constraint)


def _base(block: Type) -> Type | None:
    """The pointer to the elements of a block pointer."""
    element = getattr(pointee(block), "element", None)
    return None if element is None else POINTER.get(pointee_type=element)


tt.op(
    "make_tensor_ptr",
    Pure,
    operands={"base": Derived("result", _base), "shape*": I64, "strides*": I64, "offsets*": I32},
    results={"result": POINTER.constraint},
    properties={"order": Integers(I32)},
    traits=EVEN_SEGMENTS,
    format="$base `,` `[` $shape `]` `,` `[` $strides `]` `,` `[` $offsets `]` attr-dict `:`"
    " type($result)",
)
tt.op(
    "advance",
    Pure,
    operands={"ptr": _BLOCK, "offsets*": I32},
    results={"result": _BLOCK},
    format="$ptr `,` `[` $offsets `]` attr-dict `:` type($result)",
)

tt.op(
    "make_tensor_descriptor",
    Pure,
    operands={"base": POINTER.constraint, "shape*": I32, "strides*": I64},
    results={"result": DESCRIPTOR.constraint},
    properties={"padding": enumeration(_PADDING, 1, "zero")},
    traits=EVEN_SEGMENTS,
    format="$base `,` `[` $shape `]` `,` `[` $strides `]` attr-dict `:`"
    " type($base) `,` type($result)",
)


def _verify_block(shape: Shape) -> None:
    descriptor = shape.operand_types[0]
    assert isinstance(descriptor, DeclaredType)
    moved = (shape.result_types or shape.operand_types[1:])[0]
    whole = prod(descriptor.parameters["shape"]) == prod(sizes_of(moved))
    require(whole, f"needs {moved} to have as many elements as a block of {descriptor}")


_DESCRIBED = {"desc": DESCRIPTOR.constraint}
_STORED = "$desc `[` $indices `]` `,` $src attr-dict `:` qualified(type($desc)) `,` type($src)"
_ROWS: dict[str, TypeRule] = {**_DESCRIBED, "x_offsets": INTEGER_TENSOR, "y_offset": I32}

tt.op(
    "descriptor_load",
    Effects(reads="desc"),
    operands={**_DESCRIBED, "indices*": I32},
    results={"result": TENSOR},
    properties=_CACHING,
    format=_hinted("$desc `[` $indices `]`", "qualified(type($desc)) `->` type($result)"),
    verify=_verify_block,
)
tt.op(
    "descriptor_store",
    Effects(writes="desc"),
    operands={**_DESCRIBED, "src": TENSOR, "indices*": I32},
    format=_STORED,
    verify=_verify_block,
)
tt.op(
    "descriptor_reduce",
    operands={**_DESCRIBED, "src": TENSOR, "indices*": I32},
    properties={"kind": enumeration("add min max inc dec and or xor", 1)},
    format="$kind `,` " + _STORED,
    verify=_verify_block,
)
tt.op(
    "descriptor_gather",
    Effects(reads="desc"),
    operands=_ROWS,
    results={"result": TENSOR},
    format="$desc `[` $x_offsets `,` $y_offset `]`" + _SIGNATURE,
)
tt.op(
    "descriptor_scatter",
    Effects(writes="desc"),
    operands={**_ROWS, "src": TENSOR},
    format="$desc `[` $x_offsets `,` $y_offset `]` `,` $src attr-dict `:` type(operands)",
)
