"""Removing the dead arguments and results of private functions, and the code that fed them."""

from __future__ import annotations

from collections.abc import Collection

from dfa.analyses.liveness import Liveness
from dfa.graph import Forwarding, Procedure, is_in_order
from dfa.interfaces import behavior, returns_from
from dfa.ir import ArrayAttr, Attribute, Operation, Shape, Value
from dfa.passes import PassContext, module_pass
from dfa.transforms.canonicalize.simplification import Simplification
from dfa.transforms.remove_dead_successor_inputs.dead_values import DeadValues, Tie


@module_pass("remove-dead-values", "Remove dead values, arguments and results, across calls")
def remove_dead_values(root: Operation, context: PassContext) -> None:
    calls = context.analyses.call_graph(root)
    if not all(is_in_order(procedure.op) for procedure in calls.order):
        return
    live = context.analyses.get(Liveness, root)
    dead = DeadValues(live, context.rewriter)
    signatures = [SignatureEdit(p, _can_shrink(p)) for p in calls.order if behavior(p.op).function]
    for procedure in calls.order:
        dead.add_inputs(procedure.graph)
    for signature in signatures:
        signature.add_ties(dead)
    dead.decide()
    dead.apply()
    for signature in signatures:
        signature.shrink()
    for procedure in calls.order:
        Simplification(procedure.op, context.rewriter, folds=False).run()


def _can_shrink(procedure: Procedure) -> bool:
    if not procedure.closed or any(is_fixed_call(op) for op, _ in procedure.calls):
        return False
    return not has_fixed_body(procedure.op)


def is_fixed_call(op: Operation) -> bool:
    call = behavior(op).call
    return call is not None and (behavior(op).rigid_call or call.fixed(op.shape))


def has_fixed_body(scope: Operation) -> bool:
    """Whether something in a function relies on its signature."""
    function = behavior(scope).function
    if function is None or function.rigid(scope.shape):
        return True
    for op in scope.walk():
        known = behavior(op)
        if known.rigid_call or (known.returns and not returns_from(op, scope)):
            return True
    return False


class SignatureEdit:
    """The parts of one function's signature that go. Unless it is `held`, its body is left."""

    def __init__(self, procedure: Procedure, shrinks: bool, held: bool = True) -> None:
        self.procedure = procedure
        self.shrinks = shrinks
        self._held = held
        self.calls = [call for call, _ in procedure.calls]
        lasts = [block.last for block in procedure.op.regions[0].blocks] if held else []
        self.returns = [op for op in lasts if op is not None and behavior(op).returns]
        self.plain = all(
            op and (op.successors or behavior(op).halts or behavior(op).returns) for op in lasts
        )
        self.arguments: set[int] = set()
        self.results: set[int] = set()

    def add_ties(self, dead: DeadValues) -> None:
        op = self.procedure.op
        function = behavior(op).function
        if function is None or not op.regions[0].blocks:
            return
        for argument in op.regions[0].entry.arguments:
            if not dead.live[argument]:
                tie = _SignatureTie(self, True, argument.index, [argument])
                tie.kept = not self.shrinks or argument.index in function.copied(op.shape)
                dead.add_tie(tie)
        for at in range(len(function.signature(op.shape).results)):
            results = [call.results[at] for call in self.calls]
            if not any(dead.live[result] for result in results):
                tie = _SignatureTie(self, False, at, results)
                tie.kept = not self.shrinks or not self.plain
                dead.add_tie(tie)

    def feeders(self, is_argument: bool, at: int) -> list[tuple[Operation, int]]:
        """The operands of the calls that give an argument, or of the returns that give a result."""
        if is_argument:
            return [(call, behavior(call).arguments.start + at) for call in self.calls]
        return [(op, at) for op in self.returns]

    def erase(self, is_argument: bool, at: int, forwarding: Forwarding) -> None:
        (self.arguments if is_argument else self.results).add(at)
        for op, index in self.feeders(is_argument, at):
            forwarding.erase_operand(op, index)

    def shrink(self) -> None:
        op = self.procedure.op
        function = behavior(op).function
        if function is None or not (self.arguments or self.results):
            return
        for call in self.calls:
            if self.results:
                call.erase_results(self.results)
            if call.attr("arg_attrs") or call.attr("res_attrs"):
                call.set_attrs(self._attributes(call.shape))
        if self._held:
            op.regions[0].entry.erase_arguments(self.arguments)
        old = function.signature(op.shape)
        inputs = [type for at, type in enumerate(old.inputs) if at not in self.arguments]
        results = [type for at, type in enumerate(old.results) if at not in self.results]
        shape = function.with_signature(op.shape, inputs, results)
        op.set_attrs({**shape.properties, **self._attributes(op.shape)})

    def _attributes(self, shape: Shape) -> dict[str, Attribute | None]:
        return {
            "arg_attrs": _without(shape.attr("arg_attrs"), self.arguments),
            "res_attrs": _without(shape.attr("res_attrs"), self.results),
        }


def _without(attributes: Attribute | None, positions: Collection[int]) -> Attribute | None:
    if not isinstance(attributes, ArrayAttr):
        return attributes
    kept = [item for at, item in enumerate(attributes.items) if at not in positions]
    return ArrayAttr.get(kept) if kept else None


class _SignatureTie(Tie):
    def __init__(
        self, edit: SignatureEdit, is_argument: bool, at: int, values: list[Value]
    ) -> None:
        what = f"removed a function's {'argument' if is_argument else 'result'}"
        feeders = [op.operands[index] for op, index in edit.feeders(is_argument, at)]
        super().__init__(edit.procedure.op, values, feeders, what)
        self._edit, self._is_argument, self._at = edit, is_argument, at

    def erase(self, forwarding: Forwarding) -> None:
        self._edit.erase(self._is_argument, self._at, forwarding)
