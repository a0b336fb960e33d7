"""The vector ops that load, store and print. On a tensor, such an op touches no memory."""

from __future__ import annotations

from dfa.dialects.memref.layouts import RANKED as MEMREF
from dfa.dialects.memref.layouts import as_memref, strided, vector_window
from dfa.dialects.properties import ALIGNMENT, BOOLEAN
from dfa.dialects.shaped import INDEXED, RANKED_TENSOR, STATIC_MEMREF, check_subscripts, sizes_of
from dfa.dialects.vector.types import (
    MASK,
    RANKED,
    VECTOR,
    type_in,
    vector_that,
)
from dfa.errors import require
from dfa.interfaces import (
    Effects,
    Indexes,
    MovesElements,
    Views,
    When,
    Window,
)
from dfa.ir import (
    INDEX,
    Constraint,
    Dialect,
    MemRefType,
    Operation,
    Same,
    Shape,
    Type,
    VectorType,
    bit_width,
    integer_width,
    scalar_of,
)
from dfa.ir.constraints import TypeRule
from dfa.text import STRING, Format, OneOf, Syntax, Writer, declare_attribute

vector = Dialect.get("vector")


def _is_on_memref(shape: Shape) -> bool:
    return isinstance(type_in(shape, "base"), MemRefType)


_MAY_BE_OUT_OF_BOUNDS = Effects(traps=True)
READS_BASE = _MAY_BE_OUT_OF_BOUNDS, When(_is_on_memref, Effects(reads="base"))
WRITES_BASE = _MAY_BE_OUT_OF_BOUNDS, When(_is_on_memref, Effects(writes="base"))


def moved_type(shape: Shape) -> Type:
    """The type of the vector that an op stores, or else loads."""
    stores = any(group.name == "valueToStore" for group in shape.definition.operands)
    return type_in(shape, "valueToStore") if stores else shape.result_types[0]


def _check_base(shape: Shape, subscripts: str) -> None:
    base = type_in(shape, "base")
    check_subscripts(base, len(shape.positions(subscripts)))
    require(scalar_of(base) is scalar_of(moved_type(shape)), f"needs a vector of {scalar_of(base)}")


def _verify_plain(shape: Shape) -> None:
    base, moved = as_memref(type_in(shape, "base")), moved_type(shape)
    assert isinstance(moved, VectorType)
    layout = strided(base)
    adjacent = layout is None or layout.strides[-1:] in ((), (1,))
    require(adjacent or moved.count == 1, "needs a memref whose last stride is 1")
    require(
        len(sizes_of(moved)) <= len(sizes_of(base)), f"needs a vector of at most the rank of {base}"
    )
    if isinstance(base.element, VectorType):
        require(base.element is moved, f"needs a vector of type {base.element}")
        check_subscripts(base, len(shape.positions("indices")))
    else:
        _check_base(shape, "indices")


def _window(op: Operation) -> Window | None:
    masked = any(group.name == "mask" for group in op.shape.definition.operands)
    full = not masked and not is_masked(op)
    return vector_window(op.operand("base"), op.group("indices"), moved_type(op.shape), None, full)


def is_masked(op: Operation) -> bool:
    return op.parent_op is not None and op.parent_op.name == "vector.mask"


_INDEXES = Indexes("base", _window)
_HINTS = {"nontemporal?": BOOLEAN, "alignment?": ALIGNMENT}
vector.op(
    "load",
    *READS_BASE,
    _INDEXES,
    operands={"base": MEMREF, "indices*": INDEX},
    results={"result": VECTOR},
    properties=_HINTS,
    format="$base `[` $indices `]` attr-dict `:` type($base) `,` type($result)",
    verify=_verify_plain,
)

vector.op(
    "store",
    *WRITES_BASE,
    _INDEXES,
    operands={"valueToStore": VECTOR, "base": MEMREF, "indices*": INDEX},
    properties=_HINTS,
    format="$valueToStore `,` $base `[` $indices `]` attr-dict"
    " `:` type($base) `,` type($valueToStore)",
    verify=_verify_plain,
)


def _define_masked(load: str, store: str, mask: Constraint, compared: slice) -> None:
    """`compared` picks the sizes in which the mask and the vector must agree."""

    def verify(shape: Shape) -> None:
        _check_base(shape, "indices")
        fits = sizes_of(type_in(shape, "mask"))[compared] == sizes_of(moved_type(shape))[compared]
        require(fits, "needs a mask with the sizes of its vector")

    place: dict[str, TypeRule] = {"base": MEMREF, "indices*": INDEX, "mask": mask}
    loaded = Same(RANKED)
    form = "$base `[` $indices `]` `,` $mask `,` ${0} attr-dict"
    form += " `:` type($base) `,` type($mask) `,` type(${0})"
    vector.op(
        load,
        *READS_BASE,
        _INDEXES,
        operands={**place, "pass_thru": loaded},
        results={"result": loaded},
        properties={"alignment?": ALIGNMENT},
        format=form.format("pass_thru") + " `into` type($result)",
        verify=verify,
    )
    vector.op(
        store,
        *WRITES_BASE,
        _INDEXES,
        operands={**place, "valueToStore": RANKED},
        properties={"alignment?": ALIGNMENT},
        format=form.format("valueToStore"),
        verify=verify,
    )


