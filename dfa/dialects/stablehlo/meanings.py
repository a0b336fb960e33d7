"""What StableHLO's ops without regions compute, where an interface can say it exactly.

StableHLO has no poison. Its divisions, shifts and conversions to integers give some value for every
operand, so they only complete a primitive. Complex, quantised and 8-bit floats declare none.
"""

from __future__ import annotations

from collections.abc import Callable

from dfa.dialects.origins import concatenated, picked, transposed
from dfa.dialects.properties import integer, integers
from dfa.dialects.stablehlo.rules import kind_of, ranked_sizes
from dfa.interfaces import (
    Completes,
    Composes,
    Computes,
    HasRange,
    Measures,
    MovesElements,
    Sub,
    When,
    Xor,
    primitive,
)
from dfa.ir import DYNAMIC, F32, I1, FloatType, Shape, Type, bit_width, scalar_of, with_scalar
from dfa.text import DeclaredAttr

# The primitive for booleans, signed integers, unsigned integers and floats. `+` marks one that the
# op completes.
_ELEMENTWISE = """
add                     or   add    add    fadd
subtract                -    sub    sub    fsub
multiply                and  mul    mul    fmul
divide                  -    +divs  +divu  fdiv
remainder               -    +rems  +remu  frem
maximum                 or   maxs   maxu   maximum
minimum                 and  mins   minu   minimum
and                     and  and    and    -
or                      or   or     or     -
xor                     xor  xor    xor    -
shift_left              -    +shl   +shl   -
shift_right_arithmetic  -    +shrs  +shrs  -
shift_right_logical     -    +shru  +shru  -
abs                     -    abs    -      fabs
popcnt                  -    ctpop  ctpop  -
count_leading_zeros     -    ctlz   ctlz   -
"""
_ON_FLOATS = """
    negate=fneg round_nearest_afz=round round_nearest_even=roundeven is_finite=isfinite power=pow
    sine=sin cosine=cos exponential=exp exponential_minus_one=expm1 log_plus_one=log1p
    ceil floor sqrt rsqrt cbrt log tan tanh atan2
"""
_MOVES = {
    "operand": "broadcast broadcast_in_dim dynamic_broadcast_in_dim transpose reverse slice"
    " dynamic_slice real_dynamic_slice",
    "inputs": "concatenate",
    "operand update": "dynamic_update_slice",
    "operand padding_value": "pad dynamic_pad",
}

MEANINGS: dict[str, list[object]] = {}
"""The declarations of each op, by its name in the dialect."""


def _declare(name: str, declaration: object, test: Callable[[Shape], object] | None = None) -> None:
    MEANINGS.setdefault(name, []).append(declaration if test is None else When(test, declaration))


def _kind(type: Type) -> str:
    element = scalar_of(type)
    return "-" if isinstance(element, FloatType) and not element.fraction else kind_of(element)


def _same_layout(types: tuple[Type, ...]) -> bool:
    """An op's types may be more or less static than each other, but a primitive's may not."""
    return len({with_scalar(type, I1) for type in types}) == 1


def _on(kinds: str) -> Callable[[Shape], bool]:
    return lambda shape: (
        _kind(shape.operand_types[0]) in kinds
        and _same_layout(shape.operand_types + shape.result_types)
        and shape.attr("result_accuracy") is None
    )


def _meaning(word: str) -> object:
    return Completes(primitive(word[1:])) if word[0] == "+" else Computes(primitive(word))


for _line in _ELEMENTWISE.strip().splitlines():
    _name, *_words = _line.split()
    for _letter, _word in zip("biuf", _words, strict=True):
        if _word != "-":
            _declare(_name, _meaning(_word), _on(_letter))
for _entry in _ON_FLOATS.split():
    _declare(_entry.partition("=")[0], _meaning(_entry.rpartition("=")[2]), _on("f"))

_declare("not", Composes("operand", (Xor, -1)), _on("biu"))
_declare("negate", Composes(0, (Sub, "operand")), _on("iu"))


def _clamps(kinds: str) -> Callable[[Shape], bool]:
    """A bound may be one element, or may be more or less static than the operand."""
    return lambda shape: (
        _kind(shape.result_types[0]) in kinds and shape.operand_types[1] is shape.result_types[0]
    )


for _kinds, _larger, _smaller in [
    ("i", "maxs", "mins"),
    ("bu", "maxu", "minu"),
    ("f", "maximum", "minimum"),
]:
    _steps = (primitive(_larger), "min"), (primitive(_smaller), "max")
    _declare("clamp", Composes("operand", *_steps), _clamps(_kinds))


def _word_in(shape: Shape, name: str) -> str:
    attribute = shape.attr(name)
    return str(attribute.parameters["value"]) if isinstance(attribute, DeclaredAttr) else "NOTYPE"


