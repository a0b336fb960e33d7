"""`getelementptr`: its indices, and the byte offset that they come to."""

from __future__ import annotations

from collections.abc import Sequence

from dfa.dialects.llvm.properties import FlagWords, number
from dfa.dialects.llvm.types import INTS, POINTERS, ArrayType, StructType, is_pointer, llvm
from dfa.errors import VerifyError, require
from dfa.interfaces import Aggregate, ExtS, Folds, Pure, Target, Views, When, behavior, integer_of
from dfa.ir import (
    I8,
    I32,
    I64,
    Builder,
    DenseArrayAttr,
    IntegerAttr,
    Operation,
    Shape,
    Type,
    TypeAttr,
    Value,
    VectorType,
    bit_width,
    is_valid,
)
from dfa.text import TYPE, Draft, Format, Integers, Name, Reader, Syntax, Writer

_DYNAMIC = -(1 << 31)
"""Among the constant indices, it stands for the next operand."""
_CONSTANT_LIMIT = 1 << 28
"""MLIR keeps a constant index in 29 bits."""
_INBOUNDS = 3
_NUW = 4


def element_type(shape: Shape) -> Type:
    return shape.expect("elem_type", TypeAttr).value


def _indices(shape: Shape) -> Sequence[int]:
    return shape.expect("rawConstantIndices", DenseArrayAttr).values


def _read_indices(reader: Reader, draft: Draft) -> None:
    operands: list[Name] = []

    def index() -> int:
        if reader.char != "%":
            return reader.scalar(I32)
        operands.append(reader.operand())
        return _DYNAMIC

    draft.attributes["rawConstantIndices"] = DenseArrayAttr.get(reader.enclosed("[]", index), I32)
    draft.operands["dynamicIndices"] = operands


def _write_indices(out: Writer) -> None:
    out.take("rawConstantIndices")
    operands = iter(out.shape.positions("dynamicIndices"))
    out.text("[")
    for count, index in enumerate(_indices(out.shape)):
        out.text(", " if count else "")
        if index == _DYNAMIC:
            out.operand(next(operands))
        else:
            out.text(str(index))
    out.text("]")


def _inside(type: Type, index: int) -> Type:
    if isinstance(type, StructType) and not 0 <= index < type.count:
        raise VerifyError(f"needs a constant index that is within {type}")
    if isinstance(type, Aggregate):
        return type.member(index)
    if isinstance(type, VectorType):
        return type.element
    raise VerifyError(f"cannot index into {type}")


def _verify(shape: Shape) -> None:
    indices, type = _indices(shape), element_type(shape)
    dynamic = len(shape.operand_types) - 1
    require(indices.count(_DYNAMIC) == dynamic, "needs one operand for each dynamic index")
    for index in indices[1:]:
        type = _inside(type, index)


def _step(type: Type, index: int, layout: Target) -> int | None:
    """Where a member or a lane starts."""
    if isinstance(type, Aggregate):
        return layout.offset(type, index)
    element = _inside(type, index)
    stride = layout.stride(element)
    # Lanes are packed, so LLVM gives no meaning to the index of one that an array would pad.
    return index * stride if stride and bit_width(element) in (0, 8 * stride) else None


def _steps(op: Operation, layout: Target) -> list[tuple[int, Value | None]] | None:
    type, operands = element_type(op.shape), iter(op.operands[1:])
    steps: list[tuple[int, Value | None]] = []
    for depth, raw in enumerate(_indices(op.shape)):
        operand = next(operands) if raw == _DYNAMIC else None
        known = raw if operand is None else integer_of(operand)
        index = 1 if known is None else known
        if depth:
            step, type = _step(type, index, layout), _inside(type, index)
        else:
            stride = layout.stride(type) if index else 0
            step = None if stride is None else index * stride
        if step is None:
            return None
        steps.append((step, operand if known is None else None))
    return steps


def _offset(op: Operation, layout: Target) -> int | None:
    variable = any(integer_of(operand) is None for operand in op.operands[1:])
    steps = None if variable else _steps(op, layout)
    if steps is None:
        return None
    total = sum([step for step, _ in steps])
    # Address arithmetic wraps, so a larger sum does not say where the result points.
    return total if total.bit_length() < layout.offset_width(op.result.type) else None


