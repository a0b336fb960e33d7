"""Between tensors of floats of any format and NumPy's doubles."""

from __future__ import annotations

import re

import numpy as np

from dfa.interpreter.small_formats import small_format
from dfa.interpreter.stops import Unsupported
from dfa.interpreter.storage import is_small_float
from dfa.interpreter.tensors import Array, Tensor
from dfa.ir.terms import Type
from dfa.ir.types import INDEX, FloatType, IntegerType, bit_width


def kind(element: Type) -> str:
    """One of "biuf": a boolean, a signed or signless integer, an unsigned one, or a float."""
    if isinstance(element, FloatType) and (element.fraction or is_small_float(element)):
        return "f"
    if isinstance(element, IntegerType) and 0 < bit_width(element) <= 64:
        return "u" if element.signedness == "u" else "b" if bit_width(element) == 1 else "i"
    if element is INDEX:
        return "i"
    raise Unsupported(f"cannot compute with elements of type {element}")


def floats(tensor: Tensor) -> Array:
    """The elements as `float64`."""
    if is_small_float(tensor.element):
        return np.asarray(small_format(str(tensor.element))[0][tensor.bits])
    with np.errstate(all="ignore"):
        return tensor.numpy().astype("float64")


def from_floats(numbers: Array, element: Type) -> Tensor:
    """Rounds to nearest even. Overflow gives infinity, or else NaN, or else the largest number."""
    if not is_small_float(element):
        return Tensor.from_numpy(np.asarray(numbers, "float64"), element)
    values, steps = small_format(str(element))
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
