"""Array contraction: a local array keeps only as many cells as are needed at one time."""

from __future__ import annotations

from functools import partial
from typing import Final

from dfa.analyses.dependences import fits_window
from dfa.interfaces import SEQUENTIAL, STORE, ZERO, RemU, behavior
from dfa.ir import (
    DYNAMIC,
    NUMBER,
    AffineExpr,
    AffineMap,
    Builder,
    MemRefType,
    Operation,
    Value,
    clone,
)
from dfa.passes import PassContext
from dfa.transforms.loops.elements import element_of, has_map
from dfa.transforms.loops.indices import Indices
from dfa.transforms.loops.nests import Nests, nests_of

_SIZES: Final = (1, 2, 4, 8, 16)
_MOST_ACCESSES: Final = 32
"""Each write is compared with each access, so an array with more keeps its size."""


def contract(scope: Operation, context: PassContext, arrays: list[Value]) -> None:
    """Shrinks or removes those of these arrays that allow it."""
    nests = nests_of(scope, context) if arrays else None
    if nests is not None:
        for array in arrays:
            _plan(nests, array)
        nests.apply()


def _plan(nests: Nests, array: Value) -> None:
    maker, type = array.op, array.type
    accesses = _accesses(nests, array)
    if maker is None or not accesses or not isinstance(type, MemRefType) or not type.shape:
        return
    references = nests.references(accesses)
    if len(references) != len(accesses):
        return
    sizes = []
    for dimension, old in enumerate(type.shape):
        smaller = [size for size in _SIZES if size < old or old == DYNAMIC]
        fitting = (n for n in smaller if fits_window(nests.prover, references, dimension, n))
        sizes.append(next(fitting, old))
    block = accesses[0].parent
    if block is not None and set(sizes) == {1} and all(op.parent is block for op in accesses):
        block.number()
        accesses.sort(key=lambda op: op.order)
        if behavior(accesses[0]).kind == STORE:
            nests.plan(maker, "removed a temporary array", partial(_remove, maker, accesses))
            return
    if sizes != list(type.shape):
        nests.plan(maker, "shrank a temporary array", partial(_shrink, maker, accesses, sizes))


def _accesses(nests: Nests, array: Value) -> list[Operation]:
    """Empty unless the array is new, and is only freed, or loaded and stored by one thread."""
    maker, type = array.op, array.type
    made = None if maker is None or maker.parent is None else behavior(maker).allocation
    if maker is None or made is None or made.initial is ZERO or made.is_shared(maker):
        return []
    if not isinstance(type, MemRefType) or type.layout is not None or len(maker.results) != 1:
        return []
    if len(maker.operands) != (type.shape or ()).count(DYNAMIC):
        return []
    accesses = []
    for use in array.uses:
        op, known = use.op, behavior(use.op)
        if is_free_of(op, array):
            continue
        if known.address != use.index or element_of(op) is None:
            return []
        outer = op
        while outer.parent is not maker.parent and outer.parent_op is not maker.parent_op:
            assert outer.parent_op is not None
            outer = outer.parent_op
            if behavior(outer).execution != SEQUENTIAL:
                return []
        if not nests.memory.graph.contains(op):
            return []
        accesses.append(op)
    return accesses if len(accesses) <= _MOST_ACCESSES else []


def is_free_of(op: Operation, array: Value) -> bool:
    """Whether all that an op does is to free an array."""
    return behavior(op).frees == [0] and list(op.operands) == [array] and not op.results


def _remove(maker: Operation, accesses: list[Operation]) -> None:
    """One cell is enough, and one block writes it before it reads it."""
    stored: list[Value] = []
    for op in accesses:
        if behavior(op).kind == STORE:
            stored = [op.operands[behavior(op).other]]
            op.erase()
        else:
            op.replace_with(stored)
    for use in maker.result.uses:
        use.op.erase()
    maker.erase()


def _shrink(maker: Operation, accesses: list[Operation], sizes: list[int]) -> None:
    old = maker.result.type
    assert isinstance(old, MemRefType) and old.shape is not None
    moduli = [0 if size == was else size for size, was in zip(sizes, old.shape, strict=True)]
    for op in accesses:
        _wrap(op, moduli)
    dynamic = [size for size, was in zip(sizes, old.shape, strict=True) if was == DYNAMIC]
    model = clone(maker)
    model.edit_operands([at for at, size in enumerate(dynamic) if size != DYNAMIC])
    shape = model.shape.evolve(None, None, [MemRefType.get(sizes, old.element, None, old.space)])
    array = Builder.before(maker).insert(Operation(shape, list(model.operands))).result
    array.name = maker.result.name
    model.erase()
    for use in maker.result.uses:
        use.op.set_operand(use.index, array)
    maker.erase()


def _wrap(op: Operation, moduli: list[int]) -> None:
    window = element_of(op)
    assert window is not None
    if has_map(op, window):
        map = window.map
        wrapped = [_modulo(each, n) for each, n in zip(map.expressions, moduli, strict=True)]
        op.set_attrs({"map": AffineMap.get(map.dims, map.symbols, wrapped)})
        return
    indices = Indices(Builder.before(op))
    for at, n in enumerate(moduli, len(op.operands) - len(moduli)):
        if n:
            op.set_operand(at, indices.compute(RemU, op.operands[at], indices.constant(n)))


def _modulo(subscript: AffineExpr, modulus: int) -> AffineExpr:
    if modulus == 1:
        return AffineExpr(NUMBER, 0)
    return subscript.combine("mod", AffineExpr(NUMBER, modulus)) if modulus else subscript