_FIXED_MASK = vector_that("a fixed vector of i1", lambda t: MASK.accepts(t) and not t.scalable)
_define_masked("maskedload", "maskedstore", MASK, slice(None))
_define_masked("expandload", "compressstore", _FIXED_MASK, slice(1))


def _verify_scattered(shape: Shape) -> None:
    _check_base(shape, "offsets")
    fits = all(
        sizes_of(type_in(shape, n)) == sizes_of(moved_type(shape)) for n in ("indices", "mask")
    )
    require(fits, "needs indices and a mask with the sizes of its vector")


_SCATTERED: dict[str, TypeRule] = {
    "base": INDEXED,
    "offsets*": INDEX,
    "indices": vector_that("a vector of integers", lambda t: t.shape and integer_width(t.element)),
    "mask": MASK,
}
_SCATTERED_FORM = (
    "$base `[` $offsets `]` ` ` `[` $indices `]` `,` $mask `,` ${0} attr-dict"
    " `:` type($base) `,` type($indices) `,` type($mask) `,` type(${0})"
)
_GATHERED = Same(RANKED)
vector.op(
    "gather",
    *READS_BASE,
    MovesElements("base pass_thru"),
    operands={**_SCATTERED, "pass_thru": _GATHERED},
    results={"result": _GATHERED},
    properties={"alignment?": ALIGNMENT},
    format=_SCATTERED_FORM.format("pass_thru") + " `into` type($result)",
    verify=_verify_scattered,
)

vector.op(
    "scatter",
    *WRITES_BASE,
    MovesElements("valueToStore base"),
    operands={**_SCATTERED, "valueToStore": RANKED},
    results={"result?": RANKED_TENSOR},
    properties={"alignment?": ALIGNMENT},
    format=_SCATTERED_FORM.format("valueToStore") + " (`->` type($result)^)?",
    verify=_verify_scattered,
)


def _verify_type_cast(shape: Shape) -> None:
    types = [as_memref(each) for each in shape.operand_types + shape.result_types]
    require(types[0].space is types[1].space, "must keep the memory space")
    flat = {(sizes_of(each) + sizes_of(each.element), scalar_of(each.element)) for each in types}
    require(len(flat) == 1, "can only move dimensions between the memref and its elements")
    for each in types:
        plain = strided(MemRefType.get(each.shape, each.element))
        require(strided(each) in (None, plain), "needs memrefs with the identity layout")


vector.op(
    "type_cast",
    # A vector may be padded or packed, so its lanes need not lie where the scalars did.
    Views("memref", lambda op, layout: None),
    operands={"memref": STATIC_MEMREF},
    results={"result": MEMREF},
    format="$memref attr-dict `:` type($memref) `to` type($result)",
    verify=_verify_type_cast,
)

PUNCTUATION = declare_attribute(
    vector, "punctuation", {"value": OneOf("no_punctuation newline comma open close")}
)
_NEWLINE = PUNCTUATION.get(value="newline")


def _prints_more_than_punctuation(shape: Shape) -> bool:
    return bool(shape.operand_types) or "stringLiteral" in shape.properties


def _write_punctuation(out: Writer) -> None:
    out.space()
    PUNCTUATION.write_stripped(out, out.take("punctuation") or _NEWLINE)


def _shows_punctuation(out: Writer) -> bool:
    """With nothing after the op's name, the next op's result would be read as its operand."""
    shape = out.shape
    return shape.attr("punctuation") is not _NEWLINE or not _prints_more_than_punctuation(shape)


def _verify_print(shape: Shape) -> None:
    alone = not shape.operand_types and shape.attr("punctuation") is _NEWLINE
    require(alone or "stringLiteral" not in shape.properties, "prints a string on its own")


vector.op(
    "print",
    Effects(observable=True),
    operands={
        "source?": Constraint("a number or a vector", lambda t: bit_width(t) or VECTOR.accepts(t))
    },
    properties={"punctuation": PUNCTUATION.as_property(_NEWLINE), "stringLiteral?": STRING},
    format=Format(
        "($source^ `:` type($source))?"
        " oilist(`str` $stringLiteral | `punctuation` custom<Punctuation>^) attr-dict",
        Punctuation=Syntax(
            lambda reader, draft: draft.attributes.update(punctuation=PUNCTUATION.read(reader)),
            _write_punctuation,
            _shows_punctuation,
        ),
    ),
    verify=_verify_print,
)
