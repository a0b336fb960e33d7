"""The shape of an op: all of it but which values, blocks and regions it refers to.

A large program has few distinct shapes. They are interned, so that reading, verifying, printing
and asking an op's interfaces are each done once per shape instead of once per op.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, Final, TypeVar, cast

from mypy_extensions import mypyc_attr

from dfa.caches import cached, new_cache
from dfa.errors import VerifyError
from dfa.ir.attributes import DenseArrayAttr
from dfa.ir.definition import (
    SEGMENT_SIZES,
    TERMINATOR,
    Group,
    OpDefinition,
    expect_group,
    expect_instance,
    lookup,
)
from dfa.ir.pool import Pool
from dfa.ir.revisions import REVISIONS
from dfa.ir.terms import Attribute, Type
from dfa.ir.types import I32

A = TypeVar("A", bound=Attribute)
_SHAPES: Final = Pool()
_EDITS: Final[dict[object, Shape]] = new_cache()
_NOTHING: Final[dict[str, Attribute]] = {}


@mypyc_attr(weakrefs=True)
class Shape:
    """An op's name, attributes and types, without its values, blocks and regions.

    Shapes are immutable and interned, so equal ops share one. `properties` has the inherent
    attributes, and `attributes` the discardable ones. `successors` and `regions` are counts.

    A *segment* is a run of operands that can grow and shrink: an operand group, or one list in a
    variadic group of lists. Segments are numbered in order.

    A shape changes only when its op is declared anew. `revised` is the number of the last such
    change.
    """

    __slots__ = (
        "__weakref__",
        "_first_segments",
        "_segments",
        "attributes",
        "behavior",
        "definition",
        "family",
        "name",
        "operand_types",
        "properties",
        "regions",
        "result_types",
        "revised",
        "successors",
        "traits",
        "verified",
    )

    def __init__(
        self,
        definition: OpDefinition,
        operand_types: tuple[Type, ...],
        result_types: tuple[Type, ...],
        properties: dict[str, Attribute],
        attributes: dict[str, Attribute],
        successors: int,
        regions: int,
    ) -> None:
        self.definition = definition
        self.name = definition.name
        self.traits = definition.traits
        self.operand_types = operand_types
        self.result_types = result_types
        self.properties = properties
        self.attributes = attributes
        self.successors = successors
        self.regions = regions
        self.verified = False
        """Internal: whether the shape has passed its op's rules."""
        self.behavior: Any = None
        """Internal: the cache of `dfa.interfaces.behavior`."""
        self.family: Family | None = None
        self._segments: list[range] | None = None
        self._first_segments: list[int] | None = None
        self.revised = 0

    def __reduce__(self) -> tuple[Any, ...]:
        head = (self.name, self.operand_types, self.result_types, self.attributes)
        return shape_named, (*head, self.successors, self.regions, self.properties)

    def _key(self) -> object:
        """What `get` looks it up by."""
        own, rest = tuple(self.properties.items()), tuple(self.attributes.items())
        operands, results = self.operand_types, self.result_types
        return self.definition, operands, results, own, rest, self.successors, self.regions

    def _redeclare(self, definition: OpDefinition) -> None:
        """Becomes the shape that its ops would have had if they had been read now."""
        twin = Shape.get(
            definition,
            self.operand_types,
            self.result_types,
            self.attributes,
            self.successors,
            self.regions,
            self.properties,
        )
        self.definition, self.traits = definition, definition.traits
        self.properties, self.attributes = twin.properties, twin.attributes
        self.verified = False
        self.behavior = self.family = self._segments = self._first_segments = None
        self.revised = REVISIONS.count

    @staticmethod
    def get(
        op: str | OpDefinition,
        operand_types: Sequence[Type] = (),
        result_types: Sequence[Type] = (),
        attributes: Mapping[str, Attribute] | None = None,
        successors: int = 0,
        regions: int = 0,
        properties: Mapping[str, Attribute] | None = None,
    ) -> Shape:
        """Returns the shape with these parts.

        Attributes that the op declares become properties, and defaults are filled in.
        """
        definition = lookup(op) if isinstance(op, str) else op
        declared = definition.properties
        inherent = dict(properties) if properties else {}
        others: dict[str, Attribute] = {}
        if attributes:
            for name, value in attributes.items():
                if name in declared:
                    inherent[name] = value
                else:
                    others[name] = value
        for name in definition.required:
            default = declared[name].default
            if default is not None and name not in inherent:
                inherent[name] = default
        operands, results = tuple(operand_types), tuple(result_types)
        own, rest = _sorted(inherent), _sorted(others)
        key = (definition, operands, results, own, rest, successors, regions)
        shape: Shape | None = _SHAPES.get(key)
        if shape is None:
            for type in operands + results:
                expect_instance(type, Type)
            for _, attribute in own + rest:
                expect_instance(attribute, Attribute)
            inherent = dict(own) if own else _NOTHING
            others = dict(rest) if rest else _NOTHING
            made = Shape(definition, operands, results, inherent, others, successors, regions)
            definition.used = True
            return cast(Shape, _SHAPES.add(key, made))
        return shape

    @property
    def may_terminate(self) -> bool:
        """Whether the op may end a block, because it is a terminator or is undeclared."""
        return self.traits & TERMINATOR != 0 or not self.definition.known

    def attr(self, name: str) -> Attribute | None:
        """Returns the property or attribute of this name, or None. A property comes first."""
        found = self.properties.get(name)
        return self.attributes.get(name) if found is None else found

    def expect(self, name: str, kind: type[A]) -> A:
        """Like `attr`, but raises `VerifyError` unless the result is of the class `kind`."""
        found = self.attr(name)
        if not isinstance(found, kind):
            raise VerifyError(f"needs '{name}' to be a {kind.__name__}")
        return found

    def evolve(
        self,
        changes: Mapping[str, Attribute | None] | None = None,
        operand_types: Sequence[Type] | None = None,
        result_types: Sequence[Type] | None = None,
        successors: int = -1,
        regions: int = -1,
    ) -> Shape:
        """Returns this shape with some parts replaced. In `changes`, None removes an attribute."""
        properties, attributes = dict(self.properties), dict(self.attributes)
        for name, value in (changes or {}).items():
            table = properties if name in properties else attributes
            if value is None:
                table.pop(name, None)
            else:
                table[name] = value
        return Shape.get(
            self.definition,
            self.operand_types if operand_types is None else operand_types,
            self.result_types if result_types is None else result_types,
            attributes,
            self.successors if successors < 0 else successors,
            self.regions if regions < 0 else regions,
            properties,
        )

    @property
    def segments(self) -> list[range]:
        """The operand positions of each segment. Raises `VerifyError` if the sizes are wrong."""
        if self._segments is None:
            self._split_operands()
        assert self._segments is not None
        return self._segments

    def segments_of(self, group: str) -> range:
        """Returns the numbers of the segments that make up an operand group."""
        if self._first_segments is None:
            self._split_operands()
        assert self._first_segments is not None
        at = expect_group(self.definition, self.definition.operands, group)
        return range(self._first_segments[at], self._first_segments[at + 1])

    def positions(self, group: str) -> range:
        """Returns the positions of the operands in an operand group."""
        numbers, segments = self.segments_of(group), self.segments
        if not numbers:
            return range(0)
        return range(segments[numbers[0]].start, segments[numbers[-1]].stop)

    def region_positions(self, group: str) -> range:
        """Returns the positions of the regions in a region group."""
        return self._share(self.definition.regions, group, self.regions, "region")

    def successor_positions(self, group: str) -> range:
        """Returns the positions of the successors in a successor group."""
        return self._share(self.definition.successors, group, self.successors, "successor")

    def _share(self, groups: list[Group], name: str, total: int, noun: str) -> range:
        at = expect_group(self.definition, groups, name)
        sizes = even_sizes(groups, total, noun)
        start = sum(sizes[:at])
        return range(start, start + sizes[at])

    def _sizes(self, name: str, total: int) -> Sequence[int]:
        sizes = self.expect(name, DenseArrayAttr)
        if sizes.element is not I32 or sum(sizes.values) != total or min([0, *sizes.values]) < 0:
            raise VerifyError(f"needs '{name}' to be i32 sizes that add up to {total}")
        return sizes.values

    def _split_operands(self) -> None:
        groups, total = self.definition.operands, len(self.operand_types)
        first = self if self.family is None else self.family.first
        if first._segments is not None:
            self._segments, self._first_segments = first._segments, first._first_segments
            return
        if not self.definition.known:
            self._segments, self._first_segments = [range(total)], [0]
            return
        if self.definition.segmented and not total and self.attr(SEGMENT_SIZES) is None:
            sizes: Sequence[int] = [0] * len(groups)
        elif self.definition.segmented:
            sizes = self._sizes(SEGMENT_SIZES, total)
            if len(sizes) != len(groups):
                raise VerifyError(f"needs {len(groups)} sizes in '{SEGMENT_SIZES}'")
        else:
            sizes = even_sizes(groups, total, "operand")
        segments: list[range] = []
        firsts = [0]
        start = 0
        for at, group in enumerate(groups):
            size = sizes[at]
            if (group.single and size != 1) or (group.optional and size > 1):
                raise VerifyError(f"cannot have {size} operands as '{group.name}'")
            for length in self._sizes(group.sizes, size) if group.sizes else [size]:
                segments.append(range(start, start + length))
                start += length
            firsts.append(len(segments))
        self._segments, self._first_segments = segments, firsts

    def with_segments(self, lengths: Sequence[int], operand_types: Sequence[Type]) -> Shape:
        """Returns this shape with other operand types, `lengths[n]` of them in segment n."""
        key = (self, tuple(lengths), tuple(operand_types))
        shape = _EDITS.get(key)
        if shape is None:
            groups = self.definition.operands
            by_group = [[lengths[n] for n in self.segments_of(group.name)] for group in groups]
            shape = self.evolve(segment_sizes(self.definition, by_group), operand_types)
            shape._split_operands()
            _EDITS[key] = shape
        return shape

    def __repr__(self) -> str:
        return f"<shape of {self.name}>"