def maps_pointer(shape: Shape) -> bool:
    """Whether the op takes one pointer to another. A vector of them is not a view."""
    return is_pointer(shape.operand_types[0]) and is_pointer(shape.result_types[0])


def _fold(op: Operation) -> tuple[Shape, list[Value]] | None:
    """Indices are extended by their sign anyway, and two steps can often be taken as one."""
    if not maps_pointer(op.shape):
        return None
    for at, index in enumerate(op.operands):
        if index.op is not None and behavior(index.op).primitive is ExtS:
            operands = [*op.operands[:at], index.op.operands[0], *op.operands[at + 1 :]]
            shape = op.shape.evolve(None, [each.type for each in operands])
            return (shape, operands) if is_valid(shape) else None
    inner = op.operands[0].op
    if inner is None or inner.shape.definition is not _GEP or not _indices(op.shape):
        return None
    # A variable step would be computed twice, or more often than before.
    alone = inner.parent is op.parent and inner.result.first_use is op.uses[0]
    if len(inner.operands) > 1 and not (alone and op.uses[0].next is None):
        return None
    indices, type = _joined_indices(inner.shape, op.shape), element_type(inner.shape)
    operands = inner.operands + op.operands[1:]
    if indices is None:
        first, second = _offset(inner, Target.of(op)), _offset(op, Target.of(op))
        if first is None or second is None or abs(first + second) >= _CONSTANT_LIMIT:
            return None
        indices, type, operands = [first + second], I8, inner.operands[:1]
    flags = number(inner.shape, "noWrapFlags") & number(op.shape, "noWrapFlags")
    # Two signed steps that do not wrap may add up to one that does, except within an object.
    flags = flags if flags & _INBOUNDS == _INBOUNDS else flags & _NUW
    properties = {
        "rawConstantIndices": DenseArrayAttr.get(indices, I32),
        "elem_type": TypeAttr.get(type),
        "noWrapFlags": IntegerAttr.get(flags, I32),
    }
    return op.shape.evolve(properties, [each.type for each in operands]), operands


def _joined_indices(inner: Shape, outer: Shape) -> list[int] | None:
    """The indices of both, if the outer op's type lies at the start of what the inner reaches."""
    indices, type = list(_indices(inner)), element_type(inner)
    first, *rest = _indices(outer)
    in_array = True
    for index in indices[1:]:
        in_array, type = isinstance(type, ArrayType), _inside(type, index)
    while indices and type is not element_type(outer):
        if not isinstance(type, Aggregate) or not type.count:
            return None
        in_array, type = isinstance(type, ArrayType), type.member(0)
        indices.append(0)
    if not indices or (first != 0 and not (in_array and indices[-1] == 0)):
        return None
    return indices + rest if first == 0 else [*indices[:-1], first, *rest]


_GEP = llvm.op(
    "getelementptr",
    Pure,
    Folds(_fold),
    When(maps_pointer, Views("base", _offset, _steps)),
    operands={"base": POINTERS, "dynamicIndices*": INTS},
    results={"res": POINTERS},
    properties={
        "rawConstantIndices": Integers(I32),
        "elem_type": TYPE,
        "noWrapFlags": FlagWords({"inbounds": _INBOUNDS, "nusw": 2, "nuw": _NUW}, "|"),
    },
    format=Format(
        "($noWrapFlags^)? $base custom<Indices> attr-dict"
        " `:` functional-type(operands, results) `,` $elem_type",
        Indices=Syntax(_read_indices, _write_indices),
    ),
    verify=_verify,
)


def advance(builder: Builder, address: Value, offset: int) -> Value:
    """The address `offset` bytes on."""
    operands = [address]
    if abs(offset) >= _CONSTANT_LIMIT:
        value = {"value": IntegerAttr.get(offset)}
        operands.append(builder.create("llvm.mlir.constant", [], [I64], value).result)
        offset = _DYNAMIC
    indices = DenseArrayAttr.get([offset], I32)
    properties = {"rawConstantIndices": indices, "elem_type": TypeAttr.get(I8)}
    return builder.create(_GEP, operands, [address.type], properties).result
