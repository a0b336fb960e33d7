"""NumPy's shortcuts for the common primitives, on whole arrays of bit patterns.

They define nothing. Each gives exactly the bits of `dfa.arithmetic`, which the tests check, and
declines whatever could be poison or undefined, which is then computed element by element. The
maths library has no shortcuts, since NumPy's differs from the host's in the last digit.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from dfa.arithmetic.integers import RELATIONS
from dfa.errors import UsageError
from dfa.interfaces import INEXACT, NSW, NUW, Target, shape_behavior
from dfa.interpreter.storage import Array, storage
from dfa.ir.floats import float_bits
from dfa.ir.shape import Shape
from dfa.ir.terms import Type
from dfa.ir.types import BF16, F32, F64, INDEX, FloatType, IntegerType, bit_width, scalar_of

Shortcut = Callable[..., Any]
"""From the operands' bits, of rank 1 or more, to the result's. It gives None to decline."""


def _floats(bits: Array, type: FloatType) -> Array:
    if type is BF16:
        bits = bits.astype("uint32") << 16
    return np.asarray(bits.view(f"float{8 * bits.itemsize}"))


def _float_bits(numbers: Array, type: FloatType) -> Array:
    if type is BF16:
        # Rounding to odd first makes the second rounding as good as a single one.
        near = numbers.astype("float32")
        odd = (near.view("uint32") - (abs(near) > abs(numbers))) | (near != numbers)
        bits = ((odd + 0x7FFF + (odd >> 16 & 1)) >> 16).astype("uint16")
    else:
        bits = numbers.astype(f"float{type.width}", copy=False).view(storage(type))
    nans = np.isnan(numbers)
    quiet = bits.dtype.type(float_bits(math.nan, type))
    return np.asarray(np.where(nans, quiet, bits) if nans.any() else bits)


def _signed(bits: Array, width: int) -> Array:
    if width == 8 * bits.itemsize:
        return np.asarray(bits.view(f"int{width}"), "int64")
    extended: Array = (bits.astype("int64") << 64 - width) >> 64 - width
    return extended


def _wrapped(numbers: Array, type: Type) -> Array:
    bits, width = numbers.astype(storage(type), copy=False), bit_width(type)
    return np.asarray(bits if width == 8 * bits.itemsize else bits & (1 << width) - 1)


def decoded(bits: Array, element: Type) -> Array:
    """See `Tensor.numpy`."""
    width = bit_width(element)
    if bits.dtype == object and storage(element) != "object":
        bits = np.array([b if type(b) is int else 0 for b in bits.flat], storage(element)).reshape(
            bits.shape
        )
    flat, unsigned = np.atleast_1d(bits), getattr(element, "signedness", "") == "u"
    if isinstance(element, FloatType) and element.fraction:
        flat = _floats(flat, element)
    elif not width or isinstance(element, FloatType):
        raise UsageError(f"NumPy has no numbers of type {element}")
    elif width == 1:
        flat = flat.astype(bool)
    elif width > 64 and not unsigned:
        flat = (flat ^ 1 << width - 1) - (1 << width - 1)
    elif not unsigned:
        flat = _signed(flat, width).astype(storage(element)[1:])
    return flat.reshape(bits.shape)


def encoded(numbers: Any, element: Type) -> Array:
    """See `Tensor.from_numpy`."""
    array = np.atleast_1d(numbers)
    if isinstance(element, FloatType) and element.fraction and array.dtype.kind in "biuf":
        with np.errstate(all="ignore"):
            if array.dtype.kind != "f":
                exact = [float_bits(int(each), element) for each in array.flat]
                bits = np.array(exact, storage(element))
            elif array.dtype == f"float{element.width}" and element is not BF16:
                bits = array.copy().view(storage(element))
            else:
                bits = _float_bits(array.astype("float64"), element)
    elif (element is INDEX or isinstance(element, IntegerType)) and array.dtype.kind in "biuO":
        if bit_width(element) > 64 or array.dtype == object:
            bits = (array.astype(object) % (1 << bit_width(element))).astype(storage(element))
        else:
            bits = _wrapped(array.astype("uint64"), element)
    else:
        raise UsageError(f"an array of {array.dtype} is not one of {element}")
    return bits.reshape(np.shape(numbers))


def _extreme(sign: int, keep_nan: bool) -> Shortcut:
    def pick(a: Array, b: Array) -> Array:
        first = np.where(a == b, np.signbit(a) == (sign < 0), a > b if sign > 0 else a < b)
        return np.where(first | np.isnan(a if keep_nan else b), a, b)

    return pick


_ON_FLOATS: dict[str, Shortcut] = {
    "fadd": np.add,
    "fsub": np.subtract,
    "fmul": np.multiply,
    "fdiv": np.divide,
    "frem": np.fmod,
    "fconvert": lambda a: a,
    "maximum": _extreme(1, True),
    "minimum": _extreme(-1, True),
    "maxnum": _extreme(1, False),
    "minnum": _extreme(-1, False),
    "ceil": np.ceil,
    "floor": np.floor,
    "ftrunc": np.trunc,
    "roundeven": np.rint,
    "sqrt": np.sqrt,
}
_RING: dict[str, Shortcut] = {"add": np.add, "sub": np.subtract, "mul": np.multiply}
_ON_INTEGERS: dict[str, Shortcut] = {
    **_RING,
    "and": np.bitwise_and,
    "or": np.bitwise_or,
    "xor": np.bitwise_xor,
    "mins": np.minimum,
    "minu": np.minimum,
    "maxs": np.maximum,
    "maxu": np.maximum,
    "abs": np.abs,
    "shl": np.left_shift,
    "shrs": np.right_shift,
    "shru": np.right_shift,
    "divs": lambda a, b: (a - np.fmod(a, b)) // b,
    "divu": np.floor_divide,
    "floordivs": np.floor_divide,
    "rems": np.fmod,
    "remu": np.fmod,
    **dict.fromkeys(["exts", "extu", "casts", "castu", "trunc"], lambda a: a),
}


def shortcut(shape: Shape, target: Target) -> Shortcut | None:
    """For an op that has a kernel, whether its types are scalars, vectors or tensors."""
    declared = shape_behavior(shape)
    types = [scalar_of(type) for type in shape.operand_types + shape.result_types]
    if declared.primitive is None or len(shape.result_types) != 1 or not shape.operand_types:
        return None
    for type in types:
        if storage(type) == "object" or target.width(type) != bit_width(type):
            return None
        if isinstance(type, FloatType) and not (type.fraction and target.keeps_denormals(type)):
            return None
    name, flags = declared.primitive.name, declared.flags & ~INEXACT
    if isinstance(types[0], FloatType):
        return None if flags else _on_floats(name, types[0], types[-1], declared.predicate)
    if flags:
        narrow = name in _RING and bit_width(types[0]) <= 32 and flags in (NSW, NUW)
        return _unless_it_wraps(_RING[name], types[0], flags == NSW) if narrow else None
    return _on_integers(name, bit_width(types[0]), types[-1], declared.predicate)


def _on_floats(name: str, type: FloatType, result: Type, predicate: str) -> Shortcut | None:
    sign, function = 1 << type.width - 1, _ON_FLOATS.get(name)

    def read(bits: Array) -> Array:
        return _floats(bits, type) if type in (F32, F64) else _floats(bits, type).astype("float64")

    def compare(a: Array, b: Array) -> Array:
        left, right, holds = read(a), read(b), RELATIONS.get(predicate[1:])
        ordered = predicate in ("true", "ord") if holds is None else holds(left, right)
        unordered = predicate == "true" or predicate[0] == "u"
        return np.where(np.isnan(left) | np.isnan(right), unordered, ordered).astype("uint8")

    def to_integer(a: Array) -> Array | None:
        whole, limit = np.trunc(read(a).astype("float64")), 2.0 ** (bit_width(result) - 1)
        inside = (whole >= (-limit if name == "fptosi" else 0)) & (whole < limit)
        return _wrapped(whole.astype("int64"), result) if inside.all() else None

    if function is not None and isinstance(result, FloatType):
        return lambda *operands: _float_bits(function(*map(read, operands)), result)
    shortcuts: dict[str, Shortcut] = {
        "fneg": lambda a: a ^ sign,
        "fabs": lambda a: a & sign - 1,
        "fcompare": compare,
        "fptosi": to_integer,
        "fptoui": to_integer,
    }
    return shortcuts.get(name)


def _reader(width: int, is_signed: bool) -> Shortcut:
    return (lambda a: _signed(a, width)) if is_signed else lambda a: a.astype("uint64", copy=False)


def _unless_it_wraps(exact: Shortcut, type: Type, is_signed: bool) -> Shortcut:
    read = _reader(bit_width(type), is_signed)

    def checked(a: Array, b: Array) -> Array | None:
        numbers = exact(read(a), read(b))
        bits = _wrapped(numbers, type)
        return bits if (read(bits) == numbers).all() else None

    return checked


def _on_integers(name: str, width: int, result: Type, predicate: str) -> Shortcut | None:
    read = _reader(width, name[-1] == "s" or name == "sitofp" or predicate[:1] == "s")
    function = RELATIONS[predicate[-2:]] if name == "compare" else _ON_INTEGERS.get(name)

    def to_float(a: Array) -> Array | None:
        assert isinstance(result, FloatType)
        numbers = read(a).astype("float64")
        return _float_bits(numbers, result) if (abs(numbers) < 2.0**53).all() else None

    if name in ("sitofp", "uitofp"):
        return to_float
    if function is None:
        return None
    if name in (*_RING, "and", "or", "xor"):
        return lambda a, b: _wrapped(function(a, b), result)

    def compute(*operands: Array) -> Array | None:
        numbers = list(map(read, operands))
        if name.startswith("sh") and (operands[1] >= width).any():
            return None
        if ("div" in name or "rem" in name) and (numbers[1] <= 0).any():
            return None
        return _wrapped(function(*numbers), result)

    return compute


def running_sum(shape: Shape, target: Target) -> Shortcut | None:
    """For an addition: from the bits of a start and of rows, those of their sum, row by row.

    Where a `mask` like the rows is clear, nothing is added.
    """
    declared, type = shape_behavior(shape), scalar_of(shape.result_types[0])
    name = "" if declared.primitive is None else declared.primitive.name
    exact = name == "add" or (name == "fadd" and type in (F32, F64))
    if not exact or declared.flags or shortcut(shape, target) is None:
        return None

    def total(start: Array, rows: Array, mask: Array | None) -> Array | None:
        floats = isinstance(type, FloatType)
        if mask is not None:
            # Adding -0.0 changes no float, but for the bits of a NaN.
            rows = np.where(mask, rows, rows.dtype.type(floats << bit_width(type) - 1))
        terms = np.concatenate([start[None], rows])
        if not isinstance(type, FloatType):
            return _wrapped(terms.sum(0, "uint64", keepdims=True), type)
        numbers = _floats(terms, type)
        if np.isnan(numbers[:1]).any():
            return None
        # `sum` would add in pairs.
        return _float_bits(np.add.accumulate(numbers)[-1:], type)

    return total
