"""Whether MLIR's generated parser would read an op's custom form as we mean it.

That parser looks one token ahead. So a part that is left out must not be followed by something
that could start it, which may be the `%name` or the `"name"` of the next op.
"""

from __future__ import annotations

from collections.abc import Iterator

from dfa.ir import NO_TERMINATOR, SINGLE_BLOCK, TERMINATOR, OpaqueAttr, Property, StringAttr
from dfa.ir.attributes import type_of
from dfa.ir.definition import SEGMENT_SIZES
from dfa.text import FLAG, STRING, SYMBOL_NAME, SYMBOL_REF, Keywords, Writer
from dfa.text.declared import DeclaredProperty
from dfa.text.elements import AnyOrder, Element, Literal, OptionalGroup, Sequence, Spacing
from dfa.text.variables import (
    AttrDict,
    FunctionalType,
    Operands,
    PropDict,
    PropertyValue,
    Regions,
    Successors,
    Types,
)

_TYPE = {"a type", "("}
_ANY_ATTRIBUTE = {"an attribute", '"', "@", "[", "{", *_TYPE}
_STARTS = {
    Operands: {"%"},
    Successors: {"^"},
    Regions: {"{"},
    AttrDict: {"{"},
    PropDict: {"<"},
    FunctionalType: {"("},
    Types: _TYPE,
}


def solid(sequence: Sequence) -> list[Element]:
    return [element for element in sequence.elements if not isinstance(element, Spacing)]


def path(element: Element, out: Writer) -> Iterator[tuple[Element, bool]]:
    """The elements that this op's text goes through, in order.

    With False comes the first element of an optional group that is left out.
    """
    if isinstance(element, OptionalGroup):
        taken = element.anchor.is_present(out) != element.inverted
        if not taken:
            yield from [(first, False) for first in solid(element.group)[:1]]
        yield from path(element.group if taken else element.otherwise, out)
    elif isinstance(element, (Sequence, AnyOrder)):
        for child in element.elements if isinstance(element, Sequence) else element.choices:
            yield from path(child, out)
    elif not isinstance(element, Spacing):
        yield element, True


def is_ambiguous(steps: list[tuple[Element, bool]], out: Writer) -> bool:
    shape = out.shape
    shown = [each.name for each, reached in steps if reached and isinstance(each, PropertyValue)]
    shown += [SEGMENT_SIZES, *[group.sizes for group in shape.definition.operands]]
    kinds = shape.definition.properties
    has_rest = shape.attributes or any(
        name not in shown and (name not in kinds or value is not kinds[name].default)
        for name, value in shape.properties.items()
    )
    following = {"^"} if shape.traits & TERMINATOR else {"%", '"'}
    for element, reached in reversed(steps):
        if reached and has_rest and isinstance(element, (AttrDict, PropDict)):
            # A directive may have shown the rest, or the other dictionary may.
            following = _starts(element, False) | (set() if shape.attributes else following)
        elif reached and _writes(element, out):
            if ":" in following and _takes_a_type(element, out):
                return True
            # `%value #attribute` is read as a result number.
            if "#" in following and isinstance(element, Operands):
                return True
            following = _starts(element, False) | ({"#"} if _is_whole(element, out) else set())
        elif following & _starts(element, True) or (reached and _needs_a_type(element)):
            return True
    return False


def _writes(element: Element, out: Writer) -> bool:
    if isinstance(element, PropertyValue):
        return element.kind is not FLAG and out.shape.attr(element.name) is not None
    if isinstance(element, Regions):
        return any(out.shape.region_positions(group.name) for group in element.groups)
    if isinstance(element, (Operands, Types, Successors)):
        return element.is_present(out)
    return not isinstance(element, (AttrDict, PropDict))


def _starts(element: Element, tentative: bool) -> set[str]:
    """The tokens that it may start with, or that it would take for its start."""
    if isinstance(element, Literal):
        return {element.token}
    if isinstance(element, AttrDict) and element.keyword:
        return {"attributes"}
    if not isinstance(element, PropertyValue):
        return _STARTS.get(type(element), set())
    kind = element.kind
    if isinstance(kind, Keywords):
        return {'"', *kind.choices} if tentative else set(kind.choices)
    if kind is STRING or kind is SYMBOL_NAME or kind is SYMBOL_REF:
        return {'"' if kind is STRING else "@"}
    return set() if kind is FLAG else _ANY_ATTRIBUTE if tentative else {"an attribute"}


def _needs_a_type(element: Element) -> bool:
    """MLIR's list of types has at least one."""
    if not isinstance(element, Types):
        return False
    return element.every or not (element.groups[0].optional or element.groups[0].sizes)


def _is_whole(element: Element, out: Writer) -> bool:
    """Whether it writes an attribute in its full spelling, or by an alias."""
    if not isinstance(element, PropertyValue):
        return False
    kind, value = element.kind, out.shape.attr(element.name)
    if isinstance(kind, DeclaredProperty) and value is not None:
        whole = element.qualified or out.speller.has_alias(value)
        return whole or kind.definition.spell(value) == [value]
    return type(kind) is Property


def _takes_a_type(element: Element, out: Writer) -> bool:
    """Whether a `:` after an attribute would be read as the start of that one's own type."""
    value = out.shape.attr(element.name) if isinstance(element, PropertyValue) else None
    untyped = isinstance(value, (OpaqueAttr, StringAttr)) and type_of(value) is None
    return untyped and _is_whole(element, out)


def changes_a_region(out: Writer, adds_terminator: bool) -> bool:
    """The parser may add a terminator, and `{}` has no block unless the op says that it has one."""
    definition = out.shape.definition
    lasts = [region.blocks[-1].last for region in out.op.regions if region.blocks]
    if adds_terminator or definition.implicit_terminator:
        return any(last is None or not last.shape.traits & TERMINATOR for last in lasts)
    return definition.traits & (NO_TERMINATOR | SINGLE_BLOCK) == NO_TERMINATOR and None in lasts
