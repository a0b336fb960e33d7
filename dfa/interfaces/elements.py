"""How the elements of tensors and vectors move through an op, and through its region."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence

from dfa.errors import UsageError
from dfa.interfaces.control import PARALLEL, RegionBranch
from dfa.ir.affine import DIM, AffineMap
from dfa.ir.attributes import IntegerAttr
from dfa.ir.definition import OpDefinition, expect_group
from dfa.ir.nodes import Operation, Value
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
    """Declares that every element of every result is copied from `sources`, or is poison.

    `sources` names operand groups, separated by spaces, and a scalar counts as one element. The
    other operands only select among the elements. With `in_order`, the one result has all the
    elements of the sources in row-major order, as for a reshape.

    Declare the op's effects separately. The declaration is ignored for an op whose sources are
    memrefs, or have another element type than its results.

    Give `origins(shape)` to let constants fold. For each element of the one result, it returns the
    position of that element among all the elements of the sources, both in row-major order. It may
    instead return None. It is called only if the sources and the result are small and have static
    sizes.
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
        """Internal: checks that the groups exist."""
        for name in self.sources:
            expect_group(definition, definition.operands, name)


class ExtractsElement(MovesElements):
    """Declares that the result is the element of `source` at the operands `indices`."""

    def __init__(self, source: str, indices: str) -> None:
        super().__init__(source)
        self.source = source
        self.indices = indices


class InsertsElement(MovesElements):
    """Declares that the result is `dest` with the operand `element` placed at `indices`."""

    def __init__(self, element: str, dest: str, indices: str) -> None:
        super().__init__(f"{element} {dest}")
        self.element = element
        self.dest = dest
        self.indices = indices


class Materializes:
    """Declares that an op decides where its tensor result is stored, so it is never folded."""


class Measures:
    """Declares that the result is the size of one dimension of the operand `source`.

    `dimension` names the operand or the property that says which.
    """

    def __init__(self, source: str, dimension: str) -> None:
        self.source = source
        self.dimension = dimension

    def sizes(self, shape: Shape) -> Sequence[int] | None:
        """Returns the shape of the source, or None if it is unranked."""
        type = shape.operand_types[shape.positions(self.source)[0]]
        return type.shape if isinstance(type, ShapedType) else None

    def size(self, shape: Shape, operands: Sequence[object]) -> int | None:
        """Returns the result if it is static. `operands` has the known bit patterns."""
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
    """The path of one stream of elements through an op's region. All fields are positions.

    Elements of the op's `operands` become the region's `arguments`. The terminator's operand
    `yielded` becomes an element of `result`, and either of those two may be -1 for none.

    If the route is `carried`, a yielded element may come back as an argument, as in a reduction.
    With `bypass`, elements of the operands may reach the result without passing through the region.
    `goes_with` is the number of an earlier route that must be erased together with this one.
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
    """Declares an op that runs its single block on elements, as `linalg.generic` does.

    The block runs any number of times. `routes(shape)` lists the `ElementRoute`s, and an argument
    or a result that is on no route may hold anything. If the region is `sealed`, passes never make
    it use a value from outside.

    Give `without` to let passes erase unused routes. `without(shape, numbers)` returns the
    attributes to change when those routes are erased, or None if the op needs them. If it allows a
    set of routes, it must allow every subset too.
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
        """Declares a map: the region takes one element of each input and yields one per result.

        If the `inputs` are `optional`, those that the region does not use can be erased.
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
        """Declares a reduction: the region combines two tuples of elements, in any order.

        Each of the operand `groups`, such as the inputs and the initial values, has one operand for
        each result.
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
    """Declares a structured op: a loop nest that indexes each operand through an affine map.

    `maps(shape)` returns one indexing map for each operand. `kinds(shape)` returns "parallel" or
    "reduction" for each loop.
    """

    def __init__(
        self,
        maps: Callable[[Shape], Sequence[AffineMap]],
        kinds: Callable[[Shape], Sequence[str]],
    ) -> None:
        self.maps = maps
        self.kinds = kinds


class LoopIndex:
    """Declares an op like `linalg.index`, which gives a loop variable of the enclosing op.

    That op declares `Iterates`. The property `loop` holds the number of the loop.
    """

    def __init__(self, loop: str) -> None:
        self.loop = loop


class GeneratesElements:
    """Declares an op like `tensor.generate`, whose region runs for each element of its result.

    The region's arguments are the subscripts of that element.
    """


def generator_of(value: Value) -> Operation | None:
    """Returns the op that declares `GeneratesElements`, if a value is one of its subscripts."""
    op = value.block.parent_op if value.op is None and value.block is not None else None
    declared = None if op is None else op.shape.definition.interface(GeneratesElements)
    return None if declared is None else op


def loop_size(op: Operation, loop: int) -> int | None:
    """Returns the trip count of a structured op's loop, if an operand's static shape gives it."""
    for map, type in zip(indexing_maps(op) or (), op.shape.operand_types, strict=False):
        sizes = type.shape if isinstance(type, (TensorType, MemRefType)) else None
        for subscript, size in zip(map.expressions, sizes or (), strict=False):
            if subscript.kind == DIM and subscript.value == loop and size != DYNAMIC:
                return size
    return None


def indexing_maps(op: Operation) -> list[AffineMap] | None:
    """Returns the indexing map of each operand, or None unless the op declares `Iterates`."""
    declared = op.shape.definition.interface(Iterates)
    return None if declared is None else list(declared.maps(op.shape))


def iterator_kinds(op: Operation) -> list[str] | None:
    """Returns "parallel" or "reduction" for each loop, or None without `Iterates`."""
    declared = op.shape.definition.interface(Iterates)
    return None if declared is None else list(declared.kinds(op.shape))
