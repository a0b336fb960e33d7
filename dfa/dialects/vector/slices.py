"""The vector ops that extract and insert a run of elements."""

from __future__ import annotations

from dfa.dialects.origins import overwritten, picked
from dfa.dialects.properties import array_of
from dfa.dialects.shaped import sizes_of
from dfa.dialects.vector.types import (
    RANKED,
    dimensions,
    same_elements,
    vector_of,
    vector_that,
)
from dfa.errors import require
from dfa.interfaces import MovesElements, Pure
from dfa.ir import ArrayAttr, Dialect, IntegerAttr, Same, Shape, Type, scalar_of
from dfa.text import Integer

vector = Dialect.get("vector")

_NUMBERS = array_of("i64", Integer().accepts)


def _numbers(shape: Shape, name: str, count: int | None = None) -> list[int]:
    items = shape.expect(name, ArrayAttr).items
    require(count in (None, len(items)), f"needs {count} entries in '{name}'")
    return [each.value for each in items if isinstance(each, IntegerAttr)]


def _check_inside(shape: Shape, whole: Type, offsets: list[int], lengths: list[int]) -> None:
    require(set(_numbers(shape, "strides")) <= {1}, "can only have strides of 1")
    for offset, length, (size, scales) in zip(offsets, lengths, dimensions(whole), strict=False):
        require(0 <= offset < offset + length <= size, f"has a slice that is not inside {whole}")
        require(length == size or not scales, "must take all of a scalable dimension")


def _verify_extract(shape: Shape) -> None:
    whole, offsets = shape.operand_types[0], _numbers(shape, "offsets")
    require(len(offsets) <= len(sizes_of(whole)), f"has more offsets than {whole} has dimensions")
    lengths = _numbers(shape, "sizes", len(offsets))
    _numbers(shape, "strides", len(offsets))
    _check_inside(shape, whole, offsets, lengths)
    kept = dimensions(whole)
    kept[: len(lengths)] = [(length, kept[at][1]) for at, length in enumerate(lengths)]
    wanted = vector_of(kept, scalar_of(whole))
    require(shape.result_types[0] is wanted, f"needs a result of type {wanted}")


def _places(shape: Shape, whole: Type, part: Type) -> list[int]:
    """The offsets may stop short, and a part of lower rank lacks the first sizes."""
    sizes, lengths = sizes_of(whole), sizes_of(part)
    offsets = _numbers(shape, "offsets") + [0] * len(sizes)
    lengths = (1,) * (len(sizes) - len(lengths)) + lengths
    return picked(sizes, [range(offsets[at], offsets[at] + n) for at, n in enumerate(lengths)])


def _extracted(shape: Shape) -> list[int]:
    return _places(shape, shape.operand_types[0], shape.result_types[0])


def _inserted(shape: Shape) -> list[int] | None:
    part, whole = shape.operand_types
    return overwritten(sizes_of(whole), _places(shape, whole, part))


vector.op(
    "extract_strided_slice",
    Pure,
    MovesElements("source", origins=_extracted),
    operands={"source": RANKED},
    results={"result": RANKED},
    properties=dict.fromkeys(("offsets", "sizes", "strides"), _NUMBERS),
    format="$source attr-dict `:` type($source) `to` type($result)",
    verify=_verify_extract,
)


def _verify_insert(shape: Shape) -> None:
    same_elements(shape)
    part, whole = shape.operand_types
    outer = len(sizes_of(whole)) - len(sizes_of(part))
    require(outer >= 0, f"cannot fit {part} into {whole}")
    _numbers(shape, "strides", len(sizes_of(part)))
    offsets = _numbers(shape, "offsets", len(sizes_of(whole)))
    for offset, size in zip(offsets[:outer], sizes_of(whole), strict=False):
        require(0 <= offset < size, f"has a slice that is not inside {whole}")
    inner = dimensions(whole)[outer:]
    _check_inside(shape, vector_of(inner, scalar_of(whole)), offsets[outer:], list(sizes_of(part)))
    alike = [scales for _, scales in inner] == [scales for _, scales in dimensions(part)]
    require(alike, "needs the same dimensions to be scalable in both vectors")


_WHOLE = Same(RANKED)
vector.op(
    "insert_strided_slice",
    Pure,
    MovesElements("valueToStore dest", origins=_inserted),
    operands={"valueToStore": RANKED, "dest": _WHOLE},
    results={"result": _WHOLE},
    properties=dict.fromkeys(("offsets", "strides"), _NUMBERS),
    format="$valueToStore `,` $dest attr-dict `:` type($valueToStore) `into` type($dest)",
    verify=_verify_insert,
)

_ROW = vector_that("a vector with one dimension", lambda type: len(sizes_of(type)) == 1)
_SCALABLE_ROW = Same(
    vector_that("a scalable vector with one dimension", lambda t: _ROW.accepts(t) and t.scalable)
)


def _check_aligned(shape: Shape, part: Type) -> None:
    same_elements(shape)
    aligned = shape.expect("pos", IntegerAttr).bits % sizes_of(part)[0] == 0
    require(aligned, f"needs a position that is a multiple of {sizes_of(part)[0]}")


vector.op(
    "scalable.extract",
    Pure,
    MovesElements("source"),
    operands={"source": _SCALABLE_ROW},
    results={"result": _ROW},
    properties={"pos": Integer()},
    format="$source `[` $pos `]` attr-dict `:` type($result) `from` type($source)",
    verify=lambda shape: _check_aligned(shape, shape.result_types[0]),
)

vector.op(
    "scalable.insert",
    Pure,
    MovesElements("valueToStore dest"),
    operands={"valueToStore": _ROW, "dest": _SCALABLE_ROW},
    results={"result": _SCALABLE_ROW},
    properties={"pos": Integer()},
    format="$valueToStore `,` $dest `[` $pos `]` attr-dict"
    " `:` type($valueToStore) `into` type($dest)",
    verify=lambda shape: _check_aligned(shape, shape.operand_types[0]),
)
