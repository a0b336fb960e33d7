"""An op while its custom form is read."""

from __future__ import annotations

from dfa.ir.definition import OpDefinition
from dfa.ir.nodes import Region
from dfa.ir.rules import Types
from dfa.ir.terms import Attribute, Type
from dfa.text.implied import Template
from dfa.text.lines import Head
from dfa.text.scopes import Name


class Argument:
    """An entry argument that an op's syntax declares ahead of its region."""

    def __init__(self, name: Name, type: Type, location: Attribute | Name | None = None) -> None:
        self.name = name
        self.type = type
        self.location = location


class Draft:
    """What a syntax has read so far. All but `attributes` go by group name.

    Leave out what is empty, and the types that the op's type rules give. For a list of lists,
    put the operands in one flat list and the lengths in `lengths`. `attributes` takes properties
    too. A region that is left out is empty.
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
        """Set by `Reader.sealed_region`."""
        self.merged: list[Name] | None = None
        """Set by a syntax that gives one operand for equal names: every name that it read."""
