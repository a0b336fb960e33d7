"""The types that an imported op's format leaves out.

They are kept apart from the op's type rules, because MLIR infers more than it verifies: where
`SameOperandsAndResultType` fills in one type, it also accepts compatible ones.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import Any

from dfa.dialects.tablegen.types import build
from dfa.errors import VerifyError
from dfa.ir import Attribute, Constraint, OpDefinition, Shape, Type
from dfa.ir.attributes import type_of
from dfa.ir.definition import Group
from dfa.ir.rules import Types, group_types, infer_types


class Inference:
    def __init__(self, op: Mapping[str, Any]) -> None:
        self._links = op["links"]
        self._recipes = {each["name"]: each["recipe"] for each in op["operands"] + op["results"]}

    def fill(
        self,
        definition: OpDefinition,
        types: Types,
        counts: Mapping[str, int],
        attributes: Mapping[str, Attribute],
    ) -> list[str]:
        """Adds what follows to `types`. Gives the groups that still lack theirs."""
        groups = definition.operands + definition.results
        for group in definition.operands:
            if not counts.get(group.name):
                types.setdefault(group.name, [])
        before = -1
        while before < len(types):
            before = len(types)
            for group in groups:
                # How many results a variadic group has, only its types can say.
                count = counts.get(group.name, 1 if group.single else -1)
                if group.name not in types:
                    found = self._infer(group, count, types, attributes)
                    if found is not None:
                        types[group.name] = found
            if any(not isinstance(group.rule, (Constraint, Type)) for group in groups):
                infer_types(definition, types, counts, attributes)
        return [group.name for group in groups if group.name not in types]

    def _infer(
        self, group: Group, count: int, types: Types, attributes: Mapping[str, Attribute]
    ) -> list[Type] | None:
        recipe = self._recipes[group.name]
        options = [group.rule if isinstance(group.rule, Type) else None]
        options += [
            _derived(each, source, types, attributes)
            for target, source, each, _ in self._links
            if target == group.name
        ]
        for found in [*options, recipe and build(recipe)]:
            if isinstance(found, tuple):
                return list(found)
            if found is not None and count >= 0:
                return [found] * count
        return None

    def unknown(self, definition: OpDefinition, shown: Collection[str]) -> list[str]:
        """The groups whose types follow from nothing that is shown."""
        groups = definition.operands + definition.results
        known = {*shown, *definition.properties}
        known.update(g.name for g in groups if not isinstance(g.rule, Constraint))
        known.update(name for name, recipe in self._recipes.items() if recipe)
        for _ in groups:
            known.update([target for target, source, *_ in self._links if source in known])
        return [group.name for group in groups if group.name not in known]

    def verify(self, shape: Shape) -> None:
        types = group_types(shape)
        for target, source, recipe, exact in self._links:
            wanted = _derived(recipe, source, types, shape.properties)
            for type in types.get(target, []) if isinstance(wanted, Type) else []:
                # Only types with a shape can be compatible without being equal.
                loose = not exact and (recipe[0] != "self" or "<" in f"{type}")
                if not loose and type is not wanted:
                    raise VerifyError(f"needs '{target}' to have type {wanted}, not {type}")


def _derived(recipe: Any, source: str, types: Types, attributes: Mapping[str, Attribute]) -> Any:
    if source in attributes:
        type = type_of(attributes[source])
    else:
        type = next(iter(types.get(source, ())), None)
    return None if type is None else build(recipe, type)
