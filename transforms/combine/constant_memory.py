"""Loads from a known place in a global whose contents never change."""

from __future__ import annotations

from collections.abc import Sequence

from dfa.analyses.memory import symbol_of
from dfa.interfaces import LOAD, Global, PointerLike, Target, Views, behavior
from dfa.ir import Operation, Type, bit_width
from dfa.solver import AnalysisCache
from dfa.transforms.canonicalize.patterns import Folded
from dfa.transforms.combine.terms import make_constant

Contents = tuple[Type, int, Sequence[int]]


class ConstantMemory:
    def __init__(self, analyses: AnalysisCache) -> None:
        self._analyses = analyses
        self._contents: dict[Operation, Contents | None] = {}

    def fold_load(self, op: Operation) -> Folded:
        known = behavior(op)
        if known.kind != LOAD or known.access is None or not known.disposable:
            return None
        address, offset, type = op.operands[known.address], 0, op.results[0].type
        view = address.op
        access = None if view is None else behavior(view).access
        if view is not None and isinstance(access, Views):
            # One step is enough, since constant steps have been joined.
            address = view.operands[behavior(view).address]
            if not isinstance(address.type, PointerLike) or symbol_of(address) is None:
                return None
            step = 0 if access.offset is None else access.offset(view, Target.of(op))
            if step is None:
                return None
            offset = step
        reference = symbol_of(address)
        symbol = None if reference is None else self._analyses.symbol(op, reference)
        contents = None if symbol is None else self._of(symbol)
        if contents is None or contents[0] is not type or not bit_width(type):
            return None
        index = 0 if known.access.index is None else known.access.index(op)
        stride = Target.of(op).stride(type) if offset else 1
        if index is None or not stride or offset % stride:
            return None
        at, (_, count, values) = index + offset // stride, contents
        return make_constant(op, values[at % len(values)], type) if 0 <= at < count else None

    def _of(self, symbol: Operation) -> Contents | None:
        if symbol not in self._contents:
            declared = symbol.shape.definition.interface(Global)
            self._contents[symbol] = None if declared is None else declared.contents(symbol.shape)
        return self._contents[symbol]
