"""The ops of Shardy that only say how values lie on devices. The interpreter has one device."""

from __future__ import annotations

from dfa.interpreter.code import rule
from dfa.interpreter.constants import dense_tensor
from dfa.interpreter.frames import Frame
from dfa.ir.attributes import DenseAttr
from dfa.ir.nodes import Operation

_ANNOTATIONS = """
    sharding_constraint sharding_group reshard propagation_barrier data_flow_edge
    func_data_flow_edge
"""


@rule(*["sdy." + name for name in _ANNOTATIONS.split()])
def _annotation(frame: Frame, op: Operation, value: object) -> list[object]:
    return [value]


@rule("sdy.constant")
def _constant(frame: Frame, op: Operation) -> object:
    return dense_tensor(op.shape.expect("value", DenseAttr), frame.code.target)


@rule("sdy.named_computation")
def _computation(frame: Frame, op: Operation, *operands: object) -> list[object]:
    return list(frame.run(op.regions[0], operands))
