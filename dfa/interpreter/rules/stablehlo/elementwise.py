"""The ops that work on each element alone."""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import partial

import numpy as np

from dfa.arithmetic import UndefinedBehavior
from dfa.interpreter.casts import converted
from dfa.interpreter.conversions import floats, from_floats, kind
from dfa.interpreter.frames import Frame
from dfa.interpreter.payloads import compute, tensor_rule
from dfa.interpreter.properties import integer, word
from dfa.interpreter.stops import Unsupported
from dfa.interpreter.storage import is_small_float
from dfa.interpreter.tensors import Array, Tensor, checked_sizes, storage
from dfa.ir.nodes import Operation
from dfa.ir.terms import Type
from dfa.ir.types import F32, I1, IntegerType, bit_width, scalar_of

Function = Callable[..., Tensor]
"""Of a frame, an op and its operands, which broadcast."""

FUNCTIONS: dict[str, Function] = {}
"""By the op's full name."""


def elementwise(*names: str) -> Callable[[Function], Function]:
    def register(function: Function) -> Function:
        def checked(frame: Frame, op: Operation, *operands: Tensor) -> Tensor:
            if len({each.sizes for each in operands} - {()}) > 1:
                raise UndefinedBehavior("the operands differ in their sizes")
            return function(frame, op, *operands)

        FUNCTIONS.update(dict.fromkeys(names, function))
        tensor_rule(*names, elementwise=True)(checked)
        return function

    return register


def apply(frame: Frame, name: str, *operands: Tensor) -> Tensor:
    """What the StableHLO op of this short name gives, if it has no properties."""
    return FUNCTIONS["stablehlo." + name](frame, None, *operands)


def scalar_op(frame: Frame, name: str, *operands: Tensor) -> Tensor:
    """Like `compute`, but floats of up to 8 bits go by way of f32."""
    element = operands[0].element
    if not is_small_float(element):
        return compute(frame, name, *operands)
    wide = compute(frame, name, *[converted(frame, each, F32) for each in operands])
    return converted(frame, wide, element)


def on_numbers(
    function: Callable[..., Array], *operands: Tensor, result: Type | None = None
) -> Tensor:
    """A function of NumPy's arrays. Floats come as `float64`, and all its NaNs are alike."""
    element = result or operands[0].element
    arrays = [floats(each) if kind(each.element) == "f" else each.numpy() for each in operands]
    with np.errstate(all="ignore"):
        numbers = np.asarray(function(*arrays))
    if kind(element) == "f":
        made = from_floats(np.where(np.isnan(numbers), np.nan, numbers), element)
    else:
        made = Tensor.from_numpy(numbers, element)
    return made.poisoned(*[each.poison for each in operands])


