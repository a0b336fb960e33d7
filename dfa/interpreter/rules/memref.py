"""The memref dialect. A view is never checked when it is made, but each access through it is."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import prod
from typing import Any

from attrs import evolve

from dfa.arithmetic import UndefinedBehavior
from dfa.interfaces import POISON
from dfa.interpreter.code import Code, StepFunction, Values, exit_step, translates
from dfa.interpreter.computations import Computation
from dfa.interpreter.inputs import new_memref
from dfa.interpreter.machine import Machine
from dfa.interpreter.memory import MemRef, Pointer
from dfa.interpreter.properties import integer, integers, reassociation
from dfa.interpreter.rules.primitives import binary, pure_step
from dfa.interpreter.rules.scf import INDEX_MASK
from dfa.interpreter.stops import Unsupported, defined_index, indices
from dfa.interpreter.tensors import filled, fits, row_major
from dfa.ir.affine import AffineMap
from dfa.ir.attributes import StridedLayoutAttr
from dfa.ir.nodes import Operation, Value
from dfa.ir.terms import Type
from dfa.ir.types import DYNAMIC, MemRefType, scalar_of, signed

KINDS = (
    "addf addi andi assign maximumf maxnumf maxs maxu minimumf minnumf mins minu mulf muli ori xori"
).split()
"""The kinds of atomic update and of reduction, by their numbers."""

translates("memref.alloca_scope.return", "memref.atomic_yield")(exit_step)


def arith_name(kind: str) -> str:
    return f"arith.{kind}" if kind[-1] in "fi" else f"arith.{kind}i"


def combiner(kind: str, type: Type, code: Code) -> Computation:
    if kind == "assign":
        return lambda old, new: new
    return binary(arith_name(kind), type, code)


def view_of(value: object) -> MemRef:
    if not isinstance(value, MemRef):
        raise UndefinedBehavior(f"the memref is {value}")
    return value


def memref_type(value: Value) -> MemRefType:
    if not isinstance(value.type, MemRefType):
        raise Unsupported(f"{value.type} is not a memref")
    return value.type


def access_step(
    op: Operation, code: Code, subscripts: Callable[[Values], Sequence[Any]]
) -> StepFunction:
    """A load, whose first operand is the memref, or a store, whose second is."""
    read, write = code.machine.read, code.machine.write
    memref = code.slot(op.operands[0 if op.results else 1])
    value = op.result if op.results else op.operands[0]
    slot, type = code.slot(value), value.type

    def load(v: Values) -> None:
        view = view_of(v[memref])
        v[slot] = read(view.target, view.locate(subscripts(v)), type)

    def store(v: Values) -> None:
        view = view_of(v[memref])
        write(view.target, view.locate(subscripts(v)), type, v[slot])

    def quick_load(v: Values) -> None:
        view = v[memref]
        if view.__class__ is not MemRef or view.target.cell_type is not type:
            return load(v)
        target, offset = view.target, view.locate(subscripts(v))
        found = target.cells.get(offset)
        if found is None:
            found = target.unwritten.get(offset)
        v[slot] = target.read(offset, type) if found is None else found
        return None

    if not op.results:
        return store
    return load if code.observed else quick_load


@translates("memref.load", "memref.store")
def _access(op: Operation, code: Code) -> StepFunction:
    return access_step(op, code, code.reader(op.operands[1 if op.results else 2 :]))


def _allocate(op: Operation, machine: Machine, dynamic: Sequence[object]) -> MemRef:
    type, kind = memref_type(op.result), "stack" if op.name == "memref.alloca" else "heap"
    sizes = filled(type.shape or (), indices(dynamic, "a size"))
    if min(sizes, default=0) < 0:
        raise UndefinedBehavior("a size is negative")
    return new_memref(type, sizes, lambda n: machine.allocate(kind, type.element, n, POISON, op))


@translates("memref.alloc", "memref.alloca")
def _alloc(op: Operation, code: Code) -> StepFunction:
    count = len(op.shape.segments[0])
    return pure_step(op, code, lambda *operands: _allocate(op, code.machine, operands[:count]))


def deallocate(view: MemRef, machine: Machine) -> None:
    if view.target.kind in ("stack", "global"):
        raise UndefinedBehavior(f"deallocation of {view.target.kind} memory")
    view.target.check(0, 0, "deallocation")
    machine.free(view.target)


@translates("memref.dealloc")
def _dealloc(op: Operation, code: Code) -> StepFunction:
    memref = code.slot(op.operands[0])
    return lambda v: deallocate(view_of(v[memref]), code.machine)


def _copy(source: MemRef, target: MemRef, element: Type, machine: Machine) -> None:
    if source.sizes != target.sizes:
        raise UndefinedBehavior("copy between memrefs of different shapes")
    machine.spend(prod(source.sizes))
    values = [machine.read(source.target, offset, element) for offset in source.offsets()]
    for offset, value in zip(target.offsets(), values, strict=True):
        machine.write(target.target, offset, element, value)


@translates("memref.copy")
def _copy_op(op: Operation, code: Code) -> StepFunction:
    source, target = map(code.slot, op.operands)
    element = memref_type(op.operands[0]).element
    return lambda v: _copy(view_of(v[source]), view_of(v[target]), element, code.machine)


@translates("memref.realloc")
def _realloc(op: Operation, code: Code) -> StepFunction:
    def realloc(source: object, *size: object) -> MemRef:
        old, new = view_of(source), _allocate(op, code.machine, size)
        kept = min(old.sizes, new.sizes)
        element = memref_type(op.result).element
        _copy(evolve(old, sizes=kept), evolve(new, sizes=kept), element, code.machine)
        deallocate(old, code.machine)
        return new

    return pure_step(op, code, realloc)


@translates("memref.alloca_scope")
def _alloca_scope(op: Operation, code: Code) -> StepFunction:
    machine, body, results = code.machine, code.region(op.regions[0]), code.span(op.results)

    def step(v: Values) -> None:
        height = len(machine.frame.stack)
        v[results] = body(v, ())
        machine.unwind(height)

    return step


@translates("memref.get_global")
def _get_global(op: Operation, code: Code) -> StepFunction:
    statics, type = code.machine.statics, memref_type(op.result)
    symbol = statics.resolve(op, "name")
    return pure_step(
        op, code, lambda: new_memref(type, type.shape or (), lambda _: statics.object(symbol))
    )


@translates("memref.atomic_rmw", "memref.generic_atomic_rmw")
def _atomic(op: Operation, code: Code) -> StepFunction:
    machine, type, result = code.machine, op.result.type, code.slot(op.result)
    operands = code.reader(op.operands[0 if op.regions else 1 :])
    body, first = code.region(op.regions[0]) if op.regions else None, code.slot(op.operands[0])
    kind = "assign" if op.regions else KINDS[integer(op, "kind")]
    combine = combiner(kind, type, code)

    def step(v: Values) -> None:
        memref, *subscripts = operands(v)
        if len(subscripts) != len(view_of(memref).sizes):
            raise UndefinedBehavior("the subscripts do not match the memref's rank")
        target, offset = machine.place(view_of(memref), subscripts)
        old = machine.read(target, offset, type)
        machine.write(target, offset, type, body(v, (old,))[0] if body else combine(old, v[first]))
        v[result] = old

    return step


def _derives(
    *names: str,
) -> Callable[[Callable[[Operation, Machine, MemRef, list[int]], object]], object]:
    """Registers a pure op of a memref and some indices, which is poison if one of those is."""

    def register(derive: Callable[[Operation, Machine, MemRef, list[int]], object]) -> object:
        def translate(op: Operation, code: Code) -> StepFunction:
            memref_type(op.operands[0])

            def derived(view: object, *rest: Any) -> object:
                if isinstance(view, MemRef) and all(type(each) is int for each in rest):
                    return derive(op, code.machine, view, [signed(each, 64) for each in rest])
                return POISON

            return pure_step(op, code, derived)

        return translates(*names)(translate)

    return register


@_derives("memref.dim")
def _dim(op: Operation, machine: Machine, view: MemRef, operands: list[int]) -> object:
    if not 0 <= operands[0] < len(view.sizes):
        raise UndefinedBehavior(f"the memref has no dimension {operands[0]}")
    return view.sizes[operands[0]] & INDEX_MASK


@_derives("memref.rank")
def _rank(op: Operation, machine: Machine, view: MemRef, operands: list[int]) -> object:
    return len(view.sizes)


@_derives("memref.extract_aligned_pointer_as_index")
def _aligned_pointer(op: Operation, machine: Machine, view: MemRef, operands: list[int]) -> object:
    machine.encoding.arbitrary = True
    return machine.encoding.address(Pointer(view.target, view.base))


@_derives("memref.cast", "memref.memory_space_cast", "memref.assume_alignment")
def _cast(op: Operation, machine: Machine, view: MemRef, operands: list[int]) -> object:
    return view if fits(view.sizes, memref_type(op.result).shape) else POISON


def _slices(op: Operation, dynamic: list[int]) -> list[tuple[int, ...]]:
    """The offsets, the sizes and the strides."""
    pairs = zip(("offsets", "sizes", "strides"), op.shape.segments[1:], strict=True)
    return [
        filled(integers(op, f"static_{name}"), dynamic[span.start - 1 : span.stop - 1])
        for name, span in pairs
    ]


@_derives("memref.reinterpret_cast")
def _reinterpret(op: Operation, machine: Machine, view: MemRef, operands: list[int]) -> object:
    offsets, sizes, strides = _slices(op, operands)
    return evolve(view, offset=offsets[0], sizes=sizes, strides=strides)


@_derives("memref.subview")
def _subview(op: Operation, machine: Machine, view: MemRef, operands: list[int]) -> object:
    offsets, sizes, steps = _slices(op, operands)
    strides = list(map(int.__mul__, view.strides, steps))
    kept = _kept_dimensions(op, strides)
    return evolve(
        view,
        offset=view.offset + sum(map(int.__mul__, view.strides, offsets)),
        sizes=tuple(sizes[at] for at in kept),
        strides=tuple(strides[at] for at in kept),
    )


def _kept_dimensions(op: Operation, strides: list[int]) -> list[int]:
    """Which dimensions a subview keeps. Among those of size 1, the result's strides tell."""
    sizes, type = integers(op, "static_sizes"), memref_type(op.result)
    shape = type.shape or ()
    wanted = type.layout.strides if isinstance(type.layout, StridedLayoutAttr) else None
    for strict in (wanted is not None, False):
        kept: list[int] = []
        for at, size in enumerate(sizes):
            matches = len(kept) < len(shape) and size == shape[len(kept)]
            if matches and strict and wanted and size == 1:
                matches = wanted[len(kept)] in (DYNAMIC, strides[at])
            if matches or size != 1:
                kept.append(at)
        if [sizes[at] for at in kept] == list(shape):
            break
    return kept


