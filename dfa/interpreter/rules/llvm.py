"""The llvm dialect's memory ops. Alignment is not checked, and there is only one thread."""

from __future__ import annotations

from typing import Any

from dfa.arithmetic import UndefinedBehavior
from dfa.arithmetic.values import member_type
from dfa.interfaces import POISON, UNDEF, Aggregate
from dfa.interpreter.code import Code, StepFunction, Values, translates
from dfa.interpreter.computations import Computation
from dfa.interpreter.machine import BYTES_PER_STEP
from dfa.interpreter.memory import Pointer
from dfa.interpreter.outcomes import Event
from dfa.interpreter.properties import integer, integers
from dfa.interpreter.rules.primitives import binary, pure_step
from dfa.interpreter.stops import Unsupported, defined
from dfa.ir.attributes import TRUE, IntegerAttr, TypeAttr
from dfa.ir.nodes import Operation
from dfa.ir.terms import Type
from dfa.ir.types import VectorType, integer_width, signed

_DYNAMIC_INDEX = -(1 << 31)
_INBOUNDS = 1
_UPDATES = {
    **{1: "addi", 2: "subi", 3: "andi", 5: "ori", 6: "xori", 7: "maxsi", 8: "minsi", 9: "maxui"},
    **{10: "minui", 11: "addf", 12: "subf", 13: "maxnumf", 14: "minnumf"},
    **{19: "maximumf", 20: "minimumf"},
}
"""By the number of an `atomicrmw` operation, the arith op that does the same."""


def _traced(op: Operation, code: Code, step: StepFunction, **accesses: list[int]) -> StepFunction:
    """Adds events to a volatile op's step. `accesses` has the operand positions of each kind."""
    if op.attr("volatile_") is None and op.attr("isVolatile") is not TRUE:
        return step
    events = [(kind, [op.operands[at] for at in positions]) for kind, positions in accesses.items()]

    def traced(v: Values) -> None:
        step(v)
        for kind, shown in events:
            values = tuple(v[code.slot(value)] for value in shown)
            code.machine.record(Event(kind, "", values, tuple(value.type for value in shown)))

    return traced


@translates("llvm.alloca")
def _alloca(op: Operation, code: Code) -> StepFunction:
    element = op.shape.expect("elem_type", TypeAttr).value
    allocate = code.machine.allocate
    return pure_step(
        op, code, lambda n: Pointer(allocate("stack", element, defined(n, "the size"), UNDEF, op))
    )


@translates("llvm.load")
def _load(op: Operation, code: Code) -> StepFunction:
    machine, type = code.machine, op.result.type
    address, result = code.slot(op.operands[0]), code.slot(op.result)

    def step(v: Values) -> None:
        target, offset = machine.place(v[address])
        v[result] = machine.read(target, offset, type)

    return _traced(op, code, step, read=[0])


@translates("llvm.store")
def _store(op: Operation, code: Code) -> StepFunction:
    machine, type = code.machine, op.operands[0].type
    value, address = map(code.slot, op.operands)

    def step(v: Values) -> None:
        target, offset = machine.place(v[address])
        machine.write(target, offset, type, v[value])

    return _traced(op, code, step, write=[1, 0])


def _offset_terms(op: Operation, code: Code) -> tuple[int, list[tuple[int, int, int]]]:
    """A constant number of bytes, and the slot, width and scale of each dynamic index."""
    type, target = op.shape.expect("elem_type", TypeAttr).value, code.machine.target
    constant, terms, dynamic = 0, [], iter(op.operands[1:])
    for at, index in enumerate(integers(op, "rawConstantIndices")):
        if at and isinstance(type, Aggregate) and len(type.members) > 1:
            scale, type, index = target.offset(type, index), type.member(index), 1
        else:
            type = member_type(type, 0) if at else type
            scale = target.stride(type)
        if scale is None:
            raise Unsupported(f"the size of {type} is not known")
        if index == _DYNAMIC_INDEX:
            value = next(dynamic)
            terms.append((code.slot(value), integer_width(value.type), scale))
        else:
            constant += index * scale
    return constant, terms


@translates("llvm.getelementptr")
def _element_pointer(op: Operation, code: Code) -> StepFunction:
    if isinstance(op.result.type, VectorType):
        raise Unsupported("cannot compute a vector of addresses")
    machine, (constant, terms) = code.machine, _offset_terms(op, code)
    source, result, flags = code.slot(op.operands[0]), code.slot(op.result), op.attr("noWrapFlags")
    inbounds = isinstance(flags, IntegerAttr) and flags.value & _INBOUNDS
    # Only the low bits of an address take part, and they wrap.
    bits = machine.target.offset_width(op.result.type)
    modulus = 1 << bits

    def advanced(v: Values) -> object:
        base, distance = v[source], constant
        for slot, width, scale in terms:
            if type(v[slot]) is not int:
                machine.encoding.arbitrary |= v[slot] is UNDEF
                return v[slot]
            distance += signed(v[slot], width) * scale
        distance = signed(distance % modulus, bits)
        if not distance or base is POISON or base is UNDEF:
            return base
        if not isinstance(base, Pointer):
            address = base - base % modulus + (base + distance) % modulus
            return POISON if inbounds and not base else machine.encoding.pointer_at(address)
        offset, size = base.offset + distance, base.target.size
        if inbounds and not (0 <= offset <= size and 0 <= base.offset <= size):
            return POISON
        return Pointer(base.target, signed(offset % modulus, bits))

    def step(v: Values) -> None:
        v[result] = advanced(v)

    return step


