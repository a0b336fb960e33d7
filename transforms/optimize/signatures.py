"""Removing the dead arguments and results of private functions, by summaries.

Each function says which of the values that come in over a call it needs, and which it only passes
on. Unlike `--remove-dead-values`, this follows no branch: what a branch passes on is needed.
"""

from __future__ import annotations

from typing import Final

from dfa.graph import CallGraph, Forwarding, Procedure, ScopeCalls
from dfa.interfaces import behavior, returns_from
from dfa.ir import Operation, Value, erase_together
from dfa.passes import PassContext
from dfa.transforms.optimize.ports import Port
from dfa.transforms.remove_dead_values import SignatureEdit, has_fixed_body, is_fixed_call
from dfa.transforms.remove_unused_functions import erase_unused

Needs = list[tuple[Port, Port | None]]
"""The first port is live if the second is, or in any case if that is None."""
_MOST_USERS: Final = 32
"""A value that more ops depend on is taken to be needed, which keeps the searches linear."""


def shrink_signatures(root: Operation, context: PassContext) -> bool:
    """Erases the unused functions too. Says whether a signature has changed."""
    calls = context.call_graph(root)
    erase_unused(calls, context.rewriter)
    users: dict[Port, list[Operation]] = {}
    summaries = context.gather(root, lambda scope: _needs(calls.scopes[scope], calls, users))
    implied: dict[Port | None, list[Port]] = {}
    for port, reason in [need for needs in summaries.values() for need in needs]:
        implied.setdefault(reason, []).append(port)
    live, pending = set[Port](), implied.pop(None, [])
    while pending:
        port = pending.pop()
        live.add(port)
        pending += implied.pop(port, [])
    closed = [calls.scopes[op] for op in summaries if calls.scopes[op].closed]
    dead = [port for each in closed for port in _ports(each.op) if port not in live]
    if not dead or not context.rewriter.allow(dead[0][0], "removed dead arguments and results"):
        return False
    held, forwarding = set(context.scopes(root)), Forwarding()
    signatures: dict[Operation, SignatureEdit] = {}
    for function, is_argument, at in dead:
        if function not in signatures:
            signatures[function] = SignatureEdit(calls.scopes[function], True, function in held)
            signatures[function].calls = [
                op for op, caller in calls.scopes[function].calls if caller.op in held
            ]
        signatures[function].erase(is_argument, at, forwarding)
    forwarding.apply_operands()
    erase_together(list(dict.fromkeys([op for port in dead for op in users.get(port, [])])))
    forwarding.apply()
    for signature in signatures.values():
        signature.shrink()
    return True


def _ports(op: Operation) -> list[Port]:
    function = behavior(op).function
    assert function is not None
    signature = function.signature(op.shape)
    arguments = [(op, True, at) for at in range(len(signature.inputs))]
    return arguments + [(op, False, at) for at in range(len(signature.results))]


def _needs(procedure: Procedure, calls: CallGraph, users: dict[Port, list[Operation]]) -> Needs:
    """Adds to `users` the ops that go if a port is dead."""
    scope, incoming, fixed = procedure.op, list[tuple[Port, Value]](), list[Port]()
    function = behavior(scope).function
    if procedure.closed and function is not None:
        incoming += [((scope, True, each.index), each) for each in scope.regions[0].entry.arguments]
        fixed += [(scope, True, at) for at in function.copied(scope.shape)]
        if has_fixed_body(scope):
            fixed += _ports(scope)
        elif not SignatureEdit(procedure, True).plain:
            fixed += [port for port in _ports(scope) if not port[1]]
    references = procedure.graph.derived(ScopeCalls)
    for op in references.calls + references.stray_calls:
        callee = calls.targets.get(op)
        if callee is not None and callee.closed:
            incoming += [((callee.op, False, each.index), each) for each in op.results]
            fixed += _ports(callee.op) if is_fixed_call(op) else []
    needed, needs = dict.fromkeys(fixed), Needs()
    for port, value in incoming:
        reached = None if port in needed else _follow(value, procedure, calls)
        if reached is None:
            needed[port] = None
        else:
            needs += [(port, each) for each in reached[0]]
            users.setdefault(port, []).extend(reached[1])
    return needs + [(port, None) for port in needed]


def _follow(
    start: Value, procedure: Procedure, calls: CallGraph
) -> tuple[list[Port], list[Operation]] | None:
    """The ports that a value reaches, and the ops on the way. None if anything else needs it."""
    ports: list[Port] = []
    ops: list[Operation] = []
    pending = [start]
    while pending:
        use = pending.pop().first_use
        while use is not None:
            op, known = use.op, behavior(use.op)
            callee = calls.targets.get(op)
            if callee is not None and callee.closed:
                at = use.index - known.arguments.start
                if not 0 <= at < len(callee.graph.entries[0].inputs):
                    return None
                ports.append((callee.op, True, at))
            elif known.returns and procedure.closed and returns_from(op, procedure.op):
                ports.append((procedure.op, False, use.index))
            elif not known.disposable or op.regions or len(ops) > _MOST_USERS:
                return None
            elif op not in ops:
                ops.append(op)
                pending += op.results
            use = use.next
    return ports, ops
