"""The constraints and the rules on sizes that StableHLO's ops share.

Two types need only be *compatible*: a dynamic size fits any size, and encodings do not count. An
element type of another dialect, such as a quantised one, fits any element type.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from dfa.dialects.shaped import agree
from dfa.dialects.stablehlo.terms import TOKEN
from dfa.errors import VerifyError
from dfa.ir import (
    DYNAMIC,
    I1,
    INDEX,
    ComplexType,
    Constraint,
    FloatType,
    IntegerType,
    MemRefType,
    OpaqueType,
    Operation,
    Shape,
    ShapedType,
    TensorType,
    TupleType,
    Type,
    bit_width,
    scalar_of,
)

_KINDS = {
    "b": "booleans",
    "i": "signless integers",
    "u": "unsigned integers",
    "x": "indices",
    "f": "floats",
    "c": "complex numbers",
}


def kind_of(element: Type) -> str:
    """A key of `_KINDS`, "q" for another dialect's type, or "-"."""
    if isinstance(element, FloatType):
        return "f"
    if isinstance(element, IntegerType):
        return "b" if element is I1 else {"": "i", "u": "u", "s": "-"}[element.signedness]
    if isinstance(element, ComplexType):
        return "c"
    return "q" if isinstance(element, OpaqueType) else "x" if element is INDEX else "-"


def tensor_of(kinds: str, rank: int | None = None, ranked: bool = True) -> Constraint:
    """`kinds` has a letter for each kind of element that is allowed."""

    def accepts(type: Type) -> bool:
        if not isinstance(type, TensorType) or kind_of(type.element) not in kinds + "q":
            return False
        return not ranked if type.shape is None else rank is None or len(type.shape) == rank

    *others, last = [_KINDS[kind] for kind in kinds]
    noun = f"a {rank}-dimensional" if rank is not None else "a ranked" if ranked else "a"
    return Constraint(f"{noun} tensor of {', '.join(others)}{' or ' * bool(others)}{last}", accepts)


def _is_value(type: Type) -> bool:
    if isinstance(type, TupleType):
        return all(map(_is_value, type.members))
    return type is TOKEN or isinstance(type, TensorType | MemRefType)


TENSOR = tensor_of("biufc")
SCALAR = tensor_of("biufc", 0)
INTEGER_TENSOR = tensor_of("iu")
SIZES = tensor_of("iux", 1)
VALUE = Constraint("a tensor, a buffer, a token or a tuple of those", _is_value)


def ranked_sizes(type: Type) -> tuple[int, ...]:
    if not isinstance(type, ShapedType) or type.shape is None:
        raise VerifyError(f"needs a ranked tensor, not {type}")
    return type.shape


def part_of(element: Type) -> Type:
    """The type of the real part."""
    return element.element if isinstance(element, ComplexType) else element


def sizes_fit(one: Sequence[int] | None, other: Sequence[int] | None) -> bool:
    if one is None or other is None or one == other:
        return True
    return len(one) == len(other) and all(map(agree, one, other))


def elements_fit(one: Type, other: Type) -> bool:
    return one is other or isinstance(one, OpaqueType) or isinstance(other, OpaqueType)


def compatible(one: Type, other: Type) -> bool:
    if one is other:
        return True
    if isinstance(one, ShapedType) and isinstance(other, ShapedType):
        return sizes_fit(one.shape, other.shape) and elements_fit(one.element, other.element)
    if isinstance(one, TupleType) and isinstance(other, TupleType):
        return _all_compatible(one.members, other.members)
    return False


def _all_compatible(given: Sequence[Type], wanted: Sequence[Type]) -> bool:
    return len(given) == len(wanted) and all(map(compatible, given, wanted))


def _spelled(sizes: Iterable[int]) -> str:
    return f"[{', '.join(['?' if size == DYNAMIC else str(size) for size in sizes])}]"


def expect_types(given: Sequence[Type], wanted: Sequence[Type], what: str) -> None:
    if not _all_compatible(given, wanted):
        listed = [", ".join(map(str, types)) for types in (wanted, given)]
        raise VerifyError(f"needs {what} to be ({listed[0]}), not ({listed[1]})")


def expect_sizes(type: Type, sizes: Sequence[int] | None, what: str = "its result") -> None:
    given = type.shape if isinstance(type, ShapedType) else ()
    if sizes is not None and not sizes_fit(given, sizes):
        raise VerifyError(f"needs {what} to have the shape {_spelled(sizes)}, not to be {type}")


def expect_element(type: Type, element: Type, what: str = "its result") -> None:
    if not elements_fit(scalar_of(type), element):
        raise VerifyError(f"needs {what} to have elements of type {element}, not to be {type}")


def expect_result(shape: Shape, sizes: Sequence[int]) -> None:
    """The results have these sizes, and the elements of the first operand."""
    for type in shape.result_types:
        expect_element(type, scalar_of(shape.operand_types[0]))
        expect_sizes(type, sizes)


