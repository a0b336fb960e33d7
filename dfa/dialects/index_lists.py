"""Lists such as `[%n, 4]`: a property has the numbers, with `DYNAMIC` where an operand stands."""

from __future__ import annotations

from collections.abc import Sequence

from dfa.errors import require
from dfa.interfaces import integer_of
from dfa.ir import DYNAMIC, I64, DenseArrayAttr, Operation, Shape
from dfa.text import Draft, Name, Reader, Syntax, Writer


class IndexList:
    """The list that is kept in the operand group `operands` and the property `numbers`."""

    def __init__(self, operands: str, numbers: str, brackets: str = "[]") -> None:
        self.operands = operands
        self.numbers = numbers
        self._brackets = brackets
        self.syntax = Syntax(self.read, self.write)

    def static(self, shape: Shape) -> Sequence[int]:
        return shape.expect(self.numbers, DenseArrayAttr).values

    def checked(self, shape: Shape, length: int | None = None) -> Sequence[int]:
        """The numbers, once it is sure that they have their operands and this length."""
        numbers = self.static(shape)
        require(length in (None, len(numbers)), f"needs {length} entries in '{self.numbers}'")
        require(
            numbers.count(DYNAMIC) == len(shape.positions(self.operands)),
            f"needs one of '{self.operands}' for each dynamic entry of '{self.numbers}'",
        )
        return numbers

    def known(self, op: Operation) -> list[int | None]:
        """Each entry's value, where it is a number or a constant operand."""
        operands = iter(op.group(self.operands))
        return [integer_of(next(operands)) if n == DYNAMIC else n for n in self.static(op.shape)]

    def read(self, reader: Reader, draft: Draft) -> None:
        names: list[Name] = []

        def entry() -> int:
            if reader.char != "%":
                return reader.integer()
            names.append(reader.operand())
            return DYNAMIC

        numbers = reader.enclosed(self._brackets, entry)
        draft.attributes[self.numbers] = DenseArrayAttr.get(numbers, I64)
        draft.operands[self.operands] = names

    def write(self, out: Writer) -> None:
        out.take(self.numbers)
        positions = iter(out.shape.positions(self.operands))
        out.space()
        out.text(self._brackets[0])
        for count, number in enumerate(self.checked(out.shape)):
            out.text(", " if count else "")
            if number == DYNAMIC:
                out.operand(next(positions))
            else:
                out.text(str(number))
        out.text(self._brackets[1])
