"""The vector ops that make vectors, take them apart, and rearrange their elements."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod

from dfa.dialects.directives import DIRECTIVES
from dfa.dialects.index_lists import IndexList
from dfa.dialects.origins import overwritten, picked, transposed
from dfa.dialects.shaped import check_same_elements, sizes_of
from dfa.dialects.vector.types import (
    FIXED,
    RANKED,
    VECTOR,
    dimensions,
    same_elements,
    vector_of,
    vector_that,
)
from dfa.errors import require
from dfa.interfaces import HasRange, MovesElements, Pure, Slices
from dfa.ir import (
    ANY,
    DYNAMIC,
    INDEX,
    DenseArrayAttr,
    Derived,
    Dialect,
    FloatType,
    IntegerType,
    Operation,
    Same,
    Shape,
    Type,
    Value,
    VectorType,
    bit_width,
    scalar_of,
)
from dfa.text import Format, Integers

vector = Dialect.get("vector")

_POISON = -1
"""As a position, it gives poison."""
_POSITIONS = IndexList("dynamic_position", "static_position")
_MOST_RESULTS = 1 << 24
_CAST = "$source attr-dict `:` type($source) `to` type(results)"

vector.op(
    "vscale",
    Pure,
    HasRange(lambda _: (1, (1 << 63) - 1, 1, (1 << 63) - 1)),
    results={"res": INDEX},
    format="attr-dict",
    result_name=lambda _: "vscale",
)


def _steps(shape: Shape) -> tuple[int, int] | None:
    [(size, scales)] = dimensions(shape.result_types[0])
    return None if scales else (0, size - 1)


vector.op(
    "step",
    Pure,
    HasRange.between(_steps),
    results={
        "result": vector_that(
            "a vector of index with one dimension",
            lambda type: type.element is INDEX and len(sizes_of(type)) == 1,
        )
    },
    format="attr-dict `:` type($result)",
)


def _verify_broadcast(shape: Shape) -> None:
    source, result = shape.operand_types[0], shape.result_types[0]
    require(source is scalar_of(source) or VECTOR.accepts(source), "needs a scalar or a vector")
    same_elements(shape)
    given, wanted = dimensions(source), dimensions(result)
    pairs = zip(reversed(given), reversed(wanted), strict=False)
    fits = len(given) <= len(wanted) and all(one in (other, (1, False)) for one, other in pairs)
    require(fits, f"cannot broadcast {source} to {result}")


def _repeated(shape: Shape) -> list[int]:
    given, wanted = sizes_of(shape.operand_types[0]), sizes_of(shape.result_types[0])
    sizes = (1,) * (len(wanted) - len(given)) + given
    pairs = zip(sizes, wanted, strict=True)
    return picked(sizes, [[at % size for at in range(count)] for size, count in pairs])


vector.op(
    "broadcast",
    Pure,
    MovesElements("source", origins=_repeated),
    operands="source",
    results={"vector": VECTOR},
    format=_CAST,
    verify=_verify_broadcast,
)


def _verify_shape_cast(shape: Shape) -> None:
    same_elements(shape)
    source, result = shape.operand_types[0], shape.result_types[0]
    require(prod(sizes_of(source)) == prod(sizes_of(result)), "must keep the number of elements")
    scalable = [sum(scales for _, scales in dimensions(each)) for each in (source, result)]
    require(scalable[0] == scalable[1], "must keep the number of scalable dimensions")


def _verify_bitcast(shape: Shape) -> None:
    types = shape.operand_types[0], shape.result_types[0]
    given, wanted = map(sizes_of, types)
    fits = len(given) == len(wanted) and given[:-1] == wanted[:-1]
    require(fits, "can change only the size of the last dimension")
    # The width of an index is the target's to say.
    if all(isinstance(scalar_of(each), IntegerType | FloatType) for each in types):
        bits = {prod(sizes_of(each)[-1:]) * bit_width(scalar_of(each)) for each in types}
        require(len(bits) == 1, "must keep the number of bits")


for _name, _rule in (("shape_cast", _verify_shape_cast), ("bitcast", _verify_bitcast)):
    vector.op(
        _name,
        Pure,
        *([MovesElements("source", in_order=True)] if _name == "shape_cast" else []),
        operands={"source": VECTOR},
        results={"result": VECTOR},
        format=_CAST,
        verify=_rule,
    )


def _verify_transpose(shape: Shape) -> None:
    same_elements(shape)
    source, order = sizes_of(shape.operand_types[0]), shape.expect("permutation", DenseArrayAttr)
    require(sorted(order.values) == list(range(len(source))), "needs each dimension once")
    fits = tuple(source[at] for at in order.values) == sizes_of(shape.result_types[0])
    require(fits, "needs a result with the permuted sizes")


def _transposed(shape: Shape) -> list[int]:
    order = shape.expect("permutation", DenseArrayAttr).values
    return transposed(sizes_of(shape.operand_types[0]), order)


vector.op(
    "transpose",
    Pure,
    MovesElements("vector", origins=_transposed),
    operands={"vector": VECTOR},
    results={"result": VECTOR},
    properties={"permutation": Integers()},
    format="$vector `,` $permutation attr-dict `:` type($vector) `to` type($result)",
    verify=_verify_transpose,
)


def _rest(shape: Shape, whole: Type) -> Type:
    """The type of what lies at the op's position in a vector."""
    position, all_sizes = shape.expect("static_position", DenseArrayAttr).values, sizes_of(whole)
    require(len(position) <= len(all_sizes), f"has more positions than {whole} has dimensions")
    for index, size in zip(position, all_sizes, strict=False):
        require(index == DYNAMIC or _POISON <= index < size, f"has no position {index} in {whole}")
    left = dimensions(whole)[len(position) :]
    return vector_of(left, scalar_of(whole)) if left else scalar_of(whole)


