"""Dot products, convolutions and batch normalisation."""

from __future__ import annotations

import re
from collections.abc import Sequence
from math import prod

import numpy as np

from dfa.interpreter.conversions import floats, from_floats
from dfa.interpreter.frames import Frame
from dfa.interpreter.payloads import tensor_rule
from dfa.interpreter.products import matrix_product
from dfa.interpreter.properties import integer, integers, parameters, word
from dfa.interpreter.rules.stablehlo.indexing import without
from dfa.interpreter.rules.stablehlo.windows import SlidingWindow, padding_of
from dfa.interpreter.stops import Unsupported, assume
from dfa.interpreter.tensors import Array, Tensor, checked_sizes
from dfa.ir.attributes import FloatAttr
from dfa.ir.floats import float_value
from dfa.ir.nodes import Operation
from dfa.ir.terms import Type
from dfa.ir.types import I1, scalar_of

Pairs = tuple[Sequence[int], Sequence[int]]
"""Dimensions of the left factor, and those of the right that go with them."""


def _grouped(x: Tensor, *groups: Sequence[int]) -> Tensor:
    """With one dimension for each of these groups of its own."""
    sizes = checked_sizes([prod([x.sizes[at] for at in group]) for group in groups])
    return x.transpose([at for group in groups for at in group]).reshape(sizes)


def contracted(
    frame: Frame, left: Tensor, right: Tensor, batching: Pairs, summed: Pairs, element: Type
) -> Tensor:
    """The dimensions of the product are the batch, and then the free ones of each factor."""
    for ours, theirs in (batching, summed):
        agree = [left.sizes[at] for at in ours] == [right.sizes[at] for at in theirs]
        assume(agree, "the factors differ in their sizes")
    rows = without(range(len(left.sizes)), [*batching[0], *summed[0]])
    columns = without(range(len(right.sizes)), [*batching[1], *summed[1]])
    sizes = [left.sizes[at] for at in [*batching[0], *rows]] + [right.sizes[at] for at in columns]
    a = _grouped(left, batching[0], rows, summed[0])
    b = _grouped(right, batching[1], summed[1], columns)
    return matrix_product(frame, a, b, element).reshape(checked_sizes(sizes))


def pairs_of(op: Operation, name: str, role: str) -> Pairs:
    numbers = parameters(op, name)
    return numbers[f"lhs_{role}_dimensions"], numbers[f"rhs_{role}_dimensions"]


@tensor_rule("stablehlo.dot_general")
def _dot_general(frame: Frame, op: Operation, left: Tensor, right: Tensor) -> Tensor:
    batching, summed = (
        pairs_of(op, "dot_dimension_numbers", r) for r in ("batching", "contracting")
    )
    return contracted(frame, left, right, batching, summed, scalar_of(op.result.type))


@tensor_rule("stablehlo.dot")
def _dot(frame: Frame, op: Operation, left: Tensor, right: Tensor) -> Tensor:
    summed = [len(left.sizes) - 1], [0]
    return contracted(frame, left, right, ([], []), summed, scalar_of(op.result.type))


@tensor_rule("stablehlo.einsum", "stablehlo.unary_einsum")
def _einsum(frame: Frame, op: Operation, *factors: Tensor) -> Tensor:
    config, element = word(op, "einsum_config").replace(" ", ""), scalar_of(op.result.type)
    match = re.fullmatch(r"([a-zA-Z]*),?([a-zA-Z]*)->([a-zA-Z]*)", config)
    if match is None or any(len(set(each)) < len(each) for each in match.groups()):
        raise Unsupported(f"cannot compute the einsum '{config}'")
    first, second, output = match.groups()
    one = Tensor.full(1, (), I1)
    left, right = (*factors, one)[:2]
    fit = (len(first), len(second)) == (len(left.sizes), len(right.sizes))
    assume(fit and set(output) <= {*first, *second}, f"the operands do not fit '{config}'")
    # A letter that only one factor has, and that is summed, is given to the other one too.
    sizes = dict(zip(second + first, right.sizes + left.sizes, strict=True))
    lone = set(first) ^ set(second)
    extra = [
        "".join([x for x in each if x in lone and x not in output]) for each in (second, first)
    ]
    left = left.broadcast((*[sizes[x] for x in extra[0]], *left.sizes))
    right = right.broadcast((*[sizes[x] for x in extra[1]], *right.sizes))
    first, second = extra[0] + first, extra[1] + second
    batch = [x for x in first if x in second and x in output]
    summed = [x for x in first if x not in output]
    pairs = [(list(map(first.index, x)), list(map(second.index, x))) for x in (batch, summed)]
    made = batch + [x for x in first + second if x in output and x not in batch]
    result = contracted(frame, left, right, pairs[0], pairs[1], element)
    return result.transpose([made.index(x) for x in output])


