"""Where each address points. To ask whether two accesses may overlap, see `dfa.analyses.memory`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from dfa.analyses.memory import PointsTo, symbol_of
from dfa.graph import FlowGraph
from dfa.interfaces import VIEW, AddressOf, Allocates, Select, Views, When, behavior
from dfa.ir import Operation, SymbolRefAttr, Value
from dfa.lattices import BOTTOM, TOP, Lattice
from dfa.solver import Namer, SparseForward, rule

if TYPE_CHECKING:
    from dfa.interpreter import History


class Pointee:
    """Where an address points: `offset` bytes into the object `base`.

    `base` is the symbol of a global, or the result of the op that allocated the object. `offset` is
    None if it varies. Unless the object `escapes`, no call and no address of unknown origin can
    reach it.
    """

    __slots__ = ("base", "escapes", "offset")

    def __init__(self, base: Value | SymbolRefAttr, offset: int | None, escapes: bool) -> None:
        self.base = base
        self.offset = offset
        self.escapes = escapes

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Pointee) and self.base is other.base and self.offset == other.offset
        )

    def __hash__(self) -> int:
        return hash((self.base, self.offset))

    def __repr__(self) -> str:
        return f"<{self.base!r} + {self.offset}>"


class PointeeLattice(Lattice[object]):
    """The lattice of `Pointee`s. Two different objects join to top."""

    bottom = BOTTOM
    top = TOP

    def join(self, left: object, right: object) -> object:
        if left is BOTTOM or right is BOTTOM:
            return right if left is BOTTOM else left
        if not (isinstance(left, Pointee) and isinstance(right, Pointee)):
            return TOP
        if left.base is not right.base:
            return TOP
        return left if left.offset == right.offset else Pointee(left.base, None, left.escapes)


class Aliases(SparseForward[object]):
    """Finds the object that each address points into.

    A fact is a `Pointee`, or top for a value that may point anywhere or is not an address.
    """

    summary = "The object that each address points into, at what offset, and whether it escapes"
    lattice = PointeeLattice()
    interprocedural = False
    points_to: PointsTo

    def prepare(self, graphs: list[FlowGraph]) -> None:
        self.points_to = PointsTo(graphs[0])

    @rule(Allocates)
    def allocate(self, op: Operation, *operands: object) -> object:
        return _first(op, Pointee(op.result, 0, self.points_to.escapes(op.result)))

    @rule(AddressOf)
    def address(self, op: Operation) -> object:
        symbol = symbol_of(op.result)
        return None if symbol is None else Pointee(symbol, 0, True)

    @rule(Select)
    def select(self, op: Operation, condition: object, chosen: object, other: object) -> object:
        return self.lattice.join(chosen, other)

    @rule(Views, When)
    def view(self, op: Operation, *operands: object) -> object:
        known = behavior(op)
        source = operands[known.address] if known.kind == VIEW else TOP
        if isinstance(source, Pointee):
            offset = None if source.offset is None else self.points_to.advance(source.offset, op)
            source = Pointee(source.base, offset, source.escapes)
        return _first(op, source)

    def to_json(self, fact: object, name: Namer) -> object:
        if not isinstance(fact, Pointee):
            return str(fact)
        return {"base": _named(fact, name), "offset": fact.offset, "escapes": fact.escapes}

    def show(self, fact: object, name: Namer) -> str:
        if not isinstance(fact, Pointee):
            return str(fact)
        offset = "+?" if fact.offset is None else f"{fact.offset:+}"
        return _named(fact, name) + offset + (", escapes" if fact.escapes else "")

    def holds_in(self, fact: object, value: object, history: History) -> bool:
        if not isinstance(fact, Pointee):
            return fact is TOP
        pointer = history.pointer(value)
        if pointer is None:
            return False
        if isinstance(fact.base, Value):
            if pointer.target.op is not fact.base.op:
                return False
        elif pointer.target.kind in ("stack", "heap"):
            return False
        return fact.offset is None or fact.offset == pointer.offset


def _first(op: Operation, fact: object) -> list[object]:
    return [fact] + [TOP] * (len(op.results) - 1)


def _named(fact: Pointee, name: Namer) -> str:
    return name(fact.base) if isinstance(fact.base, Value) else str(fact.base)