def _verify_extract(shape: Shape) -> None:
    _POSITIONS.checked(shape)
    result, rest = shape.result_types[0], _rest(shape, shape.operand_types[0])
    # A scalar and a vector of one element may stand for each other.
    single = any(
        VECTOR.accepts(one) and sizes_of(one) == (1,) and scalar_of(one) is other
        for one, other in ((result, rest), (rest, result))
    )
    require(result is rest or single, f"needs a result of type {rest}, not {result}")


def _verify_insert(shape: Shape) -> None:
    value, whole = shape.operand_types[:2]
    check_same_elements(value, whole)
    rest = _rest(shape, whole)
    fits = len(dimensions(value)) == len(dimensions(rest))
    require(fits and VECTOR.accepts(value) == VECTOR.accepts(rest), f"needs a value like {rest}")


def _ranges(op: Operation) -> list[tuple[int | Value, int, int]]:
    """The verifier has checked the static positions, and one may ask for poison on purpose."""
    return [(0 if isinstance(each, int) else each, 1, 1) for each in _POSITIONS.entries(op)]


def _at_position(shape: Shape, whole: int = 0) -> list[int] | None:
    """The places in the operand `whole` that a static position names, unless it asks for poison."""
    position = shape.expect("static_position", DenseArrayAttr).values
    if any(index < 0 for index in position):
        return None
    sizes = sizes_of(shape.operand_types[whole])
    return picked(sizes, [[index] for index in position] + [*map(range, sizes[len(position) :])])


def _inserted(shape: Shape) -> list[int] | None:
    places = _at_position(shape, whole=1)
    if places is None or len(places) != prod(sizes_of(shape.operand_types[0])):
        return None
    return overwritten(sizes_of(shape.operand_types[1]), places)


_POSITION = "`` custom<DynamicIndexList>($dynamic_position, $static_position) attr-dict"

vector.op(
    "extract",
    Pure,
    MovesElements("source", origins=_at_position),
    Slices("source", _ranges),
    operands={"source": VECTOR, "dynamic_position*": INDEX},
    results="result",
    properties={"static_position": Integers()},
    format=Format(f"$source {_POSITION} `:` type($result) `from` type($source)", **DIRECTIVES),
    verify=_verify_extract,
)

