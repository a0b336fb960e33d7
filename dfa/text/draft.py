"""An op while it is read."""

from __future__ import annotations

from collections.abc import Sequence

from dfa.errors import VerifyError
from dfa.ir.attributes import DenseArrayAttr
from dfa.ir.definition import OpDefinition
from dfa.ir.nodes import Region
from dfa.ir.rules import RESULT_SEGMENT_SIZES, Types, infer_types
from dfa.ir.shape import Shape, segment_sizes
from dfa.ir.terms import Attribute, Type
from dfa.ir.types import I32
from dfa.text.implied import Template
from dfa.text.readings import Head
from dfa.text.scopes import Name


class Argument:
    """An entry block argument that an op's syntax declares before the region, as `scf.for` does."""

    def __init__(self, name: Name, type: Type, location: Attribute | Name | None = None) -> None:
        self.name = name
        self.type = type
        self.location = location


class Draft:
    """The parts of an op that a custom syntax has parsed so far, like MLIR's `OperationState`.

    `attributes` is keyed by name and takes properties too. The other fields are keyed by group
    name. Leave out empty groups, empty regions, and the types that the op's type rules can infer.
    For a variadic group of lists, put the operands in one flat list and the lengths in `lengths`.
    """

    def __init__(self, definition: OpDefinition) -> None:
        self.definition = definition
        self.operands: dict[str, list[Name]] = {}
        self.lengths: dict[str, list[int]] = {}
        self.types: Types = {}
        self.attributes: dict[str, Attribute] = {}
        self.successors: dict[str, list[Name]] = {}
        self.regions: dict[str, list[Region]] = {}
        self.template: Template | None = None
        """Set by a syntax whose text implies the op's one region."""
        self.head: Head | None = None
        self.arguments: Sequence[Argument] = ()
        """Internal: this and the field before it are set by `Reader.sealed_region`."""
        self.merged: list[Name] | None = None
        """Set by a syntax that merges equal names into one operand: every name that it parsed."""
        self.symbols: dict[str, int] = {}
        """The position of each property that was read as `@name`, and is used for nothing else."""


class Parsed:
    """An op whose names are not resolved yet."""

    def __init__(
        self, shape: Shape, operands: list[Name], successors: list[Name], regions: list[Region]
    ) -> None:
        self.shape = shape
        self.operands = operands
        self.successors = successors
        self.regions = regions
        self.merged: list[Name] | None = None
        self.template: Template | None = None
        self.head: Head | None = None
        self.arguments: Sequence[Argument] = ()
        self.symbols: dict[str, int] = {}
        self.wrapped: list[Name] | None = None
        """If its region is one op and an implied terminator, that op's operands."""


def assemble(draft: Draft) -> Parsed:
    """Infers the types that were left out. Raises `VerifyError` if the parts do not fit."""
    definition = draft.definition
    counts = {name: len(names) for name, names in draft.operands.items()}
    infer_types(definition, draft.types, counts, draft.attributes)
    operands: list[Name] = []
    operand_types: list[Type] = []
    lengths = []
    for group in definition.operands:
        names, types = draft.operands.get(group.name, []), draft.types.get(group.name, [])
        if len(names) != len(types):
            raise VerifyError(f"has {len(names)} values but {len(types)} types as '{group.name}'")
        operands += names
        operand_types += types
        lengths.append(draft.lengths.get(group.name, []) if group.sizes else [len(names)])
    result_types: list[Type] = []
    for group in definition.results:
        if group.single and group.name not in draft.types:
            raise VerifyError(f"has no possible type for '{group.name}'")
        result_types += draft.types.get(group.name, [])
    successors = [
        n for group in definition.successors for n in draft.successors.get(group.name, [])
    ]
    regions: list[Region] = []
    for group in definition.regions:
        regions += draft.regions.get(group.name) or ([Region()] if group.single else [])
    draft.attributes.update(segment_sizes(definition, lengths))
    if RESULT_SEGMENT_SIZES in definition.properties:
        sizes = [len(draft.types.get(group.name, [])) for group in definition.results]
        draft.attributes.setdefault(RESULT_SEGMENT_SIZES, DenseArrayAttr.get(sizes, I32))
    shape = Shape.get(
        definition, operand_types, result_types, draft.attributes, len(successors), len(regions)
    )
    parsed = Parsed(shape, operands, successors, regions)
    parsed.merged, parsed.head, parsed.arguments = draft.merged, draft.head, draft.arguments
    if definition.built_in:
        parsed.symbols = {n: at for n, at in draft.symbols.items() if shape.attr(n) is not None}
    return parsed
