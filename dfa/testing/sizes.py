"""Which dynamic sizes of a module's arrays have to be equal, as far as its ops show.

This only guides the choice of inputs. One whose sizes do not fit is undefined, and is discarded.
"""

from __future__ import annotations

from collections.abc import Hashable

from dfa.interfaces import behavior, indexing_maps, integer_of
from dfa.interpreter.statics import has_body
from dfa.interpreter.tensors import shape_of
from dfa.ir import DYNAMIC, INDEX, Operation, Value, symbols_in
from dfa.ir.affine import DIM

_KEEP_SIZES = (".cast", ".copy", ".clone", ".to_tensor", ".to_buffer", "_in_destination")


def dynamic_dimensions(value: Value) -> list[int]:
    return [at for at, size in enumerate(shape_of(value)) if size == DYNAMIC]


class Sizes:
    """Classes of equal sizes. A member is `(array, dimension)`, or an index value.

    `measured` says whether any op asks for a size, and so takes longer on a larger array.
    """

    def __init__(self, module: Operation) -> None:
        from networkx.utils import UnionFind

        self._classes: UnionFind[Hashable] = UnionFind()
        self._symbols = symbols_in(module)
        self.measured = False
        ops = module.walk()
        for op in ops:
            self._relate(op)
        self._static = {
            self._classes[value, at]: size
            for op in ops
            for value in [*op.operands, *op.results]
            for at, size in enumerate(shape_of(value))
            if size != DYNAMIC
        }

    def class_of(self, value: Value, dimension: int) -> tuple[Hashable, int | None]:
        """The class of a size, and the static size that it must have, if any."""
        found = self._classes[value, dimension]
        return found, self._static.get(found)

    def _alike(self, *values: Value) -> None:
        if len({len(shape_of(value)) for value in values}) == 1:
            for at in range(len(shape_of(values[0]))):
                self._classes.union(*[(value, at) for value in values])

    def _relate(self, op: Operation) -> None:
        known, maps = behavior(op), indexing_maps(op)
        arrays = [value for value in [*op.operands, *op.results] if shape_of(value)]
        callee = self._symbols.get(known.callee.path[0]) if known.callee else None
        if maps is not None:
            self.measured = True
            for operand, map in zip(op.operands, maps, strict=False):
                for at, expression in enumerate(map.expressions):
                    if expression.kind == DIM:
                        self._classes.union((operand, at), (op, expression.value))
            for result, init in zip(reversed(op.results), reversed(op.operands), strict=False):
                self._alike(result, init)
        elif callee is not None and has_body(callee):
            passed = [op.operands[at] for at in known.arguments]
            pairs = list(zip(passed, callee.regions[0].entry.arguments, strict=False))
            for block in callee.regions[0].blocks:
                if block.last is not None and behavior(block.last).returns:
                    pairs += zip(op.results, block.last.operands, strict=False)
            for pair in pairs:
                self._alike(*pair)
        elif op.name.endswith(".dim") and len(op.operands) == 2:
            self.measured = True
            self._classes.union(op.result, (op.operands[0], integer_of(op.operands[1])))
        elif len(arrays) == 1 and op.results and all(x.type is INDEX for x in op.operands):
            for at, size in zip(dynamic_dimensions(arrays[0]), op.operands, strict=False):
                self._classes.union((arrays[0], at), size)
        elif known.primitive is not None or op.name.endswith(_KEEP_SIZES):
            self.measured |= op.name.endswith(("copy", "clone", "to_tensor"))
            self._alike(*arrays)