def _predicate(shape: Shape) -> str:
    direction, kind = _word_in(shape, "comparison_direction").lower(), _kind(shape.operand_types[0])
    if kind == "f":
        return "une" if direction == "ne" else "o" + direction
    return direction if direction in ("eq", "ne") else ("s" if kind == "i" else "u") + direction


def _compares(kinds: str, order: str) -> Callable[[Shape], bool]:
    return lambda shape: _on(kinds)(shape) and _word_in(shape, "compare_type") in ("NOTYPE", order)


for _kinds, _order in [("bu", "UNSIGNED"), ("i", "SIGNED"), ("f", "FLOAT")]:
    _compare = primitive("fcompare" if _kinds == "f" else "compare")
    _declare("compare", Computes(_compare, predicate=_predicate), _compares(_kinds, _order))


def _selects(shape: Shape) -> bool:
    test, *values = shape.operand_types + shape.result_types
    alike = with_scalar(values[0], I1) is test or not getattr(test, "shape", ())
    return alike and len(set(values)) == 1


_declare("select", _meaning("select"), _selects)


def _converts(sources: str, targets: str) -> Callable[[Shape], bool]:
    def test(shape: Shape) -> bool:
        source, target = shape.operand_types[0], shape.result_types[0]
        # XLA may reach a narrow float by way of f32, and so round twice.
        fits = scalar_of(source) is F32 or bit_width(scalar_of(source)) <= 16
        once = fits or _kind(target) != "f" or bit_width(scalar_of(target)) >= 32
        return once and _on(sources)(shape) and _kind(target) in targets

    return test


# A conversion to a boolean is a comparison with zero.
for _sources, _targets, _word in [
    ("i", "iu", "casts"),
    ("bu", "iu", "castu"),
    ("i", "f", "sitofp"),
    ("bu", "f", "uitofp"),
    ("f", "f", "fconvert"),
    ("f", "i", "+fptosi"),
    ("f", "u", "+fptoui"),
]:
    _declare("convert", _meaning(_word), _converts(_sources, _targets))


def _keeps_width(shape: Shape) -> bool:
    source, target = shape.operand_types[0], shape.result_types[0]
    alike = bit_width(scalar_of(source)) == bit_width(scalar_of(target))
    return alike and _on("iuf")(shape) and _kind(target) in "iuf"


_declare("bitcast_convert", _meaning("bitcast"), _keeps_width)


def _transposed(shape: Shape) -> list[int]:
    return transposed(ranked_sizes(shape.operand_types[0]), integers(shape, "permutation"))


def _reversed(shape: Shape) -> list[int]:
    sizes, turned = ranked_sizes(shape.operand_types[0]), integers(shape, "dimensions")
    return picked(sizes, [range(n)[:: -1 if at in turned else 1] for at, n in enumerate(sizes)])


def _sliced(shape: Shape) -> list[int]:
    bounds = [integers(shape, name) for name in ("start_indices", "limit_indices", "strides")]
    picks = [range(*each) for each in zip(*bounds, strict=True)]
    return picked(ranked_sizes(shape.operand_types[0]), picks)


def _padded(shape: Shape) -> list[int]:
    lows, gaps = integers(shape, "edge_padding_low"), integers(shape, "interior_padding")
    picks = [
        [-1 if at % (gap + 1) else at // (gap + 1) for at in range(-low, size - low)]
        for size, low, gap in zip(ranked_sizes(shape.result_types[0]), lows, gaps, strict=True)
    ]
    return picked(ranked_sizes(shape.operand_types[0]), picks)


def _joined(shape: Shape) -> list[int]:
    return concatenated([ranked_sizes(t) for t in shape.operand_types], integer(shape, "dimension"))


_ORIGINS = {
    "transpose": _transposed,
    "reverse": _reversed,
    "slice": _sliced,
    "pad": _padded,
    "concatenate": _joined,
}
for _sources, _names in _MOVES.items():
    for _name in _names.split():
        _declare(_name, MovesElements(_sources, origins=_ORIGINS.get(_name)))
for _name in ("reshape", "dynamic_reshape"):
    _declare(_name, MovesElements("operand", in_order=True))
# What a slice of size 0 gives, once that dimension is dropped, is up to the implementation.
_declare("gather", MovesElements("operand"), lambda shape: 0 not in integers(shape, "slice_sizes"))
_declare("get_dimension_size", Measures("operand", "dimension"))


def _counted(shape: Shape) -> tuple[int, int] | None:
    size = ranked_sizes(shape.result_types[0])[integer(shape, "iota_dimension")]
    return None if size == DYNAMIC else (0, size - 1)


for _name in ("iota", "dynamic_iota"):
    _declare(_name, HasRange.between(_counted))
