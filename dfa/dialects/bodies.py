"""The syntax and the rules that the regions of structured ops share."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from dfa.errors import VerifyError, require
from dfa.ir import NONE, Operation, Region, Type
from dfa.text import Argument, Draft, Inexpressible, Name, Reader, Writer


def check_entry(op: Operation, region: int, arguments: Sequence[Type]) -> None:
    """The region has an entry block, with these arguments."""
    blocks = op.regions[region].blocks
    require(blocks, f"needs a block in region {region}")
    if [argument.type for argument in blocks[0].arguments] != list(arguments):
        raise VerifyError(f"needs region {region} to take {_listed(arguments)}")


def check_exit(
    op: Operation, region: int, terminator: str, operands: Sequence[Type] | None = None
) -> None:
    """The region's one block ends in this op, with these operands if they are given."""
    blocks = op.regions[region].blocks
    last = blocks[0].last if len(blocks) == 1 else None
    if last is None or last.name != terminator:
        raise VerifyError(f"needs region {region} to be one block that ends in '{terminator}'")
    if operands is not None and last.shape.operand_types != tuple(operands):
        given = _listed(last.shape.operand_types)
        raise VerifyError(f"needs region {region} to yield {_listed(operands)}, not {given}")


def check_alternatives(op: Operation, terminator: str) -> None:
    """A `then` region, and an `else` region that may be left out if there are no results."""
    require(op.regions[1].blocks or not op.results, "needs an 'else' region to have results")
    for region in range(2 if op.regions[1].blocks else 1):
        check_entry(op, region, ())
        check_exit(op, region, terminator, op.shape.result_types)


def check_parent(op: Operation, *names: str) -> Operation:
    """The op around this one, which must have one of these names."""
    parent = op.parent_op
    if parent is None or parent.name not in names:
        raise VerifyError("must be directly inside " + " or ".join([f"'{n}'" for n in names]))
    return parent


def inside(*names: str) -> Callable[[Operation], None]:
    """The `verify_op` of an op whose only rule is `check_parent`."""

    def verify(op: Operation) -> None:
        check_parent(op, *names)

    return verify


def _listed(types: Sequence[Type]) -> str:
    return f"({', '.join([str(each) for each in types])})"


def read_arrow(reader: Reader) -> list[Type]:
    """An optional `-> types`."""
    return reader.result_types() if reader.take("->") else []


def write_arrow(out: Writer, parentheses: bool = True) -> None:
    """` -> (types)`, if the op has results. Without `parentheses`, a single type stands bare."""
    types = out.shape.result_types
    if types and parentheses:
        out.text(" -> (")
        out.types(types)
        out.text(")")
    elif types:
        out.text(" -> ")
        out.result_types(types)


def read_variable(reader: Reader, type: Type) -> Argument:
    """An entry argument whose type goes without saying."""
    return Argument(reader.new_name(), type, reader.location())


def write_variables(out: Writer, count: int) -> None:
    """` (%i, %j)`: the first entry arguments."""
    out.text(" (")
    for index in range(count):
        out.text(", " if index else "")
        out.argument(0, index)
    out.text(")")


class Assignments:
    """`(%argument = %operand, ...)`, which comes before the types of its values."""

    def __init__(self, reader: Reader, present: bool) -> None:
        self._reader = reader
        self._start = reader.position
        self._pairs = reader.enclosed("()", self._pair) if present else []

    def _pair(self) -> tuple[Argument, Name]:
        argument = read_variable(self._reader, NONE)
        self._reader.expect("=")
        return argument, self._reader.operand()

    def bind(self, draft: Draft, group: str, types: list[Type]) -> list[Argument]:
        """Makes the operands a group of the draft, and returns the arguments."""
        if len(types) != len(self._pairs):
            message = f"expected a type for each of {len(self._pairs)} values, not {len(types)}"
            raise self._reader.error(message, self._start)
        draft.operands[group] = [operand for _, operand in self._pairs]
        draft.types[group] = types
        for (argument, _), type in zip(self._pairs, types, strict=True):
            argument.type = type
        return [argument for argument, _ in self._pairs]


def read_carried(reader: Reader, draft: Draft, keyword: str, group: str) -> list[Argument]:
    """An optional `keyword(%argument = %operand, ...) -> types`. The results have those types."""
    present = reader.take_keyword(keyword)
    assignments = Assignments(reader, present)
    draft.types["results"] = read_arrow(reader) if present else []
    return assignments.bind(draft, group, draft.types["results"])


def write_assignments(out: Writer, prefix: str, group: str, first: int) -> None:
    """Pairs an operand group with the entry arguments from `first` on, unless it is empty."""
    positions = out.shape.positions(group)
    for count, position in enumerate(positions):
        out.text(", " if count else prefix + "(")
        out.argument(0, first + count)
        out.text(" = ")
        out.operand(position)
    out.text(")" if positions else "")


def write_body(
    out: Writer, region: int, arguments: Sequence[Type] = (), terminator: bool = False
) -> None:
    """` {...}`, for a region whose entry arguments the syntax has named, or that has none."""
    if out.entry_types(region) != list(arguments):
        raise Inexpressible
    out.text(" ")
    out.region(region, False, terminator)


def read_alternatives(reader: Reader, draft: Draft) -> None:
    """`-> types {...} else {...} {attributes}`, where all but the first region is optional."""
    draft.types["results"] = read_arrow(reader)
    then, otherwise = reader.sealed_alternatives(draft, "else")
    draft.regions.update(thenRegion=[then], elseRegion=[otherwise])
    reader.attr_dict(draft)


def write_alternatives(out: Writer, parentheses: bool) -> None:
    write_arrow(out, parentheses)
    write_body(out, 0)
    if out.entry_types(1) is not None:
        out.text(" else")
        write_body(out, 1)
    out.attr_dict()


def read_typed_body(reader: Reader) -> Region:
    """`(%a: i32, ...) {...}`."""
    return reader.region(reader.enclosed("()", reader.argument))


def write_typed_body(out: Writer) -> None:
    """What `read_typed_body` reads, for the op's first region."""
    out.text("(")
    for at, argument in enumerate(out.op.regions[0].entry.arguments):
        out.text(", " if at else "")
        out.argument(0, at)
        out.parts([": ", argument.type])
        out.argument_location(0, at)
    out.text(") ")
    out.region(0, arguments=False)
