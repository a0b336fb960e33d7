"""Simplifying the maps and the integer sets of affine ops.

Each is flattened over its distinct operands, with constants and the maps of `affine.apply` ops
folded in, and is rebuilt over the operands that it still needs. An op whose map or set has become
trivial then goes.
"""

from __future__ import annotations

from math import gcd
from typing import Final

from dfa.arithmetic.counting import Span, constant_reader
from dfa.arithmetic.linear import (
    Linear,
    LinearConstraint,
    flatten,
    implies,
    is_empty,
    number,
    terms_in,
    to_expression,
    variable,
)
from dfa.dialects.affine.applications import Application, applications
from dfa.interfaces import Target, behavior, build_constant, constant_of, integer_of
from dfa.ir import (
    DIM,
    INDEX,
    INDEX_WIDTH,
    NUMBER,
    SYMBOL,
    AffineAttr,
    AffineExpr,
    AffineMap,
    Builder,
    IntegerSet,
    Operation,
    Rewriter,
    Value,
)
from dfa.limits import MAX_AFFINE_DEPTH
from dfa.passes import PassContext, scope_pass

_LONGEST_COMPOSED: Final = 160
"""The text of the longest map that is copied into its users. Chains could double at each link."""
_MOST_COMPARED: Final = 32
"""In a larger set, a constraint is dropped only for a parallel one."""
_EXTREMES: Final = {
    ("affine.min", "map"): -1,
    ("affine.max", "map"): 1,
    ("affine.for", "lowerBoundMap"): 1,
    ("affine.for", "upperBoundMap"): -1,
}
"""The maps of which only the least result counts, or only the greatest."""


def _composable(value: Value, is_symbol: bool) -> AffineMap | None:
    """The map of the `affine.apply` that gives this operand, if it can stand in its place."""
    if value.op is None or value.op.name != "affine.apply":
        return None
    map = value.op.shape.expect("map", AffineMap)
    return None if (is_symbol and map.dims) or len(str(map)) > _LONGEST_COMPOSED else map


def _form(value: Value, index: int) -> Linear:
    """A constant, or the variable `index`, with the bounds of an induction variable."""
    loop = None if value.owner is None else value.owner.parent_op
    counters = [] if loop is None else behavior(loop).counters
    # Induction variables lead the arguments. A search of them all would be quadratic.
    for counter in counters[value.index : value.index + 1]:
        if loop is not None and counter.argument == value.index and not counter.unsigned:
            span = Span(loop, counter, constant_reader(loop, constant_of))
            lower = [form.constant for form in span.lower if not form.terms]
            upper = [form.constant for form in span.upper if not form.terms]
            if lower and upper and max(lower) < min(upper):
                return variable(index, max(lower), min(upper) - 1)
    constant = integer_of(value)
    return variable(index) if constant is None else number(constant)


class _Inputs:
    """The distinct `values` that a map reads, and its `operands` as forms over those.

    A value that is both a dimension and a symbol is a symbol.
    """

    def __init__(self, map: AffineAttr, operands: list[Value]) -> None:
        inner = [_composable(value, at >= map.dims) for at, value in enumerate(operands)]
        is_symbol: dict[Value, bool] = {}
        for at, value in enumerate(operands):
            composed = inner[at]
            if composed is None or value.op is None:
                is_symbol[value] = is_symbol.get(value, False) or at >= map.dims
            else:
                for position, source in enumerate(value.op.operands):
                    is_symbol[source] = is_symbol.get(source, False) or position >= composed.dims
        self.values = [value for value, symbol in is_symbol.items() if not symbol]
        self.dims = len(self.values)
        self.values += [value for value, symbol in is_symbol.items() if symbol]
        forms = {value: _form(value, index) for index, value in enumerate(self.values)}
        self.operands: list[Linear] = []
        for at, value in enumerate(operands):
            composed = inner[at]
            if composed is None or value.op is None:
                self.operands.append(forms[value])
            else:
                self.operands += flatten(composed, [forms[each] for each in value.op.operands])


def _extremes(forms: list[Linear], sign: int) -> list[Linear]:
    """Of the forms that differ only by a constant, the greatest, or for a sign of -1 the least."""
    best: dict[str, Linear] = {}
    for form in forms:
        key = Linear(form.terms).key
        if key not in best or (form.constant - best[key].constant) * sign > 0:
            best[key] = form
    return list(best.values())


def _essential(constraints: list[LinearConstraint]) -> list[LinearConstraint]:
    """An equal set. The empty one is `1 == 0`, and the whole space is `0 == 0`."""
    if is_empty(constraints):
        return [(number(1), True)]
    equalities: dict[str, Linear] = {}
    inequalities = []
    for form, equal in constraints:
        common = gcd(*form.terms.values(), form.constant if equal else 0)
        reduced = form.divided(common or 1)
        if equal:
            equalities.setdefault(reduced.key, reduced)
        else:
            inequalities.append(reduced)
    kept = [(form, True) for form in equalities.values()]
    kept += [(form, False) for form in _extremes(inequalities, -1)]
    compare = len(kept) <= _MOST_COMPARED
    for at in reversed(range(len(kept))):
        if implies(kept[:at] + kept[at + 1 :] if compare else [], kept[at]):
            del kept[at]
    return kept or [(number(0), True)]


