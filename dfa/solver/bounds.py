"""What an integer set or a loop's bounds say about single values, and about pairs of them."""

from __future__ import annotations

from typing import Final

from dfa.arithmetic.counting import Span, constant_reader, set_constraints
from dfa.arithmetic.linear import Linear, LinearConstraint
from dfa.graph.flow import Edge
from dfa.graph.implied import SWAPPED, Relation
from dfa.interfaces.conditions import InSet, Trips
from dfa.interfaces.resolved import behavior, constant_of
from dfa.ir.nodes import Operation, Value
from dfa.ir.types import integer_width

_MOST: Final = 16
"""How many constraints of one edge are used."""


def bounding_relations(edge: Edge) -> list[Relation]:
    """What holds on an edge whose condition is `InSet` or `Trips`, as far as relations can say."""
    condition, op = edge.condition, edge.op
    constraints: list[LinearConstraint] = []
    found: list[Relation] = []
    read = constant_reader(op, constant_of)
    if isinstance(condition, InSet):
        inside = set_constraints(op, condition, read)
        if condition.inside:
            constraints = inside
        elif len(inside) == 1 and inside[0][1]:
            _relate(found, op, inside[0][0], "ne")
        elif len(inside) == 1:
            constraints = [inside[0][0] < 0]
    elif isinstance(condition, Trips) and condition.least and not edge.leaves_region:
        for counter in behavior(op).counters:
            constraints += [] if counter.unsigned else Span(op, counter, read).entered()
    for form, equal in constraints[:_MOST]:
        _relate(found, op, form, "eq" if equal else "sge")
    return found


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