@translates(
    "llvm.intr.memset",
    "llvm.intr.memset.inline",
    "llvm.intr.memcpy",
    "llvm.intr.memcpy.inline",
    "llvm.intr.memmove",
)
def _bulk(op: Operation, code: Code) -> StepFunction:
    machine, operands, fixed = code.machine, code.reader(op.operands), op.attr("len")
    fills, may_overlap = "memset" in op.name, "memmove" in op.name

    def step(v: Values) -> None:
        address, other, *rest = operands(v)
        size = fixed.bits if isinstance(fixed, IntegerAttr) else defined(rest[0], "the length")
        if not size:
            return
        target, offset = machine.place(address)
        target.check(offset, size, "write")
        if fills:
            machine.spend(size // BYTES_PER_STEP)
            data = [other] * size
        else:
            source, start = machine.place(other)
            if source is target and 0 < abs(start - offset) < size and not may_overlap:
                raise UndefinedBehavior("the source and the destination of a copy overlap")
            data = machine.read_bytes(source, start, size)
        machine.write_bytes(target, offset, data)

    written = list(range(len(op.operands)))
    return _traced(op, code, step, **({} if fills else {"read": [1]}), write=written)


@translates("llvm.intr.lifetime.start", "llvm.intr.lifetime.end")
def _lifetime(op: Operation, code: Code) -> StepFunction:
    address = code.slot(op.operands[-1])

    def step(v: Values) -> None:
        pointer = v[address]
        if isinstance(pointer, Pointer) and pointer.target.kind == "stack" and pointer.target.alive:
            pointer.target.clear(UNDEF)
            code.machine.note_write(pointer.target, 0, pointer.target.size)

    return step


@translates("llvm.intr.stacksave")
def _stack_save(op: Operation, code: Code) -> StepFunction:
    return pure_step(op, code, lambda: len(code.machine.frame.stack) + 1)


@translates("llvm.intr.stackrestore")
def _stack_restore(op: Operation, code: Code) -> StepFunction:
    saved = code.slot(op.operands[0])
    return lambda v: code.machine.unwind(max(defined(v[saved], "the saved stack") - 1, 0))


def _update(number: int, type: Type, code: Code) -> Computation:
    machine = code.machine
    if number == 0:
        return lambda old, new: new
    if number in _UPDATES:
        return binary(f"arith.{_UPDATES[number]}", type, code)
    mask = (1 << integer_width(type)) - 1
    others: dict[int, Computation] = {
        4: lambda old, new: ~(old & new) & mask,
        15: lambda old, new: 0 if old >= new else old + 1,
        16: lambda old, new: new if not old or old > new else old - 1,
        17: lambda old, new: old - new if old >= new else old,
        18: lambda old, new: max(old - new, 0),
    }

    def update(old: Any, new: Any) -> object:
        machine.encoding.arbitrary |= UNDEF in (old, new)
        return others[number](old, new) if isinstance(old, int) and isinstance(new, int) else POISON

    return update


@translates("llvm.atomicrmw")
def _atomic_update(op: Operation, code: Code) -> StepFunction:
    machine, type = code.machine, op.result.type
    update = _update(integer(op, "bin_op"), type, code)

    def exchange(address: object, value: object) -> object:
        target, offset = machine.place(address)
        old = machine.read(target, offset, type)
        machine.write(target, offset, type, update(old, value))
        return old

    return _traced(op, code, pure_step(op, code, exchange), read=[0], write=[0, 1])


@translates("llvm.cmpxchg")
def _compare_and_exchange(op: Operation, code: Code) -> StepFunction:
    machine, type = code.machine, op.operands[1].type

    def exchange(address: object, expected: object, new: object) -> object:
        target, offset = machine.place(address)
        old = machine.read(target, offset, type)
        if POISON in (old, expected):
            raise UndefinedBehavior("an atomic comparison of poison")
        machine.encoding.arbitrary |= UNDEF in (old, expected)
        if old == expected:
            machine.write(target, offset, type, new)
        return old, int(old == expected)

    return _traced(op, code, pure_step(op, code, exchange), read=[0], write=[0, 1, 2])
