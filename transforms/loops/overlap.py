"""Testing at run time that the arrays of a nest do not overlap."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations
from typing import Final

from dfa.analyses.dependences import Reference
from dfa.interfaces import Add, And, MaxS, MinS, Mul, Or, Sub, Target
from dfa.ir import DYNAMIC, INDEX, Builder, MemRefType, StridedLayoutAttr, Value
from dfa.transforms.loops.counted import CountedLoop
from dfa.transforms.loops.indices import Indices

_MOST_ARRAYS: Final = 16

Pairs = list[tuple[Value, Value]]


def doubtful_pairs(loop: CountedLoop, references: Sequence[Reference]) -> Pairs:
    """The bases that may overlap, with a write to one, among those whose extents can be tested."""
    users: dict[Value, list[Reference]] = {}
    for each in references:
        if each.access.extent.base is not None:
            users.setdefault(each.access.extent.base, []).append(each)
    bases = [base for base, some in users.items() if _is_testable(loop, base, some)]
    written = {base for base in bases if any(each.writes for each in users[base])}
    pairs = []
    for one, other in combinations(bases[:_MOST_ARRAYS], 2):
        first, second = users[one][0], users[other][0]
        objects = first.access.extent.objects, second.access.extent.objects
        may_overlap = any(a.may_be(b) for a in objects[0] for b in objects[1])
        if may_overlap and first.base != second.base and (one in written or other in written):
            pairs.append((one, other))
    return pairs


def _is_testable(loop: CountedLoop, base: Value, users: list[Reference]) -> bool:
    """Each access must index the base itself, since another kind of view may reach beyond it."""
    type = base.type
    if not isinstance(type, MemRefType) or type.shape is None or type.space is not None:
        return False
    if type.layout is not None and not isinstance(type.layout, StridedLayoutAttr):
        return False
    if not loop.is_outside(base) or Target.of(loop.op).stride(type.element) is None:
        return False
    chains = [each.access.subscripts for each in users]
    return all(chain and chain[-1].array is base for chain in chains)


def are_apart(builder: Builder, pairs: Pairs) -> Value:
    indices = Indices(builder)
    ranges = {base: _range(indices, base) for base in dict.fromkeys(v for p in pairs for v in p)}
    tests = []
    for one, other in pairs:
        (start, end), (other_start, other_end) = ranges[one], ranges[other]
        below = indices.compare("ule", end, other_start)
        tests.append(indices.compute(Or, below, indices.compare("ule", other_end, start)))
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
