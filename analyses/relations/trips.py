"""The parts of a loop's model that take a proof: the counter of a loop that tests, and trips."""

from __future__ import annotations

from dfa.analyses.relations.invariants import NoWrap
from dfa.analyses.relations.knowledge import At, Theory
from dfa.analyses.relations.loops import Induction, Loop
from dfa.analyses.relations.refutation import Refutation
from dfa.analyses.relations.symbols import Formula, not_all
from dfa.graph import Edge, relations
from dfa.interfaces import Compare, Equals, behavior


def complete(loop: Loop, theory: Theory) -> None:
    test = None if loop.counters else _only_test(loop)
    if test is not None:
        _find_counter(loop, theory, test)
    if len(loop.counters) != 1:
        return
    [counter] = loop.counters
    step = counter.step.constant
    if len(counter.lower) == 1 and len(counter.upper) == 1 and not counter.step.terms and step:
        length = counter.upper[0] - counter.lower[0] + (abs(step) - 1)
        loop.trips = theory.paths.symbols.quotient(length, abs(step))


def _only_test(loop: Loop) -> Edge | None:
    """The edge that stays in the loop, if just one branch can leave it and each trip meets that."""
    graph, first = loop.head.graph, loop.head.index
    last = graph.ends[first]
    edges = [edge for node in graph.nodes[first : last + 1] for edge in node.outgoing]
    exits = [edge for edge in edges if not first <= edge.target.index <= last]
    if len(exits) != 1 or len(exits[0].source.outgoing) != 2:
        return None
    source = exits[0].source
    if not all(graph.dominators.dominates(source.index, e.source.index) for e in loop.latches):
        return None
    return next(edge for edge in source.outgoing if edge is not exits[0])


def _find_counter(loop: Loop, theory: Theory, test: Edge) -> None:
    """The loop must stay just if `value + offset` is on the near side of a bound."""
    paths, condition = theory.paths, test.condition
    if not isinstance(condition, Equals):
        return
    tested = test.op.operands[condition.operand]
    if tested.op is None or paths.primitive(tested) is not Compare:
        return
    [leaving] = [edge for edge in test.source.outgoing if edge is not test]
    at = At(theory, test.source)
    for relation in relations(test):
        if relation.source is not tested.op or relation.other is None:
            continue
        for unsigned in [False, True] if behavior(tested.op).predicate[0] != "s" else [False]:
            bound = paths.read(relation.other, unsigned)
            for induction in loop.inductions.values() if loop.is_invariant(bound) else []:
                step, start = induction.step.constant, paths.loops.start(loop, induction.value)
                if start is None or induction.step.terms or not step:
                    continue
                if not _never_wraps(theory, induction, unsigned):
                    continue
                form, sign = paths.read(induction.value, unsigned), 1 if step > 0 else -1
                for offset in dict.fromkeys([0, -sign, step, step - sign]):
                    stays = (bound - offset - form) * sign > 0
                    wrong: list[Formula] = [
                        not_all([stays]) + paths.on_edge(test),
                        [stays, *paths.on_edge(leaving)],
                    ]
                    if all(Refutation(each, at).found for each in wrong):
                        first, end = paths.read(start, unsigned), bound - offset
                        counter = Induction(induction.value, first, induction.step, True)
                        counter.unsigned = unsigned
                        counter.lower = [first if step > 0 else end + 1]
                        counter.upper = [end if step > 0 else first + 1]
                        loop.counters = [counter]
                        return


def _never_wraps(theory: Theory, induction: Induction, unsigned: bool) -> bool:
    proved = [each for each in theory.invariants(induction.value) if isinstance(each, NoWrap)]
    if any(each.formula and each.unsigned == unsigned for each in proved):
        return True
    return induction.exact and not unsigned
