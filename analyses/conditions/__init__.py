"""What is known to be true or false at a point: the conditions of the edges that lead to it.

No fact ever has to be killed: a value is defined before any edge that tests it, so the edge is not
yet among the facts where the value is defined again. `Implications` draws conclusions from them.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from dfa.analyses.conditions.edge_lists import EMPTY, UNREACHABLE, EdgeList, common_tail
from dfa.arithmetic.intervals import Interval, compare
from dfa.graph import Edge, Node, Relation, relations
from dfa.interfaces import InSet, Trips
from dfa.ir import I1, Operation, integer_width, signed
from dfa.lattices import Lattice
from dfa.solver import DenseForward, Namer

if TYPE_CHECKING:
    from dfa.interpreter import History

_NO_OPS: Final[list[Operation]] = []


class EdgeListLattice(Lattice[EdgeList]):
    """The lattice of `Conditions`. Top is the empty list, and bottom is an unreachable point."""

    bottom = UNREACHABLE
    top = EMPTY

    def join(self, left: EdgeList, right: EdgeList) -> EdgeList:
        return common_tail(left, right)


class Conditions(DenseForward[EdgeList]):
    """Finds the branch conditions that hold at each program point.

    A fact is a list of edges. The condition of each holds for the current values of its operands.
    """

    summary = "What is known to be true or false, from the branches that lead to a point"
    lattice = EdgeListLattice()
    interprocedural = False
    reachability = None
    # An edge that follows different facts gives unrelated ones. Only irreducible loops show it.
    monotone = False

    def relevant(self, node: Node) -> list[Operation]:
        return _NO_OPS

    def along(self, edge: Edge, fact: EdgeList) -> EdgeList:
        condition = edge.condition
        if edge.foreign:
            if (
                edge.source.sequential_root is not edge.target.sequential_root
                and edge.target.after is None
            ):
                return fact if edge.source.border is edge.target.border else EMPTY
            # The edge that passes the regions by already says what holds in and after them.
            return fact if edge.op is edge.target.after else UNREACHABLE
        if condition is None or isinstance(condition, Trips) or fact is UNREACHABLE:
            return fact
        return EdgeList(edge, fact)

    def to_json(self, fact: EdgeList, name: Namer) -> list[str]:
        if fact is UNREACHABLE:
            return ["false"]
        claims = [claim for edge in reversed(fact.edges()) for claim in _claims(edge, name)]
        return list(dict.fromkeys(claims))

    def show(self, fact: EdgeList, name: Namer) -> str:
        return "{" + ", ".join(self.to_json(fact, name)) + "}"

    def members_between(
        self, old: EdgeList, new: EdgeList, name: Namer
    ) -> tuple[list[str], list[str]] | None:
        """Returns the claims that only `new` makes, and those that only `old` makes."""
        if old is UNREACHABLE or new is UNREACHABLE:
            return None
        shared = common_tail(old, new).depth
        added, removed = (
            [
                claim
                for edge in fact.edges(fact.depth - shared)[::-1]
                for claim in _claims(edge, name)
            ]
            for fact in (new, old)
        )
        return added, removed

    def holds(self, fact: EdgeList, history: History) -> bool:
        return fact is not UNREACHABLE and all(_is_met(edge, history) for edge in fact.edges())


def _claims(edge: Edge, name: Namer) -> list[str]:
    condition = edge.condition
    if isinstance(condition, InSet):
        point = ", ".join([name(edge.op.operands[at]) for at in condition.operands])
        return [f"({point}) {'in' if condition.inside else 'not in'} {condition.set}"]
    found = relations(edge)
    return [
        _claim(each, name)
        for at, each in enumerate(found)
        if not (at and each.value is found[at - 1].other and each.other is found[at - 1].value)
    ]


def _claim(relation: Relation, name: Namer) -> str:
    value, predicate, constant = relation.value, relation.predicate, relation.constant
    if constant is None:
        assert relation.other is not None
        return f"{name(value)} {predicate} {name(relation.other)}"
    if value.type is I1 and predicate == "eq":
        return name(value) if constant else "!" + name(value)
    width = integer_width(value.type)
    shown = signed(constant, width) if width and predicate[0] != "u" else constant
    return f"{name(value)} {predicate} {shown}"


def _is_met(edge: Edge, history: History) -> bool:
    """Nothing is claimed of poison and undef, and pointers are not looked into."""
    condition = edge.condition
    if isinstance(condition, InSet):
        operands = [edge.op.operands[at] for at in condition.operands]
        point = [(history[operand], integer_width(operand.type)) for operand in operands]
        numbers = [signed(bits, width) for bits, width in point if isinstance(bits, int)]
        return len(numbers) < len(point) or condition.set.contains(numbers) == condition.inside
    for relation in relations(edge):
        left, width = history[relation.value], integer_width(relation.value.type)
        right = relation.constant if relation.other is None else history[relation.other]
        if left is None or right is None:
            return False
        if not (width and isinstance(left, int) and isinstance(right, int)):
            continue
        if not compare(relation.predicate, *[Interval.exactly(width, n) for n in (left, right)]):
            return False
    return True
