"""Telling the cells of one object apart by the relations between their subscripts."""

from __future__ import annotations

from typing import Final

from dfa.analyses.memory.accesses import Accesses, OpAccess, Subscripts
from dfa.analyses.memory.extents import Extent
from dfa.analyses.memory.function import FunctionMemory
from dfa.analyses.relations import Prover
from dfa.analyses.relations.symbols import residue
from dfa.arithmetic.linear import Linear
from dfa.interfaces import ANYWHERE, LOAD, READS, STORE, behavior
from dfa.ir import MemRefType, Operation, Value

_PROOFS_PER_OP: Final = 32
"""What each write and each question add to a function's allowance. Only many cells that each
outlast many writes with other variables in their subscripts can use it up, at a quadratic cost."""


class _ByForms(FunctionMemory):
    """Places whose linear forms differ only in their constants have one origin here.

    So memory SSA passes over any number of writes to `a[i + 1]`, `a[i + 2]` and so on, on the way
    from a load of `a[i]`, and they take no proof.
    """

    def __init__(self, memory: FunctionMemory, accesses: Accesses) -> None:
        super().__init__(memory.graph, memory.calls, memory.target)
        self._accesses = accesses
        self._elements: dict[tuple[int, ...], int] = {}
        self._refined: dict[Operation, Extent] = {}

    def extent(self, op: Operation, position: int) -> Extent:
        extent, known = super().extent(op, position), behavior(op)
        plain = (known.kind == LOAD or known.kind == STORE) and not known.effects & ANYWHERE
        if not plain or position != known.address or extent.origin is extent.base:
            return extent
        if op not in self._refined:
            self._refined[op] = self._refine(extent, self._accesses.of(op)[0])
        return self._refined[op]

    def _refine(self, extent: Extent, access: OpAccess) -> Extent:
        objects, base, target = extent.objects, extent.base, self.target
        width = 0 if base is None else target.offset_width(base.type)
        if width and access.offset is not None and access.size is not None and access.full:
            form = residue(access.offset, width)
            # Further out, two offsets could meet by wrapping round.
            if (abs(form.constant) + access.size).bit_length() < width - 1:
                return Extent(objects, base, (base, _variables(form)), form.constant, access.size)
        elif access.subscripts and target.index_width and access.full:
            outer = access.subscripts[-1]
            if _is_one_element(outer):
                forms = [residue(each, target.index_width) for each in outer.first]
                constants = tuple([each.constant for each in forms])
                element = self._elements.setdefault(constants, len(self._elements))
                origin = (outer.array, tuple([_variables(each) for each in forms]))
                return Extent(objects, base, origin, element, 1)
        return extent


def _variables(form: Linear) -> str:
    return Linear(form.terms).key


def _is_one_element(subscripts: Subscripts) -> bool:
    """Under another layout, different subscripts may name one element."""
    type = subscripts.array.type
    plain = isinstance(type, MemRefType) and type.layout is None
    return plain and all(size == 1 for size in subscripts.sizes)


class Cells:
    """Proves that a load sees no new write. It is valid until its function is edited."""

    def __init__(self, memory: FunctionMemory) -> None:
        self._memory = memory
        self._prover = Prover(memory.graph)
        self._accesses = Accesses(memory, self._prover.form)
        self._by_forms: _ByForms | None = None
        self._allowance = 0
        self._origins: dict[Value | None, set[object]] = {}
        """For each base, the origins of the writes through it."""
        for node in memory.graph.nodes:
            for op in node.ops:
                for position in behavior(op).writes:
                    self._allowance += _PROOFS_PER_OP
                    extent = memory.extent(op, position)
                    self._origins.setdefault(extent.base, set()).add(extent.origin)

    def has_neighbours(self, op: Operation) -> bool:
        """Whether a load's or a store's base is written at a distance from it that is not constant.

        If not, a proof adds nothing to what its extent tells.
        """
        position = behavior(op).address
        origins = self._origins.get(self._memory.base(op.operands[position]))
        if origins is None or len(origins) > 1:
            return origins is not None
        return self._memory.extent(op, position).origin not in origins

    def is_unchanged(self, first: Operation, second: Operation) -> bool:
        """Whether nothing writes to the cell of a load, since an access to it that dominates it.

        Every write in between is dominated by the first op, so the cell's subscripts still have
        the same values there.
        """
        extent = self._memory.touched(second, READS)[0]
        # The nearest write is usually a call or to another base, which takes no form to see.
        nearest = self._memory.writes_between(extent, first, second, 1)
        if not nearest or not self._is_beside(nearest[0], extent):
            return not nearest
        memory = self._by_forms = self._by_forms or _ByForms(self._memory, self._accesses)
        refined, [cell] = memory.touched(second, READS)[0], self._accesses.of(second)
        self._allowance += _PROOFS_PER_OP
        missed: set[Operation] = set()
        most = 1
        while True:
            # Doubling keeps the search as short as the proofs, which stop at the first failure.
            writes = memory.writes_between(refined, first, second, most)
            if not all(self._is_beside(op, extent) for op in writes):
                return False
            for op in [each for each in writes if each not in missed]:
                if not self._allowance:
                    return False
                self._allowance -= 1
                if not all(self._misses(each, cell) for each in self._accesses.of(op)):
                    return False
                missed.add(op)
            if len(writes) < most:
                return True
            most *= 2

    def _is_beside(self, write: Operation, cell: Extent) -> bool:
        """Whether an op touches only the cell's base, and perhaps not the cell."""
        touched = self._memory.touched(write)
        beside = all(each.base is cell.base and not each.covers(cell) for each in touched)
        return beside and not write.regions

    def _misses(self, write: OpAccess, cell: OpAccess) -> bool:
        prover, op, base = self._prover, write.op, cell.extent.base
        for one in write.subscripts:
            for other in cell.subscripts:
                if one.array is other.array and _is_one_element(one) and _is_one_element(other):
                    same = [a.equals(b) for a, b in zip(one.first, other.first, strict=True)]
                    return not prover.is_possible(same, op)
        if write.offset is None or cell.offset is None or write.size is None or cell.size is None:
            return False
        width = 0 if base is None else self._memory.target.offset_width(base.type)
        if not width:
            return False
        distance = prover.wrapped(write.offset - cell.offset, width, op)
        return not prover.is_possible([distance > -write.size, distance < cell.size], op)