def expect_count(values: Sequence[object], count: int, name: str) -> None:
    if len(values) != count:
        raise VerifyError(f"needs {count} in the list '{name}', not {len(values)}")


def expect_dimensions(dimensions: Sequence[int], rank: int, name: str) -> None:
    """They are distinct dimensions of a tensor of this rank."""
    if len(set(dimensions)) < len(dimensions) or not all(0 <= each < rank for each in dimensions):
        given = _spelled(dimensions)
        raise VerifyError(f"needs '{name}' to be distinct dimensions below {rank}, not {given}")


def expect_static(type: Type) -> None:
    """A bounded size, which the encoding gives, will do too."""
    if DYNAMIC in ranked_sizes(type) and getattr(type, "encoding", None) is None:
        raise VerifyError(f"needs its result to have a static shape, not to be {type}")


def common_sizes(types: Sequence[Type], what: str = "its operands") -> tuple[int, ...] | None:
    """The most static shape that all the tensors have, or None if they are unranked."""
    common: tuple[int, ...] | None = None
    for type in types:
        sizes = type.shape if isinstance(type, ShapedType) else None
        if sizes is not None and sizes != common:
            expect_sizes(type, common, what)
            common = sizes if common is None else tuple(map(max, common, sizes))
    return common


def without(sizes: Sequence[int], dimensions: Iterable[int]) -> list[int]:
    dropped = set(dimensions)
    return [size for at, size in enumerate(sizes) if at not in dropped]


def same_sizes(shape: Shape) -> None:
    common_sizes(shape.operand_types + shape.result_types, "its operands and results")


def same_elements(shape: Shape) -> None:
    first, *others = shape.operand_types + shape.result_types
    for type in others:
        expect_element(type, scalar_of(first), "its operands and results")


def same_types(shape: Shape) -> None:
    if len(set(shape.operand_types + shape.result_types)) > 1:
        same_sizes(shape)
        same_elements(shape)


def gives(element: Callable[[Type], Type]) -> Callable[[Shape], None]:
    """The rule of an elementwise op whose result's elements follow from those of its operands."""

    def verify(shape: Shape) -> None:
        same_sizes(shape)
        given = scalar_of(shape.operand_types[0])
        expect_element(shape.operand_types[-1], given, "both operands")
        if not isinstance(given, OpaqueType):
            expect_element(shape.result_types[0], element(given))

    return verify


def window_count(
    size: int, window: int, stride: int, pad: tuple[int, int], dilations: tuple[int, int]
) -> int:
    """How many windows lie along a dimension. `dilations` are the input's and the window's."""
    if min(stride, *dilations) <= 0:
        raise VerifyError("needs positive strides and dilations")
    if size == DYNAMIC or window == DYNAMIC:
        return DYNAMIC
    padded = max((size - 1) * dilations[0] + 1, 0) + pad[0] + pad[1]
    spanned = max((window - 1) * dilations[1] + 1, 0)
    return 0 if spanned > padded or padded <= 0 else (padded - spanned) // stride + 1


def signature_of(op: Operation, region: int) -> tuple[list[Type], Sequence[Type]]:
    """What the one block of a region takes, and what it returns."""
    blocks = op.regions[region].blocks
    last = blocks[0].last if len(blocks) == 1 else None
    if last is None:
        raise VerifyError(f"needs region {region} to be one block")
    return [each.type for each in blocks[0].arguments], last.shape.operand_types


def scalars(types: Sequence[Type]) -> list[Type]:
    """The 0-dimensional tensors that a region gets for the elements of these tensors."""
    return [TensorType.get((), scalar_of(type)) for type in types]


PREDICATE = TensorType.get((), I1)


def _promotes(element: Type, wider: Type) -> bool:
    kinds = {kind_of(each).replace("u", "i").replace("b", "i") for each in (element, wider)}
    return "q" in kinds or (
        len(kinds) == 1 and bit_width(part_of(element)) <= bit_width(part_of(wider))
    )


def check_reducer(op: Operation, region: int, inputs: Sequence[Type]) -> None:
    """The region combines two accumulators for each input. They may be wider than its elements."""
    arguments, returned = signature_of(op, region)
    count = len(inputs)
    if len(arguments) != 2 * count or len(returned) != count:
        raise VerifyError(f"needs region {region} to take {2 * count} values and return {count}")
    expect_types(arguments[:count], returned, f"the first arguments of region {region}")
    for at, input in enumerate(inputs):
        accumulator = scalar_of(returned[at])
        for given in (scalar_of(input), scalar_of(arguments[count + at])):
            if given is not accumulator and not _promotes(given, accumulator):
                raise VerifyError(f"cannot accumulate elements of type {given} in {returned[at]}")
    for type, accumulated in zip(op.shape.result_types, returned, strict=False):
        expect_element(type, scalar_of(accumulated))
