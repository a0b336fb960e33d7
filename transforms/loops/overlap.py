"""Testing at run time that the arrays of a nest do not overlap."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations
from typing import Final

from dfa.analyses.dependences import Reference
from dfa.interfaces import Add, And, Freeze, MaxS, MinS, Mul, Or, Sub, Target, build_primitive
from dfa.ir import (
    DYNAMIC,
    I1,
    INDEX,
    Builder,
    Dialect,
    MemRefType,
    Operation,
    StridedLayoutAttr,
    Value,
)
from dfa.transforms.loops.indices import Indices

MOST_ARRAYS: Final = 16


class Separation:
    """The `pairs` of a nest's bases that may overlap, among those whose extents can be tested.

    The nest is scheduled as if they were apart. `asked` has the pairs that an answer rested on.
    """

    def __init__(self, nest: Operation, references: Sequence[Reference]) -> None:
        users: dict[Value, list[Reference]] = {}
        for each in references:
            if each.access.extent.base is not None:
                users.setdefault(each.access.extent.base, []).append(each)
        bases = [base for base, some in users.items() if _is_testable(nest, base, some)]
        self._keys = {base: users[base][0].base for base in bases[:MOST_ARRAYS]}
        self.pairs = [
            (one, other)
            for one, other in combinations(self._keys, 2)
            if self._keys[one] != self._keys[other]
            and users[one][0].may_share_object(users[other][0])
        ]
        self.asked: set[tuple[Value, Value]] = set()

    def assume(self, firsts: Sequence[Reference], seconds: Sequence[Reference]) -> list[Value]:
        """The bases that a question about these accesses may take to be apart."""
        ours, theirs = _writes_by_base(firsts), _writes_by_base(seconds)
        for pair in self.pairs:
            one, other = self._keys[pair[0]], self._keys[pair[1]]
            for a, b in ((one, other), (other, one)):
                if a in ours and b in theirs and (ours[a] or theirs[b]):
                    self.asked.add(pair)
        return list(self._keys)


def _writes_by_base(references: Sequence[Reference]) -> dict[object, bool]:
    found: dict[object, bool] = {}
    for each in references:
        found[each.base] = each.writes or found.get(each.base, False)
    return found


def _is_testable(nest: Operation, base: Value, users: list[Reference]) -> bool:
    """Each access must index the base itself, since another kind of view may reach beyond it."""
    type = base.type
    if not isinstance(type, MemRefType) or type.shape is None or type.space is not None:
        return False
    if type.layout is not None and not isinstance(type.layout, StridedLayoutAttr):
        return False
    owner = None if base.block is None else base.block.parent_op
    if (owner is not None and nest.contains(owner)) or Target.of(nest).stride(type.element) is None:
        return False
    chains = [each.access.subscripts for each in users]
    return all(chain and chain[-1].array is base for chain in chains)


def are_apart(builder: Builder, pairs: Sequence[tuple[Value, Value]]) -> Value:
    """Builds the test.

    A memref that the nest never gets to use may be poison. Either answer is then right for its
    pairs, so each answer is frozen before it is combined with the others.
    """
    indices = Indices(builder)
    bases = dict.fromkeys([base for pair in pairs for base in pair])
    ranges = {base: _range(indices, base) for base in bases}
    tests = []
    for one, other in pairs:
        (start, end), (other_start, other_end) = ranges[one], ranges[other]
        below = indices.compare("ule", end, other_start)
        apart = indices.compute(Or, below, indices.compare("ule", other_end, start))
        tests.append(build_primitive(builder, Dialect.get("llvm"), Freeze, [apart], I1))
    return indices.reduce(And, tests)


def _range(indices: Indices, base: Value) -> tuple[Value, Value]:
    """The address of the first byte of a memref, and that after its last."""
    builder, compute, type = indices.builder, indices.compute, base.type
    assert isinstance(type, MemRefType) and type.shape is not None and builder.origin is not None
    size, rank = Target.of(builder.origin).stride(type.element) or 0, len(type.shape)
    pointer = builder.create("memref.extract_aligned_pointer_as_index", [base], [INDEX]).result
    if type.layout is None:
        length = indices.constant(size)
        for at, count in enumerate(type.shape):
            extent = indices.constant(at if count == DYNAMIC else count)
            if count == DYNAMIC:
                extent = builder.create("memref.dim", [base, extent], [INDEX]).result
            length = compute(Mul, length, extent)
        return pointer, compute(Add, pointer, length)
    types = [MemRefType.get([], type.element), *[INDEX] * (1 + 2 * rank)]
    _, offset, *parts = builder.create("memref.extract_strided_metadata", [base], types).results
    zero, one = indices.constant(0), indices.constant(1)
    first, after = offset, compute(Add, offset, one)
    for at in range(rank):
        reach = compute(Mul, compute(Sub, parts[at], one), parts[rank + at])
        first = compute(Add, first, compute(MinS, reach, zero))
        after = compute(Add, after, compute(MaxS, reach, zero))
    ends = [compute(Add, pointer, compute(Mul, n, indices.constant(size))) for n in (first, after)]
    return ends[0], ends[1]
