"""Branches, loops, tuples, tokens, and calls to code outside the program."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from dfa.interfaces import ZERO
from dfa.interpreter.code import Code, StepFunction, exit_step, rule, translates
from dfa.interpreter.frames import Frame
from dfa.interpreter.payloads import tensor_rule
from dfa.interpreter.properties import integer, word
from dfa.interpreter.rules.check import EXPECTATIONS, expect
from dfa.interpreter.rules.stablehlo.movement import numbers_of
from dfa.interpreter.rules.stablehlo.reductions import dynamic_reduce_window, dynamic_top_k
from dfa.interpreter.stops import Aborted, Unsupported, assume
from dfa.interpreter.tensors import Tensor, as_tensor, from_tensor
from dfa.ir.nodes import Operation
from dfa.ir.types import scalar_of

TOKEN = ZERO
"""A token only orders effects, so all are alike."""

translates("stablehlo.return")(exit_step)


def _number(value: object) -> int:
    assume(isinstance(value, Tensor) and not value.has_poison, "the condition is poison")
    assert isinstance(value, Tensor)
    return numbers_of(value)[0]


def _results(op: Operation, values: Sequence[object]) -> list[object]:
    """A region's types may be less static than the op's."""
    pairs = zip(values, op.shape.result_types, strict=True)
    return [from_tensor(each, type) if isinstance(each, Tensor) else each for each, type in pairs]


@rule("stablehlo.if")
def _if(frame: Frame, op: Operation, test: object) -> list[object]:
    return _results(op, frame.run(op.regions[0 if _number(test) else 1]))


@rule("stablehlo.case")
def _case(frame: Frame, op: Operation, index: object) -> list[object]:
    number = _number(index)
    return _results(op, frame.run(op.regions[number if 0 <= number < len(op.regions) else -1]))


@rule("stablehlo.while")
def _while(frame: Frame, op: Operation, *initial: object) -> list[object]:
    values: Sequence[object] = initial
    while _number(frame.run(op.regions[0], values)[0]):
        values = frame.run(op.regions[1], values)
    return _results(op, values)


@rule("stablehlo.optimization_barrier")
def _barrier(frame: Frame, op: Operation, *operands: object) -> list[object]:
    return list(operands)


@rule("stablehlo.tuple")
def _tuple(frame: Frame, op: Operation, *members: object) -> list[object]:
    return [members]


@rule("stablehlo.get_tuple_element")
def _member(frame: Frame, op: Operation, whole: object) -> list[object]:
    return _results(op, [whole[integer(op, "index")] if isinstance(whole, tuple) else whole])


@rule("stablehlo.after_all", "stablehlo.create_token")
def _token(frame: Frame, op: Operation, *_: object) -> list[object]:
    return [TOKEN]


@tensor_rule("stablehlo.replica_id", "stablehlo.partition_id")
def _only_process(frame: Frame, op: Operation) -> Tensor:
    return Tensor.full(0, (), scalar_of(op.result.type))


@rule("stablehlo.infeed", "stablehlo.outfeed", "stablehlo.send", "stablehlo.recv")
def _transfer(frame: Frame, op: Operation, *operands: object) -> list[object]:
    """Like a call of an external function that has the op's name. A token comes last."""
    inputs, results = op.shape.operand_types[:-1], op.shape.result_types[:-1]
    return [*frame.code.machine.call_external(op.name, operands[:-1], inputs, results), TOKEN]


@rule("stablehlo.composite")
def _composite(frame: Frame, op: Operation, *operands: object) -> list[object]:
    machine = frame.code.machine
    function = machine.statics.resolve(op, "decomposition")
    call = machine.caller_of(function, op.shape.operand_types, op.shape.result_types)
    return list(call(operands))


_DYNAMIC: dict[str, Callable[..., list[Tensor]]] = {
    "stablehlo.dynamic_reduce_window": dynamic_reduce_window,
    "stablehlo.dynamic_top_k": dynamic_top_k,
}
"""What JAX writes where a window or a count depends on a dynamic size."""
_ANNOTATIONS = ("Sharding", "LayoutConstraint", "annotate_device_placement")


@rule("stablehlo.custom_call")
def _custom_call(frame: Frame, op: Operation, *operands: object) -> list[object]:
    machine, name = frame.code.machine, word(op, "call_target_name")
    inputs, results = op.shape.operand_types, op.shape.result_types
    if name in machine.externals:
        return list(machine.call_external(name, operands, inputs, results))
    if name in EXPECTATIONS and len(operands) == 2 and not results:
        expect(name, as_tensor(operands[0], inputs[0]), as_tensor(operands[1], inputs[1]))
    elif name == "shape_assertion" and operands and not results:
        if not _number(operands[0]):
            message = word(op, "error_message")
            for at, each in enumerate(operands[1:]):
                message = message.replace(f"{{{at}}}", str(_number(each)))
            raise Aborted(f"assertion failed: {message}")
    elif name in _DYNAMIC and all(isinstance(each, Tensor) for each in operands):
        return _results(op, _DYNAMIC[name](frame, op, *operands))
    elif name in _ANNOTATIONS and inputs == results:
        return list(operands)
    else:
        raise Unsupported(f"no rule says what the custom call @{name} does")
    return []


def _refuse(names: str, what: str) -> None:
    def refuse(op: Operation, code: Code) -> StepFunction:
        raise Unsupported(f"the interpreter has no {what}, which '{op.name}' needs")

    translates(*["stablehlo." + name for name in names.split()])(refuse)


_refuse(
    "all_gather all_reduce all_to_all collective_broadcast collective_permute collective_reduce "
    "reduce_scatter cross-replica-sum async_start async_done",
    "collectives",
)
_refuse("fft", "Fourier transforms")
_refuse("cholesky triangular_solve", "linear solvers")
_refuse("rng rng_bit_generator", "random numbers")
_refuse("uniform_quantize uniform_dequantize", "quantised numbers")
_refuse("complex", "complex numbers")
