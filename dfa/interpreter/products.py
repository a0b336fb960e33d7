"""Matrix products, for ops that leave the order and the precision of their sums open."""

from __future__ import annotations

import numpy as np

from dfa.interpreter.casts import converted
from dfa.interpreter.conversions import floats, from_floats, kind
from dfa.interpreter.frames import Frame
from dfa.interpreter.stops import assume
from dfa.interpreter.tensors import ELEMENTS_PER_STEP, Array, Tensor, checked_sizes
from dfa.ir.terms import Type
from dfa.ir.types import F64


def matrix_product(
    frame: Frame, left: Tensor, right: Tensor, element: Type, start: Tensor | None = None
) -> Tensor:
    """`start + left @ right`, over the last two dimensions, with elements of this type.

    Floats are summed from first to last, so the bits are the same on every machine, as they would
    not be with BLAS. Narrow floats are summed in f32, and rounded once.
    """
    *batch, rows, length = left.sizes
    assume(right.sizes[:-1] == (*batch, length), "the factors differ in their sizes")
    sizes, real = checked_sizes([*batch, rows, right.sizes[-1]]), kind(element) == "f"
    frame.code.machine.spend(int(np.prod(sizes)) * length // ELEMENTS_PER_STEP)
    dtype = "uint64" if not real else "float64" if element is F64 else "float32"

    def numbers(tensor: Tensor) -> Array:
        array = floats(tensor) if real else converted(frame, tensor, element).bits
        return np.array(array, dtype, order="C")

    with np.errstate(all="ignore"):
        a, b = numbers(left), numbers(right)
        total = np.zeros(sizes, dtype) if start is None else numbers(start)
        if real:
            for at in range(length if total.size else 0):
                total += a[..., at, None] * b[..., None, at, :]
        else:
            total += a @ b
    if real:
        made = from_floats(np.where(np.isnan(total), np.nan, total), element)
    else:
        made = Tensor.from_numpy(total != 0 if kind(element) == "b" else total, element)
    return made.poisoned(
        None if left.poison is None else np.asarray(left.poison.any(-1, keepdims=True)),
        None if right.poison is None else np.asarray(right.poison.any(-2, keepdims=True)),
        None if start is None else start.poison,
    )
