"""Proofs that an access is in bounds and to a live object. Each holds on every path."""

from __future__ import annotations

from dfa.analyses.memory import Extent, is_allocated, is_on_stack, symbol_of
from dfa.analyses.relations import not_all
from dfa.analyses.safety.bounds.spans import Bounds
from dfa.analyses.safety.cycles import Cycles
from dfa.analyses.safety.heap import allocates, freed_positions
from dfa.analyses.safety.program import AnalyzedFunction, AnalyzedProgram, passed
from dfa.interfaces import FREES, VIEW, behavior
from dfa.ir import Operation, Value, symbol_name

Claim = tuple[AnalyzedFunction, Value]


class _Inductive:
    """A property of addresses that holds if it holds of those that flow into them."""

    def __init__(self, program: AnalyzedProgram) -> None:
        self._program = program
        self._holds: dict[Value, bool] = {}

    def needs(self, function: AnalyzedFunction, address: Value) -> list[Claim] | None:
        """The claims that it follows from, or None if it cannot be proved."""
        raise NotImplementedError

    def holds(self, function: AnalyzedFunction, address: Value) -> bool:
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

    def is_called_unseen(self, function: AnalyzedFunction) -> bool:
        """Callers outside the module are trusted, but not those inside that cannot be followed."""
        return symbol_name(function.op) in self._program.call_graph.mentioned


class _Whole(_Inductive):
    """Every element of a memref lies within its object."""

    def needs(self, function: AnalyzedFunction, address: Value) -> list[Claim] | None:
        op, memory = address.op, function.memory
        if is_allocated(address) or symbol_of(address) is not None:
            return []
        if memory.is_argument(address):
            given = [(caller, passed(call, address)) for call, caller in function.callers]
            claims = [(caller, each) for caller, each in given if each is not None]
            return None if self.is_called_unseen(function) or len(claims) < len(given) else claims
        if op is not None and not address.index and behavior(op).kind == VIEW:
            bounds = Bounds(function, op)
            bounds.whole(address)
            proved = address not in bounds.trusted and _spans_hold(function, op, bounds)
            return [(function, each) for each in bounds.trusted] if proved else None
        callee = None if op is None else self._program.callee(op)
        if callee is not None:
            ends = [node.block.last for node in callee.exits]
            returned = [
                end.operands[address.index] for end in ends if end and behavior(end).returns
            ]
            return [(callee, each) for each in returned] if len(returned) == len(ends) else None
        sources = [] if op is not None and behavior(op).call else memory.sources(address)
        merged = [(function, each) for each in sources if each is not None]
        return merged if merged and len(merged) == len(sources) else None


def _spans_hold(function: AnalyzedFunction, op: Operation, bounds: Bounds) -> bool:
    for span in bounds.spans:
        for end in {form.key: form for form in (span.first, span.last)}.values():
            for inside in (end >= 0, end < span.size):
                if function.prover.is_possible(not_all([inside]) + span.when, op):
                    return False
    return bounds.complete


def is_in_bounds(function: AnalyzedFunction, op: Operation, bounds: Bounds) -> bool:
    """Returns whether an op with these `Bounds` is proved to stay in its arrays and objects."""
    whole = function.program.derived(_Whole)
    if not function.runs(op):
        return True
    return _spans_hold(function, op, bounds) and all(
        whole.holds(function, a) for a in bounds.trusted
    )


def _frees_in(function: AnalyzedFunction) -> list[tuple[Operation, Extent]]:
    """The ops of a function that may free a heap object, with what they may free."""
    found: list[tuple[Operation, Extent]] = []
    memory = function.memory
    for op in function.ops:
        own = freed_positions(function, op)
        if own:
            found += [(op, memory.whole(op.operands[at])) for at in own]
        elif memory.effects(op) & FREES and not behavior(op).kind and not allocates(function, op):
            found += [(op, each) for each in memory.touched(op, FREES)]
    return found


def _outlives(function: AnalyzedFunction, root: Value, at: Operation, direct: bool) -> bool:
    """Whether nothing in a function may end an object before an op. If the op has its address
    `direct`ly, and through no merge, the object is the latest that `root` has given."""
    graph, home = function.graph, function.prover.node_of(root)
    if is_on_stack(root):
        is_latest = direct or home.block is graph.entries[0].block
        return is_latest and not function.stack.may_be_dead(root, at)
    node, objects = graph.node_of(at), function.memory.objects(root)
    start = home.index if direct else -1
    heads = [head for head in graph.derived(Cycles).around(node) if head > start]
    end = graph.ends[heads[0]] if heads else node.index
    for op, extent in function.derived(_frees_in):
        place = graph.node_of(op)
        in_order = place is not node or (op is not at and op.is_before(at))
        earlier = place.index <= end and (bool(heads) or in_order)
        if earlier and any(one.may_be(each) for one in extent.objects for each in objects):
            return False
    return True


class _Alive(_Inductive):
    """The object of an argument is alive whenever its function is entered."""

    def needs(self, function: AnalyzedFunction, address: Value) -> list[Claim] | None:
        claims: list[Claim] = []
        for call, caller in function.callers:
            operand = passed(call, address)
            arguments = None if operand is None else _alive_if(caller, operand, call)
            if arguments is None:
                return None
            claims += [(caller, each) for each in arguments]
        return None if self.is_called_unseen(function) else claims


def _alive_if(function: AnalyzedFunction, address: Value, at: Operation) -> list[Value] | None:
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


def is_alive(function: AnalyzedFunction, address: Value, at: Operation) -> bool:
    """Returns whether the object at an address is proved to be alive when the op `at` runs."""
    arguments, alive = _alive_if(function, address, at), function.program.derived(_Alive)
    proved = arguments is not None and all(alive.holds(function, each) for each in arguments)
    return proved or not function.runs(at)
