"""Converting tensors of numbers, for dialects in which every conversion gives some number."""

from __future__ import annotations

import numpy as np

from dfa.interpreter.conversions import floats, from_floats, kind
from dfa.interpreter.frames import Frame
from dfa.interpreter.payloads import compute
from dfa.interpreter.storage import is_small_float
from dfa.interpreter.tensors import Array, Tensor
from dfa.ir.terms import Type
from dfa.ir.types import F64, bit_width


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