class Family:
    """Shapes that are like the `first`, but for the symbols that some `properties` name.

    A program has a shape for each function and each callee. Those of a family are checked and laid
    out as one, which is right for an op whose definition is `built_in`.
    """

    __slots__ = ("first", "properties", "verified")

    def __init__(self, first: Shape, properties: list[str]) -> None:
        self.first = first
        self.properties = properties
        self.verified = first.verified

    @staticmethod
    def of(shape: Shape, properties: list[str]) -> Family:
        family = shape.family
        if family is None or family.properties != properties:
            family = shape.family = Family(shape, properties)
        return family

    def member(self, symbols: list[Attribute]) -> Shape:
        """The shape with these values of the properties."""
        first = self.first
        own, rest = first.properties.copy(), first.attributes
        for at, name in enumerate(self.properties):
            if name in own:
                own[name] = symbols[at]
            else:  # The name of a `gpu.func` is a discardable attribute.
                rest = {**rest, name: symbols[at]}
        operands, results = first.operand_types, first.result_types
        successors, regions = first.successors, first.regions
        made = Shape(first.definition, operands, results, own, rest, successors, regions)
        shape: Shape = _SHAPES.add(made._key(), made)
        shape.family = shape.family or self
        return shape


def shape_named(*arguments: Any) -> Shape:
    """`Shape.get` as a function that pickle can find."""
    return Shape.get(*arguments)


