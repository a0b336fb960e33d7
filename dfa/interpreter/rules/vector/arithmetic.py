"""Products, reductions and scans. Each starts from its accumulator and goes in row-major order."""

from __future__ import annotations

from dfa.interpreter.elementwise import summed
from dfa.interpreter.frames import Frame
from dfa.interpreter.indexing import placed
from dfa.interpreter.payloads import compute, tensor_rule
from dfa.interpreter.properties import integer, integers, word
from dfa.interpreter.rules.primitives import binary, identity
from dfa.interpreter.rules.vector.masks import mask_around
from dfa.interpreter.stops import Unsupported
from dfa.interpreter.tensors import Tensor, as_tensor
from dfa.ir.affine import AffineMap
from dfa.ir.attributes import ArrayAttr
from dfa.ir.nodes import Operation
from dfa.ir.shape import Shape
from dfa.ir.terms import Type
from dfa.ir.types import FloatType, bit_width


def _combiner(kind: str, element: Type) -> str:
    """The name of the arith op."""
    floats = isinstance(element, FloatType)
    name = kind if kind[-1] in "fi" else kind + "if"[floats]
    if floats != name.endswith("f"):
        raise Unsupported(f"cannot combine values of type {element} by '{kind}'")
    return f"arith.{name}"


def _selected(frame: Frame, mask: Tensor | None, new: Tensor, old: Tensor) -> Tensor:
    return new if mask is None else compute(frame, "arith.select", mask, new, old)


def _reduced(
    frame: Frame, op: Operation, total: Tensor, source: Tensor, kept: list[int], mask: Tensor | None
) -> Tensor:
    """Folds the other axes of `source` into `total`, whose own axes are those in `kept`."""
    name = _combiner(word(op, "kind"), total.element)
    order = [axis for axis in range(len(source.sizes)) if axis not in kept] + kept
    rows = source.transpose(order).reshape([-1, *total.sizes])
    masks = None if mask is None else mask.transpose(order).reshape(rows.sizes)
    shape = Shape.get(name, [total.element] * 2, [total.element])
    if (quick := summed(shape, frame.code, total, rows, masks)) is not None:
        return quick
    if mask is None and not total.sizes:
        combine, value = binary(name, total.element, frame.code), total.at()
        frame.code.machine.spend(rows.bits.size)
        for each in rows.elements():
            value = combine(value, each)
        return as_tensor(value, total.element)
    for at in range(rows.sizes[0]):
        combined = compute(frame, name, total, rows[at])
        total = _selected(frame, None if masks is None else masks[at], combined, total)
    return total


@tensor_rule("vector.reduction")
def _reduction(frame: Frame, op: Operation, source: Tensor, *start: object) -> Tensor:
    frame.code.machine.encoding.arbitrary |= "<none>" not in str(op.attr("fastmath") or "<none>")
    source, mask = source.reshape([-1]), mask_around(frame, op)
    if start:
        total = as_tensor(start[0], source.element)
    elif mask is not None:
        name = _combiner(word(op, "kind"), source.element)
        total = as_tensor(identity(name, source.element, frame.code), source.element)
    else:
        total, source = source[0], source[1:]
    return _reduced(frame, op, total, source, [], mask)


@tensor_rule("vector.multi_reduction")
def _multi_reduction(frame: Frame, op: Operation, source: Tensor, start: object) -> Tensor:
    kept = [axis for axis in range(len(source.sizes)) if axis not in integers(op, "reduction_dims")]
    total = as_tensor(start, op.result.type)
    return _reduced(frame, op, total, source, kept, mask_around(frame, op))


def _promoted(frame: Frame, factor: Tensor, element: Type) -> Tensor:
    if factor.element is element:
        return factor
    floats = isinstance(element, FloatType)
    if floats != isinstance(factor.element, FloatType) or (
        bit_width(factor.element) >= bit_width(element)
    ):
        raise Unsupported(f"cannot promote {factor.element} to {element}")
    return compute(frame, "arith.extf" if floats else "arith.extsi", factor, result=element)


@tensor_rule("vector.contract")
def _contract(frame: Frame, op: Operation, left: Tensor, right: Tensor, start: object) -> Tensor:
    total = as_tensor(start, op.result.type)
    items = op.shape.expect("indexing_maps", ArrayAttr).items
    maps = [each for each in items if isinstance(each, AffineMap)]
    *factors, kept = [[each.value for each in map.expressions] for map in maps]
    spread = [
        _promoted(frame, placed(factor, loops, maps[0].dims), total.element)
        for factor, loops in zip((left, right), factors, strict=True)
    ]
    products = compute(frame, _combiner("mul", total.element), *spread)
    return _reduced(frame, op, total, products, kept, mask_around(frame, op))


@tensor_rule("vector.fma")
def _fma(frame: Frame, op: Operation, *operands: Tensor) -> Tensor:
    return compute(frame, "math.fma", *operands)


@tensor_rule("vector.outerproduct")
def _outer(frame: Frame, op: Operation, left: Tensor, right: object, *start: Tensor) -> Tensor:
    columns = as_tensor(right, op.operands[1].type)
    rows = left[:, None] if columns.sizes else left
    name = _combiner(word(op, "kind"), left.element)
    if start and name == "arith.addf":
        result = compute(frame, "math.fma", rows, columns, *start)
    else:
        result = compute(frame, _combiner("mul", left.element), rows, columns)
        if not start:
            return result
        result = compute(frame, name, result, *start)
    return _selected(frame, mask_around(frame, op), result, *start)


@tensor_rule("vector.scan")
def _scan(frame: Frame, op: Operation, source: Tensor, initial: Tensor) -> list[Tensor]:
    """An inclusive scan does not read its initial value."""
    before = [slice(None)] * integer(op, "reduction_dim")
    rows = [source[(*before, at)] for at in range(source.sizes[len(before)])]
    if not integer(op, "inclusive"):
        rows = [initial, *rows[:-1]]
    name, total, scanned = _combiner(word(op, "kind"), source.element), rows[0], source
    for at, row in enumerate(rows):
        total = compute(frame, name, total, row) if at else row
        scanned = scanned.updated((*before, at), total)
    return [scanned, total]
