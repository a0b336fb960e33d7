"""Branches, calls, returns and the ops that end a run, in the func, cf, ub and llvm dialects."""

from __future__ import annotations

from dfa.arithmetic import UndefinedBehavior
from dfa.interfaces.arguments import returns_from
from dfa.interpreter.code import Code, StepFunction, Values, exit_step, translates
from dfa.interpreter.memory import Pointer
from dfa.interpreter.rules.primitives import pure_step
from dfa.interpreter.stops import Aborted, Unsupported, defined
from dfa.ir.attributes import DenseAttr, StringAttr
from dfa.ir.nodes import Operation


@translates("func.return", "llvm.return")
def _return(op: Operation, code: Code) -> StepFunction:
    if op.parent_op is not None and not returns_from(op, op.parent_op):
        raise Unsupported("what is returned does not fit the function's signature")
    return exit_step(op, code)


@translates("cf.br", "llvm.br")
def _branch(op: Operation, code: Code) -> StepFunction:
    operands = code.reader(op.operands)
    return lambda v: (0, operands(v))


@translates("cf.cond_br", "llvm.cond_br")
def _conditional_branch(op: Operation, code: Code) -> StepFunction:
    condition, (_, if_true, if_false) = code.slot(op.operands[0]), code.segments(op)
    return lambda v: (0, if_true(v)) if defined(v[condition], "the condition") else (1, if_false(v))


@translates("cf.switch", "llvm.switch")
def _switch(op: Operation, code: Code) -> StepFunction:
    selector, edges = code.slot(op.operands[0]), code.segments(op)[1:]
    listed, count = op.attr("case_values"), len(op.successors) - 1
    values = (listed.values() if isinstance(listed, DenseAttr) else None) or ()
    # A list whose values are all equal is stored as one value. The first case that matches wins.
    cases = {values[at % len(values)]: at + 1 for at in reversed(range(count))}

    def step(v: Values) -> object:
        successor = cases.get(defined(v[selector], "the selector"), 0)
        return successor, edges[successor](v)

    return step


@translates("func.call", "func.call_indirect", "llvm.call", "llvm.invoke")
def call_step(op: Operation, code: Code) -> StepFunction:
    machine, results = code.machine, code.span(op.results)
    direct = op.attr("callee") is not None
    end = op.shape.segments[0].stop if op.name.startswith("llvm.") else len(op.operands)
    passed = op.operands[0 if direct else 1 : end]
    arguments = code.reader(passed)
    types = [value.type for value in passed], op.shape.result_types
    call = machine.caller_of(machine.statics.resolve(op, "callee"), *types) if direct else None
    # Nothing unwinds here, so an invoke always takes its normal edge.
    normal = code.segments(op)[1] if op.successors else None

    def step(v: Values) -> object:
        chosen = call or machine.caller_of(machine.callee(v[code.slot(op.operands[0])]), *types)
        v[results] = chosen(arguments(v))
        return None if normal is None else (0, normal(v))

    return step


@translates("func.constant", "llvm.mlir.addressof")
def _address_of(op: Operation, code: Code) -> StepFunction:
    statics = code.machine.statics
    symbol = statics.resolve(op, "value" if op.name == "func.constant" else "global_name")
    return pure_step(op, code, lambda: Pointer(statics.object(symbol)))


@translates("cf.assert", "llvm.intr.assume")
def _assertion(op: Operation, code: Code) -> StepFunction:
    condition, message = code.slot(op.operands[0]), op.attr("msg")

    def step(v: Values) -> None:
        if defined(v[condition], "the condition"):
            return
        if isinstance(message, StringAttr):
            raise Aborted(f"assertion failed: {message.value}")
        raise UndefinedBehavior("an assumption is false")

    return step


@translates("ub.unreachable", "llvm.unreachable", "llvm.intr.trap", "llvm.intr.ubsantrap")
def _halt(op: Operation, code: Code) -> StepFunction:
    def step(v: Values) -> None:
        if op.name.endswith("trap"):
            raise Aborted("the program traps")
        raise UndefinedBehavior("control reaches a point that is declared unreachable")

    return step


@translates(
    "affine.prefetch",
    "llvm.intr.dbg.declare",
    "llvm.intr.dbg.label",
    "llvm.intr.dbg.value",
    "llvm.intr.experimental.noalias.scope.decl",
    "llvm.intr.invariant.end",
    "llvm.intr.prefetch",
    "llvm.fence",
    "memref.prefetch",
)
def no_op(op: Operation, code: Code) -> StepFunction:
    return lambda v: None
