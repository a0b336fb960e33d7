"""How the elements of tensors and vectors move through an op, and through its region."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence

from dfa.errors import UsageError
from dfa.interfaces.control import PARALLEL, RegionBranch
from dfa.ir.affine import AffineMap
from dfa.ir.definition import OpDefinition, expect_group
from dfa.ir.nodes import Operation
from dfa.ir.shape import Shape
from dfa.ir.terms import Attribute


class MovesElements:
    """Each element of each result is an element of one of these operand groups, or is poison.

    A scalar counts as its own one element. The other operands only select among the elements.
    The op's effects are declared apart.
    """

    def __init__(self, sources: str) -> None:
        self.sources = sources.split()

    def check_against(self, definition: OpDefinition) -> None:
        for name in self.sources:
            expect_group(definition, definition.operands, name)


class ElementRoute:
    """The way that one stream of elements takes through an op's region. All are positions.

    Elements of the op's `operands` become the region's `arguments`, and the terminator's operand
    `yielded` becomes an element of `result`. Either of the last two may be -1. If the route is
    `carried`, what is yielded may come back as an argument. If it has a `bypass`, elements of the
    operands may reach the result without the region running on them.
    """

    def __init__(
        self,
        operands: Sequence[int] = (),
        arguments: Sequence[int] = (),
        yielded: int = -1,
        result: int = -1,
        carried: bool = False,
        bypass: bool = False,
    ) -> None:
        self.operands = list(operands)
        self.arguments = list(arguments)
        self.yielded = yielded
        self.result = result
        self.carried = carried
        self.bypass = bypass


Without = Callable[[Shape, Collection[int]], Mapping[str, Attribute | None] | None]


class PassesElements(RegionBranch):
    """The op runs its one block any number of times, on elements that follow `routes(shape)`.

    An argument or a result that is on no route may hold anything. With `without`, routes that
    nothing needs are erased: `without(shape, numbers)` gives the changes of attributes that go
    with erasing those routes, or None if the op cannot do without them. A route that may go with
    some others may also go with fewer.
    """

    def __init__(
        self, routes: Callable[[Shape], Sequence[ElementRoute]], without: Without | None = None
    ) -> None:
        super().__init__(kind=PARALLEL)
        self.element_routes = routes
        self.without = without

    def check_against(self, definition: OpDefinition) -> None:
        if len(definition.regions) != 1 or not definition.regions[0].single:
            raise UsageError(f"'{definition.name}' needs exactly one region to pass elements to")

    @staticmethod
    def mapping(inputs: str) -> PassesElements:
        """The region takes an element of each of `inputs`, and yields one of each result."""

        def routes(shape: Shape) -> list[ElementRoute]:
            ins = [ElementRoute([each], [at]) for at, each in enumerate(shape.positions(inputs))]
            return ins + [ElementRoute((), (), at, at) for at in range(len(shape.result_types))]

        return PassesElements(routes)

    @staticmethod
    def reducing(groups: str) -> PassesElements:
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

        def without(shape: Shape, numbers: Collection[int]) -> dict[str, Attribute | None] | None:
            return {} if len(numbers) < len(shape.result_types) else None

        return PassesElements(routes, without)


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


def indexing_maps(op: Operation) -> list[AffineMap] | None:
    """The map from the op's loops to each operand's indices. None unless it declares `Iterates`."""
    declared = op.shape.definition.interface(Iterates)
    return None if declared is None else list(declared.maps(op.shape))


def iterator_kinds(op: Operation) -> list[str] | None:
    """Whether each of the op's loops is "parallel" or a "reduction", if it declares `Iterates`."""
    declared = op.shape.definition.interface(Iterates)
    return None if declared is None else list(declared.kinds(op.shape))
