"""Where an access lies, as coordinates that two accesses must share to touch the same byte."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod

from dfa.analyses.memory import FunctionMemory, OpAccess, Subscripts, symbol_of
from dfa.analyses.relations import Prover, Symbol
from dfa.analyses.relations.symbols import home_of, substituted
from dfa.arithmetic.linear import Linear, number
from dfa.interfaces import Mul, behavior
from dfa.ir import DYNAMIC, MemRefType, Operation, StridedLayoutAttr, Value


class Footprint:
    """In each coordinate, `sizes[n]` positions from `first[n]` on.

    Places with the same `key` are in the same system of coordinates, as long as no node from
    `home` on has run again.
    """

    def __init__(self, key: object, home: int, first: list[Linear], sizes: list[int]) -> None:
        self.key = key
        self.home = home
        self.first = first
        self.sizes = sizes


def identity(prover: Prover, address: Value) -> tuple[object, int]:
    """What stands for an address, and the last node that can change it."""
    symbol = symbol_of(address)
    if symbol is not None:
        return (symbol, address.type), -1
    return address, prover.node_of(address).index


def subscript_places(prover: Prover, memory: FunctionMemory, access: OpAccess) -> list[Footprint]:
    """One for each array that the access is known to index, and one more if it is linearised."""
    places = []
    for level in access.subscripts:
        if _has_distinct_elements(memory, level.array):
            key, home = identity(prover, level.array)
            known = [at for at, size in enumerate(level.sizes) if size is not None]
            first = [level.first[at] for at in known]
            places.append(
                Footprint((key, *known), home, first, [level.sizes[at] or 0 for at in known])
            )
            places += _delinearised(prover, access.op, level, key, home)
    return places


def byte_place(prover: Prover, memory: FunctionMemory, access: OpAccess) -> Footprint | None:
    base = access.extent.base
    width = 0 if base is None else memory.target.offset_width(base.type)
    if base is None or access.offset is None or access.size is None or not width:
        return None
    key, home = identity(prover, base)
    offset = access.offset
    if not _is_small_offset(memory, access, width):
        offset = prover.wrapped(offset, width, access.op)
    return Footprint(key, home, [offset], [access.size])


def _is_small_offset(memory: FunctionMemory, access: OpAccess, width: int) -> bool:
    """Whether an access that is in bounds cannot wrap around, which saves proving it."""
    if not access.full or len(access.subscripts) != 1:
        return False
    own, type = access.subscripts[0], access.subscripts[0].array.type
    if own.array is not access.extent.base or any(each != 1 for each in own.sizes):
        return False
    if not isinstance(type, MemRefType) or type.layout is not None or type.shape is None:
        return False
    stride = memory.target.stride(type.element)
    if stride is None or DYNAMIC in type.shape:
        return False
    return prod(type.shape) * stride < 1 << width - 1


def _has_distinct_elements(memory: FunctionMemory, array: Value) -> bool:
    """MLIR demands it of every layout, but programs do make views with a stride of zero."""
    type = array.type
    if not isinstance(type, MemRefType) or type.shape is None:
        return False
    if not isinstance(type.layout, StridedLayoutAttr):
        return type.layout is None
    if DYNAMIC in type.layout.strides:
        return memory.is_argument(array)
    covered = 1
    for stride, size in sorted(zip(map(abs, type.layout.strides), type.shape, strict=True)):
        if size != 1:
            if not 0 < covered <= stride:
                return False
            covered = 0 if size == DYNAMIC else stride * size
    return True


def _delinearised(
    prover: Prover, op: Operation, level: Subscripts, key: object, home: int
) -> list[Footprint]:
    """`i * n + j` with `0 <= j < n` is the pair `(i, j)` (Maslov, "Delinearization")."""
    first: list[Linear] = []
    keys = [key]
    for dimension, form in enumerate(level.first):
        parts, factors = _split(prover, op, form) if level.sizes[dimension] == 1 else ([], [])
        if factors:
            first += parts
            keys.append((dimension, *[factor.key for factor in factors]))
            home = max([home, *[home_of(factor) for factor in factors]])
    return [Footprint(tuple(keys), home, first, [1] * len(first))] if first else []


def _split(prover: Prover, op: Operation, form: Linear) -> tuple[list[Linear], list[Linear]]:
    """The digits of a form, last first, and the base of each but the leading one."""
    digits: list[Linear] = []
    factors: list[Linear] = []
    while True:
        form = substituted(form, lambda symbol: _as_product(prover, op, symbol))
        sides = [side for term in form.terms if term.kind == "*" for side in term.sides]
        for factor in sorted(sides, key=home_of):
            divided = _divide(prover, op, form, factor)
            if divided is not None:
                form = divided[0]
                digits.append(divided[1])
                factors.append(factor)
                break
        else:
            return [*digits, form], factors


def _as_product(prover: Prover, op: Operation, symbol: Symbol) -> Linear:
    maker = None if symbol.value is None else symbol.value.op
    if maker is None or behavior(maker).primitive is not Mul:
        return symbol.form
    product = prover.form(maker.operands[0]) * prover.form(maker.operands[1])
    return product if prover.holds(symbol.form.equals(product), op) else symbol.form


def _divide(prover: Prover, op: Operation, form: Linear, factor: Linear) -> Sequence[Linear] | None:
    """The quotient and the remainder, if that surely lies in `[0, factor)`."""
    quotient, rest = number(0), form
    for term, n in form.terms.items():
        keys = [side.key for side in term.sides] if term.kind == "*" else []
        if factor.key in keys:
            quotient = quotient.plus(term.sides[1 - keys.index(factor.key)], n)
            rest = rest.plus(Linear({term: n}), -1)
    for carry in (0, 1, -1):
        remainder = rest.plus(factor, -carry)
        if prover.holds(remainder >= 0, op) and prover.holds(remainder < factor, op):
            return [quotient.shifted(carry), remainder]
    return None