@_derives("memref.view")
def _bytes_view(op: Operation, machine: Machine, view: MemRef, operands: list[int]) -> object:
    type = memref_type(op.result)
    sizes, scale = filled(type.shape or (), operands[1:]), machine.encoding.stride(type.element)
    base = view.base + view.offset + operands[0]
    return MemRef(view.target, base, scale, 0, sizes, row_major(sizes))


@_derives("memref.transpose")
def _transpose(op: Operation, machine: Machine, view: MemRef, operands: list[int]) -> object:
    order = [each.value for each in op.shape.expect("permutation", AffineMap).expressions]
    sizes, strides = (tuple(each[at] for at in order) for each in (view.sizes, view.strides))
    return evolve(view, sizes=sizes, strides=strides)


@_derives("memref.expand_shape")
def _expand(op: Operation, machine: Machine, view: MemRef, operands: list[int]) -> object:
    sizes = filled(integers(op, "static_output_shape"), operands)
    strides: list[int] = []
    for group, size, stride in zip(reassociation(op), view.sizes, view.strides, strict=True):
        parts = [sizes[at] for at in group]
        if prod(parts) != size:
            return POISON
        strides += [stride * each for each in row_major(parts)]
    return evolve(view, sizes=sizes, strides=tuple(strides or row_major(sizes)))


