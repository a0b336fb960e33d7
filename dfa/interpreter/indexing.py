"""Reading and writing many elements of a tensor or a memref at once."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod

import numpy as np

from dfa.arithmetic import UndefinedBehavior
from dfa.interpreter.machine import Machine
from dfa.interpreter.memory import MemRef
from dfa.interpreter.tensors import Array, Tensor, checked_sizes, row_major
from dfa.ir.terms import Type

Base = Tensor | MemRef


def base_of(value: object) -> Base:
    if not isinstance(value, (Tensor, MemRef)):
        raise UndefinedBehavior(f"a memref or a tensor is {value}")
    return value


def grid(sizes: Sequence[int]) -> list[Array]:
    """For each dimension, its subscripts, which broadcast against those of the others."""
    checked = [checked_sizes([size])[0] for size in sizes]
    return list(np.indices(checked, sparse=True))


def shifted(start: int, steps: Array) -> Array:
    """`start + steps`. A sum that wraps in 64 bits is still far out of bounds."""
    return np.asarray(start + (steps if abs(start) < 1 << 62 else steps.astype(object)))


def signed_elements(tensor: Tensor, role: str) -> Array:
    """The signed values of elements that may be neither poison nor undef."""
    undefined = tensor.bits.dtype == object and set(map(type, tensor.elements())) - {int}
    if tensor.has_poison or undefined:
        raise UndefinedBehavior(f"{role} is poison or undef")
    numbers = tensor.numpy()
    return numbers if numbers.dtype == object else numbers.astype("int64")


def places(base: Base, subscripts: Sequence[Array]) -> Array:
    """A memref's byte offsets or a tensor's row-major numbers, at subscripts that broadcast."""
    checked_sizes(np.broadcast_shapes(*[each.shape for each in subscripts]))
    if isinstance(base, MemRef):
        start, strides = base.start.offset, tuple(each * base.scale for each in base.strides)
    else:
        start, strides = 0, row_major(base.sizes)
    reach = abs(start) + sum(
        (abs(n) + 1) * abs(s) for n, s in zip(base.sizes, strides, strict=True)
    )
    dtype = "int64" if reach < 1 << 62 else "object"
    found = np.array(start, dtype)
    for each, size, stride in zip(subscripts, base.sizes, strides, strict=True):
        if each.size and not 0 <= each.min() <= each.max() < size:
            wrong = each.min() if each.min() < 0 else each.max()
            raise UndefinedBehavior(f"index {wrong} is out of bounds for size {size}")
        found = found + each.astype(dtype, copy=False) * stride
    return np.asarray(found)


def gather(machine: Machine, base: Base, element: Type, at: Array) -> Tensor:
    """The elements at these `places`."""
    if isinstance(base, Tensor):
        return base.moved(lambda array: array.take(at))
    machine.spend(at.size)
    read, target = machine.read, base.target
    return Tensor.of(
        [read(target, each, element) for each in at.ravel().tolist()], at.shape, element
    )


def scatter(machine: Machine, base: Base, at: Array, values: Tensor) -> Tensor | None:
    """Writes to these `places` of a memref in row-major order, or gives the updated tensor."""
    if isinstance(base, Tensor):
        return base.reshape([-1]).updated(at, values).reshape(base.sizes)
    machine.spend(at.size)
    write, target, element = machine.write, base.target, values.element
    for each, value in zip(at.ravel().tolist(), values.elements(), strict=True):
        write(target, each, element, value)
    return None


def all_places(base: Base) -> Array:
    if prod(base.sizes) == 0:
        return np.zeros(checked_sizes(base.sizes), "int64")
    return places(base, grid(checked_sizes(base.sizes)))


def contents(machine: Machine, base: Base, element: Type) -> Tensor:
    return base if isinstance(base, Tensor) else gather(machine, base, element, all_places(base))


def overwritten(machine: Machine, base: Base, values: Tensor) -> Tensor | None:
    """Fills a memref, or gives what takes the place of a tensor."""
    if base.sizes != values.sizes:
        raise UndefinedBehavior(f"sizes {list(values.sizes)} do not fit {list(base.sizes)}")
    return values if isinstance(base, Tensor) else scatter(machine, base, all_places(base), values)


def placed(x: Tensor, places: Sequence[int], rank: int) -> Tensor:
    """The tensor with its dimensions at these places, and dimensions of size 1 between them."""
    own = dict(zip(places, x.sizes, strict=True))
    order = sorted(range(len(places)), key=places.__getitem__)
    return x.transpose(order).reshape([own.get(at, 1) for at in range(rank)])
