"""The syntax and the rules that branches have in every dialect.

A switch has its flag as its first operand, and MLIR's names for the rest: the operands
`caseOperands*case_operand_segments`, the successors `caseDestinations*`, and `case_values`.
"""

from __future__ import annotations

from dfa.errors import require
from dfa.interfaces.conditions import case_values
from dfa.interfaces.control import Destination, SwitchBuilder
from dfa.ir import (
    Builder,
    DenseArrayAttr,
    DenseAttr,
    Operation,
    Shape,
    ShapedType,
    Type,
    Value,
    VectorType,
    integer_width,
    signed,
)
from dfa.text import Draft, Inexpressible, Reader, Writer


def destination(successor: str, operands: str) -> str:
    """The part of a format string for `^bb1(%a, %b : i32, i32)`, given the names of two groups."""
    return f"${successor} (`(` ${operands}^ `:` type(${operands}) `)`)?"


def read_destination(reader: Reader, draft: Draft, successor: str, operands: str) -> int:
    """Adds a successor and its operands to these groups. Returns the number of operands."""
    draft.successors.setdefault(successor, []).append(reader.successor())
    if not reader.take("("):
        return 0
    names = reader.operands()
    reader.expect(":")
    start = reader.position
    types = reader.types()
    if len(types) != len(names):
        raise reader.error(f"expected {len(names)} types, not {len(types)}", start)
    reader.expect(")")
    draft.operands.setdefault(operands, []).extend(names)
    draft.types.setdefault(operands, []).extend(types)
    return len(names)


def write_destination(out: Writer, successor: int, operands: range) -> None:
    out.successor(successor)
    if operands:
        out.text("(")
        out.operands(operands)
        out.text(" : ")
        out.types(out.shape.operand_types[operands.start : operands.stop])
        out.text(")")


def read_cases(reader: Reader, draft: Draft) -> None:
    """One or more `42: ^bb1(...)`, with commas between. The flag's type must have been read."""
    type = draft.types[draft.definition.operands[0].name][0]
    require(integer_width(type), f"cannot switch on {type}")
    lengths = draft.lengths["caseOperands"] = []

    def read_case() -> int:
        start = reader.position
        value = reader.integer_value(reader.number(), start)
        if not -(1 << 63) <= value < 1 << (64 if integer_width(type) == 64 else 63):
            raise reader.error("this integer does not fit in 64 bits", start)
        reader.expect(":")
        lengths.append(read_destination(reader, draft, "caseDestinations", "caseOperands"))
        return value

    values = reader.separated(read_case)
    draft.attributes["case_values"] = _case_attribute(values, type)


def write_cases(out: Writer, unsigned: bool = False) -> None:
    """Each case on a new line, with commas between. It writes nothing if there is none."""
    shape = out.shape
    type, attribute = shape.operand_types[0], out.take("case_values")
    if attribute is None:
        return
    values, width = case_values(shape, "case_values"), integer_width(type)
    plain = isinstance(attribute, DenseAttr) and attribute.type is VectorType.get(
        [len(values)], type
    )
    if not values or not plain:
        raise Inexpressible
    first = shape.successor_positions("caseDestinations").start
    for at, number in enumerate(shape.segments_of("caseOperands")):
        # MLIR cannot read the unsigned spelling of a negative i64, though it prints it.
        value = values[at] if unsigned and width < 64 else signed(values[at], width)
        if not -(1 << 63) <= value < 1 << 63:
            raise Inexpressible
        out.text("," if at else "")
        out.newline(1)
        out.text(f"{value}: ")
        write_destination(out, first + at, shape.segments[number])


def builds_switch(name: str, flag: str) -> SwitchBuilder:
    """For `Branch`, given the names of a switch and of its first operand."""

    def build(
        builder: Builder, value: Value, default: Destination, cases: dict[int, Destination]
    ) -> Operation:
        operands = [operands for _, operands in cases.values()]
        return builder.create(
            name,
            {flag: value, "defaultOperands": default[1], "caseOperands": operands},
            attributes={"case_values": _case_attribute(list(cases), value.type)},
            successors=[default[0], *[block for block, _ in cases.values()]],
        )

    return build


def _case_attribute(values: list[int], type: Type) -> DenseAttr:
    return DenseAttr.get(values, VectorType.get([len(values)], type))


def check_cases(shape: Shape) -> None:
    """A switch's rule: each case has one value of the flag's type, and one list of operands."""
    count, values = len(shape.successor_positions("caseDestinations")), shape.attr("case_values")
    require(len(shape.segments_of("caseOperands")) == count, "needs operands for each case")
    if values is not None or count:
        type = shape.expect("case_values", DenseAttr).type
        fits = isinstance(type, ShapedType) and type.element is shape.operand_types[0]
        require(fits, f"needs case values of the type {shape.operand_types[0]}")
        require(isinstance(type, ShapedType) and type.count == count, "needs a value for each case")


def check_weights(shape: Shape) -> None:
    """A branch's rule: `branch_weights`, if it has any, has one for each successor."""
    weights = shape.attr("branch_weights")
    if isinstance(weights, DenseArrayAttr) and weights.values:
        require(len(weights.values) == shape.successors, "needs one weight for each successor")
        require(any(weights.values), "needs a weight that is not zero")
