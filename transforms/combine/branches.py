"""Branches that test one value in turn become one branch, and a call that cannot throw none."""

from __future__ import annotations

from typing import Final

from dfa.graph import branch_links
from dfa.interfaces import Differs, Equals, Freeze, behavior, is_well_defined
from dfa.ir import Block, Builder, Operation, Rewriter, Shape, Value
from dfa.passes import PassContext
from dfa.transforms.canonicalize.branches import (
    Route,
    boolean_operand,
    free_branch,
    has_metadata,
    replace_by_jump,
    reroute,
)
from dfa.transforms.canonicalize.patterns import Folded, NewOp, made_by
from dfa.transforms.combine.comparisons import arc_of, conjunction
from dfa.transforms.combine.terms import make, width_of

_WIDEST_CASE: Final = 64


class _Cases:
    """A branch as a table: where it goes for some constants that `value` may be, and otherwise."""

    def __init__(self, value: Value, cases: dict[int, Route], default: Route) -> None:
        self.value = value
        self.cases = cases
        self.default = default


def _route(op: Operation, at: int) -> Route:
    return op.successors[at], branch_links(op.shape)[at].operands(op)


def _is_plain(op: Operation) -> bool:
    """Whether it only branches, and has no weights or annotations that would be lost."""
    return free_branch(op) is not None and not has_metadata(op) and not op.attr("branch_weights")


def _condition_at(op: Operation) -> int:
    return -1 if op.attr("branch_weights") else boolean_operand(op)


def _cases_of(op: Operation) -> _Cases | None:
    at = _condition_at(op)
    if at >= 0:
        arc = arc_of(op.operands[at])
        found = None if arc is None else arc.comparison()
        if arc is None or found is None or found[0] not in ("eq", "ne"):
            return None
        equal = int(found[0] == "ne")
        return _Cases(arc.value, {found[1]: _route(op, equal)}, _route(op, 1 - equal))
    links = branch_links(op.shape) if _is_plain(op) else []
    default = links[0].condition if links else None
    if not isinstance(default, Differs) or len(default.constants) != len(links) - 1:
        return None
    cases: dict[int, Route] = {}
    for at in range(1, len(links)):
        case = links[at].condition
        if not isinstance(case, Equals) or case.operand != default.operand:
            return None
        cases[case.constant] = _route(op, at)
    return _Cases(op.operands[default.operand], cases, _route(op, 0))


def _only_tests(block: Block, entrances: list[int]) -> Operation | None:
    """The branch of a block that has one way in, and computes nothing but its own condition."""
    branch = block.last
    if branch is None or entrances[block.index] != 1 or block.arguments:
        return None
    user, op, at = branch, branch.previous, _condition_at(branch)
    for _ in range(2 if at >= 0 else 0):
        if op is None or not behavior(op).disposable or behavior(op).effects:
            break
        if len(op.results) != 1 or not op.results[0].has_one_use:
            break
        if op.results[0] not in ([branch.operands[at]] if user is branch else user.operands):
            break
        user, op = op, op.previous
    return branch if op is None else None


def _recount(op: Operation, entrances: list[int], change: int) -> None:
    for target in op.successors:
        entrances[target.index] += change


def form_switch(op: Operation, entrances: list[int], rewriter: Rewriter) -> bool:
    """Takes in the whole chain of blocks that go on to compare the same value with constants."""
    branch, table = behavior(op).branch, _cases_of(op)
    if branch is None or branch.switch is None or table is None:
        return False
    if not 1 < width_of(table.value.type) <= _WIDEST_CASE:
        return False
    absorbed, frozen = [op], made_by(table.value, Freeze)
    thawed = None if frozen is None else frozen.operands[0]
    while True:
        following = _only_tests(table.default[0], entrances)
        if following is None or following is op:
            break
        kin = behavior(following).branch
        more = _cases_of(following) if kin is not None and kin.jump == branch.jump else None
        if more is None or more.value not in (table.value, thawed):
            break
        for constant, route in more.cases.items():
            table.cases.setdefault(constant, route)
        table.default = more.default
        absorbed.append(following)
    if len(absorbed) == 1 or not rewriter.allow(op, "joined a chain of tests into a switch"):
        return False
    # The absorbed blocks cannot run any more, so their edges no longer count.
    for each in absorbed:
        _recount(each, entrances, -1)
    # A comparison may be decided by the other bits of a value with some undefined ones, but a
    # switch on that value is undefined behaviour.
    at, value = Builder.before(op), table.value
    if _condition_at(op) >= 0 and not is_well_defined(value):
        value = _built(make(op, Freeze, value.type, [value]) or value, at)
    switch = branch.switch(at, value, table.default, table.cases)
    _recount(switch, entrances, 1)
    op.erase()
    return True


def join_tests(op: Operation, entrances: list[int], rewriter: Rewriter) -> bool:
    """`if a and b`, as two branches, becomes one where one test of a range or a mask does."""
    tested = _condition_at(op)
    for at in range(2 if tested >= 0 else 0):
        second = _only_tests(op.successors[at], entrances)
        if second is None or second.shape.definition is not op.shape.definition or second is op:
            continue
        retested = _condition_at(second)
        for on in range(2 if retested >= 0 else 0):
            if _route(second, 1 - on) != _route(op, 1 - at):
                continue
            conditions = op.operands[tested], second.operands[retested]
            both = conjunction(conditions[0], at == 0, conditions[1], on == 0, at == 0)
            if both is not None and rewriter.allow(op, "joined two tests of one value"):
                _recount(op, entrances, -1)
                _recount(second, entrances, -1)
                op.set_operand(tested, _built(both, Builder.before(op)))
                reroute(op, {at: _route(second, on)})
                _recount(op, entrances, 1)
                return True
    return False


def _built(term: Folded, at: Builder) -> Value:
    if isinstance(term, NewOp):
        operands = [_built(each, at) for each in term.operands]
        return at.insert(Operation(term.shape, operands)).result
    assert term is not None
    return at.insert(Operation(term, [])).result if isinstance(term, Shape) else term


def drop_unwinding(op: Operation, context: PassContext) -> None:
    known = behavior(op)
    if known.call is None or known.callee is None or known.call.without_unwinding is None:
        return
    callee = context.analyses.symbol(op, known.callee)
    shape = None if callee is None else known.call.without_unwinding(op.shape, callee.shape)
    if shape is not None and context.rewriter.allow(op, "removed an edge that no exception takes"):
        call = Builder.before(op).insert(
            Operation(shape, [op.operands[n] for n in known.arguments])
        )
        for result in op.results:
            result.replace_with(call.results[result.index])
        replace_by_jump(op, *_route(op, 0))
