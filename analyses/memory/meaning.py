"""What the answers of the memory service mean, in terms of a recorded run."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from dfa.analyses.memory.accesses import OpAccess
from dfa.analyses.memory.extents import GLOBAL, PRIVATE
from dfa.analyses.memory.function import FunctionMemory
from dfa.analyses.memory.points_to import is_allocated
from dfa.analyses.memory.variables import Variables
from dfa.arithmetic.linear import Term
from dfa.interfaces import READS, WRITES
from dfa.ir import integer_width, signed, symbol_name

if TYPE_CHECKING:
    from dfa.interpreter import History


def accounts_for_run(memory: FunctionMemory, accesses: list[OpAccess], history: History) -> bool:
    """Each byte that the op has just touched is in one of its accesses. For a byte that it read,
    the last write is among those that reach that access."""
    op = history.ops[-1]
    known = {history.object_of(value): value for value in history.values if value.op is not op}
    for target, done in history.latest_accesses():
        if target not in known and target.kind in ("stack", "heap") and done.op is not op:
            continue
        action = WRITES if done.writes else READS
        fitting = [
            each
            for each in accesses
            if each.action == action
            and _may_point_into(memory, each, target, history)
            and _spans(memory, each, done.offset, done.size, history)
        ]
        if not fitting:
            return False
        if not done.writes and done.op is op:
            writes = {w for each in fitting for w in memory.reaching_writes(op, each.extent)}
            for byte in range(done.offset, done.offset + min(done.size, 16)):
                writer = history.writer(target, byte, done.time)
                if op not in writer[:1] and writes.isdisjoint(writer or [None]):
                    return False
    return True


def _may_point_into(
    memory: FunctionMemory, access: OpAccess, target: Any, history: History
) -> bool:
    made = [each for each in history.values if is_allocated(each) and each.op is target.op]
    own = any(history.object_of(each) is target for each in made)
    private = own and memory.objects(made[0])[0].kind == PRIVATE
    for each in access.extent.objects:
        if each.address is not None and is_allocated(each.address):
            fits = target.op is each.address.op
        elif each.kind == GLOBAL and each.symbol is not None:
            fits = target.name.removeprefix("@") == symbol_name(each.symbol)
        elif each.address is not None and memory.is_argument(each.address):
            fits = history.object_of(each.address) in (target, None)
        else:
            fits = not private
        if fits:
            return True
    return False


def _spans(
    memory: FunctionMemory, access: OpAccess, start: int, size: int, history: History
) -> bool:
    variables, base = memory.graph.derived(Variables), access.extent.base

    def number(term: Term) -> int:
        value = variables.value(term)
        concrete = history[value]
        return signed(concrete, integer_width(value.type)) if isinstance(concrete, int) else 0

    pointer = None if base is None else history.pointer(history[base])
    if base and pointer and access.offset is not None and access.size is not None:
        first = pointer.offset + (access.offset.evaluate(number) or 0)
        if (start - first) % (1 << memory.target.offset_width(base.type)) > access.size - size:
            return False
    for level in access.subscripts:
        array: Any = history[level.array]
        places = {array.start.offset}
        for form, length, stride in zip(level.first, level.sizes, array.strides, strict=True):
            low = form.evaluate(number) or 0
            steps = [at * stride * array.scale for at in range(low, low + (length or 64))]
            places = {place + step for place in places for step in steps}
        if start not in places:
            return False
    return True
