"""How the elements of tensors and vectors move through an op, and through its region."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence

from dfa.errors import UsageError
from dfa.interfaces.control import PARALLEL, RegionBranch
from dfa.ir.affine import DIM, AffineMap
from dfa.ir.attributes import IntegerAttr
from dfa.ir.definition import OpDefinition, expect_group
from dfa.ir.nodes import Operation
from dfa.ir.shape import Shape
from dfa.ir.terms import Attribute, Type
from dfa.ir.types import (
    DYNAMIC,
    MemRefType,
    ShapedType,
    TensorType,
    VectorType,
    integer_width,
    scalar_of,
)


def element_type(type: Type) -> Type:
    """The type of the scalars in a tensor or a vector, and any other type itself."""
    while isinstance(type, (TensorType, VectorType)):
        type = type.element
    return type


class MovesElements:
    """Each element of each result is an element of one of these operand groups, or is poison.

    A scalar counts as its own one element. The other operands only select among the elements.
    If they stay `in_order`, the one result is all the sources' elements in row-major order, as for
    a reshape. The op's effects are declared apart. This says nothing of a shape whose sources are
    memrefs, or differ from its results in their element type.

    `origins(shape)` lets constants fold. For each element of the one result in row-major order, it
    gives a position among all the sources' elements in that order, or it gives None. It is asked
    only where the sources and the result are small and have static sizes.
    """

    def __init__(
        self,
        sources: str,
        in_order: bool = False,
        origins: Callable[[Shape], Sequence[int] | None] | None = None,
    ) -> None:
        self.origins = origins
        self.sources = sources.split()
        self.in_order = in_order

    def check_against(self, definition: OpDefinition) -> None:
        for name in self.sources:
            expect_group(definition, definition.operands, name)


class ExtractsElement(MovesElements):
    """The result is the element of `source` at the operands `indices`."""

    def __init__(self, source: str, indices: str) -> None:
        super().__init__(source)
        self.source = source
        self.indices = indices


class InsertsElement(MovesElements):
    """The result is `dest`, but for the operand `element` at the operands `indices`."""

    def __init__(self, element: str, dest: str, indices: str) -> None:
        super().__init__(f"{element} {dest}")
        self.element = element
        self.dest = dest
        self.indices = indices


class Materializes:
    """The op is there to decide where its tensor result is stored, so no constant replaces it."""


class Measures:
    """The result is a size of the operand `source`. `dimension` names an operand or a property."""

    def __init__(self, source: str, dimension: str) -> None:
        self.source = source
        self.dimension = dimension

    def sizes(self, shape: Shape) -> Sequence[int] | None:
        """All the sizes of the source, or None if it is unranked."""
        type = shape.operand_types[shape.positions(self.source)[0]]
        return type.shape if isinstance(type, ShapedType) else None

    def size(self, shape: Shape, operands: Sequence[object]) -> int | None:
        """The result if it is static, given each operand's bit pattern where that is known."""
        stated, sizes = shape.properties.get(self.dimension), self.sizes(shape) or ()
        if isinstance(stated, IntegerAttr):
            at: object = stated.value
        else:
            at = operands[shape.positions(self.dimension)[0]]
        if not isinstance(at, int) or not 0 <= at < len(sizes) or sizes[at] == DYNAMIC:
            return None
        return (
            sizes[at] if sizes[at] < 1 << integer_width(scalar_of(shape.result_types[0])) else None
        )


class ElementRoute:
    """The way that one stream of elements takes through an op's region. All are positions.

    Elements of the op's `operands` become the region's `arguments`, and the terminator's operand
    `yielded` becomes an element of `result`. Either of the last two may be -1. If the route is
    `carried`, what is yielded may come back as an argument. If it has a `bypass`, elements of the
    operands may reach the result without the region running on them. A route that `goes_with` an
    earlier one, by its number, is erased only together with it.
    """

    def __init__(
        self,
        operands: Sequence[int] = (),
        arguments: Sequence[int] = (),
        yielded: int = -1,
        result: int = -1,
        carried: bool = False,
        bypass: bool = False,
        goes_with: int = -1,
    ) -> None:
        self.operands = list(operands)
        self.arguments = list(arguments)
        self.yielded = yielded
        self.result = result
        self.carried = carried
        self.bypass = bypass
        self.goes_with = goes_with


