"""The ops of tt that compute values: casts, arithmetic, reshaping and products."""

from __future__ import annotations

import re
from collections.abc import Callable

import numpy as np

from dfa.interpreter.conversions import floats, from_floats
from dfa.interpreter.frames import Frame
from dfa.interpreter.launches import pointee_of
from dfa.interpreter.payloads import compute, tensor_rule
from dfa.interpreter.products import matrix_product
from dfa.interpreter.properties import integer, integers, word
from dfa.interpreter.stops import Unsupported, assume
from dfa.interpreter.storage import is_small_float
from dfa.interpreter.tensors import Tensor, as_tensor, checked_sizes, shape_of
from dfa.ir.nodes import Operation
from dfa.ir.types import I32, FloatType, bit_width, scalar_of


def result_sizes(op: Operation) -> tuple[int, ...]:
    return checked_sizes(shape_of(op.result))


@tensor_rule("tt.make_range")
def _range(frame: Frame, op: Operation) -> Tensor:
    return Tensor.from_numpy(np.arange(*result_sizes(op)) + integer(op, "start"), I32)


@tensor_rule("tt.splat", "tt.broadcast")
def _broadcast(frame: Frame, op: Operation, source: object) -> Tensor:
    return as_tensor(source, op.operands[0].type).broadcast(result_sizes(op))


@tensor_rule("tt.reshape", "tt.expand_dims", "tt.unsplat")
def _reshape(frame: Frame, op: Operation, source: Tensor) -> Tensor:
    return source.reshape(result_sizes(op))


@tensor_rule("tt.trans")
def _transpose(frame: Frame, op: Operation, source: Tensor) -> Tensor:
    return source.transpose(integers(op, "order"))


@tensor_rule("tt.cat")
def _concatenate(frame: Frame, op: Operation, first: Tensor, second: Tensor) -> Tensor:
    joined = first.moved(lambda *both: np.concatenate(both, None), second)
    return joined.reshape(result_sizes(op))


@tensor_rule("tt.join")
def _join(frame: Frame, op: Operation, *halves: object) -> Tensor:
    first, second = map(as_tensor, halves, op.shape.operand_types)
    return first.moved(lambda *both: np.stack(both, -1), second)


@tensor_rule("tt.split")
def _split(frame: Frame, op: Operation, source: Tensor) -> list[Tensor]:
    return [source[..., 0], source[..., 1]]


@tensor_rule("tt.gather")
def _gather(frame: Frame, op: Operation, source: Tensor, indices: Tensor) -> Tensor:
    axis, places = integer(op, "axis"), indices.numpy().astype("int64")
    assume(source.sizes[axis], "there are no elements to gather")
    outside = (places < 0) | (places >= source.sizes[axis])
    taken = source.moved(lambda array: np.take_along_axis(array, places * ~outside, axis))
    return taken.poisoned(outside, indices.poison)


@tensor_rule("tt.histogram")
def _histogram(frame: Frame, op: Operation, source: Tensor, mask: Tensor | None = None) -> Tensor:
    sizes = result_sizes(op)
    counted = source if mask is None else source[mask.numpy()]
    numbers, bins = counted.numpy().astype("int64"), int(np.prod(sizes))
    counts = np.bincount(numbers[(numbers >= 0) & (numbers < bins)], minlength=bins)
    unknown = np.array(counted.has_poison or (mask is not None and mask.has_poison))
    return Tensor.from_numpy(counts.reshape(sizes), scalar_of(op.result.type)).poisoned(unknown)


@tensor_rule("tt.dot")
def _dot(frame: Frame, op: Operation, a: Tensor, b: Tensor, c: Tensor) -> Tensor:
    return matrix_product(frame, a, b, c.element, c)


@tensor_rule("tt.bitcast", elementwise=True)
def _bitcast(frame: Frame, op: Operation, source: Tensor) -> Tensor:
    element = scalar_of(op.result.type)
    if pointee_of(element) is None:
        return compute(frame, "arith.bitcast", source, result=element)
    return Tensor(element, source.bits, source.poison)


@tensor_rule("tt.fp_to_fp", elementwise=True)
def _convert(frame: Frame, op: Operation, source: Tensor) -> Tensor:
    element, numbers = scalar_of(op.result.type), floats(source)
    if is_small_float(element):
        # GPUs saturate to the largest finite number.
        every = floats(Tensor(element, np.arange(1 << bit_width(element), dtype="uint8")))
        largest = every[np.isfinite(every)].max()
        numbers = np.clip(numbers, -largest, largest)
    near = from_floats(numbers, element)
    if integer(op, "rounding", 1) == 0:
        beyond = abs(floats(near)) > abs(numbers)
        near = Tensor(element, np.asarray(near.bits - beyond.astype(near.bits.dtype)))
    return near.poisoned(source.poison)


def _like(name: str) -> Callable[..., Tensor]:
    return lambda frame, op, *operands: compute(frame, name, *operands)


tensor_rule("tt.precise_sqrt", elementwise=True)(_like("math.sqrt"))
tensor_rule("tt.precise_divf", "tt.approx_divf", elementwise=True)(_like("arith.divf"))


@tensor_rule("tt.mulhiui", elementwise=True)
def _high_product(frame: Frame, op: Operation, x: Tensor, y: Tensor) -> Tensor:
    high = x.bits.astype(object) * y.bits.astype(object) >> bit_width(x.element)
    return Tensor.from_numpy(np.array(high, object), x.element).poisoned(x.poison, y.poison)


@tensor_rule("tt.clampf", elementwise=True)
def _clamp(frame: Frame, op: Operation, x: Tensor, low: Tensor, high: Tensor) -> Tensor:
    suffix = "imumf" if integer(op, "propagateNan") else "numf"
    return compute(frame, "arith.min" + suffix, compute(frame, "arith.max" + suffix, x, low), high)


_LIBRARY_NAME = re.compile(r"__nv_(?:fast_)?(\w+)|__ocml_(\w+)_f\d\d")
_SAME_NAMES = """
    acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp2 expm1 floor
    fma isfinite isinf isnan log log10 log1p log2 round rsqrt sin sinh sqrt tan tanh trunc
"""
_LIBRARY = {
    **{name: f"math.{name}" for name in _SAME_NAMES.split()},
    **{"fabs": "math.absf", "pow": "math.powf", "powi": "math.fpowi", "finite": "math.isfinite"},
    **{"rint": "math.roundeven", "nearbyint": "math.roundeven", "fmod": "arith.remf"},
    **{"fmax": "arith.maxnumf", "fmin": "arith.minnumf", "divide": "arith.divf"},
}


@tensor_rule("tt.extern_elementwise", elementwise=True)
def _library_call(frame: Frame, op: Operation, *operands: Tensor) -> Tensor:
    """The functions of libdevice and OCML that the math dialect has too."""
    match = _LIBRARY_NAME.fullmatch(word(op, "symbol"))
    stem = match[1] or match[2] if match else ""
    name = _LIBRARY.get(stem) or (_LIBRARY.get(stem[:-1]) if stem[-1:] in ("f", "d") else None)
    if name is None or not operands or not isinstance(operands[0].element, FloatType):
        raise Unsupported(f"no rule says how to run the function '{word(op, 'symbol')}'")
    return compute(frame, name, *operands, result=scalar_of(op.result.type))
