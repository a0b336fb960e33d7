"""What the inliner needs to know of a function's body, found in one walk."""

from __future__ import annotations

from dfa.graph import is_constant
from dfa.interfaces import Inlining, Target, behavior, inlining_of, returns_from
from dfa.ir import Operation, symbol_name


class InlinedBody:
    """`fixed` are the stack objects that are made once and have a constant size, which take
    `stack` bytes. The `dynamic` ones are the others that last until the function returns."""

    def __init__(self, function: Operation) -> None:
        self.function = function
        self.ops = function.walk()[1:]
        self.blocks = function.regions[0].blocks
        self.returns = [op for op in self.ops if behavior(op).returns]
        self.is_straight = len(self.blocks) == 1 and self.blocks[0].last in self.returns
        self.jump = ""
        """The name of the unconditional branch that goes with its own branches."""
        self.fixed: list[Operation] = []
        self.dynamic: list[Operation] = []
        self.by_rules: dict[Inlining, list[Operation]] = {inlining_of(function): []}
        for op in self.ops:
            known = behavior(op)
            self.by_rules.setdefault(inlining_of(op), []).append(op)
            if known.branch is not None and op.parent_op is function:
                self.jump = known.branch.jump
            if known.allocation is not None and known.allocation.stack:
                once = op.parent is self.blocks[0] and not known.allocation.is_shared(op)
                if once and all(v.op is not None and is_constant(v.op) for v in op.operands):
                    self.fixed.append(op)
                elif not self._is_scoped(op):
                    self.dynamic.append(op)

    def _is_scoped(self, op: Operation) -> bool:
        around = op.parent_op
        while around is not None and around is not self.function:
            declared = behavior(around).region_branch
            if declared is not None and declared.scopes_allocations:
                return True
            around = around.parent_op
        return False

    def stack(self) -> int:
        """The bytes of the `fixed` objects. An element of unknown size counts as 16."""
        total, target = 0, Target.of(self.function)
        for op in self.fixed:
            made = behavior(op).allocation
            assert made is not None
            count = 1 if made.count is None else made.count(op)
            total += (target.stride(made.element(op.shape)) or 16) * (count or 1)
        return total

    def obstacle(self) -> str:
        """Why no call to the function can be inlined, or nothing."""
        for op in self.ops:
            known = behavior(op)
            if not op.shape.definition.known:
                return f"'{op.name}' is not declared, so it may depend on its function"
            if known.label:
                return "the address of one of its blocks is taken"
            if known.rigid_call:
                return "it makes a guaranteed tail call"
            if symbol_name(op) is not None:
                return "it defines a symbol"
            if known.returns and op.parent_op is not self.function:
                return "it returns from inside a region"
            if known.returns and not returns_from(op, self.function):
                return "what it returns does not fit its signature"
        for block in self.blocks:
            last = None if block.last is None else behavior(block.last)
            if last is None or not (last.returns or last.branch or last.halts):
                return "a block does not end in a return or a branch"
        return ""
