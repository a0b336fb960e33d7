"""The concrete value of a tensor: an array of bit patterns, and which of them are poison.

NumPy is imported when the first tensor is made, so a program without any does not pay for it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from math import prod
from typing import Any

from dfa.arithmetic import UndefinedBehavior
from dfa.arithmetic.values import scalar_width
from dfa.interfaces import POISON, ZERO, Special
from dfa.interpreter.display import show
from dfa.interpreter.stops import Unsupported
from dfa.interpreter.storage import Array as Array
from dfa.interpreter.storage import storage as storage
from dfa.ir.nodes import Value
from dfa.ir.terms import Type
from dfa.ir.types import DYNAMIC, ShapedType, TensorType, VectorType

MAX_ELEMENTS = 1 << 26
MAX_RANK = 32
ELEMENTS_PER_STEP = 32
"""NumPy handles about this many elements in the time of one op, so they cost one unit of fuel."""


def checked_sizes(sizes: Iterable[int]) -> tuple[int, ...]:
    """Call this before making an array whose sizes come from the program."""
    sizes = tuple(sizes)
    if min(sizes, default=0) < 0:
        raise UndefinedBehavior("a size is negative")
    if len(sizes) > MAX_RANK or prod(size or 1 for size in sizes) > MAX_ELEMENTS:
        raise Unsupported(f"a tensor of sizes {list(sizes)} is too large")
    return sizes


def fits(sizes: Sequence[int], shape: Sequence[int] | None) -> bool:
    """Whether these actual sizes agree with the shape of a type."""
    return shape is None or (
        len(shape) == len(sizes)
        and all(wanted in (DYNAMIC, size) for wanted, size in zip(shape, sizes, strict=True))
    )


def shape_of(value: Value) -> tuple[int, ...]:
    return (value.type.shape or ()) if isinstance(value.type, ShapedType) else ()


def row_major(sizes: Sequence[int]) -> tuple[int, ...]:
    strides = [1] * len(sizes)
    for at in range(len(sizes) - 1, 0, -1):
        strides[at - 1] = strides[at] * sizes[at]
    return tuple(strides)


def filled(static: Sequence[int], dynamic: Sequence[int]) -> tuple[int, ...]:
    """The static numbers, with the next dynamic one in place of each `?`."""
    rest = iter(dynamic)
    return tuple([next(rest) if number == DYNAMIC else number for number in static])


class Tensor:
    """A concrete tensor, whose elements have the type `element`. Never write to its arrays.

    `bits` is a NumPy array of bit patterns. Its dtype is `storage(element)`, or `object` if some
    element is not a bit pattern. `poison` is a boolean array of the same shape, or None if nothing
    is poison. Where it is set, the entry in `bits` is meaningless.
    """

    __slots__ = ("bits", "element", "poison")

    def __init__(self, element: Type, bits: Array, poison: Array | None = None) -> None:
        self.element = element
        self.bits = bits
        self.poison = poison

    @staticmethod
    def of(values: Sequence[object], sizes: Sequence[int], element: Type) -> Tensor:
        """Makes a tensor from concrete values in row-major order."""
        import numpy as np

        dtype, poison = storage(element), None
        kinds = set(map(type, values))
        if Special in kinds:
            if POISON in values:
                poison = np.array([each is POISON for each in values]).reshape(sizes)
            zero = ZERO if scalar_width(element) else POISON
            values = [0 if each is POISON or each is zero else each for each in values]
            kinds = set(map(type, values))
        bits = np.fromiter(values, dtype if kinds <= {int} else "object", len(values))
        return Tensor(element, bits.reshape(sizes), poison)

    @staticmethod
    def full(value: object, sizes: Sequence[int], element: Type) -> Tensor:
        """Makes a splat, which takes no memory for its elements."""
        return Tensor.of([value], (), element).broadcast(sizes)

    @staticmethod
    def from_numpy(numbers: Any, element: Type) -> Tensor:
        """Makes a tensor from NumPy numbers. Integers wrap, and floats are rounded."""
        from dfa.interpreter.kernels import encoded

        return Tensor(element, encoded(numbers, element))

    def numpy(self) -> Array:
        """Returns the elements as NumPy numbers, ignoring poison.

        Integers are signed, except for `i1` and unsigned types. `bf16` becomes `float32`.
        """
        from dfa.interpreter.kernels import decoded

        return decoded(self.bits, self.element)

    @property
    def sizes(self) -> tuple[int, ...]:
        """The size of each dimension."""
        return self.bits.shape

    @property
    def type(self) -> TensorType:
        """The static tensor type with these sizes."""
        return TensorType.get(self.sizes, self.element)

    @property
    def has_poison(self) -> bool:
        """Whether any element is poison."""
        return self.poison is not None and bool(self.poison.any())

    def elements(self) -> list[Any]:
        """Returns the concrete values in row-major order."""
        values: list[Any] = self.bits.ravel().tolist()
        if self.poison is not None:
            for at in self.poison.ravel().nonzero()[0].tolist():
                values[at] = POISON
        return values

    def at(self, *indices: int) -> Any:
        """Returns one concrete value. The indices must be in bounds."""
        if self.poison is not None and self.poison[indices]:
            return POISON
        return self.bits.item(indices)

    def moved(self, move: Callable[..., Any], *others: Tensor) -> Tensor:
        """Returns the tensor that `move(array, *other_arrays)` makes by rearranging elements.

        `move` is called on the bits and again on the poison masks, so that poison stays with its
        element.
        """
        import numpy as np

        tensors = (self, *others)
        arrays = [each.bits for each in tensors]
        if any(each.dtype != self.bits.dtype for each in arrays):
            arrays = [each.astype(object) for each in arrays]
        bits = move(*arrays)
        if not isinstance(bits, np.ndarray):
            bits = np.fromiter([bits], arrays[0].dtype, 1).reshape(())
        if all(each.poison is None for each in tensors):
            return Tensor(self.element, bits)
        masks = [np.zeros(t.sizes, bool) if t.poison is None else t.poison for t in tensors]
        return Tensor(self.element, bits, np.asarray(move(*masks)))

    def __getitem__(self, key: Any) -> Tensor:
        """Indexes as NumPy does, but always returns a tensor."""
        return self.moved(lambda array: array[key])

    def updated(self, key: Any, part: Tensor) -> Tensor:
        """Returns a copy with `part` in place of `self[key]`."""

        def update(whole: Array, new: Array) -> Array:
            whole = whole.copy()
            # An array of objects would take an array of rank 0 as one of them.
            whole[key] = new if isinstance(whole[key], type(new)) else new[()]
            return whole

        return self.moved(update, part)

    def reshape(self, sizes: Sequence[int]) -> Tensor:
        """Returns the same elements with other sizes."""
        return self.moved(lambda array: array.reshape(sizes))

    def transpose(self, order: Sequence[int]) -> Tensor:
        """Returns the tensor with its dimensions permuted, as in NumPy."""
        return self.moved(lambda array: array.transpose(order))

    def broadcast(self, sizes: Sequence[int]) -> Tensor:
        """Returns the tensor broadcast to these sizes, as in NumPy."""
        import numpy as np

        if self.sizes == sizes:
            return self
        checked = checked_sizes(sizes)
        return self.moved(lambda array: np.broadcast_to(array, checked))

    def where(self, condition: Array, other: Tensor) -> Tensor:
        """Returns this tensor's elements where `condition` is set, and elsewhere `other`'s."""
        import numpy as np

        return self.moved(lambda first, second: np.where(condition, first, second), other)

    def poisoned(self, *masks: Array | None) -> Tensor:
        """Returns a copy that is also poison wherever a mask is set. Masks are broadcast."""
        import numpy as np

        poison = self.poison
        for mask in masks:
            if mask is not None and mask.any():
                poison = mask if poison is None else poison | mask
        if poison is self.poison:
            return self
        return Tensor(self.element, self.bits, np.broadcast_to(np.asarray(poison), self.sizes))

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Tensor)
            and (self.element, self.sizes) == (other.element, other.sizes)
            and self.elements() == other.elements()
        )

    def __hash__(self) -> int:
        return hash((self.element, self.sizes))

    def __repr__(self) -> str:
        return f"{show(self, self.type)} : {self.type}"


def _refuse_scalable(type: Type) -> None:
    if isinstance(type, VectorType) and type.scalable:
        raise Unsupported("cannot compute with scalable vectors")


def as_tensor(value: object, type: Type) -> Tensor:
    """Any concrete value as a tensor. A vector keeps its sizes, and a scalar has rank 0."""
    if isinstance(value, Tensor):
        return value
    if not isinstance(type, (TensorType, VectorType)):
        return Tensor.of([value], (), type)
    _refuse_scalable(type)
    if type.shape is None or type.count is None:
        raise UndefinedBehavior(f"the sizes of a tensor are {value}")
    if isinstance(value, tuple) and len(value) == type.count:
        return Tensor.of(value, type.shape, type.element)
    return Tensor.full(value[0] if isinstance(value, tuple) else value, type.shape, type.element)


def from_tensor(tensor: Tensor, type: Type) -> object:
    """The inverse of `as_tensor`. Sizes that break the type are undefined behaviour."""
    shape = type.shape if isinstance(type, ShapedType) else ()
    if not fits(tensor.sizes, shape):
        raise UndefinedBehavior(f"the sizes {list(tensor.sizes)} do not fit {type}")
    if not isinstance(type, ShapedType):
        return tensor.at()
    if isinstance(type, VectorType):
        _refuse_scalable(type)
        return tuple(tensor.elements())
    same = tensor.element is type.element
    return tensor if same else Tensor(type.element, tensor.bits, tensor.poison)
