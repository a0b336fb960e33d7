"""Taking a reduction apart, so that its terms can be combined in another order."""

from __future__ import annotations

from dfa.analyses.dependences import Reduction
from dfa.interfaces import fallback_dialect, primitive_op
from dfa.ir import Shape, Value, is_valid
from dfa.transforms.loops.counted import CountedLoop
from dfa.transforms.loops.nests import Nests


def reductions_of(nests: Nests, loop: CountedLoop) -> list[Reduction]:
    """Those that may be regrouped, in the order of the carried values."""
    found = {each.value: each for each in nests.dependences.reductions(loop.op)}
    every = [found[value] for value in loop.carried if value in found]
    return [each for each in every if each.reorderable and _can_combine(each)]


def _can_combine(reduction: Reduction) -> bool:
    definition, type = primitive_op(fallback_dialect(), reduction.primitive), reduction.value.type
    return definition is not None and is_valid(Shape.get(definition, [type, type], [type]))


def terms_of(reduction: Reduction) -> list[Value]:
    """What one iteration adds. New ops must combine them, since the old flags no longer hold."""
    partial, terms = reduction.value, []
    for op in reduction.ops:
        terms += [each for each in op.operands if each is not partial]
        partial = op.result
    return terms