@_derives("memref.collapse_shape")
def _collapse(op: Operation, machine: Machine, view: MemRef, operands: list[int]) -> object:
    sizes, strides = [], []
    for group in reassociation(op):
        moving = [at for at in group if view.sizes[at] != 1] or group[-1:]
        parts, stride = [view.sizes[at] for at in moving], view.strides[moving[-1]]
        contiguous = [stride * each for each in row_major(parts)]
        if all(parts) and contiguous != [view.strides[at] for at in moving]:
            return POISON
        sizes.append(prod(parts))
        strides.append(stride)
    return evolve(view, sizes=tuple(sizes), strides=tuple(strides))


@translates("memref.reshape")
def _reshape(op: Operation, code: Code) -> StepFunction:
    def reshape(source: object, shape: object) -> object:
        listed, type = view_of(shape), scalar_of(op.operands[1].type)
        read = [code.machine.read(listed.target, offset, type) for offset in listed.offsets()]
        sizes = tuple(defined_index(size, "a size") for size in read)
        return evolve(view_of(source), sizes=sizes, strides=row_major(sizes))

    return pure_step(op, code, reshape)


@translates("memref.extract_strided_metadata")
def _metadata(op: Operation, code: Code) -> StepFunction:
    source, results = code.slot(op.operands[0]), code.span(op.results)

    def step(v: Values) -> None:
        view = v[source]
        if isinstance(view, MemRef):
            numbers = [each & INDEX_MASK for each in (view.offset, *view.sizes, *view.strides)]
            v[results] = [evolve(view, offset=0, sizes=(), strides=()), *numbers]
        else:
            v[results] = [POISON] * len(op.results)

    return step