def _divide(a: Array, b: Array) -> Array:
    return np.where(b == 0, ~np.zeros_like(a), (a - np.fmod(a, b)) // b)


def _remainder(a: Array, b: Array) -> Array:
    return np.where(b == 0, a, np.fmod(a, b))


def _power(a: Array, b: Array) -> Array:
    """A negative power is zero, but of 1 and -1."""
    wrapped = np.power(a.astype("uint64"), np.where(b < 0, b & 1, b).astype("uint64"))
    return np.where((b >= 0) | (abs(a) == 1), wrapped, np.uint64(0))


def _sign(a: Array) -> Array:
    return np.where(a == 0, a, np.sign(a))


def _logistic(a: Array) -> Array:
    return np.asarray(1 / (1 + np.exp(-a)))


_ON_NUMBERS: dict[str, Callable[..., Array]] = {
    "divide": _divide,
    "remainder": _remainder,
    "power": _power,
    "sign": _sign,
    "logistic": _logistic,
    "negate": np.negative,
    "not": np.invert,
}
# What computes the op for booleans, signed integers, unsigned integers and floats. A name without
# a dialect is one of arith's, and `*` stands for the op's entry above.
_TABLE = """
add                  ori   addi        addi        addf
subtract             -     subi        subi        subf
multiply             andi  muli        muli        mulf
divide               -     *           *           divf
remainder            -     *           *           remf
power                -     *           *           math.powf
maximum              ori   maxsi       maxui       maximumf
minimum              andi  minsi       minui       minimumf
and                  andi  andi        andi        -
or                   ori   ori         ori         -
xor                  xori  xori        xori        -
not                  *     *           *           -
negate               -     *           *           negf
sign                 -     *           *           *
logistic             -     -           -           *
abs                  -     math.absi   -           math.absf
popcnt               -     math.ctpop  math.ctpop  -
count_leading_zeros  -     math.ctlz   math.ctlz   -
"""
_OF_MATH = """
    atan2 cbrt ceil floor log rsqrt sqrt tan tanh cosine=cos sine=sin exponential=exp
    exponential_minus_one=expm1 log_plus_one=log1p round_nearest_afz=round
    round_nearest_even=roundeven
"""


def _by_kind(name: str, choices: list[str], frame: Frame, _: object, *operands: Tensor) -> Tensor:
    element = operands[0].element
    chosen = choices["biuf".index(kind(element))]
    if chosen == "-":
        raise Unsupported(f"cannot compute 'stablehlo.{name}' on {element}")
    if chosen == "*":
        return on_numbers(_ON_NUMBERS[name], *operands)
    return scalar_op(frame, chosen if "." in chosen else "arith." + chosen, *operands)


for _name, *_choices in [
    *map(str.split, _TABLE.strip().splitlines()),
    *[[each.split("=")[0], *"---", "math." + each.split("=")[-1]] for each in _OF_MATH.split()],
]:
    elementwise("stablehlo." + _name)(partial(_by_kind, _name, _choices))


def _shift(name: str, frame: Frame, _: object, value: Tensor, amount: Tensor) -> Tensor:
    """A shift by the width or more moves every bit out."""
    element = value.element
    last = Tensor.full(bit_width(element) - 1, (), element)
    shifted = compute(frame, name, value, compute(frame, "arith.minui", amount, last))
    if name == "arith.shrsi":
        return shifted
    kept = shifted.where(amount.bits < bit_width(element), Tensor.full(0, (), element))
    return kept.poisoned(shifted.poison)


elementwise("stablehlo.shift_left")(partial(_shift, "arith.shli"))
elementwise("stablehlo.shift_right_logical")(partial(_shift, "arith.shrui"))
elementwise("stablehlo.shift_right_arithmetic")(partial(_shift, "arith.shrsi"))


@elementwise("stablehlo.is_finite")
def _is_finite(frame: Frame, op: Operation, x: Tensor) -> Tensor:
    return on_numbers(np.isfinite, x, result=I1)


@elementwise("stablehlo.real", "stablehlo.imag")
def _part(frame: Frame, op: Operation, x: Tensor) -> Tensor:
    return x if op.name.endswith("real") and kind(x.element) else on_numbers(np.zeros_like, x)


@elementwise("stablehlo.clamp")
def _clamp(frame: Frame, op: Operation, low: Tensor, x: Tensor, high: Tensor) -> Tensor:
    return apply(frame, "minimum", apply(frame, "maximum", x, low), high)


@elementwise("stablehlo.select")
def _select(frame: Frame, op: Operation, test: Tensor, first: Tensor, second: Tensor) -> Tensor:
    return first.where(test.numpy(), second).poisoned(test.poison)


@elementwise("stablehlo.convert")
def _convert(frame: Frame, op: Operation, x: Tensor) -> Tensor:
    return converted(frame, x, scalar_of(op.result.type))


def ordinals(tensor: Tensor) -> Array:
    """Integers in the order of the elements. For floats that is IEEE 754's total order."""
    if kind(tensor.element) != "f":
        return tensor.numpy()
    if str(tensor.element).endswith("FNU"):
        return tensor.bits.astype("int64")
    width = bit_width(tensor.element)
    bits = Tensor(IntegerType.get(width), tensor.bits).numpy().astype("int64")
    return np.where(bits < 0, bits ^ (1 << width - 1) - 1, bits)


@elementwise("stablehlo.compare")
def _compare(frame: Frame, op: Operation, left: Tensor, right: Tensor) -> Tensor:
    holds = getattr(operator, word(op, "comparison_direction").lower())
    if word(op, "compare_type") != "TOTALORDER" or kind(left.element) != "f":
        return on_numbers(holds, left, right, result=I1)
    # This tells NaNs apart, as a bitcast does.
    for each in (left, right):
        compute(frame, "arith.bitcast", each, result=IntegerType.get(bit_width(each.element)))
    answers = Tensor.from_numpy(holds(ordinals(left), ordinals(right)), I1)
    return answers.poisoned(left.poison, right.poison)


@elementwise("stablehlo.reduce_precision")
def _reduce_precision(frame: Frame, op: Operation, x: Tensor) -> Tensor:
    if is_small_float(x.element):
        wide = _reduce_precision(frame, op, converted(frame, x, F32))
        return converted(frame, wide, x.element)
    width, fraction = bit_width(x.element), getattr(x.element, "fraction", 0)
    unordered = np.isnan(floats(x))
    sign, size = np.divmod(np.atleast_1d(x.bits).astype("uint64"), np.uint64(1 << width - 1))
    dropped, exponent = fraction - integer(op, "mantissa_bits"), integer(op, "exponent_bits")
    if dropped > 0:
        size = (size + (1 << dropped - 1) - 1 + (size >> dropped & 1)) >> dropped << dropped
    if exponent < width - 1 - fraction:
        bias, reach = (1 << width - 2 - fraction) - 1, (1 << exponent - 1) - 1
        size[size >> fraction > bias + reach] = 2 * bias + 1 << fraction
        size[size >> fraction <= bias - reach] = 0
    bits = (sign << width - 1 | size).astype(x.bits.dtype).reshape(x.sizes)
    return x.where(unordered, Tensor(x.element, bits, x.poison))


@tensor_rule("stablehlo.bitcast_convert")
def _bitcast(frame: Frame, op: Operation, x: Tensor) -> Tensor:
    """The first of several narrow elements has the lowest bits of a wide one."""
    element = scalar_of(op.result.type)
    old, new = (bit_width(each) for each in (x.element, element) if kind(each))
    x = compute(frame, "arith.bitcast", x, result=IntegerType.get(old))
    if old == new:
        return Tensor(element, x.bits, x.poison)
    bits, poison = x.bits.astype("uint64"), x.poison
    shifts = np.arange(0, max(old, new), min(old, new), dtype="uint64")
    if new < old:
        checked_sizes([*x.sizes, len(shifts)])
        bits = bits[..., None] >> shifts & (1 << new) - 1
        poison = None if poison is None else poison[..., None]
    elif x.sizes[-1:] == shifts.shape:
        bits = (bits << shifts).sum(-1)
        poison = None if poison is None else np.asarray(poison.any(-1))
    else:
        raise UndefinedBehavior("the operand and the result differ in their bits")
    return Tensor(element, np.asarray(bits, storage(element))).poisoned(poison)