Without = Callable[[Shape, Collection[int]], Mapping[str, Attribute | None] | None]


class PassesElements(RegionBranch):
    """The op runs its one block any number of times, on elements that follow `routes(shape)`.

    An argument or a result that is on no route may hold anything. With `without`, routes that
    nothing needs are erased: `without(shape, numbers)` gives the changes of attributes that go
    with erasing those routes, or None if the op cannot do without them. A route that may go with
    some others may also go with fewer. Passes carry no value into a region that is `sealed`.
    """

    def __init__(
        self,
        routes: Callable[[Shape], Sequence[ElementRoute]],
        without: Without | None = None,
        sealed: bool = False,
    ) -> None:
        super().__init__(kind=PARALLEL, sealed=sealed)
        self.element_routes = routes
        self.without = without

    def check_against(self, definition: OpDefinition) -> None:
        if len(definition.regions) != 1 or not definition.regions[0].single:
            raise UsageError(f"'{definition.name}' needs exactly one region to pass elements to")

    @staticmethod
    def mapping(inputs: str, optional: bool = False, sealed: bool = False) -> PassesElements:
        """The region takes an element of each of `inputs`, and yields one of each result.

        If the inputs are `optional`, those that the region does not use are erased.
        """

        def routes(shape: Shape) -> list[ElementRoute]:
            ins = [ElementRoute([each], [at]) for at, each in enumerate(shape.positions(inputs))]
            return ins + [ElementRoute((), (), at, at) for at in range(len(shape.result_types))]

        def without(shape: Shape, numbers: Collection[int]) -> dict[str, Attribute | None] | None:
            """One input stays, to give the sizes."""
            count = len(shape.positions(inputs))
            return {} if len(numbers) < count and all(at < count for at in numbers) else None

        return PassesElements(routes, without if optional else None, sealed)

    @staticmethod
    def reducing(groups: str, sealed: bool = False) -> PassesElements:
        """The region combines two tuples of elements into one, in any order and grouping.

        Each of the operand `groups`, such as the inputs and the initial values, has one operand
        for each result.
        """

        def routes(shape: Shape) -> list[ElementRoute]:
            count = len(shape.result_types)
            operands = [shape.positions(name) for name in groups.split()]
            return [
                ElementRoute([each[at] for each in operands], [at, count + at], at, at, True, True)
                for at in range(count)
            ]

        return PassesElements(routes, keeping_a_result, sealed)


def keeping_a_result(shape: Shape, numbers: Collection[int]) -> dict[str, Attribute | None] | None:
    """The `without` of an op with a route for each result. An attribute that the op does not
    declare may have an entry for each result, as a sharding does."""
    return {} if len(numbers) < len(shape.result_types) and not shape.attributes else None


class Iterates:
    """The op runs over a space of loops, and reaches each operand through an affine map of them.

    `maps(shape)` has one map for each operand. `kinds(shape)` has "parallel" or "reduction" for
    each loop.
    """

    def __init__(
        self,
        maps: Callable[[Shape], Sequence[AffineMap]],
        kinds: Callable[[Shape], Sequence[str]],
    ) -> None:
        self.maps = maps
        self.kinds = kinds


class LoopIndex:
    """The result is the variable of a loop of the op around it, which declares `Iterates`. The
    property `loop` has that loop's number."""

    def __init__(self, loop: str) -> None:
        self.loop = loop


def loop_size(op: Operation, loop: int) -> int | None:
    """How often one of an op's loops runs, if the type of an operand says so."""
    for map, type in zip(indexing_maps(op) or (), op.shape.operand_types, strict=False):
        sizes = type.shape if isinstance(type, (TensorType, MemRefType)) else None
        for subscript, size in zip(map.expressions, sizes or (), strict=False):
            if subscript.kind == DIM and subscript.value == loop and size != DYNAMIC:
                return size
    return None


def indexing_maps(op: Operation) -> list[AffineMap] | None:
    """The map from the op's loops to each operand's indices. None unless it declares `Iterates`."""
    declared = op.shape.definition.interface(Iterates)
    return None if declared is None else list(declared.maps(op.shape))


def iterator_kinds(op: Operation) -> list[str] | None:
    """Whether each of the op's loops is "parallel" or a "reduction", if it declares `Iterates`."""
    declared = op.shape.definition.interface(Iterates)
    return None if declared is None else list(declared.kinds(op.shape))
