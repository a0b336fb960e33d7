"""What one analysis has to say about one graph. Every format is drawn from these notes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from itertools import islice
from typing import Any, Final, TypeVar

from dfa.errors import AnalysisError, DfaError, describe
from dfa.graph import FlowGraph, Node
from dfa.ir import Operation, Value
from dfa.lattices import TOP, MayBits
from dfa.plugins import blame
from dfa.report.outline import HIDDEN
from dfa.solver import (
    DenseBackward,
    DenseFacts,
    Facts,
    Namer,
    SparseBackward,
    SparseFacts,
    SparseForward,
)

T = TypeVar("T")

_SMALL_SET: Final = 8
"""A set with more members than this is shown by what an op adds and removes."""
LARGE_SET: Final = 32
"""At the top of each block, a set with more members would make the output quadratic."""
_LONGEST_ABRIDGED: Final = 2000


def one_line(text: str) -> str:
    """Spells out line breaks and whatever else could end a comment or confuse a viewer."""
    if text.isprintable():
        return text
    return "".join([each if each.isprintable() else repr(each)[1:-1] for each in text])


def values_of(node: Node) -> list[Value]:
    arguments = node.block.arguments if node.after is None else []
    return [*arguments, *[result for op in node.ops for result in op.results]]


class _Members(list[str]):
    """A part of a fact, as the names of its members."""


class Notes:
    """The graph has at least one node."""

    def __init__(self, title: str, facts: Facts[Any], graph: FlowGraph, name: Namer) -> None:
        self.title = title
        self.facts = facts
        self.graph = graph
        self.name = name
        self.analysis = facts.analysis_at(graph.nodes[0].block)
        self.is_dense = isinstance(facts, DenseFacts)
        self.is_backward = isinstance(self.analysis, (SparseBackward, DenseBackward))
        self._counted: object = self.analysis.lattice.top
        self._counts: Counter[str] = Counter()
        """How often the fact `_counted` has each member, if the analysis has `members_between`."""

    def contexts(self) -> list[Notes]:
        """The notes in each calling context, numbered from 1, if callers are told apart."""
        views = [each for each in self.facts.contexts(self.graph.scope) if each.context is not None]
        return [
            Notes(f"{self.title}[{number}]", view, self.graph, self.name)
            for number, view in enumerate(views, 1)
        ]

    @property
    def has_code(self) -> bool:
        """False for a module that holds only symbols and other modules."""
        ops = (op for node in self.graph.nodes for op in node.ops)
        return any(op.results or not (op.is_isolated or op.attr("sym_name")) for op in ops)

    def show(self, fact: object, value: Value | None = None) -> str:
        if isinstance(fact, _Members):
            return one_line("{" + ", ".join(fact) + "}")
        return one_line(str(self._ask(self.analysis.show, fact, value)))

    def abridged(self, fact: Any) -> str:
        """A dense fact, or only its start if it is large."""
        first: object = None
        size = 0
        if isinstance(self.analysis.lattice, MayBits) and (rest := int(fact)) > 0:
            for _ in range(LARGE_SET):
                rest &= rest - 1
            first, size = int(fact) ^ rest, int(fact).bit_count()
        elif hasattr(self.analysis, "members_between") and self._count(fact) is not None:
            first, size = _Members(islice(self._counts, LARGE_SET)), len(self._counts)
        if size > LARGE_SET:
            return f"{self.show(first)} and {size - LARGE_SET} more"
        text = self.show(fact)
        return text if len(text) <= _LONGEST_ABRIDGED else text[:_LONGEST_ABRIDGED] + "..."

    def to_json(self, fact: object, value: Value | None = None) -> object:
        return fact if isinstance(fact, _Members) else self._ask(self.analysis.to_json, fact, value)

    def _ask(self, method: Callable[[object, Namer], T], fact: object, value: Value | None) -> T:
        try:
            return method(fact if value is None else self.analysis.present(fact, value), self.name)
        except DfaError:
            raise
        except Exception as error:
            message = f"the analysis {self.title} cannot show a fact: {describe(error)}"
            raise AnalysisError(message, blame(error) or self.graph.scope.position) from error

    def unreachable(self, node: Node) -> list[Operation]:
        """The ops of a node that never run. They are all of them, or those after some call."""
        if not self.facts.reachable(node):
            return node.ops
        if node.last is None or self.facts.reachable(node.last):
            return []
        return [op for op in node.ops if not self.facts.reachable(op)]

    def values(self, node: Node) -> list[tuple[Value, object]]:
        facts = self.facts
        if not isinstance(facts, SparseFacts):
            return []
        return [(value, facts[value]) for value in values_of(node) if self._is_shown(value)]

    def _is_shown(self, value: Value) -> bool:
        return self.name(value) != HIDDEN

    def is_trivial(self, value: Value, fact: object) -> bool:
        """Whether a fact only says "anything". A top such as "tainted" is worth showing."""
        analysis = self.analysis
        return analysis.lattice.top is TOP and (fact is TOP or fact == analysis.unknown(value))

    def uses(self, node: Node) -> list[tuple[Operation, int, object]]:
        """The operands of which more is known at their op than at their definition."""
        facts, kind = self.facts, type(self.analysis)
        if getattr(kind, "assume", SparseForward.assume) is SparseForward.assume:
            return []
        assert isinstance(facts, SparseFacts)
        return [
            (op, index, fact)
            for op in node.ops
            for index, operand in enumerate(op.operands)
            if (fact := facts.at_use(op, index)) is not (own := facts[operand]) and fact != own
            if self._is_shown(operand)
        ]

    def states(self, node: Node) -> list[tuple[Operation | None, object]]:
        """A dense fact at the top of a node, and then below each op at which it changes."""
        facts = self.facts
        if not isinstance(facts, DenseFacts) or not facts.reachable(node):
            return []
        states: list[tuple[Operation | None, object]] = [(None, facts.at_top(node))]
        for op in node.ops:
            fact = facts.at_bottom(node) if op is node.last else facts.after(op)
            if fact is not states[-1][1] and fact != states[-1][1]:
                states.append((op, fact))
        return states

    def difference(self, old: Any, new: Any, small: int) -> tuple[Any, Any] | None:
        """What a set has gained and lost. None if it is `small`, or the facts are not sets."""
        if isinstance(old, frozenset) and isinstance(new, frozenset):
            return (new - old, old - new) if len(new) > small else None
        if isinstance(self.analysis.lattice, MayBits):
            old, new = int(old), int(new)
            if min(old, new) >= 0 and new.bit_count() > small:
                return new & ~old, old & ~new
        if hasattr(self.analysis, "members_between") and self._count(old) is not None:
            parts = self._count(new)
            return parts if len(self._counts) > small else None
        return None

    def _count(self, fact: object) -> tuple[_Members, _Members] | None:
        """Moves on to a fact that is a list, and gives the members that it gains and loses."""
        between = self.analysis.members_between(self._counted, fact, self.name)
        if between is None:
            return None
        self._counted, counts = fact, self._counts
        gained = _Members(dict.fromkeys(each for each in between[0] if each not in counts))
        counts.update(between[0])
        counts.subtract(between[1])
        lost = _Members(dict.fromkeys(each for each in between[1] if not counts[each]))
        for each in lost:
            del counts[each]
        return gained, lost

    def change(self, old: object, new: object, small: int = _SMALL_SET) -> str:
        """The `difference` as text, or else the new fact."""
        parts = self.difference(old, new, small)
        if parts is None:
            return self.show(new)
        signed = zip("+-", parts, strict=True)
        return " ".join([sign + self.show(part) for sign, part in signed if part]) or "+{}"
