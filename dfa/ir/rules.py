"""The rules that follow from an op's declaration: checking them, and inferring types by them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Final

from dfa.errors import VerifyError
from dfa.ir.attributes import DenseArrayAttr
from dfa.ir.constraints import Constraint, Derived, Same
from dfa.ir.definition import Group, OpDefinition, find_group
from dfa.ir.shape import Shape, even_sizes
from dfa.ir.terms import Attribute, Type

RESULT_SEGMENT_SIZES: Final = "resultSegmentSizes"
"""An op that declares this property has the sizes of its result groups in it."""
Types = dict[str, list[Type]]
"""The types of an op's operand and result groups, by name."""


def check_shape(shape: Shape) -> None:
    """Raises `VerifyError` unless the shape follows its op's declaration. It remembers success."""
    if shape.verified:
        return
    definition, family = shape.definition, shape.family
    if definition.known and (family is None or not family.verified):
        _check_properties(shape)
        even_sizes(definition.regions, shape.regions, "region")
        even_sizes(definition.successors, shape.successors, "successor")
        _check_types(shape)
        if definition.verify is not None:
            definition.verify(shape)
    shape.verified = True
    if family is not None:
        family.verified = True


def is_valid(shape: Shape) -> bool:
    """Returns whether a shape meets the rules of its op's declaration."""
    try:
        check_shape(shape)
    except VerifyError:
        return False
    return True


def _check_properties(shape: Shape) -> None:
    definition = shape.definition
    for name in definition.required:
        if name not in shape.properties:
            raise VerifyError(f"needs the attribute '{name}'")
    for name, value in shape.properties.items():
        kind = definition.properties.get(name)
        if kind is not None and not kind.accepts(value):
            raise VerifyError(f"needs '{name}' to be {kind.summary}, not {value}")


def _result_sizes(shape: Shape) -> Sequence[int]:
    groups, total = shape.definition.results, len(shape.result_types)
    if RESULT_SEGMENT_SIZES not in shape.definition.properties:
        return even_sizes(groups, total, "result")
    sizes = shape.expect(RESULT_SEGMENT_SIZES, DenseArrayAttr).values
    if len(sizes) != len(groups) or sum(sizes) != total or min([0, *sizes]) < 0:
        message = f"needs {len(groups)} sizes that add up to {total} in '{RESULT_SEGMENT_SIZES}'"
        raise VerifyError(message)
    for at, group in enumerate(groups):
        if (group.single and sizes[at] != 1) or (group.optional and sizes[at] > 1):
            raise VerifyError(f"cannot have {sizes[at]} results as '{group.name}'")
    return sizes


def group_types(shape: Shape) -> Types:
    definition = shape.definition
    types: Types = {}
    if not definition.operands:
        even_sizes([], len(shape.operand_types), "operand")
    for group in definition.operands:
        positions = shape.positions(group.name)
        types[group.name] = list(shape.operand_types[positions.start : positions.stop])
    start = 0
    for at, size in enumerate(_result_sizes(shape)):
        types[definition.results[at].name] = list(shape.result_types[start : start + size])
        start += size
    return types


def _check_types(shape: Shape) -> None:
    definition = shape.definition
    types = group_types(shape)
    groups = definition.operands + definition.results
    for group in groups:
        rule = group.rule
        constraint = rule.constraint if isinstance(rule, Same) else rule
        if isinstance(constraint, Constraint):
            for type in types[group.name]:
                if not constraint.accepts(type):
                    raise VerifyError(
                        f"needs '{group.name}' to be {constraint.summary}, not {type}"
                    )
    for group in groups:
        given = types[group.name]
        if isinstance(group.rule, Constraint) or (group.optional and not given):
            continue
        wanted = _infer(definition, group, len(given), types, shape.properties)
        if wanted is None and given:
            raise VerifyError(f"has no possible type for '{group.name}'")
        if wanted is not None and wanted != given:
            raise VerifyError(
                f"needs '{group.name}' to have type {_listed(wanted)}, not {_listed(given)}"
            )


def _listed(types: Sequence[Type]) -> str:
    return str(types[0]) if len(types) == 1 else f"({', '.join([str(each) for each in types])})"


def infer_types(
    definition: OpDefinition,
    types: Types,
    counts: Mapping[str, int],
    attributes: Mapping[str, Attribute],
) -> None:
    """Adds to `types` the groups that follow from the rules. `counts` has the operands' sizes."""
    missing = [g for g in definition.operands + definition.results if g.name not in types]
    while missing:
        left = []
        for group in missing:
            count = counts.get(group.name, int(group.single))
            inferred = _infer(definition, group, count, types, attributes)
            if inferred is None:
                left.append(group)
            else:
                types[group.name] = [] if group.optional and not count else inferred
        if len(left) == len(missing):
            return
        missing = left


def _infer(
    definition: OpDefinition,
    group: Group,
    count: int,
    types: Types,
    attributes: Mapping[str, Attribute],
) -> list[Type] | None:
    rule = group.rule
    if isinstance(rule, Type):
        return [rule] * count
    groups = definition.operands + definition.results
    if isinstance(rule, Same):
        for other in groups:
            if other.rule is rule and types.get(other.name):
                return [types[other.name][0]] * count
    elif isinstance(rule, Derived):
        sources: list[object] = []
        for spelling in rule.sources:
            sources.append(_source(groups, spelling.removesuffix("?"), types, attributes))
            if sources[-1] is None and not spelling.endswith("?"):
                return None
        derived = rule.derive(*sources)
        if derived is not None:
            return [derived] * count if isinstance(derived, Type) else list(derived)
    return None


def _source(
    groups: list[Group], name: str, types: Types, attributes: Mapping[str, Attribute]
) -> object:
    at = find_group(groups, name)
    if at < 0 or name not in types:
        return attributes.get(name)
    known = types[name]
    variadic = not groups[at].single and not groups[at].optional
    return known if variadic else known[0] if known else None
