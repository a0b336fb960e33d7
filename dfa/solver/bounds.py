"""What an integer set or a loop's bounds say about single values, and about pairs of them."""

from __future__ import annotations

from typing import Final

from dfa.arithmetic.linear import Constraint, Linear, flatten, number, variable
from dfa.graph.flow import Edge
from dfa.graph.implied import SWAPPED, Relation
from dfa.interfaces.conditions import InSet, Trips
from dfa.interfaces.resolved import behavior, integer_of
from dfa.ir.nodes import Operation, Value
from dfa.ir.types import integer_width

_MOST: Final = 16
"""Constraints for one edge, and results of one bound."""


def bounding_relations(edge: Edge) -> list[Relation]:
    """What holds on an edge whose condition is `InSet` or `Trips`, as far as relations can say."""
    condition, op = edge.condition, edge.op
    constraints: list[Constraint] = []
    found: list[Relation] = []
    if isinstance(condition, InSet):
        sides = flatten(condition.set, _forms(op, list(condition.operands)))
        equalities = condition.set.equalities
        if condition.inside:
            constraints = [(side, equalities[at]) for at, side in enumerate(sides)]
        elif len(sides) == 1 and equalities[0]:
            _relate(found, op, sides[0], "ne")
        elif len(sides) == 1:
            constraints = [(sides[0].scaled(-1).shifted(-1), False)]
    elif isinstance(condition, Trips) and condition.least and not edge.leaves_region:
        for counter in behavior(op).counters:
            if not counter.unsigned:
                lower = flatten(counter.lower.map, _forms(op, counter.lower.operands))[:_MOST]
                upper = flatten(counter.upper.map, _forms(op, counter.upper.operands))[:_MOST]
                constraints += [(b.plus(a, -1).shifted(-1), False) for a in lower for b in upper]
    for form, equal in constraints[:_MOST]:
        _relate(found, op, form, "eq" if equal else "sge")
    return found


def _forms(op: Operation, positions: list[int]) -> list[Linear]:
    """Each operand is a number, or the variable with its position."""
    constants = [integer_of(op.operands[at]) for at in positions]
    return [variable(positions[at]) if n is None else number(n) for at, n in enumerate(constants)]


def _relate(found: list[Relation], op: Operation, form: Linear, predicate: str) -> None:
    """Adds what follows from `form predicate 0`."""
    terms = form.ordered()
    if len(terms) > 2 or any(term.sides for term in terms):
        return
    values = [op.operands[term.number] for term in terms]
    factors = [form.terms[term] for term in terms]
    if len(terms) == 1:
        _against_constant(found, values[0], predicate, factors[0], -form.constant)
    elif factors == [1, -1] or factors == [-1, 1]:
        if form.constant < 0 and predicate == "sge":
            predicate = "sgt"
        elif form.constant:
            return
        left, right = values[factors.index(1)], values[factors.index(-1)]
        found.append(Relation(left, predicate, right, None))
        found.append(Relation(right, SWAPPED[predicate], left, None))


def _against_constant(
    found: list[Relation], value: Value, predicate: str, factor: int, product: int
) -> None:
    """`value * factor predicate product`."""
    bound = product // factor
    if predicate != "sge":
        if product % factor:
            return
    elif factor > 0:
        bound = -(-product // factor)
    else:
        predicate = "sle"
    size = 1 << integer_width(value.type)
    if -size <= 2 * bound < size:
        found.append(Relation(value, predicate, None, bound % size))
