"""Which calls are inlined. Callees come before their callers, so no copy is inlined into again."""

from __future__ import annotations

from collections import Counter
from typing import Final

from dfa.errors import UsageError
from dfa.graph import CallGraph, Procedure, recursion_groups
from dfa.interfaces import behavior, is_always_inlined
from dfa.ir import Block, Operation, Region, Shape
from dfa.passes import PassContext, module_pass, run_passes
from dfa.transforms.inline.body import InlinedBody
from dfa.transforms.inline.legality import signature_obstacle, site_obstacle
from dfa.transforms.inline.splice import splice

_OPTIONS: Final = {
    "max-size": "200",
    "inlining-threshold": "",
    "default-pipeline": "",
    "op-pipelines": "",
}
_FAVOUR: Final = 10
"""How many times larger a callee may be if it is always to be inlined, or has no other use."""
_MOST_STACK: Final = 1 << 16
_MOST_RECURSIVE_STACK: Final = 1 << 10
_DEEPEST_LOCATION: Final = 24
_SPARE_OPS: Final = 100_000


@module_pass("inline", "Replace calls by the bodies of their callees", _OPTIONS)
def inline(root: Operation, context: PassContext) -> None:
    _Inliner(context.analyses.call_graph(root), context).run()


def _number(context: PassContext, name: str) -> int:
    text = context.options.get(name, _OPTIONS[name])
    if text not in ("", "-1") and not (text.isdecimal() and len(text) < 19):
        raise UsageError(f"the option '{name}' of 'inline' is a number, not '{text}'")
    return int(text or -1)