_WHOLE = Same(VECTOR)
vector.op(
    "insert",
    Pure,
    MovesElements("valueToStore dest", origins=_inserted),
    Slices("dest", _ranges),
    operands={"valueToStore": ANY, "dest": _WHOLE, "dynamic_position*": INDEX},
    results={"result": _WHOLE},
    properties={"static_position": Integers()},
    format=Format(
        f"$valueToStore `,` $dest ` ` {_POSITION} `:` type($valueToStore) `into` type($dest)",
        **DIRECTIVES,
    ),
    verify=_verify_insert,
)


def _check_count(whole: Type, elements: Sequence[Type]) -> None:
    count = prod(sizes_of(whole))
    require(len(elements) == count, f"needs {count} elements for {whole}, not {len(elements)}")


def _each_element(whole: Type) -> list[Type] | None:
    count = prod(sizes_of(whole))
    return [scalar_of(whole)] * count if count <= _MOST_RESULTS else None


vector.op(
    "from_elements",
    Pure,
    MovesElements("elements", in_order=True),
    operands={"elements*": Derived("dest", scalar_of)},
    results={"dest": FIXED},
    format="$elements attr-dict `:` type($dest)",
    verify=lambda shape: _check_count(shape.result_types[0], shape.operand_types),
)

vector.op(
    "to_elements",
    Pure,
    MovesElements("source"),
    operands={"source": VECTOR},
    results={"elements*": Derived("source", _each_element)},
    format="$source attr-dict `:` type($source)",
    verify=lambda shape: _check_count(shape.operand_types[0], shape.result_types),
)


def _shuffled(source: Type, mask: object) -> Type | None:
    if not isinstance(mask, DenseArrayAttr) or not mask.values or not VECTOR.accepts(source):
        return None
    return VectorType.get((len(mask.values), *sizes_of(source)[1:]), scalar_of(source))


def _verify_shuffle(shape: Shape) -> None:
    same_elements(shape)
    first, second = map(sizes_of, shape.operand_types)
    fits = len(first) == len(second) and first[1:] == second[1:]
    require(fits, "needs vectors that differ only in their first size")
    rows = prod(first[:1]) + prod(second[:1])
    for index in shape.expect("mask", DenseArrayAttr).values:
        require(_POISON <= index < rows, f"has no row {index} to pick")


def _rows(shape: Shape) -> list[int] | None:
    mask = shape.expect("mask", DenseArrayAttr).values
    width = prod(sizes_of(shape.operand_types[0])[1:])
    return None if _POISON in mask else [row * width + at for row in mask for at in range(width)]


vector.op(
    "shuffle",
    Pure,
    MovesElements("v1 v2", origins=_rows),
    operands={"v1": FIXED, "v2": FIXED},
    results={"vector": Derived("v1 mask", _shuffled)},
    properties={"mask": Integers()},
    format="operands $mask attr-dict `:` type(operands)",
    verify=_verify_shuffle,
)


def _doubled(type: Type) -> Type:
    *outer, (size, scales) = dimensions(type) or [(1, False)]
    return vector_of([*outer, (2 * size, scales)], scalar_of(type))


def _halved(type: Type) -> Type | None:
    *outer, (size, scales) = dimensions(type) or [(1, False)]
    return None if size % 2 else vector_of([*outer, (size // 2, scales)], scalar_of(type))


def _alternating(shape: Shape) -> list[int]:
    count = prod(sizes_of(shape.operand_types[0]))
    return transposed((2, count), (1, 0))


_HALF = Same(VECTOR)
vector.op(
    "interleave",
    Pure,
    MovesElements("lhs rhs", origins=_alternating),
    operands={"lhs": _HALF, "rhs": _HALF},
    results={"result": Derived("lhs", _doubled)},
    format="$lhs `,` $rhs attr-dict `:` type($lhs) `->` type($result)",
)

vector.op(
    "deinterleave",
    Pure,
    MovesElements("source"),
    operands={"source": RANKED},
    results=dict.fromkeys(("res1", "res2"), Derived("source", _halved)),
    format="$source attr-dict `:` type($source) `->` type($res1)",
)
