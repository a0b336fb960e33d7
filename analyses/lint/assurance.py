"""The proofs behind `--unproved`. Unlike a finding, each of these must hold on every path."""

from __future__ import annotations

from dfa.analyses.lint.heap import allocates, freed_positions
from dfa.analyses.lint.program import Function, Program
from dfa.analyses.lint.rooms import passed
from dfa.analyses.lint.spans import Reach
from dfa.analyses.memory import GLOBAL, Extent, is_allocated, is_on_stack, symbol_of
from dfa.analyses.relations import not_all
from dfa.graph import leaves
from dfa.interfaces import ANYWHERE, FREES, MARK, VIEW, behavior
from dfa.ir import Operation, Value, symbol_name

Claim = tuple[Function, Value]


class _Inductive:
    """A property of addresses that holds if it holds of those that flow into them."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._holds: dict[Value, bool] = {}

    def needs(self, function: Function, address: Value) -> list[Claim] | None:
        """The claims that it follows from, or None if it cannot be proved."""
        raise NotImplementedError

    def holds(self, function: Function, address: Value) -> bool:
        pending, failed = [(function, address)], []
        users: dict[Value, list[Value]] = {address: []}
        for place, value in pending:
            known = self._holds.get(value)
            needed = self.needs(place, value) if known is None else [] if known else None
            self._holds[value] = needed is not None
            failed += [value] if needed is None else []
            for claim in needed or []:
                pending += [] if claim[1] in users else [claim]
                users.setdefault(claim[1], []).append(value)
        for value in failed:
            for user in users[value]:
                failed += [user] if self._holds[user] else []
                self._holds[user] = False
        return self._holds[address]

    def is_called_unseen(self, function: Function) -> bool:
        """Callers outside the module are trusted, but not those inside that cannot be followed."""
        return symbol_name(function.op) in self._program.call_graph.mentioned


class _Whole(_Inductive):
    """Every element of a memref lies within its object."""

    def needs(self, function: Function, address: Value) -> list[Claim] | None:
        op, memory = address.op, function.memory
        if is_allocated(address) or symbol_of(address) is not None:
            return []
        if memory.is_argument(address):
            given = [(caller, passed(call, address)) for call, caller in function.callers]
            claims = [(caller, each) for caller, each in given if each is not None]
            return None if self.is_called_unseen(function) or len(claims) < len(given) else claims
        if op is not None and not address.index and behavior(op).kind == VIEW:
            reach = Reach(function, op)
            reach.whole(address)
            proved = address not in reach.trusted and _spans_hold(function, op, reach)
            return [(function, each) for each in reach.trusted] if proved else None
        callee = None if op is None else self._program.callee(op)
        if callee is not None:
            ends = [node.block.last for node in callee.graph.nodes if leaves(node)]
            returned = [
                end.operands[address.index] for end in ends if end and behavior(end).returns
            ]
            return [(callee, each) for each in returned] if len(returned) == len(ends) else None
        sources = [] if op is not None and behavior(op).call else memory.sources(address)
        merged = [(function, each) for each in sources if each is not None]
        return merged if merged and len(merged) == len(sources) else None


def _spans_hold(function: Function, op: Operation, reach: Reach) -> bool:
    for span in reach.spans:
        for end in {form.key: form for form in (span.first, span.last)}.values():
            for inside in (end >= 0, end < span.size):
                if function.prover.is_possible(not_all([inside]) + span.when, op):
                    return False
    return reach.complete


def is_in_bounds(function: Function, op: Operation, reach: Reach) -> bool:
    whole = function.program.derived(_Whole)
    if not function.runs(op):
        return True
    return _spans_hold(function, op, reach) and all(whole.holds(function, a) for a in reach.trusted)


class _Endings:
    """The ops of a function that may end an object's life, with what they may end."""

    def __init__(self, function: Function) -> None:
        self.found: list[tuple[Operation, Extent]] = []
        self.unwinding: dict[Operation, None] = {}
        """Those that may save or restore the stack. A call leaves its caller's stack alone."""
        memory = function.memory
        for op in function.ops:
            known, own = behavior(op), freed_positions(function, op)
            if own or known.kind == MARK:
                self.found += [(op, memory.whole(op.operands[at])) for at in own or [known.address]]
            elif memory.effects(op) & FREES and not known.kind and not allocates(function, op):
                self.found += [(op, each) for each in memory.touched(op, FREES)]
                if known.call is None and known.effects & ANYWHERE:
                    self.unwinding[op] = None

    def may_unwind(self, function: Function, root: Value) -> bool:
        """Whether the stack may have been saved before an object was made on it."""
        maker, first = root.op, next(iter(self.unwinding), None)
        if maker is None or first is None:
            return False
        if maker.parent is not function.graph.entries[0].block:
            return True
        while first.parent is not maker.parent and first.parent_op is not None:
            first = first.parent_op
        return first.parent is maker.parent and first.is_before(maker)


def _outlives(function: Function, root: Value, at: Operation, direct: bool) -> bool:
    """Whether nothing in a function may end an object before an op. If the op has its address
    `direct`ly, and through no merge, the object is the latest that `root` has given."""
    graph, memory = function.graph, function.memory
    node, objects = graph.node_of(at), memory.objects(root)
    if all(each.kind == GLOBAL for each in objects):
        return True
    if (
        is_on_stack(root)
        and not direct
        and function.prover.node_of(root).block is not graph.entries[0].block
    ):
        return False
    start = function.prover.node_of(root).index if direct else -1
    heads = [head for head in range(start + 1, node.index + 1) if graph.ends[head] >= node.index]
    end = graph.ends[heads[0]] if heads else node.index
    endings = function.derived(_Endings)
    for op, extent in endings.found:
        place = graph.node_of(op)
        earlier = place.index <= end and (bool(heads) or place is not node or op.is_before(at))
        if (earlier and op is not at) or (op is at and bool(heads)):
            if is_on_stack(root) and behavior(op).kind != MARK:
                if op.operands and op in endings.unwinding and endings.may_unwind(function, root):
                    return False
                continue
            if any(one.may_be(each) for one in extent.objects for each in objects):
                return False
    return True


class _Alive(_Inductive):
    """The object of an argument is alive whenever its function is entered."""

    def needs(self, function: Function, address: Value) -> list[Claim] | None:
        claims: list[Claim] = []
        for call, caller in function.callers:
            operand = passed(call, address)
            arguments = None if operand is None else _alive_if(caller, operand, call)
            if arguments is None:
                return None
            claims += [(caller, each) for each in arguments]
        return None if self.is_called_unseen(function) else claims


def _alive_if(function: Function, address: Value, at: Operation) -> list[Value] | None:
    """The arguments whose objects must be alive at the entry for an address's to be at an op."""
    memory, arguments = function.memory, []
    for each in memory.objects(address):
        root = each.address
        if root is None or symbol_of(root) is not None:
            continue
        if memory.is_argument(root):
            arguments.append(root)
        elif root.op is None or not (is_allocated(root) or allocates(function, root.op)):
            return None
        if not _outlives(function, root, at, memory.base(address) is root):
            return None
    return arguments


def is_alive(function: Function, address: Value, at: Operation) -> bool:
    """Whether the object that an address points into is surely alive when an op runs."""
    arguments, alive = _alive_if(function, address, at), function.program.derived(_Alive)
    proved = arguments is not None and all(alive.holds(function, each) for each in arguments)
    return proved or not function.runs(at)