@tensor_rule("stablehlo.convolution", "stablehlo.dynamic_conv")
def _convolution(frame: Frame, op: Operation, x: Tensor, kernel: Tensor, *given: Tensor) -> Tensor:
    """It is the product of the kernel and of all windows, with the groups as a batch."""
    roles = list(parameters(op, "dimension_numbers").values())
    inward, weights, outward = ([*roles[at : at + 2], *roles[at + 2]] for at in (0, 3, 6))
    x, kernel = x.transpose(inward), kernel.transpose(weights)
    (batch, features, *_), (taken, made, *window) = x.sizes, kernel.sizes
    groups, batches = integer(op, "feature_group_count"), integer(op, "batch_group_count")
    divisible = not (batch % batches or made % (groups * batches))
    assume(divisible and features == taken * groups, "the input and the kernel do not fit")
    count = len(window)
    strides, spacing, dilations = (
        [1, 1, *integers(op, name, [1] * count)]
        for name in ("window_strides", "lhs_dilation", "rhs_dilation")
    )
    padding = [0] * 4 + padding_of(op, count, given)
    zero = Tensor.full(0, (), x.element)
    view = SlidingWindow([1, 1, *window], strides, padding, spacing, dilations).over(x, zero)
    checked_sizes(view.sizes)
    places = view.sizes[2 : 2 + count]
    flipped = [at - count for at, flag in enumerate(integers(op, "window_reversal")) if flag]
    view = view.moved(lambda array: np.flip(array, tuple(flipped)))
    split = view.reshape([batches, batch // batches, groups, taken, prod(places), prod(window)])
    filters = kernel.reshape([taken, groups * batches, made // (groups * batches), prod(window)])
    a, b = _grouped(split, [0, 2], [1, 4], [5, 3]), _grouped(filters, [1], [3, 0], [2])
    sums = matrix_product(frame, a, b, scalar_of(op.result.type))
    sums = sums.reshape([groups * batches, batch // batches, prod(places), b.sizes[2]])
    result = _grouped(sums, [1], [0, 3], [2]).reshape([batch // batches, made, *places])
    return result.transpose([outward.index(at) for at in range(len(outward))])


def _features_last(op: Operation, tensors: Sequence[Tensor]) -> list[Array]:
    axis, whole = integer(op, "feature_index"), tensors[0].sizes
    assume({t.sizes for t in tensors} <= {whole, (whole[axis],)}, "the operands do not fit")
    return [np.moveaxis(floats(t), axis if t.sizes == whole else 0, -1) for t in tensors]


@tensor_rule(*[f"stablehlo.batch_norm_{name}" for name in ("inference", "training", "grad")])
def _batch_norm(frame: Frame, op: Operation, *operands: Tensor) -> list[Tensor]:
    """It computes in f64, and rounds once."""
    x, scale, *rest = _features_last(op, operands)
    given, others = op.shape.expect("epsilon", FloatAttr), tuple(range(x.ndim - 1))
    epsilon, count = float_value(given.bits or 0, given.type), prod(x.shape[:-1])
    with np.errstate(all="ignore"):
        if op.name.endswith("grad"):
            mean, variance, gradient = rest
            deviation = np.sqrt(variance + epsilon)
            normal = (x - mean) / deviation
            small = [(gradient * normal).sum(others), gradient.sum(others)]
            large = scale / deviation * (gradient - (small[1] + normal * small[0]) / count)
        else:
            mean = x.sum(others) / count
            small = [] if len(rest) > 1 else [mean, ((x - mean) ** 2).sum(others) / count]
            offset, mean, variance = rest + small
            large = scale * (x - mean) / np.sqrt(variance + epsilon) + offset
    poison = np.array(any(each.has_poison for each in operands))
    results = [np.moveaxis(large, -1, integer(op, "feature_index")), *small]
    return [from_floats(each, operands[0].element).poisoned(poison) for each in results]