def _redeclare_shapes(old: OpDefinition, new: OpDefinition) -> None:
    """The shapes change in place, since nothing lists the ops that have them."""
    shapes: list[Shape] = _SHAPES.take(lambda shape: shape.definition is old)
    for shape in shapes:
        shape._redeclare(new)
    _SHAPES.take(lambda shape: shape.definition is new)
    for shape in shapes:
        key = shape._key()
        # Two shapes may have become equal. The second stays listed, for the next change.
        if _SHAPES.add(key, shape) is not shape:
            _SHAPES.add((key, id(shape)), shape)


REVISIONS.listeners.append(_redeclare_shapes)


def _sorted(entries: dict[str, Attribute]) -> tuple[tuple[str, Attribute], ...]:
    return tuple(sorted(entries.items()) if len(entries) > 1 else entries.items())


@cached
def _sizes_attribute(sizes: tuple[int, ...]) -> Attribute:
    return DenseArrayAttr.get(sizes, I32)


def segment_sizes(
    definition: OpDefinition, lengths: Sequence[Sequence[int]]
) -> dict[str, Attribute]:
    """The properties that record the segments, given their lengths for each operand group."""
    sizes: dict[str, Attribute] = {}
    if definition.segmented:
        sizes[SEGMENT_SIZES] = _sizes_attribute(tuple([sum(each) for each in lengths]))
    for at, group in enumerate(definition.operands):
        if group.sizes:
            sizes[group.sizes] = _sizes_attribute(tuple(lengths[at]))
    return sizes


def even_sizes(groups: list[Group], total: int, noun: str) -> list[int]:
    """The size of each group, where the variadic ones share what the others leave."""
    fixed = len([group for group in groups if group.single])
    variable = len(groups) - fixed
    share = (total - fixed) // variable if variable else 0
    too_many = share > 1 and any(group.optional for group in groups)
    if share < 0 or fixed + share * variable != total or too_many:
        wanted = "" if variable and total > fixed else f", but needs {fixed}"
        raise VerifyError(f"cannot have {total} {noun}{'' if total == 1 else 's'}{wanted}")
    return [1 if group.single else share for group in groups]
