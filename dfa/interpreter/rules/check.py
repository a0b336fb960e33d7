"""The checks with which StableHLO's tests state what they expect. One that fails aborts the run."""

from __future__ import annotations

import numpy as np

from dfa.interpreter.constants import dense_tensor
from dfa.interpreter.conversions import floats, kind
from dfa.interpreter.display import show
from dfa.interpreter.frames import Frame
from dfa.interpreter.payloads import tensor_rule
from dfa.interpreter.properties import integer
from dfa.interpreter.stops import Aborted, Unsupported
from dfa.interpreter.tensors import Array, Tensor
from dfa.ir.attributes import DenseAttr, FloatAttr
from dfa.ir.floats import float_value
from dfa.ir.nodes import Operation
from dfa.ir.types import bit_width

EXPECTATIONS = ("check.expect_eq", "check.expect_almost_eq", "check.expect_close")


def _distance(first: Tensor, second: Tensor) -> Array:
    """How many steps from one float to the next lie between these."""
    sign = np.uint64(1 << bit_width(first.element) - 1)
    (p, a), (q, b) = (np.divmod(each.bits.astype("uint64"), sign) for each in (first, second))
    return np.where(p == q, np.maximum(a, b) - np.minimum(a, b), a + b)


def expect(
    name: str, found: Tensor, wanted: Tensor, tolerance: float = 1e-3, steps: range = range(4)
) -> None:
    """The defaults are those of a custom call, which cannot state any. All NaNs are alike."""
    if (found.sizes, found.element) != (wanted.sizes, wanted.element):
        raise Aborted(f"{name} failed: it found a {found.type}, not a {wanted.type}")
    if kind(found.element) != "f":
        agree = found.bits == wanted.bits
    else:
        a, b = floats(found), floats(wanted)
        agree = (a == b) | (np.isnan(a) & np.isnan(b))
        finite = np.isfinite(a) & np.isfinite(b)
        if "almost" in name:
            with np.errstate(all="ignore"):
                agree = agree | (finite & (abs(a - b) <= tolerance))
        elif "close" in name:
            distance = _distance(found, wanted)
            agree = np.where(finite, (distance >= steps.start) & (distance < steps.stop), agree)
    for each in (found, wanted):
        agree = agree if each.poison is None else agree & ~each.poison
    if not agree.all():
        place = np.argwhere(~agree)[0].tolist()
        new, old = (show(each.at(*place), each.element) for each in (found, wanted))
        raise Aborted(f"{name} failed: element {place} is {new}, not {old}")


@tensor_rule(*EXPECTATIONS, "check.expect_eq_const", "check.expect_almost_eq_const")
def _check(frame: Frame, op: Operation, *operands: Tensor) -> None:
    value, given = op.attr("value"), op.attr("tolerance")
    if isinstance(value, DenseAttr):
        operands += (dense_tensor(value, frame.code.target),)
    if len(operands) != 2 or not all(isinstance(each, Tensor) for each in operands):
        raise Unsupported(f"'{op.name}' must compare two tensors")
    tolerance = float_value(given.bits or 0, given.type) if isinstance(given, FloatAttr) else 1e-4
    steps = range(integer(op, "min_ulp_difference"), integer(op, "max_ulp_difference", 1) + 1)
    expect(op.name, operands[0], operands[1], tolerance, steps)
