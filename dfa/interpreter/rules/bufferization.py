"""The bufferization dialect. A tensor and a buffer never share memory here: each cast copies."""

from __future__ import annotations

from typing import Any

from dfa.interfaces import POISON
from dfa.interpreter.code import rule
from dfa.interpreter.frames import Frame
from dfa.interpreter.indexing import all_places, base_of, contents, overwritten
from dfa.interpreter.inputs import new_memref
from dfa.interpreter.memory import MemRef
from dfa.interpreter.payloads import tensor_rule
from dfa.interpreter.rules.memref import deallocate, memref_type, view_of
from dfa.interpreter.rules.tensor import sizes_from
from dfa.interpreter.stops import defined
from dfa.interpreter.tensors import Tensor
from dfa.ir.nodes import Operation
from dfa.ir.types import scalar_of


@tensor_rule("bufferization.alloc_tensor")
def _alloc_tensor(frame: Frame, op: Operation, *operands: Any) -> Any:
    if op.group("copy"):
        return operands[0]
    sizes = sizes_from(op, operands[: len(op.group("dynamic_sizes"))])
    return Tensor.full(POISON, sizes, scalar_of(op.result.type))


@rule("bufferization.dealloc_tensor")
def _dealloc_tensor(frame: Frame, op: Operation, tensor: object) -> None:
    """A tensor is a value, and has no memory to free."""


@tensor_rule("bufferization.to_tensor")
def _to_tensor(frame: Frame, op: Operation, buffer: object) -> Tensor:
    return contents(frame.code.machine, view_of(buffer), memref_type(op.operands[0]).element)


@tensor_rule("bufferization.to_buffer")
def _to_buffer(frame: Frame, op: Operation, tensor: Tensor) -> MemRef:
    machine, type = frame.code.machine, memref_type(op.result)
    machine.spend(tensor.bits.size)
    view = new_memref(
        type, tensor.sizes, lambda count: machine.allocate("heap", type.element, count, POISON, op)
    )
    view.target.cells.update(zip(all_places(view).ravel().tolist(), tensor.elements(), strict=True))
    view.target.writable = op.attr("read_only") is None
    return view


@rule("bufferization.clone")
def _clone(frame: Frame, op: Operation, source: object) -> MemRef:
    element = memref_type(op.result).element
    clone: MemRef = _to_buffer(frame, op, contents(frame.code.machine, view_of(source), element))
    return clone


@tensor_rule("bufferization.materialize_in_destination")
def _materialize(frame: Frame, op: Operation, source: Tensor, dest: object) -> Tensor | None:
    return overwritten(frame.code.machine, base_of(dest), source)


@rule("bufferization.dealloc")
def _dealloc(frame: Frame, op: Operation, *operands: object) -> list[int]:
    """Frees each owned object once, unless it is retained. Says which retained ones are owned."""
    count = len(op.group("memrefs"))
    pairs = zip(operands[:count], operands[count : 2 * count], strict=True)
    views = [view_of(memref) for memref, owned in pairs if defined(owned, "a condition")]
    owned = {view.target: view for view in views}
    retained = [view_of(each).target for each in operands[2 * count :]]
    for target, view in owned.items():
        if target not in retained:
            deallocate(view, frame.code.machine)
    return [int(target in owned) for target in retained]
