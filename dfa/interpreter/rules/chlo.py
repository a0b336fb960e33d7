"""The chlo dialect, whose ops StableHLO expands into several of its own."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from dfa.interpreter import special_functions
from dfa.interpreter.constants import attribute_constant
from dfa.interpreter.conversions import floats
from dfa.interpreter.elementwise import common_sizes
from dfa.interpreter.frames import Frame
from dfa.interpreter.indexing import placed
from dfa.interpreter.payloads import tensor_rule
from dfa.interpreter.properties import integer, integers, parameters
from dfa.interpreter.rules.stablehlo.contractions import contracted, pairs_of
from dfa.interpreter.rules.stablehlo.elementwise import (
    FUNCTIONS,
    Function,
    apply,
    elementwise,
    on_numbers,
    scalar_op,
)
from dfa.interpreter.rules.stablehlo.movement import joined, numbers_of, padded
from dfa.interpreter.rules.stablehlo.reductions import top_k
from dfa.interpreter.stops import Unsupported, assume
from dfa.interpreter.tensors import Array, Tensor
from dfa.ir.nodes import Operation
from dfa.ir.types import F64, I1, bit_width, scalar_of


def _of_math(name: str, frame: Frame, op: Operation, x: Tensor) -> Tensor:
    return scalar_op(frame, name, x)


def _special(name: str, frame: Frame, op: Operation, *operands: Tensor) -> Tensor:
    frame.code.machine.spend(int(np.prod(common_sizes(operands))))
    function = np.frompyfunc(getattr(special_functions, name), len(operands), 1)
    return on_numbers(lambda *arrays: np.array(function(*arrays), "float64"), *operands)


def _expanded(name: str, frame: Frame, op: Operation, x: Tensor) -> Tensor:
    function, dtype = getattr(special_functions, name), "float64" if x.element is F64 else "float32"
    return on_numbers(lambda a: function(a.reshape(-1).astype(dtype)).reshape(a.shape), x)


def _test(holds: Callable[[Array], Array], frame: Frame, op: Operation, x: Tensor) -> Tensor:
    return on_numbers(holds, x, result=I1)


for _name in "acos acosh asin asinh atan atanh tan erf erfc".split():
    elementwise("chlo." + _name)(partial(_of_math, "math." + _name))
for _name in "bessel_i1e erf_inv polygamma zeta".split():
    elementwise("chlo." + _name)(partial(_special, _name))
for _name in "cosh digamma lgamma sinh".split():
    elementwise("chlo." + _name)(partial(_expanded, _name))
elementwise("chlo.is_inf")(partial(_test, np.isinf))
elementwise("chlo.is_neg_inf")(partial(_test, np.isneginf))
elementwise("chlo.is_pos_inf")(partial(_test, np.isposinf))
elementwise("chlo.square")(lambda frame, op, x: apply(frame, "multiply", x, x))
elementwise("chlo.conj")(lambda frame, op, x: x)


@elementwise("chlo.mulhi")
def _high_product(frame: Frame, op: Operation, x: Tensor, y: Tensor) -> Tensor:
    width = bit_width(x.element)
    return on_numbers(
        lambda a, b: np.array(a.astype(object) * b.astype(object) >> width, object), x, y
    )


@elementwise("chlo.next_after")
def _next_after(frame: Frame, op: Operation, x: Tensor, y: Tensor) -> Tensor:
    a, b, one = floats(x), floats(y), x.bits.dtype.type(1)
    with np.errstate(all="ignore"):
        stepped = np.where((a < b) == (a > 0), x.bits + one, x.bits - one)
    least = y.bits & one << bit_width(x.element) - 1 | one
    near = Tensor(x.element, np.where(a == b, y.bits, np.where(a == 0, least, stepped)))
    either = apply(frame, "maximum", x, y)
    return either.where(np.isnan(a) | np.isnan(b), near).poisoned(either.poison)


def _broadcasting(function: Function, frame: Frame, op: Operation, *operands: Tensor) -> Tensor:
    places, rank = integers(op, "broadcast_dimensions"), max([len(t.sizes) for t in operands])
    if places:
        fit = len(set(places) & set(range(rank))) == len(places)
        fit &= {len(each.sizes) for each in operands} <= {rank, len(places)}
        assume(fit, "'broadcast_dimensions' does not fit the operands")
        operands = tuple([t if len(t.sizes) == rank else placed(t, places, rank) for t in operands])
    sizes = common_sizes(operands)
    return function(frame, op, *[each.broadcast(sizes) for each in operands])


_BROADCASTING = """
    add and atan2 compare divide maximum minimum multiply next_after or polygamma power remainder
    select shift_left shift_right_arithmetic shift_right_logical subtract xor zeta
