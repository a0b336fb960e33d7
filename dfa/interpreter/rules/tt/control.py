"""Triton's program ids, its ops with regions, and its prints and asserts."""

from __future__ import annotations

from math import prod

import numpy as np

from dfa.arithmetic import UndefinedBehavior
from dfa.interpreter.code import exit_step, rule, translates
from dfa.interpreter.frames import Frame
from dfa.interpreter.payloads import Payload, tensor_rule
from dfa.interpreter.properties import integer, word
from dfa.interpreter.rules.control import call_step, no_op
from dfa.interpreter.stops import Aborted, assume
from dfa.interpreter.tensors import Tensor, as_tensor
from dfa.ir.nodes import Operation
from dfa.ir.types import scalar_of

translates("tt.return", "tt.map_elementwise.return")(exit_step)
translates("tt.call")(call_step)
translates("tt.grid_dependency_wait", "tt.grid_dependency_launch_dependents")(no_op)


@rule("tt.get_program_id")
def _program_id(frame: Frame, op: Operation) -> int:
    return frame.code.machine.program[integer(op, "axis")]


@rule("tt.get_num_programs")
def _program_count(frame: Frame, op: Operation) -> int:
    return frame.code.machine.launch.sizes[integer(op, "axis")]


def _rows(op: Operation, inputs: tuple[Tensor, ...]) -> list[Tensor]:
    """With the op's axis last."""
    axis = integer(op, "axis")
    assume(inputs[0].sizes[axis], "there are no elements to combine")
    return [each.moved(lambda array: np.moveaxis(array, axis, -1)) for each in inputs]


@tensor_rule("tt.reduce")
def _reduce(frame: Frame, op: Operation, *inputs: Tensor) -> list[Tensor]:
    rows, payload = _rows(op, inputs), Payload.of(frame, op.regions[0])
    return payload.reduce(frame, [each[..., 0] for each in rows], [each[..., 1:] for each in rows])


@tensor_rule("tt.scan")
def _scan(frame: Frame, op: Operation, *inputs: Tensor) -> list[Tensor]:
    rows, payload = _rows(op, inputs), Payload.of(frame, op.regions[0])
    direction, axis = -1 if integer(op, "reverse") else 1, integer(op, "axis")
    totals: list[list[Tensor]] = []
    for at in range(rows[0].sizes[-1])[::direction]:
        items = [each[..., at] for each in rows]
        totals.append(payload.map(frame, totals[-1] + items) if totals else items)
    return [
        first.moved(lambda *arrays: np.stack(arrays, axis), *rest)
        for first, *rest in zip(*totals[::direction], strict=True)
    ]


@tensor_rule("tt.map_elementwise")
def _map(frame: Frame, op: Operation, *inputs: Tensor) -> list[Tensor]:
    pack, sizes = integer(op, "pack"), inputs[0].sizes
    if pack < 1 or prod(sizes) % pack:
        raise UndefinedBehavior(f"the elements do not come in packs of {pack}")
    columns = [each.elements() for each in inputs]
    rows = [
        frame.run(op.regions[0], [item for each in columns for item in each[at : at + pack]])
        for at in range(0, prod(sizes), pack)
    ]
    return [
        Tensor.of([x for row in rows for x in row[at * pack :][:pack]], sizes, scalar_of(type))
        for at, type in enumerate(op.shape.result_types)
    ]


@rule("tt.print")
def _print(frame: Frame, op: Operation, *_: object) -> None:
    frame.record(f"print {word(op, 'prefix').strip()}", op.operands)


@rule("tt.assert")
def _assert(frame: Frame, op: Operation, condition: object) -> None:
    holds = as_tensor(condition, op.operands[0].type).elements()
    if 0 in holds:
        raise Aborted(f"assertion failed: {word(op, 'message')}")
    if set(holds) - {1}:
        raise UndefinedBehavior("the condition is poison")
