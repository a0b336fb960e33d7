"""Lists such as `[%n, 4]`: a property has the numbers, with `DYNAMIC` where an operand stands."""

from __future__ import annotations

from collections.abc import Sequence

from dfa.errors import require
from dfa.interfaces import integer_of
from dfa.ir import DYNAMIC, I1, I64, DenseArrayAttr, Operation, Shape, Value
from dfa.text import Draft, Name, Reader, Syntax, Writer


class IndexList:
    """The list that is kept in the operand group `operands` and the property `numbers`.

    The property `scalable` says which entries have brackets of their own, as in `[4, [8]]`. If the
    list is `typed`, each operand is followed by its type.
    """

    def __init__(
        self,
        operands: str,
        numbers: str,
        brackets: str = "[]",
        scalable: str = "",
        typed: bool = False,
    ) -> None:
        self._scalable = scalable
        self._typed = typed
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

    def entries(self, op: Operation) -> list[int | Value]:
        """Each entry's number, or else its operand."""
        operands = iter(op.group(self.operands))
        return [next(operands) if n == DYNAMIC else n for n in self.static(op.shape)]

    def known(self, op: Operation) -> list[int | None]:
        """Each entry's value, where it is a number or a constant operand."""
        return [each if isinstance(each, int) else integer_of(each) for each in self.entries(op)]

    def read(self, reader: Reader, draft: Draft) -> None:
        names: list[Name] = []
        flags: list[int] = []

        def value() -> int:
            if reader.char != "%":
                return reader.integer()
            names.append(reader.operand())
            if self._typed:
                reader.expect(":")
                draft.types.setdefault(self.operands, []).append(reader.type())
            return DYNAMIC

        def entry() -> int:
            flags.append(bool(self._scalable) and reader.take("["))
            number = value()
            if flags[-1]:
                reader.expect("]")
            return number

        numbers = reader.enclosed(self._brackets, entry)
        draft.attributes[self.numbers] = DenseArrayAttr.get(numbers, I64)
        draft.operands[self.operands] = names
        if self._scalable:
            draft.attributes[self._scalable] = DenseArrayAttr.get(flags, I1)

    def write(self, out: Writer) -> None:
        out.take(self.numbers)
        positions = iter(out.shape.positions(self.operands))
        flags: Sequence[int] | None = None
        if self._scalable:
            out.take(self._scalable)
            flags = out.shape.expect(self._scalable, DenseArrayAttr).values
        out.space()
        out.text(self._brackets[0])
        for at, number in enumerate(self.checked(out.shape, None if flags is None else len(flags))):
            scalable = flags is not None and flags[at]
            out.text((", " if at else "") + ("[" if scalable else ""))
            if number == DYNAMIC:
                out.operand(position := next(positions))
                out.parts([" : ", out.shape.operand_types[position]] if self._typed else [])
            else:
                out.text(str(number))
            out.text("]" if scalable else "")
        out.text(self._brackets[1])