"""
for _name in _BROADCASTING.split():
    _function = FUNCTIONS.get("chlo." + _name) or FUNCTIONS["stablehlo." + _name]
    tensor_rule("chlo.broadcast_" + _name)(partial(_broadcasting, _function))


@elementwise("chlo.constant_like")
def _constant_like(frame: Frame, op: Operation, x: Tensor) -> Tensor:
    element = scalar_of(op.result.type)
    return Tensor.full(attribute_constant(op.attr("value"), element), x.sizes, element)


@tensor_rule("chlo.top_k")
def _top_k(frame: Frame, op: Operation, x: Tensor) -> list[Tensor]:
    return top_k(x, integer(op, "k"))


def _cut(x: Tensor, axis: int, key: int | slice | None) -> Tensor:
    return x[(slice(None),) * axis + (key,)]


@tensor_rule("chlo.ragged_dot")
def _ragged_dot(frame: Frame, op: Operation, left: Tensor, right: Tensor, groups: Tensor) -> Tensor:
    """Each group is a run along the ragged dimension. What lies past the last gives zero."""
    name, element = "ragged_dot_dimension_numbers", scalar_of(op.result.type)
    numbers = parameters(op, name)
    batching, summed = pairs_of(op, name, "batching"), pairs_of(op, name, "contracting")
    ragged, grouped = numbers["lhs_ragged_dimensions"], numbers["rhs_group_dimensions"]
    if len(groups.sizes) != 1 or len(ragged) != 1 or not groups.bits.size:
        raise Unsupported("can only compute a ragged product with one list of groups")
    (axis,), ends = ragged, np.cumsum([0, *numbers_of(groups)]).tolist()
    runs = list(map(slice, ends, ends[1:]))
    if axis in batching[0]:
        return contracted(frame, left, right, batching, summed, element)
    if axis in summed[0]:
        other = summed[1][summed[0].index(axis)]
        halves = [(_cut(left, axis, run), _cut(right, other, run)) for run in runs]
        return joined([contracted(frame, *x, batching, summed, element)[None] for x in halves], 0)
    assume(len(grouped) == 1 and right.sizes[grouped[0]] == len(runs), "the groups do not fit")
    batching, summed = ((a, [at - (at > grouped[0]) for at in b]) for a, b in (batching, summed))
    halves = [(_cut(left, axis, run), _cut(right, grouped[0], at)) for at, run in enumerate(runs)]
    place = len(batching[0]) + len(set(range(axis)) - {*batching[0], *summed[0]})
    whole = joined([contracted(frame, *x, batching, summed, element) for x in halves], place)
    zeros = [0] * len(whole.sizes)
    high = [left.sizes[axis] - size if at == place else 0 for at, size in enumerate(whole.sizes)]
    return padded(whole, Tensor.full(0, (), element), zeros, high, zeros)


@tensor_rule("chlo.scan")
def _scan(frame: Frame, op: Operation, *operands: Tensor) -> list[Tensor]:
    axis, count = integer(op, "dimension"), len(op.shape.positions("inputs"))
    inputs, kept = operands[:count], len(op.results) - len(operands) + count
    carried: Sequence[Tensor] = operands[count:]
    lengths = {each.sizes[axis] for each in inputs} or {integer(op, "scan_dim_size")}
    assume(len(lengths) == 1, "the operands differ in their sizes")
    direction, rows = -1 if integer(op, "is_reverse") else 1, []
    for at in range(*lengths)[::direction]:
        made = frame.run(op.regions[0], [*[_cut(each, axis, at) for each in inputs], *carried])
        rows.append([_cut(each, axis, None) for each in made[:kept]])
        carried = made[kept:]
    if not rows:
        empty = [(getattr(t, "shape", ()), scalar_of(t)) for t in op.shape.result_types[:kept]]
        return [*[Tensor.full(0, [max(n, 0) for n in s], t) for s, t in empty], *carried]
    return [*[joined(parts, axis) for parts in zip(*rows[::direction], strict=True)], *carried]