class _Inliner:
    def __init__(self, graph: CallGraph, context: PassContext) -> None:
        self._graph = graph
        self._context = context
        self._max_size = _number(context, "max-size")
        self._threshold = _number(context, "inlining-threshold")
        self._targets: dict[tuple[Shape, Block | None], Procedure | None] = {}
        self._bodies: dict[Procedure, tuple[InlinedBody, str]] = {}
        self._depths: Counter[Procedure] = Counter()
        self._stacks: Counter[Procedure] = Counter()
        self._inlined: set[Procedure] = set()
        ops = {each: _own_ops(each.op) for each in graph.order}
        self._sizes = {each: len(own) for each, own in ops.items()}
        self._spare = _SPARE_OPS + _FAVOUR * sum(self._sizes.values())
        self._calls = {each: [op for op in own if behavior(op).callee] for each, own in ops.items()}
        callees = {each: self._callees(calls, each) for each, calls in self._calls.items()}
        self._uses = Counter([callee for own in callees.values() for callee in own])
        self._groups = recursion_groups(callees)

    def _target(self, call: Operation, caller: Procedure) -> Procedure | None:
        key, reference = (call.shape, caller.op.parent), behavior(call).callee
        if reference is None or call in self._graph.targets:
            return self._graph.targets.get(call)
        if key not in self._targets:
            self._targets[key] = self._graph.target(call, reference, caller.op, equivalent=True)
        return self._targets[key]

    def _callees(self, ops: list[Operation], caller: Procedure) -> list[Procedure]:
        return [callee for op in ops if (callee := self._target(op, caller)) is not None]

    def run(self) -> None:
        rewriter, options = self._context.rewriter, self._context.options
        changed = [each for each in list(self._groups)[::-1] if self._inline_into(each)]
        for each in self._groups:
            unused = each in self._inlined and each.closed and not self._uses[each]
            if unused and rewriter.allow(each.op, "erased a function that was inlined everywhere"):
                self._uses.subtract(self._callees(_own_ops(each.op), each))
                each.op.erase()
        dedicated = options.get("op-pipelines", "")
        for each in changed:
            # Of `func.func(...),llvm.func(...)`, the part that names the function runs on it.
            pipeline = (
                dedicated if f"{each.op.name}(" in dedicated else options.get("default-pipeline")
            )
            if pipeline and each.op.parent is not None:
                run_passes(each.op, pipeline, rewriter=rewriter)

    def _inline_into(self, caller: Procedure) -> bool:
        """From the last call to the first, so that splitting a block moves each op once."""
        rewriter = self._context.rewriter
        following: dict[Block, list[Block]] = {}
        regions: dict[Region, None] = {}
        before = rewriter.count
        for call in self._calls[caller][::-1]:
            callee = self._target(call, caller)
            obstacle = (
                self._absence(call) if callee is None else self._obstacle(call, callee, caller)
            )
            if obstacle:
                rewriter.remark(call, f"did not inline {behavior(call).callee}: {obstacle}")
            elif callee is not None and rewriter.allow(call, "inlined a call"):
                head = call.parent
                assert head is not None and head.parent is not None
                region, count = head.parent, len(head.parent.blocks)
                splice(call, callee.op, caller.op, self._context.analyses.symbols)
                self._account(callee, caller)
                if len(region.blocks) > count:
                    regions[region] = None
                    following.setdefault(head, []).extend(region.blocks[count:][::-1])
        for region in regions:
            _arrange(region, following)
        return rewriter.count != before

    def _absence(self, call: Operation) -> str:
        reference = behavior(call).callee
        symbol = None if reference is None else self._context.analyses.symbol(call, reference)
        if symbol is None or not symbol.blocks:
            return "its body is not here"
        return "another definition may replace it, or the call does not fit it"

    def _obstacle(self, call: Operation, callee: Procedure, caller: Procedure) -> str:
        if self._groups[callee] >= 0:
            return "it is recursive"
        obstacle = signature_obstacle(call, callee.op, caller.op) or self._cost(
            call, callee, caller
        )
        if obstacle:
            return obstacle
        if callee not in self._bodies:
            made = InlinedBody(callee.op)
            self._bodies[callee] = made, made.obstacle()
        body, obstacle = self._bodies[callee]
        most = _MOST_RECURSIVE_STACK if self._groups[caller] >= 0 else _MOST_STACK
        if self._stacks[caller] + body.stack() > most:
            return f"the caller's frame would grow by more than {most} bytes"
        return obstacle or site_obstacle(call, body, caller.op, self._context.analyses.symbols)

    def _cost(self, call: Operation, callee: Procedure, caller: Procedure) -> str:
        size, always = self._sizes[callee], is_always_inlined(call.shape, callee.op.shape)
        favoured = always or (callee.closed and self._uses[callee] == 1)
        most = self._max_size * (_FAVOUR if favoured else 1)
        if 0 <= most < size:
            return f"it has {size} ops, and the limit is {most}"
        if not always and 0 <= self._threshold < 100 * size // max(self._sizes[caller], 1):
            return f"it is more than {self._threshold}% of the size of the caller"
        if size > self._spare:
            return "the module has grown too much"
        if call.location is not None and self._depths[callee] >= _DEEPEST_LOCATION:
            return "its locations would nest too deep"
        return ""

    def _account(self, callee: Procedure, caller: Procedure) -> None:
        body = self._bodies[callee][0]
        self._inlined.add(callee)
        self._uses[callee] -= 1
        self._uses.update(self._callees(body.ops, callee))
        self._spare -= len(body.ops)
        self._sizes[caller] += len(body.ops) - 1 - body.is_straight
        self._stacks[caller] += body.stack()
        self._depths[caller] = max(self._depths[caller], self._depths[callee] + 1)


def _own_ops(scope: Operation) -> list[Operation]:
    """The ops inside a scope, in order, but not those inside another."""
    found: list[Operation] = []
    pending = [scope]
    while pending:
        op = pending.pop()
        found.append(op)
        if op.regions and (op is scope or not op.is_isolated):
            pending += op.children[::-1]
    return found[1:]


def _arrange(region: Region, following: dict[Block, list[Block]]) -> None:
    """Puts new blocks after the one that they were split from. `following` has them last first."""
    pending, placed = region.take_blocks()[::-1], set()
    while pending:
        block = pending.pop()
        if block not in placed:
            placed.add(block)
            region.append(block)
            pending += following.get(block, [])
