"""Converting tensors of numbers, for dialects in which every conversion gives some number.

This is also all that the interpreter knows of floats of up to 8 bits: a table of their values.
"""

from __future__ import annotations

import re
from functools import cache

import numpy as np

from dfa.interpreter.frames import Frame
from dfa.interpreter.payloads import compute
from dfa.interpreter.stops import Unsupported
from dfa.interpreter.tensors import Array, Tensor
from dfa.ir.terms import Type
from dfa.ir.types import F64, INDEX, FloatType, IntegerType, bit_width

_SMALL = re.compile(r"f[468]E(\d)M(\d)(?:B(\d+))?(FN|FNUZ|FNU|)")


def is_small_float(element: Type) -> bool:
    return isinstance(element, FloatType) and element.width <= 8


def kind(element: Type) -> str:
    """One of "biuf": a boolean, a signed or signless integer, an unsigned one, or a float."""
    if isinstance(element, FloatType) and (element.fraction or is_small_float(element)):
        return "f"
    if isinstance(element, IntegerType) and 0 < bit_width(element) <= 64:
        return "u" if element.signedness == "u" else "b" if bit_width(element) == 1 else "i"
    if element is INDEX:
        return "i"
    raise Unsupported(f"cannot compute with elements of type {element}")


@cache
def _format(name: str) -> tuple[Array, Array]:
    """The value of each bit pattern. And the finite magnitudes, with the first that overflows."""
    match = _SMALL.fullmatch(name)
    assert match is not None
    exponent, fraction, flavour = int(match[1]), int(match[2]), match[4]
    bias = int(match[3] or (1 << exponent - 1) - (flavour != "FNUZ"))
    count = 1 << exponent + fraction
    field, digits = np.divmod(np.arange(count + 1), 1 << fraction)
    normal = (field > 0) | (flavour == "FNU")
    steps = (normal + digits / (1 << fraction)) * 2.0 ** (field + ~normal - bias)
    values, finite = steps[:count].copy(), count
    if not flavour:
        finite -= 1 << fraction
        values[finite:], values[finite] = np.nan, np.inf
    elif flavour != "FNUZ" and name.startswith("f8"):
        finite -= 1
        values[finite] = np.nan
    if flavour != "FNU":
        values = np.concatenate([values, -values])
    if flavour == "FNUZ":
        values[count] = np.nan
    return values, steps[: finite + 1]


def floats(tensor: Tensor) -> Array:
    """The elements as `float64`."""
    if is_small_float(tensor.element):
        return np.asarray(_format(str(tensor.element))[0][tensor.bits])
    with np.errstate(all="ignore"):
        return tensor.numpy().astype("float64")


def from_floats(numbers: Array, element: Type) -> Tensor:
    """Rounds to nearest even. Overflow gives infinity, or else NaN, or else the largest number."""
    if not is_small_float(element):
        return Tensor.from_numpy(np.asarray(numbers, "float64"), element)
    values, steps = _format(str(element))
    middles, size, sign = (steps[:-1] + steps[1:]) / 2, abs(numbers), len(values) // 2
    low, high = (np.searchsorted(middles, size, side) for side in ("left", "right"))
    bits = np.where(low % 2, high, low)
    nans = np.isnan(values).nonzero()[0]
    if str(element).endswith("FNU"):
        bits = np.where(numbers > 0, high, nans[0])
    elif str(element).endswith("FNUZ"):
        bits = np.where(bits == sign, sign, bits + sign * (np.signbit(numbers) & (bits > 0)))
    else:
        bits = np.where(np.isnan(numbers), sign - 1, np.minimum(bits, sign - 1))
        bits = bits + sign * np.signbit(numbers)
    return Tensor(element, np.asarray(bits, "uint8"))


def small_floats(literal: str, element: Type) -> list[int]:
    """The bit patterns that the literal of a dense attribute spells."""
    if literal.startswith('"'):
        return [byte % (1 << bit_width(element)) for byte in bytes.fromhex(literal[3:-1])]
    words = re.findall(r"[^\[\],\s]+", literal)
    numbers = np.array([0 if "x" in word else float(word) for word in words], "float64")
    pairs = zip(words, from_floats(numbers, element).elements(), strict=True)
    return [int(word, 16) if "x" in word else bits for word, bits in pairs]


def _saturated(numbers: Array, element: Type) -> Array:
    width = bit_width(element)
    least = -(1 << width - 1) if kind(element) == "i" else 0
    large = numbers >= float(least + (1 << width))
    inside = np.where(large | np.isnan(numbers), 0.0, np.maximum(numbers, float(least)))
    whole = inside.astype("int64" if least else "uint64")
    return np.where(large, whole.dtype.type(least + (1 << width) - 1), whole)


def converted(frame: Frame, tensor: Tensor, element: Type) -> Tensor:
    """Integers wrap. A float saturates as an integer, and NaN gives 0. All but zero is true."""
    if tensor.element is element:
        return tensor
    source, target = kind(tensor.element), kind(element)
    if source != "f" and target == "f":
        name = "arith.sitofp" if source == "i" else "arith.uitofp"
        wide = compute(frame, name, tensor, result=F64 if is_small_float(element) else element)
        return converted(frame, wide, element)
    numbers = floats(tensor) if source == "f" else tensor.numpy()
    if target == "f":
        return from_floats(numbers, element).poisoned(tensor.poison)
    if target == "b":
        numbers = numbers != 0
    elif source == "f":
        numbers = _saturated(numbers, element)
    return Tensor.from_numpy(numbers, element).poisoned(tensor.poison)