def _divisions_fit(forms: list[Linear], width: int) -> bool:
    """Flattening keeps the sides of a division within 64 bits, but an index may have fewer."""
    half = 1 << width >> 1
    for term in terms_in(forms):
        for side in term.sides if term.kind != "*" else ():
            low, high = side.bounds()
            is_operand = side.sole is not None and not side.sole.sides
            if not is_operand and not -half <= low <= high < half:
                return False
    return True


def _simplified(op: Operation, application: Application) -> tuple[AffineAttr, list[Value]]:
    map, operands = application.map, application.operands(op)
    inputs = _Inputs(map, operands)
    forms = flatten(map, inputs.operands)
    equalities: list[bool] = []
    if isinstance(map, IntegerSet):
        constraints = _essential(list(zip(forms, map.equalities, strict=True)))
        forms, equalities = [each[0] for each in constraints], [each[1] for each in constraints]
    elif (op.name, application.name) in _EXTREMES:
        forms = _extremes(forms, _EXTREMES[op.name, application.name])
    width = Target.of(op).index_width
    if width != INDEX_WIDTH and not _divisions_fit(forms, width):
        return map, operands
    used = sorted([term.number for term in terms_in(forms) if not term.sides])
    dims = len([index for index in used if index < inputs.dims])
    leaves = {
        index: AffineExpr(DIM, at) if at < dims else AffineExpr(SYMBOL, at - dims)
        for at, index in enumerate(used)
    }
    try:
        results = [to_expression(form, lambda index: leaves[index]) for form in forms]
    except OverflowError:
        return map, operands
    # The reader counts each pair of parentheses and each minus sign as a level.
    if any(result.depth > MAX_AFFINE_DEPTH // 2 for result in results):
        return map, operands
    values = [inputs.values[index] for index in used]
    if isinstance(map, IntegerSet):
        return IntegerSet.get(dims, len(used) - dims, results, equalities), values
    return AffineMap.get(dims, len(used) - dims, results), values


def _simplify(op: Operation, rewriter: Rewriter, sources: list[Operation]) -> None:
    """Adds to `sources` the `affine.apply` ops that this one may no longer need."""
    for application in reversed(applications(op.shape)):
        map, operands = _simplified(op, application)
        before = application.operands(op)
        changed = map is not application.map or operands != before
        if changed and rewriter.allow(op, "simplified an affine map or set"):
            application.replace(op, map, operands)
            sources += [v.op for v in before if v.op is not None and v.op.name == "affine.apply"]


def _fold_index(op: Operation, rewriter: Rewriter) -> None:
    results = op.shape.expect("map", AffineMap).expressions
    if len(results) != 1 or results[0].sides:
        return
    if results[0].kind != NUMBER:
        if op.name == "affine.apply" and len(op.operands) == 1 and op.operands[0].op is not op:
            rewriter.replace(op, op.operands, "replaced an identity map")
    elif rewriter.allow(op, "folded a constant map"):
        bits = Target.of(op).index(results[0].value)
        constant = build_constant(Builder.before(op), op.shape.definition.dialect, bits, INDEX)
        assert constant is not None
        constant.name = op.result.name
        op.replace_with([constant])


def _fold_if(op: Operation, rewriter: Rewriter) -> None:
    condition, outer = op.shape.expect("condition", IntegerSet), op.parent
    decided = all(side.kind == NUMBER for side in condition.expressions)
    if outer is not None and decided and rewriter.allow(op, "decided an affine.if"):
        region = op.regions[0 if condition.contains([]) else 1]
        ops = region.entry.ops if region.blocks else []
        for inner in ops[:-1]:
            outer.insert(inner, op)
        op.replace_with(list(ops[-1].operands) if ops else [])


@scope_pass("affine-simplify-structures", "Simplify the maps and integer sets of affine ops")
def affine_simplify_structures(scope: Operation, context: PassContext) -> None:
    rewriter = context.rewriter
    if not Target.of(scope).index_width:
        return
    sources: list[Operation] = []
    roots = [
        op for op in scope.children if op.regions or op.shape.definition.dialect.name == "affine"
    ]
    for op in [op for root in roots if not root.is_isolated for op in root.walk()]:
        if op.parent is None or op.shape.definition.dialect.name != "affine":
            continue
        _simplify(op, rewriter, sources)
        if op.name == "affine.if":
            _fold_if(op, rewriter)
        elif op.name in ("affine.apply", "affine.min", "affine.max"):
            _fold_index(op, rewriter)
    for op in reversed(sources):
        if op.parent is not None and not op.is_used:
            rewriter.erase(op, "erased a composed affine.apply")
